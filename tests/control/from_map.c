#include "from_map.h"

#include <stdlib.h>

#include "base/error.h"
#include "control/backend.h"
#include "control/cpu/stages.h"
#include "sim/drive.h"

enum { FRAMES = 8, POINTS = 20000, PATH_POSES = 100, ROLLOUTS = 320 };

/* A pair of controllers, and for CUDA a pair of their back ends. The first of each pair runs on the host. */
typedef struct comparison {
    relief_map *map;
    relief_controller *controllers[2];
    rollout_backend *backends[2];
    void *frame_memory;
    int safe_rollouts;
} comparison;

static relief_terrain terrain_of(relief_map *map, relief_grid (*lend)(relief_map *, relief_layer)) {
    return (relief_terrain){lend(map, RELIEF_LAYER_COST), lend(map, RELIEF_LAYER_NORMAL_X).values,
                            lend(map, RELIEF_LAYER_NORMAL_Y).values};
}

static relief_status compare_tables(const terrain_window *host, const terrain_window *device, relief_error *error) {
    int lethal = 0;
    for (int i = 0; i < host->grid.width * host->grid.width; i++) {
        lethal += host->cost[i] == RELIEF_COST_LETHAL;
        if (host->cost[i] != device->cost[i] || host->blocked[i] != device->blocked[i] ||
            host->near[i] != device->near[i] || host->surface[i] != device->surface[i])
            return REFUSE(error, "DIFFERENT: the window's tables at cell %d", i);
    }
    return lethal ? RELIEF_OK : REFUSE(error, "the window holds no obstacle, so it tests too little");
}

/* The wider window pools the map's cells, and reaches beyond the map. Then a mover comes to lie over obstacles. */
static relief_status check_tables(comparison *c, relief_placement at, bool is_wide, relief_error *error) {
    relief_control_config config = relief_control_default_config();
    config.window = is_wide ? 30 : 15;
    simd_choice simd;
    TRY(relief_simd_choose(RELIEF_SIMD_AUTO, &simd, error));
    table_job jobs[2] = {{.terrain = terrain_of(c->map, relief_map_layer)}}; /* This waits for the mapper. */
    jobs[1].terrain = terrain_of(c->map, relief_map_device_layer);
    for (int k = 0; k < 2; k++)
        TRY(relief_control_place_window(c->backends[k]->window, &config, &jobs[k].terrain.cost, at, error));
    for (int round = 0; round < 2; round++) {
        control_stages_for(simd)->fill_tables(c->backends[0]->window, &jobs[0]);
        TRY(c->backends[1]->fill_on_device(c->backends[1], &jobs[1], error));
        TRY(compare_tables(c->backends[0]->window, c->backends[1]->window, error));
        jobs[0] = (table_job){.movers = {{.x = at.x + 4, .y = at.y + 2, .vx = 1, .radius = 3}}, .mover_count = 1};
        jobs[1] = jobs[0];
    }
    return RELIEF_OK;
}

/* Now and then the second controller is given the host's layers too, so that it changes between the two ways. */
static relief_status check_commands(comparison *c, const relief_vehicle_state *state, int number, relief_error *error) {
    relief_mover walker = {.time = state->time, .x = state->at.x + 5, .y = 3, .vy = -1, .radius = 0.3};
    relief_command commands[2];
    /* The second goes first, while the mapper's work is still queued. */
    for (int k = 1; k >= 0; k--) {
        if (k == 1 && number % 3 != 2) {
            TRY(relief_controller_read_map(c->controllers[k], c->map, state->at, error));
        } else {
            relief_terrain terrain = terrain_of(c->map, relief_map_layer);
            TRY(relief_controller_set_terrain(c->controllers[k], &terrain, state->at, error));
        }
        TRY(relief_controller_set_movers(c->controllers[k], &walker, (size_t)number % 2, error));
        TRY(relief_control(c->controllers[k], state, &commands[k], error));
    }
    if (commands[0].mode != commands[1].mode || commands[0].safe_rollouts != commands[1].safe_rollouts ||
        commands[0].speed != commands[1].speed || commands[0].steering != commands[1].steering)
        return REFUSE(error, "DIFFERENT: the command after frame %d of the mapper", number);
    c->safe_rollouts += commands[0].safe_rollouts;
    return RELIEF_OK;
}

static relief_status open_controllers(comparison *c, relief_backend backend, relief_error *error) {
    relief_control_config config = relief_control_default_config();
    config.sampling.rollouts = ROLLOUTS;
    relief_path_pose path[PATH_POSES];
    for (int i = 0; i < PATH_POSES; i++)
        path[i] = (relief_path_pose){.x = 0.1 * i, .direction = 1, .speed = 1};
    for (int k = 0; k < 2; k++) {
        config.compute.backend = k ? backend : RELIEF_BACKEND_CPU;
        TRY(relief_controller_create(&config, &c->controllers[k], error));
        TRY(relief_controller_set_path(c->controllers[k], path, PATH_POSES, error));
    }
    if (backend != RELIEF_BACKEND_CUDA) return RELIEF_OK;
    TRY(relief_rollouts_on_cpu(&config, ROLLOUTS, &c->backends[0], error));
    return relief_rollouts_on_cuda(ROLLOUTS, &c->backends[1], error);
}

static relief_status drive_and_compare(comparison *c, relief_backend backend, relief_error *error) {
    sim_drive drive = sim_demo_drive();
    drive.speed = 3;
    drive.rig.config.compute.backend = backend;
    sim_add_box(&drive.world, 5, 2.5, 0.4, 0.4, -1, 2);
    sim_add_lidar(&drive, POINTS);
    sim_add_camera(&drive, 212, 120, 0);
    TRY(relief_map_create_for_rig(&drive.rig, &c->map, error));
    TRY(open_controllers(c, backend, error));
    c->frame_memory = malloc(sim_frame_bytes(&drive));
    if (!c->frame_memory) return OUT_OF_MEMORY(error);
    relief_frame frame;
    relief_vehicle_state state = {0};
    for (int number = 0; number < FRAMES && sim_next_frame(&drive, c->frame_memory, &frame); number++) {
        TRY(relief_map_add_frame(c->map, &frame, error));
        state = (relief_vehicle_state){frame.pose.time, {frame.pose.position[0], frame.pose.position[1], 0}, 0.2, 0};
        TRY(check_commands(c, &state, number, error));
    }
    if (c->safe_rollouts == 0) return REFUSE(error, "no rollout on the map was safe, so it tests too little");
    for (int is_wide = 0; is_wide < 2 && c->backends[1]; is_wide++)
        TRY(check_tables(c, state.at, is_wide, error));
    return RELIEF_OK;
}

relief_status check_reading_a_map(relief_backend backend, relief_error *error) {
    comparison c = {0};
    relief_status status = drive_and_compare(&c, backend, error);
    for (int k = 0; k < 2; k++) {
        relief_controller_destroy(c.controllers[k]);
        if (c.backends[k]) c.backends[k]->destroy(c.backends[k]);
    }
    relief_map_destroy(c.map);
    free(c.frame_memory);
    return status;
}
