#include "formats/geotiff/geotiff_tags.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "formats/geotiff/geo_codes.h"
#include "formats/text/text.h"

#define REPROJECT "reproject it to metres, as with gdalwarp -t_srs and a UTM zone"

/* libtiff does not know these tags. How it hands one over depends on who else in the process has declared it. */
static const void *tag_values(TIFF *tiff, uint32_t tag, TIFFDataType type, uint32_t *count) {
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    void *values = NULL;
    uint16_t few = 0;
    *count = 0;
    if (!field || TIFFFieldDataType(field) != type) return NULL;
    if (TIFFFieldPassCount(field) && TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(tiff, tag, count, &values);
    else if (TIFFFieldPassCount(field))
        TIFFGetField(tiff, tag, &few, &values), *count = few;
    else if (type == TIFF_ASCII && TIFFGetField(tiff, tag, &values))
        *count = (uint32_t)strlen(values);
    return values;
}

/* 0 if it is not given. */
static int geo_key(TIFF *tiff, int key) {
    uint32_t count;
    const uint16_t *keys = tag_values(tiff, GEO_KEYS_TAG, TIFF_SHORT, &count);
    for (uint32_t i = 4; keys && i + 4 <= count; i += 4)
        if (keys[i] == key && keys[i + 1] == 0) return keys[i + 3];
    return 0;
}

static relief_status check_unit(TIFF *tiff, int system_key, int unit_key, relief_error *error) {
    int code = geo_key(tiff, system_key), unit = geo_key(tiff, unit_key);
    if (isnan(metres_in(unit))) return REFUSE(error, "it is in EPSG unit %d, but must be in metres or feet", unit);
    if (unit || !may_not_be_metres(code)) return RELIEF_OK;
    return REFUSE(
        error, "it does not say whether EPSG:%d is in metres or feet; gdal_translate -co GEOTIFF_VERSION=1.0 adds that",
        code);
}

static relief_status check_projection(TIFF *tiff, relief_error *error) {
    if (geo_key(tiff, MODEL_KEY) == GEOGRAPHIC) return REFUSE(error, "its cells are in degrees; " REPROJECT);
    if (geo_key(tiff, SYSTEM_KEY) == WEB_MERCATOR)
        return REFUSE(error, "it is in Web Mercator, which stretches distances and flattens slopes; " REPROJECT);
    return check_unit(tiff, SYSTEM_KEY, UNIT_KEY, error);
}

static relief_status read_place(TIFF *tiff, relief_grid *grid, bool *is_north_up, relief_error *error) {
    uint32_t scales, ties, elements;
    const double *scale = tag_values(tiff, SCALE_TAG, TIFF_DOUBLE, &scales);
    const double *tie = tag_values(tiff, TIE_TAG, TIFF_DOUBLE, &ties);
    const double *matrix = tag_values(tiff, MATRIX_TAG, TIFF_DOUBLE, &elements);
    double dx, dy, x, y; /* from one column and row to the next, and of the first pixel's corner */
    if (scale && tie && scales >= 2 && ties >= 6)
        dx = scale[0], dy = -scale[1], x = tie[3] - tie[0] * dx, y = tie[4] - tie[1] * dy;
    else if (!matrix || elements < 16)
        return REFUSE(error, "it has no pixel scale and tie point, so it is no GeoTIFF");
    else if (matrix[1] != 0 || matrix[4] != 0)
        return REFUSE(error, "it is rotated; turn it north-up, as with gdalwarp");
    else
        dx = matrix[0], dy = matrix[5], x = matrix[3], y = matrix[7];

    double unit = metres_in(geo_key(tiff, UNIT_KEY));
    dx *= unit, dy *= unit, x *= unit, y *= unit;
    if (!(dx >= 1e-4 && dx <= 1e4 && isfinite(x + y)))
        return REFUSE(error, "its cells are %g m wide from (%g, %g), but must be 0.0001 to 10000 m", dx, x, y);
    if (!(fabs(fabs(dy) - dx) * grid->height <= 0.01 * dx))
        return REFUSE(error, "its cells are %.9g x %.9g m; make them square, as with gdalwarp -tr", dx, fabs(dy));
    if (geo_key(tiff, RASTER_KEY) == PIXEL_IS_POINT) x -= dx / 2, y -= dy / 2;
    *is_north_up = dy < 0;
    grid->resolution = dx, grid->origin[0] = x, grid->origin[1] = dy < 0 ? y + dy * grid->height : y;
    return RELIEF_OK;
}

enum { LONGEST_TEXT = 64 };

/* What follows `lead` in a text tag, up to any '<'. Empty if there is none. */
static const char *text_after(TIFF *tiff, uint32_t tag, const char *lead, char text[LONGEST_TEXT]) {
    uint32_t count;
    const char *all = tag_values(tiff, tag, TIFF_ASCII, &count),
               *found = all ? memmem(all, count, lead, strlen(lead)) : NULL;
    *text = '\0';
    if (!found) return text;
    found += strlen(lead);
    snprintf(text, LONGEST_TEXT, "%.*s", (int)fmin((double)(all + count - found), LONGEST_TEXT), found);
    text[strcspn(text, "<")] = '\0';
    return text;
}

static relief_status read_number(const char *text, const char *name, double *value, relief_error *error) {
    if (!*text || relief_parse_number(text, value)) return RELIEF_OK;
    return REFUSE(error, "its %s is \"%s\", which is not a number", name, text);
}

static relief_status apply_height_unit(TIFF *tiff, raster_meaning *meaning, relief_error *error) {
    static const char *const names[][4] = {{"m", "metre", "meter", "meters"},
                                           {"ft", "foot", "feet", "international foot"},
                                           {"US survey foot", "ftUS", "us-ft", "Foot_US"}};
    char text[LONGEST_TEXT];
    TRY(check_unit(tiff, HEIGHT_SYSTEM_KEY, HEIGHT_UNIT_KEY, error));
    int unit = geo_key(tiff, HEIGHT_UNIT_KEY);
    text_after(tiff, METADATA_TAG, "role=\"unittype\">", text);
    for (int i = 0; !unit && i < 12; i++)
        unit = strcasecmp(text, names[i / 4][i % 4]) == 0 ? METRE + i / 4 : 0;
    if (*text && !unit) return REFUSE(error, "its samples are in \"%s\", but must be in \"m\" or \"ft\"", text);
    if (!unit && metres_in(geo_key(tiff, UNIT_KEY)) != 1)
        return REFUSE(error, "its cells are in feet, and its heights could be in feet or metres; name their unit, as "
                             "with gdal_edit.py -units");
    meaning->scale *= metres_in(unit), meaning->offset *= metres_in(unit);
    return RELIEF_OK;
}

relief_status relief_read_geotiff_tags(TIFF *tiff, bool is_heights, relief_grid *grid, raster_meaning *meaning,
                                       relief_error *error) {
    *meaning = (raster_meaning){.no_data = NAN, .scale = 1};
    char text[LONGEST_TEXT];
    TRY(check_projection(tiff, error));
    TRY(read_number(text_after(tiff, NO_DATA_TAG, "", text), "nodata value", &meaning->no_data, error));
    TRY(read_number(text_after(tiff, METADATA_TAG, "role=\"scale\">", text), "scale", &meaning->scale, error));
    TRY(read_number(text_after(tiff, METADATA_TAG, "role=\"offset\">", text), "offset", &meaning->offset, error));
    if (is_heights) TRY(apply_height_unit(tiff, meaning, error));
    return read_place(tiff, grid, &meaning->is_north_up, error);
}
