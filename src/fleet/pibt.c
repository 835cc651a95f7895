/* PIBT for discs: the candidate moves, their order, and the recursion that pushes other robots. */
#include "fleet/pibt.h"

#include "fleet/voronoi_cell.h"

enum {
    DIRECTIONS = 12,    /* candidate moves, 30 degrees apart */
    MAX_PUSH_DEPTH = 48 /* robots in one chain of pushes; this bounds the recursion */
};

#define MOVE_LENGTH 1.0 /* radii; a move must be long enough to clear another robot's path */

/* These five are fractions of a full move. */
#define MIN_MOVE 0.5          /* a move that the walls cut down to this is of no use */
#define MIN_ADVANCE (-0.3)    /* a robot may lose this much along its route, which allows a move straight sideways */
#define MIN_RETREAT 0.001     /* a robot that is pushed between walls must move away from its pusher */
#define SIDESTEP (-0.001)     /* elsewhere it may also move at a right angle to the push, however that rounds */
#define RIGHT_HAND_BIAS 0.001 /* breaks ties between directions, so that all robots prefer their right */

/* A pushed robot mainly wants to move sideways. Moving away from its pusher, and along its own route, count half. */
#define SECONDARY_WEIGHT 0.5

/* Robots that already touch conflict only if they come nearer than this fraction of their distance. */
#define CONFLICT_FRACTION 0.99999

typedef struct candidate_move {
    vec2 move;
    double score;
} candidate_move;

/* What a robot wants from its move. */
typedef struct preference {
    double length;      /* metres, of a full move */
    vec2 forward;       /* the direction of the first candidate */
    double min_forward; /* the fraction of a full move that a candidate must make in that direction */
    vec2 best;          /* a candidate's score is its dot product with this */
    bool is_confined;   /* it is pushed, and the walls leave it no room to step aside */
} preference;

close_neighbours relief_pibt_close_neighbours(const relief_fleet *fleet, const robot *self) {
    close_neighbours close = {.count = 0};
    neighbours others = neighbours_of(fleet, self);
    for (size_t i = 0; i < others.count && close.count < MAX_CLOSE_NEIGHBOURS; i++) {
        const body *other = others.list[i];
        double reach = (1 + MOVE_LENGTH) * (self->body.radius + other->radius);
        if (distance_between(other->position, self->body.position) < reach)
            close.robots[close.count++] = robot_of(fleet, other);
    }
    return close;
}

/* True if the two robots would touch while they make these moves at the same time. */
static bool moves_conflict(const robot *first, vec2 first_move, const robot *second, vec2 second_move) {
    vec2 offset = minus(second->body.position, first->body.position);
    segment relative_path = {offset, plus(offset, minus(second_move, first_move))};
    double closest = norm(point_to_segment((vec2){0, 0}, relative_path));
    double touching = min_double(first->body.radius + second->body.radius + 2 * SAFETY_GAP, norm(offset));
    return closest < CONFLICT_FRACTION * touching;
}

/* The direction in which a robot can leave its pusher's lane. It is zero if the walls leave no room on either side. */
static vec2 direction_out_of_lane(const relief_fleet *fleet, const robot *self, const robot *pusher) {
    vec2 left = left_normal(normalised(record_of(fleet, pusher)->move));
    double offset = dot(left, minus(self->body.position, pusher->body.position));
    double half_lane = self->body.radius + pusher->body.radius;
    int nearer_side = offset < -SAFETY_GAP ? -1 : 1;
    const int sides[2] = {nearer_side, -nearer_side};
    for (int i = 0; i < 2; i++) {
        vec2 outside = plus_scaled(self->body.position, left, sides[i] * half_lane - offset);
        if (relief_obstacles_clearance(&fleet->obstacles, outside, NULL) >= self->body.radius)
            return scaled(left, sides[i]);
    }
    return (vec2){0, 0};
}

/* A robot that is not pushed wants to follow its route. One that is pushed wants to leave its pusher's lane.
 * In a row of robots that touch, every retreat pushes the next robot, and only a step straight sideways is free.
 * Without that step, a closed ring of robots would hold itself up like an arch. */
static preference preference_of(const relief_fleet *fleet, const robot *self, const robot *pusher) {
    double length = MOVE_LENGTH * self->body.radius;
    vec2 along_route = normalised(minus(self->waypoint, self->body.position));
    if (!pusher)
        return (preference){.length = min_double(length, remaining_route(self)),
                            .forward = along_route,
                            .min_forward = MIN_ADVANCE,
                            .best = along_route};

    vec2 aside = direction_out_of_lane(fleet, self, pusher);
    vec2 away = normalised(minus(self->body.position, pusher->body.position));
    bool is_confined = norm2(aside) == 0;
    double route_weight = self->body.state == RELIEF_FLEET_ARRIVED || is_confined ? 0 : SECONDARY_WEIGHT;
    return (preference){.length = length,
                        .forward = away,
                        .min_forward = is_confined ? MIN_RETREAT : SIDESTEP,
                        .best = plus_scaled(plus_scaled(aside, away, SECONDARY_WEIGHT), along_route, route_weight),
                        .is_confined = is_confined};
}

/* Inserts into a list that is sorted by falling score. */
static void insert_sorted(candidate_move *list, int count, candidate_move next) {
    int at = count;
    for (; at > 0 && list[at - 1].score < next.score; at--)
        list[at] = list[at - 1];
    list[at] = next;
}

/* Lists the moves that the walls allow, with the best first, and returns how many there are. */
static int list_candidates(const relief_fleet *fleet, const robot *self, const robot *pusher,
                           candidate_move list[DIRECTIONS]) {
    preference wanted = preference_of(fleet, self, pusher);
    body at_rest = {.position = self->body.position, .radius = self->body.radius};
    voronoi_cell walls;
    relief_voronoi_cell_build(&walls, &at_rest, wanted.length, (neighbours){0}, &fleet->obstacles, fleet->config.dt);

    int count = 0;
    vec2 heading = wanted.forward;
    for (int i = 0; i < DIRECTIONS; i++) {
        vec2 move = relief_voronoi_cell_project(&walls, scaled(heading, wanted.length));
        heading = plus_scaled(scaled(heading, sqrt(3) / 2), left_normal(heading), -0.5); /* 30 degrees to the right */
        if (norm(move) <= MIN_MOVE * wanted.length) continue;
        if (dot(move, wanted.forward) < wanted.min_forward * wanted.length) continue;
        double score = dot(move, wanted.best) - RIGHT_HAND_BIAS * i * wanted.length;
        /* A line of robots that is pushed along a passage jams against the walls unless it keeps to the middle. */
        if (wanted.is_confined)
            score += relief_obstacles_clearance(&fleet->obstacles, plus(self->body.position, move), NULL);
        insert_sorted(list, count, (candidate_move){move, score});
        count++;
    }
    return count;
}

static bool choose_move(relief_fleet *fleet, robot *self, const robot *pusher, int depth);

/* The move in the robot's record must not conflict with a move that is already chosen, except its pusher's. Each other
 * robot that is in its way is pushed, and must find a move of its own. */
static bool try_move(relief_fleet *fleet, robot *self, const robot *pusher, const close_neighbours *close, int depth) {
    vec2 move = record_of(fleet, self)->move;
    for (int i = 0; i < close->count; i++) {
        robot *other = close->robots[i];
        if (other == pusher || !has_planned(fleet, other)) continue;
        if (moves_conflict(self, move, other, record_of(fleet, other)->move)) return false;
    }
    for (int i = 0; i < close->count; i++) {
        robot *other = close->robots[i];
        if (has_planned(fleet, other) || !moves_conflict(self, move, other, (vec2){0, 0})) continue;
        if (depth == MAX_PUSH_DEPTH || !choose_move(fleet, other, self, depth + 1)) return false;
    }
    return true;
}

/* Returns false if no candidate works. The robot then stays where it is. */
static bool choose_move(relief_fleet *fleet, robot *self, const robot *pusher, int depth) {
    deadlock_record *record = record_of(fleet, self);
    record->planned_step = current_step(fleet);
    fleet->deadlock.planned[fleet->deadlock.planned_count++] = self;
    close_neighbours close = relief_pibt_close_neighbours(fleet, self);
    candidate_move candidates[DIRECTIONS];
    int count = list_candidates(fleet, self, pusher, candidates);
    for (int i = 0; i < count; i++) {
        record->move = candidates[i].move;
        if (try_move(fleet, self, pusher, &close, depth)) {
            self->is_waiting = pusher != NULL;
            return true;
        }
    }
    record->move = (vec2){0, 0};
    self->is_waiting = true;
    return false;
}

void relief_pibt_plan(relief_fleet *fleet, robot *self) { choose_move(fleet, self, NULL, 0); }
