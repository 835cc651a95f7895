/* GeoTIFF's directory of keys, which LAS uses too. A short value is in its key, and a longer one in one of two tables.
 */
#ifndef RELIEF_FORMATS_GEOTIFF_GEO_KEYS_H
#define RELIEF_FORMATS_GEOTIFF_GEO_KEYS_H

#include "base/error.h"
#include "formats/common/bytes.h"
#include "formats/geotiff/geo_codes.h"

enum { MAX_GEO_KEYS = 64, MAX_GEO_TEXT = 8192 };

typedef struct geo_key {
    uint16_t id;
    uint16_t table; /* GEO_NUMBERS_TAG, GEO_TEXT_TAG, or 0 for none */
    uint16_t count;
    uint16_t value; /* the value itself, or its position in the table */
} geo_key;

/* `header` and `keys` are laid out as in the file, so together they are the values of GEO_KEYS_TAG. */
typedef struct geo_keys {
    struct {
        uint16_t version[3];
        uint16_t key_count;
    } header;
    geo_key keys[MAX_GEO_KEYS]; /* sorted by id */
    double numbers[MAX_GEO_KEYS];
    size_t number_count;
    char text[MAX_GEO_TEXT];
} geo_keys;

/* Returns how many 16-bit values the header and the keys have. */
static inline size_t geo_key_directory_length(const geo_keys *keys) { return 4 * ((size_t)1 + keys->header.key_count); }

void relief_geo_keys_clear(geo_keys *keys);

/* Keys that point outside their tables are dropped. Room is left for the caller to add a few keys. */
relief_status relief_geo_keys_parse(geo_keys *keys, bytes directory, bytes numbers, bytes text, relief_error *error);

/* These return 0 for a key that is absent. */
int relief_geo_key_value(const geo_keys *keys, int id);
double relief_geo_key_number(const geo_keys *keys, int id);

/* Adds a key, or replaces the one with the same id. */
void relief_geo_keys_put(geo_keys *keys, geo_key key);
void relief_geo_keys_put_value(geo_keys *keys, int id, int value);

/* Removes the keys whose id is `first_id` or higher. */
void relief_geo_keys_truncate(geo_keys *keys, int first_id);

#endif
