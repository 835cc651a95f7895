/* Proposes a larger window, and boxes for the parts of the robot that its sensors see. */
#include "advice.h"

#include <stdio.h>

#include "base/error.h"

static void propose_size(const relief_mapping *mapping, int sensor) {
    double size = relief_mapping_size_to_hold(mapping, sensor);
    if (size == 0) return;
    const relief_rig *rig = relief_mapping_rig(mapping);
    const relief_sensor_totals *totals = &relief_mapping_sum_up(mapping)->sensors[sensor];
    double readings = (double)(totals->returns - totals->dropped[RELIEF_DROP_INVALID]);
    relief_map_config larger = rig->config;
    larger.map.size = size;
    fprintf(stderr, "relief: %.0f%% of the returns of %s fell outside the window; map.size=%.0f would hold them%s\n",
            100 * (double)totals->dropped[RELIEF_DROP_OUTSIDE] / readings, rig->sensors[sensor].name, size,
            relief_map_check_config(&larger, NULL) == RELIEF_OK ? "" : ", with a coarser map.resolution");
}

static relief_status propose_body(relief_mapping *mapping, int sensor, relief_error *error) {
    relief_body_estimate body;
    TRY(relief_map_body(relief_mapping_map(mapping), sensor, &body, error));
    if (!body.is_found) return RELIEF_OK;
    const relief_box *box = &body.box;
    fprintf(stderr,
            "relief: %s sees the robot itself. To mask that from the first frame on, add this to robot.body:\n"
            "  - {min: [%.2f, %.2f, %.2f], max: [%.2f, %.2f, %.2f]}\n",
            relief_mapping_rig(mapping)->sensors[sensor].name, box->min[0], box->min[1], box->min[2], box->max[0],
            box->max[1], box->max[2]);
    return RELIEF_OK;
}

relief_status print_advice(relief_mapping *mapping, relief_error *error) {
    for (int i = 0; i < relief_mapping_rig(mapping)->sensor_count; i++) {
        propose_size(mapping, i);
        TRY(propose_body(mapping, i, error));
    }
    return RELIEF_OK;
}
