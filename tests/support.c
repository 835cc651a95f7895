/* Assertions, simulated drives and map queries for the tests. */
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
    static trip run;
    relief_survey_destroy(run.survey);
    relief_map_destroy(run.map);
    free(run.memory);
    run = (trip){.drive = drive, .memory = malloc(sim_frame_bytes(&drive))};
    assert_ok(relief_map_create_for_rig(&drive.rig, &run.map, &error));
    assert_ok(relief_survey_create(run.map, &run.survey, &error));
    return &run;
}

bool render_frame(trip *run) { return sim_next_frame(&run->drive, run->memory, &run->frame); }

void map_frame(trip *run) {
    assert_ok(relief_map_add_frame(run->map, &run->frame, &error));
    assert_ok(relief_survey_drain(run->survey, &error));
    assert_ok(relief_map_report(run->map, &run->report, &error));
    assert_in_range(run->report.used, 0, run->report.returns); /* no return is dropped twice */
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        run->dropped[cause] += run->report.dropped[cause];
    run->windows_dropped += run->report.window_dropped;
}

trip *drive_until(trip *run, double seconds) {
    run->drive.seconds = seconds;
    while (render_frame(run))
        map_frame(run);
    return run;
}

trip *whole_trip(sim_drive drive) { return drive_until(start_trip(drive), drive.seconds); }

double value_at(const trip *run, relief_layer layer, double x, double y) {
    relief_grid grid = relief_map_layer(run->map, layer);
    int column = (int)floor((x - grid.origin[0]) / grid.resolution);
    int row = (int)floor((y - grid.origin[1]) / grid.resolution);
    assert_true(column >= 0 && column < grid.width && row >= 0 && row < grid.height);
    int cell = row * grid.width + column;
    return relief_layer_describe(layer).value_bytes == 1 ? (double)((const uint8_t *)grid.values)[cell]
                                                         : ((const float *)grid.values)[cell];
}

statistics over_area(const trip *run, relief_layer layer, area region) {
    double side = run->drive.rig.config.map.resolution;
    double cells = 0;
    double known = 0;
    statistics stats = {.low = INFINITY, .high = -INFINITY};
    for (long row = lround(region.y0 / side); row < lround(region.y1 / side); row++)
        for (long column = lround(region.x0 / side); column < lround(region.x1 / side); column++) {
            double x = ((double)column + 0.5) * side;
            double y = ((double)row + 0.5) * side;
            double cost = value_at(run, RELIEF_LAYER_COST, x, y);
            double value = value_at(run, layer, x, y);
            cells++;
            stats.unknown += cost == RELIEF_COST_UNKNOWN;
            stats.lethal += cost == RELIEF_COST_LETHAL;
            if (isnan(value) || (layer >= RELIEF_LAYER_FILLED && value == UINT8_MAX)) continue;
            if (layer == RELIEF_LAYER_ELEVATION) value -= sim_ground(&run->drive.world, x, y);
            known++;
            stats.low = fmin(stats.low, value);
            stats.high = fmax(stats.high, value);
            stats.mean += value;
            stats.rms += value * value;
        }
    stats.mean /= known;
    stats.rms = sqrt(stats.rms / known);
    stats.unknown /= cells;
    stats.lethal /= cells;
    return stats;
}

double random_between(unsigned *seed, double low, double high) { return low + (high - low) * rand_r(seed) / RAND_MAX; }
