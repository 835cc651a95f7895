/* Two obstacles are linked if the robot cannot pass between them. A cycle of links separates two points if it crosses
 * the line between them an odd number of times. A union-find forest that tracks this parity finds such cycles. */
#include "fleet/barrier.h"

#include <stdlib.h>

/* One obstacle in the union-find forest. */
typedef struct set_node {
    uint32_t parent : 31;
    uint32_t is_odd : 1; /* the links from it to its parent cross the line an odd number of times */
} set_node;

/* An end that lies on the line counts as being to its right. So of two segments that meet there, only one crosses. */
static bool crosses(vec2 from, vec2 to, segment line) {
    vec2 direction = minus(to, from);
    vec2 ahead = minus(line.to, line.from);
    return (cross(ahead, minus(from, line.from)) > 0) != (cross(ahead, minus(to, line.from)) > 0) &&
           (cross(direction, minus(line.from, from)) > 0) != (cross(direction, minus(line.to, from)) > 0);
}

/* Finds a node's root with path halving. The parity of the path to that root is added to `is_odd`. */
static uint32_t find_root(set_node *nodes, uint32_t i, bool *is_odd) {
    for (; nodes[i].parent != i; i = nodes[i].parent) {
        set_node parent = nodes[nodes[i].parent];
        nodes[i] = (set_node){parent.parent, nodes[i].is_odd ^ parent.is_odd};
        *is_odd ^= nodes[i].is_odd;
    }
    return i;
}

/* Links one end of obstacle `i` to the obstacles near that end. Returns true if this closes an odd cycle. */
static bool link_end(const obstacle_grid *grid, set_node *nodes, uint32_t i, vec2 end, segment line, double radius) {
    const capsule *own = &grid->all[i];
    for (obstacle_list near = obstacles_near(grid, end); near.next != near.end; near.next++) {
        const capsule *other = &grid->all[*near.next];
        vec2 offset = point_to_segment(end, other->axis);
        double needed = own->radius + other->radius + 2 * radius;
        if (*near.next == i || norm2(offset) >= needed * needed) continue;

        /* A link runs from the start of one axis, along it, across the gap, and on to the start of the other axis. */
        vec2 nearest = plus(end, offset);
        bool is_odd =
            crosses(own->axis.from, end, line) ^ crosses(end, nearest, line) ^ crosses(nearest, other->axis.from, line);
        uint32_t own_root = find_root(nodes, i, &is_odd);
        uint32_t other_root = find_root(nodes, *near.next, &is_odd);
        if (own_root != other_root)
            nodes[own_root] = (set_node){other_root, is_odd};
        else if (is_odd)
            return true;
    }
    return false;
}

relief_status relief_barrier_separates(const obstacle_grid *grid, segment line, double radius, bool *is_separated) {
    set_node *nodes = calloc(grid->count + 1, sizeof *nodes);
    if (!nodes) return RELIEF_NO_MEMORY;
    for (uint32_t i = 0; i < grid->count; i++)
        nodes[i].parent = i;
    *is_separated = false;
    for (uint32_t i = 0; i < grid->count && !*is_separated; i++)
        *is_separated = link_end(grid, nodes, i, grid->all[i].axis.from, line, radius) ||
                        link_end(grid, nodes, i, grid->all[i].axis.to, line, radius);
    free(nodes);
    return RELIEF_OK;
}
