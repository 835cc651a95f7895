#include "formats/kitti/kitti_fields.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "files/paths.h"
#include "formats/cloud/fields.h"

enum { INTENSITY_OFFSET = 12, LABEL_BYTES = 4, INSTANCE_OFFSET = 2 };

/* The labels of NAME.bin are in NAME.label beside it, or in the folder "labels" beside its own. */
static relief_status read_labels(decoding *scan, relief_error *error) {
    const char *stem = basename(scan->path);
    int length = (int)(strlen(stem) - strlen(".bin"));
    path_text name;
    path_text path;
    snprintf(name, sizeof name, "../labels/%.*s.label", length, stem);
    TRY(relief_path_beside(scan->path, basename(name), path, error));
    if (access(path, F_OK) != 0) TRY(relief_path_beside(scan->path, name, path, error));
    if (access(path, F_OK) != 0)
        return REFUSE(error, "its classes are wanted, but there is no %s beside it, and no %s", basename(name), name);
    TRY_AT(relief_read_file(path, LARGEST_FILE, &scan->fields, error), error, "%s", path);
    if (scan->fields.size == scan->frame.cloud.count * LABEL_BYTES) return RELIEF_OK;
    return REFUSE(error, "%s has %zu bytes, but the scan's %zu points need %d each", path, scan->fields.size,
                  scan->frame.cloud.count, LABEL_BYTES);
}

/* The values need no conversion, so the fields point straight into the two files. */
relief_status relief_add_kitti_fields(decoding *scan, relief_error *error) {
    relief_cloud *cloud = &scan->frame.cloud;
    if (!scan->request.wanted || !cloud->count) return RELIEF_OK;
    field_table table = {0};
    relief_name_field(&table, "intensity", strlen("intensity"), (point_field){'F', sizeof(float), INTENSITY_OFFSET, 0});
    relief_name_field(&table, "label", strlen("label"), (point_field){'U', sizeof(uint16_t), 0, 0});
    relief_name_field(&table, "instance", strlen("instance"), (point_field){'U', sizeof(uint16_t), INSTANCE_OFFSET, 0});
    bool has_labels = false;
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++) {
        if (!is_wanted(scan->request, i)) continue;
        const relief_attribute *attribute = &scan->request.config->list[i];
        field_choice choice;
        TRY(relief_choose_field(&table, attribute, true, &choice, error));
        if (attribute->type == RELIEF_ATTRIBUTE_COLOUR)
            return REFUSE(error, "layer %s is a colour, which a .bin scan does not have", attribute->name);
        const point_field *at = &choice.parts[0].at;
        if (at->kind == 'F') {
            cloud->fields[i] =
                (relief_field){(const char *)cloud->points + at->offset, cloud->point_bytes, RELIEF_FORMAT_F32};
            continue;
        }
        if (!has_labels) TRY(read_labels(scan, error));
        has_labels = true;
        cloud->fields[i] = (relief_field){(const char *)scan->fields.data + at->offset, LABEL_BYTES, RELIEF_FORMAT_U16};
    }
    return RELIEF_OK;
}
