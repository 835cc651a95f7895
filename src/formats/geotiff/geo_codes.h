/* The numbers of OGC GeoTIFF 1.1, of two tags of GDAL's own, and of EPSG's units of length. */
#ifndef RELIEF_FORMATS_GEOTIFF_GEO_CODES_H
#define RELIEF_FORMATS_GEOTIFF_GEO_CODES_H

#include "base/portable.h"

enum { SCALE_TAG = 33550, TIE_TAG = 33922, MATRIX_TAG = 34264, GEO_KEYS_TAG = 34735, GEO_NUMBERS_TAG, GEO_TEXT_TAG };
enum { METADATA_TAG = 42112, NO_DATA_TAG };

enum { MODEL_KEY = 1024, RASTER_KEY, SYSTEM_KEY = 3072, CITATION_KEY, UNIT_KEY = 3076 };
enum { HEIGHT_SYSTEM_KEY = 4096, HEIGHT_UNIT_KEY = 4099 };

/* The values of those keys. */
enum { PROJECTED = 1, GEOGRAPHIC, GEOCENTRIC };
enum { PIXEL_IS_AREA = 1, PIXEL_IS_POINT };
enum { WEB_MERCATOR = 3857, USER_DEFINED = 32767 };
enum { METRE = 9001, FOOT, SURVEY_FOOT };

/* 0 is no unit given, and counts as the metre. NaN for any unit but these. */
static inline double metres_in(int unit) {
    return unit == 0 || unit == METRE ? 1 : unit == FOOT ? 0.3048 : unit == SURVEY_FOOT ? 1200.0 / 3937 : NAN;
}

/* A file may name only its EPSG code, and leave the unit to the registry. These spans hold every projected and every
 * vertical system of EPSG 10.076 that is not in metres. */
static inline bool may_not_be_metres(int code) {
    static const uint16_t spans[][2] = {{2066, 2066},   {2136, 2314},   {2867, 2994},   {3080, 3167},   {3359, 3760},
                                        {3991, 3992},   {4217, 4217},   {4399, 4457},   {5472, 5472},   {5588, 5655},
                                        {5702, 5702},   {5754, 5754},   {6128, 6202},   {6358, 6633},   {6785, 7132},
                                        {7258, 7370},   {7587, 7645},   {8035, 8228},   {8312, 8387},   {8518, 8540},
                                        {8897, 8897},   {9748, 9749},   {20050, 20050}, {22300, 22300}, {24100, 24571},
                                        {26729, 26870}, {27291, 27292}, {29371, 30200}, {32001, 32167}, {32664, 32667}};
    for (int i = 0; i < LENGTH(spans); i++)
        if (code >= spans[i][0] && code <= spans[i][1]) return true;
    return false;
}

#endif
