/* Resumes a saved map. The input is first tried as a whole file.
 * A mutated file never passes its checksum, so the input is then used as a list of changes to the uncompressed arrays
 * of a valid file of each version. Each change is 3 bytes of offset and 1 byte of value. Every file is also resumed for
 * another robot, which grades it again. */
#include <libdeflate.h>
#include <relief/mapping.h>
#include <zstd.h>

#include "formats/common/bytes.h"
#include "fuzz.h"

enum { MAX_BYTES = 1 << 20, HEADER_BYTES = 12, CHECKSUM_BYTES = 4 };

typedef struct valid_file {
    relief_rig rig;
    uint8_t header[HEADER_BYTES];
    uint8_t arrays[MAX_BYTES];
    size_t arrays_size;
} valid_file;

static valid_file valid_files[2];
static uint8_t file[MAX_BYTES];
static uint8_t changed_arrays[MAX_BYTES];

/* The robot moves by most of the window, so that the file holds a survey as well as the window. */
static relief_mapping *make_mapping(void) {
    relief_rig rig = {relief_map_default_config(), 1, {{"lidar", relief_sensor_default_config(RELIEF_SENSOR_LIDAR)}}};
    rig.config.map.resolution = 0.125;
    rig.config.map.size = 3;
    relief_mapping *mapping;
    if (relief_mapping_create(&rig, &mapping, NULL) != RELIEF_OK) abort();
    for (int i = 0; i < 3; i++) {
        const float points[][3] = {{0.2f, 0.5f, -1}, {0.3f, 0.5f, -1}, {0.3f, 0.5f, -0.5f}, {0.3f, 0.5f, -0.4f}};
        relief_frame frame = {.pose = {i, {i % 2 * 2.5, 0, 0}, {0, 0, 0, 1}},
                              .cloud = {.points = points, .count = 4, .point_bytes = sizeof *points}};
        if (relief_mapping_add(mapping, &frame, NULL) != RELIEF_OK) abort();
    }
    return mapping;
}

static void read_valid_file(const char *path, valid_file *valid) {
    relief_mapping *mapping;
    if (relief_mapping_resume(path, NULL, &mapping, NULL) != RELIEF_OK) abort();
    valid->rig = *relief_mapping_rig(mapping);
    relief_mapping_destroy(mapping);
    FILE *saved = fopen(path, "rb");
    if (!saved) abort();
    size_t size = fread(file, 1, MAX_BYTES, saved);
    fclose(saved);
    memcpy(valid->header, file, HEADER_BYTES);
    valid->arrays_size =
        ZSTD_decompress(valid->arrays, MAX_BYTES, file + HEADER_BYTES, size - HEADER_BYTES - CHECKSUM_BYTES);
    if (ZSTD_isError(valid->arrays_size)) abort();
}

static void make_valid_files(void) {
    relief_mapping *mapping = make_mapping();
    char path[] = "/tmp/relief-XXXXXX";
    close(mkstemp(path));
    if (relief_mapping_save(mapping, path, NULL) != RELIEF_OK) abort();
    relief_mapping_destroy(mapping);
    read_valid_file(path, &valid_files[0]);
    unlink(path);
    read_valid_file(FIXTURES "/version-1.relief", &valid_files[1]);
}

static void read_region(relief_region region, void *survey) {
    float values[RELIEF_REGION_CELLS];
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        relief_survey_read(survey, layer, region, values, NULL);
}

static void resume_and_read(const uint8_t *data, size_t size, const relief_rig *rig) {
    relief_mapping *mapping;
    relief_error error;
    if (relief_mapping_resume(fuzz_file(data, size), rig, &mapping, &error) != RELIEF_OK) return;
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        relief_map_layer(relief_mapping_map(mapping), layer);
    relief_survey *survey = relief_mapping_survey(mapping);
    if (relief_survey_capture(survey, &error) != RELIEF_OK) abort();
    relief_survey_extent(survey);
    relief_survey_regions(survey, read_region, survey);
    relief_mapping_destroy(mapping);
}

static void change_and_resume(const valid_file *valid, bytes changes) {
    memcpy(changed_arrays, valid->arrays, valid->arrays_size);
    while (changes.size) {
        size_t offset = take_unsigned(&changes, 3) % valid->arrays_size;
        changed_arrays[offset] = take_u8(&changes);
    }
    memcpy(file, valid->header, HEADER_BYTES);
    size_t room = MAX_BYTES - HEADER_BYTES - CHECKSUM_BYTES;
    size_t end = HEADER_BYTES + ZSTD_compress(file + HEADER_BYTES, room, changed_arrays, valid->arrays_size, -1);
    uint32_t checksum = libdeflate_crc32(0, file, end);
    memcpy(file + end, &checksum, CHECKSUM_BYTES);
    resume_and_read(file, end + CHECKSUM_BYTES, &valid->rig);
    relief_rig taller = valid->rig;
    taller.config.robot.height = 4;
    resume_and_read(file, end + CHECKSUM_BYTES, &taller);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!valid_files[0].arrays_size) make_valid_files();
    resume_and_read(data, size, &valid_files[0].rig);
    for (size_t i = 0; i < sizeof valid_files / sizeof *valid_files; i++)
        change_and_resume(&valid_files[i], bytes_of(data, size));
    return 0;
}
