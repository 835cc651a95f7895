/* Collision checks are lazy: a successor is checked only when it leaves the open list, and most never do.
 * Each level of the closed set has its own open list. The coarse list gets most iterations, and crosses open ground
 * quickly. The finer lists use the same priorities, so they work where the coarse one is stuck, as at a narrow gate. */
#include "plan/search.h"

#include "base/heap.h"
#include "plan/collision.h"
#include "plan/goal.h"

/* Turning radii from the target. Within this, every node tries an analytic expansion, since the heading matters. */
#define ANALYTIC_RANGE 4

/* Steps of credit that a node further away earns. A long curve is slow to check and seldom free, so it must wait. */
#define ANALYTIC_CREDIT_STEPS 4

/* A successor whose cost to go exceeds its parent's by this factor, plus this many steps, lies behind a wall. Its exact
 * cost does not matter, so the heuristic need not be computed that far. */
#define CUTOFF_FACTOR 2
#define CUTOFF_STEPS 100

/* The cost of ending a metre short of the aim, in metres of the ground there. It exceeds the cost of driving that metre
 * forwards or backwards, so a path ends short only if that saves a manoeuvre. */
#define SHORTFALL_COST 4

enum {
    /* Primitives on each side that the curve between the two searches replaces. It needs room to match their poses. */
    JOIN_PRIMITIVES = 3,
    /* Iterations. The finer levels have many more states, and get few iterations so that open ground stays fast. */
    MIDDLE_LEVEL_PERIOD = 4,
    FINE_LEVEL_PERIOD = 16
};

static double heuristic_weight(const search *s) { return s->map->config->search.greed; }

/* A candidate is a node with a primitive to try from it. With NO_PRIMITIVE it is a node that waits to be expanded. */
static void push_candidate(search *s, int level, heap_entry c) {
    buffer *open = &s->open_lists[level];
    if (budget_append(s->budget, open, sizeof c)) heap_sift_up(open->data, open->size / sizeof c - 1, c);
}

static state_bin bin_at(const search *s, pose2d pose, int group) {
    const primitive_set *set = s->primitives;
    double bins_per_metre = 1 / set->bin_size;
    int heading = FINE_BINS * group;
    if (!set->lattice_headings)
        heading =
            min_int((int)((wrapped_angle(pose.yaw) + PI) * (0.5 / PI) * set->heading_bins), set->heading_bins - 1);
    return state_bin_of((uint32_t)(uint64_t)(pose.x * bins_per_metre), (uint32_t)(uint64_t)(pose.y * bins_per_metre),
                        (uint32_t)heading);
}

static double cost_to_go_from(search *s, pose2d pose, const search_node *parent) {
    double cutoff = CUTOFF_FACTOR * parent->cost_to_go + CUTOFF_STEPS * s->map->step;
    pose2d centre = pose_ahead(pose, s->footprint_offset);
    return relief_heuristic_at(&s->heuristic, centre.x, centre.y, cutoff);
}

/* Queues a successor. If its primitive enters a closed block, the first shorter form that does not is queued. */
static void queue_successor(search *s, int parent_index, int first_primitive) {
    const search_node *parent = node_at(s, parent_index);
    for (int i = first_primitive; i != NO_PRIMITIVE; i = primitive_at(s->primitives, i)->shorter) {
        const motion_primitive *primitive = primitive_at(s->primitives, i);
        pose2d pose = pose_compose(parent->pose, primitive->displacement);
        pose2d centre = pose_ahead(pose, s->footprint_offset);
        if (!costmap_contains(s->map, pose.x, pose.y) || !costmap_contains(s->map, centre.x, centre.y)) continue;
        int level = max_int(closed_set_level(&s->closed, bin_at(s, pose, primitive->next_group)), primitive->level);
        if (level == LEVEL_COUNT) return;
        end_directions ends = {parent->direction, 0};
        double cost =
            parent->cost + relief_curve_cost(s->map, s->footprint_offset, parent->pose, &primitive->curve, ends);
        if (cost == INFINITY) continue;
        double priority = cost + heuristic_weight(s) * cost_to_go_from(s, pose, parent);
        if (priority == INFINITY) continue;
        push_candidate(s, level, (heap_entry){(float)priority, (float)cost, parent_index, i});
        return;
    }
}

static void expand_node(search *s, int index) {
    int group = node_at(s, index)->group;
    for (int i = s->primitives->groups[group].first; i < s->primitives->groups[group].end; i++)
        queue_successor(s, index, i);
}

/* Tries to complete `trial` with a curve to `to`. On entry its cost and its priority cover all but that curve.
 * Returns the curve's cost in free space. */
static double try_analytic_expansion(search *s, solution trial, double min_priority, pose2d to, int to_direction) {
    const search_node *node = node_at(s, trial.node);
    end_directions ends = {node->direction, to_direction};
    const motion_model *model = &s->map->model;
    bool ends_at_goal = !s->is_from_goal && trial.opposite_node == NO_NODE;
    double free_cost = ends_at_goal
                           ? relief_cheapest_goal_curve(&s->map->goal, model, node->pose, to, ends, &trial.curve)
                           : relief_cheapest_curve(model, node->pose, to, ends, &trial.curve);
    if (trial.cost + free_cost >= s->best.cost) {
        /* The best solution is at least as good as this one, so it may take this one's priority. */
        s->best.priority = min_double(s->best.priority, max_double(trial.priority + free_cost, min_priority));
        return free_cost;
    }
    double curve_cost = relief_curve_cost(s->map, s->footprint_offset, node->pose, &trial.curve, ends);
    trial.cost += curve_cost;
    trial.priority = min_double(max_double(trial.priority + curve_cost, min_priority), s->best.priority);
    if (trial.cost < s->best.cost && relief_curve_is_drivable(s->map, s->footprint_offset, node->pose, &trial.curve))
        s->best = trial;
    return free_cost;
}

/* Returns the non-holonomic heuristic, which knows the heading but no obstacles. Returns 0 if no curve was tried. */
static double try_to_reach_target(search *s, int index) {
    const search_node *node = node_at(s, index);
    double distance = pose_distance(node->pose, s->target);
    if (distance > ANALYTIC_RANGE * s->map->model.turning_radius) {
        s->analytic_credit += ANALYTIC_CREDIT_STEPS * s->map->step;
        if (s->analytic_credit < 0) return 0;
        s->analytic_credit = -distance;
    }
    /* The solution has its node's priority, plus what it costs beyond the heuristic. Costing less earns nothing. The
     * heuristic overestimates a straight line by up to 8%, and that gain would pay for driving over a rock. */
    solution trial = {.cost = node->cost,
                      .priority = node->cost + (heuristic_weight(s) - 1) * node->cost_to_go,
                      .node = index,
                      .opposite_node = NO_NODE};
    return try_analytic_expansion(s, trial, trial.priority + node->cost_to_go, s->target, s->target_direction);
}

/* A node in the goal region is a solution by itself. */
static void try_to_end_here(search *s, int index) {
    const search_node *node = node_at(s, index);
    if (s->is_from_goal || goal_is_exact(s->map) || !relief_goal_contains(&s->map->goal, node->pose)) return;
    pose2d centre = pose_ahead(node->pose, s->footprint_offset);
    double shortfall = pose_distance(node->pose, s->target);
    double cost = node->cost + SHORTFALL_COST * cost_factor_at(s->map, centre.x, centre.y) * shortfall;
    if (cost >= s->best.cost) return;
    s->best = (solution){
        .cost = cost, .priority = min_double(cost, s->best.priority), .node = index, .opposite_node = NO_NODE};
}

static int join_ancestor(const search *s, int index) {
    for (int i = 0; i < JOIN_PRIMITIVES && index > 0; i++)
        index = node_at(s, index)->parent;
    return index;
}

/* If the opposite search has been in the same coarse bin, a curve may join the two. */
static void try_to_join_searches(search *s, int index) {
    const search *opposite = s->opposite;
    const search_node *node = node_at(s, index);
    if (node_count(opposite) == 0) return;
    int headings = s->primitives->lattice_headings;
    int flipped_group = headings ? (node->group + headings / 2) % headings : 0;
    state_bin bin = bin_at(s, pose_flipped(node->pose), flipped_group);
    const closed_entry *entry = closed_set_find(&opposite->closed, bin.key);
    if (!entry->key || node->cost + node_at(opposite, entry->first_node)->cost >= s->best.cost) return;

    solution trial = {.node = join_ancestor(s, index), .opposite_node = join_ancestor(opposite, entry->first_node)};
    const search_node *other = node_at(opposite, trial.opposite_node);
    trial.cost = node_at(s, trial.node)->cost + other->cost;
    trial.priority = trial.cost;
    try_analytic_expansion(s, trial, 0, pose_flipped(other->pose), other->direction);
}

/* Closes a node and expands it. If the non-holonomic heuristic is the higher one, the node waits for that priority. */
static void add_node(search *s, search_node node, int level) {
    int index = (int)node_count(s);
    search_node *added = budget_append(s->budget, &s->nodes, sizeof *added);
    if (!added) return;
    *added = node;
    if (!relief_closed_set_insert(&s->closed, bin_at(s, node.pose, node.group), index, s->budget)) return;
    try_to_end_here(s, index);
    try_to_join_searches(s, index);
    double curve_heuristic = try_to_reach_target(s, index);
    if (curve_heuristic <= node.cost_to_go) {
        expand_node(s, index);
    } else {
        float priority = (float)(node.cost + heuristic_weight(s) * curve_heuristic);
        push_candidate(s, level, (heap_entry){priority, node.cost, index, NO_PRIMITIVE});
    }
}

/* Handles a successor that has left the open list of `list_level`. Its bins may have been taken while it waited. */
static void evaluate_successor(search *s, heap_entry c, int list_level) {
    const search_node *parent = node_at(s, c.node);
    const motion_primitive *primitive = primitive_at(s->primitives, c.move);
    pose2d pose = pose_compose(parent->pose, primitive->displacement);
    int level = closed_set_level(&s->closed, bin_at(s, pose, primitive->next_group));
    if (level == LEVEL_COUNT) return;
    if (level > list_level) {
        push_candidate(s, level, c);
    } else if (!relief_curve_is_drivable(s->map, s->footprint_offset, parent->pose, &primitive->curve)) {
        queue_successor(s, c.node, primitive->shorter);
    } else {
        search_node node = {.pose = pose,
                            .cost = c.cost,
                            .cost_to_go = (float)((c.priority - c.cost) / heuristic_weight(s)),
                            .parent = c.node,
                            .primitive = c.move,
                            .group = primitive->next_group,
                            .direction = arc_direction(primitive->curve.arcs[0])};
        add_node(s, node, list_level);
    }
}

void relief_searches_reset(search pair[2], const costmap *map, const primitive_set *primitives, int start_direction,
                           plan_budget *budget) {
    for (int end = START; end <= GOAL; end++) {
        search *s = &pair[end];
        s->map = map;
        s->primitives = primitives;
        s->budget = budget;
        s->opposite = &pair[!end];
        s->is_from_goal = end == GOAL;
        s->footprint_offset = s->is_from_goal ? -map->footprint_offset : map->footprint_offset;
        s->target = s->is_from_goal ? pose_flipped(map->ends[START]) : map->ends[GOAL];
        s->target_direction = s->is_from_goal ? start_direction : 0;
        s->nodes.size = 0;
        s->iterations = 0;
        s->analytic_credit = 0;
        s->best.cost = INFINITY;
        s->best.priority = INFINITY;
        for (int level = 0; level < LEVEL_COUNT; level++)
            s->open_lists[level].size = 0;
    }
}

static void add_root(search *s) {
    search_node root = {.pose = pose_flipped(s->opposite->target),
                        .parent = NO_NODE,
                        .primitive = NO_PRIMITIVE,
                        .group = s->primitives->root_groups[s->is_from_goal ? GOAL : START],
                        .direction = s->opposite->target_direction};
    if (!relief_heuristic_begin(&s->heuristic, s->map, pose_ahead(s->target, s->footprint_offset), s->budget)) return;
    if (!relief_closed_set_clear(&s->closed, s->budget)) return;
    pose2d centre = pose_ahead(root.pose, s->footprint_offset);
    root.cost_to_go = (float)relief_heuristic_at(&s->heuristic, centre.x, centre.y, INFINITY);
    if (root.cost_to_go < INFINITY) add_node(s, root, COARSE_LEVEL);
}

/* A solution is within the bound of weighted A* once it costs no more than the best priority of either search. */
static bool is_solved(const search *s) {
    if (!has_solution(s)) return false;
    if (s->best.priority <= heap_min_priority(&s->open_lists[COARSE_LEVEL])) return true;
    return s->opposite->iterations && s->best.cost <= heap_min_priority(&s->opposite->open_lists[COARSE_LEVEL]);
}

/* Returns the level that is due, or else the coarsest one that has a candidate. Returns LEVEL_COUNT if none has. */
static int choose_level(const search *s, size_t iteration) {
    int due = COARSE_LEVEL;
    if (iteration % MIDDLE_LEVEL_PERIOD == 0) due = MIDDLE_LEVEL;
    if (iteration % FINE_LEVEL_PERIOD == 0) due = FINE_LEVEL;
    if (s->open_lists[due].size) return due;
    int level = COARSE_LEVEL;
    while (level < LEVEL_COUNT && !s->open_lists[level].size)
        level++;
    return level;
}

search_state relief_search_iterate(search *s) {
    size_t iteration = s->iterations++;
    if (iteration == 0) {
        add_root(s);
        return SEARCH_RUNNING;
    }
    if (is_solved(s)) return SEARCH_SOLVED;
    int level = choose_level(s, iteration);
    if (level == LEVEL_COUNT) return SEARCH_EXHAUSTED;
    heap_entry c = heap_pop(&s->open_lists[level]);
    if (c.move == NO_PRIMITIVE)
        expand_node(s, c.node);
    else
        evaluate_successor(s, c, level);
    return SEARCH_RUNNING;
}
