/* Reads a recording twice: first one lidar's scans, to find the route, and then all frames, to give them their poses.
 * A loop moves poses that lie long before it, so no frame can be mapped until the route is whole. */
#include "jobs/locate/located_source.h"

#include <stdlib.h>

#include "jobs/locate/found_route.h"
#include "jobs/locate/scan_tracker.h"
#include "jobs/mapping/mapping.h"
#include "jobs/recording/read_ahead.h"

typedef struct located_source {
    relief_recording recording;
    relief_recording *inner;
    relief_recording_options options; /* its texts are not kept */
    bool is_bag;
    int lidar;
    const char *imu_topic; /* empty if there is none */

    bool has_searched;
    relief_status search_status;
    relief_error search_error;
    found_route route;

    size_t next_scan; /* in the route */
    size_t without_pose;
    relief_frame frame;
    relief_error odometry_notes;
} located_source;

static relief_status search(located_source *source, relief_error *error) {
    TRY(relief_find_route(&source->route, source->inner, &source->options, error));
    const odometry_log *log = &source->route.log;
    relief_note_odometry(log, &source->odometry_notes);
    if (*source->imu_topic && log->placed > 1 && !log->with_imu && !log->has_rejected_imu)
        relief_error_append(&source->odometry_notes, "%s is left out: its stamps cover no scan\n", source->imu_topic);
    TRY(source->inner->restart(source->inner, EVERY_SENSOR, error));
    bool reads_ahead = source->is_bag && source->inner->info.rig->config.compute.threads > 1;
    return reads_ahead ? relief_read_ahead(&source->inner, error) : RELIEF_OK;
}

/* The scans come in the order of the first pass. Those that were left out then are not in the route. */
static bool place_scan(located_source *source, relief_frame *frame) {
    const found_route *route = &source->route;
    for (; source->next_scan < route_scan_count(route); source->next_scan++) {
        const route_scan *scan = route_scan_at(route, source->next_scan);
        if (scan->pose.time > frame->pose.time) return false;
        if (scan->pose.time < frame->pose.time) continue;
        relief_set_scan_poses(frame, &scan->pose, sweep_of(route, scan), scan->sweep_count);
        source->next_scan++;
        return true;
    }
    return false;
}

static bool place_frame(located_source *source, relief_frame *frame) {
    if (frame->sensor == source->lidar) return place_scan(source, frame);
    if (relief_set_frame_poses(frame, &source->route.history) == POSE_FOUND) return true;
    source->without_pose++;
    return false;
}

/* As with damage, all that was placed has been given by now. */
static relief_status report_end(located_source *source, relief_error *error) {
    const odometry_log *log = &source->route.log;
    const relief_pose *last = &log->last_pose;
    const char *imu_cut = source->route.imu_cut.message;
    source->recording.info.is_partial = log->is_lost || *imu_cut;
    if (!log->is_lost) return *imu_cut ? REFUSE(error, "%s", imu_cut) : RELIEF_OK;
    relief_error_set(error, "tracking was lost after the scan of %.3f s, %.1f s into the route, at x %.1f and y %.1f m",
                     last->time, last->time - route_scan_at(&source->route, 0)->pose.time, last->position[0],
                     last->position[1]);
    if (log->outcomes[RELIEF_SCAN_UNCONSTRAINED] && !log->is_refined)
        relief_error_append(error, ". A bare corridor or field needs poses, such as the wheels', and --refine; a lidar "
                                   "that stood still needs --still");
    if (log->with_imu) relief_error_append(error, ". A wrong imu.mount, clock or unit of the IMU can cause that");
    return RELIEF_NO_RESULT;
}

static relief_status next_frame(relief_recording *recording, const relief_frame **frame, relief_error *error) {
    located_source *source = (located_source *)recording;
    *frame = NULL;
    if (!source->has_searched) source->search_status = search(source, &source->search_error);
    source->has_searched = true;
    if (source->search_status != RELIEF_OK)
        return FAIL(error, source->search_status, "%s", source->search_error.message);
    for (;;) {
        const relief_frame *given;
        relief_status status = source->inner->next(source->inner, &given, error);
        recording->info.is_partial = source->inner->info.is_partial;
        recording->info.frames_without_pose = source->inner->info.frames_without_pose + source->without_pose;
        if (status != RELIEF_OK && source->route.log.is_lost && recording->info.is_partial) {
            relief_error lost;
            report_end(source, &lost);
            relief_error_append(error, "; and %s", lost.message);
        }
        TRY(status);
        if (!given) return report_end(source, error);
        source->frame = *given;
        if (!place_frame(source, &source->frame)) continue;
        *frame = &source->frame;
        return RELIEF_OK;
    }
}

static void close_source(relief_recording *recording) {
    located_source *source = (located_source *)recording;
    source->inner->close(source->inner);
    relief_found_route_free(&source->route);
    free(source);
}

relief_status relief_locate(relief_recording **recording, const relief_recording_options *options, bool is_bag,
                            relief_error *error) {
    relief_recording *inner = *recording;
    located_source *source = calloc(1, sizeof *source);
    if (!source) return OUT_OF_MEMORY(error);
    source->inner = inner;
    source->options = *options;
    source->is_bag = is_bag;
    source->lidar = inner->tracked_lidar;
    source->imu_topic = inner->imu_samples ? inner->file->imu.topic : "";
    source->recording = (relief_recording){.info = inner->info, .next = next_frame, .close = close_source};
    source->recording.info.odometry_notes = source->odometry_notes.message;
    *recording = &source->recording;
    return RELIEF_OK;
}

relief_status relief_mapping_set_odometry(relief_mapping *mapping, const relief_recording *recording,
                                          relief_error *error) {
    if (recording->next != next_frame) return RELIEF_OK;
    return relief_odometry_log_copy(&mapping->odometry, &((const located_source *)recording)->route.log, error);
}
