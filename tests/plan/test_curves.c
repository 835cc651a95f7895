/* Dubins's and Reeds and Shepp's curves, and the lattice's primitives. */
#include "support.h"

#include "plan/curves.h"
#include <relief/plan.h>

#define RADIUS 3.9

/* This uses the circle's equation, so it is independent of the planner's chords. */
static relief_placement drive(relief_placement at, arc a) {
    double yaw = at.yaw + a.curvature * a.length;
    if (a.curvature == 0) return (relief_placement){at.x + a.length * cos(yaw), at.y + a.length * sin(yaw), yaw};
    return (relief_placement){at.x + (sin(yaw) - sin(at.yaw)) / a.curvature,
                              at.y - (cos(yaw) - cos(at.yaw)) / a.curvature, yaw};
}

/* Checks that the curve arrives within the robot's limits, and gives its length. */
static double shortest(bool reverses, relief_placement from, relief_placement to) {
    curve c;
    double cost =
        relief_cheapest_curve(&(motion_model){RADIUS, reverses, false, 1, 0}, pose_at(from.x, from.y, from.yaw),
                              pose_at(to.x, to.y, to.yaw), (end_directions){0, 0}, &c);
    double length = 0;
    for (int i = 0; i < c.count; i++) {
        assert_between(c.arcs[i].curvature, -1 / RADIUS, 1 / RADIUS);
        assert_true(reverses || c.arcs[i].length > 0);
        from = drive(from, c.arcs[i]);
        length += fabs(c.arcs[i].length);
    }
    assert_near(hypot(from.x - to.x, from.y - to.y) + fabs(remainder(from.yaw - to.yaw, 2 * PI)), 0, 1e-6);
    assert_near(cost, length, 1e-9);
    return length;
}

TEST(known_curves_have_their_lengths) {
    relief_placement origin = {0, 0, 0};
    assert_near(shortest(false, origin, origin), 0, 0);
    assert_near(shortest(false, origin, (relief_placement){10, 0, 0}), 10, 1e-9);
    assert_near(shortest(false, origin, (relief_placement){-10, 0, 0}), 10 + 2 * PI * RADIUS, 1e-9);
    assert_near(shortest(true, origin, (relief_placement){-10, 0, 0}), 10, 1e-9);
    assert_near(shortest(false, origin, (relief_placement){0, 2 * RADIUS, PI}), PI * RADIUS, 1e-6);
    assert_near(shortest(false, origin, (relief_placement){0, 0, PI}), 7 * PI / 3 * RADIUS, 1e-9);
    assert_near(shortest(true, origin, (relief_placement){0, 0, PI}), PI * RADIUS, 1e-9);
}

TEST(a_goal_straight_ahead_needs_no_loop_at_any_yaw) {
    for (int degrees = -360; degrees <= 360; degrees++) {
        relief_placement from = {412.3, -77.7, degrees * DEGREE};
        assert_near(shortest(false, from, drive(from, (arc){0, 0.5, false})), 0.5, 1e-6);
        assert_near(shortest(false, from, drive(from, (arc){1 / RADIUS, 2, false})), 2, 1e-6);
    }
}

/* If a family of curves were missing, a short drive and then a curve would somewhere beat the curve alone. */
TEST(no_detour_beats_the_shortest_curve) {
    unsigned seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        bool reverses = trial % 4;
        double reach = RADIUS * (trial % 3 ? 2 : 6);
        relief_placement from = {0, 0, random_between(&seed, -PI, PI)};
        relief_placement to = {random_between(&seed, -reach, reach), random_between(&seed, -reach, reach),
                               random_between(&seed, -PI, PI)};
        double direct = shortest(reverses, from, to);
        double length = random_between(&seed, 0, RADIUS);
        for (int way = 0; way < (reverses ? 6 : 3); way++) {
            arc first = {(way % 3 - 1) / RADIUS, way < 3 ? length : -length, false};
            assert_between(direct, 0, length + shortest(reverses, drive(from, first), to) + 1e-6);
        }
        if (reverses) assert_near(shortest(true, to, from), direct, 1e-6);
    }
}

static void check_primitive(const relief_lattice *lattice, const relief_primitive *p) {
    double length = relief_primitive_measure(lattice, p).length;
    relief_placement before = {0, 0, lattice->headings[p->from]};
    relief_placement at;
    for (int i = 1; i <= 20; i++) {
        at = relief_primitive_at(lattice, p, length * i / 20);
        assert_between(fabs(remainder(at.yaw - before.yaw, 2 * PI)), 0, length / 20 / lattice->turning_radius + 1e-8);
        before = at;
    }
    assert_near(at.x / lattice->spacing, p->cells[0], 1e-5);
    assert_near(at.y / lattice->spacing, p->cells[1], 1e-5);
    assert_near(remainder(at.yaw - lattice->headings[p->to], 2 * PI), 0, 1e-9);
}

TEST(every_heading_turns_both_ways_at_any_radius_and_spacing) {
    static const double radii[] = {0.05, 0.5, 3.9, 12, 100, 1000};
    static const double spacings[] = {0, 0.01, 0.1, 1, 10};
    static relief_lattice lattice;
    for (int i = 0; i < 2 * LENGTH(radii) * LENGTH(spacings); i++) {
        int headings = i % 2 ? 24 : 16;
        int turns[24] = {0};
        assert_ok(relief_lattice_generate(radii[i / 2 % LENGTH(radii)], spacings[i / 2 / LENGTH(radii)], headings,
                                          &lattice, &error));
        for (const relief_primitive *p = lattice.primitives; p < lattice.primitives + lattice.primitive_count; p++) {
            check_primitive(&lattice, p);
            turns[p->from] |= 1 << (p->to - p->from + headings + 2) % headings;
        }
        for (int heading = 0; heading < headings; heading++)
            assert_int_equal(turns[heading], 0x1F);
    }
}

TEST(a_broken_lattice_is_refused) {
    static relief_lattice lattice;
    assert_refused(relief_lattice_generate(RADIUS, 0.1, 20, &lattice, &error), "16 or 24");
    assert_refused(relief_lattice_generate(NAN, 0.1, 16, &lattice, &error), "turning radius");
    assert_ok(relief_lattice_generate(RADIUS, 0.1, 24, &lattice, &error));
    lattice.turning_radius = 5;
    assert_refused(relief_lattice_check(&lattice, &error), "tighter than 5 m");
    lattice.turning_radius = RADIUS;
    for (int i = 0; i < 5; i++)
        lattice.primitives[i] = lattice.primitives[2];
    assert_refused(relief_lattice_check(&lattice, &error), "no chain of primitives turns from heading 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_curves_have_their_lengths),
        cmocka_unit_test(a_goal_straight_ahead_needs_no_loop_at_any_yaw),
        cmocka_unit_test(no_detour_beats_the_shortest_curve),
        cmocka_unit_test(every_heading_turns_both_ways_at_any_radius_and_spacing),
        cmocka_unit_test(a_broken_lattice_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
