/* An error-state Kalman filter of the base's motion. It predicts a sweep's path, with the joint covariance of its
 * knots, and takes back the fitted path. Turning comes from the gyroscope, or else from the given poses, or else goes
 * on at a steady rate. Travel comes from the given poses, or else from the accelerometer, or else goes on at a steady
 * speed. */
#ifndef RELIEF_ODOMETRY_FILTER_H
#define RELIEF_ODOMETRY_FILTER_H

#include "odometry/history.h"
#include "odometry/path_fit.h"

/* Where each error lies in the covariance. All but the biases are along the world's axes. */
enum {
    STATE_PLACE = 0,
    STATE_TURN = 3,
    STATE_VELOCITY = 6,
    STATE_RATE = 9,
    STATE_RATE_BIAS = 12,
    STATE_FORCE_BIAS = 15,
    STATE_GRAVITY = 18,
    STATES = 21,
    JOINT_STATES = STATES + UNKNOWNS
};

typedef struct motion_inputs {
    history imu, given;
    rigid imu_mount;
    double imu_offset;   /* seconds that are added to the IMU's stamps */
    rigid without_jumps; /* takes a given pose to where it would be if those had never jumped */
} motion_inputs;

typedef struct motion_mean {
    double time;
    rigid pose;      /* the base's */
    vector velocity; /* of the IMU's place, so that its readings need no lever */
    vector rate, rate_bias, force_bias, gravity;
    bool ignores_imu;
    double force_unit;               /* m/s^2 in the IMU's unit; 0 until gravity has been read */
    double turn_noise, travel_noise; /* how unsteady the motion has been */
} motion_mean;

typedef struct motion_state {
    motion_mean mean;
    double covariance[STATES][STATES];
} motion_state;

typedef struct motion_prediction {
    motion_mean mean; /* at the end of the sweep */
    double seconds;   /* since the state that it came from */
    sweep_path path;
    int size; /* the states, and then the knots */
    double covariance[JOINT_STATES][JOINT_STATES];
    bool used_gyroscope, used_accelerometer; /* in any step */
    bool used_given_poses;                   /* in all but a moment */
    double given_seconds, other_seconds;     /* that the given poses covered, and did not */
} motion_prediction;

/* Starts at a pose, with an unknown speed. */
void relief_filter_start(motion_state *state, rigid pose, double time);

/* Starts to use the IMU anew, as if it had just come. */
void relief_filter_forget_imu(motion_state *state);

/* Reads gravity and the accelerometer's unit from the samples before `until`, if that has not been done. */
void relief_filter_find_gravity(motion_state *state, const motion_inputs *inputs, double until);

/* Forgets what is known of a block of the state, and gives it this standard deviation. */
void relief_filter_reset(motion_state *state, int block, double deviation);

void relief_filter_predict(const motion_state *state, const motion_inputs *inputs, double stamp, sweep_span span,
                           motion_prediction *prediction);

/* Starts a fit at the predicted path, with the prediction as its prior. False if the prediction is unusable. */
bool relief_filter_start_fit(const motion_prediction *prediction, path_fit *fit);

/* The state at the end of the sweep, without the scan. */
void relief_filter_coast(const motion_prediction *prediction, motion_state *state);

/* The same with the scan, whose fit is solved. It also gives the covariance of one knot. */
void relief_filter_correct(const motion_prediction *prediction, const path_fit *fit, motion_state *state, int knot,
                           double knot_covariance[TWIST][TWIST]);

#endif
