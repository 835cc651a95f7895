/* Lidar odometry: scans in; the base's poses out. An IMU, and poses from elsewhere, help if there are any.
 * It needs no mapper. One thread at a time may use a handle. Only relief_odometry_create allocates, and the same input
 * gives the same bytes on every processor.
 *
 *     relief_odometry_add_scan(odometry, &frame.cloud, stamp, &result, &error);
 *     if (result.is_placed) {
 *         frame.pose = result.pose;
 *         frame.trajectory = result.trajectory;
 *         relief_map_add_frame(map, &frame, &error);
 *     }
 */
#ifndef RELIEF_ODOMETRY_H
#define RELIEF_ODOMETRY_H

#include <relief/map.h>

typedef struct relief_odometry relief_odometry;

/* Seconds. An IMU's clock that is off by less is corrected, once the robot's turning has changed enough to show it. */
#define RELIEF_MAX_IMU_OFFSET 0.25

typedef struct relief_odometry_config {
    struct {
        double mount[7]; /* x, y, z, qx, qy, qz, qw in the base frame. Default identity */
        float min_range; /* metres. Default 0.3 */
        float max_range; /* metres; returns beyond 100 m are never used. Default 100 */
    } lidar;
    struct {
        double mount[7];    /* as for the lidar. Default identity */
        double time_offset; /* seconds that are added to its stamps, until the scans show better. Default 0 */
    } imu;
    int body_count;                         /* default 0 */
    relief_box body[RELIEF_MAX_BODY_BOXES]; /* returns inside these are the robot itself */

    /* False keeps the odometry frame as the first scan set it, so that a whole trajectory can be levelled afterwards by
     * the last result's `up`. True tips the frame slowly about the base as gravity becomes known, which suits a live
     * robot with an IMU. Default false */
    bool keep_level;
    relief_simd simd; /* default RELIEF_SIMD_AUTO */
} relief_odometry_config;

RELIEF_API relief_odometry_config relief_odometry_default_config(void);
RELIEF_API relief_status relief_odometry_create(const relief_odometry_config *config, relief_odometry **odometry,
                                                relief_error *error);
RELIEF_API void relief_odometry_destroy(relief_odometry *odometry);

/* ---- What helps. Before each scan, add what there is up to the end of its sweep ---- */

/* This many of the newest IMU samples are kept, and as many given poses. */
enum { RELIEF_ODOMETRY_HISTORY = 4096 };

typedef struct relief_imu_sample {
    double time;                /* seconds, by the clock of the scans' stamps */
    double angular_velocity[3]; /* rad/s, in the IMU's frame */
    double acceleration[3];     /* in the IMU's frame, with gravity: it points up at rest. In m/s^2 or in g */
} relief_imu_sample;

/* Times must not fall. A sample with the time of the one before is ignored. Gaps are bridged without the IMU.
 * Samples past the sweep's end do no harm, and are needed if the IMU's stamps are late. */
RELIEF_API relief_status relief_odometry_add_imu(relief_odometry *odometry, const relief_imu_sample *sample,
                                                 relief_error *error);

/* A pose of the base from other odometry, such as the wheels'. Times are as for the IMU. Its motion is the prior, and
 * holds the directions that the scans leave free. Its jumps are skipped. If such poses cover the first scan, they set
 * the odometry frame. */
RELIEF_API relief_status relief_odometry_add_pose(relief_odometry *odometry, const relief_pose *pose,
                                                  relief_error *error);

/* ---- Scans ---- */

typedef enum relief_scan_outcome {
    RELIEF_SCAN_FIRST,   /* placed: it sets the frame. How fast the base moved during its sweep is not yet known */
    RELIEF_SCAN_FITTED,  /* placed: it fits the scans before it */
    RELIEF_SCAN_CARRIED, /* placed by the given poses alone, since it could not be fitted */
    RELIEF_SCAN_TOO_FEW_POINTS,
    RELIEF_SCAN_NO_FIT,
    RELIEF_SCAN_AMBIGUOUS,     /* it fits about as well in several places */
    RELIEF_SCAN_UNCONSTRAINED, /* it has a weak direction, and nothing else has held that direction */
    RELIEF_SCAN_OUTCOME_COUNT
} relief_scan_outcome;

/* A name that suits a JSON key, and a phrase that completes "the scan ...". */
RELIEF_API relief_label relief_scan_outcome_label(relief_scan_outcome outcome);

/* What tells which way is up. */
typedef enum relief_level_source {
    RELIEF_LEVEL_BASE,   /* nothing: the base is taken to have been level at the first scan */
    RELIEF_LEVEL_GROUND, /* the ground is taken to be level on average, so a steady slope looks flat */
    RELIEF_LEVEL_IMU,
    RELIEF_LEVEL_GIVEN_POSES
} relief_level_source;

/* The odometry frame starts at the base's place and heading at the first scan, unless given poses set it. */
typedef struct relief_odometry_result {
    relief_scan_outcome outcome;
    bool is_placed; /* if not, leave the scan out: `pose` is then the last placed scan's, with that scan's time */
    bool is_lost;   /* no scan has been placed for 3 s. It ends if a later scan clearly fits the map again */

    relief_pose pose;             /* the base's, at the stamp */
    relief_trajectory trajectory; /* the base's across the sweep, for deskewing. Empty if the points have no times */
    double velocity[3];           /* m/s of the base at the end of the sweep, in the base frame */
    double angular_velocity[3];   /* rad/s, likewise */

    int points;    /* that were fitted, after thinning */
    float fit;     /* the share of them that lie within 15 cm of a surface of the map, from 0 to 1 */
    float rms;     /* metres from those points to their surfaces */
    float overlap; /* the share of them that have a surface of the map near by */

    /* Motions are x, y, z in metres, then a rotation vector in radians about the base, along the odometry frame's axes.
     * A weak direction is a motion of unit length that the scan does not show, as along a corridor. */
    int weak_count;
    double weak_directions[6][6];
    double covariance[6][6]; /* of `pose` against the map of the last scans. The drift of that map is not in it */

    relief_level_source level_source;
    double up[3]; /* the best estimate so far of the direction against gravity: a unit vector in the odometry frame */

    /* The lidar has no mount, nothing but the ground shows up, and most scans speak against that ground: the lidar is
     * probably tilted by over 35 degrees, so `up` is wrong. */
    bool is_level_doubtful;

    bool used_given_poses; /* they covered the time since the scan before */
    struct {
        bool is_used;     /* its samples helped to place this scan */
        bool is_in_g;     /* its accelerations were found to be in g */
        bool is_rejected; /* it kept disagreeing with the scans, and is no longer used: check its mount, clock and units
                           */
        double time_offset;           /* seconds that are added to its stamps */
        double gyroscope_bias[3];     /* rad/s, in the IMU's frame */
        double accelerometer_bias[3]; /* m/s^2, likewise */
    } imu;

    uint64_t scans, left_out; /* so far, with this one */
} relief_odometry_result;

/* Stamps must rise. The cloud is in host memory. Its points' times, if it has them, count from `stamp` and lie within a
 * second of it; time.other_pose is not read. A scan that cannot be placed is no error: see `is_placed`. */
RELIEF_API relief_status relief_odometry_add_scan(relief_odometry *odometry, const relief_cloud *cloud, double stamp,
                                                  relief_odometry_result *result, relief_error *error);

enum { RELIEF_ODOMETRY_MAX_POINTS = 8192 };

/* Writes the newest scan's points, thinned evenly and deskewed, in metres in the base frame at its stamp. If there are
 * more than `capacity`, it takes an even share. Returns how many it wrote, which is 0 if the scan was not placed. */
RELIEF_API size_t relief_odometry_points(relief_odometry *odometry, float (*points)[3], size_t capacity);

#endif
