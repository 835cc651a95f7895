/* The tags and keys are those of OGC GeoTIFF 1.1, and two of GDAL's own. */
#include "io/geotiff_tags.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "io/text.h"

enum {
    SCALE_TAG = 33550,
    TIE_TAG = 33922,
    MATRIX_TAG = 34264,
    KEYS_TAG = 34735,
    METADATA_TAG = 42112,
    NO_DATA_TAG = 42113
};
enum { MODEL_KEY = 1024, RASTER_KEY = 1025, PROJECTION_KEY = 3072, UNIT_KEY = 3076, HEIGHT_UNIT_KEY = 4099 };
enum { GEOGRAPHIC = 2, PIXEL_IS_POINT = 2, METRE = 9001, WEB_MERCATOR = 3857 };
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
    else if (TIFFFieldPassCount(field)) TIFFGetField(tiff, tag, &few, &values), *count = few;
    else if (type == TIFF_ASCII && TIFFGetField(tiff, tag, &values)) *count = (uint32_t)strlen(values);
    return values;
}

/* 0 if it is not given. */
static int geo_key(TIFF *tiff, int key) {
    uint32_t count;
    const uint16_t *keys = tag_values(tiff, KEYS_TAG, TIFF_SHORT, &count);
    for (uint32_t i = 4; keys && i + 4 <= count; i += 4)
        if (keys[i] == key && keys[i + 1] == 0) return keys[i + 3];
    return 0;
}

static relief_status check_units(TIFF *tiff, relief_error *error) {
    if (geo_key(tiff, MODEL_KEY) == GEOGRAPHIC) return REFUSE(error, "its cells are in degrees; " REPROJECT);
    if (geo_key(tiff, PROJECTION_KEY) == WEB_MERCATOR)
        return REFUSE(error, "it is in Web Mercator, which stretches distances and flattens slopes; " REPROJECT);
    int unit = geo_key(tiff, UNIT_KEY), height_unit = geo_key(tiff, HEIGHT_UNIT_KEY);
    if (unit && unit != METRE) return REFUSE(error, "its cells are in EPSG unit %d; " REPROJECT, unit);
    if (height_unit && height_unit != METRE)
        return REFUSE(error, "its heights are in EPSG unit %d, but must be in metres", height_unit);
    return RELIEF_OK;
}

static relief_status read_place(TIFF *tiff, relief_grid *grid, bool *is_north_up, relief_error *error) {
    uint32_t scales, ties, elements;
    const double *scale = tag_values(tiff, SCALE_TAG, TIFF_DOUBLE, &scales);
    const double *tie = tag_values(tiff, TIE_TAG, TIFF_DOUBLE, &ties);
    const double *matrix = tag_values(tiff, MATRIX_TAG, TIFF_DOUBLE, &elements);
    double dx, dy, x, y; /* from one column and row to the next, and of the first pixel's corner */
    if (scale && tie && scales >= 2 && ties >= 6)
        dx = scale[0], dy = -scale[1], x = tie[3] - tie[0] * dx, y = tie[4] - tie[1] * dy;
    else if (!matrix || elements < 16) return REFUSE(error, "it has no pixel scale and tie point, so it is no GeoTIFF");
    else if (matrix[1] != 0 || matrix[4] != 0)
        return REFUSE(error, "it is rotated; turn it north-up, as with gdalwarp");
    else dx = matrix[0], dy = matrix[5], x = matrix[3], y = matrix[7];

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

relief_status relief_read_geotiff_tags(TIFF *tiff, relief_grid *grid, raster_meaning *meaning, relief_error *error) {
    *meaning = (raster_meaning){.no_data = NAN, .scale = 1};
    char text[LONGEST_TEXT];
    TRY(check_units(tiff, error));
    if (strstr(text_after(tiff, METADATA_TAG, "role=\"unittype\">", text), "f"))
        return REFUSE(error, "its heights are in \"%s\", but must be in metres", text);
    TRY(read_number(text_after(tiff, NO_DATA_TAG, "", text), "nodata value", &meaning->no_data, error));
    TRY(read_number(text_after(tiff, METADATA_TAG, "role=\"scale\">", text), "scale", &meaning->scale, error));
    TRY(read_number(text_after(tiff, METADATA_TAG, "role=\"offset\">", text), "offset", &meaning->offset, error));
    return read_place(tiff, grid, &meaning->is_north_up, error);
}
