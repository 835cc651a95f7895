/* Keeps the log, and tells it as a table, as JSON and in words. */
#include "jobs/locate/odometry_log.h"

#include <math.h>

#include "base/json.h"
#include "base/portable.h"
#include "loops/loop_closer.h"

/* Radians. The ground and a sound IMU differ by the slope, and few sites are steeper than this throughout. */
#define MOST_IMU_TILT (15 * DEGREE)

static const char *const LEVEL_NAMES[] = {[RELIEF_LEVEL_BASE] = "base",
                                          [RELIEF_LEVEL_GROUND] = "ground",
                                          [RELIEF_LEVEL_IMU] = "imu",
                                          [RELIEF_LEVEL_GIVEN_POSES] = "poses"};

relief_status relief_odometry_log_add(odometry_log *log, double time, const relief_odometry_result *result,
                                      relief_error *error) {
    logged_scan scan = {time,        result->outcome, result->is_placed,  result->points,
                        result->fit, result->rms,     result->weak_count, {0}};
    for (int i = 0; i < result->weak_count; i++)
        for (int axis = 0; axis < MOTION_AXES; axis++)
            scan.weakness[axis] += (float)(result->weak_directions[i][axis] * result->weak_directions[i][axis]);
    log->placed += result->is_placed;
    log->weak += result->outcome == RELIEF_SCAN_FITTED && result->weak_count;
    log->with_imu += result->imu.is_used;
    log->outcomes[result->outcome]++;
    log->has_rejected_imu = result->imu.is_rejected;
    log->imu_offset = result->imu.time_offset;
    if (result->imu.is_rejected) log->imu_tilt = fmax(log->imu_tilt, acos(clamp_double(result->up[2], -1, 1)));
    log->is_level_doubtful = result->is_level_doubtful;
    log->is_lost = result->is_lost;
    log->level_source = result->level_source;
    return relief_buffer_append(&log->scans, &scan, sizeof scan, error);
}

relief_status relief_odometry_log_copy(odometry_log *copy, const odometry_log *log, relief_error *error) {
    relief_odometry_log_free(copy);
    *copy = *log;
    copy->scans = (buffer){0};
    copy->loops = (buffer){0};
    if (log->scans.size) TRY(relief_buffer_append(&copy->scans, log->scans.data, log->scans.size, error));
    return log->loops.size ? relief_buffer_append(&copy->loops, log->loops.data, log->loops.size, error) : RELIEF_OK;
}

void relief_odometry_log_free(odometry_log *log) {
    relief_buffer_free(&log->scans);
    relief_buffer_free(&log->loops);
}

relief_status relief_write_odometry_log(FILE *file, const void *context, relief_error *error) {
    (void)error;
    const odometry_log *log = context;
    const logged_scan *scans = log->scans.data;
    fputs("time,outcome,placed,points,fit,rms,weak_directions,weak_x,weak_y,weak_z,weak_roll,weak_pitch,weak_yaw\n",
          file);
    for (size_t i = 0; i < logged_scan_count(log); i++) {
        const logged_scan *scan = &scans[i];
        fprintf(file, "%.6f,%s,%d,%d,%.3f,%.4f,%d", scan->time, relief_scan_outcome_label(scan->outcome).name,
                scan->is_placed, scan->points, scan->fit, scan->rms, scan->weak_count);
        for (int axis = 0; axis < MOTION_AXES; axis++)
            fprintf(file, ",%.2f", scan->weakness[axis]);
        fputc('\n', file);
    }
    return RELIEF_OK;
}

relief_status relief_report_odometry(const odometry_log *log, found_poses *facts, buffer *loop_ends,
                                     relief_error *error) {
    const closed_loop *loops = log->loops.data;
    size_t count = log->loops.size / sizeof *loops;
    for (size_t i = 0; i < count; i++) {
        const double *earlier = loops[i].earlier.position;
        const double *later = loops[i].later.position;
        const relief_placement ends[] = {{earlier[0], earlier[1], 0}, {later[0], later[1], 0}};
        TRY(relief_buffer_append(loop_ends, ends, sizeof ends, error));
    }
    size_t scans = logged_scan_count(log) + log->out_of_order;
    *facts = (found_poses){.is_refined = log->is_refined,
                           .is_lost = log->is_lost,
                           .scans = scans,
                           .left_out = scans - log->placed,
                           .weak = log->weak,
                           .levelled_by = LEVEL_NAMES[log->level_source],
                           .loop_ends = loop_ends->data,
                           .loop_count = count};
    return RELIEF_OK;
}

/* ---- JSON ---- */

/* Adding zero turns -0 into 0. */
static double thousandths(double value) { return round(value * 1e3) / 1e3 + 0.0; }

static json_t *describe_place(const relief_pose *pose) {
    const double *p = pose->position;
    return json_pack("{sf s[fff]}", "time", thousandths(pose->time), "position", thousandths(p[0]), thousandths(p[1]),
                     thousandths(p[2]));
}

static json_t *describe_loops(const odometry_log *log) {
    const closed_loop *loops = log->loops.data;
    json_t *list = json_array();
    for (size_t i = 0; i < log->loops.size / sizeof *loops; i++) {
        json_t *loop = with_member(json_object(), "earlier", describe_place(&loops[i].earlier));
        loop = with_member(loop, "later", describe_place(&loops[i].later));
        loop = with_member(loop, "height_only", json_boolean(loops[i].is_height_only));
        list = with_item(list, with_member(loop, "gap", json_real(thousandths(loops[i].gap))));
    }
    return list;
}

static json_t *json_of_count(size_t count) { return json_integer((json_int_t)count); }

json_t *relief_describe_odometry(const odometry_log *log) {
    size_t scans = logged_scan_count(log) + log->out_of_order;
    json_t *summary = json_object();
    summary = with_member(summary, "refined", json_boolean(log->is_refined));
    summary = with_member(summary, "scans", json_of_count(scans));
    summary = with_member(summary, "left_out", json_of_count(scans - log->placed));
    summary = with_member(summary, "weak", json_of_count(log->weak));
    summary = with_member(summary, "with_imu", json_of_count(log->with_imu));
    summary = with_member(summary, "imu_rejected", json_boolean(log->has_rejected_imu));
    summary = with_member(summary, "imu_time_offset", json_real(thousandths(log->imu_offset)));
    summary = with_member(summary, "levelled_by", json_string(LEVEL_NAMES[log->level_source]));
    summary = with_member(summary, "lost_after", log->is_lost ? describe_place(&log->last_pose) : json_null());
    return with_member(summary, "loops", describe_loops(log));
}

/* ---- Words ---- */

static void note_outcomes(const odometry_log *log, relief_error *notes) {
    size_t scans = logged_scan_count(log);
    for (int outcome = RELIEF_SCAN_CARRIED; outcome < RELIEF_SCAN_OUTCOME_COUNT; outcome++)
        if (log->outcomes[outcome])
            relief_error_append(notes, "%zu of %zu scans %s: each %s\n", log->outcomes[outcome], scans,
                                outcome == RELIEF_SCAN_CARRIED ? "are not refined" : "are left out",
                                relief_scan_outcome_label(outcome).meaning);
    if (log->out_of_order)
        relief_error_append(notes, "scans left out because their stamps do not rise: %zu\n", log->out_of_order);
    if (log->weak)
        relief_error_append(notes,
                            "%zu of %zu scans leave a direction free, as in a corridor; odometry.csv says which\n",
                            log->weak, scans);
}

static void note_loops(const odometry_log *log, relief_error *notes) {
    const closed_loop *loops = log->loops.data;
    size_t count = log->loops.size / sizeof *loops;
    double widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = fmax(widest, loops[i].gap);
    if (count) relief_error_append(notes, "loops closed: %zu; the widest gap was %.2f m\n", count, widest);
}

void relief_note_levelling(const odometry_log *log, const char *before, const char *after, relief_error *notes) {
    if (log->has_rejected_imu)
        relief_error_append(notes,
                            "%sthe IMU disagrees with the scans, so it is not used: check its mount, clock and units%s",
                            before, after);
    else if (log->imu_offset != 0)
        relief_error_append(notes, "%sthe IMU's stamps are %.0f ms %s than the lidar's, which is allowed for%s", before,
                            1000 * fabs(log->imu_offset), log->imu_offset > 0 ? "earlier" : "later", after);
    if (log->level_source == RELIEF_LEVEL_GROUND)
        relief_error_append(notes, "%swithout an IMU the map is levelled by the ground, so a steady slope looks flat%s",
                            before, after);
    if (log->placed && log->level_source == RELIEF_LEVEL_BASE)
        relief_error_append(notes, "%sno IMU and no ground show which way is up, so the base is taken to start level%s",
                            before, after);
}

void relief_note_odometry(const odometry_log *log, relief_error *notes) {
    note_outcomes(log, notes);
    note_loops(log, notes);
    relief_note_levelling(log, "", "\n", notes);
}

relief_status relief_check_level(const odometry_log *log, const char *lidar, relief_error *error) {
    if (log->is_level_doubtful)
        return REFUSE(error,
                      "sensor %s: its scans show no ground under it, so it seems to be tilted by over 35 degrees, or "
                      "upside down. Give an IMU, or its rough mount: --set sensors.%s.mount=[x,y,z,qx,qy,qz,qw].",
                      lidar, lidar);
    if (log->imu_tilt > MOST_IMU_TILT)
        return REFUSE(
            error,
            "the IMU disagrees with the scans, and had tilted the map by %.0f degrees. Check its mount, clock "
            "and units, and start again.",
            log->imu_tilt / DEGREE);
    return RELIEF_OK;
}

const char *relief_advice_on_poses(const odometry_log *log) {
    if (!log->placed || log->is_refined) return NULL;
    return log->with_imu ? "the IMU tilts the poses: check imu.mount, and that its acceleration points up at rest"
                         : "the lidar's mount tilts the poses: check that mount";
}
