/* The simulator's ground truth, and how it scores an episode. A scorer that missed failures would pass any robot. */
#include "sim/episode.h"
#include "support.h"

TEST(gaps_match_closed_forms) {
    const double footprint[2] = {2, 1};
    sim_box box = {.min = {3, -5}, .max = {4, 5}};
    sim_box small = {.min = {2, 2}, .max = {3, 3}, .velocity = {-1, -1}};
    assert_near(sim_gap(footprint, (relief_placement){0}, &box, 0), 2, 1e-12);
    assert_near(sim_gap(footprint, (relief_placement){0, 0, PI / 4}, &box, 0), 3 - 1.5 / sqrt(2), 1e-12);
    assert_near(sim_gap(footprint, (relief_placement){0, 0, PI / 4}, &small, 0), 2 * sqrt(2) - 1, 1e-12);
    assert_near(sim_gap(footprint, (relief_placement){0}, &small, 1), 0.5, 1e-12);
    assert_true(sim_gap(footprint, (relief_placement){3.5, 0, 0}, &box, 0) ==
                0); /* They cross, with no corner inside. */
}

TEST(the_rover_turns_and_leans_as_a_bicycle_does) {
    relief_control_config config = relief_control_default_config();
    sim_world level = {0};
    sim_world bank = {.grade = {0, tan(20 * DEGREE)}};
    sim_rover rover = sim_place_rover(&level, &config, (relief_placement){0});
    rover.state.speed = 2;
    rover.state.steering = atan(1.4 / 3.9);
    sim_move_rover(&rover, &level, &config, &(relief_command){.speed = 2, .steering = 1}, PI * 3.9 / 2);
    assert_near(rover.state.at.x, 0, 1e-3);
    assert_near(rover.state.at.y, 7.8, 1e-3);
    assert_near(rover.load_transfer, 4 / 3.9 / 9.81 * 1.4, 1e-9);

    rover = sim_place_rover(&bank, &config, (relief_placement){0});
    assert_near(rover.load_transfer, tan(20 * DEGREE) * 1.4, 1e-9);
    rover = sim_place_rover(&bank, &config, (relief_placement){0, 0, 1});
    vector up = rotated(rotation_from(sim_rover_pose(&rover).orientation), unit_axis(2));
    assert_near(up.x, 0, 1e-9);
    assert_near(up.y, -sin(20 * DEGREE), 1e-9);
}

TEST(rays_meet_the_mound_where_it_is) {
    sim_world world = {.swell = 0.1, .mound = {{8, 1}, {6, 4.5}, 2}};
    for (int i = 0; i < 200; i++) {
        vector from = vector_of(0, 0, 1.5);
        vector direction = vector_of(1, 0.2, 0.02 - 0.003 * i);
        double expected = 0;
        while (expected < 20 && from.z + direction.z * expected > sim_ground(&world, expected, direction.y * expected))
            expected += 0.001;
        assert_near(sim_cast(&world, 0, from, direction, 30), expected, 0.005);
    }
}

/* Puts the rover on a feature, or on the side of the mound if `feature` is -1, and runs one cycle. */
static sim_outcome outcome_when_placed_on(uint64_t seed, int feature) {
    relief_navigator_config config = relief_navigator_default_config();
    config.control.robot.mass_height = 2;
    sim_episode *episode;
    assert_ok(sim_episode_create(SIM_HAZARDS, seed, &config, NULL, &episode, &error));
    const sim_world *world = &episode->course.drive.world;
    relief_placement at = {world->mound.centre[0], world->mound.centre[1] + copysign(2.6, -world->grade[1]), 0};
    for (int i = 0; i < world->box_count; i++)
        if ((int)episode->course.features[i] == feature) at = sim_box_centre(&world->boxes[i], 0);
    episode->rover = sim_place_rover(world, &episode->vehicle, at);
    assert_ok(sim_episode_step(episode, &error));
    sim_outcome outcome = episode->result.outcome;
    sim_episode_destroy(episode);
    return outcome;
}

TEST(each_kind_of_failure_is_detected) {
    const int solid[] = {SIM_ROCK, SIM_POST, SIM_DITCH, SIM_WALKER};
    for (int i = 0; i < LENGTH(solid); i++)
        assert_int_equal(outcome_when_placed_on(1, solid[i]), SIM_CONTACT);
    assert_int_equal(outcome_when_placed_on(1, -1), SIM_ROLLOVER);
}

TEST(the_straight_line_meets_a_rock_the_ditch_and_the_slope) {
    relief_control_config config = relief_control_default_config();
    for (uint64_t seed = 0; seed < 100; seed++) {
        sim_course course;
        sim_make_course(SIM_HAZARDS, seed, config.robot.footprint, &course);
        const sim_world *world = &course.drive.world;
        int contacts[SIM_WALKER + 1] = {0};
        for (int i = 0; i < world->box_count; i++) {
            relief_placement at = {sim_box_centre(&world->boxes[i], 0).x, 0, 0};
            contacts[course.features[i]] += sim_gap(config.robot.footprint, at, &world->boxes[i], 0) == 0;
        }
        assert_true(contacts[SIM_ROCK] > 0 && contacts[SIM_DITCH] == 1);
        double roll = sim_place_rover(world, &config, (relief_placement){world->mound.centre[0], 0, 0}).roll;
        assert_between(fabs(roll) / DEGREE, config.robot.max_side_slope_deg, 45);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_match_closed_forms),
        cmocka_unit_test(the_rover_turns_and_leans_as_a_bicycle_does),
        cmocka_unit_test(rays_meet_the_mound_where_it_is),
        cmocka_unit_test(each_kind_of_failure_is_detected),
        cmocka_unit_test(the_straight_line_meets_a_rock_the_ditch_and_the_slope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
