/* Searches a mapping's survey for footholds, square by square, and writes them as GeoJSON. */
#include <relief/footholds_io.h>
#include <stdlib.h>
#include <unistd.h>

#include "files/output.h"
#include "formats/geojson/foothold_writer.h"
#include "formats/rig/rig_file.h"
#include "jobs/mapping/mapping.h"
#include "jobs/mapping/tiling.h"
#include "jobs/recording/recording.h"

enum { SQUARE_CELLS = 1024, SQUARE_TILES = SQUARE_CELLS / TILING_SIDE };

relief_status relief_read_footholds_config(const char *recording, const relief_recording_options *options,
                                           relief_footholds_config *config, relief_error *error) {
    bool is_bag;
    if (recording && relief_recording_kind(recording, &is_bag, NULL) == RELIEF_OK && !is_bag) {
        path_text rig;
        TRY(relief_path_in(recording, "rig.yaml", rig, error));
        relief_recording_options own = {.config_file = rig};
        if (access(rig, F_OK) == 0) TRY(relief_rig_read_part(&own, relief_footholds_settings(), config, error));
    }
    return relief_rig_read_part(options, relief_footholds_settings(), config, error);
}

typedef struct foothold_job {
    const relief_mapping *mapping;
    relief_footholds *finder;
    tiling tiles;
    buffer *layers; /* one for each relief_layer */
} foothold_job;

/* The cells of the square's tiles that hold data, as far as a rectangle can leave the others out. */
static relief_region square_with_data(const tiling *tiles, int64_t first_column, int64_t first_row) {
    int64_t west = INT64_MAX;
    int64_t east = -1;
    int64_t north = INT64_MAX;
    int64_t south = -1;
    for (int64_t row = first_row; row < first_row + SQUARE_TILES && row < tiles->rows; row++)
        for (int64_t column = first_column; column < first_column + SQUARE_TILES && column < tiles->columns; column++) {
            if (!tiles->has_data[row * tiles->columns + column]) continue;
            west = column < west ? column : west;
            east = column > east ? column : east;
            north = row < north ? row : north;
            south = row;
        }
    if (south < 0) return (relief_region){0};
    relief_region square = region_of_tile(tiles, west, south);
    square.width *= east - west + 1;
    square.height *= south - north + 1;
    return square;
}

static relief_status search_square(const foothold_job *job, relief_region square, relief_foothold_set *found,
                                   relief_error *error) {
    const relief_survey *survey = job->tiles.survey;
    double resolution = relief_survey_resolution(survey);
    relief_grid grid = {.width = (int)square.width,
                        .height = (int)square.height,
                        .resolution = resolution,
                        .origin = {(double)square.column * resolution, (double)square.row * resolution}};
    relief_map_view view = {0};
    size_t count;
    const relief_layer *needed = relief_footholds_layers(&count);
    for (const relief_layer *layer = needed; layer < needed + count; layer++) {
        buffer *values = &job->layers[*layer];
        TRY(relief_buffer_resize(values, (size_t)cells_in(square) * relief_layer_describe(*layer).value_bytes, error));
        TRY(relief_survey_read(survey, *layer, square, values->data, error));
        grid.values = values->data;
        view.layers[*layer] = grid;
    }
    return relief_footholds_find_in_view(job->finder, &view, found, error);
}

static relief_status write_squares(FILE *file, const void *context, relief_error *error) {
    const foothold_job *job = context;
    foothold_writer writer = {.file = file, .system = &job->mapping->system};
    TRY(relief_geojson_begin(&writer, error));
    for (int64_t row = 0; row < job->tiles.rows; row += SQUARE_TILES)
        for (int64_t column = 0; column < job->tiles.columns; column += SQUARE_TILES) {
            relief_region square = square_with_data(&job->tiles, column, row);
            if (square.width == 0) continue;
            relief_foothold_set found;
            TRY(search_square(job, square, &found, error));
            relief_geojson_add(&writer, &found);
        }
    relief_geojson_end(&writer);
    return RELIEF_OK;
}

relief_status relief_mapping_write_footholds(relief_mapping *mapping, const relief_footholds_config *config,
                                             const char *path, relief_error *error) {
    TRY(relief_mapping_check(mapping, error));
    buffer layers[RELIEF_LAYER_COUNT] = {0};
    foothold_job job = {.mapping = mapping, .layers = layers};
    TRY(relief_footholds_create(config, &job.finder, error));
    relief_status status = relief_tile_survey(mapping->survey, &job.tiles, error);
    if (status == RELIEF_OK) status = relief_write_file(path, write_squares, &job, error);
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        relief_buffer_free(&layers[layer]);
    free(job.tiles.has_data);
    relief_footholds_destroy(job.finder);
    return status;
}
