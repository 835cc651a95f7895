/* Saved states of every version open. The files in tests/fixtures stand for those that users hold, so they must never
 * be made again. */
#include <relief/archive.h>
#include <relief/mapping.h>
#include <zstd.h>

#include "files/paths.h"
#include "formats/common/bytes.h"
#include "support.h"

/* A robot 2 m high, with a step limit of 0.12 m, drove 8 m along x over level ground at z = 0, and 3 m back. Twice it
 * passed a rock, a pole, a slab, a wall, a pit and a beam 0.9 m up. The window is 6.4 m wide, so it remembers tiles. */
#define HAZARDS "tests/fixtures/version-1-hazards.relief"

enum { COLUMNS = 160, ROWS = 80, CELLS = COLUMNS * ROWS };
static const relief_region site = {-40, -40, COLUMNS, ROWS};

typedef struct site_layers {
    float heights[CELLS];
    uint8_t costs[CELLS];
    uint8_t filled[CELLS];
} site_layers;

static site_layers opened;
static site_layers later;

static void read_site(relief_survey *survey, site_layers *layers) {
    assert_ok(relief_survey_capture(survey, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_ELEVATION, site, layers->heights, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_COST, site, layers->costs, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_FILLED, site, layers->filled, &error));
}

static int cell_at(double x, double y) {
    return (int)(floor(10 * y) - (double)site.row) * COLUMNS + (int)(floor(10 * x) - (double)site.column);
}

/* These are what the release that saved the file read from it. */
static void assert_as_saved(const site_layers *layers) {
    int known = 0;
    int lethal = 0;
    double sum = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        lethal += layers->costs[cell] == RELIEF_COST_LETHAL;
        if (isnan(layers->heights[cell])) continue;
        known++;
        sum += layers->heights[cell];
    }
    assert_int_equal(known, 8785);
    assert_int_equal(lethal, 1131);
    assert_near(sum, 228.50063, 1e-4);
}

static relief_mapping *open_hazards(const relief_rig *rig) {
    relief_mapping *mapping;
    assert_ok(relief_mapping_resume(HAZARDS, rig, &mapping, &error));
    read_site(relief_mapping_survey(mapping), &opened);
    return mapping;
}

/* Whether the way from (x, 0) to a place passes over no lethal cell. */
static bool is_in_plain_view(double x, float east, float north) {
    for (int step = 0; step <= 100; step++)
        if (opened.costs[cell_at(x + 0.01 * step * east, 0.01 * step * north)] == RELIEF_COST_LETHAL) return false;
    return true;
}

/* A scan from (x, 0) with a return from each cell of level ground within 3 m, but none from the lethal ones, or from
 * behind them, unless `sees_all`. Each return is reported twice, since a lone one proves little. */
static void scan_ground(relief_mapping *mapping, double time, double x, bool sees_all) {
    static float points[2 * CELLS][3];
    size_t count = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        int row = cell / COLUMNS;
        float east = (float)(0.1 * ((double)site.column + cell % COLUMNS + 0.5) - x);
        float north = (float)(0.1 * ((double)site.row + row + 0.5));
        bool is_open = opened.costs[cell] < RELIEF_COST_LETHAL && fabsf(opened.heights[cell]) < 0.02f;
        if (hypotf(east, north) > 3 || !(sees_all || (is_open && is_in_plain_view(x, east, north)))) continue;
        for (int k = 0; k < 2; k++)
            memcpy(points[count++], (float[]){east, north, -0.6f}, sizeof *points);
    }
    relief_frame frame = {.pose = {time, {x, 0, 0}, {0, 0, 0, 1}},
                          .cloud = {.points = points, .count = count, .point_bytes = sizeof *points}};
    assert_ok(relief_mapping_add(mapping, &frame, &error));
}

TEST(version_1_keeps_its_heights_and_every_lethal_cell_while_mapping_goes_on) {
    relief_mapping *mapping = open_hazards(NULL);
    assert_as_saved(&opened);

    /* The robot drives to both ends, so every tile leaves the window and comes back. */
    double x = 5;
    for (int frame = 0; frame < 75; frame++) {
        x += frame < 20 || frame >= 55 ? -0.3 : 0.3;
        scan_ground(mapping, 5.6 + 0.1 * frame, x, false);
        read_site(relief_mapping_survey(mapping), &later);
        for (int cell = 0; cell < CELLS; cell++)
            if (opened.costs[cell] == RELIEF_COST_LETHAL) assert_int_equal(later.costs[cell], RELIEF_COST_LETHAL);
    }
    for (int cell = 0; cell < CELLS; cell++)
        if (opened.filled[cell] == RELIEF_HEIGHT_MEASURED && fabsf(opened.heights[cell]) < 0.02f &&
            opened.costs[cell] < RELIEF_COST_LETHAL)
            assert_near(later.heights[cell], opened.heights[cell], 0.02);
    const double tops[][2] = {{0.05, 1.25}, {5.55, 1.25}, {1.05, 2.85}, {6.55, 2.85}};
    for (int i = 0; i < LENGTH(tops); i++) {
        int cell = cell_at(tops[i][0], tops[i][1]);
        assert_between(opened.heights[cell], 0.35, 1.51);
        assert_near(later.heights[cell], opened.heights[cell], 0.01);
    }
    relief_mapping_destroy(mapping);
}

TEST(a_lethal_cell_of_version_1_is_free_once_it_is_seen_to_be) {
    relief_mapping *mapping = open_hazards(NULL);
    int in_pit = cell_at(5.95, -1.25);
    assert_int_equal(opened.costs[in_pit], RELIEF_COST_LETHAL);
    for (int frame = 0; frame < 30; frame++)
        scan_ground(mapping, 5.6 + 0.1 * frame, 5 + 0.05 * frame, true);
    read_site(relief_mapping_survey(mapping), &later);
    assert_in_range(later.costs[in_pit], 0, RELIEF_COST_MAX_GRADED / 4);
    relief_mapping_destroy(mapping);
}

TEST(version_1_is_graded_for_a_lower_robot) {
    relief_mapping *mapping = open_hazards(NULL);
    later = opened;
    relief_rig rig = *relief_mapping_rig(mapping);
    relief_mapping_destroy(mapping);
    rig.config.robot.height = 0.7f;
    mapping = open_hazards(&rig);
    assert_memory_equal(opened.heights, later.heights, sizeof opened.heights);
    scan_ground(mapping, 5.6, 5.1, false);
    read_site(relief_mapping_survey(mapping), &opened);
    for (int i = 0; i < 2; i++) {
        int under_beam = cell_at(2.45 + 5.5 * i, -1.65);
        assert_int_equal(later.costs[under_beam], RELIEF_COST_LETHAL);
        assert_in_range(opened.costs[under_beam], 0, RELIEF_COST_MAX_GRADED);
        assert_int_equal(opened.costs[cell_at(0.45 + 5.5 * i, -1.95)], RELIEF_COST_LETHAL);
        assert_int_equal(opened.costs[cell_at(0.05 + 5.5 * i, 1.25)], RELIEF_COST_LETHAL);
    }
    relief_mapping_destroy(mapping);
}

/* The same drive, with cells of 0.2 m. */
TEST(version_2_opens_and_goes_on) {
    relief_mapping *mapping;
    assert_ok(relief_mapping_resume("tests/fixtures/version-2.relief", NULL, &mapping, &error));
    assert_int_equal(relief_mapping_sum_up(mapping)->frames, 56);
    assert_ok(relief_mapping_add(mapping, &(relief_frame){.pose = {5.6, {4.8, 0, 0}, {0, 0, 0, 1}}}, &error));
    relief_survey *survey = relief_mapping_survey(mapping);
    assert_ok(relief_survey_capture(survey, &error));
    const struct {
        int column, row;
        relief_layer layer;
        double metres;
    } places[] = {{0, 0, RELIEF_LAYER_ELEVATION, 0},
                  {25, 0, RELIEF_LAYER_ELEVATION, 0},
                  {0, 6, RELIEF_LAYER_ELEVATION, 0.4},
                  {27, 6, RELIEF_LAYER_ELEVATION, 0.4},
                  {12, -9, RELIEF_LAYER_CLEARANCE, 0.9}};
    for (int i = 0; i < LENGTH(places); i++) {
        relief_region cell = {places[i].column, places[i].row, 1, 1};
        float value;
        uint8_t cost;
        assert_ok(relief_survey_read(survey, places[i].layer, cell, &value, &error));
        assert_ok(relief_survey_read(survey, RELIEF_LAYER_COST, cell, &cost, &error));
        assert_near(value, places[i].metres, 0.03);
        assert_int_equal(cost == RELIEF_COST_LETHAL, places[i].metres > 0);
    }
    relief_mapping_destroy(mapping);
}

/* ---- A user's own storage, which knows neither names nor optional arrays ---- */

typedef struct plain_sequence {
    relief_archive base;
    bytes values;
} plain_sequence;

static relief_status take_values(relief_archive *self, const relief_array *array) {
    size_t size = array->columns * relief_value_bytes(array->type);
    for (size_t row = 0; row < array->rows; row++) {
        bytes taken = take_bytes(&((plain_sequence *)self)->values, size);
        assert_int_equal(taken.size, size);
        memcpy((char *)array->values + row * array->row_bytes, taken.data, size);
    }
    return RELIEF_OK;
}

/* The values that relief_map_archive and relief_survey_archive gave when the file was saved. */
static buffer values_in(const char *path) {
    enum { HEADER_BYTES = 12, CHECKSUM_BYTES = 4 };
    static uint8_t arrays[1 << 22];
    buffer file = {0};
    assert_ok(relief_read_file(path, LARGEST_FILE, &file, &error));
    size_t size = ZSTD_decompress(arrays, sizeof arrays, (char *)file.data + HEADER_BYTES,
                                  file.size - HEADER_BYTES - CHECKSUM_BYTES);
    assert_false(ZSTD_isError(size));
    relief_buffer_free(&file);
    buffer values = {0};
    bool is_wanted = false;
    for (bytes left = bytes_of(arrays, size); left.size;) {
        bytes name_bytes = take_bytes(&left, take_u8(&left));
        char name[UINT8_MAX + 1] = "";
        memcpy(name, name_bytes.data, name_bytes.size);
        size_t value_bytes = relief_value_bytes(take_u8(&left));
        bytes array = take_bytes(&left, value_bytes * take_u64(&left));
        is_wanted |= !strcmp(name, "mapper.frames") || !strcmp(name, "survey.blocks");
        is_wanted &= strcmp(name, "mapping.frames") != 0;
        if (is_wanted) assert_ok(relief_buffer_append(&values, array.data, array.size, &error));
    }
    return values;
}

TEST(version_1_opens_from_a_plain_sequence_and_a_newer_version_is_refused) {
    relief_mapping *mapping = open_hazards(NULL);
    sim_drive drive = drive_with(LIDAR);
    drive.rig = *relief_mapping_rig(mapping);
    relief_mapping_destroy(mapping);
    buffer values = values_in(HAZARDS);

    trip *run = start_trip(drive);
    plain_sequence storage = {{.is_loading = true, .exchange = take_values, .error = &error},
                              bytes_of(values.data, values.size)};
    assert_ok(relief_map_archive(run->map, NULL, &storage.base));
    assert_ok(relief_survey_archive(run->survey, &storage.base));
    assert_int_equal(storage.values.size, 0);
    read_site(run->survey, &later);
    assert_as_saved(&later);

    uint64_t first_of_newer = (uint64_t)99 << 56;
    storage.values = bytes_of(&first_of_newer, sizeof first_of_newer);
    assert_refused(relief_map_archive(start_trip(drive)->map, NULL, &storage.base), "version 99");
    relief_buffer_free(&values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_keeps_its_heights_and_every_lethal_cell_while_mapping_goes_on),
        cmocka_unit_test(a_lethal_cell_of_version_1_is_free_once_it_is_seen_to_be),
        cmocka_unit_test(version_1_is_graded_for_a_lower_robot),
        cmocka_unit_test(version_2_opens_and_goes_on),
        cmocka_unit_test(version_1_opens_from_a_plain_sequence_and_a_newer_version_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
