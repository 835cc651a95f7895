/* A survey as one web page: the terrain in 3D, the route, and plots of the frames. */
#ifndef RELIEF_VIEW_REPORT_MAP_H
#define RELIEF_VIEW_REPORT_MAP_H

#include <relief/survey.h>
#include <stdio.h>

#include "view/report_history.h"
#include "view/traced_frame.h"

/* Of poses that were found or refined by a lidar's scans. */
typedef struct found_poses {
    bool is_refined, is_lost;
    size_t scans, left_out, weak;
    const char *levelled_by;
    const relief_placement *loop_ends; /* two for each loop */
    size_t loop_count;
} found_poses;

typedef struct map_report {
    const char *title;            /* names the input; may be NULL */
    const relief_survey *survey;  /* must be captured, and not empty */
    const relief_rig *rig;        /* for the robot's limits and the sensors' names */
    const frame_history *history; /* NULL where there was no drive, as for a single cloud */
    const relief_placement *route;
    size_t route_length;
    double metres;              /* the route's length */
    const traced_frame *traced; /* one for each of the rig's sensors; may be NULL */
    double last_time;           /* of the newest frame; this and the next go with `traced` */
    double height_error;
    const found_poses *poses; /* NULL if they were used as given */
} map_report;

/* The caller checks the file for failed writes. */
relief_status relief_write_map_report(const map_report *report, FILE *file, relief_error *error);

#endif
