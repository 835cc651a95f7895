#include "map/patch_fields.h"

#include "base/serialise.h"

void relief_exchange_layer(relief_archive *archive, int version, const layer_row *row, void *values, size_t count) {
    if (archive->status != RELIEF_OK) return;
    relief_value_type type = is_float_layer(row->number) ? RELIEF_VALUE_F32 : RELIEF_VALUE_U8;
    if (row->version > version)
        fill_unknown(row->number, values, count);
    else
        serialise_array(archive, (relief_array){row->name, type, values, 1, count, 0, false});
}
