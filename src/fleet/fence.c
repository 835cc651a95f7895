/* Proves without a search that a disc cannot get from one point to another. Obstacles that it cannot pass between are
 * linked, and a ring of links parts the points if it crosses the line between them an odd number of times. */
#include <stdlib.h>

#include "fleet/obstacles.h"

/* An obstacle in a union-find forest. */
typedef struct post {
    uint32_t parent : 31;
    uint32_t is_odd : 1; /* the links from it to its parent cross the line an odd number of times */
} post;

/* An end that lies on the line counts as being to its right, for both of the segments that meet there. */
static bool crosses(vec from, vec to, segment line) {
    vec way = minus(to, from), ahead = minus(line.to, line.from);
    return (cross(ahead, minus(from, line.from)) > 0) != (cross(ahead, minus(to, line.from)) > 0) &&
           (cross(way, minus(line.from, from)) > 0) != (cross(way, minus(line.to, from)) > 0);
}

static uint32_t root_of(post *posts, uint32_t i, bool *is_odd) {
    for (; posts[i].parent != i; i = posts[i].parent) {
        post above = posts[posts[i].parent];
        posts[i] = (post){above.parent, posts[i].is_odd ^ above.is_odd};
        *is_odd ^= posts[i].is_odd;
    }
    return i;
}

/* Links one end of obstacle `i` to those near it. True if that closes an odd ring. */
static bool link_up(const obstacles *o, post *posts, uint32_t i, vec end, segment line, double radius) {
    for (obstacle_list near = obstacles_near(o, end); near.next != near.end; near.next++) {
        const obstacle *own = &o->all[i], *other = &o->all[*near.next];
        vec across = towards_segment(end, other->core), met = plus(end, across);
        double needed = own->radius + other->radius + 2 * radius;
        if (*near.next == i || norm2(across) >= needed * needed) continue;
        bool is_odd =
            crosses(own->core.from, end, line) ^ crosses(end, met, line) ^ crosses(met, other->core.from, line);
        uint32_t own_root = root_of(posts, i, &is_odd), other_root = root_of(posts, *near.next, &is_odd);
        if (own_root != other_root)
            posts[own_root] = (post){other_root, is_odd};
        else if (is_odd)
            return true;
    }
    return false;
}

relief_status relief_fleet_is_fenced_off(const obstacles *o, segment way, double radius, bool *is_fenced_off) {
    post *posts = calloc(o->count + 1, sizeof *posts);
    if (!posts) return RELIEF_NO_MEMORY;
    for (uint32_t i = 0; i < o->count; i++)
        posts[i].parent = i;
    *is_fenced_off = false;
    for (uint32_t i = 0; i < o->count && !*is_fenced_off; i++)
        *is_fenced_off = link_up(o, posts, i, o->all[i].core.from, way, radius) ||
                         link_up(o, posts, i, o->all[i].core.to, way, radius);
    free(posts);
    return RELIEF_OK;
}
