#include "io/geo_keys.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/geo_units.h"
#include "io/text.h"

/* Keys, and then values, from the GeoTIFF standard. */
enum { MODEL = 1024, RASTER, SYSTEM = 3072, CITATION, UNIT = 3076, VERTICAL = 4096, VERTICAL_UNIT = 4099 };
enum { PROJECTED = 1, GEOGRAPHIC, GEOCENTRIC, PIXEL_IS_AREA = 1, USER_DEFINED = 32767 };

static int value_of(const geo_keys *g, int number) {
    for (const geo_key *k = g->keys; k < g->keys + g->heading.value; k++)
        if (k->number == number && !k->table) return k->value;
    return 0;
}

static void put_key(geo_keys *g, geo_key key) {
    geo_key *k = g->keys, *end = g->keys + g->heading.value;
    while (k < end && k->number < key.number) k++;
    if (k == end || k->number != key.number) memmove(k + 1, k, (size_t)(end - k) * sizeof *k), g->heading.value++;
    *k = key;
}

static void put_value(geo_keys *g, int number, int value) {
    put_key(g, (geo_key){(uint16_t)number, 0, 1, (uint16_t)value});
}

void relief_geo_keys_local(geo_keys *g) {
    *g = (geo_keys){.heading = {1, 1, 0, 0}, .metres = {1, 1}};
    put_value(g, RASTER, PIXEL_IS_AREA), put_value(g, UNIT, METRE);
}

static relief_status refuse_degrees(relief_error *error) {
    return REFUSE(error, "its coordinates are latitude and longitude, or earth-centred; project it first, as to UTM");
}

static relief_status settle_units(geo_keys *g, relief_error *error) {
    int length = value_of(g, UNIT) ? value_of(g, UNIT) : METRE;
    int units[2] = {length, value_of(g, VERTICAL_UNIT) ? value_of(g, VERTICAL_UNIT) : length};
    for (int k = 0; k < 2; k++) {
        const char *what = k ? "height" : "length";
        int system = value_of(g, k ? VERTICAL : SYSTEM);
        if (isnan(g->metres[k] = metres_in(units[k])))
            return REFUSE(error, "its unit of %s is neither the metre nor a foot", what);
        if (units[k] == METRE && !value_of(g, k ? VERTICAL_UNIT : UNIT) && may_not_be_metres(system))
            return REFUSE(error,
                          "it gives EPSG:%d but no unit of %s, which may be feet; add the unit, or save it as LAS 1.4",
                          system, what);
    }
    while (units[1] != METRE && g->keys[g->heading.value - 1].number >= VERTICAL) g->heading.value--;
    int code = value_of(g, SYSTEM);
    if (code && code < USER_DEFINED) snprintf(g->name, sizeof g->name, "EPSG:%d", code);
    else if (value_of(g, MODEL)) snprintf(g->name, sizeof g->name, "user-defined");
    return RELIEF_OK;
}

relief_status relief_geo_keys_parse(geo_keys *g, bytes keys, bytes numbers, bytes text, relief_error *error) {
    relief_geo_keys_local(g);
    g->heading.value = 1; /* a system's code implies its unit, which a key of ours would override */
    take_bytes(&keys, 3 * sizeof(uint16_t));
    int count = take_u16(&keys);
    if (count > MOST_GEO_KEYS - 2 || numbers.size > sizeof g->numbers || text.size >= sizeof g->text)
        return REFUSE(error, "its GeoTIFF keys are more than any coordinate system needs");
    while (numbers.size >= sizeof(double)) g->numbers[g->number_count++] = take_f64(&numbers);
    for (size_t i = 0; i < text.size; i++)
        g->text[i] = (char)(text.data[i] ? text.data[i] : '|'); /* as TIFF parts them */

    for (int i = 0; i < count; i++) {
        geo_key key;
        key.number = take_u16(&keys), key.table = take_u16(&keys);
        key.count = take_u16(&keys), key.value = take_u16(&keys);
        size_t room = key.table == GEO_NUMBERS_TAG ? g->number_count : key.table == GEO_TEXT_TAG ? text.size : 0;
        bool is_whole = key.table ? (size_t)key.value + key.count <= room : key.count == 1 && key.value;
        if (key.number && key.number != RASTER && is_whole) put_key(g, key);
    }
    if (keys.cut) return REFUSE(error, "its GeoTIFF keys are cut short");
    int model = value_of(g, MODEL);
    return model == GEOGRAPHIC || model == GEOCENTRIC ? refuse_degrees(error) : settle_units(g, error);
}

/* ---- Well-known text, versions 1 and 2: NAME[value, NAME[...], ...] ---- */

/* Where the contents of the first such node begin, within the node that `text` is in and at most `depth` under it. */
static const char *find_node(const char *text, const char *const *names, int depth) {
    bool quoted = false;
    for (int level = 0, word = 0; *text && level >= 0;
         word = isalpha((uint8_t)*text) || *text == '_' ? word + 1 : 0, text++) {
        if ((quoted ^= *text == '"')) continue;
        level -= *text == ']' || *text == ')';
        if (*text != '[' && *text != '(') continue;
        for (const char *const *name = names; *name && level <= depth; name++)
            if ((int)strlen(*name) == word && strncasecmp(text - word, *name, (size_t)word) == 0) return text + 1;
        level++;
    }
    return NULL;
}

#define FIND(text, depth, ...) find_node(text, (const char *const[]){__VA_ARGS__, NULL}, depth)

/* A node's second value, quoted or not; 0 if it is no number. */
static double second_number(const char *node) {
    const char *name = node ? strchr(node, '"') : NULL, *value = name ? strchr(name + 1, '"') : NULL;
    char text[40];
    double number;
    return value && sscanf(value, "%*[\", \t\r\n]%39[^]\",) ]", text) == 1 && relief_parse_number(text, &number)
               ? number
               : 0;
}

static int code_of(const char *system) {
    const char *node = FIND(system, 0, "AUTHORITY", "ID");
    double code = node && strncasecmp(node, "\"EPSG\"", 6) == 0 ? second_number(node) : 0;
    return code >= 1 && code < USER_DEFINED ? (int)code : USER_DEFINED;
}

/* Version 2 gives the unit with each axis. */
static int unit_of(const char *system) {
    const char *node = FIND(system, 0, "UNIT", "LENGTHUNIT"), *axis = FIND(system, 0, "AXIS");
    if (!node && axis) node = FIND(axis, 0, "UNIT", "LENGTHUNIT");
    if (!node) return METRE;
    if (strncasecmp(node, "\"US survey foot\"", 16) == 0) return SURVEY_FOOT; /* some writers give its size as 1 */
    for (int unit = METRE; unit <= SURVEY_FOOT; unit++)
        if (fabs(second_number(node) - metres_in(unit)) < 1e-7) return unit;
    return USER_DEFINED;
}

relief_status relief_geo_keys_from_wkt(geo_keys *g, const char *wkt, relief_error *error) {
    relief_geo_keys_local(g);
    const char *projected = FIND(wkt, 2, "PROJCS", "PROJCRS", "PROJECTEDCRS"),
               *local = FIND(wkt, 1, "LOCAL_CS", "ENGCRS");
    const char *vertical = FIND(wkt, 1, "VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS");
    if (!projected && FIND(wkt, 2, "GEOGCS", "GEOCCS", "GEOGCRS", "GEODCRS")) return refuse_degrees(error);
    if (projected || local) put_value(g, UNIT, unit_of(projected ? projected : local));
    if (vertical) put_value(g, VERTICAL_UNIT, unit_of(vertical));
    if (vertical && code_of(vertical) != USER_DEFINED) put_value(g, VERTICAL, code_of(vertical));
    if (projected && code_of(projected) != USER_DEFINED)
        put_value(g, MODEL, PROJECTED), put_value(g, SYSTEM, code_of(projected));
    else if (projected) {
        /* GeoTIFF has no key for such text, but GDAL and ArcGIS both look for it here. */
        int length = snprintf(g->text, sizeof g->text, "ESRI PE String = %s|", wkt);
        if (length >= MOST_GEO_TEXT) return REFUSE(error, "its coordinate system's text is too long");
        put_value(g, MODEL, USER_DEFINED), put_key(g, (geo_key){CITATION, GEO_TEXT_TAG, (uint16_t)length, 0});
    }
    return settle_units(g, error);
}
