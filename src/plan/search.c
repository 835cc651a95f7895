/* A move is checked for collisions only when its turn comes, and most never get one.
 * Each level of visited.h has its own queue. The coarse one gets most turns, and crosses open ground quickly. The finer
 * ones share its priorities, so they work where it is stuck, as at a narrow gate. */
#include "plan/search.h"

#include "base/heap.h"
#include "plan/sweep.h"

#define NEAR_TARGET 4 /* turning radii within which every node tries an ending */

enum { RUN_UP = 3 }; /* moves on each side that the curve between two searches takes the place of */

static double greed(const search *s) { return s->ground->config->search.greed; }

static void enqueue(buffer *queue, heap_entry c, budget *b) {
    if (budget_append(b, queue, sizeof c)) heap_sift_up(queue->data, queue->size / sizeof c - 1, c);
}

static bin bin_for(const search *s, stance at, int group) {
    double per_metre = 1 / s->set->bin_size;
    int bins = s->set->heading_bins;
    int heading = s->set->headings ? FINE_BINS * group
                                   : min_int((int)((wrapped_angle(at.yaw) + PI) * (0.5 / PI) * bins), bins - 1);
    return bin_of((uint32_t)(uint64_t)(at.x * per_metre), (uint32_t)(uint64_t)(at.y * per_metre), (uint32_t)heading);
}

/* A neighbour that is far dearer than this lies behind a wall, and its exact cost does not matter. */
static double remaining_from(search *s, stance at, const node *parent) {
    return relief_heuristic_at(&s->heuristic, at.x, at.y, 2 * parent->remaining + 100 * s->ground->step);
}

/* Queues a move, or else the first of its shorter forms that is not plainly blocked. */
static void propose(search *s, int from, int index) {
    const node *parent = node_at(s, from);
    for (const move *m; index != NO_MOVE; index = m->shorter) {
        m = move_at(s, index);
        stance at = moved_by(parent->at, m->end);
        if (!is_on_ground(s->ground, at.x, at.y)) continue;
        int level = max_int(level_of(&s->visited, bin_for(s, at, m->group)), m->level);
        if (level == LEVELS) return;
        double cost =
            parent->cost + relief_curve_cost(s->ground, parent->at, &m->curve, (joints){parent->direction, 0});
        double priority = cost < INFINITY ? cost + greed(s) * remaining_from(s, at, parent) : INFINITY;
        if (priority == INFINITY) continue;
        enqueue(&s->queues[level], (heap_entry){(float)priority, (float)cost, from, index}, s->budget);
        return;
    }
}

static void expand(search *s, int index) {
    int group = node_at(s, index)->group;
    for (int i = s->set->groups[group].first; i < s->set->groups[group].end; i++)
        propose(s, index, i);
}

/* Returns the curve's cost on open ground. `e` holds the cost and the priority of all but the curve. */
static double try_ending(search *s, ending e, double least_priority, stance to, int last_direction) {
    const ground *g = s->ground;
    const node *n = node_at(s, e.node);
    joints ends = {n->direction, last_direction};
    double open = relief_cheapest_curve(&g->steering, n->at, to, ends, &e.curve);
    if (e.cost + open >= s->ending.cost) {
        /* The ending in hand is at least as good, so it takes the better rank. */
        s->ending.priority = min_double(s->ending.priority, max_double(e.priority + open, least_priority));
        return open;
    }
    double cost = relief_curve_cost(g, n->at, &e.curve, ends);
    e.cost += cost, e.priority = min_double(max_double(e.priority + cost, least_priority), s->ending.priority);
    if (e.cost < s->ending.cost && relief_curve_is_drivable(g, n->at, &e.curve)) s->ending = e;
    return open;
}

/* Returns the heuristic that knows of headings, or 0. */
static double try_for_target(search *s, int index) {
    const node *n = node_at(s, index);
    /* A far ending takes long to check and seldom works, so it must wait for its credit. */
    double distance = distance_between(n->at, s->target);
    if (distance > NEAR_TARGET * s->ground->steering.radius) {
        if ((s->credit += 4 * s->ground->step) < 0) return 0;
        s->credit = -distance;
    }
    /* It ranks with its node, plus what it costs beyond the estimate. Costing less earns nothing: eight directions
     * overrate a straight line by up to 8%, which would pay for driving over a rock. */
    ending e = {
        .cost = n->cost, .priority = n->cost + (greed(s) - 1) * n->remaining, .node = index, .partner_node = NO_NODE};
    return try_ending(s, e, e.priority + n->remaining, s->target, s->last_direction);
}

static int ancestor_of(const search *s, int index) {
    for (int i = 0; i < RUN_UP && index > 0; i++)
        index = node_at(s, index)->parent;
    return index;
}

/* Where the other search has been in the same coarse bin, a curve may join the two. */
static void try_for_partner(search *s, int index) {
    const search *partner = s->partner;
    const node *n = node_at(s, index);
    if (node_count(partner) == 0) return;
    int headings = s->set->headings, opposite = headings ? (n->group + headings / 2) % headings : 0;
    const visited_slot *slot = slot_for(&partner->visited, bin_for(s, turned_about(n->at), opposite).key);
    if (!slot->key || n->cost + node_at(partner, slot->node)->cost >= s->ending.cost) return;
    ending e = {.node = ancestor_of(s, index), .partner_node = ancestor_of(partner, slot->node)};
    const node *other = node_at(partner, e.partner_node);
    e.cost = e.priority = node_at(s, e.node)->cost + other->cost;
    try_ending(s, e, 0, turned_about(other->at), other->direction);
}

static void reach(search *s, node reached, int level) {
    int index = (int)node_count(s);
    node *added = budget_append(s->budget, &s->nodes, sizeof *added);
    if (!added) return;
    *added = reached;
    if (!relief_visited_mark(&s->visited, bin_for(s, reached.at, reached.group), index, s->budget)) return;
    try_for_partner(s, index);
    double by_curve = try_for_target(s, index);
    if (by_curve <= reached.remaining)
        expand(s, index);
    else {
        heap_entry later = {(float)(reached.cost + greed(s) * by_curve), reached.cost, index, NO_MOVE};
        enqueue(&s->queues[level], later, s->budget);
    }
}

static void take(search *s, heap_entry c, int queue) {
    const node *parent = node_at(s, c.node);
    const move *m = move_at(s, c.move);
    stance at = moved_by(parent->at, m->end);
    int level = level_of(&s->visited, bin_for(s, at, m->group));
    if (level == LEVELS) return;
    if (level > queue)
        enqueue(&s->queues[level], c, s->budget);
    else if (!relief_curve_is_drivable(s->ground, parent->at, &m->curve))
        propose(s, c.node, m->shorter);
    else {
        float remaining = (float)((c.priority - c.cost) / greed(s));
        reach(s, (node){at, c.cost, remaining, c.node, c.move, m->group, direction_of(m->curve.arcs[0])}, queue);
    }
}

void relief_searches_reset(search pair[2], const ground *g, const move_set *set, int first_direction, budget *b) {
    for (int i = 0; i < 2; i++) {
        search *s = &pair[i];
        s->ground = g, s->set = set, s->budget = b, s->partner = &pair[!i], s->from_goal = i;
        s->target = s->from_goal ? turned_about(g->ends[0]) : g->ends[1];
        s->last_direction = s->from_goal ? first_direction : 0;
        s->nodes.size = s->turns = 0, s->credit = 0, s->ending.cost = s->ending.priority = INFINITY;
        for (int level = 0; level < LEVELS; level++)
            s->queues[level].size = 0;
    }
}

static void plant_root(search *s) {
    node root = {turned_about(s->partner->target), .parent = NO_NODE, .move = NO_MOVE,
                 .group = s->set->first_group[s->from_goal], .direction = s->partner->last_direction};
    if (!relief_heuristic_begin(&s->heuristic, s->ground, s->target, s->budget) ||
        !relief_visited_clear(&s->visited, s->budget))
        return;
    root.remaining = (float)relief_heuristic_at(&s->heuristic, root.at.x, root.at.y, INFINITY);
    if (root.remaining < INFINITY) reach(s, root, 0);
}

/* An ending that costs no more than either search's best priority is within the greed's bound. */
static bool is_finished(const search *s) {
    if (!has_ending(s)) return false;
    return s->ending.priority <= heap_min_priority(&s->queues[0]) ||
           (s->partner->turns && s->ending.cost <= heap_min_priority(&s->partner->queues[0]));
}

search_state relief_search_step(search *s) {
    size_t turn = s->turns++;
    if (turn == 0) return plant_root(s), SEARCHING;
    if (is_finished(s)) return FINISHED;
    int queue = turn % 16 == 0 ? 2 : turn % 4 == 0;
    for (int tried = 0; !s->queues[queue].size; tried++) {
        if (tried == LEVELS) return EXHAUSTED;
        queue = tried;
    }
    heap_entry c = heap_pop(&s->queues[queue]);
    if (c.move == NO_MOVE)
        expand(s, c.node);
    else
        take(s, c, queue);
    return SEARCHING;
}
