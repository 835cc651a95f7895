/* Every Dubins or Reeds-Shepp curve is a turn, a middle part, and another turn. The two poses fix the circles of the
 * two turns. The distance between the circles gives the middle part, and their bearing then gives the turns.
 *
 * Lengths here are in turning radii. The first turn is always to the left, and mirroring the goal gives the other
 * curves. Comments name each family as Reeds and Shepp do: C is a turn, S is a straight, and | is a cusp. */
#include "plan/curves.h"

enum { RIGHT = -1, STRAIGHT, LEFT };
#define QUARTER_TURN (PI / 2)

typedef struct middle_part {
    double
        bearing; /* Of the last circle's centre from the first one's, relative to the heading at this part's start. */
    int count;
    struct {
        double curvature, length;
    } arcs[3];
} middle_part;

typedef struct curve_search {
    const motion_model *model;
    end_directions ends;
    int mirror;     /* 1, or -1 to exchange left and right. */
    int last_turn;  /* LEFT or RIGHT. */
    double bearing; /* Of the last circle's centre from the first one's. */
    double goal_yaw;
    double best_cost;
    curve *best;
} curve_search;

static inline void keep_if_cheapest(curve_search *search, const curve *whole) {
    double cost = 0;
    int previous = search->ends.before;
    for (int i = 0; i < whole->count; i++) {
        cost += free_space_cost(search->model, whole->arcs[i], previous);
        previous = arc_direction(whole->arcs[i]);
    }
    cost += direction_change_cost(search->model, previous, search->ends.after);
    if (cost < search->best_cost) {
        search->best_cost = cost;
        *search->best = *whole;
    }
}

/* Builds one whole curve and tries it. `direction` is -1 to reverse the middle part. */
static void try_curve(curve_search *search, double first_turn, const middle_part *middle, int direction,
                      double last_turn) {
    const motion_model *model = search->model;
    double radius = model->turning_radius;
    if ((fabs(first_turn) + fabs(last_turn)) * radius >= search->best_cost) return;

    double curvature = search->mirror / radius;
    curve whole;
    whole.count = 0;
    curve_append(&whole, curvature, first_turn * radius);
    for (int i = 0; i < middle->count; i++)
        curve_append(&whole, middle->arcs[i].curvature * curvature, direction * middle->arcs[i].length * radius);
    curve_append(&whole, search->last_turn * curvature, last_turn * radius);
    keep_if_cheapest(search, &whole);
}

/* Tries a middle part forwards and backwards. In a Dubins curve the two turns keep its direction. In a Reeds-Shepp
 * curve they take the shorter way round their circles. */
static void try_middle(curve_search *search, middle_part middle, bool is_dubins) {
    bool can_reverse = search->model->can_reverse;
    double middle_turn = 0;
    for (int i = 0; i < middle.count; i++)
        middle_turn += middle.arcs[i].curvature * middle.arcs[i].length;
    for (int direction = 1; direction >= (can_reverse ? -1 : 1); direction -= 2) {
        double first = search->bearing - (direction > 0 ? middle.bearing : PI - middle.bearing);
        double last = search->last_turn * (search->goal_yaw - first - direction * middle_turn);
        if (is_dubins)
            try_curve(search, direction * positive_angle(direction * first), &middle, direction,
                      direction * positive_angle(direction * last));
        if (can_reverse) try_curve(search, wrapped_angle(first), &middle, direction, wrapped_angle(last));
    }
}

/* The length of the inner tangent of two unit circles whose centres are `distance` apart. */
static double inner_tangent(double distance) { return sqrt(max_double(distance * distance - 4, 0)); }

static void try_curves_ending_left(curve_search *search, double distance) {
    bool can_reverse = search->model->can_reverse;
    /* CSC along the outer tangent. */
    try_middle(search, (middle_part){0, 1, {{STRAIGHT, distance}}}, true);
    if (distance <= 4) {
        /* CCC, where a third circle touches both. */
        double half = asin(distance / 4);
        try_middle(search, (middle_part){half - PI, 1, {{RIGHT, 2 * (PI - half)}}}, true);
        if (can_reverse) try_middle(search, (middle_part){-half, 1, {{RIGHT, 2 * half}}}, false);
    }
    double tangent = inner_tangent(distance);
    if (!can_reverse || tangent < 2) return;
    /* C|CSC and CSC|C. */
    double angle = atan(2 / tangent);
    try_middle(search, (middle_part){angle - QUARTER_TURN, 2, {{RIGHT, QUARTER_TURN}, {STRAIGHT, tangent - 2}}}, false);
    try_middle(search, (middle_part){-angle, 2, {{STRAIGHT, tangent - 2}, {RIGHT, QUARTER_TURN}}}, false);
}

static void try_curves_ending_right(curve_search *search, double distance) {
    double tangent = inner_tangent(distance);
    double angle = atan2(2, tangent);
    /* CSC along the inner tangent. */
    if (distance >= 2 - EPSILON) try_middle(search, (middle_part){-angle, 1, {{STRAIGHT, tangent}}}, true);
    if (!search->model->can_reverse) return;
    if (distance <= 2) {
        /* CC|CC. */
        double u = acos((2 + distance) / 4);
        try_middle(search, (middle_part){-QUARTER_TURN - u, 2, {{RIGHT, u}, {LEFT, -u}}}, false);
        return;
    }
    /* C|CSC and CSC|C. */
    try_middle(search, (middle_part){-QUARTER_TURN, 2, {{RIGHT, QUARTER_TURN}, {STRAIGHT, distance - 2}}}, false);
    try_middle(search, (middle_part){0, 2, {{STRAIGHT, distance - 2}, {LEFT, QUARTER_TURN}}}, false);
    if (tangent >= 4) {
        /* C|CSC|C. */
        middle_part middle = {
            angle - QUARTER_TURN, 3, {{RIGHT, QUARTER_TURN}, {STRAIGHT, tangent - 4}, {LEFT, QUARTER_TURN}}};
        try_middle(search, middle, false);
    } else {
        /* C|CC|C. */
        double cosine = (20 - distance * distance) / 16;
        double u = acos(cosine);
        try_middle(search, (middle_part){atan2(cosine - 2, sin(u)), 2, {{RIGHT, u}, {LEFT, u}}}, false);
    }
}

static void append_spin(curve *c, double angle, double radius) {
    angle = wrapped_angle(angle);
    if (fabs(angle) > EPSILON) c->arcs[c->count++] = spin_by(angle, radius);
}

/* A spin to face the goal, or to face away from it, then a straight, and then a spin to the goal's yaw. */
static void try_spins(curve_search *search, pose2d goal) {
    double radius = search->model->turning_radius;
    double distance = sqrt(goal.x * goal.x + goal.y * goal.y);
    for (int direction = 1; direction >= (search->model->can_reverse ? -1 : 1); direction -= 2) {
        double bearing = distance > EPSILON ? atan2(direction * goal.y, direction * goal.x) : 0;
        curve whole = {0};
        append_spin(&whole, bearing, radius);
        curve_append(&whole, 0, direction * distance);
        append_spin(&whole, goal.yaw - bearing, radius);
        keep_if_cheapest(search, &whole);
    }
}

double relief_cheapest_curve(const motion_model *model, pose2d from, pose2d to, end_directions ends, curve *cheapest) {
    pose2d goal = pose_relative(from, to);
    curve_search search = {.model = model, .ends = ends, .best_cost = INFINITY, .best = cheapest};
    cheapest->count = 0;
    if (model->can_spin) try_spins(&search, goal);
    for (search.mirror = 1; search.mirror >= -1; search.mirror -= 2)
        for (search.last_turn = LEFT; search.last_turn >= RIGHT; search.last_turn -= 2) {
            /* This is the centre of the last circle, relative to that of the first. */
            double x = goal.x / model->turning_radius - search.last_turn * search.mirror * goal.sin_yaw;
            double y = search.mirror * goal.y / model->turning_radius + search.last_turn * goal.cos_yaw - 1;
            double distance = sqrt(x * x + y * y);
            search.bearing = distance > EPSILON ? atan2(y, x) : 0;
            search.goal_yaw = search.mirror * goal.yaw;
            if (search.last_turn == LEFT)
                try_curves_ending_left(&search, distance);
            else
                try_curves_ending_right(&search, distance);
        }
    return search.best_cost;
}
