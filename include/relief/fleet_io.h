/* Scenario files in, trajectories and pictures out. These calls are in librelief-io, and any thread may call them. */
#ifndef RELIEF_FLEET_IO_H
#define RELIEF_FLEET_IO_H

#include <relief/fleet.h>

typedef struct relief_scenario_config {
    relief_fleet_config fleet;
    double time_limit; /* seconds. Default 600 */
    /* With both sigmas, one fixed sensor reads every robot at every step, and robots steer on a tracker's estimates. */
    struct {
        double sigma_range;   /* metres. Default NaN, for no noise */
        double sigma_bearing; /* radians. Default NaN */
        double sensor[2];     /* metres: where it stands. Default 0, 0 */
        double margin;        /* standard deviations of its position that each robot keeps clear. Default 5 */
        int seed;             /* Default 1 */
    } noise;
} relief_scenario_config;

RELIEF_API relief_scenario_config relief_scenario_default_config(void);

/* Those beside relief_fleet_settings, whose names need no prefix in a scenario. */
RELIEF_API const relief_setting *relief_scenario_settings(void);

typedef struct relief_scenario {
    relief_scenario_config config;
    relief_fleet_scene scene;
    const char *title; /* of the picture and the page */
} relief_scenario;

/* Reads a YAML file, and then `count` "key=value" texts that go over it. */
RELIEF_API relief_status relief_scenario_load(const char *path, const char *const *settings, size_t count,
                                              relief_scenario **scenario, relief_error *error);

/* Only for one that was loaded. */
RELIEF_API void relief_scenario_free(relief_scenario *scenario);

typedef struct relief_scenario_outcome {
    uint64_t steps;
    double seconds;
    size_t robots, arrived;
    size_t touched; /* robots that overlapped another or an obstacle at some step */
    double metres;  /* travelled by all robots together */
    double waited;  /* seconds, of all robots together */
    bool is_written;
} relief_scenario_outcome;

/* Steps the fleet until all have arrived, and writes trajectories.csv, robots.csv, fleet.png and index.html, all or
 * none. If the time runs out they are written too, and the status is RELIEF_NO_RESULT. */
RELIEF_API relief_status relief_scenario_run(const relief_scenario *scenario, const char *folder,
                                             relief_scenario_outcome *outcome, relief_error *error);

#endif
