#include "view/report_attributes.h"

#include <relief/attributes.h>
#include <stdlib.h>

#include "base/portable.h"
#include "view/palette.h"

enum {
    SIDE = MAP_TILE_SIDE,
    CELLS = MAP_TILE_CELLS,
    CHANNELS = 3,
    LISTED_CLASSES = SERIES_HUES * SERIES_SHADES, /* the commonest get a colour each; no more could be told apart */
};

#define RANGE_SIGMAS 2.5   /* the colours span this far from a number's mean, so that outliers do not flatten them */
#define RANGE_STEPS 1000.0 /* a number is rounded to at least this many steps across that span */
#define FLOAT_STEPS 1e7    /* but to no more than a float tells apart */
#define MAX_STEPS 1e9      /* the page can hold a value of this many steps */

typedef struct listed_class {
    int id;
    uint64_t cells;
} listed_class;

typedef struct shown_layer {
    relief_attribute_layer layer;
    int first_plane; /* a colour has three */
    double low, high;
    double step; /* its plane counts in these */
    uint64_t known_cells;
    listed_class classes[LISTED_CLASSES]; /* the commonest first; unused ones have no cells */
} shown_layer;

struct attribute_planes {
    const relief_survey *survey;
    int layer_count, plane_count;
    shown_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS];
    float *values; /* by level, plane and cell; NaN where unknown */
};

static int planes_in(const shown_layer *shown) { return shown->layer.type == RELIEF_ATTRIBUTE_COLOUR ? CHANNELS : 1; }

static float *plane_at(const attribute_planes *planes, int level, int plane) {
    return planes->values + ((size_t)level * planes->plane_count + plane) * CELLS;
}

/* ---- Summing a layer up ---- */

typedef struct layer_sums {
    const relief_survey *survey;
    shown_layer *shown;
    double mean, squares;  /* by Welford's method */
    uint64_t *class_cells; /* for each id; NULL for a number */
} layer_sums;

/* The survey remembers a failed read, so the first tile reports it. */
static void sum_region(relief_region region, void *context) {
    layer_sums *sums = context;
    shown_layer *shown = sums->shown;
    float values[RELIEF_REGION_CELLS];
    if (relief_survey_read_attribute(sums->survey, shown->layer.name, region, values, NULL) != RELIEF_OK) return;
    for (int i = 0; i < RELIEF_REGION_CELLS; i++) {
        if (!isfinite(values[i])) continue;
        shown->known_cells++;
        if (sums->class_cells) {
            sums->class_cells[(int)values[i]]++;
            continue;
        }
        double deviation = values[i] - sums->mean;
        sums->mean += deviation / (double)shown->known_cells;
        sums->squares += deviation * (values[i] - sums->mean);
        shown->low = min_double(shown->low, values[i]);
        shown->high = max_double(shown->high, values[i]);
    }
}

static void measure_numbers(const relief_survey *survey, shown_layer *shown) {
    layer_sums sums = {.survey = survey, .shown = shown};
    shown->low = INFINITY;
    shown->high = -INFINITY;
    if (!shown->layer.is_confidence) relief_survey_regions(survey, sum_region, &sums);
    double reach = RANGE_SIGMAS * sqrt(sums.squares / fmax((double)shown->known_cells, 1));
    shown->low = shown->known_cells ? fmax(shown->low, sums.mean - reach) : 0;
    shown->high = shown->known_cells ? fmin(shown->high, sums.mean + reach) : 1;
    double size = fmax(fabs(shown->low), fabs(shown->high));
    if (!(shown->high - shown->low > size / FLOAT_STEPS)) shown->high = shown->low + (size > 0 ? size : 1);
    shown->step = pow(10, floor(log10(fmax((shown->high - shown->low) / RANGE_STEPS, size / FLOAT_STEPS))));
}

static bool count_classes(const relief_survey *survey, shown_layer *shown) {
    layer_sums sums = {
        .survey = survey, .shown = shown, .class_cells = calloc(RELIEF_MAX_CLASS_ID + 1, sizeof(uint64_t))};
    if (!sums.class_cells) return false;
    relief_survey_regions(survey, sum_region, &sums);
    for (int id = 0; id <= RELIEF_MAX_CLASS_ID; id++) {
        int place = LISTED_CLASSES;
        while (place > 0 && sums.class_cells[id] > shown->classes[place - 1].cells) {
            if (place < LISTED_CLASSES) shown->classes[place] = shown->classes[place - 1];
            place--;
        }
        if (place < LISTED_CLASSES) shown->classes[place] = (listed_class){id, sums.class_cells[id]};
    }
    free(sums.class_cells);
    return true;
}

attribute_planes *relief_attribute_planes_create(const relief_survey *survey, int levels, page *out) {
    relief_attribute_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS];
    int count = relief_attribute_layers(relief_survey_attributes(survey), layers);
    if (count <= 0) return NULL;
    attribute_planes *planes = calloc(1, sizeof *planes);
    bool has_memory = planes != NULL;
    for (int i = 0; i < count && has_memory; i++) {
        shown_layer *shown = &planes->layers[planes->layer_count++];
        *shown = (shown_layer){.layer = layers[i], .first_plane = planes->plane_count, .step = 1};
        planes->plane_count += planes_in(shown);
        if (layers[i].type == RELIEF_ATTRIBUTE_NUMBER) measure_numbers(survey, shown);
        if (layers[i].type == RELIEF_ATTRIBUTE_CLASS) has_memory = count_classes(survey, shown);
    }
    if (has_memory) {
        planes->survey = survey;
        planes->values = malloc((size_t)levels * planes->plane_count * CELLS * sizeof(float));
        if (planes->values) return planes;
    }
    free(planes);
    out->status = OUT_OF_MEMORY(out->error);
    return NULL;
}

void relief_attribute_planes_destroy(attribute_planes *planes) {
    if (planes) free(planes->values);
    free(planes);
}

/* ---- Tiles ---- */

relief_status relief_attribute_planes_read(attribute_planes *planes, int64_t column, int64_t row, relief_error *error) {
    for (int i = 0; planes && i < planes->layer_count; i++) {
        const shown_layer *shown = &planes->layers[i];
        float *values = plane_at(planes, 0, shown->first_plane);
        relief_colour colours[CELLS];
        bool is_colour = shown->layer.type == RELIEF_ATTRIBUTE_COLOUR;
        TRY(relief_survey_read_attribute(planes->survey, shown->layer.name, (relief_region){column, row, SIDE, SIDE},
                                         is_colour ? (void *)colours : values, error));
        for (int cell = 0; cell < CELLS; cell++) {
            if (is_colour) {
                values[cell] = colours[cell].alpha ? (float)colours[cell].red : NAN;
                values[CELLS + cell] = colours[cell].alpha ? (float)colours[cell].green : NAN;
                values[2 * CELLS + cell] = colours[cell].alpha ? (float)colours[cell].blue : NAN;
            } else if (!isnan(values[cell])) {
                values[cell] = (float)clamp_double(values[cell] / shown->step, -MAX_STEPS, MAX_STEPS);
            }
        }
    }
    return RELIEF_OK;
}

void relief_attribute_planes_clear(attribute_planes *planes, int level) {
    for (int i = 0; planes && i < planes->plane_count * CELLS; i++)
        plane_at(planes, level, 0)[i] = NAN;
}

static float mean_of_known(const float four[4]) {
    float sum = 0;
    float count = 0;
    for (int k = 0; k < 4; k++) {
        sum += isnan(four[k]) ? 0 : four[k];
        count += isnan(four[k]) ? 0.0f : 1.0f;
    }
    return count > 0 ? sum / count : NAN;
}

/* NaN equals nothing, so it wins only if all four are unknown. */
static float commonest_of(const float four[4]) {
    float commonest = NAN;
    int most = 0;
    for (int k = 0; k < 4; k++) {
        int count = (four[k] == four[0]) + (four[k] == four[1]) + (four[k] == four[2]) + (four[k] == four[3]);
        if (count > most) commonest = four[k];
        most = max_int(count, most);
    }
    return commonest;
}

void relief_attribute_planes_merge(attribute_planes *planes, int level, int quadrant) {
    enum { HALF = SIDE / 2 };
    for (int i = 0; planes && i < planes->layer_count; i++) {
        const shown_layer *shown = &planes->layers[i];
        for (int plane = shown->first_plane; plane < shown->first_plane + planes_in(shown); plane++) {
            float *to = plane_at(planes, level, plane) + quadrant / 2 * HALF * SIDE + quadrant % 2 * HALF;
            for (int cell = 0; cell < HALF * HALF; cell++) {
                const float *from = plane_at(planes, level - 1, plane) + 2 * (cell / HALF * SIDE + cell % HALF);
                float four[] = {from[0], from[1], from[SIDE], from[SIDE + 1]};
                to[cell / HALF * SIDE + cell % HALF] =
                    shown->layer.type == RELIEF_ATTRIBUTE_CLASS ? commonest_of(four) : mean_of_known(four);
            }
        }
    }
}

void relief_attribute_planes_add_to_page(const attribute_planes *planes, int level, page *out) {
    for (int plane = 0; planes && plane < planes->plane_count; plane++) {
        double values[CELLS];
        for (int i = 0; i < CELLS; i++)
            values[i] = plane_at(planes, level, plane)[i];
        relief_page_add_table(out, values, CELLS, sizeof(double), 0);
    }
}

/* ---- Facts ---- */

static json_t *describe_classes(const relief_attribute_config *config, const shown_layer *shown) {
    json_t *classes = json_array();
    for (size_t i = 0; i < LISTED_CLASSES && shown->classes[i].cells; i++) {
        relief_class entry = {.id = shown->classes[i].id};
        for (const relief_class *c = config->classes; c < config->classes + config->class_count; c++)
            if (c->attribute == shown->layer.attribute && c->id == entry.id) entry = *c;
        colour hue = relief_series_colour(i);
        classes = with_item(classes,
                            json_pack("{si so si sf s[iii]}", "id", entry.id, "name", json_of_text(entry.name), "cost",
                                      entry.cost, "share", (double)shown->classes[i].cells / (double)shown->known_cells,
                                      "colour", hue.red, hue.green, hue.blue));
    }
    return classes;
}

/* This is AttributeFacts in page/types.d.ts. The planes' names have a space, so that they differ from all others. */
static json_t *describe_layer(const relief_attribute_config *config, const shown_layer *shown) {
    static const char *const types[] = {"number", "colour", "class"};
    json_t *names = json_array();
    for (int k = 0; k < planes_in(shown); k++)
        names = with_item(names, json_sprintf("%s %d", shown->layer.name, k));
    return json_pack("{ss ss so sf s[ff] so}", "name", shown->layer.name, "type",
                     shown->layer.is_confidence ? "confidence" : types[shown->layer.type], "planes", names, "step",
                     shown->step, "range", shown->low, shown->high, "classes", describe_classes(config, shown));
}

json_t *relief_attribute_planes_describe(const attribute_planes *planes, json_t *pyramid) {
    if (!planes) return pyramid;
    json_t *layers = json_array();
    for (int i = 0; i < planes->layer_count; i++) {
        json_t *layer = describe_layer(relief_survey_attributes(planes->survey), &planes->layers[i]);
        if (json_array_extend(json_object_get(pyramid, "planes"), json_object_get(layer, "planes")) != 0) {
            json_decref(layer);
            layer = NULL;
        }
        layers = with_item(layers, layer);
    }
    return with_member(pyramid, "attributes", layers);
}
