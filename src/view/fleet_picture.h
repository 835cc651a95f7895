/* A picture of a fleet's run: every robot's start, path, waits and goal. */
#ifndef RELIEF_VIEW_FLEET_PICTURE_H
#define RELIEF_VIEW_FLEET_PICTURE_H

#include <relief/fleet.h>

#include "view/plot.h"
#include "view/trails.h"

relief_status relief_fleet_picture(const relief_fleet_scene *scene, const trails *t, const char *title, plot *p,
                                   relief_error *error);

#endif
