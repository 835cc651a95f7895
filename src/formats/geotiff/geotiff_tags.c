/* Reads the georeferencing of a raster. As in GDAL, what the side file says overrides the tags. */
#include "formats/geotiff/geotiff_tags.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/crs/coordinate_system.h"
#include "formats/geotiff/gdal_metadata.h"
#include "formats/text/text.h"

/* Metres. A cell outside this range means that the file's unit is wrong. */
#define MIN_CELL_SIZE 1e-4
#define MAX_CELL_SIZE 1e4

/* Cells. Cells count as square if treating them so moves the last row by less than this. */
#define MAX_ROW_DRIFT 0.01

/* This is too large for the stack of a small thread. */
typedef struct georeference {
    TIFF *tiff;
    geo_keys keys;
    gdal_metadata metadata;
    coordinate_system system;
} georeference;

/* ---- Tags ---- */

/* libtiff does not know these tags. How it returns one depends on whether other code in the process has declared it. */
static const void *tag_values(TIFF *tiff, uint32_t tag, TIFFDataType type, uint32_t *count) {
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    void *values = NULL;
    *count = 0;
    if (!field || TIFFFieldDataType(field) != type) return NULL;
    if (TIFFFieldPassCount(field) && TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
        TIFFGetField(tiff, tag, count, &values);
    } else if (TIFFFieldPassCount(field)) {
        uint16_t short_count = 0;
        TIFFGetField(tiff, tag, &short_count, &values);
        *count = short_count;
    } else if (type == TIFF_ASCII && TIFFGetField(tiff, tag, &values)) {
        *count = (uint32_t)strlen(values);
    }
    return values;
}

/* Text is returned without its zero byte. A tag that is absent has no bytes. */
static bytes tag_bytes(TIFF *tiff, uint32_t tag, TIFFDataType type) {
    uint32_t count;
    const void *values = tag_values(tiff, tag, type, &count);
    if (!values) return bytes_of("", 0);
    return bytes_of(values, type == TIFF_ASCII ? strnlen(values, count) : (size_t)count * TIFFDataWidth(type));
}

static relief_status read_keys(georeference *geo, relief_error *error) {
    bytes directory = tag_bytes(geo->tiff, GEO_KEYS_TAG, TIFF_SHORT);
    relief_geo_keys_clear(&geo->keys);
    if (!directory.size) return RELIEF_OK;
    return relief_geo_keys_parse(&geo->keys, directory, tag_bytes(geo->tiff, GEO_NUMBERS_TAG, TIFF_DOUBLE),
                                 tag_bytes(geo->tiff, GEO_TEXT_TAG, TIFF_ASCII), error);
}

static relief_status read_side_file(const char *raster_path, gdal_metadata *metadata, relief_error *error) {
    char path[PATH_MAX + sizeof ".aux.xml"];
    snprintf(path, sizeof path, "%s.aux.xml", raster_path);
    if (access(path, F_OK) != 0) return RELIEF_OK;
    buffer xml = {0};
    relief_status status = relief_read_file(path, LARGEST_FILE, &xml, error);
    if (status == RELIEF_OK) status = relief_parse_gdal_metadata(bytes_of(xml.data, xml.size), metadata, error);
    relief_buffer_free(&xml);
    TRY_AT(status, error, "%s", basename(path));
    return RELIEF_OK;
}

/* ---- The place ---- */

/* Maps a pixel's column and row to coordinates. The fields are in the order of GDAL's GeoTransform. */
typedef struct pixel_transform {
    double x; /* of the first pixel's outer corner */
    double x_per_column;
    double x_per_row;
    double y;
    double y_per_column;
    double y_per_row;
} pixel_transform;

static relief_status parse_transform(char *text, pixel_transform *transform, relief_error *error) {
    text_rows row = {.row = text, .separator = ','};
    double values[6];
    for (int i = 0; i < 6; i++) {
        const char *field = relief_text_next_field(&row);
        if (!field || !relief_parse_number(field, &values[i]))
            return REFUSE(error, "the GeoTransform in its .aux.xml is not six numbers");
    }
    *transform = (pixel_transform){values[0], values[1], values[2], values[3], values[4], values[5]};
    return RELIEF_OK;
}

static relief_status transform_from_tags(const georeference *geo, pixel_transform *transform, relief_error *error) {
    uint32_t scale_count;
    uint32_t tie_count;
    uint32_t matrix_count;
    const double *scale = tag_values(geo->tiff, PIXEL_SCALE_TAG, TIFF_DOUBLE, &scale_count);
    const double *tie = tag_values(geo->tiff, TIE_POINT_TAG, TIFF_DOUBLE, &tie_count);
    const double *matrix = tag_values(geo->tiff, TRANSFORMATION_TAG, TIFF_DOUBLE, &matrix_count);
    /* A tie point is a column, a row and a level, and then their x, y and z. The matrix is 4 x 4, row by row. */
    if (scale && tie && scale_count >= 2 && tie_count >= 6)
        *transform =
            (pixel_transform){tie[3] - tie[0] * scale[0], scale[0], 0, tie[4] + tie[1] * scale[1], 0, -scale[1]};
    else if (matrix && matrix_count >= 16)
        *transform = (pixel_transform){matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]};
    else
        return REFUSE(error, "it has no pixel scale and tie point, so it is no GeoTIFF");

    if (relief_geo_key_value(&geo->keys, RASTER_TYPE_KEY) == PIXEL_IS_POINT) {
        transform->x -= transform->x_per_column / 2;
        transform->y -= transform->y_per_row / 2;
    }
    return RELIEF_OK;
}

static relief_status place_grid(georeference *geo, relief_grid *grid, bool *is_north_up, relief_error *error) {
    pixel_transform transform;
    char *text = geo->metadata.items[GDAL_GEO_TRANSFORM];
    TRY(*text ? parse_transform(text, &transform, error) : transform_from_tags(geo, &transform, error));
    if (transform.x_per_row != 0 || transform.y_per_column != 0)
        return REFUSE(error, "it is rotated; turn it north-up, as with gdalwarp");

    double unit = geo->system.metres[0];
    double x = transform.x * unit;
    double y = transform.y * unit;
    double dx = transform.x_per_column * unit;
    double dy = transform.y_per_row * unit;
    if (!(dx >= MIN_CELL_SIZE && dx <= MAX_CELL_SIZE && isfinite(x + y)))
        return REFUSE(error, "its cells are %g m wide from (%g, %g), but must be %g to %g m", dx, x, y, MIN_CELL_SIZE,
                      MAX_CELL_SIZE);
    if (!(fabs(fabs(dy) - dx) * grid->height <= MAX_ROW_DRIFT * dx))
        return REFUSE(error, "its cells are %.9g x %.9g m; make them square, as with gdalwarp -tr", dx, fabs(dy));
    *is_north_up = dy < 0;
    grid->resolution = dx;
    grid->origin[0] = x;
    grid->origin[1] = *is_north_up ? y + dy * grid->height : y;

    const double far_corner[2] = {grid->origin[0] + dx * grid->width, grid->origin[1] + dx * grid->height};
    return relief_system_check_scale(&geo->system, grid->origin, far_corner, error);
}

/* ---- The meaning of the samples ---- */

/* Leaves `value` as it is if the text is empty. */
static relief_status parse_item(const char *text, const char *name, double *value, relief_error *error) {
    if (!*text || relief_parse_number(text, value)) return RELIEF_OK;
    return REFUSE(error, "its %s is \"%.60s\", which is not a number", name, text);
}

/* A unit that was set on the band overrides the one of the coordinate system, as it does in GDAL. */
static relief_status find_height_unit(const georeference *geo, double *metres, relief_error *error) {
    const char *name = geo->metadata.items[GDAL_UNIT];
    *metres = relief_length_unit_named(name);
    if (*metres != 0) return RELIEF_OK;
    /* GDAL repeats the system's unit on the band, under a name that may not be known here. */
    *metres = geo->system.metres[1];
    if (geo->system.states_height_unit) return RELIEF_OK;
    if (*name) return REFUSE(error, "its samples are in \"%.60s\", but must be in \"m\" or \"ft\"", name);
    if (*metres == 1) return RELIEF_OK;
    return REFUSE(error, "its cells are not in metres, so its heights could be in feet or metres; name their unit, as "
                         "with gdal_edit.py -units");
}

static relief_status read_meaning(const georeference *geo, bool is_heights, raster_meaning *meaning,
                                  relief_error *error) {
    *meaning = (raster_meaning){.no_data = {NAN, NAN}, .scale = 1};
    char no_data[64];
    bytes tag = tag_bytes(geo->tiff, GDAL_NO_DATA_TAG, TIFF_ASCII);
    relief_printable(tag.data, tag.size, no_data, sizeof no_data);
    TRY(parse_item(no_data, "nodata value", &meaning->no_data[0], error));
    TRY(parse_item(geo->metadata.items[GDAL_NO_DATA], "nodata value", &meaning->no_data[1], error));
    TRY(parse_item(geo->metadata.items[GDAL_SCALE], "scale", &meaning->scale, error));
    TRY(parse_item(geo->metadata.items[GDAL_OFFSET], "offset", &meaning->offset, error));
    if (!is_heights) return RELIEF_OK;
    double metres;
    TRY(find_height_unit(geo, &metres, error));
    meaning->scale *= metres;
    meaning->offset *= metres;
    return RELIEF_OK;
}

static relief_status read_georeference(georeference *geo, const char *path, relief_error *error) {
    TRY(read_keys(geo, error));
    bytes xml = tag_bytes(geo->tiff, GDAL_METADATA_TAG, TIFF_ASCII);
    TRY_AT(relief_parse_gdal_metadata(xml, &geo->metadata, error), error, "its GDAL metadata");
    TRY(read_side_file(path, &geo->metadata, error));
    const char *wkt = geo->metadata.items[GDAL_SRS];
    if (*wkt) return relief_system_from_wkt(&geo->system, wkt, error);
    return relief_system_from_keys(&geo->system, &geo->keys, error);
}

relief_status relief_read_geotiff_tags(TIFF *tiff, const char *path, bool is_heights, relief_grid *grid,
                                       raster_meaning *meaning, relief_error *error) {
    georeference *geo = calloc(1, sizeof *geo);
    if (!geo) return OUT_OF_MEMORY(error);
    geo->tiff = tiff;
    relief_status status = read_georeference(geo, path, error);
    if (status == RELIEF_OK) status = read_meaning(geo, is_heights, meaning, error);
    if (status == RELIEF_OK) status = place_grid(geo, grid, &meaning->is_north_up, error);
    free(geo);
    return status;
}
