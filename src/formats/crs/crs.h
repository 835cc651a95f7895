/* Asks PROJ about a coordinate reference system (CRS): its kind, its units and its scale.
 * A definition is WKT of any version, a PROJ string, or a code such as "EPSG:32632". PROJ is opened as needed. */
#ifndef RELIEF_FORMATS_CRS_CRS_H
#define RELIEF_FORMATS_CRS_CRS_H

#include "formats/crs/proj_library.h"

/* EPSG's codes for units of length. */
enum { UNIT_METRE = 9001, UNIT_FOOT, UNIT_SURVEY_FOOT };
#define METRES_IN_FOOT 0.3048
#define METRES_IN_SURVEY_FOOT (1200.0 / 3937)

typedef enum crs_kind {
    CRS_NONE,       /* there is no horizontal part */
    CRS_GEOGRAPHIC, /* latitude and longitude, or earth-centred */
    CRS_PROJECTED,
    CRS_LOCAL
} crs_kind;

/* A code is EPSG's, and a unit is its size in metres. Each is 0 if the definition has none. */
typedef struct crs_description {
    crs_kind kind;
    int horizontal_code;
    double horizontal_unit;
    int vertical_code;
    double vertical_unit;
} crs_description;

relief_status relief_crs_describe(proj_library *proj, const char *definition, crs_description *description,
                                  relief_error *error);

/* Looks up the size of a unit of length by its EPSG code. */
relief_status relief_crs_unit_size(proj_library *proj, int code, double *metres, relief_error *error);

/* Refuses a projection in which distances differ from those on the ground by enough to falsify slopes.
 * `low` and `high` are the corners of the data, in the projection's coordinates converted to metres. */
relief_status relief_crs_check_scale(proj_library *proj, const char *definition, const double low[2],
                                     const double high[2], relief_error *error);

#endif
