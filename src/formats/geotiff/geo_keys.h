/* A coordinate system in GeoTIFF's terms: numbered keys, whose longer values lie in two side tables. */
#ifndef RELIEF_FORMATS_GEOTIFF_GEO_KEYS_H
#define RELIEF_FORMATS_GEOTIFF_GEO_KEYS_H

#include "base/error.h"
#include "formats/common/bytes.h"
#include "formats/geotiff/geo_codes.h"

enum { MOST_GEO_KEYS = 64, MOST_GEO_TEXT = 8192 };

typedef struct geo_key {
    uint16_t number, table, count, value; /* without a table, `value` is the value itself; else its place there */
} geo_key;

typedef struct geo_keys {
    geo_key heading, keys[MOST_GEO_KEYS]; /* as in the file: the heading's value counts the keys, which are in order */
    double numbers[MOST_GEO_KEYS];
    size_t number_count;
    char text[MOST_GEO_TEXT];
    double metres[2]; /* in a unit along the ground, and of height */
    char name[32];    /* such as EPSG:32632; empty for a local frame */
} geo_keys;

/* A local frame in metres, such as the odometry's. */
void relief_geo_keys_local(geo_keys *g);

/* These keep the system along the ground. That of the heights is kept if it is in metres, as the layers are. */
relief_status relief_geo_keys_parse(geo_keys *g, bytes keys, bytes numbers, bytes text, relief_error *error);
relief_status relief_geo_keys_from_wkt(geo_keys *g, const char *wkt, relief_error *error);

#endif
