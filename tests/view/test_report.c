/* What a report keeps of a long run. tests/command/test_report.py reads the pages themselves. */
#include <math.h>
#include <relief/playback.h>
#include <string.h>

#include "support.h"
#include "view/report_ground.h"
#include "view/report_history.h"

TEST(the_history_loses_no_return_and_no_slow_frame) {
    enum { FRAMES = 100001, SLOW_ONE = 54321 };
    frame_history *history = calloc(1, sizeof *history);
    assert_non_null(history);
    for (int i = 0; i < FRAMES; i++) {
        relief_frame_report report = {.returns = 400000, .dropped[RELIEF_DROP_LONE] = 3, .height_error = i};
        report.stages[0].milliseconds = 1;
        report.stages[5].milliseconds = i == SLOW_ONE ? 49 : 1;
        relief_history_add(history, &(relief_frame){.sensor = 2, .pose.time = i}, &report);
    }
    const sensor_history *sensor = &history->sensors[2];
    assert_in_range(sensor->count, HISTORY_ROWS / 2, HISTORY_ROWS);
    uint64_t frames = 0;
    for (const history_row *row = sensor->rows; row < sensor->rows + sensor->count; row++) {
        bool holds_slow_one = frames <= SLOW_ONE && frames + row->frames > SLOW_ONE;
        frames += row->frames;
        assert_true(row->frames == 128 || frames == FRAMES);
        assert_true(row->returns == 400000 * row->frames && row->dropped[RELIEF_DROP_LONE] == 3 * row->frames);
        assert_true(row->time == (double)frames - 1 && row->height_error == row->time);
        assert_near(row->slowest, holds_slow_one ? 50 : 2, 0);
    }
    assert_int_equal(frames, FRAMES);
    free(history);
}

TEST(a_long_timeline_keeps_its_ends_and_whole_moments_within_its_budget) {
    enum { BUDGET = 1 << 16, MOMENTS = 50000, ROWS = 3 };
    timelines t = {.row_bytes = 2 * sizeof(double), .budget = BUDGET};
    for (int i = 0; i < MOMENTS * ROWS; i++) {
        int moment = i / ROWS;
        for (int list = 0; list < 2; list++)
            assert_ok(relief_timelines_add(&t, list, (double[]){1.7e9 + moment / 8.0, i % ROWS}, &error));
        assert_true(t.bytes <= BUDGET);
    }
    const buffer *list = t.lists.data;
    const double(*rows)[2] = list->data;
    size_t count = list->size / sizeof *rows;
    assert_in_range(list->size, BUDGET / 8, BUDGET / 2 + t.row_bytes);
    assert_true(rows[0][0] == 1.7e9 && rows[count - 1][0] == 1.7e9 + (MOMENTS - 1) / 8.0);
    for (size_t i = 1; i < count; i++) {
        assert_int_equal((int)rows[i][1], i % ROWS);
        assert_between(rows[i][0] - rows[i - 1][0], 0, t.interval);
    }
    relief_timelines_free(&t);
}

/* The newest cost of a cell, counted from the first grid's corner. */
static int stored_cost(const ground_record *record, int column, int row) {
    enum { SIDE = 32 };
    const sparse_cell *tile = relief_sparse_grid_find(&record->tiles, llrint(floor((double)column / SIDE)),
                                                      llrint(floor((double)row / SIDE)));
    if (!tile) return RELIEF_COST_UNKNOWN;
    const double *version = relief_timelines_last(&record->versions, sparse_grid_index(&record->tiles, tile));
    return ((const uint8_t *)(version + 1))[(row & (SIDE - 1)) * SIDE + (column & (SIDE - 1))];
}

TEST(the_ground_remembers_what_a_sliding_window_saw) {
    uint8_t costs[40][50];
    memset(costs, 7, sizeof costs);
    costs[39][49] = RELIEF_COST_LETHAL;
    relief_grid window = {costs, 50, 40, 0.1, {500000.3, 4100000.1}};
    ground_record record = relief_ground_record_start();
    assert_ok(relief_ground_record_add(&record, 0, &window, &error));
    size_t bytes = record.versions.bytes;
    assert_ok(relief_ground_record_add(&record, 1, &window, &error));
    assert_int_equal(record.versions.bytes, bytes);

    memset(costs, 9, sizeof costs);
    costs[8][45] = RELIEF_COST_UNKNOWN;
    window.origin[0] -= 4;
    window.origin[1] -= 0.8;
    assert_ok(relief_ground_record_add(&record, 2, &window, &error));
    const int expected[][3] = {{-40, -8, 9}, {-41, -8, 255}, {9, 31, 9}, {10, 31, 7}, {5, 0, 7}, {49, 39, 254}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_int_equal(stored_cost(&record, expected[i][0], expected[i][1]), expected[i][2]);
    relief_ground_record_free(&record);
}

TEST(a_hazard_wins_where_a_large_map_is_merged) {
    enum { WIDTH = 4100 };
    uint8_t(*costs)[WIDTH] = calloc(WIDTH, WIDTH);
    assert_non_null(costs);
    costs[0][1] = 200;
    costs[11][10] = RELIEF_COST_UNKNOWN;
    costs[20][20] = RELIEF_COST_UNKNOWN;
    costs[21][21] = RELIEF_COST_UNKNOWN;
    costs[20][21] = RELIEF_COST_LETHAL;
    ground_record record = relief_ground_record_start();
    assert_ok(relief_ground_record_add(&record, 0, &(relief_grid){costs, WIDTH, WIDTH, 0.05, {0, 0}}, &error));
    const int expected[][2] = {{0, 200}, {1, 0}, {5, RELIEF_COST_UNKNOWN}, {10, RELIEF_COST_LETHAL}, {2049, 0}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_int_equal(stored_cost(&record, expected[i][0], expected[i][0]), expected[i][1]);
    relief_ground_record_free(&record);
    free(costs);
}

static relief_playback *one_robot(void) {
    relief_playback *playback;
    assert_ok(relief_playback_create("Test", "Latin-1 \xE9 </script>", &playback, &error));
    assert_int_equal(relief_playback_actor(playback, "robot", (relief_outline){0}, NULL), 0);
    relief_playback_move(playback, 0, 5, (relief_placement){INFINITY, NAN, -1e300}, RELIEF_ACTIVITY_WAITING);
    return playback;
}

static relief_status write_and_destroy(relief_playback *playback) {
    FILE *file = tmpfile();
    assert_non_null(file);
    relief_status status = relief_playback_write(playback, file, &error);
    assert_int_equal(ftell(file) > 0, status == RELIEF_OK);
    fclose(file);
    relief_playback_destroy(playback);
    return status;
}

TEST(the_first_wrong_call_is_reported_when_the_page_is_written) {
    assert_ok(write_and_destroy(one_robot()));

    relief_playback *playback = one_robot();
    relief_playback_move(playback, 0, 4, (relief_placement){0}, RELIEF_ACTIVITY_MOVING);
    relief_playback_sample(playback, 0, 6, 1);
    assert_refused(write_and_destroy(playback), "backwards, from 5 to 4");

    playback = one_robot();
    relief_playback_path(playback, -1, 6, RELIEF_PATH_PLANNED, NULL, 0);
    assert_refused(write_and_destroy(playback), "there is no actor -1");

    playback = one_robot();
    relief_playback_reading(playback, 0, NAN, 0, 0);
    assert_refused(write_and_destroy(playback), "a time is nan");

    playback = one_robot();
    relief_playback_map(playback, 0, &(relief_grid){0});
    assert_refused(write_and_destroy(playback), "no cells");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_history_loses_no_return_and_no_slow_frame),
        cmocka_unit_test(a_long_timeline_keeps_its_ends_and_whole_moments_within_its_budget),
        cmocka_unit_test(the_ground_remembers_what_a_sliding_window_saw),
        cmocka_unit_test(a_hazard_wins_where_a_large_map_is_merged),
        cmocka_unit_test(the_first_wrong_call_is_reported_when_the_page_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
