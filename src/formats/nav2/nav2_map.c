/* Reads a map of Nav2's map_server: a YAML file, and the PGM or PNG picture that it names. */
#include "formats/nav2/nav2_map.h"

#include <stdlib.h>

#include "base/portable.h"
#include "base/setting.h"
#include "base/spelling.h"
#include "formats/nav2/occupancy.h"
#include "formats/pgm/pgm.h"
#include "formats/png/png_file.h"
#include "formats/yaml/yaml_file.h"

enum { MAP_SAVER_UNKNOWN_SHADE = 205 };
#define MAX_ORIGIN_YAW 1e-6 /* radians; allows for a zero that was rounded */

typedef struct map_metadata {
    const char *path;
    path_text image;
    double resolution;
    double origin[3];
    float occupied_thresh;
    float free_thresh;
    enum { TRINARY, SCALE, RAW } mode;
    int negate; /* the position in its list of choices, in which the odd ones mean yes */
} map_metadata;

#define CONFIG map_metadata
static const relief_setting fields[] = {
    NUMBER(resolution, DOUBLE, 1e-4, 1e4, "m", "the side of a cell"),
    NUMBERS(origin, DOUBLE, 3, -1e9, 1e9, "", "x, y and yaw of the lower left corner"),
    NUMBER(occupied_thresh, FLOAT, 0, 1, "", "the darkness from which a pixel is occupied"),
    NUMBER(free_thresh, FLOAT, 0, 1, "", "the darkness up to which a pixel is free"),
    CHOICE(negate, 5, "1 if white is occupied", NAMES("0", "1", "false", "true", "no", "yes")),
    CHOICE(mode, RAW, "how shades become occupancy", NAMES("trinary", "scale", "raw")),
};

/* Unknown keys are allowed, because other tools add their own and map_server ignores them. But if "mode" is misspelt
 * in a raw map, its unknown cells would be read as free. */
static relief_status check_for_misspelt_mode(yaml_reader *yaml, const yaml_node_t *root) {
    for (int i = 0; i < yaml_key_count(root); i++) {
        spelling search = {.typed = relief_yaml_key(yaml, root, i)};
        relief_spelling_consider(&search, "mode");
        if (!is_near_miss(&search)) continue;
        relief_yaml_value(yaml, root, search.typed); /* makes the error name that line */
        return REFUSE(yaml->error, "is \"%s\" meant to be \"mode\"?", search.typed);
    }
    return RELIEF_OK;
}

static relief_status read_field(yaml_reader *yaml, const yaml_node_t *root, const relief_setting *field,
                                map_metadata *map) {
    const yaml_node_t *value = relief_yaml_value(yaml, root, field->name);
    if (!value && strcmp(field->name, "mode") == 0) return check_for_misspelt_mode(yaml, root);
    if (!value) return REFUSE(yaml->error, "a Nav2 map needs \"%s\": %s", field->name, field->help);
    TRY(relief_yaml_setting(yaml, field, map, value));
    /* This is checked after each field, so that the error names the origin's line. */
    if (fabs(map->origin[2]) > MAX_ORIGIN_YAW)
        return REFUSE(yaml->error,
                      "the origin's yaw is %g, but must be 0: Nav2's cost maps ignore it, and RViz does not",
                      map->origin[2]);
    return RELIEF_OK;
}

static relief_status read_metadata(yaml_reader *yaml, const yaml_node_t *root, void *context) {
    map_metadata *map = context;
    const char *image = yaml_text(relief_yaml_value(yaml, root, "image"));
    if (!*image) return REFUSE(yaml->error, "a Nav2 map needs \"image\": the name of its PGM or PNG");
    TRY(relief_path_beside(map->path, image, map->image, yaml->error));
    for (int i = 0; i < LENGTH(fields); i++)
        TRY(read_field(yaml, root, &fields[i], map));
    if (map->mode != RAW && map->free_thresh >= map->occupied_thresh)
        return REFUSE(yaml->error, "free_thresh (%g) must be under occupied_thresh (%g)", map->free_thresh,
                      map->occupied_thresh);
    return RELIEF_OK;
}

static uint8_t cost_of_shade(const map_metadata *map, int shade) {
    if (map->mode == RAW) return cost_of_occupancy(shade);
    bool is_negated = map->negate % 2;
    float darkness = is_negated ? (float)shade / UINT8_MAX : 1 - (float)shade / UINT8_MAX;
    if (darkness >= map->occupied_thresh) return RELIEF_COST_LETHAL;
    /* map_saver often writes this shade together with a threshold that would read it back as free. */
    if (map->mode == TRINARY && shade == MAP_SAVER_UNKNOWN_SHADE) return RELIEF_COST_UNKNOWN;
    if (darkness <= map->free_thresh) return 0;
    if (map->mode == TRINARY) return RELIEF_COST_UNKNOWN;
    int occupancy =
        (int)lroundf(LETHAL_OCCUPANCY * (darkness - map->free_thresh) / (map->occupied_thresh - map->free_thresh));
    /* In this mode a shade is a probability, so 99 does not mean that the cell was inflated. */
    return occupancy == INSCRIBED_OCCUPANCY ? RELIEF_COST_MAX_GRADED : cost_of_occupancy(occupancy);
}

static relief_status convert_to_costs(const map_metadata *map, const grey_image *image, relief_grid *grid,
                                      relief_error *error) {
    uint8_t cost_table[UINT8_MAX + 1];
    for (int shade = 0; shade <= UINT8_MAX; shade++)
        cost_table[shade] = cost_of_shade(map, shade);
    size_t width = (size_t)image->width;
    size_t height = (size_t)image->height;
    uint8_t *costs = malloc(width * height);
    if (!costs) return OUT_OF_MEMORY(error);
    *grid = (relief_grid){costs, image->width, image->height, map->resolution, {map->origin[0], map->origin[1]}};

    /* A picture's rows go down, and a grid's rows go up. */
    for (size_t row = 0; row < height; row++) {
        size_t first_pixel = (height - 1 - row) * width;
        const uint8_t *shades = image->shades + first_pixel;
        uint8_t *out = costs + row * width;
        UNROLLED
        for (size_t x = 0; x < width; x++)
            out[x] = cost_table[shades[x]];
        if (!image->opacity) continue;
        for (size_t x = 0; x < width; x++)
            if (image->opacity[first_pixel + x] < UINT8_MAX) out[x] = RELIEF_COST_UNKNOWN;
    }
    return RELIEF_OK;
}

static relief_status read_image(const char *path, buffer *memory, grey_image *image, relief_error *error) {
    TRY(relief_read_file(path, LARGEST_FILE, memory, error));
    bytes file = bytes_of(memory->data, memory->size);
    if (bytes_start_with(file, "\x89PNG")) return relief_decode_grey_png(file, image, error);
    return relief_decode_pgm(file, image, error);
}

relief_status relief_read_nav2_map(const char *path, relief_grid *cost, relief_error *error) {
    map_metadata map = {.path = path};
    TRY(relief_yaml_read_file(path, LARGEST_SETTINGS, read_metadata, &map, error));
    buffer file = {0};
    grey_image image = {0};
    relief_status status = read_image(map.image, &file, &image, error);
    if (status == RELIEF_OK) status = convert_to_costs(&map, &image, cost, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", map.image);
    relief_buffer_free(&file);
    relief_buffer_free(&image.memory);
    return status;
}
