/* The navigator reaches its goals, gets out of trouble, and says why when it cannot. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "outing.h"

TEST(a_list_of_goals_is_visited_in_turn) {
    const relief_placement goals[] = {{4, 0, NAN}, {4, 2.5, PI}, {2, 2.5, -PI / 2}};
    EACH_DRIVE(drive) {
        outing *o = new_outing(drive);
        add_wall(o, 2.2, 0, 0.4, 0.4);
        start(o);
        assert_ok(relief_navigator_set_goals(o->navigator, goals, LENGTH(goals), &error));
        for (size_t i = 0; i < LENGTH(goals); i++) {
            do
                cycle(o);
            while (o->now.goal_index == i && o->now.state != RELIEF_NAVIGATOR_ARRIVED && o->cycles < 1500);
            relief_placement at = o->rover.state.at;
            assert_between(hypot(at.x - goals[i].x, at.y - goals[i].y), 0, 0.31);
            if (i > 0) assert_near(remainder(at.yaw - goals[i].yaw, 2 * PI), 0, 13 * DEGREE);
        }
        assert_arrived(o, 2, 2.5);
        assert_int_equal(o->now.mover_count, 0);
        finish(o);
    }
}

TEST(a_differential_robot_turns_on_the_spot) {
    outing *o = new_outing(RELIEF_DRIVE_DIFFERENTIAL);
    send_to(o, 0, 0, 3);
    run_to_the_end(o, 10);
    assert_arrived(o, 0, 0);
    assert_near(o->rover.state.at.yaw, 3, 12 * DEGREE);
    assert_near(o->rover.travelled, 0, 1e-9);
    finish(o);
}

/* The simulated wheels add 0.03 s to the delay. */
TEST(the_lag_is_measured_and_allowed_for) {
    for (int delay = 0; delay <= 10; delay += 5) {
        outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
        o->delay = delay;
        add_wall(o, 6.1, 1, 0.4, 3);
        send_to(o, 5, 1, 0);
        run_to_the_end(o, 12);
        assert_arrived(o, 5, 1);
        assert_near(o->now.lag, delay * PERIOD + 0.03, 0.06);
        finish(o);
    }
}

TEST(a_goal_beyond_the_range_of_plans_is_reached) {
    outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
    o->config.navigation.range = 5;
    o->config.control.speed.max = 2;
    send_to(o, 24, 0, 0);
    run_to_the_end(o, 30);
    assert_arrived(o, 24, 0);
    assert_between(o->rover.travelled, 23.5, 24.5);

    send_to(o, 3e6, 4e6, NAN);
    run_for(o, 1);
    assert_state(o, DRIVING, "follows");
    relief_path_pose path[1000];
    size_t count = relief_navigator_path(o->navigator, path, LENGTH(path));
    assert_between(count, 2, LENGTH(path));
    assert_near(atan2(path[count - 1].y, path[count - 1].x - 24), atan2(4, 3), 0.02);
    finish(o);
}

/* The lane is too narrow to turn in, and its end comes into the window only once the robot is inside. */
TEST(it_backs_out_of_a_blind_alley) {
    EACH_DRIVE(drive) {
        outing *o = new_outing(drive);
        o->drive.rig.sensors[0].config.max_range = 3;
        add_wall(o, 3.5, 1.1, 4, 0.2);
        add_wall(o, 3.5, -1.1, 4, 0.2);
        add_wall(o, 5.5, 0, 0.2, 2.4);
        send_to(o, 8, 0, NAN);
        run_to_the_end(o, 60);
        assert_arrived(o, 8, 0);
        assert_true(o->rover.travelled > 12);
        finish(o);
    }
}

static outing *penned_in(relief_drive drive) {
    outing *o = new_outing(drive);
    add_wall(o, -2, 0, 0.2, 3.2);
    add_wall(o, 0, 1.5, 4, 0.2);
    add_wall(o, 0, -1.5, 4, 0.2);
    add_wall(o, 2, 0, 0.2, 3.2);
    return o;
}

TEST(it_gives_up_in_a_pen_and_says_why) {
    EACH_DRIVE(drive) {
        outing *o = penned_in(drive);
        o->config.navigation.recoveries = 2;
        send_to(o, 4, 0, NAN);
        run_to_the_end(o, 40);
        assert_state(o, FAILED, "gave up after 2 tries to get clear: there is no path");
        assert_true(o->cycles_in[RELIEF_NAVIGATOR_WAITING] > 0 && o->cycles_in[RELIEF_NAVIGATOR_RECOVERING] > 0);
        finish(o);
    }
}

TEST(it_goes_on_when_a_gate_opens) {
    outing *o = penned_in(RELIEF_DRIVE_ACKERMANN);
    send_to(o, 4, 0, NAN);
    run_for(o, 3);
    o->drive.world.box_count--;
    run_to_the_end(o, 40);
    assert_arrived(o, 4, 0);
    assert_true(o->cycles_in[RELIEF_NAVIGATOR_WAITING] > 0);
    finish(o);
}

TEST(a_goal_in_a_wall_is_given_up_without_moving) {
    outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
    o->config.navigation.recoveries = 1;
    add_wall(o, 2.5, 0, 0.3, 2);
    start(o);
    run_for(o, 0.5);
    send_to(o, 2.4, 0, NAN);
    run_to_the_end(o, 10);
    assert_state(o, FAILED, "the goal (2.4, 0) is blocked");
    assert_true(o->rover.travelled == 0);
    finish(o);
}

TEST(wheels_that_do_not_turn_are_named) {
    outing *o = new_outing(RELIEF_DRIVE_DIFFERENTIAL);
    o->config.navigation.recoveries = 0;
    o->is_held = true;
    send_to(o, 4, 0, 0);
    run_to_the_end(o, 10);
    assert_state(o, FAILED, "does not move as it is told");
    finish(o);
}

/* Something comes to stand so near that the map has it under the robot's nose. */
TEST(it_backs_away_from_what_it_nearly_touches) {
    EACH_DRIVE(drive) {
        outing *o = new_outing(drive);
        sim_add_box(&o->drive.world, 0.67, 0, 0.3, 0.5, -1, 0.4)->appears = 0.5;
        start(o);
        run_for(o, 1);
        send_to(o, 3, 0, NAN);
        run_to_the_end(o, 40);
        assert_arrived(o, 3, 0);
        assert_true(o->cycles_in[RELIEF_NAVIGATOR_RECOVERING] > 0);
        finish(o);
    }
}

TEST(a_robot_that_sees_only_ahead_turns_round) {
    EACH_DRIVE(drive) {
        outing *o = new_outing(drive);
        o->drive.rig.sensor_count = 0;
        double *mount = o->drive.rig.sensors[sim_add_camera(&o->drive, 96, 72, 0)].config.mount;
        mount[0] = 0.4;
        mount[2] = 0.7;
        send_to(o, -3, 1, NAN);
        run_to_the_end(o, 60);
        assert_arrived(o, -3, 1);
        finish(o);
    }
}

/* Each would meet a robot that kept its speed. */
TEST(movers_of_any_height_are_tracked_and_let_by) {
    const double heights[] = {1.7, 0.25, 0.1};
    for (int i = 0; i < LENGTH(heights); i++) {
        outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
        o->drive.sensors[0].points = 12000;
        sim_box *box = sim_add_box(&o->drive.world, 3.5, -3.2, 0.4, 0.4, -1, heights[i]);
        box->velocity[1] = 0.9;
        send_to(o, 6, 0, 0);
        run_for(o, 3);
        assert_true(o->now.mover_count >= 1);
        const relief_mover *mover = &o->now.movers[0];
        relief_placement truth = sim_box_centre(box, mover->time);
        assert_between(hypot(mover->x - truth.x, mover->y - truth.y), 0, 0.4);
        assert_between(hypot(mover->vx, mover->vy - 0.9), 0, 0.35);
        run_to_the_end(o, 30);
        assert_arrived(o, 6, 0);
        assert_true(o->min_gap > 0.25);
        finish(o);
    }
}

TEST(cluttered_ground_is_crossed) {
    for (unsigned seed = 0; seed < 6; seed++) {
        relief_placement goal;
        outing *o = in_clutter(seed, &goal);
        send_to(o, goal.x, goal.y, goal.yaw);
        run_to_the_end(o, 120);
        assert_arrived(o, goal.x, goal.y);
        finish(o);
    }
}

typedef struct onlooker {
    relief_navigator *navigator;
    atomic_bool quits;
} onlooker;

static void *watch_path(void *context) {
    onlooker *viewer = context;
    relief_path_pose path[64];
    while (!viewer->quits) {
        relief_navigator_path(viewer->navigator, path, LENGTH(path));
        usleep(1000);
    }
    return NULL;
}

/* The simulation could outrun the planner's thread, so it dawdles while there is no path. */
TEST(plans_are_made_in_the_background) {
    outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
    o->config.planning = RELIEF_PLANNING_IN_BACKGROUND;
    o->config.navigation.patience = 1000;
    o->config.navigation.recoveries = 100;
    add_wall(o, 3, 0, 0.4, 1);
    send_to(o, -4, 0, 0);
    run_for(o, 0.15);
    send_to(o, 6, 0, NAN);
    onlooker viewer = {.navigator = o->navigator};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, watch_path, &viewer), 0);
    while (o->cycles < 4000 && o->now.state != RELIEF_NAVIGATOR_ARRIVED) {
        cycle(o);
        if (o->now.state == RELIEF_NAVIGATOR_PLANNING) usleep(10000);
    }
    viewer.quits = true;
    pthread_join(thread, NULL);
    assert_arrived(o, 6, 0);
    /* It is destroyed in the middle of a plan. */
    send_to(o, -30, 0, 0);
    run_for(o, 0.15);
    finish(o);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_goals_is_visited_in_turn),
        cmocka_unit_test(a_differential_robot_turns_on_the_spot),
        cmocka_unit_test(the_lag_is_measured_and_allowed_for),
        cmocka_unit_test(a_goal_beyond_the_range_of_plans_is_reached),
        cmocka_unit_test(it_backs_out_of_a_blind_alley),
        cmocka_unit_test(it_gives_up_in_a_pen_and_says_why),
        cmocka_unit_test(it_goes_on_when_a_gate_opens),
        cmocka_unit_test(a_goal_in_a_wall_is_given_up_without_moving),
        cmocka_unit_test(wheels_that_do_not_turn_are_named),
        cmocka_unit_test(it_backs_away_from_what_it_nearly_touches),
        cmocka_unit_test(a_robot_that_sees_only_ahead_turns_round),
        cmocka_unit_test(movers_of_any_height_are_tracked_and_let_by),
        cmocka_unit_test(cluttered_ground_is_crossed),
        cmocka_unit_test(plans_are_made_in_the_background),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
