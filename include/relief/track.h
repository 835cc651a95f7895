/* Tracks a vehicle in the plane from readings of its range and bearing.
 * A tracker or a batch belongs to one thread at a time; different ones share nothing. A step allocates nothing. */
#ifndef RELIEF_TRACK_H
#define RELIEF_TRACK_H

#include <relief/base.h>

typedef enum relief_track_model {
    RELIEF_TRACK_IMM, /* interacting models of going straight, turning and dodging; needs only the two sigmas */
    RELIEF_TRACK_EKF  /* the textbook extended Kalman filter, at constant velocity */
} relief_track_model;

typedef struct relief_track_config {
    relief_track_model model; /* default RELIEF_TRACK_IMM */
    double
        sigma_range; /* metres: the standard deviation of a range's whole error. It has no default, and must be given */
    double sigma_bearing; /* radians: that of a bearing. Likewise */
    double gate;          /* sigmas: a reading further than this from the prediction is wild; 0 takes all. Default 6 */
    int lost_after;       /* this many wild readings in a row, if they agree, start the track again. Default 3 */
    double sigma_speed;   /* metres a second: the standard deviation of vx and vy when a track starts. Default 100 */
    double process_noise; /* m^2/s^3: the density of white acceleration, for RELIEF_TRACK_EKF alone. Default 4 */
    /* From 0 to 1, for RELIEF_TRACK_IMM alone: the share of the two variances that is a slowly changing bias, which
     * averaging does not remove. The default, NaN, measures it for each of the two from the readings. */
    double persistent_share;
    struct {
        relief_simd simd; /* default RELIEF_SIMD_AUTO */
    } compute;
} relief_track_config;

RELIEF_API relief_track_config relief_track_default_config(void);
RELIEF_API const relief_setting *relief_track_settings(void);

typedef struct relief_reading {
    double time;               /* seconds, from any epoch */
    double range;              /* metres from the sensor; not negative */
    double bearing;            /* radians, anticlockwise from the sensor's x axis; need not be wrapped */
    double sensor_x, sensor_y; /* metres: where the sensor was. 0 for one that stands at the origin */
    double sensor_yaw;         /* radians, anticlockwise from the world's x axis to the sensor's */
} relief_reading;

/* Refuses a reading that is earlier than `last_time`, has a negative range, or holds a number that is not finite or
 * is beyond a billion metres or radians. */
RELIEF_API relief_status relief_reading_check(const relief_reading *reading, double last_time, relief_error *error);

typedef enum relief_reading_use {
    RELIEF_READING_USED,
    RELIEF_READING_WILD,    /* it lay outside the gate, and the estimate is a prediction */
    RELIEF_READING_STARTED, /* the track starts here: for the first time, or after it was lost */
    RELIEF_READING_ABSENT   /* there was none, and the estimate is a prediction */
} relief_reading_use;

/* In the world frame, which is that of sensor_x and sensor_y. */
typedef struct relief_estimate {
    double time;             /* seconds */
    double x, y, vx, vy;     /* metres, and metres a second */
    double covariance[4][4]; /* of x, y, vx and vy */
    relief_reading_use use;  /* what became of the reading at this time */
} relief_estimate;

/* ---- One vehicle, as the readings come ---- */

typedef struct relief_tracker relief_tracker;

RELIEF_API relief_status relief_tracker_create(const relief_track_config *config, relief_tracker **tracker,
                                               relief_error *error);
RELIEF_API void relief_tracker_destroy(relief_tracker *tracker);

/* Starts afresh from a state that is known. Without this call, the first reading starts the track. */
RELIEF_API relief_status relief_tracker_start(relief_tracker *tracker, const relief_estimate *known,
                                              relief_error *error);

/* Steps may be uneven, and readings may share a time. A reading that relief_reading_check refuses
 * changes nothing. `estimate` may be NULL. */
RELIEF_API relief_status relief_tracker_add(relief_tracker *tracker, const relief_reading *reading,
                                            relief_estimate *estimate, relief_error *error);

/* Looks ahead to `time`, and changes nothing. False if the track has not started, or `time` is before its last. */
RELIEF_API bool relief_tracker_predict(const relief_tracker *tracker, double time, relief_estimate *estimate);

/* ---- A whole log ---- */

/* Both fill in one estimate for each reading. The filter's rests on the readings up to it, the smoother's on all.
 * The smoother allocates in proportion to `count`. */
RELIEF_API relief_status relief_track_filter(const relief_track_config *config, const relief_reading *readings,
                                             size_t count, relief_estimate *estimates, relief_error *error);
RELIEF_API relief_status relief_track_smooth(const relief_track_config *config, const relief_reading *readings,
                                             size_t count, relief_estimate *estimates, relief_error *error);

/* ---- Thousands of vehicles at once ---- */

/* Extended Kalman filters that step together in vector registers. Each gives the bits that a tracker of its own would.
 */
typedef struct relief_track_batch relief_track_batch;

/* One sensor's readings of every track at one time. */
typedef struct relief_sweep {
    double time;
    const double *ranges, *bearings; /* one of each for every track; a range of NaN where a track was not seen */
    double sensor_x, sensor_y, sensor_yaw;
} relief_sweep;

/* `config->model` must be RELIEF_TRACK_EKF. */
RELIEF_API relief_status relief_track_batch_create(const relief_track_config *config, size_t tracks,
                                                   relief_track_batch **batch, relief_error *error);
RELIEF_API void relief_track_batch_destroy(relief_track_batch *batch);

/* A sweep with a reading that relief_tracker_add would refuse is refused whole. */
RELIEF_API relief_status relief_track_batch_add(relief_track_batch *batch, const relief_sweep *sweep,
                                                relief_error *error);

/* At the last sweep's time. False if there is no such track, or it has had no reading. */
RELIEF_API bool relief_track_batch_estimate(const relief_track_batch *batch, size_t track, relief_estimate *estimate);

#endif
