/* Affine maps of space. Wrong intrinsics shear a camera's points, so a rigid pose cannot describe every cause. */
#ifndef RELIEF_JOBS_CHECK_AFFINE_H
#define RELIEF_JOBS_CHECK_AFFINE_H

#include "base/rotation.h"

typedef struct affine {
    vector x, y, z; /* where the axes go: the columns of the matrix */
    vector origin;
} affine;

static inline affine affine_of(rotation turn, vector origin) {
    return (affine){rotated(turn, unit_axis(0)), rotated(turn, unit_axis(1)), rotated(turn, unit_axis(2)), origin};
}

static inline vector affine_direction(const affine *map, vector v) {
    return plus(plus(scaled(map->x, v.x), scaled(map->y, v.y)), scaled(map->z, v.z));
}

static inline vector affine_point(const affine *map, vector point) {
    return plus(affine_direction(map, point), map->origin);
}

/* `inner` is applied first. */
static inline affine affine_composed(affine outer, affine inner) {
    return (affine){affine_direction(&outer, inner.x), affine_direction(&outer, inner.y),
                    affine_direction(&outer, inner.z), affine_point(&outer, inner.origin)};
}

/* Gives the map for normals, which is the inverse transpose. */
static inline affine affine_for_normals(affine map) {
    double scale = 1 / dot(map.x, cross(map.y, map.z));
    return (affine){.x = scaled(cross(map.y, map.z), scale),
                    .y = scaled(cross(map.z, map.x), scale),
                    .z = scaled(cross(map.x, map.y), scale)};
}

static inline affine affine_inverse(affine map) {
    affine rows = affine_for_normals(map);
    affine inverse = {
        .x = {rows.x.x, rows.y.x, rows.z.x}, .y = {rows.x.y, rows.y.y, rows.z.y}, .z = {rows.x.z, rows.y.z, rows.z.z}};
    inverse.origin = scaled(affine_direction(&inverse, map.origin), -1);
    return inverse;
}

#endif
