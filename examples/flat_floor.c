/* Maps one depth image of a floor with a box on it, and asks whether the robot can drive ahead. */
#include <relief/relief.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 480 };

static int report(const relief_error *error) {
    fprintf(stderr, "%s\n", error->message);
    return 1;
}

int main(void) {
    relief_map_config config = relief_map_default_config();
    config.robot.max_step = 0.15f;

    /* The camera is 2 m ahead of the base and 2 m up, and looks straight down. */
    relief_sensor_config sensor = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
    sensor.width = WIDTH;
    sensor.height = HEIGHT;
    sensor.intrinsics.fx = sensor.intrinsics.fy = 400;
    sensor.intrinsics.cx = 319.5f;
    sensor.intrinsics.cy = 239.5f;
    sensor.mount[0] = sensor.mount[2] = 2;
    sensor.mount[3] = 1;
    sensor.mount[6] = 0;

    relief_map *map;
    relief_error error;
    int camera;
    if (relief_map_create(&config, &map, &error) != RELIEF_OK) return report(&error);
    if (relief_map_add_sensor(map, &sensor, &camera, &error) != RELIEF_OK) return report(&error);

    static uint16_t millimetres[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            millimetres[row][column] = column > 500 && column < 600 ? 1700 : 2000;
    relief_depth_image image = {.pixels = millimetres, .width = WIDTH, .height = HEIGHT};
    relief_pose pose = {.orientation = {0, 0, 0, 1}};
    if (relief_map_add_depth(map, camera, &image, &pose, &error) != RELIEF_OK) return report(&error);

    relief_grid cost = relief_map_layer(map, RELIEF_LAYER_COST);
    int on_floor = relief_footprint_cost(&cost, 0.8, 0.6, (relief_placement){.x = 1.5});
    int at_box = relief_footprint_cost(&cost, 0.8, 0.6, (relief_placement){.x = 2.7});
    printf("The cost is %d on the floor and %d at the box.\n", on_floor, at_box);
    relief_map_destroy(map);
    return on_floor < RELIEF_COST_LETHAL && at_box == RELIEF_COST_LETHAL ? 0 : 1;
}
