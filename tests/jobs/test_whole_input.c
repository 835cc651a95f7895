/* Mapping a folder of scans in one call. */
#include "support.h"

#include <ftw.h>
#include <relief/io.h>
#include <stdio.h>

#include "../loops/box_route.h"

enum { SCANS = 8, POINTS = 4000 };
#define STEP 0.2 /* metres between scans */

static char folder[] = "/tmp/relief-scans-XXXXXX";

static void write_scan(int number, box_route *route) {
    static float points[POINTS][3];
    relief_pose pose = {number, {STEP * number, 0, LIDAR_HEIGHT}, {0, 0, 0, 1}};
    append_or_abort(&route->truth, &pose, sizeof pose);
    size_t count = cast_scan(route, points, POINTS);
    char path[64];
    snprintf(path, sizeof path, "%s/%d.bin", folder, number);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    for (size_t i = 0; i < count; i++)
        fwrite((float[4]){points[i][0], points[i][1], points[i][2]}, sizeof(float), 4, file);
    assert_int_equal(fclose(file), 0);
}

static int write_scans(void **state __attribute__((unused))) {
    assert_non_null(mkdtemp(folder));
    box_route route = {.seed = 1};
    add_solid(&route, (solid){{-50, -50, -1}, {50, 50, 0}});
    for (int i = 0; i < 7; i++)
        add_post(&route, (7 + i) * cos(i), (7 + i) * sin(i), 1.5, 3);
    for (int i = 0; i < SCANS; i++)
        write_scan(i, &route);
    free_route(&route);
    return 0;
}

static int remove_entry(const char *path, const struct stat *info __attribute__((unused)),
                        int kind __attribute__((unused)), struct FTW *walk __attribute__((unused))) {
    return remove(path);
}

static int remove_scans(void **state __attribute__((unused))) { return nftw(folder, remove_entry, 2, FTW_DEPTH); }

TEST(scans_alone_give_a_mapping_and_its_notes) {
    relief_mapping *mapping;
    char *notes;
    assert_ok(relief_mapping_of_recording(folder, NULL, &mapping, &notes, &error));
    assert_int_equal(relief_mapping_sum_up(mapping)->frames, SCANS);
    assert_near(relief_mapping_sum_up(mapping)->metres, STEP * (SCANS - 1), 0.03);
    assert_non_null(strstr(notes, "no poses are given"));
    assert_non_null(strstr(notes, "levelled by the ground"));
    free(notes);
    relief_mapping_destroy(mapping);
}

static bool stop_at_third_frame(const char *work, size_t done, size_t total, void *chosen_work) {
    assert_int_equal(total, SCANS);
    return done < 3 || strcmp(work, chosen_work) != 0;
}

TEST(either_pass_can_be_stopped) {
    char *works[] = {"finding poses", "mapping"};
    for (int i = 0; i < LENGTH(works); i++) {
        relief_recording_options options = {.on_progress = stop_at_third_frame, .progress_context = works[i]};
        relief_mapping *mapping;
        char *notes;
        assert_int_equal(relief_mapping_of_recording(folder, &options, &mapping, &notes, &error), RELIEF_NO_RESULT);
        assert_non_null(strstr(error.message, "was stopped"));
        assert_null(mapping);
        assert_null(notes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans_alone_give_a_mapping_and_its_notes),
        cmocka_unit_test(either_pass_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, write_scans, remove_scans);
}
