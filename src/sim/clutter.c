#include "sim/clutter.h"

#include "base/random.h"

#define BLOCKS_PER_SQUARE_METRE 0.042
#define MIN_HALF_SIDE 0.15f /* metres */
#define MAX_HALF_SIDE 1.2f  /* metres */
#define WALL_STRETCH 5      /* A quarter of the blocks are made this much longer along x or y. */
#define LANE_RADIUS 1.5     /* metres that are cleared around the route; the default robot fits with its margin */
#define INSET 10.0          /* metres from the edges to the start, and to the point that the route aims at */
#define ROUTE_STEP 0.1      /* metres */
#define TURN_RADIUS_FACTOR                                                                                             \
    1.4 /* The route turns less tightly than the robot can, so that a planner has some slack.                          \
         */
enum { DRAWS_PER_BLOCK = 5, STEPS_PER_SWERVE = 80 };

typedef struct painter {
    uint8_t *costs;
    int cells; /* along a side */
    double resolution;
} painter;

static int nearest_edge(const painter *p, double metres) {
    return clamp_int((int)lround(metres / p->resolution), 0, p->cells);
}

static void paint_row(const painter *p, int row, double x, double half_width, uint8_t cost) {
    int first = nearest_edge(p, x - half_width);
    int end = nearest_edge(p, x + half_width);
    if (first < end) memset(p->costs + (size_t)row * p->cells + first, cost, end - first);
}

static void add_block(const painter *p, uint64_t key, uint32_t draw, double size) {
    double half[2] = {random_within(key, draw, MIN_HALF_SIDE, MAX_HALF_SIDE),
                      random_within(key, draw + 1, MIN_HALF_SIDE, MAX_HALF_SIDE)};
    uint32_t long_axis = random_below(key, draw + 2, 8);
    if (long_axis < 2) half[long_axis] *= WALL_STRETCH;
    double x = size * random_uniform(key, draw + 3);
    double y = size * random_uniform(key, draw + 4);
    int end = nearest_edge(p, y + half[1]);
    for (int row = nearest_edge(p, y - half[1]); row < end; row++)
        paint_row(p, row, x, half[0], RELIEF_COST_LETHAL);
}

static void clear_around(const painter *p, relief_placement at) {
    int end = nearest_edge(p, at.y + LANE_RADIUS);
    for (int row = nearest_edge(p, at.y - LANE_RADIUS); row < end; row++) {
        double dy = (row + 0.5) * p->resolution - at.y;
        paint_row(p, row, at.x, sqrt(max_double(LANE_RADIUS * LANE_RADIUS - dy * dy, 0)), 0);
    }
}

/* The route heads for the far corner, and swerves by up to a radian to either side. */
static void clear_route(const painter *p, uint64_t key, uint32_t draw, double size, sim_clutter *problem) {
    relief_placement at = {INSET, INSET, random_within(key, draw, 0, 1.5f)};
    problem->request.start = at;
    double corner = size - INSET;
    double max_turn = ROUTE_STEP / (TURN_RADIUS_FACTOR * relief_plan_default_config().robot.turning_radius);
    for (uint32_t step = 0; hypot(corner - at.x, corner - at.y) > INSET; step++) {
        clear_around(p, at);
        double swerve = random_within(key, draw + 1 + step / STEPS_PER_SWERVE, -1, 1);
        double wanted_yaw = atan2(corner - at.y, corner - at.x) + swerve;
        at.yaw += clamp_double(wanted_yaw - at.yaw, -max_turn, max_turn);
        at.x += ROUTE_STEP * cos(at.yaw);
        at.y += ROUTE_STEP * sin(at.yaw);
        problem->route_length += ROUTE_STEP;
    }
    clear_around(p, at);
    problem->request.goal = at;
}

sim_clutter sim_make_clutter(uint64_t seed, double size, double resolution, uint8_t *costs) {
    int cells = (int)lround(size / resolution);
    memset(costs, 0, (size_t)cells * cells);
    painter p = {costs, cells, resolution};
    uint64_t key = random_key(seed, 0);
    uint32_t draw = 0;
    for (int block = 0; block < BLOCKS_PER_SQUARE_METRE * size * size; block++) {
        add_block(&p, key, draw, size);
        draw += DRAWS_PER_BLOCK;
    }
    sim_clutter problem = {.terrain.cost = {costs, cells, cells, resolution, {0, 0}}};
    clear_route(&p, key, draw, size, &problem);
    return problem;
}
