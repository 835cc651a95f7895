#include "support.h"

relief_error error;

void check_between(double value, double low, double high, const char *text, const char *file, int line) {
    if (value >= low && value <= high) return;
    print_error("%s is %.6g, but should be from %.6g to %.6g\n", text, value, low, high);
    _fail(file, line);
}

sim_drive drive_with(int sensors) {
    sim_drive drive = sim_default_drive();
    if (sensors & CAMERA) sim_add_camera(&drive, 448, 200, 0);
    if (sensors & LIDAR) sim_add_lidar(&drive, 20000);
    return drive;
}

trip *start_trip(sim_drive drive) {
    static trip t;
    relief_survey_destroy(t.survey), relief_map_destroy(t.map), free(t.memory);
    t = (trip){.drive = drive, .memory = malloc(sim_frame_bytes(&drive))};
    assert_ok(relief_map_create_for_rig(&drive.rig, &t.map, &error));
    assert_ok(relief_survey_create(t.map, &t.survey, &error));
    return &t;
}

bool render_frame(trip *t) { return sim_next_frame(&t->drive, t->memory, &t->frame); }

void map_frame(trip *t) {
    assert_ok(relief_map_add_frame(t->map, &t->frame, &error));
    assert_ok(relief_survey_drain(t->survey, &error));
    assert_ok(relief_map_report(t->map, &t->report, &error));
    assert_in_range(t->report.used, 0, t->report.returns); /* no return is dropped twice */
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        t->dropped[cause] += t->report.dropped[cause];
    t->windows_dropped += t->report.window_dropped;
}

trip *drive_until(trip *t, double seconds) {
    t->drive.seconds = seconds;
    while (render_frame(t))
        map_frame(t);
    return t;
}

trip *whole_trip(sim_drive drive) { return drive_until(start_trip(drive), drive.seconds); }

double value_at(const trip *t, relief_layer layer, double x, double y) {
    relief_grid grid = relief_map_layer(t->map, layer);
    int column = (int)floor((x - grid.origin[0]) / grid.resolution),
        row = (int)floor((y - grid.origin[1]) / grid.resolution);
    assert_true(column >= 0 && column < grid.width && row >= 0 && row < grid.height);
    int cell = row * grid.width + column;
    return relief_layer_describe(layer).value_bytes == 1 ? (double)((const uint8_t *)grid.values)[cell]
                                                         : ((const float *)grid.values)[cell];
}

statistics over_area(const trip *t, relief_layer layer, area a) {
    double side = t->drive.rig.config.map.resolution, cells = 0, known = 0;
    statistics s = {.low = INFINITY, .high = -INFINITY};
    for (long row = lround(a.y0 / side); row < lround(a.y1 / side); row++)
        for (long column = lround(a.x0 / side); column < lround(a.x1 / side); column++) {
            double x = ((double)column + 0.5) * side, y = ((double)row + 0.5) * side;
            double cost = value_at(t, RELIEF_LAYER_COST, x, y), value = value_at(t, layer, x, y);
            cells++, s.unknown += cost == RELIEF_COST_UNKNOWN, s.lethal += cost == RELIEF_COST_LETHAL;
            if (isnan(value) || (layer >= RELIEF_LAYER_FILLED && value == UINT8_MAX)) continue;
            if (layer == RELIEF_LAYER_ELEVATION) value -= sim_ground(&t->drive.world, x, y);
            known++, s.low = fmin(s.low, value), s.high = fmax(s.high, value), s.mean += value, s.rms += value * value;
        }
    s.mean /= known, s.rms = sqrt(s.rms / known), s.unknown /= cells, s.lethal /= cells;
    return s;
}

double random_between(unsigned *seed, double low, double high) { return low + (high - low) * rand_r(seed) / RAND_MAX; }
