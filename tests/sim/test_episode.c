/* The closed loop's truth and its judge: a judge that saw nothing would pass any navigator. */
#include "sim/episode.h"
#include "support.h"

TEST(gaps_match_closed_forms) {
    const double footprint[2] = {2, 1};
    sim_box box = {.min = {3, -5}, .max = {4, 5}}, small = {.min = {2, 2}, .max = {3, 3}, .velocity = {-1, -1}};
    assert_near(sim_gap(footprint, (relief_placement){0}, &box, 0), 2, 1e-12);
    assert_near(sim_gap(footprint, (relief_placement){0, 0, PI / 4}, &box, 0), 3 - 1.5 / sqrt(2), 1e-12);
    assert_near(sim_gap(footprint, (relief_placement){0, 0, PI / 4}, &small, 0), 2 * sqrt(2) - 1, 1e-12);
    assert_near(sim_gap(footprint, (relief_placement){0}, &small, 1), 0.5, 1e-12);
    assert_true(sim_gap(footprint, (relief_placement){3.5, 0, 0}, &box, 0) == 0); /* a cross: no corner is inside */
}

TEST(the_rover_turns_and_leans_as_a_bicycle_does) {
    relief_control_config build = relief_control_default_config();
    sim_world level = {0}, bank = {.grade = {0, tan(20 * DEGREE)}};
    sim_rover rover = sim_place_rover(&level, &build, (relief_placement){0});
    rover.state.speed = 2, rover.state.steering = atan(1.4 / 3.9);
    sim_move_rover(&rover, &level, &build, &(relief_command){.speed = 2, .steering = 1}, PI * 3.9 / 2);
    assert_near(rover.state.at.x, 0, 1e-3), assert_near(rover.state.at.y, 7.8, 1e-3);
    assert_near(rover.load_transfer, 4 / 3.9 / 9.81 * 1.4, 1e-9);

    rover = sim_place_rover(&bank, &build, (relief_placement){0});
    assert_near(rover.load_transfer, tan(20 * DEGREE) * 1.4, 1e-9);
    rover = sim_place_rover(&bank, &build, (relief_placement){0, 0, 1});
    vector up = rotated(rotation_from(sim_rover_pose(&rover).orientation), unit_axis(2));
    assert_near(up.x, 0, 1e-9), assert_near(up.y, -sin(20 * DEGREE), 1e-9);
}

TEST(rays_meet_the_mound_where_it_is) {
    sim_world world = {.swell = 0.1, .mound = {{8, 1}, {6, 4.5}, 2}};
    for (int i = 0; i < 200; i++) {
        vector from = vector_of(0, 0, 1.5), along = vector_of(1, 0.2, 0.02 - 0.003 * i);
        double expected = 0;
        while (expected < 20 && from.z + along.z * expected > sim_ground(&world, expected, along.y * expected))
            expected += 0.001;
        assert_near(sim_cast(&world, 0, from, along, 30), expected, 0.005);
    }
}

static sim_outcome outcome_when_put(uint64_t seed, int feature) {
    relief_control_config config = relief_control_default_config();
    config.robot.mass_height = 2;
    sim_episode *m;
    assert_ok(sim_episode_create(SIM_HAZARDS, seed, &config, &m, &error));
    const sim_world *world = &m->course.drive.world;
    relief_placement at = {world->mound.centre[0], world->mound.centre[1] + copysign(2.6, -world->grade[1]), 0};
    for (int i = 0; i < world->box_count; i++)
        if ((int)m->course.features[i] == feature) at = sim_box_centre(&world->boxes[i], 0);
    m->rover = sim_place_rover(world, &config, at);
    assert_ok(sim_episode_step(m, &error));
    sim_outcome outcome = m->result.outcome;
    sim_episode_destroy(m);
    return outcome;
}

TEST(the_judge_sees_each_kind_of_failure) {
    const int solid[] = {SIM_ROCK, SIM_POST, SIM_DITCH, SIM_WALKER};
    for (int i = 0; i < LENGTH(solid); i++)
        assert_int_equal(outcome_when_put(1, solid[i]), SIM_CONTACT);
    assert_int_equal(outcome_when_put(1, -1), SIM_ROLLOVER);
}

TEST(the_straight_way_meets_a_rock_the_ditch_and_the_slope) {
    relief_control_config build = relief_control_default_config();
    for (uint64_t seed = 0; seed < 100; seed++) {
        sim_course course;
        sim_make_course(SIM_HAZARDS, seed, build.robot.footprint, &course);
        const sim_world *world = &course.drive.world;
        int met[SIM_WALKER + 1] = {0};
        for (int i = 0; i < world->box_count; i++) {
            relief_placement at = {sim_box_centre(&world->boxes[i], 0).x, 0, 0};
            met[course.features[i]] += sim_gap(build.robot.footprint, at, &world->boxes[i], 0) == 0;
        }
        assert_true(met[SIM_ROCK] > 0 && met[SIM_DITCH] == 1);
        double roll = sim_place_rover(world, &build, (relief_placement){world->mound.centre[0], 0, 0}).roll;
        assert_between(fabs(roll) / DEGREE, build.robot.max_side_slope_deg, 45);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_match_closed_forms),
        cmocka_unit_test(the_rover_turns_and_leans_as_a_bicycle_does),
        cmocka_unit_test(rays_meet_the_mound_where_it_is),
        cmocka_unit_test(the_judge_sees_each_kind_of_failure),
        cmocka_unit_test(the_straight_way_meets_a_rock_the_ditch_and_the_slope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
