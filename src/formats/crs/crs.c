/* Takes a CRS apart with PROJ, and measures the scale of its projection. */
#include "formats/crs/crs.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/portable.h"

/* A scale that is wrong by this fraction changes no slope by more than 0.9 degrees. UTM and national grids stay well
 * within it. A Mercator passes it at 14 degrees of latitude. */
#define MAX_SCALE_ERROR 0.03

/* Metres. Long enough for PROJ's rounding not to matter, and short enough for the scale to be constant. */
#define PROBE_LENGTH 10.0

/* ---- Parsing ---- */

/* The objects that one query creates. They are all destroyed at its end. */
typedef struct crs_query {
    proj_library *proj;
    PJ *objects[32]; /* the longest query, of a bound and compound CRS, creates fewer than half of these */
    int object_count;
    PJ *horizontal; /* NULL if the CRS has no such part */
    PJ *vertical;
} crs_query;

static PJ *own(crs_query *query, PJ *object) {
    if (!object) return NULL;
    if (query->object_count == LENGTH(query->objects)) return query->proj->proj_destroy(object);
    query->objects[query->object_count++] = object;
    return object;
}

static void end_query(crs_query *query) {
    while (query->object_count)
        query->proj->proj_destroy(query->objects[--query->object_count]);
}

/* Sorts a CRS into its horizontal and vertical parts. A bound CRS only adds a datum shift to the CRS inside it. */
static void add_parts(crs_query *query, PJ *crs) {
    proj_library *proj = query->proj;
    if (!crs) return;
    PJ_TYPE type = proj->proj_get_type(crs);
    if (type == PJ_TYPE_BOUND_CRS) {
        add_parts(query, own(query, proj->proj_get_source_crs(proj->context, crs)));
    } else if (type == PJ_TYPE_COMPOUND_CRS) {
        for (int i = 0; i < 2; i++)
            add_parts(query, own(query, proj->proj_crs_get_sub_crs(proj->context, crs, i)));
    } else if (type == PJ_TYPE_VERTICAL_CRS) {
        query->vertical = crs;
    } else if (!query->horizontal) {
        query->horizontal = crs;
    }
}

static PJ *parse_wkt(crs_query *query, const char *text) {
    /* The WKT in real files often breaks the grammar in harmless ways. */
    static const char *const options[] = {"STRICT=NO", NULL};
    return own(query, query->proj->proj_create_from_wkt(query->proj->context, text, options, NULL, NULL));
}

/* Some writers of LAS put the vertical CRS inside the projected one, where PROJ does not look for it. */
static void add_misplaced_vertical_part(crs_query *query, const char *wkt) {
    const char *start = strcasestr(wkt, "VERT_CS[");
    if (!start) start = strcasestr(wkt, "VERTCS[");
    if (start) add_parts(query, parse_wkt(query, start));
}

static relief_status parse(crs_query *query, const char *definition, relief_error *error) {
    proj_library *proj = query->proj;
    TRY(relief_proj_open(proj, error));
    /* proj_create would take any other text for a name, and pick a CRS whose name is similar. */
    bool is_wkt = strncmp(definition, "EPSG:", strlen("EPSG:")) != 0 && *definition != '+';
    add_parts(query, is_wkt ? parse_wkt(query, definition) : own(query, proj->proj_create(proj->context, definition)));
    if (!query->horizontal && !query->vertical)
        return REFUSE(error, "PROJ does not know its coordinate system, \"%.60s\"", definition);
    if (!query->vertical) add_misplaced_vertical_part(query, definition);
    return RELIEF_OK;
}

/* ---- Kinds, codes and units ---- */

static int epsg_code(const proj_library *proj, const PJ *crs) {
    const char *authority = proj->proj_get_id_auth_name(crs, 0);
    if (!authority || strcasecmp(authority, "EPSG") != 0) return 0;
    return (int)strtol(proj->proj_get_id_code(crs, 0), NULL, 10);
}

/* Returns the size of an axis's unit in metres or radians, or 0 if there is no such axis. */
static double axis_unit(crs_query *query, const PJ *crs, int axis) {
    proj_library *proj = query->proj;
    PJ *axes = own(query, proj->proj_crs_get_coordinate_system(proj->context, crs));
    if (!axes || axis >= proj->proj_cs_get_axis_count(proj->context, axes)) return 0;
    double size = 0;
    const char *name = "";
    proj->proj_cs_get_axis_info(proj->context, axes, axis, NULL, NULL, NULL, &size, &name, NULL, NULL);
    /* Some writers of LAS name this unit, but give its size as 1. */
    return strcasecmp(name, "US survey foot") == 0 ? METRES_IN_SURVEY_FOOT : size;
}

static crs_kind kind_of(const proj_library *proj, const PJ *crs) {
    if (!crs) return CRS_NONE;
    switch (proj->proj_get_type(crs)) {
    case PJ_TYPE_PROJECTED_CRS:
        return CRS_PROJECTED;
    case PJ_TYPE_GEODETIC_CRS:
    case PJ_TYPE_GEOCENTRIC_CRS:
    case PJ_TYPE_GEOGRAPHIC_2D_CRS:
    case PJ_TYPE_GEOGRAPHIC_3D_CRS:
        return CRS_GEOGRAPHIC;
    default:
        return CRS_LOCAL;
    }
}

static relief_status describe(crs_query *query, const char *definition, crs_description *description,
                              relief_error *error) {
    TRY(parse(query, definition, error));
    *description = (crs_description){.kind = kind_of(query->proj, query->horizontal)};
    if (query->horizontal) {
        description->horizontal_code = epsg_code(query->proj, query->horizontal);
        description->horizontal_unit = axis_unit(query, query->horizontal, 0);
        description->vertical_unit = axis_unit(query, query->horizontal, 2); /* a 3D CRS has its own height */
        if (!(description->horizontal_unit > 0)) return REFUSE(error, "its coordinate system has no unit");
    }
    if (query->vertical) {
        description->vertical_code = epsg_code(query->proj, query->vertical);
        description->vertical_unit = axis_unit(query, query->vertical, 0);
    }
    return RELIEF_OK;
}

relief_status relief_crs_describe(proj_library *proj, const char *definition, crs_description *description,
                                  relief_error *error) {
    crs_query query = {.proj = proj};
    relief_status status = describe(&query, definition, description, error);
    end_query(&query);
    return status;
}

relief_status relief_crs_unit_size(proj_library *proj, int code, double *metres, relief_error *error) {
    /* Relief's own maps name the metre, and must not need PROJ. */
    *metres = 1;
    if (code == UNIT_METRE) return RELIEF_OK;
    TRY(relief_proj_open(proj, error));
    char text[16];
    snprintf(text, sizeof text, "%d", code);
    const char *category;
    if (proj->proj_uom_get_info_from_database(proj->context, "EPSG", text, NULL, metres, &category) &&
        strcmp(category, "linear") == 0)
        return RELIEF_OK;
    return REFUSE(error, "its unit, EPSG:%d, is not a unit of length that PROJ knows", code);
}

/* ---- Scale. It is measured, since proj_factors takes the Web Mercator's earth for a sphere. ---- */

typedef struct inverse_projection {
    proj_library *proj;
    PJ *transform; /* from easting and northing to longitude and latitude */
    double metres_in_unit;
    double degrees_in_unit;
    struct geod_geodesic ellipsoid;
} inverse_projection;

typedef struct geographic_point {
    double longitude; /* degrees */
    double latitude;
} geographic_point;

static relief_status invert(crs_query *query, inverse_projection *inverse, relief_error *error) {
    proj_library *proj = query->proj;
    PJ_CONTEXT *context = proj->context;
    PJ *geographic = own(query, proj->proj_crs_get_geodetic_crs(context, query->horizontal));
    PJ *ellipsoid = geographic ? own(query, proj->proj_get_ellipsoid(context, geographic)) : NULL;
    PJ *transform = NULL;
    if (ellipsoid)
        transform =
            own(query, proj->proj_create_crs_to_crs_from_pj(context, query->horizontal, geographic, NULL, NULL));
    if (transform) transform = own(query, proj->proj_normalize_for_visualization(context, transform));
    if (!transform) return REFUSE(error, "PROJ cannot compute the scale of its projection; reproject it to UTM");

    *inverse = (inverse_projection){.proj = proj, .transform = transform};
    inverse->metres_in_unit = axis_unit(query, query->horizontal, 0);
    inverse->degrees_in_unit = axis_unit(query, geographic, 0) / DEGREE;
    double semi_major;
    double semi_minor;
    proj->proj_ellipsoid_get_parameters(context, ellipsoid, &semi_major, &semi_minor, NULL, NULL);
    proj->geod_init(&inverse->ellipsoid, semi_major, 1 - semi_minor / semi_major);
    return RELIEF_OK;
}

static geographic_point unproject(const inverse_projection *inverse, double x, double y) {
    PJ_COORD projected = {.xyzt = {x / inverse->metres_in_unit, y / inverse->metres_in_unit, 0, HUGE_VAL}};
    PJ_COORD result = inverse->proj->proj_trans(inverse->transform, PJ_FWD, projected);
    return (geographic_point){result.xy.x * inverse->degrees_in_unit, result.xy.y * inverse->degrees_in_unit};
}

/* Returns map distance over ground distance, in the direction in which that is furthest from 1.
 * It is NaN outside the area that the projection covers. */
static double worst_scale_at(const inverse_projection *inverse, double x, double y) {
    enum { DIRECTIONS = 8 }; /* over half a turn; only conformal projections have the same scale in all of them */
    geographic_point from = unproject(inverse, x, y);
    double worst = 1;
    for (int i = 0; i < DIRECTIONS; i++) {
        double angle = PI * i / DIRECTIONS;
        geographic_point to = unproject(inverse, x + PROBE_LENGTH * cos(angle), y + PROBE_LENGTH * sin(angle));
        double ground = NAN;
        inverse->proj->geod_inverse(&inverse->ellipsoid, from.latitude, from.longitude, to.latitude, to.longitude,
                                    &ground, NULL, NULL);
        double scale = PROBE_LENGTH / ground;
        if (!isfinite(scale)) return NAN;
        if (fabs(scale - 1) > fabs(worst - 1)) worst = scale;
    }
    return worst;
}

/* Returns the EPSG code of the WGS 84 UTM zone that holds the point. */
static int utm_code(geographic_point point) {
    enum { NORTH = 32600, SOUTH = 32700, ZONES = 60, ZONE_DEGREES = 6 };
    int zone = clamp_int((int)floor((point.longitude + 180) / ZONE_DEGREES) + 1, 1, ZONES);
    return (point.latitude >= 0 ? NORTH : SOUTH) + zone;
}

static relief_status check_scale(crs_query *query, const char *definition, const double low[2], const double high[2],
                                 relief_error *error) {
    TRY(parse(query, definition, error));
    if (kind_of(query->proj, query->horizontal) != CRS_PROJECTED) return RELIEF_OK;
    inverse_projection inverse;
    TRY(invert(query, &inverse, error));
    const char *name = query->proj->proj_get_name(query->horizontal);
    for (int corner = 0; corner < 4; corner++) {
        double x = corner % 2 ? high[0] : low[0];
        double y = corner / 2 ? high[1] : low[1];
        double scale = worst_scale_at(&inverse, x, y);
        if (isnan(scale))
            return REFUSE(error, "it lies outside the area of its projection, \"%.80s\"; is that the right one?", name);
        if (fabs(scale - 1) > MAX_SCALE_ERROR)
            return REFUSE(error,
                          "its projection, \"%.80s\", has a scale of %.3g here, which would falsify distances and "
                          "slopes; reproject it to EPSG:%d, as with gdalwarp -t_srs or PDAL's filters.reprojection",
                          name, scale, utm_code(unproject(&inverse, x, y)));
    }
    return RELIEF_OK;
}

relief_status relief_crs_check_scale(proj_library *proj, const char *definition, const double low[2],
                                     const double high[2], relief_error *error) {
    crs_query query = {.proj = proj};
    relief_status status = check_scale(&query, definition, low, high, error);
    end_query(&query);
    return status;
}
