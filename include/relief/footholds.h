/* Footholds: the planar regions of the terrain, for a legged robot's footstep planner.
 * One thread at a time may use a finder. Separate finders share nothing. */
#ifndef RELIEF_FOOTHOLDS_H
#define RELIEF_FOOTHOLDS_H

#include <relief/snapshot.h>

typedef struct relief_footholds relief_footholds;

/* Which heights an inset may cover. Each choice includes those before it. See RELIEF_LAYER_FILLED. */
typedef enum relief_foothold_trust {
    RELIEF_TRUST_MEASURED,
    RELIEF_TRUST_FILLED,
    RELIEF_TRUST_ASSUMED
} relief_foothold_trust;

typedef struct relief_footholds_config {
    float margin;        /* metres that an inset keeps from its region's edge: a foot's radius. Default 0.03 */
    float tolerance;     /* metres that a cell may lie over or under its region's plane. Default 0.02 */
    float max_slope_deg; /* a steeper plane is no foothold. Default 30 */
    float min_area;      /* square metres; a smaller region is left out, as is one under 6 cells. Default 0.04 */
    relief_foothold_trust trust; /* default RELIEF_TRUST_MEASURED */
} relief_footholds_config;

RELIEF_API relief_footholds_config relief_footholds_default_config(void);
RELIEF_API const relief_setting *relief_footholds_settings(void);

/* Metres in the odometry frame. It lies on its region's plane. */
typedef struct relief_vertex {
    double x, y, z;
} relief_vertex;

/* A closed line, whose first vertex is not repeated. No ring touches itself or another of its polygon. */
typedef struct relief_ring {
    const relief_vertex *vertices;
    size_t count; /* 3 or more */
} relief_ring;

/* The first ring is the outer one, anticlockwise from above. The others are holes, and run clockwise. */
typedef struct relief_polygon {
    const relief_ring *rings;
    size_t ring_count;
} relief_polygon;

typedef struct relief_foothold {
    double centre[3]; /* metres in the odometry frame: the plane's point over the mean of the region's cells */
    double normal[3]; /* unit length, upwards */
    double area;      /* square metres of its cells, seen from above */
    double roughness; /* metres: the root mean square of the cells' heights over the plane */

    /* Lies within the region's cells. Some of those may be filled holes, and the outermost may reach over a drop. */
    relief_polygon outline;

    /* Where a foot's centre may go: at least `margin`, seen from above, from the nearest place where the surface can
     * end. A narrow region has no inset, and one with a neck has several. */
    const relief_polygon *insets;
    size_t inset_count;
} relief_foothold;

typedef struct relief_foothold_set {
    const relief_foothold *regions; /* They do not overlap. Their order does not last from one search to the next. */
    size_t count;
    double margin; /* metres, as configured */
} relief_foothold_set;

RELIEF_API relief_status relief_footholds_create(const relief_footholds_config *config, relief_footholds **finder,
                                                 relief_error *error);
RELIEF_API void relief_footholds_destroy(relief_footholds *finder);

/* Finds the regions of the whole window, and lends them until the next search. Call it from the mapper's thread.
 * It allocates only if the window or the result is larger than any before. */
RELIEF_API relief_status relief_footholds_find(relief_footholds *finder, relief_map *map, relief_foothold_set *found,
                                               relief_error *error);

/* The layers that a search reads, for relief_snapshot_create. */
RELIEF_API const relief_layer *relief_footholds_layers(size_t *count);

/* The same search in a snapshot's view, or in grids of your own. Each side may have up to 16,384 cells. */
RELIEF_API relief_status relief_footholds_find_in_view(relief_footholds *finder, const relief_map_view *view,
                                                       relief_foothold_set *found, relief_error *error);

/* Bytes that the finder holds now. */
RELIEF_API size_t relief_footholds_memory(const relief_footholds *finder);

#endif
