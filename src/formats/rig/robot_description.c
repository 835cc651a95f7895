/* Stores the settings of a robot by name, and writes them as YAML. */
#include "formats/rig/robot_description.h"

#include <relief/control.h>
#include <sys/stat.h>

#include "base/portable.h"
#include "base/setting.h"
#include "files/paths.h"

static const char *const sections[] = {"robot.", "speed."};

/* No command has this in its own table. It is stored only in the description. */
static const relief_setting drive_setting = {.name = "robot.drive",
                                             .type = RELIEF_SETTING_CHOICE,
                                             .count = 1,
                                             .high = RELIEF_DRIVE_DIFFERENTIAL,
                                             .unit = "",
                                             .choices = NAMES("ackermann", "differential")};

static bool is_in_section(const char *name, const char *section) {
    return strncmp(name, section, strlen(section)) == 0;
}

int relief_robot_keys(const relief_setting *keys[RELIEF_MAX_ROBOT_SETTINGS]) {
    const relief_setting *tables[] = {relief_map_settings(), relief_plan_settings(), relief_control_settings()};
    int count = 0;
    keys[count++] = &drive_setting;
    for (int i = 0; i < LENGTH(tables); i++)
        for (const relief_setting *setting = tables[i]; setting->name; setting++) {
            bool is_new = is_in_section(setting->name, sections[0]) || is_in_section(setting->name, sections[1]);
            for (int earlier = 0; earlier < i && is_new; earlier++)
                is_new = !relief_setting_named(tables[earlier], setting->name);
            if (is_new && count < RELIEF_MAX_ROBOT_SETTINGS) keys[count++] = setting;
        }
    return count;
}

const relief_setting *relief_setting_named(const relief_setting *table, const char *name) {
    for (const relief_setting *setting = table; setting->name; setting++)
        if (strcmp(setting->name, name) == 0) return setting;
    return NULL;
}

/* Returns the count if the setting is not there. */
static int index_of(const relief_robot_description *robot, const char *name) {
    int i = 0;
    while (i < robot->count && strcmp(robot->settings[i].name, name) != 0)
        i++;
    return i;
}

void relief_robot_set(relief_robot_description *robot, const char *name, const double values[2]) {
    int i = index_of(robot, name);
    if (strcmp(name, "robot.footprint") == 0 && values[0] == 0 && values[1] == 0) {
        if (i < robot->count) robot->settings[i] = robot->settings[--robot->count];
        return;
    }
    if (i == RELIEF_MAX_ROBOT_SETTINGS) return;
    if (i == robot->count) robot->count++;
    snprintf(robot->settings[i].name, sizeof robot->settings[i].name, "%s", name);
    memcpy(robot->settings[i].values, values, sizeof robot->settings[i].values);
}

double relief_robot_value(const relief_robot_description *robot, const char *name) {
    int i = index_of(robot, name);
    return i < robot->count ? robot->settings[i].values[0] : NAN;
}

bool relief_robot_turns_on_the_spot(const relief_robot_description *robot) {
    double radius = relief_robot_value(robot, "robot.turning_radius");
    return isnan(radius) ? relief_robot_value(robot, "robot.drive") == RELIEF_DRIVE_DIFFERENTIAL : radius == 0;
}

relief_status relief_robot_apply(const relief_robot_description *robot, const relief_setting *table, void *config,
                                 relief_error *error) {
    for (int i = 0; i < robot->count; i++) {
        const relief_setting *setting = relief_setting_named(table, robot->settings[i].name);
        for (int k = 0; setting && k < min_int(setting->count, LENGTH(robot->settings[i].values)); k++)
            TRY(relief_setting_set(setting, config, k, robot->settings[i].values[k], error));
    }
    return RELIEF_OK;
}

void relief_robot_centre_footprint(const relief_robot_description *robot, relief_map_config *config) {
    double length = relief_robot_value(robot, "robot.footprint");
    double offset = relief_robot_value(robot, "robot.footprint_offset");
    if (!isnan(length + offset)) config->robot.footprint[0] = (float)fmax(length - 2 * fabs(offset), 0);
}

bool relief_robot_file_of_map(const char *map, char *file, size_t file_bytes) {
    struct stat info;
    if (stat(map, &info) != 0) return false;
    /* Another map that merely lies in a map folder has nothing to do with that folder's robot. */
    bool is_folder = S_ISDIR(info.st_mode);
    if (!is_folder && strcmp(basename(map), "map.yaml") != 0 && strcmp(basename(map), "elevation.tif") != 0)
        return false;
    path_text path;
    relief_status status = is_folder ? relief_path_in(map, MAP_ROBOT_FILE, path, NULL)
                                     : relief_path_beside(map, MAP_ROBOT_FILE, path, NULL);
    return status == RELIEF_OK && stat(path, &info) == 0 && (size_t)snprintf(file, file_bytes, "%s", path) < file_bytes;
}

/* The mapper's values win, since the map was graded by them. Only its footprint may be a shortened one. */
static void add_mapper_settings(relief_robot_description *robot, const relief_map_config *config) {
    relief_map_config defaults = relief_map_default_config();
    for (const relief_setting *setting = relief_map_settings(); setting->name; setting++) {
        if (!is_in_section(setting->name, "robot.")) continue;
        bool is_set = index_of(robot, setting->name) < robot->count;
        if (is_set && strcmp(setting->name, "robot.footprint") == 0) continue;
        double values[2] = {0};
        for (int k = 0; k < min_int(setting->count, LENGTH(values)); k++) {
            values[k] = relief_setting_get(setting, config, k);
            is_set |= values[k] != relief_setting_get(setting, &defaults, k);
        }
        if (is_set && !isnan(values[0])) relief_robot_set(robot, setting->name, values);
    }
}

/* Seven digits give back what the user wrote, also from a float. */
static void write_setting(FILE *file, const relief_setting *key, const double values[2]) {
    fprintf(file, "  %s: ", strchr(key->name, '.') + 1);
    if (key->choices)
        fprintf(file, "%s\n", key->choices[clamp_int((int)values[0], 0, (int)key->high)]);
    else if (key->count == 1)
        fprintf(file, "%.7g\n", values[0]);
    else
        fprintf(file, "[%.7g, %.7g]\n", values[0], values[1]);
}

void relief_write_robot(FILE *file, const relief_robot_description *given, const relief_map_config *config) {
    relief_robot_description robot = *given;
    add_mapper_settings(&robot, config);
    const relief_setting *keys[RELIEF_MAX_ROBOT_SETTINGS];
    int key_count = relief_robot_keys(keys);
    fputs("# What was set of the robot when this map was made. To plan for another, use --config or --set.\n", file);
    for (int section = 0; section < LENGTH(sections); section++) {
        fprintf(file, "%.*s:\n", (int)strlen(sections[section]) - 1, sections[section]);
        for (int k = 0; k < key_count; k++) {
            int i = index_of(&robot, keys[k]->name);
            if (i < robot.count && is_in_section(keys[k]->name, sections[section]))
                write_setting(file, keys[k], robot.settings[i].values);
        }
    }
}
