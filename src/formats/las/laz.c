#include "formats/las/laz.h"

#include <dlfcn.h>
#include <string.h>

#define LIBRARY "liblaszip.so.8"

/* A laszip_point starts like a record of LAS 1.2. What LAS 1.4 added follows. */
enum { RECORD_CLASS = 15, WIDE_FLAGS = 22, WIDE_CLASS = 23 };

/* Every call takes the reader, and gives 0 for success. */
#define CALL(laz, name, parameters, ...) ((int(*) parameters)dlsym((laz)->library, name))(__VA_ARGS__)

static relief_status explain(const laz_reader *laz, relief_error *error) {
    char *message = NULL;
    CALL(laz, "laszip_get_error", (void *, char **), laz->reader, &message);
    return REFUSE(error, "LASzip cannot read it: %.200s", message ? message : "it gives no reason");
}

relief_status relief_laz_open(laz_reader *laz, const char *path, relief_error *error) {
    if (!path) return REFUSE(error, "a frame cannot be LAZ; unpack it to LAS");
    if (!(laz->library = dlopen(LIBRARY, RTLD_NOW | RTLD_NODELETE)))
        return FAIL(error, RELIEF_UNAVAILABLE, "LAZ needs LASzip: install it, or unpack the file to LAS (%s)",
                    dlerror());
    if (CALL(laz, "laszip_create", (void **), &laz->reader)) return OUT_OF_MEMORY(error);
    laz->read_point = (int (*)(void *))dlsym(laz->library, "laszip_read_point");
    int is_compressed;
    if (CALL(laz, "laszip_open_reader", (void *, const char *, int *), laz->reader, path, &is_compressed) ||
        CALL(laz, "laszip_get_point_pointer", (void *, const uint8_t **), laz->reader, &laz->point))
        return explain(laz, error);
    return RELIEF_OK;
}

relief_status relief_laz_read(laz_reader *laz, bool has_wide_classes, uint8_t *record, relief_error *error) {
    if (laz->read_point(laz->reader)) return explain(laz, error);
    memcpy(record, laz->point, RECORD_CLASS + 2);
    if (has_wide_classes)
        record[RECORD_CLASS] = laz->point[WIDE_FLAGS] >> 4, record[RECORD_CLASS + 1] = laz->point[WIDE_CLASS];
    return RELIEF_OK;
}

void relief_laz_close(laz_reader *laz) {
    if (laz->reader)
        CALL(laz, "laszip_close_reader", (void *), laz->reader), CALL(laz, "laszip_destroy", (void *), laz->reader);
    if (laz->library) dlclose(laz->library);
}
