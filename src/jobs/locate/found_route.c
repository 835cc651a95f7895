/* The first pass over a recording: tracks its scans, closes the loops, and corrects the poses. */
#include "jobs/locate/found_route.h"

#include <math.h>

#include "formats/imu/imu_file.h"
#include "jobs/locate/scan_tracker.h"
#include "loops/loop_closer.h"

/* Seconds. Over a longer time than this, the motion from one scan to the next says little about a sweep. */
#define MAX_STEADY_SECONDS 0.5

typedef struct route_finder {
    found_route *route;
    relief_recording *source;
    const relief_recording_options *options;
    scan_tracker tracker;
    loop_closer *closer;
    bool uses_imu;
    double imu_offset; /* seconds, to start from */
    buffer imu_rows;   /* of relief_imu_sample, from a file */
} route_finder;

/* ---- Tracking ---- */

static size_t get_points(void *odometry, float (*points)[3], size_t capacity) {
    return relief_odometry_points(odometry, points, capacity);
}

static relief_status keep_scan(route_finder *finder, const relief_odometry_result *result, relief_error *error) {
    found_route *route = finder->route;
    route_scan scan = {result->pose, route->sweeps.size / sizeof(relief_pose), result->trajectory.count};
    TRY(relief_buffer_append(&route->scans, &scan, sizeof scan, error));
    TRY(relief_buffer_append(&route->sweeps, result->trajectory.poses, (size_t)scan.sweep_count * sizeof(relief_pose),
                             error));
    placed_scan placed = {.pose = result->pose,
                          .is_weak = result->weak_count || result->outcome == RELIEF_SCAN_CARRIED,
                          .up = {result->up[0], result->up[1], result->up[2]},
                          .get_points = get_points,
                          .context = finder->tracker.odometry};
    return relief_loops_add(finder->closer, &placed, error);
}

static relief_status track_frame(route_finder *finder, const relief_frame *frame, relief_error *error) {
    odometry_log *log = &finder->route->log;
    if (frame->pose.time <= finder->tracker.scan_time) {
        log->out_of_order++;
        return RELIEF_OK;
    }
    buffer *imu_samples = finder->source->imu_samples ? finder->source->imu_samples : &finder->imu_rows;
    if (!finder->uses_imu) imu_samples->size = 0;
    if (!logged_scan_count(log))
        finder->tracker.slows_clock =
            finder->source->has_assumed_stamps && frame->cloud.time.format == RELIEF_TIME_NONE;
    relief_odometry_result result;
    TRY(relief_track_scan(&finder->tracker, frame, imu_samples, &result, error));
    TRY(relief_odometry_log_add(log, frame->pose.time, &result, error));
    return result.is_placed ? keep_scan(finder, &result, error) : RELIEF_OK;
}

static relief_status track_frames(route_finder *finder, relief_error *error) {
    relief_recording *source = finder->source;
    const relief_recording_options *options = finder->options;
    size_t total = source->info.rig->sensor_count == 1 ? source->info.frames : 0;
    for (size_t done = 1;; done++) {
        const relief_frame *frame;
        relief_status status = source->next(source, &frame, error);
        if (status != RELIEF_OK) return source->info.is_partial ? RELIEF_OK : status;
        if (!frame) return RELIEF_OK;
        if (frame->sensor == source->tracked_lidar) TRY(track_frame(finder, frame, error));
        if (options->on_progress && !options->on_progress("finding poses", done, total, options->progress_context))
            return FAIL(error, RELIEF_NO_RESULT, "finding the poses was stopped");
    }
}

static relief_status check_tracking(const route_finder *finder, relief_error *error) {
    const odometry_log *log = &finder->route->log;
    const rig_file *file = finder->source->file;
    const char *lidar = file->rig.sensors[finder->source->tracked_lidar].name;
    if (log->out_of_order > logged_scan_count(log))
        return REFUSE(error, "sensor %s: its stamps are stuck or run backwards in %zu scans, so no poses can be found",
                      lidar, log->out_of_order);
    if (!log->placed)
        return FAIL(error, RELIEF_NO_RESULT,
                    "nothing to map: no scan of %s has enough points in range to find a pose. Are they in metres? If "
                    "it stood still, say so with --still",
                    lidar);
    if (finder->uses_imu && *file->imu.rows && log->placed > 1 && !log->with_imu)
        return REFUSE(error, "%s: its rows cover no scan; are they on one clock? The scans run from %.3f to %.3f s",
                      file->imu.rows, route_scan_at(finder->route, 0)->pose.time, finder->tracker.scan_time);
    return RELIEF_OK;
}

/* ---- Correcting ---- */

/* The odometry did not yet know how the base moved during the first sweep. */
static void restore_first_sweep(found_route *route) {
    if (route_scan_count(route) < 2) return;
    const route_scan *first = route_scan_at(route, 0);
    const relief_pose *next = &route_scan_at(route, 1)->pose;
    relief_pose *sweep = sweep_of(route, first);
    for (int i = 0; i < first->sweep_count && next->time - first->pose.time < MAX_STEADY_SECONDS; i++)
        sweep[i] = relief_pose_interpolate(&first->pose, next, sweep[i].time);
}

/* A sweep moves as one piece with its scan. */
static void correct_scan(const loop_closer *closer, route_scan *scan, relief_pose *sweep) {
    relief_pose back = relief_pose_invert(&scan->pose);
    scan->pose = relief_loops_correct(closer, &scan->pose);
    relief_pose correction = relief_pose_compose(&scan->pose, &back);
    for (int i = 0; i < scan->sweep_count; i++) {
        correction.time = sweep[i].time;
        sweep[i] = relief_pose_compose(&correction, &sweep[i]);
    }
}

static relief_status correct_route(route_finder *finder, relief_error *error) {
    found_route *route = finder->route;
    odometry_log *log = &route->log;
    TRY(relief_loops_finish(finder->closer, log->level_source == RELIEF_LEVEL_IMU, error));
    if (!log->is_refined) restore_first_sweep(route);
    for (size_t i = 0; i < route_scan_count(route); i++)
        correct_scan(finder->closer, route_scan_at(route, i), sweep_of(route, route_scan_at(route, i)));
    log->last_pose = route_scan_at(route, route_scan_count(route) - 1)->pose;
    size_t count;
    const closed_loop *loops = relief_loops_closed(finder->closer, &count);
    return count ? relief_buffer_append(&log->loops, loops, count * sizeof *loops, error) : RELIEF_OK;
}

/* Where two trajectories overlap, each gives the half that is nearer to its own sweep. */
static relief_status join_sweeps(found_route *route, relief_error *error) {
    double newest = -INFINITY;
    for (size_t i = 0; i < route_scan_count(route); i++) {
        const route_scan *scan = route_scan_at(route, i);
        const relief_pose *poses = scan->sweep_count ? sweep_of(route, scan) : &scan->pose;
        int count = scan->sweep_count ? scan->sweep_count : 1;
        double end = poses[count - 1].time;
        if (i + 1 < route_scan_count(route) && scan[1].sweep_count)
            end = fmin(end, (end + sweep_of(route, &scan[1])->time) / 2);
        for (int k = 0; k < count && poses[k].time <= end; k++) {
            if (poses[k].time <= newest) continue;
            TRY(relief_buffer_append(&route->history.poses, &poses[k], sizeof *poses, error));
            newest = poses[k].time;
        }
    }
    return RELIEF_OK;
}

/* A short recording may end before the odometry gives up. It is lost too if most of it came after the last fit. */
static bool ends_lost(const odometry_log *log) {
    const logged_scan *scans = log->scans.data;
    size_t count = logged_scan_count(log);
    size_t unplaced = 0;
    while (unplaced < count && !scans[count - 1 - unplaced].is_placed)
        unplaced++;
    return log->is_lost || 2 * unplaced >= count;
}

static relief_status find_route(route_finder *finder, relief_error *error) {
    found_route *route = finder->route;
    relief_recording *source = finder->source;
    const rig_file *file = source->file;
    route->log.lidar = source->tracked_lidar;
    route->log.is_refined = finder->options->refines;
    if (*file->imu.rows) TRY(relief_read_imu_file(file->imu.rows, &finder->imu_rows, &route->imu_cut, error));
    tracking_mode mode = route->log.is_refined ? TRACK_REFINING : TRACK_RECORDING;
    TRY(relief_scan_tracker_open(&finder->tracker, file, source->tracked_lidar, mode, finder->imu_offset, error));
    TRY(relief_loops_create(file->rig.sensors[source->tracked_lidar].config.mount, file->rig.config.compute.simd,
                            &finder->closer, error));
    TRY(source->restart(source, source->tracked_lidar, error));
    TRY(track_frames(finder, error));
    if (route->log.has_rejected_imu) return RELIEF_OK;
    TRY(check_tracking(finder, error));
    route->log.is_lost = ends_lost(&route->log);
    TRY(correct_route(finder, error));
    return file->rig.sensor_count > 1 ? join_sweeps(route, error) : RELIEF_OK;
}

static relief_status try_route(route_finder finder, relief_error *error) {
    relief_found_route_free(finder.route);
    *finder.route = (found_route){0};
    relief_status status = find_route(&finder, error);
    relief_scan_tracker_close(&finder.tracker);
    relief_loops_destroy(finder.closer);
    relief_buffer_free(&finder.imu_rows);
    return status;
}

/* An IMU that turns out to be wrong has bent the poses before that too. So the search starts again with its clock
 * corrected, and if that does not help, without it. */
relief_status relief_find_route(found_route *route, relief_recording *source, const relief_recording_options *options,
                                relief_error *error) {
    route_finder finder = {.route = route, .source = source, .options = options, .uses_imu = true};
    TRY(try_route(finder, error));
    finder.imu_offset = route->log.imu_offset;
    if (finder.imu_offset != 0) TRY(try_route(finder, error));
    if (!route->log.has_rejected_imu) return RELIEF_OK;
    TRY(try_route((route_finder){.route = route, .source = source, .options = options}, error));
    route->log.has_rejected_imu = true;
    return RELIEF_OK;
}

void relief_found_route_free(found_route *route) {
    relief_odometry_log_free(&route->log);
    relief_buffer_free(&route->scans);
    relief_buffer_free(&route->sweeps);
    relief_buffer_free(&route->history.poses);
}
