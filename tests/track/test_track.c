/* The tracker, against simulated truth and closed forms. */
#include "support.h"

#include "base/random.h"
#include "sim/target.h"
#include "track/angles.h"

enum { COUNT = 3000, SETTLING = 30 /* the first readings are not scored */ };

static relief_reading readings[COUNT];
static relief_estimate estimates[COUNT];
static double truth[COUNT][2];

#define EACH_MODEL(model) for (int model = RELIEF_TRACK_IMM; model <= RELIEF_TRACK_EKF; model++)

/* Fills `readings` and `truth`, and returns settings that match the simulated sensor. */
static relief_track_config simulate(sim_target target, int model) {
    sim_measure_target(&target, COUNT, readings, truth);
    relief_track_config config = relief_track_default_config();
    config.model = model;
    config.sigma_range = target.sigma_range;
    config.sigma_bearing = target.sigma_bearing;
    return config;
}

static sim_target target_without_outliers(void) {
    sim_target target = sim_demo_target();
    target.outlier_share = 0;
    return target;
}

static double position_error(int i) { return hypot(estimates[i].x - truth[i][0], estimates[i].y - truth[i][1]); }

/* The normalised estimation error squared: the squared Mahalanobis distance from the estimate to the truth. */
static double nees_at(int i) {
    double x = estimates[i].x - truth[i][0];
    double y = estimates[i].y - truth[i][1];
    double(*cov)[4] = estimates[i].covariance;
    return (cov[1][1] * x * x - 2 * cov[0][1] * x * y + cov[0][0] * y * y) /
           (cov[0][0] * cov[1][1] - cov[0][1] * cov[0][1]);
}

typedef struct score {
    double error; /* metres, root mean square */
    double nees;  /* the mean; it is 2 if the covariance is honest */
} score;

static score run_filter(const relief_track_config *config, bool smooth) {
    assert_ok((smooth ? relief_track_smooth : relief_track_filter)(config, readings, COUNT, estimates, &error));
    score sum = {0};
    for (int i = SETTLING; i < COUNT; i++) {
        sum.error += position_error(i) * position_error(i);
        sum.nees += nees_at(i);
    }
    return (score){sqrt(sum.error / (COUNT - SETTLING)), sum.nees / (COUNT - SETTLING)};
}

static int count_of(relief_reading_use use) {
    int count = 0;
    for (int i = 0; i < COUNT; i++)
        count += estimates[i].use == use;
    return count;
}

TEST(its_trigonometry_agrees_with_libm) {
    unsigned seed = 1;
    for (int k = 0; k < 20000; k++) {
        /* The first nine points lie on the axes, on the diagonals, and at the origin. */
        int column = k % 3 - 1;
        int row = k / 3 - 1;
        double x = k < 9 ? column : random_between(&seed, -9, 9);
        double y = k < 9 ? row : random_between(&seed, -9, 9);
        double angle = random_between(&seed, -7, 7);
        assert_near(unit_vector_at(angle).x, cos(angle), 3e-15);
        assert_near(unit_vector_at(angle).y, sin(angle), 3e-15);
        if (x == 0 && y == 0) continue;
        assert_near(remainder(angle_residual(x, y, angle) - (angle - atan2(y, x)), 2 * PI), 0, 5e-15);
        assert_between(angle_residual(x, y, angle), -PI - 0.03, PI + 0.03);
    }
}

TEST(the_default_beats_the_best_tuned_textbook_filter_from_a_walker_to_a_drone) {
    const sim_target targets[] = {
        {11, .speed = 0.8, 0.7, 8, 0.1, 0.3, 0.1, 0.02, 0.01},
        {12, .speed = 14, 0.3, 15, 0.1, 0.8, 1, 0.01, 0.01, .sensor_speed = 9},
        {13, .speed = 40, 0.8, 5, 0.04, 0, 2, 0.01, 0.01},
        {14, .speed = 7, 0.03, 200, 2.5, 0.1, 10, 0.008, 0.01},
    };
    for (int k = 0; k < LENGTH(targets); k++) {
        relief_track_config config = simulate(targets[k], RELIEF_TRACK_EKF);
        double best = INFINITY;
        for (int power = -10; power < 12; power++) {
            config.process_noise = ldexp(1, power);
            best = fmin(best, run_filter(&config, false).error);
        }
        config.model = RELIEF_TRACK_IMM;
        score filtered = run_filter(&config, false);
        score smoothed = run_filter(&config, true);
        assert_between(filtered.error / best, 0, 0.92);
        assert_between(smoothed.error / best, 0, 0.45);
        assert_between(filtered.nees, 1.4, 2.8);
        assert_between(smoothed.nees, 1.2, 2.8);
    }
}

/* Adds a first-order Gauss-Markov error to each reading, as a lens or a mount would. */
static void add_slow_errors(double sigma_range, double sigma_bearing, double correlation_seconds) {
    uint64_t key = random_key(7, 0);
    double range = 0;
    double bearing = 0;
    for (int i = 0; i < COUNT; i++) {
        double kept = i ? exp((readings[i - 1].time - readings[i].time) / correlation_seconds) : 0;
        gaussian_pair fresh = random_gaussians(key, i);
        range = kept * range + sqrt(1 - kept * kept) * fresh.first;
        bearing = kept * bearing + sqrt(1 - kept * kept) * fresh.second;
        readings[i].range += sigma_range * range;
        readings[i].bearing += sigma_bearing * bearing;
    }
}

static double share_inside_95_percent_ellipse(void) {
    int inside = 0;
    for (int i = 0; i < COUNT; i++)
        inside += nees_at(i) < -2 * log(0.05);
    return (double)inside / COUNT;
}

TEST(errors_that_persist_stay_in_the_covariance) {
    const double shares[][2] = {{0.95, 0.95}, {0.6, 0.6}, {0.9, 0}, {0, 0.9}}; /* of range and of bearing */
    const double sigma_range = 1;
    const double sigma_bearing = 0.01;
    for (int k = 0; k < LENGTH(shares); k++) {
        sim_target target = target_without_outliers();
        target.sigma_range = sigma_range * sqrt(1 - shares[k][0]);
        target.sigma_bearing = sigma_bearing * sqrt(1 - shares[k][1]);
        relief_track_config config = simulate(target, RELIEF_TRACK_IMM);
        add_slow_errors(sigma_range * sqrt(shares[k][0]), sigma_bearing * sqrt(shares[k][1]), 5);
        config.sigma_range = sigma_range;
        config.sigma_bearing = sigma_bearing;
        for (int smooth = 0; smooth < 2; smooth++) {
            config.persistent_share = NAN;
            /* The filter still counts the bias as white noise too, so its covariance may be up to twice too large. */
            assert_between(run_filter(&config, smooth).nees, 1, 2.6);
            assert_between(share_inside_95_percent_ellipse(), 0.88, 1);
            config.persistent_share = 0;
            run_filter(&config, smooth);
            assert_between(share_inside_95_percent_ellipse(), 0, 0.85);
        }
    }
}

TEST(white_noise_is_not_taken_for_a_bias) {
    relief_track_config config = simulate(sim_demo_target(), RELIEF_TRACK_IMM);
    for (int smooth = 0; smooth < 2; smooth++) {
        config.persistent_share = 0;
        score white = run_filter(&config, smooth);
        config.persistent_share = NAN;
        score measured = run_filter(&config, smooth);
        assert_near(measured.error, white.error, 0);
        assert_between(measured.nees, 0.98 * white.nees, white.nees);
    }
}

TEST(a_stated_bias_adds_its_variance_along_and_across_the_ray) {
    relief_track_config config = simulate(target_without_outliers(), RELIEF_TRACK_IMM);
    config.sigma_range = 2;
    config.sigma_bearing = 0.01;
    config.persistent_share = 0.5;
    relief_tracker *tracker;
    relief_estimate estimate;
    assert_ok(relief_tracker_create(&config, &tracker, &error));
    /* Readings at one time average their white noise away. The target is 100 m along y from the sensor. */
    for (int i = 0; i < 1000; i++)
        assert_ok(relief_tracker_add(tracker, &(relief_reading){0, 100, PI / 2, 30, 0, 0}, NULL, &error));
    assert_true(relief_tracker_predict(tracker, 0, &estimate));
    assert_near(estimate.covariance[0][0], 0.5 * 1, 0.002);
    assert_near(estimate.covariance[1][1], 0.5 * 4, 0.005);
    relief_tracker_destroy(tracker);
}

TEST(turning_and_moving_the_world_turns_and_moves_the_track) {
    EACH_MODEL(model) {
        relief_track_config config = simulate(sim_demo_target(), model);
        score before = run_filter(&config, true);
        for (int i = 0; i < COUNT; i++) {
            relief_reading *source = &readings[i];
            source->time += 1.7e9;
            source->sensor_x = 5e5;
            source->sensor_y = 5.2e6;
            source->sensor_yaw = PI / 2 + i;
            source->bearing -= i;
            double x = truth[i][0];
            truth[i][0] = 5e5 - truth[i][1];
            truth[i][1] = 5.2e6 + x;
        }
        assert_near(run_filter(&config, true).error, before.error, 1e-5);
    }
}

/* The target moves along the x axis at 1 m/s. It passes through the sensor, and then its bearing wraps at pi. */
TEST(a_vehicle_may_pass_through_the_sensor) {
    EACH_MODEL(model) {
        relief_track_config config = simulate(target_without_outliers(), model);
        config.sigma_range = 0.1;
        config.process_noise = 0.01;
        unsigned seed = 2;
        for (int i = 0; i < COUNT; i++) {
            double x = 15 - i / 100.0;
            truth[i][0] = x;
            double range = fmax(0, fabs(x) + random_between(&seed, -0.17, 0.17));
            double bearing = remainder((x < 0 ? PI : 0) + random_between(&seed, -0.03, 0.03), 2 * PI);
            readings[i] = (relief_reading){.time = i / 100.0, .range = range, .bearing = range > 0 ? bearing : 1};
            truth[i][1] = 0;
        }
        for (int smooth = 0; smooth < 2; smooth++) {
            run_filter(&config, smooth);
            for (int i = 100; i < COUNT; i++)
                assert_between(position_error(i), 0, 0.12);
            assert_int_equal(count_of(RELIEF_READING_STARTED), 1);
        }
    }
}

TEST(a_burst_of_wild_readings_does_not_move_the_track) {
    EACH_MODEL(model) {
        relief_track_config config = simulate(target_without_outliers(), model);
        for (int i = 500; i < 506; i++)
            readings[i].range += 150 + 300 * (i % 2);
        run_filter(&config, false);
        assert_int_equal(count_of(RELIEF_READING_WILD), 6);
        assert_int_equal(count_of(RELIEF_READING_STARTED), 1);
        for (int i = 500; i < 510; i++)
            assert_between(position_error(i), 0, 4);
        config.gate = 0;
        run_filter(&config, false);
        assert_int_equal(count_of(RELIEF_READING_WILD), 0);
    }
}

TEST(a_lost_track_is_found_again_and_the_smoother_mends_the_loss) {
    EACH_MODEL(model) {
        relief_track_config config = simulate(target_without_outliers(), model);
        readings[0].range += 400;
        readings[COUNT - 1].range += 400;
        for (int i = 1000; i < COUNT; i++) {
            readings[i].sensor_x = 300;
            truth[i][0] += 300;
        }
        run_filter(&config, false);
        assert_int_equal(estimates[3].use, RELIEF_READING_STARTED);
        assert_int_equal(estimates[1001].use, RELIEF_READING_WILD);
        assert_int_equal(estimates[1002].use, RELIEF_READING_STARTED);
        for (int i = 1002; i < COUNT; i++)
            assert_between(position_error(i), 0, 8);
        run_filter(&config, true);
        for (int i = 0; i < COUNT; i++)
            assert_between(position_error(i), 0, 6);
        assert_int_equal(estimates[0].use, RELIEF_READING_WILD);
    }
}

TEST(after_a_gap_of_any_length_the_error_is_within_the_covariance) {
    EACH_MODEL(model) for (int power = 0; power < 9; power++) {
        relief_track_config config = simulate(target_without_outliers(), model);
        for (int i = 0; i < COUNT; i++) {
            int gaps = i / 300;
            readings[i].time += gaps * 5 * pow(10, power);
        }
        for (int smooth = 0; smooth < 2; smooth++) {
            assert_between(run_filter(&config, smooth).error, 0, 1.8);
            /* After a gap the EKF linearises at a poor prediction, so it needs a few readings to settle. */
            for (int i = model == RELIEF_TRACK_EKF ? 310 : 300; i < COUNT; i += 300)
                assert_between(nees_at(i), 0, 20);
        }
    }
}

TEST(a_prediction_from_a_known_start_has_its_closed_form) {
    relief_track_config config = simulate(target_without_outliers(), RELIEF_TRACK_EKF);
    relief_tracker *tracker;
    relief_estimate known = {.time = 10, .x = 1, .vy = 3, .covariance = {{1}, {0, 1}, {0, 0, 2}, {0, 0, 0, 2}}};
    relief_estimate ahead;
    assert_ok(relief_tracker_create(&config, &tracker, &error));
    assert_false(relief_tracker_predict(tracker, 13, &ahead));
    assert_ok(relief_tracker_start(tracker, &known, &error));
    assert_false(relief_tracker_predict(tracker, 9, &ahead));
    assert_true(relief_tracker_predict(tracker, 13, &ahead));
    assert_near(ahead.y, 9, 1e-12);
    assert_near(ahead.covariance[0][0], 1 + 2 * 9 + config.process_noise * 27 / 3, 1e-12);
    assert_near(ahead.covariance[3][1], 2 * 3 + config.process_noise * 9 / 2, 1e-12);
    known.covariance[0][1] = 2;
    assert_refused(relief_tracker_start(tracker, &known, &error), "covariance[0][1]");
    relief_tracker_destroy(tracker);
}

static void assert_same(const relief_estimate *a, const relief_estimate *b) {
    assert_memory_equal(a, b, offsetof(relief_estimate, use));
    assert_int_equal(a->use, b->use);
}

TEST(a_bad_reading_is_refused_and_changes_nothing) {
    relief_track_config config = relief_track_default_config();
    relief_tracker *tracker;
    assert_refused(relief_tracker_create(&config, &tracker, &error), "needs sigma_range and sigma_bearing");
    EACH_MODEL(model) {
        config = simulate(target_without_outliers(), model);
        run_filter(&config, false);
        relief_estimate latest;
        assert_ok(relief_tracker_create(&config, &tracker, &error));
        for (int i = 0; i < 9; i++)
            assert_ok(relief_tracker_add(tracker, &readings[i], NULL, &error));
        assert_refused(relief_tracker_add(tracker, &readings[7], NULL, &error), "time runs backwards");
        for (size_t field = 0; field < sizeof *readings / sizeof(double); field++) {
            relief_reading bad = readings[9];
            memcpy((char *)&bad + field * sizeof(double), &(double){NAN}, sizeof(double));
            assert_refused(relief_tracker_add(tracker, &bad, NULL, &error), "nan");
        }
        assert_ok(relief_tracker_add(tracker, &readings[9], &latest, &error));
        assert_same(&latest, &estimates[9]);
        relief_tracker_destroy(tracker);
        readings[77].range = -1;
        assert_refused(relief_track_smooth(&config, readings, COUNT, estimates, &error), "reading 77: the range is -1");
    }
}

static double log_uniform(unsigned *seed, double low, double high) {
    return pow(10, random_between(seed, log10(low), log10(high)));
}

TEST(any_readings_and_settings_give_finite_estimates) {
    enum { READINGS_PER_TRIAL = 60 };
    unsigned seed = 3;
    for (int trial = 0; trial < 1500; trial++) {
        relief_track_config config = relief_track_default_config();
        config.model = trial % 2;
        config.gate = trial % 3 ? config.gate : 0;
        config.sigma_range = log_uniform(&seed, 1e-6, 1e5);
        config.sigma_bearing = log_uniform(&seed, 1e-7, 0.8);
        config.process_noise = trial % 5 ? log_uniform(&seed, 1e-6, 1e6) : 0;
        double time = 0;
        double max_range = log_uniform(&seed, 1e-6, 1e9);
        double max_pause = log_uniform(&seed, 1e-6, 1e7);
        for (int i = 0; i < READINGS_PER_TRIAL; i++) {
            time += i % 7 ? log_uniform(&seed, max_pause / 1e6, max_pause) : 0;
            readings[i] = (relief_reading){time, i % 11 ? random_between(&seed, 0, max_range) : 0,
                                           .bearing = random_between(&seed, -4, 4)};
        }
        assert_ok((trial % 4 < 2 ? relief_track_filter : relief_track_smooth)(&config, readings, READINGS_PER_TRIAL,
                                                                              estimates, &error));
        for (const relief_estimate *estimate = estimates; estimate < estimates + READINGS_PER_TRIAL; estimate++) {
            assert_true(isfinite(estimate->x + estimate->y + estimate->vx + estimate->vy + estimate->covariance[0][1]));
            for (int k = 0; k < 4; k++)
                assert_between(estimate->covariance[k][k], 0, 1e300);
        }
    }
}

enum { TRACKS = 45 };

/* Each track follows its own part of the simulated path, misses some sweeps, and jumps once. */
static void compare_batch(const relief_track_config *config, relief_track_batch *batch) {
    relief_track_config default_simd = *config;
    default_simd.compute.simd = RELIEF_SIMD_AUTO;
    relief_tracker *trackers[TRACKS];
    for (int i = 0; i < TRACKS; i++)
        assert_ok(relief_tracker_create(&default_simd, &trackers[i], &error));
    double ranges[TRACKS];
    double bearings[TRACKS];
    int uses[RELIEF_READING_ABSENT + 1] = {0};
    for (int k = 0; k < 200; k++) {
        for (int i = 0; i < TRACKS; i++) {
            const relief_reading *source = &readings[50 * i + k + (k > 100 + i ? 400 : 0)];
            ranges[i] = (k + i) % 13 ? source->range : NAN;
            bearings[i] = source->bearing;
        }
        relief_sweep sweep = {0.1 * k, ranges, bearings, 0.01 * k, 5, 1};
        assert_ok(relief_track_batch_add(batch, &sweep, &error));
        for (int i = 0; i < TRACKS; i++) {
            relief_reading reading = {sweep.time,     ranges[i],      bearings[i],
                                      sweep.sensor_x, sweep.sensor_y, sweep.sensor_yaw};
            relief_estimate expected;
            relief_estimate found;
            bool known = isnan(ranges[i]) ? relief_tracker_predict(trackers[i], sweep.time, &expected)
                                          : relief_tracker_add(trackers[i], &reading, &expected, NULL) == RELIEF_OK;
            assert_int_equal(relief_track_batch_estimate(batch, i, &found), known);
            if (!known) continue;
            assert_same(&found, &expected);
            uses[found.use]++;
        }
    }
    for (int use = 0; use < LENGTH(uses); use++)
        assert_between(uses[use], TRACKS + 1, INFINITY);
    ranges[40] = -2;
    assert_refused(relief_track_batch_add(batch, &(relief_sweep){.time = 99, ranges, bearings}, &error),
                   "track 40: the range");
    assert_refused(relief_track_batch_add(batch, &(relief_sweep){.time = 1, ranges, bearings}, &error), "backwards");
    for (int i = 0; i < TRACKS; i++)
        relief_tracker_destroy(trackers[i]);
}

TEST(a_batch_gives_the_bits_of_single_trackers_at_every_vector_width) {
    relief_track_config config = simulate(sim_demo_target(), RELIEF_TRACK_IMM);
    relief_track_batch *batch;
    assert_refused(relief_track_batch_create(&config, TRACKS, &batch, &error), "only the model ekf");
    config.model = RELIEF_TRACK_EKF;
    for (config.compute.simd = RELIEF_SIMD_AUTO; config.compute.simd <= RELIEF_SIMD_NEON; config.compute.simd++) {
        relief_status status = relief_track_batch_create(&config, TRACKS, &batch, &error);
        if (status == RELIEF_UNAVAILABLE && config.compute.simd != RELIEF_SIMD_AUTO) continue;
        assert_ok(status);
        compare_batch(&config, batch);
        relief_track_batch_destroy(batch);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_trigonometry_agrees_with_libm),
        cmocka_unit_test(the_default_beats_the_best_tuned_textbook_filter_from_a_walker_to_a_drone),
        cmocka_unit_test(errors_that_persist_stay_in_the_covariance),
        cmocka_unit_test(white_noise_is_not_taken_for_a_bias),
        cmocka_unit_test(a_stated_bias_adds_its_variance_along_and_across_the_ray),
        cmocka_unit_test(turning_and_moving_the_world_turns_and_moves_the_track),
        cmocka_unit_test(a_vehicle_may_pass_through_the_sensor),
        cmocka_unit_test(a_burst_of_wild_readings_does_not_move_the_track),
        cmocka_unit_test(a_lost_track_is_found_again_and_the_smoother_mends_the_loss),
        cmocka_unit_test(after_a_gap_of_any_length_the_error_is_within_the_covariance),
        cmocka_unit_test(a_prediction_from_a_known_start_has_its_closed_form),
        cmocka_unit_test(a_bad_reading_is_refused_and_changes_nothing),
        cmocka_unit_test(any_readings_and_settings_give_finite_estimates),
        cmocka_unit_test(a_batch_gives_the_bits_of_single_trackers_at_every_vector_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
