/* The mapper's use of memory.
 * The linker sends the library's allocations through the functions here, which count them and can fail them. */
#include <relief/gridder.h>
#include <relief/mapping.h>
#include <relief/snapshot.h>

#include "base/error.h"
#include "support.h"

static size_t allocations;
static size_t bytes_taken;
static size_t fails_at = SIZE_MAX; /* The number of the allocation that is to fail. */

static bool may_take(size_t bytes) {
    bytes_taken += bytes;
    return allocations++ != fails_at;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_malloc(size_t bytes) { return may_take(bytes) ? __real_malloc(bytes) : NULL; }
void *__wrap_calloc(size_t count, size_t bytes) { return may_take(count * bytes) ? __real_calloc(count, bytes) : NULL; }
void *__wrap_realloc(void *memory, size_t bytes) { return may_take(bytes) ? __real_realloc(memory, bytes) : NULL; }
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return may_take(bytes) ? __real_aligned_alloc(alignment, bytes) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(frames_and_layers_allocate_nothing) {
    sim_drive drive = sim_demo_drive();
    sim_add_camera(&drive, 448, 200, 0);
    sim_add_lidar(&drive, 20000);
    drive.seconds = 3;
    drive.rig.config.compute.threads = 2;
    drive.odometry.jumps[1].time = 2;
    drive.odometry.jumps[1].by[1] = 30;
    trip *run = start_trip(drive);
    size_t before = allocations;
    assert_true(before > 0);
    while (render_frame(run)) {
        assert_ok(relief_map_add_frame(run->map, &run->frame, &error));
        assert_ok(relief_map_report(run->map, &run->report, &error));
        for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
            assert_non_null(relief_map_layer(run->map, layer).values);
    }
    assert_int_equal(allocations, before);
}

TEST(the_default_mapper_takes_what_it_says_and_at_most_16_megabytes) {
    sim_drive drive = sim_default_drive();
    sim_add_lidar(&drive, 20000);
    sim_add_camera(&drive, 848, 480, 0);
    relief_map *map;
    bytes_taken = 0;
    assert_ok(relief_map_create_for_rig(&drive.rig, &map, &error));
    size_t reported = relief_map_describe(map).memory_bytes;
    assert_in_range(reported, 0, 16000000);
    /* The camera's rays are worked out in memory that is given back. */
    assert_in_range(bytes_taken, reported, reported + 500000);
    relief_map_destroy(map);
}

TEST(any_failed_allocation_is_reported) {
    sim_drive drive = drive_with(BOTH);
    drive.rig.config.map.size = 4;
    relief_map *map = NULL;
    size_t failures = 0;
    for (; !map; failures++) {
        fails_at = allocations + failures;
        relief_status status = relief_map_create_for_rig(&drive.rig, &map, &error);
        assert_int_equal(status, allocations > fails_at ? RELIEF_NO_MEMORY : RELIEF_OK);
    }
    fails_at = SIZE_MAX;
    relief_map_destroy(map);
    assert_true(failures > 20);
}

typedef struct resumed {
    relief_mapping *mapping;
    relief_mapping *empty;
    relief_snapshot *snapshot;
    relief_gridder *gridder;
} resumed;

static relief_status resume_and_grid(resumed *r) {
    uint64_t dropped[RELIEF_DROP_COUNT];
    TRY(relief_mapping_resume("tests/fixtures/version-1.relief", NULL, &r->mapping, &error));
    TRY(relief_snapshot_create(relief_mapping_map(r->mapping), &(relief_layer){RELIEF_LAYER_COST}, 1, &r->snapshot,
                               &error));
    TRY(relief_survey_capture(relief_mapping_survey(r->mapping), &error));
    TRY(relief_mapping_create(relief_mapping_rig(r->mapping), &r->empty, &error));
    TRY(relief_gridder_create(relief_mapping_survey(r->empty), &r->gridder, &error));
    TRY(relief_gridder_add(r->gridder, &(relief_point){{1, 2, 3}, RELIEF_POINT_GROUND}, 1, &error));
    return relief_gridder_finish(r->gridder, dropped, &error);
}

TEST(a_failed_allocation_in_resuming_or_gridding_is_reported) {
    size_t failures = 0;
    for (relief_status status = RELIEF_NO_MEMORY; status != RELIEF_OK; failures++) {
        resumed r = {0};
        fails_at = allocations + failures;
        status = resume_and_grid(&r);
        assert_int_equal(status, allocations > fails_at ? RELIEF_NO_MEMORY : RELIEF_OK);
        relief_gridder_destroy(r.gridder);
        relief_snapshot_destroy(r.snapshot);
        relief_mapping_destroy(r.mapping);
        relief_mapping_destroy(r.empty);
    }
    fails_at = SIZE_MAX;
    assert_true(failures > 60);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_and_layers_allocate_nothing),
        cmocka_unit_test(the_default_mapper_takes_what_it_says_and_at_most_16_megabytes),
        cmocka_unit_test(any_failed_allocation_is_reported),
        cmocka_unit_test(a_failed_allocation_in_resuming_or_gridding_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
