#include "map/patch_fields.h"

#include "base/serialise.h"

void relief_patch_exchange_field(relief_archive *a, int field, void *values, size_t count) {
    static const char *const names[PATCH_FIELDS] = {"elevation", "variance", "normal_x",  "normal_y",  "normal_z",
                                                    "slope",     "step",     "roughness", "clearance", "upper_bound",
                                                    "ground",    "filled",   "reason",    "cost"};
    _Static_assert(PATCH_FIELDS == 14, "a new layer needs a name here, and is absent from older files");
    relief_value_type type = field < FLOAT_FIELDS ? RELIEF_VALUE_F32 : RELIEF_VALUE_U8;
    serialise_array(a, (relief_array){names[field], type, values, 1, count, 0, false});
}
