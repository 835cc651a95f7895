/* Reads, writes and checks a field of a configuration struct through its row in a table of settings. */
#include "base/setting.h"

#include <math.h>

double relief_setting_get(const relief_setting *setting, const void *config, int index) {
    const void *field = (const char *)config + setting->offset;
    if (setting->type == RELIEF_SETTING_FLOAT) return ((const float *)field)[index];
    if (setting->type == RELIEF_SETTING_DOUBLE) return ((const double *)field)[index];
    return ((const int *)field)[index];
}

relief_status relief_setting_set(const relief_setting *setting, void *config, int index, double value,
                                 relief_error *error) {
    /* The comparison is in single precision. Otherwise a float field that equals a limit such as 0.02 could fail it. */
    if (!((float)value >= (float)setting->low && (float)value <= (float)setting->high))
        return REFUSE(error, "%s is %g, but must be from %g to %g%s%s", setting->name, value, setting->low,
                      setting->high, *setting->unit ? " " : "", setting->unit);

    void *field = (char *)config + setting->offset;
    if (setting->type == RELIEF_SETTING_FLOAT)
        ((float *)field)[index] = (float)value;
    else if (setting->type == RELIEF_SETTING_DOUBLE)
        ((double *)field)[index] = value;
    else if (value == floor(value))
        ((int *)field)[index] = (int)value;
    else
        return REFUSE(error, "%s is %g, but must be a whole number", setting->name, value);
    return RELIEF_OK;
}

/* Each value is copied into `defaults` by relief_setting_set, which checks its limits. */
relief_status relief_check_limits(const relief_setting *table, const void *config, void *defaults,
                                  relief_error *error) {
    for (const relief_setting *setting = table; setting->name; setting++)
        for (int i = 0; i < setting->count; i++) {
            double value = relief_setting_get(setting, config, i);
            if (!isnan(value) || !isnan(relief_setting_get(setting, defaults, i)))
                TRY(relief_setting_set(setting, defaults, i, value, error));
        }
    return RELIEF_OK;
}
