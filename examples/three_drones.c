/* Three drones cross among three obstacles. Each steers itself, on board, from what the other two broadcast. */
#include <relief/fleet.h>
#include <stdio.h>

enum { DRONES = 3, OBSTACLES = 3, MAX_STEPS = 600 };

static const double trips[DRONES][4] = {{0, 1, 20, 19}, {1, 20, 19, 0}, {25, 11, 0, 9}};
static const relief_fleet_disc obstacles[OBSTACLES] = {{5, 4, 1}, {14, 6, 1.5}, {9, 16, 1.2}};

/* A drone's own fleet holds only itself. */
static relief_status start_drone(int number, relief_fleet **pilot, relief_error *error) {
    relief_fleet_config config = relief_fleet_default_config();
    relief_fleet_robot drone = relief_fleet_default_robot();
    for (int k = 0; k < 2; k++) {
        drone.start[k] = trips[number][k];
        drone.goal[k] = trips[number][2 + k];
    }
    drone.max_acceleration = 3;
    relief_fleet_scene scene = {
        .robots = &drone, .robot_count = 1, .obstacles = obstacles, .obstacle_count = OBSTACLES};
    return relief_fleet_create(&config, &scene, pilot, error);
}

static relief_status fly(relief_fleet *pilots[DRONES], relief_error *error) {
    relief_status status = RELIEF_OK;
    for (int i = 0; i < DRONES && status == RELIEF_OK; i++)
        status = start_drone(i, &pilots[i], error);

    for (int step = 0; step < MAX_STEPS && status == RELIEF_OK; step++) {
        relief_fleet_body broadcasts[DRONES];
        int arrived = 0;
        for (int i = 0; i < DRONES; i++) {
            broadcasts[i] = relief_fleet_look(pilots[i], 0);
            arrived += broadcasts[i].state == RELIEF_FLEET_ARRIVED;
        }
        if (arrived == DRONES) {
            printf("All arrived after %d steps.\n", step);
            return RELIEF_OK;
        }

        for (int i = 0; i < DRONES && status == RELIEF_OK; i++) {
            relief_fleet_body others[] = {broadcasts[(i + 1) % DRONES], broadcasts[(i + 2) % DRONES]};
            relief_fleet_body moved;
            /* A real drone would first call relief_fleet_locate, and afterwards fly at moved.velocity. */
            status = relief_fleet_step_one(pilots[i], 0, others, 2, &moved, error);
        }
    }
    return status == RELIEF_OK ? RELIEF_NO_RESULT : status;
}

int main(void) {
    relief_fleet *pilots[DRONES] = {0};
    relief_error error = {"the time ran out"};
    relief_status status = fly(pilots, &error);
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message);
    for (int i = 0; i < DRONES; i++)
        relief_fleet_destroy(pilots[i]);
    return status != RELIEF_OK;
}
