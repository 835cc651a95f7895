/* Registering sets of points, and the arithmetic under it, against exact poses and closed forms. */
#include "support.h"

#include "base/random.h"
#include "odometry/matrix.h"
#include "odometry/registration.h"
#include "sim/lidar_run.h"

enum { RAYS = 5000 };

static float points[RAYS][3];

/* Fills `points`, in the base frame. */
static size_t scan_at(sim_lidar_run run, double time) {
    static float timed[RAYS][4];
    run.is_swept = false;
    size_t count = sim_run_scan(&run, time, timed).count;
    for (size_t i = 0; i < count; i++)
        store_floats(rigid_apply(rigid_of_mount(run.lidar_mount), vector_of(timed[i][0], timed[i][1], timed[i][2])),
                     points[i]);
    return count;
}

static registration *target_of(sim_lidar_run run) {
    registration *target;
    assert_ok(relief_registration_create(RELIEF_SIMD_AUTO, &target, &error));
    for (int i = 0; i < 4; i++) {
        relief_pose pose = sim_run_pose(&run, i);
        relief_registration_add_target(target, points, scan_at(run, i), &pose, run.lidar_mount);
    }
    return target;
}

/* Aligns a scan from a guess that is off by so much, and gives the twist by which the result is off. */
static registration_result align(registration *target, sim_lidar_run run, vector shift, double yaw,
                                 registration_reach reach, double miss[TWIST]) {
    relief_pose truth = sim_run_pose(&run, 2.5);
    relief_pose guess = pose_of_rigid(rigid_moved(rigid_of_pose(&truth), shift, vector_of(0, 0, yaw)), 0);
    registration_result result = relief_registration_align(target, points, scan_at(run, 2.5), &guess, reach);
    twist_between(rigid_of_pose(&truth), rigid_of_pose(&result.pose), miss);
    return result;
}

TEST(a_rough_guess_is_drawn_in_and_another_place_is_not) {
    registration *target = target_of(sim_lidar_yard(1));
    double miss[TWIST];
    for (int is_far = 0; is_far < 2; is_far++) {
        vector shift = is_far ? vector_of(-3, 2.5, 0.3) : vector_of(0.6, -0.5, 0.2);
        registration_reach reach = {3.0 * is_far, 0.8 * is_far};
        registration_result result = align(target, sim_lidar_yard(1), shift, is_far ? 0.7 : 0.1, reach, miss);
        assert_true(result.is_fitted);
        assert_between(result.agreement, 0.85, 1);
        assert_between(result.rival, 0, 0.7);
        for (int i = 0; i < TWIST; i++) {
            assert_near(miss[i], 0, i < 3 ? 0.01 : 0.001);
            assert_near(miss[i], 0, 10 / sqrt(result.information[i][i]));
        }
    }
    registration_result other =
        align(target, sim_lidar_yard(2), vector_of(0, 0, 0), 0, (registration_reach){3, 0.4}, miss);
    assert_between(other.agreement, 0, 0.6);
    relief_registration_clear(target);
    assert_false(align(target, sim_lidar_yard(1), vector_of(0, 0, 0), 0, (registration_reach){0}, miss).is_fitted);
    relief_registration_destroy(target);
}

TEST(a_corridor_stays_as_guessed_along_its_length) {
    registration *target = target_of(sim_corridor(1));
    double miss[TWIST];
    registration_result result =
        align(target, sim_corridor(1), vector_of(0.7, 0.3, 0), 0.03, (registration_reach){0}, miss);
    relief_registration_destroy(target);
    assert_int_equal(result.weak_count, 1);
    assert_near(miss[0], 0.7, 0.02);
    assert_near(miss[1], 0, 0.005);
    assert_true(result.information[0][0] < 1e-4 * result.information[1][1]);
}

/* Points that fill a large volume make more voxels than the map holds. */
TEST(a_full_map_forgets_its_oldest_voxels) {
    registration *target = target_of(sim_lidar_yard(2));
    relief_pose above = {.position = {0, 0, 120}, .orientation = {0, 0, 0, 1}};
    for (uint64_t round = 0; round < 16; round++) {
        for (uint32_t i = 0; i < 3 * RAYS; i++)
            points[i / 3][i % 3] = random_within(random_key(1, round), i, -100, 100);
        relief_registration_add_target(target, points, RAYS, &above, NULL);
    }
    double miss[TWIST];
    sim_lidar_run run = sim_lidar_yard(2);
    assert_false(align(target, run, vector_of(0, 0, 0), 0, (registration_reach){0}, miss).is_fitted);
    relief_pose pose = sim_run_pose(&run, 2);
    relief_registration_add_target(target, points, scan_at(run, 2), &pose, run.lidar_mount);
    assert_true(align(target, run, vector_of(0.3, 0, 0), 0, (registration_reach){0}, miss).is_fitted);
    assert_near(miss[0], 0, 0.02);
    relief_registration_destroy(target);
}

TEST(the_portable_exponential_and_logarithm_agree_with_libm) {
    unsigned seed = 1;
    for (int i = 0; i < 1000; i++) {
        double angle = random_between(&seed, 0, 3.14);
        vector axis =
            vector_of(random_between(&seed, -1, 1), random_between(&seed, -1, 1), random_between(&seed, -1, 1));
        vector turn = scaled(unit_of(axis), angle);
        assert_near(length_of(minus(rotation_log(turn_exp(turn)), turn)), 0, angle < 1 ? 1e-9 : 1e-4);
        assert_near(length_of(minus(turn_log(rotation_exp(turn)), turn)), 0, 1e-7);
    }
}

TEST(inverses_and_eigenvectors_meet_their_definitions) {
    unsigned seed = 2;
    for (int round = 0; round < 100; round++) {
        double root[TWIST][TWIST];
        double matrix[TWIST][TWIST];
        for (int i = 0; i < TWIST; i++) {
            for (int j = 0; j < TWIST; j++)
                root[i][j] = random_between(&seed, -1, 1);
            for (int j = 0; j <= i; j++)
                matrix[i][j] = matrix[j][i] = dot_product(root[i], root[j], TWIST) + 0.001 * (i == j);
        }
        double factor[TWIST * TWIST];
        double inverse[TWIST * TWIST];
        double values[TWIST][TWIST];
        double vectors[TWIST][TWIST];
        memcpy(factor, matrix, sizeof factor);
        memcpy(values, matrix, sizeof values);
        assert_true(relief_cholesky(factor, TWIST, TWIST));
        relief_invert_factored(factor, TWIST, TWIST, inverse);
        relief_eigenvectors(values, vectors);
        for (int i = 0; i < TWIST; i++)
            for (int j = 0; j < TWIST; j++) {
                assert_near(dot_product(matrix[i], inverse + j * TWIST, TWIST), i == j, 1e-9);
                assert_near(dot_product(matrix[i], vectors[j], TWIST), values[j][j] * vectors[j][i], 1e-6);
                assert_near(dot_product(vectors[i], vectors[j], TWIST), i == j, 1e-12);
            }
    }
    double indefinite[] = {1, 2, 2, 1};
    assert_false(relief_cholesky(indefinite, 2, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rough_guess_is_drawn_in_and_another_place_is_not),
        cmocka_unit_test(a_corridor_stays_as_guessed_along_its_length),
        cmocka_unit_test(a_full_map_forgets_its_oldest_voxels),
        cmocka_unit_test(the_portable_exponential_and_logarithm_agree_with_libm),
        cmocka_unit_test(inverses_and_eigenvectors_meet_their_definitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
