/* Writing the map.yaml of Nav2's map_server. */
#ifndef RELIEF_FORMATS_NAV2_NAV2_WRITER_H
#define RELIEF_FORMATS_NAV2_NAV2_WRITER_H

#include <stdio.h>

/* `resolution` is in metres a pixel, and (`west`, `south`) is the image's lower left corner. The image's pixels must be
 * occupancies. The caller checks the file for failed writes. */
void relief_write_nav2_yaml(FILE *file, const char *image_name, double resolution, double west, double south);

#endif
