/* Reads the planner's settings together with those of the map's loader. */
#include <limits.h>
#include <relief/plan_io.h>

#include "formats/rig/rig_file.h"

enum { MAX_SETTINGS = 96 }; /* of the two tables together */

/* Copies a table of settings, with its offsets moved to a member. It returns the new count. */
static int append_settings(relief_setting *joined, int count, const relief_setting *table, size_t member_offset) {
    for (const relief_setting *setting = table; setting->name && count < MAX_SETTINGS; setting++) {
        joined[count] = *setting;
        joined[count++].offset += member_offset;
    }
    return count;
}

static void join_settings(relief_setting table[MAX_SETTINGS + 1]) {
    int count = append_settings(table, 0, relief_plan_settings(), offsetof(relief_plan_setup, config));
    count = append_settings(table, count, relief_terrain_settings(), offsetof(relief_plan_setup, terrain));
    table[count] = (relief_setting){0};
}

relief_status relief_read_plan_setup_over(const relief_robot_description *given,
                                          const relief_recording_options *options, relief_plan_setup *setup,
                                          relief_error *error) {
    relief_setting table[MAX_SETTINGS + 1];
    join_settings(table);
    relief_robot_description robot = *given;
    TRY(relief_robot_apply(&robot, table, setup, error));
    TRY(relief_read_for_command(options, table, setup, &robot, &setup->terrain.attributes, error));
    if (relief_robot_turns_on_the_spot(&robot)) setup->config.robot.turning_radius = 0;
    return RELIEF_OK;
}

relief_status relief_read_plan_setup(const char *map, const relief_recording_options *options, relief_plan_setup *setup,
                                     relief_error *error) {
    relief_setting table[MAX_SETTINGS + 1];
    join_settings(table);
    relief_robot_description robot = {0};
    char kept[PATH_MAX];
    if (map && relief_robot_file_of_map(map, kept, sizeof kept))
        TRY(relief_read_settings_and_robot(&(relief_recording_options){.config_file = kept}, table, setup, &robot,
                                           error));
    return relief_read_plan_setup_over(&robot, options, setup, error);
}
