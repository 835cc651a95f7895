#include "sim/control_scene.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/random.h"

#define LETHAL_HEIGHT 0.2     /* metres; the default robot's largest step */
#define PATH_SPACING 0.1      /* metres between poses */
#define PATH_START (-14)      /* x in metres */
#define FULLY_SEEN_WITHIN 5   /* metres to each side of the x axis */
#define UNKNOWN_PER_METRE 0.1 /* Beyond that, the chance of an unknown cell grows at this rate. */

static void mark_box(const sim_world *world, const sim_box *box, const relief_grid *grid, uint8_t *costs) {
    relief_placement centre = sim_box_centre(box, 0);
    double fraction = (box->max[2] - sim_ground(world, centre.x, centre.y)) / LETHAL_HEIGHT;
    uint8_t cost = box->is_pit || fraction >= 1 ? RELIEF_COST_LETHAL : (uint8_t)(fraction * RELIEF_COST_MAX_GRADED);
    int first[2];
    int last[2];
    for (int k = 0; k < 2; k++) {
        first[k] = max_int((int)floor((box->min[k] - grid->origin[k]) / grid->resolution), 0);
        last[k] = min_int((int)floor((box->max[k] - grid->origin[k]) / grid->resolution), grid->width - 1);
    }
    for (int y = first[1]; y <= last[1]; y++)
        for (int x = first[0]; x <= last[0]; x++)
            costs[y * grid->width + x] = (uint8_t)max_int(costs[y * grid->width + x], cost);
}

relief_status sim_true_terrain(const sim_world *world, int cells, double resolution, relief_terrain *terrain,
                               relief_error *error) {
    size_t count = (size_t)cells * cells;
    /* One block holds the two planes of normals, and then the costs. */
    float *normals = calloc(count, 2 * sizeof(float) + 1);
    if (!normals) return OUT_OF_MEMORY(error);
    uint8_t *costs = (uint8_t *)(normals + 2 * count);
    double corner = -0.5 * cells * resolution;
    double half = resolution / 2;
    *terrain = (relief_terrain){{costs, cells, cells, resolution, {corner, corner}}, normals, normals + count};
    for (int row = 0; row < cells; row++)
        for (int column = 0; column < cells; column++) {
            int i = row * cells + column;
            double x = corner + column * resolution + half;
            double y = corner + row * resolution + half;
            vector normal = vector_of(sim_ground(world, x - half, y) - sim_ground(world, x + half, y),
                                      sim_ground(world, x, y - half) - sim_ground(world, x, y + half), resolution);
            normals[i] = (float)(normal.x / length_of(normal));
            normals[count + i] = (float)(normal.y / length_of(normal));
        }
    for (int k = 0; k < world->box_count; k++)
        mark_box(world, &world->boxes[k], &terrain->cost, costs);
    return RELIEF_OK;
}

void sim_free_terrain(relief_terrain *terrain) {
    free((void *)terrain->normal_x);
    *terrain = (relief_terrain){0};
}

static double path_y(double x) { return 1.2 * sim_wave(x / 25); }

relief_status sim_make_control_scene(uint64_t seed, int cells, double resolution, sim_control_scene *scene,
                                     relief_error *error) {
    uint64_t key = random_key(seed, 0);
    uint64_t unknown_key = random_key(seed, 1);
    scene->world = (sim_world){.grade = {0.05, 0.08}, .swell = 0.2};
    /* The first rock lies on the path. The others alternate between its sides, and every fourth one is drivable. */
    for (uint32_t i = 0; i < SIM_MAX_BOXES; i++) {
        double x = i == 0 ? -5 : random_within(key, 2 * i, -20, 20);
        double offset = i == 0 ? 0.5 : random_within(key, 2 * i + 1, 3, 9) * (i % 2 ? 1.0 : -1.0);
        sim_add_box(&scene->world, x, path_y(x) + offset, 0.7, 0.5, -1, i % 4 == 3 ? 0.1 : 0.5);
    }
    for (int i = 0; i < SIM_SCENE_POSES; i++) {
        double x = PATH_SPACING * i + PATH_START;
        double yaw = DEGREE * degrees_of_gradient((float)(path_y(x + 0.5) - path_y(x - 0.5)));
        scene->path[i] = (relief_path_pose){.x = x, .y = path_y(x), .yaw = yaw, .speed = 2, .direction = 1};
    }
    TRY(sim_true_terrain(&scene->world, cells, resolution, &scene->terrain, error));
    uint8_t *costs = (uint8_t *)scene->terrain.cost.values;
    for (int row = 0; row < cells; row++) {
        double chance = UNKNOWN_PER_METRE * (fabs(row - 0.5 * cells) * resolution - FULLY_SEEN_WITHIN);
        for (int i = row * cells; i < (row + 1) * cells; i++)
            if (random_uniform(unknown_key, (uint32_t)i) < chance) costs[i] = RELIEF_COST_UNKNOWN;
    }
    return RELIEF_OK;
}
