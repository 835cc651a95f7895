/* Loads PROJ and libgeotiff when they are first needed.
 * PROJ brings in libcurl and a TLS library. Linking it would slow the start of every command, although only files that
 * name a coordinate system need it. */
#ifndef RELIEF_FORMATS_CRS_PROJ_LIBRARY_H
#define RELIEF_FORMATS_CRS_PROJ_LIBRARY_H

#include <geo_normalize.h>
#include <geo_simpletags.h>
#include <geo_tiffp.h>
#include <geodesic.h>
#include <proj.h>

#include "base/error.h"

// clang-format off
#define PROJ_FUNCTIONS(X) \
    X(proj_context_create) X(proj_context_destroy) X(proj_context_get_database_path) X(proj_log_func) \
    X(proj_context_set_database_path) X(proj_create) X(proj_create_from_wkt) X(proj_destroy) X(proj_get_type) X(proj_get_name) \
    X(proj_get_id_auth_name) X(proj_get_id_code) X(proj_get_source_crs) X(proj_get_ellipsoid) \
    X(proj_crs_get_sub_crs) X(proj_crs_get_geodetic_crs) X(proj_crs_get_coordinate_system) \
    X(proj_cs_get_axis_count) X(proj_cs_get_axis_info) X(proj_ellipsoid_get_parameters) \
    X(proj_uom_get_info_from_database) X(proj_create_crs_to_crs_from_pj) X(proj_normalize_for_visualization) \
    X(proj_trans) X(geod_init) X(geod_inverse) \
    X(ST_Create) X(ST_SetKey) X(ST_Destroy) X(GTIFSetSimpleTagsMethods) X(GTIFNewWithMethodsEx) X(GTIFFree) \
    X(GTIFAttachPROJContext) X(GTIFGetDefn) X(GTIFGetProj4Defn) X(GTIFFreeMemory)
// clang-format on

/* Holds a pointer to each function, under the function's own name. One thread may use it at a time. */
typedef struct proj_library {
    PJ_CONTEXT *context;
#define DECLARE_POINTER(name) __typeof__(name) *name;
    PROJ_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
} proj_library;

/* Does nothing if it is already open. All zeros is a closed one. Close it even if this fails. */
relief_status relief_proj_open(proj_library *proj, relief_error *error);
void relief_proj_close(proj_library *proj);

#endif
