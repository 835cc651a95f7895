/* An attribute is a layer of your own, such as colour, intensity or a class. Clouds and pictures supply its values.
 * These are the parts of a mapper's settings and frames that concern attributes. relief/attributes.h has the calls. */
#ifndef RELIEF_ATTRIBUTE_TYPES_H
#define RELIEF_ATTRIBUTE_TYPES_H

#include <relief/base.h>

enum { RELIEF_MAX_ATTRIBUTES = 8, RELIEF_MAX_CLASSES = 64, RELIEF_MAX_CLASS_ID = 65535 };

/* Saved states hold these numbers, so they never change. */
typedef enum relief_attribute_type {
    RELIEF_ATTRIBUTE_NUMBER, /* averaged */
    RELIEF_ATTRIBUTE_COLOUR, /* averaged in red, green and blue */
    RELIEF_ATTRIBUTE_CLASS   /* voted on */
} relief_attribute_type;

typedef struct relief_attribute {
    char name[32];              /* a letter, and then letters, digits and underscores */
    relief_attribute_type type; /* default RELIEF_ATTRIBUTE_NUMBER */
    char field[32];             /* what it is called in files and messages. Default empty: the same as `name` */
} relief_attribute;

/* A class needs an entry only to get a name or a cost, or to be ignored. */
typedef struct relief_class {
    int attribute;   /* its place in relief_attribute_config.list */
    int id;          /* from 0 to RELIEF_MAX_CLASS_ID */
    char name[32];   /* UTF-8, for the report. Default empty */
    int cost;        /* the least that its cells cost: 0 to 252, or RELIEF_COST_LETHAL. Default 0 */
    bool is_ignored; /* it casts no vote, as suits "unlabelled". Default false */
} relief_class;

/* All zeros, the default, asks for no attribute. */
typedef struct relief_attribute_config {
    int count;
    relief_attribute list[RELIEF_MAX_ATTRIBUTES];
    int class_count;
    relief_class classes[RELIEF_MAX_CLASSES];
} relief_attribute_config;

/* A value may have any alignment. NaN and infinity are no value, nor is anything but a whole number for a class. */
typedef enum relief_value_format {
    RELIEF_FORMAT_F32,
    RELIEF_FORMAT_F64,
    RELIEF_FORMAT_U8, /* for a colour, a shade of grey */
    RELIEF_FORMAT_U16,
    RELIEF_FORMAT_U32,
    RELIEF_FORMAT_I32,
    RELIEF_FORMAT_RGB8, /* for a colour only: three bytes */
    RELIEF_FORMAT_BGR8  /* the same, in the order of OpenCV, and of PCL's packed rgb */
} relief_value_format;

/* One attribute's value for each point of a cloud. The values may lie among the points, or in an array of their own. */
typedef struct relief_field {
    const void *values; /* the first point's, on the device if the points are. Default NULL: the cloud has none */
    size_t stride;      /* bytes from one point's value to the next. Default 0: packed */
    relief_value_format format;
} relief_field;

/* A camera's image of one attribute. */
typedef struct relief_picture {
    const void *pixels;
    int width, height;  /* pixels; those of the camera */
    size_t pixel_bytes; /* from one pixel to the next, such as 4 for RGBA. Default 0: packed */
    size_t row_bytes;   /* from one row to the next. Default 0: packed */
    relief_value_format format;
    int attribute;  /* its place in relief_attribute_config.list */
    bool on_device; /* `pixels` is CUDA device memory, and stays unchanged until the stream has passed the picture */
} relief_picture;

#endif
