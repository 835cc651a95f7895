/* One description of a robot, for mapping, planning and driving. It holds the settings under `robot` and `speed` that
 * the user has set, and no others, so each command keeps its own defaults. These calls are in librelief-io, and any
 * thread may make them. relief/io.h reads a description from a file. */
#ifndef RELIEF_ROBOT_H
#define RELIEF_ROBOT_H

#include <relief/base.h>

enum { RELIEF_MAX_ROBOT_SETTINGS = 48 };

/* The values of robot.drive. Skid steering counts as differential. */
typedef enum relief_drive { RELIEF_DRIVE_ACKERMANN, RELIEF_DRIVE_DIFFERENTIAL } relief_drive;

/* All zeros is a description in which nothing is set. */
typedef struct relief_robot_description {
    int count;
    struct {
        char name[32]; /* as in a table of settings, such as "robot.footprint" */
        double values[2];
    } settings[RELIEF_MAX_ROBOT_SETTINGS];
} relief_robot_description;

/* A setting's first value, or NaN if it is not set. */
RELIEF_API double relief_robot_value(const relief_robot_description *robot, const char *name);

/* Whether its turning radius is 0, or its drive is differential and it has no turning radius. */
RELIEF_API bool relief_robot_turns_on_the_spot(const relief_robot_description *robot);

/* Copies into `config` the settings that its table has too. */
RELIEF_API relief_status relief_robot_apply(const relief_robot_description *robot, const relief_setting *table,
                                            void *config, relief_error *error);

/* Finds the file in which a map folder keeps its robot. `map` is the folder, or one of its files. False if it
 * has none. */
RELIEF_API bool relief_robot_file_of_map(const char *map, char *file, size_t file_bytes);

#endif
