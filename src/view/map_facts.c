#include "view/map_facts.h"

#include <math.h>
#include <relief/returns.h>

static json_t *describe_label(relief_label label) {
    return json_pack("{ss ss}", "name", label.name, "meaning", label.meaning);
}

json_t *relief_describe_map(const relief_robot *robot, json_t *pyramid) {
    json_t *reasons = json_array();
    json_t *fates = json_array();
    for (int i = 0; i < RELIEF_REASON_COUNT; i++)
        reasons = with_item(reasons, describe_label(relief_reason_label(i)));
    for (int i = 0; i < RELIEF_FATE_COUNT; i++)
        fates = with_item(fates, describe_label(relief_fate_label(i)));
    json_t *limits = json_pack("{sf sf sf sf}", "height", robot->height, "step", robot->max_step, "slope",
                               robot->max_slope_deg, "roughness", robot->max_roughness);
    json_t *about = with_member(json_object(), "pyramid", pyramid);
    about = with_member(about, "limits", limits);
    about = with_member(about, "reasons", reasons);
    about = with_member(about, "fates", fates);
    return with_member(about, "dropCauses", json_integer(RELIEF_DROP_COUNT));
}

relief_status relief_thin_route(route_thinning *thinning, const relief_survey *survey, relief_placement at,
                                buffer *points, relief_error *error) {
    if (thinning->has_begun && hypot(at.x - thinning->last.x, at.y - thinning->last.y) < thinning->spacing)
        return RELIEF_OK;
    double resolution = relief_survey_resolution(survey);
    relief_region cell = {llrint(floor(at.x / resolution)), llrint(floor(at.y / resolution)), 1, 1};
    float elevation;
    TRY(relief_survey_read(survey, RELIEF_LAYER_ELEVATION, cell, &elevation, error));
    thinning->has_begun = true;
    thinning->last = at;
    return relief_buffer_append(points, &(route_point){at.x, at.y, elevation}, sizeof(route_point), error);
}
