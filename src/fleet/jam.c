/* Clears jams by priority inheritance with backtracking (PIBT), for discs of any size.
 *
 * Robots choose in order of rank, each from a ring of moves about its route. One that is in the way of a move chooses
 * at once, in the chooser's name, and must get clear; if it cannot, the chooser tries its next move.
 * What comes of it is a wish for each robot, which its cell then makes safe. */
#include "fleet/jam.h"

#include <stdlib.h>

#include "fleet/cell.h"

enum { MOVES = 12, DEEPEST = 48, MOST_NEAR = 24 };

/* In radii: how far ahead a move is tried. */
#define STRIDE 1.0

/* In units of patience. */
#define FADING 0.2f     /* what news of progress ages by, from one robot to the next */
#define LONGEST_WAIT 8  /* even in a queue that moves */
#define BEFORE_SWAP 2   /* of pushing in vain */
#define LONGEST_TURN 30 /* after which the others get theirs */

relief_status relief_fleet_jam_create(size_t count, jam **j, relief_error *error) {
    if (!(*j = calloc(1, sizeof **j))) return OUT_OF_MEMORY(error);
    (*j)->parts = calloc(count, sizeof(jam_part));
    (*j)->listed = calloc(count, sizeof(robot *));
    (*j)->chosen = calloc(count, sizeof(robot *));
    return (*j)->parts && (*j)->listed && (*j)->chosen ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void relief_fleet_jam_destroy(jam *j) {
    if (j) free(j->parts), free(j->listed), free(j->chosen);
    free(j);
}

static bool has_chosen(const relief_fleet *f, const robot *r) { return part_of(f, r)->chosen_at == f->steps + 1; }
static neighbours around(const relief_fleet *f, const robot *r) { return neighbours_of(f, (size_t)(r - f->robots)); }

typedef struct huddle {
    robot *robots[MOST_NEAR];
    int count;
} huddle;

/* The robots that a stride of each could bring it into contact with. */
static huddle huddle_around(const relief_fleet *f, const robot *r) {
    huddle near = {.count = 0};
    neighbours others = around(f, r);
    for (size_t i = 0; i < others.count && near.count < MOST_NEAR; i++)
        if (between(others.list[i]->at, r->body.at) < (1 + STRIDE) * (r->body.radius + others.list[i]->radius))
            near.robots[near.count++] = &f->robots[number_of(f, others.list[i])];
    return near;
}

static bool clash(const robot *a, vec a_move, const robot *b, vec b_move) {
    vec apart = minus(b->body.at, a->body.at);
    double closest = norm(towards_segment((vec){0, 0}, (segment){apart, plus(apart, minus(b_move, a_move))}));
    double touching = min_double(a->body.radius + b->body.radius + 2 * SKIN, norm(apart));
    return closest < 0.99999 * touching;
}

typedef struct option {
    vec move;
    double merit;
} option;

/* The direction in which it can leave the lane of the robot that pushes it; zero where the walls leave no room. */
static vec way_aside(const relief_fleet *f, const robot *r, const robot *pusher) {
    vec left = turned_left(unit(part_of(f, pusher)->move));
    double offset = dot(left, minus(r->body.at, pusher->body.at)), width = r->body.radius + pusher->body.radius;
    for (int tries = 0, side = offset < -SKIN ? -1 : 1; tries < 2; tries++, side = -side) {
        vec place = along(r->body.at, left, side * width - offset);
        if (relief_fleet_obstacles_clearance(&f->obstacles, place, NULL) >= r->body.radius) return times(left, side);
    }
    return (vec){0, 0};
}

/* Lists its moves, the best first: along its route, or out of the lane of the robot that pushes it. */
static int list_options(const relief_fleet *f, const robot *r, const robot *pusher, option options[MOVES]) {
    double stride = STRIDE * r->body.radius;
    vec to_aim = minus(r->aim, r->body.at), ahead = unit(to_aim), liked = ahead;
    bool is_hemmed_in = false;
    if (pusher) {
        vec aside = way_aside(f, r, pusher), away = unit(minus(r->body.at, pusher->body.at));
        is_hemmed_in = norm2(aside) == 0;
        liked = along(along(aside, away, 0.5), ahead, r->body.state == RELIEF_FLEET_ARRIVED || is_hemmed_in ? 0 : 0.5);
        ahead = away;
    } else {
        stride = min_double(stride, norm(to_aim) + r->beyond);
    }
    cell walls;
    relief_fleet_cell_bound(&walls, &(body){.at = r->body.at, .radius = r->body.radius}, stride, (neighbours){0},
                            &f->obstacles, f->config.dt);
    int count = 0;
    vec heading = ahead;
    for (int i = 0; i < MOVES; i++) {
        /* Of two that are as good, the one to the right comes first. */
        vec move = relief_fleet_cell_project(&walls, times(heading, stride));
        option next = {move, dot(move, liked) - 0.001 * i * stride};
        /* A train that is pushed along a passage wedges unless it keeps to the middle. */
        if (is_hemmed_in) next.merit += relief_fleet_obstacles_clearance(&f->obstacles, plus(r->body.at, move), NULL);
        heading = along(times(heading, sqrt(3) / 2), turned_left(heading), -0.5);
        if (norm(move) <= stride / 2 || dot(move, ahead) < (pusher ? 0.001 : -0.3) * stride) continue;
        int at = count++;
        for (; at && options[at - 1].merit < next.merit; at--)
            options[at] = options[at - 1];
        options[at] = next;
    }
    return count;
}

static bool choose(relief_fleet *f, robot *r, const robot *pusher, int depth);

static bool try_move(relief_fleet *f, robot *r, const robot *pusher, const huddle *near, int depth) {
    vec move = part_of(f, r)->move;
    for (int i = 0; i < near->count; i++) {
        robot *other = near->robots[i];
        if (has_chosen(f, other) && clash(r, move, other, part_of(f, other)->move) && other != pusher) return false;
    }
    for (int i = 0; i < near->count; i++) {
        robot *other = near->robots[i];
        if (has_chosen(f, other) || !clash(r, move, other, (vec){0, 0})) continue;
        if (depth == DEEPEST || !choose(f, other, r, depth + 1)) return false;
    }
    return true;
}

static bool choose(relief_fleet *f, robot *r, const robot *pusher, int depth) {
    jam_part *mine = part_of(f, r);
    mine->chosen_at = f->steps + 1;
    f->jam->chosen[f->jam->chosen_count++] = r;
    huddle near = huddle_around(f, r);
    option options[MOVES];
    for (int i = 0, count = list_options(f, r, pusher, options); i < count; i++) {
        mine->move = options[i].move;
        if (try_move(f, r, pusher, &near, depth)) return r->yields = pusher != NULL, true;
    }
    mine->move = (vec){0, 0};
    r->yields = true;
    return false;
}

/* Whoever has been without a turn the longest goes first, so one that was nudged off its goal does not push back.
 * The robots of a swap rank together, behind their leader. */
static int by_rank(const void *first, const void *second, void *fleet) {
    const robot *a = *(robot *const *)first, *b = *(robot *const *)second;
    const robot *a_leader = a->role ? part_of(fleet, a)->leader : a,
                *b_leader = b->role ? part_of(fleet, b)->leader : b;
    if (a_leader != b_leader)
        a = a_leader, b = b_leader;
    else if (a == a_leader || b == b_leader)
        return (b == b_leader) - (a == a_leader);
    if (a->served_at != b->served_at) return a->served_at < b->served_at ? -1 : 1;
    if (a->body.priority != b->body.priority) return a->body.priority < b->body.priority ? -1 : 1;
    return (a > b) - (a < b);
}

/* A queue that moves is no jam, so news of anyone's progress spreads through a crowd. */
static bool has_waited_enough(relief_fleet *f, const robot *r) {
    float quiet = r->stalled;
    neighbours others = around(f, r);
    for (size_t i = 0; i < others.count; i++) {
        const robot *other = &f->robots[number_of(f, others.list[i])];
        if (other->body.state == RELIEF_FLEET_ARRIVED) continue;
        quiet = min_float(quiet, (other->stalled < 1 ? other->stalled : part_of(f, other)->quiet) + FADING);
    }
    part_of(f, r)->quiet = quiet;
    return quiet >= 1 || r->stalled >= LONGEST_WAIT;
}

static bool insists(relief_fleet *f, robot *r) {
    if (r->role) return relief_fleet_swap_advance(f, r), r->role != NO_ROLE && r->role != HOLDING;
    if (r->stalled >= 1 && !r->is_stuck && has_waited_enough(f, r)) {
        jam_part *mine = part_of(f, r);
        r->is_stuck = true;
        /* Two that must change places each get home by pushing the other off, time and again. */
        mine->setbacks += r->served_at != 0;
        mine->swaps_at = mine->setbacks >= 2 ? 0 : r->stalled + BEFORE_SWAP;
    }
    if (r->stalled >= LONGEST_TURN) {
        r->served_at = f->steps + 1;
        part_of(f, r)->swaps_at = r->stalled = 1;
    }
    return r->is_stuck;
}

static void enlist(relief_fleet *f, robot *r) {
    bool is_idle = r->role ? r->role == HOLDING : r->body.state == RELIEF_FLEET_ARRIVED;
    if (is_idle || part_of(f, r)->listed_at == f->steps + 1) return;
    part_of(f, r)->listed_at = f->steps + 1;
    f->jam->listed[f->jam->listed_count++] = r;
}

static void list_by_rank(relief_fleet *f) {
    f->jam->listed_count = 0;
    for (robot *r = f->robots; r < f->robots + f->count; r++) {
        if (!insists(f, r)) continue;
        /* Its neighbours take part too, or it would push back whoever has just got past it. */
        huddle near = huddle_around(f, r);
        enlist(f, r);
        for (int i = 0; i < near.count; i++)
            enlist(f, near.robots[i]);
    }
    qsort_r(f->jam->listed, f->jam->listed_count, sizeof(robot *), by_rank, f);
}

relief_status relief_fleet_jam_clear(relief_fleet *f, relief_error *error) {
    jam *j = f->jam;
    list_by_rank(f);
    j->chosen_count = 0;
    for (size_t i = 0; i < j->listed_count; i++) {
        robot *r = j->listed[i];
        if (has_chosen(f, r)) continue;
        size_t pushed = j->chosen_count + 1;
        choose(f, r, NULL, 0);
        if (r->is_stuck && !r->role && r->stalled >= part_of(f, r)->swaps_at)
            TRY(relief_fleet_swap_begin(f, r, j->chosen + pushed, j->chosen_count - pushed, error));
    }
    for (size_t i = 0; i < j->chosen_count; i++) {
        robot *r = j->chosen[i];
        double speed = r->yields ? r->max_speed : norm(relief_fleet_routes_pull(r, f->config.dt));
        vec wish = times(unit(part_of(f, r)->move), speed);
        r->next = relief_fleet_cell_steer(r, wish, around(f, r), &f->obstacles, f->config.dt);
        r->yields |= is_held_up(r);
    }
    f->jam_moves += j->chosen_count;
    return RELIEF_OK;
}
