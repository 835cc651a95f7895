/* The table of layers. Storage, sliding, export, the public names, the survey and saving all follow from it. */
#ifndef RELIEF_MAP_LAYERS_H
#define RELIEF_MAP_LAYERS_H

#include <relief/map.h>

#include "terrain/terrain.h"

typedef enum layer_kind {
    HEIGHT_LAYER,  /* A float that moves with the datum. */
    TILT_LAYER,    /* An exported float that follows from the gradient, which the survey keeps in its place. */
    NUMBER_LAYER,  /* Any other float. */
    WORD_LAYER,    /* 32 stored bits. */
    BYTE_LAYER,    /* An exported byte. */
    INFLATED_LAYER /* A byte that terrain/inflate.h works out from the cost around it. The survey does not keep it. */
} layer_kind;

/* An exported layer has its number from relief_layer. Those that only the survey keeps are numbered here. */
enum {
    SURVEYED_GROUND = RELIEF_LAYER_COUNT,
    SURVEYED_GRADIENT_X,
    SURVEYED_GRADIENT_Y,
    SURVEYED_FOOTING,
    SURVEYED_CEILING,
    SURVEYED_INHERITED,
    EXPORTED_LAYER_COUNT
};

/* There are three sorts of row:
 *
 *   STORED(constant, name, kind, version)                       The window stores it for each cell.
 *   SHOWN(constant, name, kind, version, number, unit, help)    The same, and it is exported where a cell has a height.
 *   DERIVED(function, name, kind, version, number, unit, help)  A function of kernels/output/export.h works it out.
 *
 * `version` is the first version of saved states that holds the layer. It is not asked for when an older state is
 * loaded. Layers are saved in the order of the rows, so rows may be added but not moved. */
/* clang-format off */
#define MAP_LAYERS(STORED, SHOWN, DERIVED)                                                                             \
    STORED(GROUND, "ground", HEIGHT_LAYER, 1)             /* The Kalman filter's height. */                            \
    STORED(WEIGHT, "weight", NUMBER_LAYER, 1)             /* The inverse of its variance. */                           \
    STORED(RIVAL, "rival", HEIGHT_LAYER, 1)               /* A second height, from returns that miss the first. */     \
    STORED(RIVAL_WEIGHT, "rival_weight", NUMBER_LAYER, 1) /* The inverse of its variance. */                           \
    STORED(BOUND, "bound", HEIGHT_LAYER, 1)               /* The lowest ray over a cell without ground. */             \
    STORED(TOP, "top", HEIGHT_LAYER, 1)                   /* The top of what stands in the cell. */                    \
    STORED(CEILING, "ceiling", HEIGHT_LAYER, 1)           /* The lowest thing that hangs over it. */                   \
    STORED(SURFACE, "surface", HEIGHT_LAYER, 1)           /* The ground, smoothed and filled. */                       \
    STORED(VARIANCE, "variance", NUMBER_LAYER, 1)         /* The variance of the surface. */                           \
    STORED(ROW_COUNTS, "row_counts", WORD_LAYER, 1)       /* Three partial sums for the plane fit. */                  \
    STORED(ROW_HEIGHTS, "row_heights", NUMBER_LAYER, 1)                                                                \
    STORED(ROW_MOMENTS, "row_moments", NUMBER_LAYER, 1)                                                                \
    STORED(SLOPE_X, "slope_x", NUMBER_LAYER, 1)           /* The fitted plane's gradient. */                           \
    STORED(SLOPE_Y, "slope_y", NUMBER_LAYER, 1)                                                                        \
    STORED(EXPECTED, "expected", HEIGHT_LAYER, 1)         /* Its height, where it has enough cells. */                 \
    STORED(TREAD_X, "tread_x", NUMBER_LAYER, 1)           /* The gradient with steps left out. */                      \
    STORED(TREAD_Y, "tread_y", NUMBER_LAYER, 1)                                                                        \
    DERIVED(elevation_value, "elevation", HEIGHT_LAYER, 1, RELIEF_LAYER_ELEVATION, "m",                                \
            "the top of what stands on the ground, or the ground under an overhang")                                   \
    DERIVED(variance_value, "variance", NUMBER_LAYER, 1, RELIEF_LAYER_VARIANCE, "square m",                            \
            "of the elevation; larger where a hole was filled")                                                        \
    DERIVED(normal_x_value, "normal_x", TILT_LAYER, 1, RELIEF_LAYER_NORMAL_X, "", "the ground's unit normal")          \
    DERIVED(normal_y_value, "normal_y", TILT_LAYER, 1, RELIEF_LAYER_NORMAL_Y, "", "the ground's unit normal")          \
    DERIVED(normal_z_value, "normal_z", TILT_LAYER, 1, RELIEF_LAYER_NORMAL_Z, "", "the ground's unit normal")          \
    DERIVED(slope_value, "slope", TILT_LAYER, 1, RELIEF_LAYER_SLOPE, "degrees",                                        \
            "of a least-squares plane through the ground around the cell")                                             \
    SHOWN(STEP, "step", NUMBER_LAYER, 1, RELIEF_LAYER_STEP, "m",                                                       \
          "the range of heights in the 3 x 3 cells around, with the slope taken out")                                  \
    SHOWN(ROUGHNESS, "roughness", NUMBER_LAYER, 1, RELIEF_LAYER_ROUGHNESS, "m", "the scatter of those heights")        \
    STORED(GRADE, "grade", WORD_LAYER, 1)                 /* Cost, reason and flags: see terrain/terrain.h. */         \
    STORED(MISFIT, "misfit", NUMBER_LAYER, 2)             /* How much the frames disagreed: see ground/kalman.h. */    \
    STORED(FLOOR, "floor", HEIGHT_LAYER, 2)               /* Roughly where the ground is, under solid voxels. */       \
    STORED(ASSUMED, "assumed", HEIGHT_LAYER, 2)           /* Unseen ground that the robot has stood on. */             \
    STORED(SOIL, "soil", HEIGHT_LAYER, 2)                 /* The lowest that a ray has got into growth. */             \
    STORED(GROWTH_RAYS, "growth_rays", WORD_LAYER, 2)     /* See growth/rays.h. */                                     \
    SHOWN(GROWTH, "growth_height", NUMBER_LAYER, 2, RELIEF_LAYER_GROWTH_HEIGHT, "m",                                   \
          "of soft growth over the elevation, which is then the soil's; 0 where rays have shown none")                 \
    DERIVED(density_value, "growth_density", BYTE_LAYER, 2, RELIEF_LAYER_GROWTH_DENSITY, "percent",                    \
            "the share of the rays that one cell of that growth stops")                                                \
    DERIVED(clearance_value, "clearance", NUMBER_LAYER, 1, RELIEF_LAYER_CLEARANCE, "m",                                \
            "from the elevation up to what hangs over it; infinite under open sky")                                    \
    DERIVED(upper_bound_value, "upper_bound", HEIGHT_LAYER, 1, RELIEF_LAYER_UPPER_BOUND, "m",                          \
            "the elevation, or where that is unknown, the lowest ray that passed over the cell")                       \
    DERIVED(ground_value, "ground", HEIGHT_LAYER, 1, SURVEYED_GROUND, "m", "the measured ground, also under a thing")  \
    DERIVED(gradient_x_value, "gradient_x", NUMBER_LAYER, 2, SURVEYED_GRADIENT_X, "", "the tilt layers follow")        \
    DERIVED(gradient_y_value, "gradient_y", NUMBER_LAYER, 2, SURVEYED_GRADIENT_Y, "", "from these two")                \
    DERIVED(footing_value, "footing", HEIGHT_LAYER, 2, SURVEYED_FOOTING, "m", "kept to grade the cell again")          \
    DERIVED(ceiling_value, "ceiling", HEIGHT_LAYER, 2, SURVEYED_CEILING, "m", "kept to grade the cell again")          \
    DERIVED(inherited_value, "inherited", BYTE_LAYER, 2, SURVEYED_INHERITED, "", "1 for GRADE_INHERITED")              \
    DERIVED(filled_value, "filled", BYTE_LAYER, 1, RELIEF_LAYER_FILLED, "",                                            \
            "0 where the elevation was measured, 1 where it comes from the cells around, "                             \
            "2 where it is assumed under the robot")                                                                   \
    DERIVED(reason_value, "reason", BYTE_LAYER, 1, RELIEF_LAYER_REASON, "", "what adds most to the cost")              \
    DERIVED(cost_value, "cost", BYTE_LAYER, 1, RELIEF_LAYER_COST, "", "0 to 252 graded, 254 lethal, 255 unknown")      \
    DERIVED(cost_value, "inflated_cost", INFLATED_LAYER, 1, RELIEF_LAYER_INFLATED_COST, "",                            \
            "the cost, raised near lethal cells; 253 within inflation.inscribed of one")
/* clang-format on */

#define SKIP_ROW(...)
#define CELL_LAYERS(ROW) MAP_LAYERS(ROW, ROW, SKIP_ROW)
#define EXPORTED_LAYERS(ROW) MAP_LAYERS(SKIP_ROW, ROW, ROW)

/* ---- The layers that the window stores ---- */

#define LAYER_CONSTANT(constant, ...) constant,
typedef enum cell_layer { CELL_LAYERS(LAYER_CONSTANT) CELL_LAYER_COUNT } cell_layer;

/* The cell was lethal in a state of version 1, and has had no return since. */
enum { GRADE_INHERITED = GRADE_FILLED << 1 };

/* ---- The layers that are exported. Unknown is NaN in a float, and UNKNOWN_BYTE in a byte. ---- */

enum { UNKNOWN_BYTE = 255 };

/* NOLINTBEGIN(bugprone-macro-parentheses): each row adds one term to a sum. */
#define COUNT_FLOAT(source, name, kind, ...) +((kind) < BYTE_LAYER && (kind) != TILT_LAYER)
#define COUNT_BYTE(source, name, kind, ...) +((kind) == BYTE_LAYER)
/* NOLINTEND(bugprone-macro-parentheses) */

/* How many layers of each type a patch holds. */
enum { PATCH_FLOATS = EXPORTED_LAYERS(COUNT_FLOAT), PATCH_BYTES = EXPORTED_LAYERS(COUNT_BYTE) };

PORTABLE layer_kind exported_kind(int layer) {
#define RETURN_KIND(source, name, kind, version, number, ...)                                                          \
    if (layer == (number)) return kind;
    EXPORTED_LAYERS(RETURN_KIND)
    return NUMBER_LAYER;
}

PORTABLE bool is_float_layer(int layer) { return exported_kind(layer) < BYTE_LAYER; }
PORTABLE size_t exported_bytes(int layer) { return is_float_layer(layer) ? sizeof(float) : 1; }
PORTABLE bool is_in_patch(int layer) {
    return exported_kind(layer) != INFLATED_LAYER && exported_kind(layer) != TILT_LAYER;
}

/* The layer's index among a patch's floats, or among its bytes. */
PORTABLE int patch_slot(int layer) {
    int floats = 0;
    int bytes = 0;
#define RETURN_SLOT(source, name, kind, version, number, ...)                                                          \
    if (layer == (number)) return (kind) < BYTE_LAYER ? floats : bytes;                                                \
    floats += (kind) < BYTE_LAYER && (kind) != TILT_LAYER;                                                             \
    bytes += (kind) == BYTE_LAYER;
    EXPORTED_LAYERS(RETURN_SLOT)
    return floats + bytes;
}

/* ---- The table as data, for the host ---- */

typedef struct layer_row {
    const char *name;
    layer_kind kind;
    int version;
    int number; /* A cell_layer, or an exported layer's number. */
    const char *unit;
    const char *help;
} layer_row;

/* These have CELL_LAYER_COUNT and EXPORTED_LAYER_COUNT rows, in the table's order. */
const layer_row *relief_cell_layers(void);
const layer_row *relief_exported_layers(void);

#endif
