/* What the readers of text headers share. */
#include "formats/cloud/cloud_header.h"

#include "formats/text/text.h"

relief_status relief_cloud_parse_count(const char *text, double max, uint64_t *count, relief_error *error) {
    if (!text) text = "";
    double value;
    if (!relief_parse_number(text, &value) || !(value >= 0 && value <= max) || value != floor(value))
        return REFUSE(error, "\"%.40s\" is not a whole number from 0 to %.0f", text, max);
    *count = (uint64_t)value;
    return RELIEF_OK;
}
