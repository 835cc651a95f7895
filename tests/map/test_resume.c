/* Saving a mapper or a whole mapping, and going on from the file. */
#include <relief/mapping.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "files/paths.h"
#include "support.h"

static char folder[] = "/tmp/relief-XXXXXX";
static path_text saved, other;

static sim_drive small_drive(void) {
    sim_drive drive = sim_demo_drive();
    drive.seconds = 3;
    drive.speed = 5;
    drive.rig.config.map.size = 8;
    drive.odometry.jumps[0].time = 0.7;
    drive.odometry.jumps[1].time = 2.1;
    drive.odometry.jumps[1].by[1] = 3;
    sim_add_box(&drive.world, 7, -2, 0.4, 0.4, -1, 2)->velocity[1] = 2;
    drive.sensors[sim_add_camera(&drive, 224, 100, 0)].pitch_error = 1.5 * DEGREE;
    sim_add_lidar(&drive, 4000);
    return drive;
}

static buffer contents_of(const char *path) {
    buffer contents = {0};
    assert_ok(relief_read_file(path, LARGEST_FILE, &contents, &error));
    return contents;
}

static void put_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(data, 1, size, file), size);
    fclose(file);
}

static void assert_same_files(const char *first, const char *second) {
    buffer a = contents_of(first);
    buffer b = contents_of(second);
    assert_int_equal(a.size, b.size);
    assert_true(memcmp(a.data, b.data, a.size) == 0);
    relief_buffer_free(&a);
    relief_buffer_free(&b);
}

static void assert_same_layers(relief_map *one, relief_map *two) {
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        relief_grid a = relief_map_layer(one, layer);
        relief_grid b = relief_map_layer(two, layer);
        assert_memory_equal(a.origin, b.origin, sizeof a.origin);
        assert_true(memcmp(a.values, b.values, relief_layer_describe(layer).value_bytes * a.width * a.height) == 0);
    }
}

TEST(a_mapper_resumed_after_every_frame_gives_the_same_bytes) {
    trip *run = start_trip(small_drive());
    relief_survey_destroy(run->survey);
    run->survey = NULL;
    relief_map *resumed;
    assert_ok(relief_map_create_for_rig(&run->drive.rig, &resumed, &error));
    while (render_frame(run)) {
        assert_ok(relief_map_save(resumed, saved, &error));
        relief_map_destroy(resumed);
        assert_ok(relief_map_resume(saved, NULL, &resumed, &error));
        assert_same_layers(run->map, resumed);
        assert_ok(relief_map_add_frame(run->map, &run->frame, &error));
        assert_ok(relief_map_add_frame(resumed, &run->frame, &error));
    }
    assert_same_layers(run->map, resumed);
    relief_map_destroy(resumed);
}

/* The drive is made twice, so the second lap starts with a jump and meets all that the first one left. */
static relief_mapping *map_two_laps(int frames_between_stops) {
    relief_mapping *mapping = NULL;
    for (int lap = 0, frames = 0; lap < 2; lap++) {
        trip *run = start_trip(small_drive());
        if (!mapping) assert_ok(relief_mapping_create(&run->drive.rig, &mapping, &error));
        while (render_frame(run)) {
            run->frame.pose.time += 3.1 * lap;
            assert_ok(relief_mapping_add(mapping, &run->frame, &error));
            if (++frames % frames_between_stops) continue;
            assert_ok(relief_survey_capture(relief_mapping_survey(mapping), &error));
            assert_ok(relief_mapping_save(mapping, saved, &error));
            relief_mapping_destroy(mapping);
            assert_ok(relief_mapping_resume(saved, &run->drive.rig, &mapping, &error));
        }
    }
    return mapping;
}

TEST(a_mapping_that_stopped_often_ends_like_one_that_never_did) {
    relief_mapping *whole = map_two_laps(INT32_MAX);
    relief_mapping *stopped = map_two_laps(11);
    assert_same_layers(relief_mapping_map(whole), relief_mapping_map(stopped));
    assert_memory_equal(relief_mapping_sum_up(whole), relief_mapping_sum_up(stopped), sizeof(relief_mapping_totals));
    assert_ok(relief_mapping_save(whole, saved, &error));
    assert_ok(relief_mapping_save(stopped, other, &error));
    assert_same_files(saved, other);
    relief_mapping_destroy(whole);
    relief_mapping_destroy(stopped);
}

TEST(sensors_are_matched_by_their_settings_and_the_grid_may_not_change) {
    sim_drive drive = small_drive();
    trip *run = drive_until(start_trip(drive), 2);
    relief_mount_estimate learnt;
    relief_mount_estimate found;
    assert_ok(relief_map_mount(run->map, 0, &learnt, &error));
    assert_between(fabs(learnt.rotation_deg[1]), 1, 2);
    assert_ok(relief_map_save(run->map, saved, &error));

    relief_rig rig = drive.rig;
    rig.sensors[1] = drive.rig.sensors[0];
    rig.sensors[0].config.mount[0] += 0.1;
    rig.config.compute.threads = 2;
    relief_map *map;
    assert_ok(relief_map_resume(saved, &rig, &map, &error));
    assert_ok(relief_map_mount(map, 1, &found, &error));
    assert_memory_equal(&found, &learnt, sizeof found);
    assert_ok(relief_map_mount(map, 0, &found, &error));
    assert_near(found.rotation_deg[1], 0, 0);
    relief_map_destroy(map);

    rig.config.map.resolution = 0.2;
    assert_refused(relief_map_resume(saved, &rig, &map, &error), "map.resolution at 0.1");
    relief_mapping *mapping;
    assert_refused(relief_mapping_resume(saved, NULL, &mapping, &error), "a mapper alone");
}

/* This file must never be made again, since it stands for the files that users hold.
 * A lidar went 6 m along x over the plane z = 0.1 y, past a block 0.5 m high around (1, 0.8), and 4 m back. */
#define VERSION_1 "tests/fixtures/version-1.relief"

TEST(a_file_of_version_1_opens_and_goes_on) {
    relief_mapping *mapping;
    assert_ok(relief_mapping_resume(VERSION_1, NULL, &mapping, &error));
    assert_string_equal(relief_mapping_rig(mapping)->sensors[0].name, "lidar");
    assert_int_equal(relief_mapping_sum_up(mapping)->frames, 21);
    assert_near(relief_mapping_sum_up(mapping)->metres, 10, 1e-9);
    assert_ok(relief_mapping_add(mapping, &(relief_frame){.pose = {21, {1.5, 0, 0}, {0, 0, 0, 1}}}, &error));

    relief_surface surface;
    assert_true(relief_map_surface_at(relief_mapping_map(mapping), 2, -0.5, &surface));
    assert_near(surface.height, -0.05, 0.002);
    relief_survey *survey = relief_mapping_survey(mapping);
    assert_ok(relief_survey_capture(survey, &error));
    float height;
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_ELEVATION, (relief_region){60, 5, 1, 1}, &height, &error));
    assert_near(height, 0.055, 0.002);
    float normal_y;
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_NORMAL_Y, (relief_region){60, 5, 1, 1}, &normal_y, &error));
    assert_near(normal_y, -0.0995, 0.002);
    uint8_t cost;
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_COST, (relief_region){10, 8, 1, 1}, &cost, &error));
    assert_int_equal(cost, RELIEF_COST_LETHAL);
    relief_mapping_destroy(mapping);
}

TEST(a_cut_damaged_or_newer_file_is_refused) {
    buffer file = contents_of(VERSION_1);
    uint8_t *data = file.data;
    relief_map *map;
    for (size_t at = 20; at < file.size; at += file.size / 61) {
        put_file(saved, data, at);
        assert_refused(relief_map_resume(saved, NULL, &map, &error), "cut short");
        data[at] ^= 0x10;
        put_file(saved, data, file.size);
        data[at] ^= 0x10;
        assert_int_equal(relief_map_resume(saved, NULL, &map, &error), RELIEF_BAD_INPUT);
        assert_true(strstr(error.message, "damaged") || strstr(error.message, "cut short"));
        assert_null(map);
    }
    put_file(saved, data, file.size + 1);
    assert_refused(relief_map_resume(saved, NULL, &map, &error), "bytes follow its end");
    data[8] = 99;
    put_file(saved, data, file.size);
    assert_refused(relief_map_resume(saved, NULL, &map, &error), "version 99");
    assert_refused(relief_map_resume("README.md", NULL, &map, &error), "README.md: it is not a map");
    relief_buffer_free(&file);
}

TEST(a_save_that_fails_leaves_the_old_file) {
    trip *run = drive_until(start_trip(small_drive()), 0.2);
    assert_ok(relief_map_save(run->map, saved, &error));
    assert_ok(relief_map_save(run->map, other, &error));
    drive_until(run, 0.5);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, before.rlim_max});
    relief_status status = relief_map_save(run->map, saved, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, RELIEF_WRITE_FAILED);
    assert_same_files(saved, other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapper_resumed_after_every_frame_gives_the_same_bytes),
        cmocka_unit_test(a_mapping_that_stopped_often_ends_like_one_that_never_did),
        cmocka_unit_test(sensors_are_matched_by_their_settings_and_the_grid_may_not_change),
        cmocka_unit_test(a_file_of_version_1_opens_and_goes_on),
        cmocka_unit_test(a_cut_damaged_or_newer_file_is_refused),
        cmocka_unit_test(a_save_that_fails_leaves_the_old_file),
    };
    if (!mkdtemp(folder) || relief_path_in(folder, "saved", saved, NULL) ||
        relief_path_in(folder, "other", other, NULL))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(saved);
    unlink(other);
    /* The folder can be removed only if no test left another file there. */
    return failed || rmdir(folder) != 0;
}
