/* The tracker's settings: their defaults, limits and help. */
#include <math.h>
#include <relief/track.h>

#include "base/setting.h"

relief_track_config relief_track_default_config(void) {
    return (relief_track_config){.sigma_range = NAN,
                                 .sigma_bearing = NAN,
                                 .gate = 6,
                                 .lost_after = 3,
                                 .sigma_speed = 100,
                                 .process_noise = 4,
                                 .persistent_share = NAN};
}

#define CONFIG relief_track_config
static const relief_setting track_settings[] = {
    CHOICE(model, RELIEF_TRACK_EKF, "interacting multiple models, or the textbook filter at constant velocity",
           NAMES("imm", "ekf")),
    NUMBER(sigma_range, DOUBLE, 1e-6, 1e5, "m", "the standard deviation of a range, bias included"),
    NUMBER(sigma_bearing, DOUBLE, 1e-7, 0.8, "rad", "the standard deviation of a bearing, bias included"),
    NUMBER(gate, DOUBLE, 0, 1000, "sigmas", "a reading further than this from the prediction is wild; 0 takes all"),
    NUMBER(lost_after, INT, 1, 1000, "", "this many wild readings in a row, if they agree, start the track again"),
    NUMBER(sigma_speed, DOUBLE, 0.001, 1e4, "m/s", "the standard deviation of vx and of vy when a track starts"),
    NUMBER(process_noise, DOUBLE, 0, 1e6, "m^2/s^3", "the density of white acceleration, for ekf alone"),
    NUMBER(persistent_share, DOUBLE, 0, 1, "",
           "the share of the two variances that is a slow bias; if not given, imm measures it"),
    SIMD_SETTING,
    {0},
};

const relief_setting *relief_track_settings(void) { return track_settings; }
