/* A saved mapping. No mutation gets past a checksum, so the input is a list of changes to the arrays of a sound file:
 * 3 bytes of place and 1 of value each. The input is also tried as a whole file. */
#include <libdeflate.h>
#include <relief/mapping.h>
#include <zstd.h>

#include "formats/common/bytes.h"
#include "fuzz.h"

enum { ROOM = 1 << 20, HEADING = 12, CHECKSUM = 4 };

static relief_rig rig;
static uint8_t file[ROOM], sound[ROOM], plain[ROOM];
static size_t plain_size;

static void make_sound_file(void) {
    rig = (relief_rig){relief_map_default_config(), 1, {{"lidar", relief_sensor_default_config(RELIEF_SENSOR_LIDAR)}}};
    rig.config.map.resolution = 0.125, rig.config.map.size = 3;
    relief_mapping *mapping;
    if (relief_mapping_create(&rig, &mapping, NULL)) abort();
    for (int i = 0; i < 3; i++) {
        const float points[][3] = {{0.2f, 0.5f, -1}, {0.3f, 0.5f, -1}, {0.3f, 0.5f, -0.5f}, {0.3f, 0.5f, -0.4f}};
        relief_frame frame = {.pose = {i, {i % 2 * 2.5, 0, 0}, {0, 0, 0, 1}},
                              .cloud = {points, 4, sizeof *points, {0}, false, {0}}};
        if (relief_mapping_add(mapping, &frame, NULL)) abort();
    }
    char path[] = "/tmp/relief-XXXXXX";
    close(mkstemp(path));
    FILE *saved = relief_mapping_save(mapping, path, NULL) ? NULL : fopen(path, "rb");
    if (!saved) abort();
    size_t size = fread(file, 1, ROOM, saved);
    fclose(saved), unlink(path), relief_mapping_destroy(mapping);
    if (ZSTD_isError(plain_size = ZSTD_decompress(sound, ROOM, file + HEADING, size - HEADING - CHECKSUM))) abort();
}

static void read_region(relief_region region, void *survey) {
    float values[RELIEF_REGION_CELLS];
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        relief_survey_read(survey, layer, region, values, NULL);
}

static void resume_and_read(const uint8_t *data, size_t size) {
    relief_mapping *mapping;
    relief_error error;
    if (relief_mapping_resume(fuzz_file(data, size), &rig, &mapping, &error)) return;
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        relief_map_layer(relief_mapping_map(mapping), layer);
    relief_survey *survey = relief_mapping_survey(mapping);
    if (relief_survey_capture(survey, &error)) abort();
    relief_survey_extent(survey), relief_survey_regions(survey, read_region, survey);
    relief_mapping_destroy(mapping);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!plain_size) make_sound_file();
    resume_and_read(data, size);
    memcpy(plain, sound, plain_size);
    for (bytes changes = bytes_of(data, size); changes.size;) {
        size_t place = take_unsigned(&changes, 3) % plain_size;
        plain[place] = take_u8(&changes);
    }
    size_t end = HEADING + ZSTD_compress(file + HEADING, ROOM - HEADING - CHECKSUM, plain, plain_size, -1);
    memcpy(file + end, &(uint32_t){libdeflate_crc32(0, file, end)}, CHECKSUM);
    resume_and_read(file, end + CHECKSUM);
    return 0;
}
