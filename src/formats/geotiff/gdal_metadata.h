/* Reads what GDAL says about a raster in XML: in a tag of the TIFF, or in a file NAME.aux.xml beside it. */
#ifndef RELIEF_FORMATS_GEOTIFF_GDAL_METADATA_H
#define RELIEF_FORMATS_GEOTIFF_GDAL_METADATA_H

#include "formats/geotiff/geo_keys.h"

typedef enum gdal_item {
    GDAL_NO_DATA,
    GDAL_SCALE,
    GDAL_OFFSET,
    GDAL_UNIT,
    GDAL_SRS,           /* the coordinate system, as WKT */
    GDAL_GEO_TRANSFORM, /* six numbers, separated by commas */
    GDAL_ITEMS
} gdal_item;

/* Holds the text of each item, which is empty if it was not given. */
typedef struct gdal_metadata {
    char items[GDAL_ITEMS][MAX_GEO_TEXT];
} gdal_metadata;

/* Replaces the items that the XML gives, and keeps the others. */
relief_status relief_parse_gdal_metadata(bytes xml, gdal_metadata *metadata, relief_error *error);

#endif
