/* Adds frames to a mapping, and keeps its survey, route and totals up to date. */
#include "jobs/mapping/mapping.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUTE_SPACING 0.05 /* metres between the route's points, so that a standing robot's noise adds no distance */

relief_status relief_mapping_create(const relief_rig *rig, relief_mapping **mapping, relief_error *error) {
    *mapping = NULL;
    relief_mapping *created = calloc(1, sizeof *created);
    if (!created) return OUT_OF_MEMORY(error);
    created->rig = *rig;
    created->held.unlisted_until = NAN;
    relief_system_local(&created->system);
    relief_status status = relief_map_create_for_rig(rig, &created->map, error);
    if (status == RELIEF_OK) status = relief_survey_create(created->map, &created->survey, error);
    if (status == RELIEF_OK)
        *mapping = created;
    else
        relief_mapping_destroy(created);
    return status;
}

void relief_mapping_destroy(relief_mapping *mapping) {
    if (!mapping) return;
    relief_survey_destroy(mapping->survey);
    relief_map_destroy(mapping->map);
    relief_held_frames_free(&mapping->held);
    relief_latest_returns_free(&mapping->returns);
    relief_self_check_free(&mapping->check);
    relief_odometry_log_free(&mapping->odometry);
    relief_buffer_free(&mapping->route);
    relief_buffer_free(&mapping->trajectory);
    relief_buffer_free(&mapping->drop_times);
    free(mapping);
}

relief_status relief_mapping_add_sensor(relief_mapping *mapping, const char *name, const relief_sensor_config *config,
                                        int *sensor, relief_error *error) {
    relief_rig *rig = &mapping->rig;
    if (strlen(name) >= sizeof rig->sensors->name) return REFUSE(error, "the sensor's name %.80s is too long", name);
    TRY_AT(relief_map_add_sensor(mapping->map, config, sensor, error), error, "sensor %s", name);
    memcpy(rig->sensors[*sensor].name, name, strlen(name) + 1);
    rig->sensors[rig->sensor_count++].config = *config;
    return RELIEF_OK;
}

/* A jump of the pose does not count as distance driven. */
static relief_status extend_route(relief_mapping *mapping, const relief_pose *pose, bool jumped, relief_error *error) {
    relief_placement here = {pose->position[0], pose->position[1], 0};
    if (route_length(mapping)) {
        const relief_placement *last = (const relief_placement *)mapping->route.data + route_length(mapping) - 1;
        double distance = hypot(here.x - last->x, here.y - last->y);
        if (distance < ROUTE_SPACING) return RELIEF_OK;
        if (!jumped) mapping->totals.metres += distance;
    }
    return relief_buffer_append(&mapping->route, &here, sizeof here, error);
}

bool relief_mapping_ends_with(const relief_mapping *mapping, const relief_frame *frame) {
    return frame->pose.time == mapping->totals.last_time && relief_frame_mark(frame) == mapping->held.last_mark;
}

bool relief_mapping_holds(const relief_mapping *mapping, const relief_frame *frame) {
    return relief_held_frames_contain(&mapping->held, frame);
}

double relief_mapping_unlisted_until(const relief_mapping *mapping) { return mapping->held.unlisted_until; }

static bool is_mostly_outside(uint64_t returns, uint64_t invalid, uint64_t outside) {
    return 2 * outside > returns - invalid;
}

static void add_to_totals(relief_mapping_totals *totals, const relief_frame *frame, const relief_frame_report *report) {
    if (totals->frames == 0) totals->first_time = frame->pose.time;
    totals->frames++;
    totals->last_time = frame->pose.time;
    totals->seconds = totals->last_time - totals->first_time;
    totals->height_error = report->height_error;
    totals->windows_dropped += report->window_dropped;

    relief_sensor_totals *sensor = &totals->sensors[frame->sensor];
    sensor->frames++;
    sensor->aligned_frames += report->aligned;
    sensor->returns += report->returns;
    sensor->used += report->used;
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        sensor->dropped[cause] += report->dropped[cause];
    if (is_mostly_outside(report->returns, report->dropped[RELIEF_DROP_INVALID], report->dropped[RELIEF_DROP_OUTSIDE]))
        sensor->size_to_hold = fmax(sensor->size_to_hold, report->size_to_hold);
}

/* A picture has no returns and does not move the window, so it counts only as a frame of its sensor. */
static relief_status add_picture(relief_mapping *mapping, const relief_frame *frame, relief_error *error) {
    TRY(relief_map_add_frame(mapping->map, frame, error));
    mapping->totals.sensors[frame->sensor].frames++;
    return relief_held_frames_list(&mapping->held, frame, error);
}

relief_status relief_mapping_add(relief_mapping *mapping, const relief_frame *frame, relief_error *error) {
    if (mapping->is_cloud) return REFUSE(error, "the map of a whole cloud takes no frames");
    if (frame->picture.pixels) return add_picture(mapping, frame, error);
    relief_frame_report report;
    TRY(relief_latest_returns_ask(&mapping->returns, mapping->map, frame, error));
    TRY(relief_map_add_frame(mapping->map, frame, error));
    TRY(relief_survey_drain(mapping->survey, error));
    TRY(relief_map_report(mapping->map, &report, error));
    TRY(relief_latest_returns_keep(&mapping->returns, mapping->map, frame, report.height_error, error));

    relief_history_add(&mapping->history, frame, &report);
    add_to_totals(&mapping->totals, frame, &report);
    TRY(relief_held_frames_add(&mapping->held, frame, error));
    TRY(relief_self_check_add(&mapping->check, &mapping->rig, frame, error));
    relief_pose base = relief_frame_base_pose(frame);
    TRY(relief_buffer_append(&mapping->trajectory, &base, sizeof base, error));
    if (report.window_dropped)
        TRY(relief_buffer_append(&mapping->drop_times, &frame->pose.time, sizeof(double), error));
    return extend_route(mapping, &base, report.window_dropped, error);
}

double relief_mapping_size_to_hold(const relief_mapping *mapping, int sensor) {
    if (sensor < 0 || sensor >= mapping->rig.sensor_count) return 0;
    const relief_sensor_totals *totals = &mapping->totals.sensors[sensor];
    const uint64_t *dropped = totals->dropped;
    if (!is_mostly_outside(totals->returns, dropped[RELIEF_DROP_INVALID], dropped[RELIEF_DROP_OUTSIDE])) return 0;
    /* Returns may also lie too far above or below, which no size would change. */
    return totals->size_to_hold > mapping->rig.config.map.size ? totals->size_to_hold : 0;
}

relief_status relief_mapping_check_rig(const relief_mapping *mapping, bool stands_still, relief_error *error) {
    const relief_rig *rig = &mapping->rig;
    TRY(relief_check_level(&mapping->odometry, rig->sensors[mapping->odometry.lidar].name, error));
    return relief_self_check_verdict(&mapping->check, rig, stands_still, relief_advice_on_poses(&mapping->odometry),
                                     error);
}

const relief_mapping_totals *relief_mapping_sum_up(const relief_mapping *mapping) { return &mapping->totals; }
relief_map *relief_mapping_map(relief_mapping *mapping) { return mapping->map; }
relief_survey *relief_mapping_survey(relief_mapping *mapping) { return mapping->survey; }
const relief_rig *relief_mapping_rig(const relief_mapping *mapping) { return &mapping->rig; }

static bool continues_utf8_character(char byte) { return (byte & 0xC0) == 0x80; }

void relief_mapping_set_robot(relief_mapping *mapping, const relief_robot_description *robot) {
    mapping->robot = *robot;
}

const relief_robot_description *relief_mapping_robot(const relief_mapping *mapping) { return &mapping->robot; }

void relief_mapping_expect_frames(relief_mapping *mapping, size_t count) { mapping->returns.frames_to_come = count; }

void relief_mapping_set_title(relief_mapping *mapping, const char *title) {
    size_t length = strnlen(title, sizeof mapping->title - 1);
    while (length && continues_utf8_character(title[length]))
        length--;
    snprintf(mapping->title, sizeof mapping->title, "%.*s", (int)length, title);
}
