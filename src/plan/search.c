/* A move is checked for collisions only when its turn comes, and most never get one.
 * Each level of visited.h has its own queue. The coarse one gets most turns, and crosses open ground quickly. The finer
 * ones share its priorities, so they work where it is stuck, as at a narrow gate. */
#include "plan/search.h"

#include "plan/queue.h"
#include "plan/route.h"
#include "plan/sweep.h"

#define NEAR_TARGET 4 /* turning radii within which every node tries an ending */

typedef struct node {
    stance at;
    float cost, remaining; /* from the root, and by the heuristic */
    int parent, move;
    int group, direction;
} node;

static node *node_at(const search *s, int index) { return (node *)s->nodes.data + index; }
static const move *move_at(const search *s, int index) { return (const move *)s->set->moves.data + index; }
static double greed(const search *s) { return s->ground->config->search.greed; }

static bin bin_for(const search *s, stance at, int group) {
    double per_metre = 1 / s->set->bin_size;
    int bins = s->set->heading_bins;
    int heading = bins ? (int)((wrapped(at.yaw) + PI) * (0.5 / PI) * bins) % bins : FINE_BINS * group;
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
        enqueue(&s->queues[level], (candidate){(float)priority, (float)cost, from, index}, s->budget);
        return;
    }
}

static void expand(search *s, int index) {
    int group = node_at(s, index)->group;
    for (int i = s->set->groups[group].first; i < s->set->groups[group].end; i++) propose(s, index, i);
}

/* Tries the curve to the target, and returns its cost on open ground: the heuristic that knows of headings. */
static double try_ending(search *s, int index) {
    const ground *g = s->ground;
    const node *n = node_at(s, index);
    /* A far ending takes long to check and seldom works, so it must wait for its credit. */
    double distance = distance_between(n->at, s->target);
    if (distance > NEAR_TARGET * g->steering.radius) {
        if ((s->credit += 4 * g->step) < 0) return 0;
        s->credit = -distance;
    }
    curve c;
    joints ends = {n->direction, s->last_direction};
    double open = relief_cheapest_curve(&g->steering, n->at, s->target, ends, &c);
    /* On the scale of the other priorities, but what it costs beyond the estimate is certain, and is not weighted. */
    double base = n->cost + (greed(s) - 1) * n->remaining;
    if (base + open >= s->ending.priority) return open;
    double priority = base + relief_curve_cost(g, n->at, &c, ends);
    if (priority < s->ending.priority && relief_curve_is_drivable(g, n->at, &c))
        s->ending.priority = priority, s->ending.node = index, s->ending.curve = c;
    return open;
}

static void reach(search *s, node reached, int level) {
    node *added = budget_append(s->budget, &s->nodes, sizeof *added);
    if (!added || !relief_visited_mark(&s->visited, bin_for(s, reached.at, reached.group), s->budget)) return;
    *added = reached;
    s->expansions++;
    int index = (int)(added - node_at(s, 0));
    double by_curve = try_ending(s, index);
    if (by_curve <= reached.remaining) expand(s, index);
    else {
        candidate later = {(float)(reached.cost + greed(s) * by_curve), reached.cost, index, NO_MOVE};
        enqueue(&s->queues[level], later, s->budget);
    }
}

static void take(search *s, candidate c, int queue) {
    const node *parent = node_at(s, c.node);
    const move *m = move_at(s, c.move);
    stance at = moved_by(parent->at, m->end);
    int level = level_of(&s->visited, bin_for(s, at, m->group));
    if (level == LEVELS) return;
    if (level > queue) enqueue(&s->queues[level], c, s->budget);
    else if (!relief_curve_is_drivable(s->ground, parent->at, &m->curve)) propose(s, c.node, m->shorter);
    else {
        float remaining = (float)((c.priority - c.cost) / greed(s));
        reach(s, (node){at, c.cost, remaining, c.node, c.move, m->group, direction_of(m->curve.arcs[0])}, queue);
    }
}

void relief_search_begin(search *s, const ground *g, const move_set *set, bool from_goal, int first_direction,
                         budget *b) {
    stance root = from_goal ? turned_about(g->ends[1]) : g->ends[0];
    s->ground = g, s->set = set, s->budget = b, s->from_goal = from_goal;
    s->target = from_goal ? turned_about(g->ends[0]) : g->ends[1];
    s->last_direction = from_goal ? first_direction : 0;
    s->nodes.size = s->turns = s->expansions = 0, s->credit = 0, s->ending.priority = INFINITY;
    for (int level = 0; level < LEVELS; level++) s->queues[level].size = 0;
    if (!relief_heuristic_begin(&s->heuristic, g, s->target, b) || !relief_visited_clear(&s->visited, b)) return;
    float remaining = (float)relief_heuristic_at(&s->heuristic, root.x, root.y, INFINITY);
    if (remaining < INFINITY)
        reach(s, (node){root, 0, remaining, -1, NO_MOVE, set->first_group[from_goal], from_goal ? 0 : first_direction},
              0);
}

search_state relief_search_step(search *s) {
    if (has_ending(s) && s->ending.priority <= first_priority(&s->queues[0])) return FINISHED;
    size_t turn = ++s->turns;
    int queue = turn % 16 == 0 ? 2 : turn % 4 == 0;
    for (int tried = 0; !s->queues[queue].size; tried++) {
        if (tried == LEVELS) return EXHAUSTED;
        queue = tried;
    }
    candidate c = dequeue(&s->queues[queue]);
    if (c.move == NO_MOVE) expand(s, c.node);
    else take(s, c, queue);
    return SEARCHING;
}

static void reverse_legs(leg *legs, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        leg kept = legs[i];
        legs[i] = legs[count - 1 - i], legs[count - 1 - i] = kept;
    }
}

/* Adds a curve's legs, last first. */
static bool add_backwards(const search *s, buffer *route, stance from, const curve *c) {
    size_t before = leg_count(route);
    if (!relief_route_extend(route, s->ground, from, c, s->budget)) return false;
    if (route->size) reverse_legs((leg *)route->data + before, leg_count(route) - before);
    return true;
}

bool relief_search_route(const search *s, buffer *route) {
    const node *n = node_at(s, s->ending.node);
    route->size = 0;
    if (!add_backwards(s, route, n->at, &s->ending.curve)) return false;
    for (; n->move != NO_MOVE; n = node_at(s, n->parent))
        if (!add_backwards(s, route, node_at(s, n->parent)->at, &move_at(s, n->move)->curve)) return false;

    leg *legs = route->data;
    if (!s->from_goal) reverse_legs(legs, leg_count(route));
    for (size_t i = 0; s->from_goal && i < leg_count(route); i++) {
        arc a = legs[i].arc;
        legs[i] = (leg){turned_about(driven(legs[i].from, a)), {-a.curvature, a.length}};
    }
    return true;
}
