#include "map/patch_fields.h"

#include "base/serialise.h"
#include "map/version_1.h"

void relief_exchange_layer(relief_archive *archive, const layer_row *row, void *values, size_t count) {
    relief_value_type type = is_float_layer(row->number) ? RELIEF_VALUE_F32 : RELIEF_VALUE_U8;
    serialise_array(archive, (relief_array){row->name, type, values, 1, count, 0, false});
}

int relief_layer_to_exchange(int version, const layer_row *row) {
    if (row->version > version) return -1;
    if (is_in_patch(row->number)) return row->number;
    return version == 1 ? relief_version_1_holder(row->number) : -1;
}
