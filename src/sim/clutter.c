#include "sim/clutter.h"

#include "base/random.h"

#define BLOCKS_A_SQUARE_METRE 0.042
#define LANE 1.5   /* metres cleared on each side of the route */
#define INSET 10.0 /* of the start and the goal */
#define STRIDE 0.1

static void paint(const relief_grid *grid, uint8_t *costs, double x, double y, double dx, double dy, bool is_disc) {
    double cell = grid->resolution;
    for (int row = max_int((int)lround((y - dy) / cell), 0); row < min_int((int)lround((y + dy) / cell), grid->height);
         row++) {
        double up = (row + 0.5) * cell - y, half = is_disc ? sqrt(max_double(dx * dx - up * up, 0)) : dx;
        int first = max_int((int)lround((x - half) / cell), 0),
            end = min_int((int)lround((x + half) / cell), grid->width);
        if (first < end)
            memset(costs + (size_t)row * grid->width + first, is_disc ? 0 : RELIEF_COST_LETHAL, end - first);
    }
}

sim_clutter sim_make_clutter(uint64_t seed, double size, double resolution, uint8_t *costs) {
    int cells = (int)lround(size / resolution);
    sim_clutter made = {.terrain.cost = {memset(costs, 0, (size_t)cells * cells), cells, cells, resolution, {0, 0}}};
    uint64_t key = random_key(seed, 0);
    uint32_t drawn = 0;
    for (int block = 0; block < BLOCKS_A_SQUARE_METRE * size * size; block++, drawn += 5) {
        double half[2] = {random_within(key, drawn, 0.15f, 1.2f), random_within(key, drawn + 1, 0.15f, 1.2f)};
        uint32_t stretched = random_below(key, drawn + 2, 8);
        if (stretched < 2) half[stretched] *= 5;
        paint(&made.terrain.cost, costs, size * random_uniform(key, drawn + 3), size * random_uniform(key, drawn + 4),
              half[0], half[1], false);
    }

    /* The route swings to either side of the bearing to the far corner. */
    relief_placement at = made.request.start = (relief_placement){INSET, INSET, random_within(key, drawn++, 0, 1.5f)};
    double most_turn = STRIDE / (1.4 * relief_plan_default_config().robot.turning_radius), swing = 0;
    for (int i = 0; hypot(size - INSET - at.x, size - INSET - at.y) > INSET; i++, made.route_length += STRIDE) {
        paint(&made.terrain.cost, costs, at.x, at.y, LANE, LANE, true);
        if (i % 80 == 0) swing = random_within(key, drawn++, -1, 1);
        double wanted = atan2(size - INSET - at.y, size - INSET - at.x) + swing;
        at.yaw += clamp_double(wanted - at.yaw, -most_turn, most_turn);
        at.x += STRIDE * cos(at.yaw), at.y += STRIDE * sin(at.yaw);
    }
    paint(&made.terrain.cost, costs, at.x, at.y, LANE, LANE, true);
    made.request.goal = at;
    return made;
}
