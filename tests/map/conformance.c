/* Holds every back end, vector width and thread count to the same bytes.
 *
 * Each variant replays the drives as a user would, and all that it gives is hashed. If the hash differs, the variant
 * runs again beside the reference, stage by stage, to name the first difference. The last line is the reference's hash,
 * by which a build for another processor is compared with this one.
 *
 * Usage: conformance [--cuda-only] [--stages].  With --stages, it compares stage by stage even if the hashes agree. */
#include <inttypes.h>
#include <relief/attributes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lockstep.h"
#include "sim/drive.h"

enum { SKIPPED = 77, NAME_BYTES = 256, MAX_DEVICE_BYTES = 16000000 };

/* The first is the reference. */
static const variant variants[] = {
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, .threads = 1},
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, .threads = 2, .resumes = true},
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, .threads = 5},
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_SSE2, .threads = 1},
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX2, .threads = 3},
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX512, .threads = 1},
    {RELIEF_BACKEND_CUDA, RELIEF_SIMD_AUTO, .threads = 1, .is_pinned = true},
    {RELIEF_BACKEND_CUDA, RELIEF_SIMD_AUTO, .threads = 1, .resumes = true, .on_device = true},
};

/* FNV-1a. */
static void hash_bytes(uint64_t *hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        *hash = (*hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3u;
}

static void hash_voxel(const relief_voxel *voxel, void *hash) { hash_bytes(hash, voxel, 3 * sizeof(double)); }

static void hash_frame(uint64_t *hash, relief_map *map, bool every_layer) {
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        if (!every_layer && layer != RELIEF_LAYER_COST) continue;
        relief_grid grid = relief_map_layer(map, layer);
        hash_bytes(hash, grid.values, relief_layer_describe(layer).value_bytes * grid.width * grid.height);
    }
    relief_attribute_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS];
    int count = every_layer ? relief_attribute_layers(relief_map_attributes(map), layers) : 0;
    for (int i = 0; i < count; i++) {
        relief_grid grid = relief_map_attribute(map, layers[i].name);
        hash_bytes(hash, grid.values, sizeof(float) * grid.width * grid.height);
    }
    relief_frame_report report;
    require_ok(relief_map_report(map, &report, &replay_error));
    float height_error = (float)report.height_error;
    hash_bytes(hash, report.dropped, sizeof report.dropped);
    hash_bytes(hash, &height_error, sizeof height_error);
}

static void hash_survey(uint64_t *hash, replay *run) {
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        relief_region extent;
        void *values = replay_read_survey(run, layer, &extent);
        hash_bytes(hash, values, (size_t)(extent.width * extent.height) * relief_layer_describe(layer).value_bytes);
        free(values);
    }
    relief_region extent = relief_survey_extent(run->survey);
    relief_attribute_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS];
    int count = relief_attribute_layers(relief_map_attributes(run->map), layers);
    for (int i = 0; i < count; i++) {
        size_t bytes = (size_t)(extent.width * extent.height) * sizeof(float);
        void *values = malloc(bytes);
        require_ok(relief_survey_read_attribute(run->survey, layers[i].name, extent, values, &replay_error));
        hash_bytes(hash, values, bytes);
        free(values);
    }
}

static void hash_replay(uint64_t *hash, replay *run) {
    hash_frame(hash, run->map, true);
    for (int frame = 0; frame < replay_length(run->recording); frame++) {
        replay_add_frame(run, frame);
        replay_end_frame(run);
        /* Only some frames are read, so that the others queue up on a GPU. */
        if (frame % 3 == 0) hash_frame(hash, run->map, frame % 9 == 0);
        if (frame != resume_frame(run->recording)) continue;
        if (run->variant.resumes) replay_save_and_resume(run);
        hash_survey(hash, run);
    }
    require_ok(relief_map_voxels(run->map, hash_voxel, hash, &replay_error));
    hash_survey(hash, run);
}

/* It gives false if this machine cannot run the variant. */
static bool hash_variant(variant v, uint64_t *hash, char hardware[NAME_BYTES]) {
    *hash = 0;
    for (int drive = 0; drive < DRIVES; drive++) {
        replay run;
        const recording *r = recorded_drive(drive);
        if (!replay_start(&run, drive == DRIVES - 1 ? with_attributes(r) : r, v)) return false;
        snprintf(hardware, NAME_BYTES, "%s", relief_map_describe(run.map).hardware);
        hash_replay(hash, &run);
        replay_stop(&run);
    }
    return true;
}

/* It gives false if it finds none. */
static bool print_first_difference(variant v) {
    v.is_pinned = false; /* Stage by stage, a frame is read only after it has been added, and would be wiped by then. */
    for (int drive = 0; drive < DRIVES; drive++) {
        const recording *r = recorded_drive(drive);
        replay reference;
        replay other;
        if (!replay_start(&reference, r, variants[0]) || !replay_start(&other, r, v)) require_ok(RELIEF_UNAVAILABLE);
        difference found;
        bool differs = find_difference(&reference, &other, replay_length(r), &found);
        if (differs)
            printf("  first in drive %d, frame %d, stage %s, %s, %s\n", drive, found.frame, found.stage, found.array,
                   found.place);
        replay_stop(&reference);
        replay_stop(&other);
        if (differs) return true;
    }
    puts("  run stage by stage, it agrees in every layer, so the attributes may differ");
    return false;
}

static bool default_mapper_fits_the_device(void) {
    sim_drive drive = sim_default_drive();
    sim_add_camera(&drive, 848, 480, 0);
    sim_add_lidar(&drive, 20000);
    drive.rig.config.compute.backend = RELIEF_BACKEND_CUDA;
    relief_map *map;
    require_ok(relief_map_create_for_rig(&drive.rig, &map, &replay_error));
    size_t bytes = relief_map_describe(map).device_bytes;
    relief_map_destroy(map);
    printf("the default mapper asks for %zu bytes of device memory\n", bytes);
    return bytes <= MAX_DEVICE_BYTES;
}

static bool has_option(int count, char **words, const char *option) {
    for (int i = 1; i < count; i++)
        if (strcmp(words[i], option) == 0) return true;
    return false;
}

int main(int count, char **words) {
    bool cuda_only = has_option(count, words, "--cuda-only");
    bool always_by_stage = has_option(count, words, "--stages");
    bool differs = false;
    uint64_t reference = 0;
    for (int i = 0; i < LENGTH(variants); i++) {
        variant v = variants[i];
        if (i > 0 && cuda_only != (v.backend == RELIEF_BACKEND_CUDA)) continue;
        uint64_t hash;
        char hardware[NAME_BYTES];
        if (!hash_variant(v, &hash, hardware)) {
            printf("skipped: %s\n", replay_error.message);
            if (cuda_only) return SKIPPED;
            continue;
        }
        if (i == 0) reference = hash;
        printf("%s: %s, %d thread(s)%s\n", hash == reference ? "same" : "DIFFERENT", hardware, v.threads,
               v.on_device ? ", frames on the device" : "");
        differs |= hash != reference;
        if (hash != reference || (always_by_stage && i > 0)) differs |= print_first_difference(v);
    }
    if (cuda_only && !default_mapper_fits_the_device()) return 1;
    printf("%016" PRIx64 "\n", reference);
    return differs;
}
