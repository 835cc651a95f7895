/* Layers of your own: colour, classes and numbers, from the fields of clouds and from cameras' pictures.
 * List them in relief_map_config.attributes, and give a cloud's values in relief_cloud.fields.
 * Threads are as in relief/map.h. docs/layers.md describes the method. */
#ifndef RELIEF_ATTRIBUTES_H
#define RELIEF_ATTRIBUTES_H

#include <relief/map.h>

/* Bytes of one packed value, or 0 for an unknown format. */
RELIEF_API size_t relief_format_bytes(relief_value_format format);

/* An attribute's place in the list, or -1. Letter case does not matter. */
RELIEF_API int relief_attribute_named(const relief_attribute_config *config, const char *name);

/* relief_map_check_config includes this. */
RELIEF_API relief_status relief_attribute_check_config(const relief_attribute_config *config, relief_error *error);

/* Paints the cells that the camera can see. It allocates nothing, and on return the host memory is free for reuse.
 * `camera` is a sensor of type RELIEF_SENSOR_IMAGE, or a depth camera whose pixels line up with the picture's.
 * `pose` is the base's when the picture was taken. Only cells that have a height are painted, so a picture paints
 * nothing before the first depth image or scan, or if its pose has jumped since the last one. */
RELIEF_API relief_status relief_map_add_picture(relief_map *map, int camera, const relief_picture *picture,
                                                const relief_pose *pose, relief_error *error);

/* ---- Reading. Each attribute gives a layer of its own name, and a class also one named NAME_confidence. ---- */

typedef struct relief_colour {
    uint8_t red, green, blue;
    uint8_t alpha; /* 255 where the colour is known. Elsewhere all four are 0 */
} relief_colour;

enum { RELIEF_MAX_ATTRIBUTE_LAYERS = 2 * RELIEF_MAX_ATTRIBUTES };

/* A colour's values are relief_colour. All others are floats, which are NaN where unknown. So each takes 4 bytes. */
typedef struct relief_attribute_layer {
    char name[48];
    int attribute;              /* its place in relief_attribute_config.list */
    relief_attribute_type type; /* RELIEF_ATTRIBUTE_NUMBER for a confidence */
    bool is_confidence;         /* it is the share of the votes that went to the cell's class, from 0 to 1 */
} relief_attribute_layer;

/* Returns how many there are. */
RELIEF_API int relief_attribute_layers(const relief_attribute_config *config,
                                       relief_attribute_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS]);

/* Lent for as long as the mapper lasts. */
RELIEF_API const relief_attribute_config *relief_map_attributes(const relief_map *map);

/* Lends a layer of the window until the next frame or picture. Its values are NULL if there is none of that name.
 * relief_survey_read_attribute reads the whole route. */
RELIEF_API relief_grid relief_map_attribute(relief_map *map, const char *name);

#endif
