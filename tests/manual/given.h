/* What the manual's fragments of code take for granted. */
#include <math.h>
#include <relief/relief.h>
#include <stdio.h>
#include <stdlib.h>

int report(const relief_error *error);
void plan_on(const relief_grid *cost, const relief_pose *pose);

extern relief_error error;
extern relief_map *map;
extern relief_sensor_config sensor;
extern int camera;
extern relief_depth_image image;
extern relief_pose pose;
extern relief_grid cost;
