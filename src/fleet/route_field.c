#include "fleet/route_field.h"

#include <stdlib.h>

enum { FIRST_BUDGET = 1 << 14, MOST_NODES = 1 << 22, NODES_ALONG_THE_WAY = 256, FINEST_PER_RADIUS = 8 };

/* Overrating what is left makes the searched band several times narrower, and routes hardly longer. */
#define GREED 1.05

typedef enum outcome { FOUND, UNFINISHED, EXHAUSTED, STARVED } outcome;

typedef struct search {
    route *field;
    const obstacles *obstacles;
    vec target;
    double greed;
    vec shunned; /* a place to stay away from */
    double shunned_within;
    uint32_t entries[16]; /* the nodes next to the target that it can move straight to */
    int entry_count;
} search;

static bool is_clear(const search *s, vec from, vec to) {
    return relief_fleet_obstacles_let_pass(s->obstacles, (segment){from, to}, s->field->radius);
}

static double clearance_of(const search *s, vec at) { return relief_fleet_obstacles_clearance(s->obstacles, at, NULL); }
static bool has_way(const node *n) { return n->closed && n->distance < INFINITY; }

static heap_entry entry_for(const search *s, uint32_t id) {
    const mesh *m = &s->field->mesh;
    float ahead = (float)(s->greed * between(place_of(m, id), s->target));
    return (heap_entry){.priority = node_at(m, id)->distance + ahead, .node = (int)id};
}

static bool queue_up(mesh *m, heap_entry entry) {
    if (relief_buffer_resize(&m->queue, m->queue.size + sizeof entry, NULL) != RELIEF_OK) return false;
    heap_sift_up(m->queue.data, queue_length(m) - 1, entry);
    return true;
}

static float distance_through(const mesh *m, uint32_t corner, vec at) {
    return node_at(m, corner)->distance + (float)between(place_of(m, corner), at);
}

/* The origin is node 0, and its own corner. */
static bool start_field(route *field, vec origin, double spacing, double radius) {
    relief_fleet_mesh_free(&field->mesh);
    *field = (route){{.origin = origin, .spacing = spacing}, radius, {.corner = NO_NODE}};
    if (relief_fleet_mesh_touch(&field->mesh, 0, 0) == NO_NODE) return false;
    node_at(&field->mesh, 0)->distance = 0;
    return queue_up(&field->mesh, (heap_entry){.node = 0});
}

/* A node was queued in the hope that it sees its neighbour's corner. If not, it turns at its best neighbour. */
static void confirm_corner(const search *s, uint32_t id, const uint32_t around[8]) {
    const mesh *m = &s->field->mesh;
    node *n = node_at(m, id);
    vec at = place_of(m, id);
    if (id == 0 || is_clear(s, at, place_of(m, n->corner))) return;
    n->distance = INFINITY;
    for (int i = 0; i < 8; i++) {
        if (!has_way(node_at(m, around[i]))) continue;
        float distance = distance_through(m, around[i], at);
        if (distance < n->distance && is_clear(s, at, place_of(m, around[i])))
            n->distance = distance, n->corner = around[i];
    }
}

static bool expand(const search *s, uint32_t id) {
    mesh *m = &s->field->mesh;
    uint32_t around[8];
    if (!relief_fleet_mesh_around(m, id, around)) return false;
    vec at = place_of(m, id);
    double spare = clearance_of(s, at) - s->field->radius;
    node *n = node_at(m, id);
    n->closed = true;
    bool is_barred = spare < 0 || norm2(minus(at, s->shunned)) < s->shunned_within * s->shunned_within;
    if (is_barred && id != 0) return n->distance = INFINITY, true;
    confirm_corner(s, id, around);
    for (int i = 0; i < 8 && has_way(n); i++) {
        node *next = node_at(m, around[i]);
        if (next->closed) continue;
        vec there = place_of(m, around[i]);
        float distance = distance_through(m, n->corner, there);
        if (distance >= next->distance * (1 - 1e-6f)) continue;
        if (spare < M_SQRT2 * m->spacing && !is_clear(s, at, there)) continue;
        next->distance = distance, next->corner = n->corner;
        if (!queue_up(m, entry_for(s, around[i]))) return false;
    }
    return true;
}

/* Closes the next node. */
static outcome advance(const search *s, uint32_t *id) {
    mesh *m = &s->field->mesh;
    do {
        if (!queue_length(m)) return EXHAUSTED;
        *id = (uint32_t)heap_pop(&m->queue).node;
    } while (node_at(m, *id)->closed);
    return expand(s, *id) ? UNFINISHED : STARVED;
}

/* Looks at the four nodes around the target, and failing those at the sixteen. */
static outcome find_entries(search *s) {
    mesh *m = &s->field->mesh;
    vec place = times(minus(s->target, m->origin), 1 / m->spacing);
    if (norm(place) > MOST_NODES) return EXHAUSTED;
    int column = (int)floor(place.x), row = (int)floor(place.y);
    s->entry_count = 0;
    for (int ring = 0; ring < 2 && !s->entry_count; ring++)
        for (int y = row - ring; y <= row + 1 + ring; y++)
            for (int x = column - ring; x <= column + 1 + ring; x++) {
                uint32_t id = relief_fleet_mesh_touch(m, x, y);
                if (id == NO_NODE) return STARVED;
                vec at = place_of(m, id);
                bool is_open = has_way(node_at(m, id)) || clearance_of(s, at) >= s->field->radius;
                if (is_open && is_clear(s, s->target, at)) s->entries[s->entry_count++] = id;
            }
    return s->entry_count ? UNFINISHED : EXHAUSTED;
}

static uint32_t best_entry(const search *s) {
    const mesh *m = &s->field->mesh;
    uint32_t best = NO_NODE;
    for (int i = 0; i < s->entry_count; i++) {
        uint32_t id = s->entries[i];
        if (!has_way(node_at(m, id))) continue;
        if (best == NO_NODE || distance_through(m, id, s->target) < distance_through(m, best, s->target)) best = id;
    }
    return best;
}

/* Carries the search on, now towards this target, for up to `budget` nodes. */
static outcome reach_target(search *s, size_t budget) {
    outcome result = find_entries(s);
    if (result != UNFINISHED) return result;
    if (best_entry(s) != NO_NODE) return FOUND;
    mesh *m = &s->field->mesh;
    heap_entry *queue = m->queue.data;
    for (size_t i = 0; i < queue_length(m); i++)
        heap_sift_up(queue, i, entry_for(s, (uint32_t)queue[i].node));
    for (uint32_t id; budget-- && (result = advance(s, &id)) == UNFINISHED;)
        if (best_entry(s) != NO_NODE) return FOUND;
    return result;
}

/* The plane has no edge, so a search for a robot that is walled in would never end. One from the robot's side does. */
static outcome search_both_ways(search *s) {
    outcome result = reach_target(s, FIRST_BUDGET), back_result = UNFINISHED;
    if (result != UNFINISHED) return result;
    route back_field = {0};
    search back = {.field = &back_field, .obstacles = s->obstacles, .target = s->field->mesh.origin, .greed = GREED};
    if (!start_field(&back_field, s->target, s->field->mesh.spacing, s->field->radius)) result = STARVED;
    for (size_t budget = FIRST_BUDGET; result == UNFINISHED && budget < MOST_NODES; budget *= 2) {
        if (back_result == UNFINISHED) back_result = reach_target(&back, budget / 4);
        result = back_result == EXHAUSTED || back_result == STARVED ? back_result : reach_target(s, budget);
    }
    relief_fleet_mesh_free(&back_field.mesh);
    return result;
}

static outcome search_at(search *s, vec goal, double radius, double spacing) {
    return start_field(s->field, goal, spacing, radius) ? search_both_ways(s) : STARVED;
}

/* Searches ever finer grids, so that only a passage with next to no room to spare is missed. */
static outcome search_afresh(search *s, vec goal, double radius) {
    double spacing = max_double(radius / 2, between(s->target, goal) / NODES_ALONG_THE_WAY);
    outcome result = search_at(s, goal, radius, spacing);
    if (result == UNFINISHED) result = search_at(s, goal, radius, spacing *= 16); /* the way round is very long */
    for (bool has_looked = false; result == EXHAUSTED && spacing > radius / FINEST_PER_RADIUS;) {
        /* Finer searches of a large area would take far longer than looking for a fence around it. */
        if (!has_looked && s->field->mesh.tiles.size >= FIRST_BUDGET * sizeof(node)) {
            bool is_fenced_off;
            segment way = {s->target, goal};
            if (relief_fleet_is_fenced_off(s->obstacles, way, radius, &is_fenced_off) != RELIEF_OK) return STARVED;
            if (is_fenced_off) break;
            has_looked = true;
        }
        result = search_at(s, goal, radius, spacing /= 2);
    }
    return result;
}

/* Passes over the corners that the target sees past, or has all but reached. */
static course cut_corners(const search *s, course c) {
    const mesh *m = &s->field->mesh;
    while (c.corner != 0) {
        uint32_t after = node_at(m, c.corner)->corner;
        if (is_clear(s, s->target, place_of(m, after)))
            c = (course){s->target, after};
        else if (between(s->target, place_of(m, c.corner)) < s->field->radius / 2)
            c = (course){place_of(m, c.corner), after};
        else
            break;
    }
    return c;
}

/* Whether the target is near enough to a course to slide into line along whatever is in between. */
static bool is_on(const search *s, course c) {
    segment line = {c.from, place_of(&s->field->mesh, c.corner)};
    return norm(towards_segment(s->target, line)) < s->field->radius * 0.75 || is_clear(s, s->target, line.to);
}

static waypoint next_corner(const search *s) {
    const mesh *m = &s->field->mesh;
    uint32_t entry = best_entry(s);
    course next = {place_of(m, entry), node_at(m, entry)->corner}, last = s->field->course;
    next = cut_corners(s, is_on(s, next) ? next : (course){s->target, entry});
    /* Two nodes side by side may lead opposite ways, so a robot leaves its course only for a shorter one. */
    if (last.corner != NO_NODE && last.corner != next.corner && is_on(s, last)) {
        last = cut_corners(s, last);
        if (distance_through(m, last.corner, s->target) < distance_through(m, next.corner, s->target)) next = last;
    }
    s->field->course = next;
    return (waypoint){place_of(m, next.corner), node_at(m, next.corner)->distance};
}

static relief_status status_of(outcome result, relief_error *error) {
    if (result == STARVED) return OUT_OF_MEMORY(error);
    if (result == EXHAUSTED) return FAIL(error, RELIEF_NO_RESULT, "no way there is wide enough");
    if (result == UNFINISHED) return FAIL(error, RELIEF_NO_RESULT, "no way there was found in %d nodes", MOST_NODES);
    return RELIEF_OK;
}

relief_status relief_fleet_route_follow(route **field, const obstacles *o, segment way, double radius, waypoint *next,
                                        relief_error *error) {
    if (relief_fleet_obstacles_let_pass(o, way, radius)) {
        relief_fleet_route_drop(field);
        *next = (waypoint){way.to, 0};
        return RELIEF_OK;
    }
    bool is_new = !*field;
    if (is_new && !(*field = calloc(1, sizeof **field))) return OUT_OF_MEMORY(error);
    search s = {.field = *field, .obstacles = o, .target = way.from, .greed = GREED};
    outcome result = is_new ? EXHAUSTED : search_both_ways(&s);
    if (result == EXHAUSTED) result = search_afresh(&s, way.to, radius);
    if (result == FOUND)
        *next = next_corner(&s);
    else
        relief_fleet_route_drop(field);
    return status_of(result, error);
}

/* A place on the front of the search that is `apart` from node `id`, and as open to the disc. */
static bool front_has_parted(const search *s, uint32_t id, double apart, segment *branches) {
    const mesh *m = &s->field->mesh;
    const heap_entry *front = m->queue.data;
    for (size_t i = 0; i < queue_length(m); i++) {
        *branches = (segment){place_of(m, id), place_of(m, (uint32_t)front[i].node)};
        if (between(branches->from, branches->to) >= apart && clearance_of(s, branches->to) >= s->field->radius)
            return true;
    }
    return false;
}

relief_status relief_fleet_find_fork(const obstacles *o, vec from, vec blocker, double radius, segment *branches,
                                     relief_error *error) {
    route field = {0};
    search s = {.field = &field, .obstacles = o, .shunned = blocker, .shunned_within = 0.99 * between(from, blocker)};
    outcome result = start_field(&field, from, radius / 3, radius) ? UNFINISHED : STARVED;
    for (uint32_t id, spent = 0; result == UNFINISHED && spent < FIRST_BUDGET; spent++) {
        result = advance(&s, &id);
        if (result == UNFINISHED && has_way(node_at(&field.mesh, id)) && front_has_parted(&s, id, 4 * radius, branches))
            result = FOUND;
    }
    relief_fleet_mesh_free(&field.mesh);
    return status_of(result, error);
}

void relief_fleet_route_drop(route **field) {
    if (*field) relief_fleet_mesh_free(&(*field)->mesh);
    free(*field);
    *field = NULL;
}

size_t relief_fleet_route_bytes(const route *field) {
    return sizeof *field + field->mesh.tiles.room + field->mesh.queue.room + sparse_grid_bytes(&field->mesh.places);
}
