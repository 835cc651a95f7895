/* A planner's thread reads while a sensor's thread maps. CI also runs this under ThreadSanitizer. */
#include <pthread.h>
#include <relief/snapshot.h>
#include <sched.h>

#include "support.h"

enum { FRAMES = 75 };
static const relief_layer LAYERS[] = {RELIEF_LAYER_ELEVATION, RELIEF_LAYER_INFLATED_COST};

static uint64_t digest_of(const relief_grid *heights, const relief_grid *costs, double time) {
    uint64_t hash = (uint64_t)(int64_t)(1e3 * (time + heights->origin[0] + costs->origin[0]));
    for (int i = 0; i < costs->width * costs->height; i++)
        hash = (hash * 31 + float_bits(((const float *)heights->values)[i])) * 31 + ((const uint8_t *)costs->values)[i];
    return hash;
}

typedef struct reader {
    relief_snapshot *snapshot;
    uint64_t digests[FRAMES + 1];
    uint64_t frames; /* The number of frames in the newest view that it has read. */
    bool went_back;
} reader;

static void *read_views(void *context) {
    for (reader *r = context; r->frames < FRAMES; sched_yield()) {
        const relief_map_view *view = relief_snapshot_take(r->snapshot);
        if (!view || view->frames == r->frames) continue;
        r->went_back |= view->frames < r->frames;
        r->digests[view->frames] = digest_of(&view->layers[LAYERS[0]], &view->layers[LAYERS[1]], view->pose.time);
        __atomic_store_n(&r->frames, view->frames, __ATOMIC_RELAXED);
    }
    return NULL;
}

static trip *start_short_trip(void) {
    sim_drive drive = sim_demo_drive();
    sim_add_lidar(&drive, 3000);
    drive.rig.config.map.size = 10;
    drive.rig.config.compute.threads = 2;
    return start_trip(drive);
}

TEST(every_view_is_the_map_after_one_frame) {
    trip *run = start_short_trip();
    reader r = {0};
    assert_ok(relief_snapshot_create(run->map, LAYERS, LENGTH(LAYERS), &r.snapshot, &error));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, read_views, &r), 0);
    uint64_t digests[FRAMES + 1] = {0};
    for (uint64_t frames = 1; frames <= FRAMES && render_frame(run); frames++) {
        map_frame(run);
        assert_ok(relief_snapshot_publish(r.snapshot, &error));
        relief_grid heights = relief_map_layer(run->map, LAYERS[0]);
        relief_grid costs = relief_map_layer(run->map, LAYERS[1]);
        digests[frames] = digest_of(&heights, &costs, run->frame.pose.time);
        /* This makes sure that some views are read. The load is relaxed, so that it hides no race from the sanitizer.
         */
        while (frames % 5 == 0 && __atomic_load_n(&r.frames, __ATOMIC_RELAXED) < frames)
            sched_yield();
    }
    pthread_join(thread, NULL);
    for (int frames = 1; frames <= FRAMES; frames++)
        if (r.digests[frames] || frames % 5 == 0) assert_int_equal(r.digests[frames], digests[frames]);
    assert_false(r.went_back);
    relief_snapshot_destroy(r.snapshot);
}

TEST(a_view_stays_as_it_is_until_the_next_take) {
    trip *run = start_short_trip();
    relief_snapshot *snapshot;
    assert_ok(relief_snapshot_create(run->map, LAYERS, LENGTH(LAYERS), &snapshot, &error));
    assert_null(relief_snapshot_take(snapshot));
    assert_ok(relief_snapshot_publish(snapshot, &error));
    const relief_map_view *view = relief_snapshot_take(snapshot);
    uint64_t digest = digest_of(&view->layers[LAYERS[0]], &view->layers[LAYERS[1]], view->pose.time);
    for (int i = 0; i < 5 && render_frame(run); i++) {
        map_frame(run);
        assert_ok(relief_snapshot_publish(snapshot, &error));
    }
    assert_int_equal(digest_of(&view->layers[LAYERS[0]], &view->layers[LAYERS[1]], view->pose.time), digest);
    assert_null(view->layers[RELIEF_LAYER_SLOPE].values);
    assert_int_equal(relief_snapshot_take(snapshot)->frames, 5);
    relief_snapshot_destroy(snapshot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_is_the_map_after_one_frame),
        cmocka_unit_test(a_view_stays_as_it_is_until_the_next_take),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
