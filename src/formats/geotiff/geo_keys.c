#include "formats/geotiff/geo_keys.h"

#include <stdio.h>

#include "formats/geotiff/wkt.h"

static int value_of(const geo_keys *g, int number) {
    for (const geo_key *k = g->keys; k < g->keys + g->heading.value; k++)
        if (k->number == number && !k->table) return k->value;
    return 0;
}

static void put_key(geo_keys *g, geo_key key) {
    geo_key *k = g->keys, *end = g->keys + g->heading.value;
    while (k < end && k->number < key.number)
        k++;
    if (k == end || k->number != key.number) memmove(k + 1, k, (size_t)(end - k) * sizeof *k), g->heading.value++;
    *k = key;
}

static void put_value(geo_keys *g, int number, int value) {
    put_key(g, (geo_key){(uint16_t)number, 0, 1, (uint16_t)value});
}

void relief_geo_keys_local(geo_keys *g) {
    *g = (geo_keys){.heading = {1, 1, 0, 0}, .metres = {1, 1}};
    put_value(g, RASTER_KEY, PIXEL_IS_AREA), put_value(g, UNIT_KEY, METRE);
}

static relief_status refuse_degrees(relief_error *error) {
    return REFUSE(error, "its coordinates are latitude and longitude, or earth-centred; project it first, as to UTM");
}

static relief_status settle_units(geo_keys *g, relief_error *error) {
    int length = value_of(g, UNIT_KEY) ? value_of(g, UNIT_KEY) : METRE;
    int units[2] = {length, value_of(g, HEIGHT_UNIT_KEY) ? value_of(g, HEIGHT_UNIT_KEY) : length};
    for (int k = 0; k < 2; k++) {
        const char *what = k ? "height" : "length";
        int system = value_of(g, k ? HEIGHT_SYSTEM_KEY : SYSTEM_KEY);
        if (isnan(g->metres[k] = metres_in(units[k])))
            return REFUSE(error, "its unit of %s is neither the metre nor a foot", what);
        if (units[k] == METRE && !value_of(g, k ? HEIGHT_UNIT_KEY : UNIT_KEY) && may_not_be_metres(system))
            return REFUSE(error,
                          "it gives EPSG:%d but no unit of %s, which may be feet; add the unit, or save it as LAS 1.4",
                          system, what);
    }
    while (units[1] != METRE && g->keys[g->heading.value - 1].number >= HEIGHT_SYSTEM_KEY)
        g->heading.value--;
    int code = value_of(g, SYSTEM_KEY);
    if (code && code < USER_DEFINED)
        snprintf(g->name, sizeof g->name, "EPSG:%d", code);
    else if (value_of(g, MODEL_KEY))
        snprintf(g->name, sizeof g->name, "user-defined");
    return RELIEF_OK;
}

relief_status relief_geo_keys_parse(geo_keys *g, bytes keys, bytes numbers, bytes text, relief_error *error) {
    relief_geo_keys_local(g);
    g->heading.value = 1; /* a system's code implies its unit, which a key of ours would override */
    take_bytes(&keys, 3 * sizeof(uint16_t));
    int count = take_u16(&keys);
    if (count > MOST_GEO_KEYS - 2 || numbers.size > sizeof g->numbers || text.size >= sizeof g->text)
        return REFUSE(error, "its GeoTIFF keys are more than any coordinate system needs");
    while (numbers.size >= sizeof(double))
        g->numbers[g->number_count++] = take_f64(&numbers);
    for (size_t i = 0; i < text.size; i++)
        g->text[i] = (char)(text.data[i] ? text.data[i] : '|'); /* as TIFF parts them */

    for (int i = 0; i < count; i++) {
        geo_key key;
        key.number = take_u16(&keys), key.table = take_u16(&keys);
        key.count = take_u16(&keys), key.value = take_u16(&keys);
        size_t room = key.table == GEO_NUMBERS_TAG ? g->number_count : key.table == GEO_TEXT_TAG ? text.size : 0;
        bool is_whole = key.table ? (size_t)key.value + key.count <= room : key.count == 1 && key.value;
        if (key.number && key.number != RASTER_KEY && is_whole) put_key(g, key);
    }
    if (keys.cut) return REFUSE(error, "its GeoTIFF keys are cut short");
    int model = value_of(g, MODEL_KEY);
    return model == GEOGRAPHIC || model == GEOCENTRIC ? refuse_degrees(error) : settle_units(g, error);
}

relief_status relief_geo_keys_from_wkt(geo_keys *g, const char *wkt, relief_error *error) {
    relief_geo_keys_local(g);
    const char *projected = WKT_FIND(wkt, 2, "PROJCS", "PROJCRS", "PROJECTEDCRS"),
               *local = WKT_FIND(wkt, 1, "LOCAL_CS", "ENGCRS");
    const char *vertical = WKT_FIND(wkt, 1, "VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS");
    if (!projected && WKT_FIND(wkt, 2, "GEOGCS", "GEOCCS", "GEOGCRS", "GEODCRS")) return refuse_degrees(error);
    if (projected || local) put_value(g, UNIT_KEY, relief_wkt_unit(projected ? projected : local));
    if (vertical) put_value(g, HEIGHT_UNIT_KEY, relief_wkt_unit(vertical));
    if (vertical && relief_wkt_code(vertical) != USER_DEFINED)
        put_value(g, HEIGHT_SYSTEM_KEY, relief_wkt_code(vertical));
    if (projected && relief_wkt_code(projected) != USER_DEFINED)
        put_value(g, MODEL_KEY, PROJECTED), put_value(g, SYSTEM_KEY, relief_wkt_code(projected));
    else if (projected) {
        /* GeoTIFF has no key for such text, but GDAL and ArcGIS both look for it here. */
        int length = snprintf(g->text, sizeof g->text, "ESRI PE String = %s|", wkt);
        if (length >= MOST_GEO_TEXT) return REFUSE(error, "its coordinate system's text is too long");
        put_value(g, MODEL_KEY, USER_DEFINED), put_key(g, (geo_key){CITATION_KEY, GEO_TEXT_TAG, (uint16_t)length, 0});
    }
    return settle_units(g, error);
}
