/* Checks layers from pictures against rays that are cast in the true world. */
#include "painted_world.h"

static const area AHEAD = {1, -4, 6.2, 4};

/* The lidar goes all round the scene, so the map also holds what the camera cannot see. It ends at the origin. */
static void survey_scene(painted_robot *robot) {
    static const double corners[][2] = {{0, 0}, {0, 3.5}, {5.6, 3.5}, {5.6, -3.5}, {0, -3.5}, {0, 0}};
    enum { STEPS = 8 };
    for (int side = 0; side + 1 < LENGTH(corners); side++) {
        for (int step = 1; step <= STEPS; step++) {
            const double *from = corners[side];
            const double *to = corners[side + 1];
            double x = from[0] + (to[0] - from[0]) * step / STEPS;
            scan_along(robot, x, x, from[1] + (to[1] - from[1]) * step / STEPS, PLAIN);
        }
    }
}

static void paint(painted_robot *robot) {
    relief_picture picture = render_picture(robot);
    assert_ok(relief_map_add_picture(robot->map, PAINTER, &picture, &robot->frame.pose, &error));
}

typedef struct tally {
    int visible, painted_right; /* cells of open ground */
    int hidden, painted_hidden;
} tally;

static bool is_near_box(const sim_world *world, double x, double y) {
    for (const sim_box *box = world->boxes; box < world->boxes + world->box_count; box++)
        if (box->min[2] < 0 &&
            is_in((area){box->min[0] - 0.1, box->min[1] - 0.1, box->max[0] + 0.1, box->max[1] + 0.1}, x, y))
            return true;
    return false;
}

/* Metres by which a ray runs under the ground at its deepest. */
static double depth_under_ground(const sim_world *world, vector from, vector ray) {
    double deepest = 0;
    for (int step = 1; step < 100; step++) {
        vector at = plus(from, scaled(ray, 0.01 * step));
        deepest = fmax(deepest, sim_ground(world, at.x, at.y) - at.z);
    }
    return deepest;
}

/* It leaves out the sides of the view. A cell is hidden by a thing over 0.5 m before it, or by 4 cm of ground. */
static tally judge(painted_robot *robot) {
    const sim_world *world = &robot->drive.world;
    vector camera = plus(vector_from(robot->frame.pose.position), vector_of(0, 0, 1));
    tally t = {0};
    FOR_CELLS(AHEAD) {
        if (fabs(y) > 0.8 * x || is_near_box(world, x, y)) continue;
        if (byte_at(robot->map, RELIEF_LAYER_FILLED, x, y) == 255) continue;
        vector ray = minus(vector_of(x, y, sim_ground(world, x, y)), camera);
        double short_by = (1 - sim_cast(world, robot->time, camera, ray, 2)) * length_of(ray);
        float found = attribute_at(robot->map, "terrain", x, y);
        double sunk = depth_under_ground(world, camera, ray);
        bool is_visible = short_by < 0.05 && sunk == 0;
        bool is_hidden = short_by > 0.5 || sunk > 0.04;
        t.visible += is_visible;
        t.painted_right += is_visible && found == (float)class_of_ground(x, y);
        t.hidden += is_hidden;
        t.painted_hidden += is_hidden && !isnan(found);
    }
    return t;
}

TEST(a_picture_paints_open_ground_through_a_lens_that_distorts) {
    painted_robot *robot = new_robot((sim_world){.swell = 0.02});
    robot->rig.sensors[PAINTER].config.distortion[0] = 0.15f;
    survey_scene(start_robot(robot));
    assert_between(byte_at(robot->map, RELIEF_LAYER_COST, 4, 1.7), 0, 100);
    paint(robot);
    tally t = judge(robot);
    assert_between(t.painted_right, 0.96 * t.visible, t.visible);
    assert_between(t.visible, 2000, 4000);
    assert_int_equal(byte_at(robot->map, RELIEF_LAYER_COST, 4, 1.7), RELIEF_COST_LETHAL);
    assert_near(share_of_class(robot->map, (area){-5, -5, 0, 5}, ROAD), 0, 0);
    free_robot(robot);
}

TEST(a_picture_does_not_paint_what_is_hidden) {
    sim_world world = {0};
    sim_add_box(&world, 2.5, 1.2, 0.4, 0.6, -1, 0.5);
    sim_add_box(&world, 2, -0.1, 0.06, 0.06, -1, 1.5);
    sim_add_box(&world, 2.2, -1.1, 0.2, 0.8, 0.5, 0.7);
    painted_robot *robot = start_robot(new_robot(world));
    survey_scene(robot);
    paint(robot);
    tally t = judge(robot);
    assert_between(t.hidden, 400, 2000);
    assert_between(t.painted_hidden, 0, 0.01 * t.hidden);
    assert_between(t.painted_right, 0.6 * t.visible, t.visible);
    assert_between(share_of_class(robot->map, (area){2.3, 0.9, 2.7, 1.5}, THING), 0.6, 1);
    free_robot(robot);
}

TEST(a_hill_hides_the_ground_behind_it) {
    painted_robot *robot = start_robot(new_robot((sim_world){.mound = {{2.8, 0}, {1.3, 2}, 0.5}}));
    survey_scene(robot);
    paint(robot);
    tally t = judge(robot);
    assert_between(t.hidden, 300, 2000);
    assert_between(t.painted_hidden, 0, 0.01 * t.hidden);
    assert_between(t.painted_right, 0.9 * t.visible, t.visible);
    free_robot(robot);
}

TEST(the_robots_body_hides_the_ground_too) {
    painted_robot *robot = new_robot((sim_world){0});
    relief_robot *body = &robot->rig.config.robot;
    body->body[body->body_count++] = (relief_box){{-0.1f, -0.1f, 0.9f}, {0.1f, 0.1f, 1.1f}};
    body->body[body->body_count++] = (relief_box){{0.4f, 0, 0}, {0.5f, 0.5f, 0.85f}};
    survey_scene(start_robot(robot));
    paint(robot);
    assert_near(share_of_class(robot->map, (area){2, 0.1, 3.2, 0.9}, ROAD), 0, 0);
    assert_between(share_of_class(robot->map, (area){2, -0.9, 3.2, -0.1}, ROAD), 0.95, 1);
    assert_between(share_of_class(robot->map, (area){3.5, 0.1, 5, 0.9}, ROAD), 0.95, 1);
    free_robot(robot);
}

TEST(a_picture_that_cannot_be_placed_paints_nothing) {
    painted_robot *robot = start_robot(new_robot((sim_world){0}));
    robot->frame.pose = pose_on_ground(robot, 0, 0);
    paint(robot);
    scan_along(robot, -1, 0, 0, PLAIN);
    relief_picture picture = render_picture(robot);
    relief_pose elsewhere = pose_on_ground(robot, -3, 0);
    assert_ok(relief_map_add_picture(robot->map, PAINTER, &picture, &elsewhere, &error));
    elsewhere.position[0] = 1e8;
    elsewhere.time = 1e9;
    assert_ok(relief_map_add_picture(robot->map, PAINTER, &picture, &elsewhere, &error));
    assert_near(share_of_class(robot->map, AHEAD, ROAD), 0, 0);

    const relief_pose *pose = &robot->frame.pose;
    assert_refused(relief_map_add_picture(robot->map, SCANNER, &picture, pose, &error), "not a camera");
    picture.row_bytes = PICTURE_WIDTH;
    assert_refused(relief_map_add_picture(robot->map, PAINTER, &picture, pose, &error), "too short");
    picture.width--;
    assert_refused(relief_map_add_picture(robot->map, PAINTER, &picture, pose, &error), "319 x 200");
    picture.attribute = TINT;
    assert_refused(relief_map_add_picture(robot->map, PAINTER, &picture, pose, &error), "takes colours");
    picture.attribute = 3;
    assert_refused(relief_map_add_picture(robot->map, PAINTER, &picture, pose, &error), "no such attribute");
    free_robot(robot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_paints_open_ground_through_a_lens_that_distorts),
        cmocka_unit_test(a_picture_does_not_paint_what_is_hidden),
        cmocka_unit_test(a_hill_hides_the_ground_behind_it),
        cmocka_unit_test(the_robots_body_hides_the_ground_too),
        cmocka_unit_test(a_picture_that_cannot_be_placed_paints_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
