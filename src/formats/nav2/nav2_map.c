/* Reads a map for Nav2's map_server as a cost grid. */
#include <stdlib.h>

#include "base/portable.h"
#include "base/setting.h"
#include "base/spelling.h"
#include "formats/common/grey_image.h"
#include "formats/nav2/nav2_map.h"
#include "formats/nav2/occupancy.h"
#include "formats/yaml/yaml_file.h"

enum { SAVED_UNKNOWN = 205 };

typedef struct description {
    const char *path;
    path_text image;
    double resolution, origin[3];
    float occupied_thresh, free_thresh;
    enum { TRINARY, SCALE, RAW } mode;
    int negate; /* odd for yes */
} description;

#define CONFIG description
static const relief_setting fields[] = {
    NUMBER(resolution, DOUBLE, 1e-4, 1e4, "m", "the side of a cell"),
    NUMBERS(origin, DOUBLE, 3, -1e9, 1e9, "", "x, y and yaw of the lower left corner"),
    NUMBER(occupied_thresh, FLOAT, 0, 1, "", "the darkness from which a pixel is occupied"),
    NUMBER(free_thresh, FLOAT, 0, 1, "", "the darkness up to which a pixel is free"),
    CHOICE(negate, 5, "1 if white is occupied", NAMES("0", "1", "false", "true", "no", "yes")),
    CHOICE(mode, RAW, "how shades become occupancy", NAMES("trinary", "scale", "raw")),
};

/* Other tools add keys of their own, which map_server ignores. But a raw map that lost its mode to a slip of the pen
 * would have its unknown cells read as free. */
static relief_status check_for_misspelt_mode(yaml_reader *r, const yaml_node_t *root) {
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < root->data.mapping.pairs.top; pair++) {
        spelling search = {.typed = yaml_text(yaml_document_get_node(&r->document, pair->key))};
        relief_spelling_consider(&search, "mode");
        if (search.distance <= 2 && relief_yaml_value(r, root, search.typed))
            return REFUSE(r->error, "is \"%s\" meant to be \"mode\"?", search.typed);
    }
    return RELIEF_OK;
}

static relief_status read_description(yaml_reader *r, const yaml_node_t *root, void *context) {
    description *d = context;
    const char *image = yaml_text(relief_yaml_value(r, root, "image"));
    if (!*image) return REFUSE(r->error, "a Nav2 map needs \"image\": the name of its PGM or PNG");
    TRY(relief_path_beside(d->path, image, d->image, r->error));
    for (const relief_setting *field = fields; field < fields + LENGTH(fields); field++) {
        const yaml_node_t *value = relief_yaml_value(r, root, field->name);
        if (value)
            TRY(relief_yaml_setting(r, field, d, value));
        else if (field->offset == offsetof(description, mode))
            TRY(check_for_misspelt_mode(r, root));
        else
            return REFUSE(r->error, "a Nav2 map needs \"%s\": %s", field->name, field->help);
        if (fabs(d->origin[2]) > 1e-6)
            return REFUSE(r->error,
                          "the origin's yaw is %g, but must be 0: Nav2's cost maps ignore it, and RViz does not",
                          d->origin[2]);
    }
    if (d->mode != RAW && d->free_thresh >= d->occupied_thresh)
        return REFUSE(r->error, "free_thresh (%g) must be under occupied_thresh (%g)", d->free_thresh,
                      d->occupied_thresh);
    return RELIEF_OK;
}

static uint8_t cost_of_shade(const description *d, int shade) {
    if (d->mode == RAW) return cost_of_occupancy(shade);
    float darkness = d->negate % 2 ? (float)shade / 255 : 1 - (float)shade / 255;
    if (darkness >= d->occupied_thresh) return RELIEF_COST_LETHAL;
    /* map_saver writes unknown as this shade, often beside a threshold that would read it back as free. */
    if (d->mode == TRINARY && shade == SAVED_UNKNOWN) return RELIEF_COST_UNKNOWN;
    if (darkness <= d->free_thresh) return 0;
    if (d->mode == TRINARY) return RELIEF_COST_UNKNOWN;
    int occupancy =
        (int)lroundf(LETHAL_OCCUPANCY * (darkness - d->free_thresh) / (d->occupied_thresh - d->free_thresh));
    /* A shade is a likelihood, and never the mark of inflation. */
    return occupancy == INSCRIBED_OCCUPANCY ? RELIEF_COST_MAX_GRADED : cost_of_occupancy(occupancy);
}

static relief_status convert(const description *d, const grey_image *image, relief_grid *grid, relief_error *error) {
    uint8_t cost_of[UINT8_MAX + 1];
    for (int shade = 0; shade <= UINT8_MAX; shade++)
        cost_of[shade] = cost_of_shade(d, shade);
    size_t width = (size_t)image->width, height = (size_t)image->height;
    uint8_t *costs = malloc(width * height);
    if (!costs) return OUT_OF_MEMORY(error);
    *grid = (relief_grid){costs, image->width, image->height, d->resolution, {d->origin[0], d->origin[1]}};
    for (size_t row = 0; row < height; row++, costs += width) {
        size_t first = (height - 1 - row) * width;
        const uint8_t *shades = image->shades + first;
        UNROLLED for (size_t x = 0; x < width; x++) costs[x] = cost_of[shades[x]];
        for (size_t x = 0; image->opacity && x < width; x++)
            if (image->opacity[first + x] < UINT8_MAX) costs[x] = RELIEF_COST_UNKNOWN;
    }
    return RELIEF_OK;
}

static relief_status read_image(const char *path, buffer *file, grey_image *image, relief_error *error) {
    TRY(relief_read_file(path, LARGEST_FILE, file, error));
    bytes all = bytes_of(file->data, file->size), start = all;
    return (bytes_are(take_bytes(&start, 4), "\x89PNG") ? relief_decode_grey_png : relief_decode_pgm)(all, image,
                                                                                                      error);
}

relief_status relief_read_nav2_map(const char *path, relief_grid *cost, relief_error *error) {
    description d = {.path = path};
    TRY(relief_yaml_read_file(path, LARGEST_SETTINGS, read_description, &d, error));
    buffer file = {0};
    grey_image image = {0};
    relief_status status = read_image(d.image, &file, &image, error);
    if (status == RELIEF_OK) status = convert(&d, &image, cost, error);
    if (status != RELIEF_OK) relief_error_prefix(error, "%s", d.image);
    relief_buffer_free(&file), relief_buffer_free(&image.memory);
    return status;
}
