/* Coordinate systems in well-known text, versions 1 and 2: NAME[value, NAME[...], ...] */
#ifndef RELIEF_FORMATS_GEOTIFF_WKT_H
#define RELIEF_FORMATS_GEOTIFF_WKT_H

/* Where the contents of the first such node begin, within the node that `text` is in and at most `depth` under it. */
const char *relief_wkt_find(const char *text, const char *const *names, int depth);
#define WKT_FIND(text, depth, ...) relief_wkt_find(text, (const char *const[]){__VA_ARGS__, NULL}, depth)

/* EPSG's numbers for a system that was found, and for its unit. USER_DEFINED where there is none. */
int relief_wkt_code(const char *system);
int relief_wkt_unit(const char *system);

#endif
