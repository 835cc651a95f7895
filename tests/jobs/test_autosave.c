/* Saving a mapping as it goes, and resuming it after a crash. */
#include <relief/archive.h>
#include <relief/mapping.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files/paths.h"
#include "support.h"

enum { SCAN_SIDE = 24 };

static char folder[] = "/tmp/relief-XXXXXX";
static path_text live;
static path_text previous;
static path_text first;
static path_text second;

static relief_mapping *new_mapping(void) {
    relief_rig rig = {relief_map_default_config(), 1, {{"lidar", relief_sensor_default_config(RELIEF_SENSOR_LIDAR)}}};
    rig.config.map.size = 6;
    relief_mapping *mapping;
    assert_ok(relief_mapping_create(&rig, &mapping, &error));
    return mapping;
}

/* The robot drives 0.25 m a frame along x, and turns back every `leg` frames. The ground rises a little with time, so
 * that a second visit changes what the first one left. */
static relief_frame frame_at(uint64_t number, uint64_t leg) {
    static float points[SCAN_SIDE * SCAN_SIDE][3];
    for (int row = 0; row < SCAN_SIDE; row++) {
        for (int column = 0; column < SCAN_SIDE; column++) {
            float *point = points[row * SCAN_SIDE + column];
            point[0] = 0.1f * (float)column - 1.15f;
            point[1] = 0.1f * (float)row - 1.15f;
            point[2] = -1 + 0.05f * point[1] + 1e-5f * (float)number;
        }
    }
    uint64_t along = number / leg % 2 ? leg - number % leg : number % leg;
    return (relief_frame){.pose = {0.1 * (double)number, {0.25 * (double)along, 0, 1}, {0, 0, 0, 1}},
                          .cloud = {.points = points, .count = LENGTH(points), .point_bytes = sizeof *points}};
}

static void drive(relief_mapping *mapping, uint64_t frames, uint64_t leg) {
    for (uint64_t i = 0; i < frames; i++) {
        relief_frame frame = frame_at(relief_mapping_sum_up(mapping)->frames, leg);
        assert_ok(relief_mapping_add(mapping, &frame, &error));
    }
}

static buffer contents_of(const char *path) {
    buffer contents = {0};
    assert_ok(relief_read_file(path, LARGEST_FILE, &contents, &error));
    return contents;
}

static void assert_same_files(const char *path, const char *other_path) {
    buffer contents = contents_of(path);
    buffer other = contents_of(other_path);
    assert_int_equal(contents.size, other.size);
    assert_true(memcmp(contents.data, other.data, contents.size) == 0);
    relief_buffer_free(&contents);
    relief_buffer_free(&other);
}

static relief_mapping *resume_live(void) {
    relief_mapping *resumed;
    assert_ok(relief_mapping_resume(live, NULL, &resumed, &error));
    return resumed;
}

/* Two mappings are the same if they save the same bytes. */
static void assert_live_file_holds(relief_mapping *mapping) {
    relief_mapping *resumed = resume_live();
    assert_ok(relief_mapping_save(mapping, first, &error));
    assert_ok(relief_mapping_save(resumed, second, &error));
    assert_same_files(first, second);
    relief_mapping_destroy(resumed);
}

static relief_autosave *start_autosave(relief_mapping *mapping) {
    relief_autosave *autosave;
    assert_ok(relief_autosave_create(mapping, live, &autosave, &error));
    return autosave;
}

static void finish(relief_autosave *autosave, relief_mapping *mapping) {
    relief_autosave_destroy(autosave);
    relief_mapping_destroy(mapping);
}

/* The route is long enough for its lists to have several parts, and it comes back over its own survey. */
TEST(each_update_holds_the_whole_mapping) {
    relief_mapping *mapping = new_mapping();
    drive(mapping, 4000, 150);
    relief_autosave *autosave = start_autosave(mapping);
    for (int update = 0; update < 8; update++) {
        drive(mapping, 37, 150);
        assert_ok(relief_autosave_flush(autosave, &error));
        assert_live_file_holds(mapping);
    }
    finish(autosave, mapping);

    mapping = resume_live();
    autosave = start_autosave(mapping);
    drive(mapping, 37, 150);
    assert_ok(relief_autosave_flush(autosave, &error));
    assert_live_file_holds(mapping);
    finish(autosave, mapping);
}

/* Counts the pages of the live file that an update changes. */
static size_t pages_changed_by_driving(relief_mapping *mapping, relief_autosave *autosave, uint64_t frames) {
    enum { PAGE_BYTES = 4096 };
    assert_ok(relief_autosave_flush(autosave, &error));
    buffer before = contents_of(live);
    drive(mapping, frames, UINT32_MAX);
    assert_ok(relief_autosave_flush(autosave, &error));
    buffer after = contents_of(live);
    size_t pages = 0;
    for (size_t at = 0; at < after.size; at += PAGE_BYTES)
        pages += at >= before.size || memcmp((char *)before.data + at, (char *)after.data + at, PAGE_BYTES) != 0;
    relief_buffer_free(&before);
    relief_buffer_free(&after);
    return pages;
}

static size_t saved_arrays;

static relief_status count_array(relief_archive *archive, const relief_array *array) {
    (void)archive;
    (void)array;
    saved_arrays++;
    return RELIEF_OK;
}

static void ignore_part(relief_archive *archive, uint32_t number) {
    (void)archive;
    (void)number;
}

static size_t changed_arrays(relief_mapping *mapping) {
    saved_arrays = 0;
    relief_archive counter = {.exchange = count_array, .error = &error};
    assert_ok(relief_survey_archive_changes(relief_mapping_survey(mapping), ignore_part, &counter));
    return saved_arrays;
}

TEST(an_update_does_not_grow_with_the_map) {
    relief_mapping *mapping = new_mapping();
    drive(mapping, 128, UINT32_MAX);
    changed_arrays(mapping);
    drive(mapping, 64, UINT32_MAX);
    size_t early = changed_arrays(mapping);
    drive(mapping, 2560, UINT32_MAX);
    assert_true(changed_arrays(mapping) > 20 * early);
    drive(mapping, 64, UINT32_MAX);
    assert_int_equal(changed_arrays(mapping), early);
    relief_mapping_destroy(mapping);

    mapping = new_mapping();
    relief_autosave *autosave = start_autosave(mapping);
    drive(mapping, 1024, UINT32_MAX);
    early = pages_changed_by_driving(mapping, autosave, 64);
    drive(mapping, 8192, UINT32_MAX);
    assert_between((double)pages_changed_by_driving(mapping, autosave, 64), 1, 1.5 * (double)early);
    finish(autosave, mapping);
}

/* The child is killed a little later each time, so that the kills fall on all the steps of an update. */
TEST(a_kill_at_any_moment_leaves_a_whole_update) {
    enum { FRAMES_AN_UPDATE = 3, KILLS = 20, MICROSECONDS_LATER = 700 };
    for (int attempt = 0; attempt < KILLS; attempt++) {
        int ready[2];
        assert_int_equal(pipe(ready), 0);
        pid_t child = fork();
        if (child == 0) {
            close(ready[0]); /* Its writes then fail if the parent is gone, so it cannot outlive the test. */
            relief_mapping *mapping = new_mapping();
            drive(mapping, 30, 40);
            relief_autosave *autosave = start_autosave(mapping);
            do
                drive(mapping, FRAMES_AN_UPDATE, 40);
            while (relief_autosave_flush(autosave, NULL) == RELIEF_OK && write(ready[1], "", 1) == 1);
            _exit(1);
        }
        close(ready[1]);
        char byte;
        assert_int_equal(read(ready[0], &byte, 1), 1);
        usleep((useconds_t)attempt * MICROSECONDS_LATER);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        uint64_t updates = 1;
        while (read(ready[0], &byte, 1) == 1)
            updates++;
        close(ready[0]);

        relief_mapping *resumed = resume_live();
        uint64_t frames = relief_mapping_sum_up(resumed)->frames;
        assert_true(frames >= 30 + updates * FRAMES_AN_UPDATE);
        relief_mapping_destroy(resumed);
        relief_mapping *expected = new_mapping();
        drive(expected, frames, 40);
        assert_live_file_holds(expected);
        relief_mapping_destroy(expected);
    }
}

TEST(only_a_good_map_replaces_an_older_state_which_is_kept) {
    relief_mapping *mapping = new_mapping();
    drive(mapping, 5, 40);
    assert_ok(relief_mapping_save(mapping, live, &error));
    assert_ok(relief_mapping_save(mapping, first, &error));
    relief_mapping_destroy(mapping);

    mapping = new_mapping();
    relief_autosave *autosave = start_autosave(mapping);
    relief_autosave *another;
    assert_refused(relief_autosave_create(mapping, second, &another, &error), "only one");
    assert_ok(relief_mapping_add(mapping, &(relief_frame){.pose.orientation = {0, 0, 0, 1}}, &error));
    assert_int_equal(relief_autosave_flush(autosave, &error), RELIEF_NO_RESULT);
    drive(mapping, 5, 40);
    for (uint64_t number = 6; number < 10; number++) {
        relief_frame frame = frame_at(number, 40);
        frame.pose.position[1] = 5.4e6;
        assert_ok(relief_mapping_add(mapping, &frame, &error));
    }
    assert_refused(relief_autosave_flush(autosave, &error), "may have jumped");
    finish(autosave, mapping);
    assert_same_files(live, first);

    mapping = new_mapping();
    autosave = start_autosave(mapping);
    for (int update = 0; update < 2; update++) {
        drive(mapping, 7, 40);
        assert_ok(relief_autosave_flush(autosave, &error));
        assert_same_files(previous, first);
    }
    assert_live_file_holds(mapping);
    finish(autosave, mapping);
}

TEST(a_full_disk_is_reported_and_loses_nothing) {
    relief_mapping *mapping = new_mapping();
    relief_autosave *autosave = start_autosave(mapping);
    drive(mapping, 50, UINT32_MAX);
    assert_ok(relief_autosave_flush(autosave, &error));
    buffer file = contents_of(live);

    drive(mapping, 500, UINT32_MAX);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2 * file.size, before.rlim_max});
    relief_status status = relief_autosave_flush(autosave, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, RELIEF_WRITE_FAILED);
    assert_non_null(strstr(error.message, live));
    relief_mapping *resumed = resume_live();
    assert_int_equal(relief_mapping_sum_up(resumed)->frames, 50);
    relief_mapping_destroy(resumed);

    drive(mapping, 50, UINT32_MAX);
    assert_ok(relief_autosave_flush(autosave, &error));
    assert_live_file_holds(mapping);
    finish(autosave, mapping);
    relief_buffer_free(&file);
}

static void assert_refused_after(const char *statement, const char *words) {
    relief_mapping *mapping = new_mapping();
    relief_autosave *autosave = start_autosave(mapping);
    drive(mapping, 50, UINT32_MAX);
    assert_ok(relief_autosave_flush(autosave, &error));
    finish(autosave, mapping);
    sqlite3 *database;
    assert_int_equal(sqlite3_open(live, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, statement, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    assert_refused(relief_mapping_resume(live, NULL, &mapping, &error), words);
}

TEST(a_damaged_or_newer_file_is_refused) {
    assert_refused_after("PRAGMA user_version = 99", "version 99");
    assert_refused_after("PRAGMA application_id = 0", "not a map that Relief saved");
    assert_refused_after("UPDATE parts SET data = substr(data, 1, length(data) - 2)", "cut short");
    assert_refused_after("UPDATE parts SET data = substr(data, 1, length(data) - 4) || zeroblob(4)", "damaged");
    assert_refused_after("DELETE FROM parts WHERE key = (SELECT max(key) FROM parts)", "holds less");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_update_holds_the_whole_mapping),
        cmocka_unit_test(an_update_does_not_grow_with_the_map),
        cmocka_unit_test(a_kill_at_any_moment_leaves_a_whole_update),
        cmocka_unit_test(only_a_good_map_replaces_an_older_state_which_is_kept),
        cmocka_unit_test(a_full_disk_is_reported_and_loses_nothing),
        cmocka_unit_test(a_damaged_or_newer_file_is_refused),
    };
    if (!mkdtemp(folder)) return 1;
    relief_path_in(folder, "live", live, NULL);
    relief_path_in(folder, "live.previous", previous, NULL);
    relief_path_in(folder, "first", first, NULL);
    relief_path_in(folder, "second", second, NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(live);
    unlink(previous);
    unlink(first);
    unlink(second);
    return failed || rmdir(folder) != 0; /* nothing else was left there */
}
