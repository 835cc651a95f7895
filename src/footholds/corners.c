/* Cutting a corner off is ear clipping. It is safe if no reflex corner of any ring lies in the triangle. Cuts make no
 * new reflex corners, so the labels themselves tell where those are. */
#include "footholds/corners.h"

#include "base/portable.h"

/* Twice the triangle's area. It is positive if the way through the three turns left. */
static int64_t turn_of(ring_corner a, ring_corner b, ring_corner c) {
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
}

/* A reflex corner has three of the region's cells around it. Its edges face the fourth. */
static bool find_reflex_corner(const outline_shape *shape, int x, int y, ring_corner *corner) {
    const int32_t *above = shape->cells->label + (ptrdiff_t)y * shape->cells->width + x;
    const int32_t *below = above - shape->cells->width;
    bool north_east = above[0] != shape->label;
    bool north_west = above[-1] != shape->label;
    bool south_east = below[0] != shape->label;
    bool south_west = below[-1] != shape->label;
    *corner = corner_at(shape, x, y, north_east || south_east, north_east || north_west);
    return north_east + north_west + south_east + south_west == 1;
}

/* The cut runs from a to c. A corner on the cut itself counts, since the rings would touch there. */
static bool is_empty_triangle(const outline_shape *shape, ring_corner a, ring_corner b, ring_corner c) {
    int x0 = divide_up(min_int(a.x, min_int(b.x, c.x)), SUBCELLS);
    int y0 = divide_up(min_int(a.y, min_int(b.y, c.y)), SUBCELLS);
    int x1 = divide_up(max_int(a.x, max_int(b.x, c.x)), SUBCELLS);
    int y1 = divide_up(max_int(a.y, max_int(b.y, c.y)), SUBCELLS);
    if (x1 - x0 > MAX_CUT_LENGTH || y1 - y0 > MAX_CUT_LENGTH) return false;
    for (int y = y0; y <= y1; y++)
        for (int x = x0; x <= x1; x++) {
            ring_corner other;
            if (!find_reflex_corner(shape, x, y, &other)) continue;
            if (turn_of(a, b, other) > 0 && turn_of(b, c, other) > 0 && turn_of(c, a, other) >= 0) return false;
        }
    return true;
}

/* Whether b can go. If so, c's depth becomes that of the edge from a. */
static bool cut_corner(const outline_shape *shape, ring_corner a, ring_corner b, ring_corner *c) {
    int64_t turn = turn_of(a, b, *c);
    if (turn < 0 || turn > 2 * MAX_TOOTH_AREA * SUBCELLS * SUBCELLS) return false;
    float depth = max_float(b.depth, c->depth);
    if (turn > 0) {
        /* A tooth stands between two notches. Any other corner is a real one, such as the end of a narrow tread. */
        if (!a.is_reflex || !c->is_reflex) return false;
        depth += (float)turn / sqrtf(squared((float)(c->x - a.x)) + squared((float)(c->y - a.y)));
        if (depth > MAX_TOOTH_DEPTH * SUBCELLS || !is_empty_triangle(shape, a, b, *c)) return false;
    }
    c->depth = depth;
    return true;
}

int relief_cut_teeth(const outline_shape *shape, ring_corner *corners, int count) {
    enum { MIN_CORNERS = 3 };
    /* As in Graham's scan, the corners that are kept form a stack. The first comes again at the end. */
    int kept = 1;
    int left = count;
    for (int i = 1; i <= count; i++) {
        ring_corner next = corners[i < count ? i : 0];
        while (kept >= 2 && left > MIN_CORNERS && cut_corner(shape, corners[kept - 2], corners[kept - 1], &next)) {
            kept--;
            left--;
        }
        if (i < count) corners[kept++] = next;
    }
    return kept;
}
