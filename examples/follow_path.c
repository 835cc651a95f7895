/* Plans across a yard and follows the path. A rock appears on it, and the controller goes round by itself. */
#include <relief/control.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 300, ROWS = 120 };

static relief_error error;

static void check(relief_status status) {
    if (status != RELIEF_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

int main(void) {
    static uint8_t cost[ROWS][COLUMNS];
    relief_terrain terrain = {.cost = {cost, COLUMNS, ROWS, 0.1, {0, 0}}};
    relief_plan_request request = {.start = {3, 6, 0}, .goal = {27, 6, 0}};

    /* Planning for less than the robot can do leaves the controller room to correct. */
    relief_control_config control = relief_control_default_config();
    relief_plan_config plan = relief_plan_default_config();
    plan.robot.turning_radius = 1.1 * control.robot.turning_radius;
    plan.robot.margin = 0.3;

    relief_planner *planner;
    relief_controller *controller;
    relief_path path;
    check(relief_planner_create(&plan, &planner, &error));
    check(relief_controller_create(&control, &controller, &error));
    check(relief_plan(planner, &terrain, &request, &path, &error));
    check(relief_controller_set_path(controller, path.poses, path.count, &error));
    for (int row = 57; row < 63; row++)
        memset(&cost[row][140], RELIEF_COST_LETHAL, 6);

    relief_vehicle_state state = {.at = request.start};
    relief_command command;
    do {
        check(relief_controller_set_terrain(controller, &terrain, state.at, &error));
        check(relief_control(controller, &state, &command, &error));

        /* A real robot would send the command to its wheels, and read its odometry. */
        state.time += control.sampling.period;
        state.speed = command.speed;
        state.steering = command.steering;
        if (command.prediction_count > 0) state.at = command.prediction[0];
    } while (command.mode == RELIEF_CONTROL_DRIVING && state.time < 60);

    printf("At (%.2f, %.2f) after %.1f s\n", state.at.x, state.at.y, state.time);
    relief_controller_destroy(controller);
    relief_planner_destroy(planner);
    return command.mode != RELIEF_CONTROL_ARRIVED;
}
