/* A robot that climbs stairs gets regular flights within its limits, and nothing else that is as steep. */
#include "sim/staircase.h"
#include "support.h"

static sim_staircase flight_of(double rise, double yaw) {
    return (sim_staircase){.steps = 8, .rise = rise, .going = 0.29, .width = 1.6, .yaw = yaw};
}

static sim_drive walk_on(const sim_staircase *flight, relief_sensor_type sensor, float max_stair_deg) {
    sim_drive drive = sim_staircase_drive(flight, sensor);
    drive.rig.config.map.size = 12;
    drive.rig.config.robot.max_stair_deg = max_stair_deg;
    return drive;
}

static trip *walked(const sim_staircase *flight, sim_drive drive) {
    trip *t = start_trip(drive);
    while (sim_staircase_frame(flight, &t->drive, t->memory, &t->frame))
        map_frame(t);
    return t;
}

/* The place is in the flight's own frame. */
static bool is_drivable(const trip *t, const sim_staircase *flight, double x, double y) {
    vector at = rotated(rotation_exp(vector_of(0, 0, flight->yaw)), vector_of(x, y, 0));
    return value_at(t, RELIEF_LAYER_COST, at.x, at.y) <= RELIEF_COST_MAX_GRADED;
}

/* The share of drivable places in a strip of the flight, from its second step to its seventh. */
static double drivable_share(const trip *t, const sim_staircase *flight, double from_y, double to_y) {
    enum { ALONG = 60, ACROSS = 10 };
    int drivable = 0;
    for (int along = 0; along < ALONG; along++) {
        for (int across = 0; across < ACROSS; across++) {
            double x = SIM_FIRST_RISER + flight->going * (1 + 5.0 * along / ALONG);
            double y = from_y + (to_y - from_y) * across / (ACROSS - 1);
            drivable += is_drivable(t, flight, x, y);
        }
    }
    return (double)drivable / (ALONG * ACROSS);
}

static double middle_share(const sim_staircase *flight, sim_drive drive) {
    return drivable_share(walked(flight, drive), flight, -0.35, 0.35);
}

TEST(a_regular_flight_is_drivable_at_any_yaw_but_not_its_open_side) {
    const double yaws_deg[] = {0, 20, 45, 100};
    for (int i = 0; i < 2 * LENGTH(yaws_deg); i++) {
        sim_staircase flight = flight_of(i % 2 ? -0.17 : 0.17, yaws_deg[i / 2] * DEGREE);
        trip *t = walked(&flight, walk_on(&flight, RELIEF_SENSOR_DEPTH, 40));
        /* Aslant the grid, risers seen from below blur the first treads' heights. */
        bool is_blurred = flight.rise > 0 && yaws_deg[i / 2] == 45;
        assert_between(drivable_share(t, &flight, -0.35, 0.35), is_blurred ? 0.7 : 0.95, 1);
        for (int step = 2; step < 6; step++) {
            bool is_open = true;
            for (int across = 10; across < 26; across++)
                is_open &= is_drivable(t, &flight, SIM_FIRST_RISER + (step + 0.5) * flight.going, 0.05 * across);
            assert_false(is_open);
        }
    }
}

TEST(a_flight_past_a_limit_is_lethal) {
    sim_staircase flight = flight_of(0.17, 20 * DEGREE);
    assert_between(middle_share(&flight, walk_on(&flight, RELIEF_SENSOR_DEPTH, 0)), 0, 0.02);
    assert_between(middle_share(&flight, walk_on(&flight, RELIEF_SENSOR_DEPTH, 26)), 0, 0.05);
    sim_drive short_legs = walk_on(&flight, RELIEF_SENSOR_DEPTH, 40);
    short_legs.rig.config.robot.max_step = 0.15f;
    assert_between(middle_share(&flight, short_legs), 0, 0.02);
}

TEST(a_plain_slope_of_the_same_angle_is_lethal) {
    for (int yaw_deg = 0; yaw_deg <= 45; yaw_deg += 45) {
        sim_staircase flight = flight_of(0.17, yaw_deg * DEGREE);
        sim_drive drive = walk_on(&flight, RELIEF_SENSOR_DEPTH, 40);
        drive.world.box_count = 0;
        sim_add_box(&drive.world, SIM_FIRST_RISER + 2, 0, 4, flight.width, -1, 0)->top_gradient = 0.17 / 0.29;
        assert_near(middle_share(&flight, drive), 0, 0);
    }
}

TEST(uneven_steps_are_no_flight) {
    sim_staircase flight = flight_of(0.14, 0);
    flight.going = 0.25;
    sim_drive drive = walk_on(&flight, RELIEF_SENSOR_DEPTH, 40);
    for (int step = 0; step < flight.steps; step += 2)
        drive.world.boxes[step].max[2] += 0.04;
    assert_between(middle_share(&flight, drive), 0, 0.3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_regular_flight_is_drivable_at_any_yaw_but_not_its_open_side),
        cmocka_unit_test(a_flight_past_a_limit_is_lethal),
        cmocka_unit_test(a_plain_slope_of_the_same_angle_is_lethal),
        cmocka_unit_test(uneven_steps_are_no_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
