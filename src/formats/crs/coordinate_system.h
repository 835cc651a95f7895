/* The coordinate system of a cloud or a raster, from its GeoTIFF keys or its WKT. Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_CRS_COORDINATE_SYSTEM_H
#define RELIEF_FORMATS_CRS_COORDINATE_SYSTEM_H

#include "formats/geotiff/geo_keys.h"

typedef struct coordinate_system {
    double metres[2];        /* in one horizontal unit, and in one vertical unit */
    bool states_height_unit; /* if not, the vertical unit is taken to be the horizontal one */
    char name[32];           /* such as EPSG:32632; empty for a local frame */

    /* For a GeoTIFF with the same horizontal coordinates as the file, and with heights in metres. */
    geo_keys keys;

    char definition[MAX_GEO_TEXT]; /* for PROJ; empty if there is no projection */
} coordinate_system;

/* Makes a local frame in metres, such as the odometry's. */
void relief_system_local(coordinate_system *system);

/* Both refuse latitude and longitude, and a system that PROJ does not know. */
relief_status relief_system_from_keys(coordinate_system *system, const geo_keys *keys, relief_error *error);
relief_status relief_system_from_wkt(coordinate_system *system, const char *wkt, relief_error *error);

/* Refuses a projection that distorts the area between two corners. They are in its coordinates, converted to metres. */
relief_status relief_system_check_scale(const coordinate_system *system, const double low[2], const double high[2],
                                        relief_error *error);

/* Returns the metres in a unit of length that has a name such as "m" or "US survey foot", or 0 if it is not known. */
double relief_length_unit_named(const char *name);

#endif
