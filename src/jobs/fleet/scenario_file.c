/* Loads a fleet's scenario: its settings, robots and obstacles from YAML, and the map that it names. */
#include <math.h>
#include <relief/fleet_io.h>
#include <relief/plan_io.h>
#include <stdlib.h>

#include "base/setting.h"
#include "formats/yaml/yaml_file.h"

enum {
    MAX_SCENARIO_BYTES = 128 << 20, /* room for about a million robots */
    MAX_SETTINGS = 32,              /* of the fleet and the scenario together */
};

relief_scenario_config relief_scenario_default_config(void) {
    return (relief_scenario_config){.fleet = relief_fleet_default_config(),
                                    .time_limit = 600,
                                    .noise = {.sigma_range = NAN, .sigma_bearing = NAN, .margin = 5, .seed = 1}};
}

#define CONFIG relief_scenario_config
static const relief_setting scenario_settings[] = {
    NUMBER(time_limit, DOUBLE, 0, 1e6, "s", "the run ends here, even if robots are still under way"),
    NUMBER(noise.sigma_range, DOUBLE, 1e-4, 10, "m", "with noise.sigma_bearing, robots steer on tracked positions"),
    NUMBER(noise.sigma_bearing, DOUBLE, 1e-6, 0.5, "rad", "the standard deviation of a bearing"),
    NUMBERS(noise.sensor, DOUBLE, 2, -1e8, 1e8, "m", "where the sensor stands"),
    NUMBER(noise.margin, DOUBLE, 0, 20, "", "standard deviations of its position that each robot keeps clear"),
    NUMBER(noise.seed, INT, 0, 1e9, "", "of the noise"),
    {0},
};

const relief_setting *relief_scenario_settings(void) { return scenario_settings; }

typedef struct loaded_scenario {
    relief_scenario scenario; /* this is first, so that relief_scenario_free can find the rest */
    const char *path;         /* that the name of the map is relative to */
    buffer robots, obstacles;
    relief_terrain terrain;
    path_text title;
} loaded_scenario;

static bool is_null(const yaml_node_t *node) {
    const char *text = yaml_text(node);
    return node->type == YAML_SCALAR_NODE && (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

/* Describes the items of one list, such as the robots. */
typedef struct item_kind {
    const char *name, *example;
    const relief_setting *table;
    const void *defaults; /* a setting whose default is NaN must be given */
    size_t size;
} item_kind;

static relief_status read_item(yaml_reader *reader, const item_kind *kind, const yaml_node_t *node, void *item) {
    if (node->type != YAML_MAPPING_NODE) return REFUSE(reader->error, "it must have the form %s", kind->example);
    size_t line = reader->line;
    memcpy(item, kind->defaults, kind->size);
    TRY(relief_yaml_section(reader, &(yaml_section){kind->table, item, NULL, NULL}, node));
    reader->line = line; /* a missing key is reported at the start of its item */
    for (const relief_setting *setting = kind->table; setting->name; setting++)
        if (isnan(relief_setting_get(setting, item, 0))) return REFUSE(reader->error, "it has no %s", setting->name);
    return RELIEF_OK;
}

static relief_status read_list(yaml_reader *reader, const item_kind *kind, const yaml_node_t *list, buffer *items) {
    int count = is_null(list) ? 0 : yaml_length(list);
    if (count < 0) return REFUSE(reader->error, "%ss must be a list, each of the form %s", kind->name, kind->example);
    TRY(relief_buffer_resize(items, count * kind->size, reader->error));
    for (int i = 0; i < count; i++)
        TRY_AT(read_item(reader, kind, relief_yaml_item(reader, list, i), (char *)items->data + i * kind->size),
               reader->error, "%s %d", kind->name, i);
    return RELIEF_OK;
}

static relief_status read_robots(yaml_reader *reader, const yaml_key *key, const yaml_node_t *list, void *context) {
    (void)key;
    relief_fleet_robot defaults = relief_fleet_default_robot();
    item_kind kind = {"robot", "{start: [0, 0], goal: [9, 0]}", relief_fleet_robot_settings(), &defaults,
                      sizeof defaults};
    return read_list(reader, &kind, list, &((loaded_scenario *)context)->robots);
}

static relief_status read_obstacles(yaml_reader *reader, const yaml_key *key, const yaml_node_t *list, void *context) {
    (void)key;
    relief_fleet_disc defaults = {NAN, NAN, NAN};
    item_kind kind = {"obstacle", "{x: 4, y: 0, radius: 1}", relief_fleet_disc_settings(), &defaults, sizeof defaults};
    return read_list(reader, &kind, list, &((loaded_scenario *)context)->obstacles);
}

static relief_status read_map(yaml_reader *reader, const yaml_key *key, const yaml_node_t *name, void *context) {
    loaded_scenario *loaded = context;
    relief_terrain_free(&loaded->terrain);
    if (is_null(name)) return RELIEF_OK;
    if (!*yaml_text(name)) return REFUSE(reader->error, "%s must be the name of a file or a folder", key->name);
    path_text path;
    TRY(relief_path_beside(loaded->path, yaml_text(name), path, reader->error));
    relief_terrain_options options = relief_terrain_default_options();
    options.cost_only = true;
    return relief_terrain_load(path, &options, &loaded->terrain, reader->error);
}

static relief_status read_scenario(loaded_scenario *loaded, const char *const *settings, size_t count,
                                   relief_error *error) {
    static const yaml_key keys[] = {
        {"robots", read_robots, 0}, {"obstacles", read_obstacles, 0}, {"map", read_map, 0}, {0}};
    _Static_assert(offsetof(relief_scenario_config, fleet) == 0, "the fleet's offsets must hold in the scenario too");
    relief_setting table[MAX_SETTINGS + 1] = {0};
    relief_setting *end = table;
    for (const relief_setting *setting = relief_fleet_settings(); setting->name; setting++)
        *end++ = *setting;
    for (const relief_setting *setting = scenario_settings; setting->name; setting++)
        *end++ = *setting;

    yaml_section section = {table, &loaded->scenario.config, keys, loaded};
    TRY(relief_yaml_read_section(loaded->path, MAX_SCENARIO_BYTES, &section, error));
    const char *file = loaded->path;
    loaded->path = ""; /* a map that is named on the command line is found from the current folder */
    for (size_t i = 0; i < count; i++)
        TRY_AT(relief_yaml_assign(&section, settings[i], error), error, "%.200s", settings[i]);
    if (!loaded->robots.size) return REFUSE(error, "%s: it lists no robots", file);

    loaded->scenario.scene = (relief_fleet_scene){
        loaded->robots.data, loaded->robots.size / sizeof(relief_fleet_robot), loaded->obstacles.data,
        loaded->obstacles.size / sizeof(relief_fleet_disc), loaded->terrain.cost.values ? &loaded->terrain.cost : NULL};
    return RELIEF_OK;
}

relief_status relief_scenario_load(const char *path, const char *const *settings, size_t count,
                                   relief_scenario **scenario, relief_error *error) {
    *scenario = NULL;
    loaded_scenario *loaded = calloc(1, sizeof *loaded);
    if (!loaded) return OUT_OF_MEMORY(error);
    snprintf(loaded->title, sizeof loaded->title, "%s", basename(path));
    loaded->scenario = (relief_scenario){.config = relief_scenario_default_config(), .title = loaded->title};
    loaded->path = path;
    relief_status status = read_scenario(loaded, settings, count, error);
    if (status == RELIEF_OK)
        *scenario = &loaded->scenario;
    else
        relief_scenario_free(&loaded->scenario);
    return status;
}

void relief_scenario_free(relief_scenario *scenario) {
    loaded_scenario *loaded = (loaded_scenario *)scenario;
    if (!loaded) return;
    relief_buffer_free(&loaded->robots);
    relief_buffer_free(&loaded->obstacles);
    relief_terrain_free(&loaded->terrain);
    free(loaded);
}
