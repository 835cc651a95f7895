/* Plans a rover's way round a wall, on a cost grid made in memory. */
#include <relief/plan.h>
#include <stdio.h>

enum { WIDTH = 300, HEIGHT = 200 };

int main(void) {
    static uint8_t costs[HEIGHT][WIDTH];
    for (int row = 0; row < 120; row++)
        costs[row][150] = RELIEF_COST_LETHAL;
    relief_terrain terrain = {.cost = {.values = costs, .width = WIDTH, .height = HEIGHT, .resolution = 0.1}};

    relief_plan_config config = relief_plan_default_config();
    config.robot.turning_radius = 3;

    relief_planner *planner;
    relief_error error;
    if (relief_planner_create(&config, &planner, &error) != RELIEF_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    relief_plan_request request = {.start = {3, 5, 0}, .goal = {27, 5, 0}};
    relief_path path;
    relief_status status = relief_plan(planner, &terrain, &request, &path, &error);
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message);
    for (size_t i = 0; i < path.count; i += 25) {
        const relief_path_pose *pose = &path.poses[i];
        printf("%4.1f s: at (%4.1f, %4.1f), %.1f m/s\n", pose->time, pose->x, pose->y, pose->speed);
    }
    relief_planner_destroy(planner);
    return status != RELIEF_OK;
}
