/* Calls LASzip through dlopen. Debian 12 has no package of it, so its header cannot be relied on. */
#include "formats/las/laz.h"

#include <dlfcn.h>
#include <string.h>

#include "formats/las/las.h"

#define LASZIP_LIBRARY "liblaszip.so.8"

/* A laszip_point starts like a record of LAS 1.2. These are the offsets of its later fields. */
enum {
    EXTENDED_FLAGS_OFFSET = 22,
    EXTENDED_CLASS_OFFSET = 23,
    COLOUR_OFFSET = 40,
    EXTRA_SIZE_OFFSET = 80,
    EXTRA_OFFSET = 88
};

/* Calls a function of LASzip by its name and its parameters' types. Each of them returns 0 for success. */
#define CALL(laz, name, parameters, ...) ((int(*) parameters)dlsym((laz)->library, name))(__VA_ARGS__)

static relief_status report_failure(const laz_reader *laz, relief_error *error) {
    char *message = NULL;
    CALL(laz, "laszip_get_error", (void *, char **), laz->handle, &message);
    return REFUSE(error, "LASzip cannot read it: %.200s", message ? message : "it gives no reason");
}

relief_status relief_laz_open(laz_reader *laz, const char *path, relief_error *error) {
    if (!path) return REFUSE(error, "a frame cannot be LAZ; unpack it to LAS");
    laz->library = dlopen(LASZIP_LIBRARY, RTLD_NOW | RTLD_NODELETE);
    if (!laz->library)
        return FAIL(error, RELIEF_UNAVAILABLE, "LAZ needs LASzip: install it, or unpack the file to LAS (%s)",
                    dlerror());
    if (CALL(laz, "laszip_create", (void **), &laz->handle)) return OUT_OF_MEMORY(error);
    laz->read_point = (int (*)(void *))dlsym(laz->library, "laszip_read_point");
    int is_compressed;
    if (CALL(laz, "laszip_open_reader", (void *, const char *, int *), laz->handle, path, &is_compressed) ||
        CALL(laz, "laszip_get_point_pointer", (void *, const uint8_t **), laz->handle, &laz->point))
        return report_failure(laz, error);
    return RELIEF_OK;
}

relief_status relief_laz_read(laz_reader *laz, const cloud_file *cloud, uint8_t *record, relief_error *error) {
    if (laz->read_point(laz->handle)) return report_failure(laz, error);
    memcpy(record, laz->point, LAS_USER_DATA_OFFSET + 1);
    memcpy(record + cloud->tail.colour_offset, laz->point + COLOUR_OFFSET, cloud->tail.colour_size);
    int32_t extra_size;
    const uint8_t *extra;
    memcpy(&extra_size, laz->point + EXTRA_SIZE_OFFSET, sizeof extra_size);
    memcpy(&extra, laz->point + EXTRA_OFFSET, sizeof extra);
    if ((size_t)extra_size != cloud->tail.extra_size)
        return REFUSE(error, "its points are not of the size that it states");
    if (extra_size) memcpy(record + cloud->tail.extra_offset, extra, cloud->tail.extra_size);
    if (cloud->has_extended_classes) {
        record[LAS_CLASS_OFFSET] = laz->point[EXTENDED_FLAGS_OFFSET] >> 4;
        record[LAS_CLASS_OFFSET + 1] = laz->point[EXTENDED_CLASS_OFFSET];
    }
    return RELIEF_OK;
}

void relief_laz_close(laz_reader *laz) {
    if (laz->handle) {
        CALL(laz, "laszip_close_reader", (void *), laz->handle);
        CALL(laz, "laszip_destroy", (void *), laz->handle);
    }
    if (laz->library) dlclose(laz->library);
}
