/* A fleet's scenario, from YAML. */
#include <math.h>
#include <relief/fleet_io.h>
#include <relief/plan_io.h>
#include <stdlib.h>

#include "base/setting.h"
#include "formats/yaml/yaml_file.h"

enum { LARGEST_SCENARIO = 128 << 20, MOST_SETTINGS = 32 };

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
    relief_scenario scenario; /* first, so that it leads back here */
    const char *path;
    buffer robots, obstacles;
    relief_terrain terrain;
    path_text title;
} loaded_scenario;

static bool is_blank(const yaml_node_t *node) {
    const char *text = yaml_text(node);
    return node->type == YAML_SCALAR_NODE && (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

/* One kind of list. What is NaN in `blank` must be given. */
typedef struct item_kind {
    const char *name, *example;
    const relief_setting *table;
    const void *blank;
    size_t size;
} item_kind;

static relief_status read_item(yaml_reader *r, const item_kind *kind, const yaml_node_t *node, void *item) {
    if (node->type != YAML_MAPPING_NODE) return REFUSE(r->error, "it must have the form %s", kind->example);
    size_t line = r->line;
    memcpy(item, kind->blank, kind->size);
    TRY(relief_yaml_section(r, &(yaml_section){kind->table, item, NULL, NULL}, node));
    r->line = line;
    for (const relief_setting *s = kind->table; s->name; s++)
        if (isnan(relief_setting_get(s, item, 0))) return REFUSE(r->error, "it has no %s", s->name);
    return RELIEF_OK;
}

static relief_status read_list(yaml_reader *r, const item_kind *kind, const yaml_node_t *list, buffer *items) {
    int count = is_blank(list) ? 0 : yaml_length(list);
    if (count < 0) return REFUSE(r->error, "%ss must be a list, each of the form %s", kind->name, kind->example);
    TRY(relief_buffer_resize(items, count * kind->size, r->error));
    for (int i = 0; i < count; i++)
        TRY_AT(read_item(r, kind, relief_yaml_item(r, list, i), (char *)items->data + i * kind->size), r->error,
               "%s %d", kind->name, i);
    return RELIEF_OK;
}

static relief_status read_robots(yaml_reader *r, const yaml_key *key, const yaml_node_t *list, void *context) {
    (void)key;
    relief_fleet_robot blank = relief_fleet_default_robot();
    item_kind kind = {"robot", "{start: [0, 0], goal: [9, 0]}", relief_fleet_robot_settings(), &blank, sizeof blank};
    return read_list(r, &kind, list, &((loaded_scenario *)context)->robots);
}

static relief_status read_obstacles(yaml_reader *r, const yaml_key *key, const yaml_node_t *list, void *context) {
    (void)key;
    relief_fleet_disc blank = {NAN, NAN, NAN};
    item_kind kind = {"obstacle", "{x: 4, y: 0, radius: 1}", relief_fleet_disc_settings(), &blank, sizeof blank};
    return read_list(r, &kind, list, &((loaded_scenario *)context)->obstacles);
}

static relief_status read_map(yaml_reader *r, const yaml_key *key, const yaml_node_t *name, void *context) {
    loaded_scenario *l = context;
    relief_terrain_free(&l->terrain);
    if (is_blank(name)) return RELIEF_OK;
    if (!*yaml_text(name)) return REFUSE(r->error, "%s must be the name of a file or a folder", key->name);
    path_text path;
    TRY(relief_path_beside(l->path, yaml_text(name), path, r->error));
    relief_terrain_options options = relief_terrain_default_options();
    options.cost_only = true;
    return relief_terrain_load(path, &options, &l->terrain, r->error);
}

static relief_status read_all(loaded_scenario *l, const char *const *settings, size_t count, relief_error *error) {
    static const yaml_key keys[] = {
        {"robots", read_robots, 0}, {"obstacles", read_obstacles, 0}, {"map", read_map, 0}, {0}};
    _Static_assert(offsetof(relief_scenario_config, fleet) == 0, "the fleet's table serves as it is");
    relief_setting table[MOST_SETTINGS + 1] = {0}, *end = table;
    for (const relief_setting *s = relief_fleet_settings(); s->name; s++)
        *end++ = *s;
    for (const relief_setting *s = scenario_settings; s->name; s++)
        *end++ = *s;

    yaml_section section = {table, &l->scenario.config, keys, l};
    TRY(relief_yaml_read_section(l->path, LARGEST_SCENARIO, &section, error));
    const char *file = l->path;
    l->path = ""; /* a map that is named on the command line is found from the current folder */
    for (size_t i = 0; i < count; i++)
        TRY_AT(relief_yaml_assign(&section, settings[i], error), error, "%.200s", settings[i]);
    if (!l->robots.size) return REFUSE(error, "%s: it lists no robots", file);

    l->scenario.scene = (relief_fleet_scene){l->robots.data, l->robots.size / sizeof(relief_fleet_robot),
                                             l->obstacles.data, l->obstacles.size / sizeof(relief_fleet_disc),
                                             l->terrain.cost.values ? &l->terrain.cost : NULL};
    return RELIEF_OK;
}

relief_status relief_scenario_load(const char *path, const char *const *settings, size_t count,
                                   relief_scenario **scenario, relief_error *error) {
    *scenario = NULL;
    loaded_scenario *l = calloc(1, sizeof *l);
    if (!l) return OUT_OF_MEMORY(error);
    snprintf(l->title, sizeof l->title, "%s", basename(path));
    l->scenario = (relief_scenario){.config = relief_scenario_default_config(), .title = l->title};
    l->path = path;
    relief_status status = read_all(l, settings, count, error);
    if (status == RELIEF_OK)
        *scenario = &l->scenario;
    else
        relief_scenario_free(&l->scenario);
    return status;
}

void relief_scenario_free(relief_scenario *scenario) {
    loaded_scenario *l = (loaded_scenario *)scenario;
    if (!l) return;
    relief_buffer_free(&l->robots);
    relief_buffer_free(&l->obstacles);
    relief_terrain_free(&l->terrain);
    free(l);
}
