/* The table of layers: all that the window stores for each cell. */
#ifndef RELIEF_MAP_LAYERS_H
#define RELIEF_MAP_LAYERS_H

/* A HEIGHT is a float that moves with the datum, a NUMBER is any other float, and a WORD is 32 bits. */
typedef enum layer_kind { HEIGHT_LAYER, NUMBER_LAYER, WORD_LAYER } layer_kind;

/* Each row has the layer's constant, its name in saved states, and its kind. */
#define CELL_LAYERS(LAYER)                                                                                             \
    LAYER(GROUND, "ground", HEIGHT_LAYER)             /* The Kalman filter's height. */                                \
    LAYER(WEIGHT, "weight", NUMBER_LAYER)             /* The inverse of its variance. */                               \
    LAYER(RIVAL, "rival", HEIGHT_LAYER)               /* A second height, from returns that miss the first. */         \
    LAYER(RIVAL_WEIGHT, "rival_weight", NUMBER_LAYER) /* The inverse of its variance. */                               \
    LAYER(BOUND, "bound", HEIGHT_LAYER)               /* The lowest ray over a cell without ground. */                 \
    LAYER(TOP, "top", HEIGHT_LAYER)                   /* The top of what stands in the cell. */                        \
    LAYER(CEILING, "ceiling", HEIGHT_LAYER)           /* The lowest thing that hangs over it. */                       \
    LAYER(SURFACE, "surface", HEIGHT_LAYER)           /* The ground, smoothed and filled. */                           \
    LAYER(VARIANCE, "variance", NUMBER_LAYER)         /* The variance of the surface. */                               \
    LAYER(ROW_COUNTS, "row_counts", WORD_LAYER)       /* Three partial sums for the plane fit. */                      \
    LAYER(ROW_HEIGHTS, "row_heights", NUMBER_LAYER)                                                                    \
    LAYER(ROW_MOMENTS, "row_moments", NUMBER_LAYER)                                                                    \
    LAYER(SLOPE_X, "slope_x", NUMBER_LAYER) /* The fitted plane's gradient. */                                         \
    LAYER(SLOPE_Y, "slope_y", NUMBER_LAYER)                                                                            \
    LAYER(EXPECTED, "expected", HEIGHT_LAYER) /* Its height, where it has enough cells. */                             \
    LAYER(TREAD_X, "tread_x", NUMBER_LAYER)   /* The gradient with steps left out. */                                  \
    LAYER(TREAD_Y, "tread_y", NUMBER_LAYER)                                                                            \
    LAYER(STEP, "step", NUMBER_LAYER)                                                                                  \
    LAYER(ROUGHNESS, "roughness", NUMBER_LAYER)                                                                        \
    LAYER(MISFIT, "misfit", NUMBER_LAYER)                                                                              \
    LAYER(FLOOR, "floor", HEIGHT_LAYER)                                                                                \
    LAYER(ASSUMED, "assumed", HEIGHT_LAYER)                                                                            \
    LAYER(GRADE, "grade", WORD_LAYER) /* cost | reason << 8 | the flags below. */

#define LAYER_CONSTANT(constant, name, kind) constant,
typedef enum cell_layer { CELL_LAYERS(LAYER_CONSTANT) CELL_LAYER_COUNT } cell_layer;

enum {
    GRADE_KNOWN = 1 << 16,
    GRADE_FILLED = 1 << 17
};

#endif
