#include "lockstep.h"

#include <stdio.h>
#include <stdlib.h>

#include "map/memory.h"
#include "stepping.h"

/* ---- Copies of arrays, without what may differ between back ends ---- */

static void *host_copy(relief_map *map, array_view view) {
    void *copy = malloc(view.bytes);
    if (!copy) abort();
    require_ok(relief_map_copy(map, copy, view.start, view.bytes, &replay_error));
    return copy;
}

static uint32_t hash_of(const void *data, size_t bytes) {
    uint32_t hash = 0x811C9DC5u; /* FNV-1a */
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x01000193u;
    return hash;
}

/* Replaces the head of each cell's list by the sum of its samples' hashes, which does not depend on their order. */
static void digest_sample_lists(relief_map *map, uint32_t *lists, size_t count) {
    sample *samples = host_copy(map, view_array(map, SAMPLES));
    for (size_t cell = 0; cell < count; cell++) {
        uint32_t digest = 0;
        for (uint32_t index = lists[cell]; index; index = samples[index].next) {
            sample unlinked = samples[index];
            unlinked.next = 0;
            digest += hash_of(&unlinked, sizeof unlinked);
        }
        lists[cell] = digest;
    }
    free(samples);
}

static int compare_elements(const void *one, const void *other, void *bytes) {
    return memcmp(one, other, *(size_t *)bytes);
}

/* It gives false for a buffer that cannot be compared. The samples are compared through their lists. */
static bool normalise(relief_map *map, int array, array_view view, void *values) {
    size_t count = view.bytes / view.element_bytes;
    switch (array) {
    case TILES: /* A GPU exports whole layers, so it never clears these bits. */
        for (size_t i = 0; i < count; i++)
            ((tile *)values)[i].stale_layers = 0;
        return true;
    case COUNTERS: /* These hold times. */
        ((frame_counters *)values)->phases_begun = 0;
        memset(((frame_counters *)values)->phase_began, 0, sizeof(uint64_t[PHASE_COUNT + 1]));
        return true;
    case SAMPLE_LISTS:
        digest_sample_lists(map, values, count);
        return true;
    case SLOTS:
    case SLOT_KEYS: /* A hash table holds the same set in any order. */
        qsort_r(values, count, view.element_bytes, compare_elements, &view.element_bytes);
        return true;
    default:
        return !(view.flags & THREAD_ORDER);
    }
}

/* ---- Naming a place ---- */

/* Gives the offset of the first byte that differs, or `bytes` if there is none. */
static size_t first_mismatch(const uint8_t *one, const uint8_t *other, size_t bytes) {
    if (memcmp(one, other, bytes) == 0) return bytes;
    size_t offset = 0;
    while (one[offset] == other[offset])
        offset++;
    return offset;
}

/* Ends the description with both values, as the bits of the word or the byte that holds `offset`. */
static void add_values(difference *found, const uint8_t *one, const uint8_t *other, size_t offset,
                       size_t element_bytes) {
    size_t bytes = element_bytes % sizeof(uint32_t) ? 1 : sizeof(uint32_t);
    uint32_t expected = 0;
    uint32_t actual = 0;
    memcpy(&expected, one + offset / bytes * bytes, bytes);
    memcpy(&actual, other + offset / bytes * bytes, bytes);
    size_t length = strlen(found->place);
    if (element_bytes > sizeof(uint32_t))
        length +=
            (size_t)snprintf(found->place + length, sizeof found->place - length, ", byte %zu", offset % element_bytes);
    snprintf(found->place + length, sizeof found->place - length, ": 0x%x, and not 0x%x", actual, expected);
}

static void name_place(difference *found, const char *kind, int64_t x, int64_t y) {
    snprintf(found->place, sizeof found->place, "%s (%lld, %lld)", kind, (long long)x, (long long)y);
}

/* Cells and tiles are counted from the window's corner. */
static void name_element(difference *found, const map_data *d, buffer_shape shape, int index) {
    int tiles = d->model.tiles;
    int in_ring = shape == PER_RING_CELL ? index / TILE_CELLS : index;
    int tile_x = (in_ring % tiles + tiles - d->state.window.turn[0]) % tiles;
    int tile_y = (in_ring / tiles + tiles - d->state.window.turn[1]) % tiles;
    switch (shape) {
    case LIKE_LAYER:
        name_place(found, "cell", index % d->model.stride, index / d->model.stride);
        break;
    case PER_RING_CELL:
        name_place(found, "cell", tile_x * TILE + index % TILE, tile_y * TILE + index / TILE % TILE);
        break;
    case PER_RING_TILE:
        name_place(found, "tile", tile_x, tile_y);
        break;
    case PER_TILE:
        name_place(found, "tile", index % tiles, index / tiles);
        break;
    default:
        snprintf(found->place, sizeof found->place, "element %d", index);
    }
}

/* ---- Comparing ---- */

static bool array_differs(relief_map *reference, relief_map *other, int array, difference *found) {
    array_view view = view_array(reference, array);
    if (!view.bytes) return false;
    uint8_t *expected = host_copy(reference, view);
    uint8_t *actual = host_copy(other, view_array(other, array));
    bool is_comparable = normalise(reference, array, view, expected) && normalise(other, array, view, actual);
    size_t offset = is_comparable ? first_mismatch(expected, actual, view.bytes) : view.bytes;
    if (offset < view.bytes) {
        found->array = view.name;
        name_element(found, &reference->data, view.shape, (int)(offset / view.element_bytes));
        add_values(found, expected, actual, offset, view.element_bytes);
    }
    free(expected);
    free(actual);
    return offset < view.bytes;
}

/* After each stage, it compares what the stage writes among the first `arrays`. */
static bool stages_differ(replay *reference, replay *other, int arrays, difference *found) {
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        if (!frame_has_stage(reference, stage)) continue;
        run_one_stage(reference, stage);
        run_one_stage(other, stage);
        found->stage = stage_name(stage);
        for (int array = 0; array < arrays; array++)
            if (declared_access(stage, array) == WRITE_ACCESS &&
                array_differs(reference->map, other->map, array, found))
                return true;
    }
    return false;
}

static bool layer_differs(relief_layer layer, relief_region region, const void *expected, const void *actual,
                          difference *found) {
    relief_layer_info info = relief_layer_describe(layer);
    size_t bytes = (size_t)(region.width * region.height) * info.value_bytes;
    size_t offset = first_mismatch(expected, actual, bytes);
    if (offset == bytes) return false;
    int64_t cell = (int64_t)(offset / info.value_bytes);
    found->array = info.name;
    name_place(found, "cell", region.column + cell % region.width, region.row + cell / region.width);
    add_values(found, expected, actual, offset, info.value_bytes);
    return true;
}

static bool exports_differ(replay *reference, replay *other, difference *found) {
    found->stage = "export";
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        relief_grid expected = relief_map_layer(reference->map, layer);
        relief_region whole = {0, 0, expected.width, expected.height};
        if (layer_differs(layer, whole, expected.values, relief_map_layer(other->map, layer).values, found))
            return true;
    }
    return false;
}

static bool surveys_differ(replay *reference, replay *other, difference *found) {
    found->stage = "survey";
    bool differs = false;
    for (int layer = 0; layer < RELIEF_LAYER_COUNT && !differs; layer++) {
        relief_region extent;
        relief_region other_extent;
        void *expected = replay_read_survey(reference, layer, &extent);
        void *actual = replay_read_survey(other, layer, &other_extent);
        if (memcmp(&extent, &other_extent, sizeof extent) == 0) {
            differs = layer_differs(layer, extent, expected, actual, found);
        } else {
            differs = true;
            found->array = "extent";
            name_place(found, "size", other_extent.width, other_extent.height);
        }
        free(expected);
        free(actual);
    }
    return differs;
}

bool find_difference(replay *reference, replay *other, int frames, difference *found) {
    int arrays = ARRAY_COUNT;
    for (int frame = 0; frame < frames; frame++) {
        found->frame = frame;
        prepare_frame(reference, frame);
        prepare_frame(other, frame);
        if (stages_differ(reference, other, arrays, found)) return true;
        replay_end_frame(reference);
        replay_end_frame(other);
        if (exports_differ(reference, other, found)) return true;
        if (frame != resume_frame(reference->recording)) continue;
        if (other->variant.resumes) {
            replay_save_and_resume(other);
            /* Buffers keep old values that no stage reads again. Those are not saved, so only layers stay comparable.
             */
            arrays = CELL_LAYER_COUNT;
        }
        if (surveys_differ(reference, other, found)) return true;
    }
    return surveys_differ(reference, other, found);
}
