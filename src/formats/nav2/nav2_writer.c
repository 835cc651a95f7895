/* map.yaml in raw mode, where a pixel is the occupancy itself and values over 100 are unknown. */
#include "formats/nav2/nav2_writer.h"

void relief_write_nav2_yaml(FILE *file, const char *image_name, double resolution, double west, double south) {
    /* map_server requires the two thresholds, although raw mode does not use them. These are its usual values. */
    fprintf(file,
            "image: %s\n"
            "mode: raw\n"
            "resolution: %.6f\n"
            "origin: [%.6f, %.6f, 0.0]\n"
            "negate: 0\n"
            "occupied_thresh: 0.65\n"
            "free_thresh: 0.196\n",
            image_name, resolution, west, south);
}
