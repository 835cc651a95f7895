/* The folder that a mapping is written to. */
#include <stdlib.h>

#include "files/folder.h"
#include "jobs/mapping/drops.h"
#include "jobs/mapping/mapping.h"
#include "jobs/picture_file.h"
#include "view/map_picture.h"
#include "view/report_map.h"

static relief_status explain_emptiness(const relief_mapping *mapping, relief_error *error) {
    int sensor = 0;
    uint64_t most = 0;
    for (int i = 0; i < mapping->rig.sensor_count; i++) {
        const uint64_t *dropped = mapping->totals.sensors[i].dropped;
        relief_drop cause = leading_drop(dropped);
        if (cause != RELIEF_DROP_INVALID && dropped[cause] > most) most = dropped[cause], sensor = i;
    }
    while (sensor < mapping->rig.sensor_count && !mapping->totals.sensors[sensor].returns)
        sensor++;
    if (sensor == mapping->rig.sensor_count)
        return FAIL(error, RELIEF_NO_RESULT, "the map is empty: no frame held a point");
    const relief_sensor_totals *totals = &mapping->totals.sensors[sensor];
    relief_drop cause = leading_drop(totals->dropped);
    return FAIL(error, RELIEF_NO_RESULT, "the map is empty: %.0f%% of the returns of %s %s",
                100.0 * (double)totals->dropped[cause] / (double)totals->returns, mapping->rig.sensors[sensor].name,
                relief_drop_label(cause).meaning);
}

static relief_status write_picture(const relief_mapping *mapping, FILE *file, relief_error *error) {
    canvas picture;
    TRY(relief_draw_map(mapping->survey, mapping->route.data, mapping->route.size / sizeof(relief_placement), &picture,
                        error));
    relief_status status = relief_write_canvas(&picture, file, error);
    free(picture.pixels);
    return status;
}

static relief_status write_page(const relief_mapping *mapping, FILE *file, relief_error *error) {
    map_report report = {.title = *mapping->title ? mapping->title : NULL,
                         .survey = mapping->survey,
                         .rig = &mapping->rig,
                         .history = mapping->is_cloud ? NULL : &mapping->history,
                         .route = mapping->route.data,
                         .route_length = mapping->route.size / sizeof(relief_placement),
                         .metres = mapping->totals.metres};
    return relief_write_map_report(&report, file, error);
}

static relief_status write_files(const relief_mapping *mapping, output_folder *out, relief_error *error) {
    static const struct {
        const char *name;
        relief_status (*write)(const relief_mapping *mapping, FILE *file, relief_error *error);
    } files[] = {{"map.png", write_picture},           {"index.html", write_page},
                 {"voxels.ply", relief_write_voxels},  {OCCUPANCY_FILE, relief_write_nav2_image},
                 {"map.yaml", relief_write_nav2_yaml}, {"summary.json", relief_write_summary}};
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "%s.tif", relief_layer_describe(layer).name);
        TRY(relief_folder_start_file(out, name, error));
        TRY(relief_folder_end_file(out, relief_write_geotiff(mapping, layer, out->file, error), error));
    }
    for (int i = 0; i < LENGTH(files); i++) {
        TRY(relief_folder_start_file(out, files[i].name, error));
        TRY(relief_folder_end_file(out, files[i].write(mapping, out->file, error), error));
    }
    TRY(relief_survey_read(mapping->survey, RELIEF_LAYER_COST, (relief_region){0}, NULL, error)); /* or any before */
    return relief_folder_commit(out, error);
}

relief_status relief_mapping_write(relief_mapping *mapping, const char *folder, relief_error *error) {
    TRY(relief_survey_capture(mapping->survey, error));
    relief_region extent = relief_survey_extent(mapping->survey);
    /* The ground under the robot is known without any return, but that is no map. */
    uint64_t used = 0;
    for (int i = 0; i < mapping->rig.sensor_count; i++)
        used += mapping->totals.sensors[i].used;
    if (used == 0 || extent.width == 0) return explain_emptiness(mapping, error);
    TRY_AT(relief_check_span((double)extent.width, (double)extent.height, error), error, "the poses may have jumped");
    TRY(relief_tiling_of(mapping->survey, &mapping->tiles, error));
    output_folder out;
    relief_status status = relief_folder_begin(&out, folder, error);
    if (status == RELIEF_OK) status = write_files(mapping, &out, error), relief_folder_end(&out);
    free(mapping->tiles.is_seen);
    return status;
}
