/* relief settings. It prints Markdown, which is also the manual's reference page. */
#include <math.h>
#include <stdio.h>

#include "cli.h"

static void print_default(const relief_setting *s, const void *config) {
    if (s->choices) fputs(s->choices[(int)relief_setting_get(s, config, 0)], stdout);
    else if (isnan(relief_setting_get(s, config, 0))) fputs("not given", stdout);
    else
        for (int i = 0; i < s->count; i++)
            printf("%s%g%s",
                   i              ? ", "
                   : s->count > 1 ? "["
                                  : "",
                   relief_setting_get(s, config, i), i && i == s->count - 1 ? "]" : "");
}

void print_settings(const relief_setting *table, const void *config, const void *lidar) {
    puts("| Setting | Default | Allowed | Meaning |\n|---|---|---|---|");
    for (const relief_setting *s = table; s->name; s++) {
        printf("| `%s` | ", s->name);
        print_default(s, config);
        if (lidar && islessgreater(relief_setting_get(s, config, 0), relief_setting_get(s, lidar, 0)))
            fputs(" / ", stdout), print_default(s, lidar);
        fputs(" | ", stdout);
        for (int i = 0; s->choices && s->choices[i]; i++) printf("%s%s", i ? ", " : "", s->choices[i]);
        if (!s->choices) printf("%g to %g%s%s", s->low, s->high, *s->unit ? " " : "", s->unit);
        printf(" | %s |\n", s->help);
    }
}

static relief_status run(const arguments *given, relief_error *error) {
    (void)given, (void)error;
    relief_map_config config = relief_map_default_config();
    relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH),
                         lidar = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    puts("# Settings and layers\n\n`relief settings` prints this page.\n\n## The mapper\n");
    print_settings(relief_map_settings(), &config, NULL);
    puts("\n`robot.body` is a list of boxes in the base frame, each `{min: [x, y, z], max: [x, y, z]}`. Returns inside "
         "them are dropped.\n"
         "\n## Each sensor\n\nWith `--set`, write `sensors.NAME.` before these. Two defaults are a camera's and a "
         "lidar's.\n");
    print_settings(relief_sensor_settings(), &camera, &lidar);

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
    return RELIEF_OK;
}

const command settings_command = {
    .name = "settings",
    .summary = "List every setting and layer",
    .usage = "",
    .example = "relief settings | grep robot",
    .flags = (const flag[]){{0}},
    .run = run,
};
