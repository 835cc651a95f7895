#include "formats/geotiff/wkt.h"

#include <ctype.h>
#include <stdio.h>

#include "formats/geotiff/geo_codes.h"
#include "formats/text/text.h"

const char *relief_wkt_find(const char *text, const char *const *names, int depth) {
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

/* A node's second value, quoted or not; 0 if it is no number. */
static double second_number(const char *node) {
    const char *name = node ? strchr(node, '"') : NULL, *value = name ? strchr(name + 1, '"') : NULL;
    char text[40];
    double number;
    return value && sscanf(value, "%*[\", \t\r\n]%39[^]\",) ]", text) == 1 && relief_parse_number(text, &number)
               ? number
               : 0;
}

int relief_wkt_code(const char *system) {
    const char *node = WKT_FIND(system, 0, "AUTHORITY", "ID");
    double code = node && strncasecmp(node, "\"EPSG\"", 6) == 0 ? second_number(node) : 0;
    return code >= 1 && code < USER_DEFINED ? (int)code : USER_DEFINED;
}

/* Version 2 gives the unit with each axis. */
int relief_wkt_unit(const char *system) {
    const char *node = WKT_FIND(system, 0, "UNIT", "LENGTHUNIT"), *axis = WKT_FIND(system, 0, "AXIS");
    if (!node && axis) node = WKT_FIND(axis, 0, "UNIT", "LENGTHUNIT");
    if (!node) return METRE;
    if (strncasecmp(node, "\"US survey foot\"", 16) == 0) return SURVEY_FOOT; /* some writers give its size as 1 */
    for (int unit = METRE; unit <= SURVEY_FOOT; unit++)
        if (fabs(second_number(node) - metres_in(unit)) < 1e-7) return unit;
    return USER_DEFINED;
}
