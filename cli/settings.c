/* relief settings: lists every setting and layer. Its Markdown is also the manual's reference page. */
#include <math.h>
#include <relief/fleet_io.h>
#include <relief/navigate.h>
#include <relief/plan_io.h>
#include <relief/track.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"
#include "commands.h"

/* A key that is in no table of settings, because it holds something other than numbers. */
typedef struct extra_key {
    const char *name, *default_text, *allowed, *help;
} extra_key;

typedef struct settings_section {
    const char *topic; /* the word that selects it on the command line */
    const char *name;  /* its key in JSON */
    const char *title;
    const char *note;
    const relief_setting *table;
    const void *defaults;
    const void *lidar_defaults; /* for a sensor, whose `defaults` are a camera's; else NULL */
    const extra_key *keys;      /* may be NULL */
} settings_section;

static const extra_key rig_keys[] = {
    {"robot.drive", "ackermann", "ackermann, differential",
     "a differential or skid-steered robot turns on the spot, unless it has a turning radius"},
    {"robot.body", "none", "a list of `{min: [x, y, z], max: [x, y, z]}`",
     "boxes in the base frame; returns inside them are dropped"},
    {"poses", "not given", "a file", "of a recording folder: rows of `time tx ty tz qx qy qz qw`"},
    {"sensors", "found in a bag", "a list", "each entry holds the settings of one sensor"},
    {"layers", "none", "a list of names, or of `{name, field, type, classes}`",
     "colour, classes and numbers of your own"},
    {"imu.rows", "not given", "a file", "for finding poses: rows of `time wx wy wz ax ay az`"},
    {"imu.topic", "found", "a topic, or none", "for finding poses: Imu messages"},
    {"imu.mount", "found, or the base", "7 numbers", "x, y, z, qx, qy, qz, qw in the base frame"},
    {"ros.topics", "chosen", "a list of topics", "the clouds and depth images to map, and no others"},
    {"ros.pose_topic", "/tf, or else found", "a topic",
     "Odometry or PoseStamped messages to take the poses from, or one robot's /tf"},
    {"ros.odometry_frame", "found", "a frame", "the fixed frame that the map is made in"},
    {"ros.base_frame", "found", "a frame", "the robot's own frame, which mounts are given in"},
    {0}};
static const extra_key sensor_keys[] = {
    {"name", "not given", "a name", "for `--set` and the summary"},
    {"frames", "not given", "a file", "of a recording folder: rows of `time file`"},
    {"topic", "not given", "a topic", "of a bag or the node: the sensor's clouds or depth images"},
    {"layers", "all, for a lidar", "a name, or a list", "the layers of your own that the sensor supplies"},
    {"viewpoint", "auto", "auto, apply, ignore", "whether a PCD's `VIEWPOINT` moves its points to the sensor's frame"},
    {"camera_info", "found", "a topic", "where a camera's intrinsics come from"},
    {"frame", "the messages'", "a frame", "the sensor's frame in /tf"},
    {0}};
static const extra_key scenario_keys[] = {
    {"robots", "not given", "a list", "each entry holds the settings of one robot"},
    {"obstacles", "none", "a list", "each entry holds those of one obstacle"},
    {"map", "none", "a file or folder", "a map as `relief plan` reads it, whose hazards the robots avoid"},
    {0}};

static void print_default(const relief_setting *setting, const void *config) {
    if (setting->choices)
        fputs(setting->choices[(int)relief_setting_get(setting, config, 0)], stdout);
    else if (isnan(relief_setting_get(setting, config, 0)))
        fputs("not given", stdout);
    else if (setting->count == 1)
        printf("%g", relief_setting_get(setting, config, 0));
    else
        for (int i = 0; i < setting->count; i++)
            printf("%s%g%s", i ? ", " : "[", relief_setting_get(setting, config, i),
                   i == setting->count - 1 ? "]" : "");
}

static bool lidar_differs(const settings_section *section, const relief_setting *setting) {
    return section->lidar_defaults && islessgreater(relief_setting_get(setting, section->defaults, 0),
                                                    relief_setting_get(setting, section->lidar_defaults, 0));
}

static void print_section(const settings_section *section) {
    printf("\n## %s\n\n%s\n\n| Setting | Default | Allowed | Meaning |\n|---|---|---|---|\n", section->title,
           section->note);
    for (const relief_setting *setting = section->table; setting->name; setting++) {
        printf("| `%s` | ", setting->name);
        print_default(setting, section->defaults);
        if (lidar_differs(section, setting)) {
            fputs(" / ", stdout);
            print_default(setting, section->lidar_defaults);
        }
        fputs(" | ", stdout);
        for (int i = 0; setting->choices && setting->choices[i]; i++)
            printf("%s%s", i ? ", " : "", setting->choices[i]);
        if (!setting->choices)
            printf("%g to %g%s%s", setting->low, setting->high, *setting->unit ? " " : "", setting->unit);
        printf(" | %s |\n", setting->help);
    }
    for (const extra_key *key = section->keys; key && key->name; key++)
        printf("| `%s` | %s | %s | %s |\n", key->name, key->default_text, key->allowed, key->help);
}

static json_t *number_of(const relief_setting *setting, double value) {
    if (setting->type == RELIEF_SETTING_INT) return json_integer((json_int_t)value);
    /* Going through text keeps the float 0.1 from coming out as 0.10000000149. */
    char text[32];
    snprintf(text, sizeof text, "%.*g", setting->type == RELIEF_SETTING_FLOAT ? 7 : 15, value);
    return json_real(strtod(text, NULL));
}

static json_t *default_of(const relief_setting *setting, const void *config) {
    double first = relief_setting_get(setting, config, 0);
    if (setting->choices) return json_string(setting->choices[(int)first]);
    if (isnan(first)) return json_null();
    if (setting->count == 1) return number_of(setting, first);
    json_t *list = json_array();
    for (int i = 0; i < setting->count; i++)
        json_array_append_new(list, number_of(setting, relief_setting_get(setting, config, i)));
    return list;
}

static json_t *describe_setting(const settings_section *section, const relief_setting *setting) {
    json_t *entry = json_object();
    json_object_set_new(entry, "default", default_of(setting, section->defaults));
    if (lidar_differs(section, setting))
        json_object_set_new(entry, "lidar_default", default_of(setting, section->lidar_defaults));
    if (setting->choices) {
        json_t *choices = json_array();
        for (int i = 0; setting->choices[i]; i++)
            json_array_append_new(choices, json_string(setting->choices[i]));
        json_object_set_new(entry, "choices", choices);
    } else {
        json_object_set_new(entry, "low", number_of(setting, setting->low));
        json_object_set_new(entry, "high", number_of(setting, setting->high));
    }
    json_object_set_new(entry, "unit", json_string(setting->unit));
    json_object_set_new(entry, "meaning", json_string(setting->help));
    return entry;
}

static json_t *describe_section(const settings_section *section) {
    json_t *result = json_object();
    for (const relief_setting *setting = section->table; setting->name; setting++)
        json_object_set_new(result, setting->name, describe_setting(section, setting));
    for (const extra_key *key = section->keys; key && key->name; key++)
        json_object_set_new(result, key->name,
                            json_pack("{sn ss ss}", "default", "allowed", key->allowed, "meaning", key->help));
    return result;
}

static void print_layers(void) {
    puts("\n## Layers\n\nFloats are NaN where unknown, and bytes 255.\n\n| Layer | Type | Meaning |\n|---|---|---|");
    for (int i = 0; i < RELIEF_LAYER_COUNT; i++) {
        relief_layer_info layer = relief_layer_describe(i);
        printf("| `%s` | %s%s%s | %s |\n", layer.name, layer.value_bytes == 1 ? "byte" : "float",
               *layer.unit ? ", " : "", layer.unit, layer.meaning);
    }
    puts("\n## Values of the reason layer\n\n| Value | Name | Meaning |\n|---|---|---|");
    for (int i = 0; i < RELIEF_REASON_COUNT; i++)
        printf("| %d | `%s` | %s |\n", i, relief_reason_label(i).name, relief_reason_label(i).meaning);
    puts("\n## Why returns are dropped\n\n| Cause | The returns |\n|---|---|");
    for (int i = 0; i < RELIEF_DROP_COUNT; i++)
        printf("| `%s` | %s |\n", relief_drop_label(i).name, relief_drop_label(i).meaning);
}

static json_t *describe_layers(void) {
    json_t *layers = json_object();
    json_t *reasons = json_object();
    json_t *causes = json_object();
    for (int i = 0; i < RELIEF_LAYER_COUNT; i++) {
        relief_layer_info layer = relief_layer_describe(i);
        json_object_set_new(layers, layer.name,
                            json_pack("{ss ss ss}", "type", layer.value_bytes == 1 ? "byte" : "float", "unit",
                                      layer.unit, "meaning", layer.meaning));
    }
    for (int i = 0; i < RELIEF_REASON_COUNT; i++)
        json_object_set_new(reasons, relief_reason_label(i).name,
                            json_pack("{si ss}", "value", i, "meaning", relief_reason_label(i).meaning));
    for (int i = 0; i < RELIEF_DROP_COUNT; i++)
        json_object_set_new(causes, relief_drop_label(i).name,
                            json_pack("{ss}", "meaning", relief_drop_label(i).meaning));
    return json_pack("{so so so}", "layers", layers, "reasons", reasons, "drop_causes", causes);
}

static relief_status list_sections(const arguments *args, const settings_section *sections, int count,
                                   relief_error *error) {
    const char *topic = args->input;
    bool has_layers = !topic || strcmp(topic, "layers") == 0;
    bool is_known_topic = has_layers;
    json_t *result = json_object();
    if (!topic && !args->json)
        puts("# Settings and layers\n\n`relief settings` prints this page. A setting goes after `--set` as "
             "`key=value`, or in a YAML file for `--config`,\nwhere each dot is a level.");
    for (const settings_section *section = sections; section < sections + count; section++) {
        if (topic && strcmp(topic, section->topic) != 0) continue;
        is_known_topic = true;
        if (args->json)
            json_object_set_new(result, section->name, describe_section(section));
        else
            print_section(section);
    }
    if (has_layers && args->json)
        json_object_update_new(result, describe_layers());
    else if (has_layers)
        print_layers();
    if (is_known_topic && args->json) return print_json(result, error);
    json_decref(result);
    if (is_known_topic) return RELIEF_OK;
    return REFUSE(error, "there are no settings of \"%.200s\"\nusage: relief settings %s", topic, args->command->usage);
}

static relief_status run(const arguments *args, relief_error *error) {
    relief_map_config map = relief_map_default_config();
    relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
    relief_sensor_config lidar = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    relief_footholds_config footholds = relief_footholds_default_config();
    relief_plan_config plan = relief_plan_default_config();
    relief_terrain_options terrain = relief_terrain_default_options();
    relief_navigator_config navigator = relief_navigator_default_config();
    relief_track_config track = relief_track_default_config();
    relief_scenario_config scenario = relief_scenario_default_config();
    relief_fleet_robot robot = relief_fleet_default_robot();
    relief_fleet_disc disc = {NAN, NAN, NAN};
    const settings_section sections[] = {
        {"map", "mapper", "The mapper", "For `relief map`, `node`, `inspect`, `bench` and `demo`, and for `rig.yaml`.",
         relief_map_settings(), &map, NULL, rig_keys},
        {"map", "sensor", "Each sensor",
         "With `--set`, write `sensors.NAME.` before these. Two defaults are a camera's and a lidar's.",
         relief_sensor_settings(), &camera, &lidar, sensor_keys},
        {"map", "footholds", "Footholds", "For `relief map --footholds` and `relief node`, and for `rig.yaml`.",
         relief_footholds_settings(), &footholds, NULL, NULL},
        {"plan", "planner", "The planner",
         "For `relief plan`. Settings under `robot` and `speed` may also stand in `rig.yaml`.", relief_plan_settings(),
         &plan, NULL, NULL},
        {"plan", "terrain", "Loading a map",
         "Also for `relief plan`. A limit that is not given is the map folder's, or else the mapper's default.",
         relief_terrain_settings(), &terrain, NULL, NULL},
        {"drive", "controller", "The navigator",
         "For `relief drive` and `relief node --drive`. All may also stand in `rig.yaml`.", relief_navigator_settings(),
         &navigator, NULL, NULL},
        {"track", "tracker", "The tracker", "For `relief track`.", relief_track_settings(), &track, NULL, NULL},
        {"fleet", "fleet", "The fleet", "For `relief fleet`, in the scenario or after `--set`.",
         relief_fleet_settings(), &scenario.fleet, NULL, NULL},
        {"fleet", "scenario", "The scenario", "Likewise.", relief_scenario_settings(), &scenario, NULL, scenario_keys},
        {"fleet", "robot", "Each robot", "In the scenario's `robots`.", relief_fleet_robot_settings(), &robot, NULL,
         NULL},
        {"fleet", "obstacle", "Each obstacle", "In the scenario's `obstacles`.", relief_fleet_disc_settings(), &disc,
         NULL, NULL}};
    return list_sections(args, sections, LENGTH(sections), error);
}

const subcommand settings_command = {
    .name = "settings",
    .summary = "List every setting and layer",
    .usage = "[map|plan|drive|track|fleet|layers] [flags]",
    .example = "relief settings plan",
    .flags = (const flag[]){JSON_FLAG, {0}},
    .input = MAY_HAVE_INPUT,
    .run = run,
};
