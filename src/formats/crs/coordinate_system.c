/* Converts between GeoTIFF keys and the definitions that PROJ reads, and settles the units. */
#include "formats/crs/coordinate_system.h"

#include <math.h>
#include <stdio.h>

#include "base/c_locale.h"
#include "base/words.h"
#include "formats/crs/crs.h"

/* GeoTIFF has no key for WKT. GDAL and ArcGIS both look for it in a citation that starts like this. */
#define WKT_CITATION "ESRI PE String = "

/* Metres. Writers round the size of a unit, and the two kinds of foot differ by 6e-7. */
#define UNIT_SIZE_TOLERANCE 1e-7

void relief_system_local(coordinate_system *system) {
    *system = (coordinate_system){.metres = {1, 1}};
    relief_geo_keys_clear(&system->keys);
    relief_geo_keys_put_value(&system->keys, RASTER_TYPE_KEY, PIXEL_IS_AREA);
    relief_geo_keys_put_value(&system->keys, LINEAR_UNIT_KEY, UNIT_METRE);
}

double relief_length_unit_named(const char *name) {
    if (ONE_OF(name, "m", "metre", "metres", "meter", "meters")) return 1;
    if (ONE_OF(name, "ft", "foot", "feet", "international foot")) return METRES_IN_FOOT;
    if (ONE_OF(name, "US survey foot", "ftUS", "us-ft", "Foot_US")) return METRES_IN_SURVEY_FOOT;
    return 0;
}

static bool is_epsg_code(int value) { return value > 0 && value < USER_DEFINED; }

static relief_status refuse_geographic(relief_error *error) {
    return REFUSE(error, "its coordinates are latitude and longitude in degrees, or earth-centred; reproject it to a "
                         "UTM zone, as with gdalwarp -t_srs or PDAL's filters.reprojection");
}

/* Takes the two units, of which 0 means not stated, and makes the keys fit heights in metres. */
static relief_status finish(coordinate_system *system, double horizontal_unit, double vertical_unit,
                            relief_error *error) {
    geo_keys *keys = &system->keys;
    system->states_height_unit = vertical_unit != 0;
    system->metres[0] = horizontal_unit != 0 ? horizontal_unit : 1;
    system->metres[1] = vertical_unit != 0 ? vertical_unit : system->metres[0];
    for (int k = 0; k < 2; k++)
        if (!isnormal(system->metres[k]) || system->metres[k] < 0)
            return REFUSE(error, "its unit of length is %g m", system->metres[k]);

    if (system->metres[1] != 1) relief_geo_keys_truncate(keys, VERTICAL_CRS_KEY);
    if (system->metres[0] != 1) relief_geo_keys_put_value(keys, VERTICAL_UNIT_KEY, UNIT_METRE);
    relief_geo_keys_put_value(keys, RASTER_TYPE_KEY, PIXEL_IS_AREA);

    int code = relief_geo_key_value(keys, PROJECTED_CRS_KEY);
    if (is_epsg_code(code))
        snprintf(system->name, sizeof system->name, "EPSG:%d", code);
    else if (relief_geo_key_value(keys, MODEL_TYPE_KEY))
        snprintf(system->name, sizeof system->name, "user-defined");
    return RELIEF_OK;
}

/* ---- From GeoTIFF keys ---- */

static void ignore_key_error(GTIF *directory, int level, const char *format, ...) {
    (void)directory;
    (void)level;
    (void)format;
}

/* The keys may spell out a projection by its method and parameters. libgeotiff turns those into a PROJ string. */
static relief_status define_by_parameters(proj_library *proj, coordinate_system *system, relief_error *error) {
    TRY(relief_proj_open(proj, error));
    USE_C_LOCALE;
    geo_keys *keys = &system->keys;
    ST_TIFF *tags = proj->ST_Create();
    if (!tags) return OUT_OF_MEMORY(error);
    proj->ST_SetKey(tags, GEO_KEYS_TAG, (int)geo_key_directory_length(keys), STT_SHORT, &keys->header);
    if (keys->number_count) proj->ST_SetKey(tags, GEO_NUMBERS_TAG, (int)keys->number_count, STT_DOUBLE, keys->numbers);
    if (*keys->text) proj->ST_SetKey(tags, GEO_TEXT_TAG, (int)strlen(keys->text) + 1, STT_ASCII, keys->text);

    TIFFMethod methods;
    proj->GTIFSetSimpleTagsMethods(&methods);
    GTIF *directory = proj->GTIFNewWithMethodsEx(tags, &methods, ignore_key_error, NULL);
    if (directory) {
        proj->GTIFAttachPROJContext(directory, proj->context);
        GTIFDefn projection;
        char *text = proj->GTIFGetDefn(directory, &projection) ? proj->GTIFGetProj4Defn(&projection) : NULL;
        if (text && strstr(text, "+proj="))
            snprintf(system->definition, sizeof system->definition, "%s +type=crs", text + strspn(text, " "));
        proj->GTIFFreeMemory(text);
        proj->GTIFFree(directory);
    }
    proj->ST_Destroy(tags);
    if (*system->definition) return RELIEF_OK;
    return REFUSE(error, "libgeotiff does not know its projection, so its scale is unknown; reproject it to UTM");
}

/* Leaves the definition empty for a local frame. */
static relief_status define_from_keys(proj_library *proj, coordinate_system *system, relief_error *error) {
    const geo_keys *keys = &system->keys;
    int code = relief_geo_key_value(keys, PROJECTED_CRS_KEY);
    const char *citation = strstr(keys->text, WKT_CITATION);
    if (is_epsg_code(code)) {
        snprintf(system->definition, sizeof system->definition, "EPSG:%d", code);
    } else if (citation) {
        const char *wkt = citation + strlen(WKT_CITATION);
        snprintf(system->definition, sizeof system->definition, "%.*s", (int)strcspn(wkt, "|"), wkt);
    } else if (relief_geo_key_value(keys, PROJECTION_KEY) || relief_geo_key_value(keys, PROJECTION_METHOD_KEY)) {
        return define_by_parameters(proj, system, error);
    }
    return RELIEF_OK;
}

static bool keys_are_geographic(const geo_keys *keys) {
    int model = relief_geo_key_value(keys, MODEL_TYPE_KEY);
    if (model) return model == MODEL_GEOGRAPHIC || model == MODEL_GEOCENTRIC;
    return relief_geo_key_value(keys, GEOGRAPHIC_CRS_KEY) && !relief_geo_key_value(keys, PROJECTED_CRS_KEY) &&
           !relief_geo_key_value(keys, LINEAR_UNIT_KEY);
}

/* A key that names a unit overrides the unit of the system's code. `metres` stays as it is without such a key. */
static relief_status read_horizontal_unit(proj_library *proj, const geo_keys *keys, double *metres,
                                          relief_error *error) {
    int unit = relief_geo_key_value(keys, LINEAR_UNIT_KEY);
    if (is_epsg_code(unit)) return relief_crs_unit_size(proj, unit, metres, error);
    double size = relief_geo_key_number(keys, LINEAR_UNIT_SIZE_KEY);
    if (size != 0) *metres = size;
    return unit && *metres == 0 ? REFUSE(error, "it has a unit of its own, but does not give its size") : RELIEF_OK;
}

static relief_status read_vertical_unit(proj_library *proj, const geo_keys *keys, double *metres, relief_error *error) {
    int unit = relief_geo_key_value(keys, VERTICAL_UNIT_KEY);
    if (unit) return relief_crs_unit_size(proj, unit, metres, error);
    int code = relief_geo_key_value(keys, VERTICAL_CRS_KEY);
    if (!is_epsg_code(code)) return RELIEF_OK;
    char definition[16];
    snprintf(definition, sizeof definition, "EPSG:%d", code);
    crs_description vertical;
    relief_status status = relief_crs_describe(proj, definition, &vertical, error);
    if (status == RELIEF_OK) *metres = vertical.vertical_unit;
    /* GeoTIFF 1.0 allowed the codes of datums and ellipsoids here. They are not systems, and have no unit. */
    bool is_datum_code = code >= 5001 && code <= 5199;
    return status == RELIEF_BAD_INPUT && is_datum_code ? RELIEF_OK : status;
}

static relief_status read_keys(proj_library *proj, coordinate_system *system, relief_error *error) {
    if (keys_are_geographic(&system->keys)) return refuse_geographic(error);
    TRY(define_from_keys(proj, system, error));
    crs_description crs = {0};
    if (*system->definition) TRY(relief_crs_describe(proj, system->definition, &crs, error));
    if (crs.kind == CRS_GEOGRAPHIC) return refuse_geographic(error);
    TRY(read_horizontal_unit(proj, &system->keys, &crs.horizontal_unit, error));
    TRY(read_vertical_unit(proj, &system->keys, &crs.vertical_unit, error));
    return finish(system, crs.horizontal_unit, crs.vertical_unit, error);
}

relief_status relief_system_from_keys(coordinate_system *system, const geo_keys *keys, relief_error *error) {
    *system = (coordinate_system){.keys = *keys};
    proj_library proj = {0};
    relief_status status = read_keys(&proj, system, error);
    relief_proj_close(&proj);
    return status;
}

/* ---- From WKT ---- */

static void put_horizontal_unit(geo_keys *keys, double metres) {
    int unit = USER_DEFINED;
    if (metres == 1) unit = UNIT_METRE;
    if (fabs(metres - METRES_IN_FOOT) < UNIT_SIZE_TOLERANCE) unit = UNIT_FOOT;
    if (fabs(metres - METRES_IN_SURVEY_FOOT) < UNIT_SIZE_TOLERANCE) unit = UNIT_SURVEY_FOOT;
    relief_geo_keys_put_value(keys, LINEAR_UNIT_KEY, unit);
    if (unit != USER_DEFINED) return;
    keys->numbers[keys->number_count] = metres;
    relief_geo_keys_put(keys, (geo_key){LINEAR_UNIT_SIZE_KEY, GEO_NUMBERS_TAG, 1, (uint16_t)keys->number_count});
    keys->number_count++;
}

static void put_projection(geo_keys *keys, int code, const char *wkt) {
    if (is_epsg_code(code)) {
        relief_geo_keys_put_value(keys, MODEL_TYPE_KEY, MODEL_PROJECTED);
        relief_geo_keys_put_value(keys, PROJECTED_CRS_KEY, code);
    } else {
        int length = snprintf(keys->text, sizeof keys->text, WKT_CITATION "%s|", wkt);
        relief_geo_keys_put_value(keys, MODEL_TYPE_KEY, USER_DEFINED);
        relief_geo_keys_put(keys, (geo_key){PROJECTED_CITATION_KEY, GEO_TEXT_TAG, (uint16_t)length, 0});
    }
}

relief_status relief_system_from_wkt(coordinate_system *system, const char *wkt, relief_error *error) {
    relief_system_local(system);
    if (strlen(wkt) + sizeof(WKT_CITATION "|") > MAX_GEO_TEXT)
        return REFUSE(error, "its coordinate system's text is too long");
    proj_library proj = {0};
    crs_description crs;
    relief_status status = relief_crs_describe(&proj, wkt, &crs, error);
    relief_proj_close(&proj);
    TRY(status);
    if (crs.kind == CRS_GEOGRAPHIC) return refuse_geographic(error);

    geo_keys *keys = &system->keys;
    if (crs.kind == CRS_PROJECTED) {
        stpcpy(system->definition, wkt);
        put_projection(keys, crs.horizontal_code, wkt);
    }
    if (crs.kind != CRS_NONE) put_horizontal_unit(keys, crs.horizontal_unit);
    if (crs.vertical_unit == 1) relief_geo_keys_put_value(keys, VERTICAL_UNIT_KEY, UNIT_METRE);
    if (is_epsg_code(crs.vertical_code)) relief_geo_keys_put_value(keys, VERTICAL_CRS_KEY, crs.vertical_code);
    return finish(system, crs.horizontal_unit, crs.vertical_unit, error);
}

relief_status relief_system_check_scale(const coordinate_system *system, const double low[2], const double high[2],
                                        relief_error *error) {
    if (!*system->definition) return RELIEF_OK;
    proj_library proj = {0};
    relief_status status = relief_crs_check_scale(&proj, system->definition, low, high, error);
    relief_proj_close(&proj);
    return status;
}
