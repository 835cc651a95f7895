/* relief settings. It prints Markdown, which is also the manual's reference page. */
#include <math.h>
#include <relief/control.h>
#include <relief/fleet_io.h>
#include <relief/plan_io.h>
#include <relief/track.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"
#include "cli.h"

/* A key that holds something other than numbers. */
typedef struct named_key {
    const char *name, *usual, *allowed, *help;
} named_key;

typedef struct section {
    const char *topic, *name, *title, *note;
    const relief_setting *table;
    const void *defaults, *lidar_defaults;
    const named_key *keys;
} section;

static const named_key rig_keys[] = {
    {"robot.body", "none", "a list of `{min: [x, y, z], max: [x, y, z]}`",
     "boxes in the base frame; returns inside them are dropped"},
    {"poses", "not given", "a file", "of a recording folder: rows of `time tx ty tz qx qy qz qw`"},
    {"sensors", "found in a bag", "a list", "each entry holds the settings of one sensor"},
    {"ros.topics", "chosen", "a list of topics", "the clouds and depth images to map, and no others"},
    {"ros.pose_topic", "/tf, or else found", "a topic",
     "Odometry or PoseStamped messages to take the poses from, or one robot's /tf"},
    {"ros.odometry_frame", "found", "a frame", "the fixed frame that the map is made in"},
    {"ros.base_frame", "found", "a frame", "the robot's own frame, which mounts are given in"},
    {0}};
static const named_key sensor_keys[] = {
    {"name", "not given", "a name", "for `--set` and the summary"},
    {"frames", "not given", "a file", "of a recording folder: rows of `time file`"},
    {"topic", "not given", "a topic", "of a bag or the node: the sensor's clouds or depth images"},
    {"camera_info", "found", "a topic", "where a camera's intrinsics come from"},
    {"frame", "the messages'", "a frame", "the sensor's frame in /tf"},
    {0}};
static const named_key scenario_keys[] = {
    {"robots", "not given", "a list", "each entry holds the settings of one robot"},
    {"obstacles", "none", "a list", "each entry holds those of one obstacle"},
    {"map", "none", "a file or folder", "a map as `relief plan` reads it, whose hazards the robots avoid"},
    {0}};

static void print_default(const relief_setting *s, const void *config) {
    if (s->choices)
        fputs(s->choices[(int)relief_setting_get(s, config, 0)], stdout);
    else if (isnan(relief_setting_get(s, config, 0)))
        fputs("not given", stdout);
    else if (s->count == 1)
        printf("%g", relief_setting_get(s, config, 0));
    else
        for (int i = 0; i < s->count; i++)
            printf("%s%g%s", i ? ", " : "[", relief_setting_get(s, config, i), i == s->count - 1 ? "]" : "");
}

static bool lidar_differs(const section *part, const relief_setting *s) {
    return part->lidar_defaults &&
           islessgreater(relief_setting_get(s, part->defaults, 0), relief_setting_get(s, part->lidar_defaults, 0));
}

static void print_section(const section *part) {
    printf("\n## %s\n\n%s\n\n| Setting | Default | Allowed | Meaning |\n|---|---|---|---|\n", part->title, part->note);
    for (const relief_setting *s = part->table; s->name; s++) {
        printf("| `%s` | ", s->name);
        print_default(s, part->defaults);
        if (lidar_differs(part, s)) fputs(" / ", stdout), print_default(s, part->lidar_defaults);
        fputs(" | ", stdout);
        for (int i = 0; s->choices && s->choices[i]; i++)
            printf("%s%s", i ? ", " : "", s->choices[i]);
        if (!s->choices) printf("%g to %g%s%s", s->low, s->high, *s->unit ? " " : "", s->unit);
        printf(" | %s |\n", s->help);
    }
    for (const named_key *k = part->keys; k && k->name; k++)
        printf("| `%s` | %s | %s | %s |\n", k->name, k->usual, k->allowed, k->help);
}

static json_t *number_of(const relief_setting *s, double value) {
    if (s->type == RELIEF_SETTING_INT) return json_integer((json_int_t)value);
    char text[32]; /* so that the float 0.1 does not come out as 0.10000000149 */
    snprintf(text, sizeof text, "%.*g", s->type == RELIEF_SETTING_FLOAT ? 7 : 15, value);
    return json_real(strtod(text, NULL));
}

static json_t *default_of(const relief_setting *s, const void *config) {
    double first = relief_setting_get(s, config, 0);
    if (s->choices) return json_string(s->choices[(int)first]);
    if (isnan(first)) return json_null();
    if (s->count == 1) return number_of(s, first);
    json_t *list = json_array();
    for (int i = 0; i < s->count; i++)
        json_array_append_new(list, number_of(s, relief_setting_get(s, config, i)));
    return list;
}

static json_t *describe_section(const section *part) {
    json_t *all = json_object();
    for (const relief_setting *s = part->table; s->name; s++) {
        json_t *choices = s->choices ? json_array() : NULL;
        for (int i = 0; choices && s->choices[i]; i++)
            json_array_append_new(choices, json_string(s->choices[i]));
        json_object_set_new(all, s->name,
                            json_pack("{so so* so* so* so* ss ss}", "default", default_of(s, part->defaults),
                                      "lidar_default",
                                      lidar_differs(part, s) ? default_of(s, part->lidar_defaults) : NULL, "choices",
                                      choices, "low", choices ? NULL : number_of(s, s->low), "high",
                                      choices ? NULL : number_of(s, s->high), "unit", s->unit, "meaning", s->help));
    }
    for (const named_key *k = part->keys; k && k->name; k++)
        json_object_set_new(all, k->name,
                            json_pack("{sn ss ss}", "default", "allowed", k->allowed, "meaning", k->help));
    return all;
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
    json_t *layers = json_object(), *reasons = json_object(), *causes = json_object();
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

static relief_status list(const arguments *given, const section *parts, int count, relief_error *error) {
    const char *topic = given->input;
    bool has_layers = !topic || strcmp(topic, "layers") == 0, is_known = has_layers;
    json_t *all = json_object();
    if (!topic && !given->json)
        puts("# Settings and layers\n\n`relief settings` prints this page. A setting goes after `--set` as "
             "`key=value`, or in a YAML file for `--config`,\nwhere each dot is a level.");
    for (const section *part = parts; part < parts + count; part++) {
        if (topic && strcmp(topic, part->topic) != 0) continue;
        is_known = true;
        if (given->json)
            json_object_set_new(all, part->name, describe_section(part));
        else
            print_section(part);
    }
    if (has_layers && given->json)
        json_object_update_new(all, describe_layers());
    else if (has_layers)
        print_layers();
    if (is_known && given->json) return print_json(all, error);
    json_decref(all);
    if (is_known) return RELIEF_OK;
    return REFUSE(error, "there are no settings of \"%.200s\"\nusage: relief settings %s", topic,
                  given->command->usage);
}

static relief_status run(const arguments *given, relief_error *error) {
    relief_map_config map = relief_map_default_config();
    relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH),
                         lidar = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    relief_plan_config plan = relief_plan_default_config();
    relief_terrain_options terrain = relief_terrain_default_options();
    relief_control_config control = relief_control_default_config();
    relief_track_config track = relief_track_default_config();
    relief_scenario_config scenario = relief_scenario_default_config();
    relief_fleet_robot robot = relief_fleet_default_robot();
    relief_fleet_disc disc = {NAN, NAN, NAN};
    const section parts[] = {
        {"map", "mapper", "The mapper", "For `relief map`, `node`, `inspect`, `bench` and `demo`, and for `rig.yaml`.",
         relief_map_settings(), &map, NULL, rig_keys},
        {"map", "sensor", "Each sensor",
         "With `--set`, write `sensors.NAME.` before these. Two defaults are a camera's and a lidar's.",
         relief_sensor_settings(), &camera, &lidar, sensor_keys},
        {"plan", "planner", "The planner", "For `relief plan`.", relief_plan_settings(), &plan, NULL, NULL},
        {"plan", "terrain", "Loading a map", "Also for `relief plan`.", relief_terrain_settings(), &terrain, NULL,
         NULL},
        {"drive", "controller", "The controller", "For `relief drive`.", relief_control_settings(), &control, NULL,
         NULL},
        {"track", "tracker", "The tracker", "For `relief track`.", relief_track_settings(), &track, NULL, NULL},
        {"fleet", "fleet", "The fleet", "For `relief fleet`, in the scenario or after `--set`.",
         relief_fleet_settings(), &scenario.fleet, NULL, NULL},
        {"fleet", "scenario", "The scenario", "Likewise.", relief_scenario_settings(), &scenario, NULL, scenario_keys},
        {"fleet", "robot", "Each robot", "In the scenario's `robots`.", relief_fleet_robot_settings(), &robot, NULL,
         NULL},
        {"fleet", "obstacle", "Each obstacle", "In the scenario's `obstacles`.", relief_fleet_disc_settings(), &disc,
         NULL, NULL}};
    return list(given, parts, LENGTH(parts), error);
}

const command settings_command = {
    .name = "settings",
    .summary = "List every setting and layer",
    .usage = "[map|plan|drive|track|fleet|layers] [flags]",
    .example = "relief settings plan",
    .flags = (const flag[]){JSON_FLAG, {0}},
    .input = MAY_HAVE_INPUT,
    .run = run,
};
