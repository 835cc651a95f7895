/* Exports one layer of a survey as a GeoTIFF, in the odometry's or the cloud's frame. */
#include "jobs/mapping/layer_file.h"

enum { EMPTY_TILE = -3 }; /* a column and row of tiles that lie further outside the map than inflation reaches */

static relief_status read_tile(int64_t tile, void *values, const void *context, relief_error *error) {
    const layer_file *source = context;
    const tiling *tiles = source->tiles;
    relief_region region = tiles->has_data[tile] ? region_of_tile(tiles, tile % tiles->columns, tile / tiles->columns)
                                                 : region_of_tile(tiles, EMPTY_TILE, EMPTY_TILE);
    if (source->attribute)
        return relief_survey_read_attribute(tiles->survey, source->attribute->name, region, values, error);
    return relief_survey_read(tiles->survey, source->layer, region, values, error);
}

relief_status relief_write_layer_file(FILE *file, const void *context, relief_error *error) {
    const layer_file *source = context;
    relief_layer_info layer = relief_layer_describe(source->layer);
    if (source->attribute) layer = (relief_layer_info){.meaning = ATTRIBUTE_MEANING, .value_bytes = sizeof(float)};
    relief_region extent = source->tiles->extent;
    double pixel_size = relief_survey_resolution(source->tiles->survey) / source->system->metres[0];
    geotiff_image image = {.width = extent.width,
                           .height = extent.height,
                           .value_bytes = layer.value_bytes,
                           .is_colour = source->attribute && source->attribute->type == RELIEF_ATTRIBUTE_COLOUR,
                           .pixel_size = pixel_size,
                           .west = (double)extent.column * pixel_size,
                           .north = (double)(extent.row + extent.height) * pixel_size,
                           .keys = &source->system->keys,
                           .description = layer.meaning,
                           .has_data = source->tiles->has_data,
                           .is_sparse = cells_in(extent) > MAX_DENSE_CELLS};
    return relief_write_geotiff(file, &image, read_tile, source, error);
}
