#include "sim/course.h"

#include "base/random.h"

enum { ZONES = 4, LIDAR_POINTS = 20000, CAMERA_WIDTH = 96, CAMERA_HEIGHT = 72 };
#define FIRST_ZONE 12.0    /* metres from the start to its centre; each zone holds one kind of hazard */
#define ZONE_LENGTH 11.0   /* metres */
#define BODY_PADDING 0.05f /* metres around the footprint in which returns are ignored */
#define EXPECTED_SPEED 1.8 /* m/s; the walker's start is timed for a rover at this speed */
#define BURIED_DEPTH 3     /* metres; boxes reach this far down, so that no gap opens under them on a slope */

typedef struct builder {
    sim_course *course;
    uint64_t key;
    uint32_t draws;
} builder;

/* C does not fix the order in which arguments are evaluated. So never draw twice in the arguments of one call. */
static double draw(builder *b, double low, double high) {
    return low + (high - low) * random_uniform(b->key, b->draws++);
}

static double draw_with_random_sign(builder *b, double low, double high) {
    double magnitude = draw(b, low, high);
    return draw(b, -1, 1) < 0 ? -magnitude : magnitude;
}

static sim_box *add_feature(builder *b, sim_feature feature, double x, double y, double length, double width,
                            double height) {
    sim_world *world = &b->course->drive.world;
    b->course->features[world->box_count] = feature;
    double bottom = feature == SIM_DITCH ? height : -BURIED_DEPTH;
    sim_box *box = sim_add_box(world, x, y, length, width, bottom, fmax(height, 0));
    box->is_pit = feature == SIM_DITCH;
    return box;
}

static void add_rock(builder *b, sim_feature feature, double x, double x_spread, double y_spread) {
    double x_offset = draw(b, -x_spread, x_spread);
    double y = draw(b, -y_spread, y_spread);
    double length = draw(b, 0.3, 1);
    double width = draw(b, 0.3, 1);
    double height = feature == SIM_ROCK ? draw(b, 0.3, 0.8) : draw(b, 0.05, 0.1);
    add_feature(b, feature, x + x_offset, y, length, width, height);
}

/* The first rock blocks the straight line. */
static void add_rocks(builder *b, double x) {
    add_rock(b, SIM_ROCK, x, 2, 0.4);
    for (int i = 0; i < 7; i++)
        add_rock(b, SIM_ROCK, x, 4, 7);
    for (int i = 0; i < 4; i++)
        add_rock(b, SIM_STONE, x, 4, 4);
    add_feature(b, SIM_POST, x, draw_with_random_sign(b, 2, 5), 0.25, 0.25, 2);
}

static void add_ditch(builder *b, double x) {
    double y = draw(b, -2, 2);
    double length = draw(b, 1, 1.8);
    double width = draw(b, 6, 10);
    add_feature(b, SIM_DITCH, x, y, length, width, -draw(b, 0.7, 1));
}

/* The straight line crosses the mound's side at a slope of about 20 to 37 degrees. The gentler slopes are not lethal in
 * the map, so the planner and the controller must avoid them by their side-slope limits. */
static void add_mound(builder *b, double x) {
    sim_world *world = &b->course->drive.world;
    world->mound.centre[0] = x;
    world->mound.centre[1] = draw_with_random_sign(b, 2.2, 3);
    world->mound.radii[0] = 6;
    world->mound.radii[1] = 4.5;
    double gradient = draw(b, 0.4, 0.75) - copysign(1, world->mound.centre[1]) * world->grade[1];
    world->mound.height = gradient * world->mound.radii[1] / SIM_MOUND_STEEPNESS;
}

/* The walker is timed to collide with a rover that holds its course and speed. */
static void add_walker(builder *b, double x) {
    double y = draw_with_random_sign(b, 5.5, 7);
    double speed = draw(b, 1, 1.5);
    b->course->walker.box = add_feature(b, SIM_WALKER, x, y, 0.45, 0.45, 1.75);
    b->course->walker.speed = -copysign(speed, y);
    b->course->walker.trigger_x = x - EXPECTED_SPEED * fabs(y) / speed + draw(b, -1.5, 0.5);
}

static void add_hazards(builder *b) {
    void (*const zones[ZONES])(builder *, double) = {add_mound, add_rocks, add_ditch, add_walker};
    sim_world *world = &b->course->drive.world;
    world->grade[0] = draw(b, -0.06, 0.06);
    world->grade[1] = draw(b, -0.14, 0.14);
    world->swell = draw(b, 0.05, 0.15);
    /* Shuffle the zones (Fisher and Yates). */
    int order[ZONES] = {0};
    for (int i = 0; i < ZONES; i++) {
        int other = (int)draw(b, 0, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    /* The mound comes first, because the heights of the boxes are measured from the ground. */
    for (int i = 0; i < ZONES; i++)
        zones[i](b, FIRST_ZONE + ZONE_LENGTH * order[i]);
    b->course->goal.y = draw(b, -1, 1);
    b->course->goal.yaw = draw(b, -0.4, 0.4);
}

/* The rover has a lidar on a mast. A small camera looks down at the ground that is too near for the lidar. */
static void add_sensors(sim_drive *drive, const double footprint[2]) {
    relief_robot *robot = &drive->rig.config.robot;
    robot->footprint[0] = (float)footprint[0];
    robot->footprint[1] = (float)footprint[1];
    robot->base_height = 0;
    /* No ray passes through the body, so dust that is mapped there would stay and stop the rover for ever. */
    float half_length = robot->footprint[0] / 2 + BODY_PADDING;
    float half_width = robot->footprint[1] / 2 + BODY_PADDING;
    robot->body[robot->body_count++] =
        (relief_box){{-half_length, -half_width, 0.15f}, {half_length, half_width, 1.8f}};
    int lidar = sim_add_lidar(drive, LIDAR_POINTS);
    drive->rig.sensors[lidar].config.mount[2] = 1.5;
    int camera = sim_add_camera(drive, CAMERA_WIDTH, CAMERA_HEIGHT, 0);
    double *mount = drive->rig.sensors[camera].config.mount;
    store_vector(vector_of(footprint[0] / 2, 0, 0.5 + footprint[1] / 2), mount);
    store_rotation(composed(rotation_exp(vector_of(0, 40 * DEGREE, 0)), rotation_from(mount + 3)), mount + 3);
}

void sim_make_course(sim_course_kind kind, uint64_t seed, const double footprint[2], sim_course *course) {
    *course = (sim_course){.drive = sim_default_drive(), .goal = {.x = FIRST_ZONE + ZONES * ZONE_LENGTH}};
    builder b = {course, random_key(seed, 0), 0};
    sim_drive *drive = &course->drive;
    drive->seed = seed;
    drive->odometry.drift = draw(&b, -0.01, 0.01);
    add_sensors(drive, footprint);
    for (int i = 0; i < LENGTH(drive->odometry.jumps); i++) {
        double *by = drive->odometry.jumps[i].by;
        drive->odometry.jumps[i].time = draw(&b, 2 + 7 * i, 8 + 7 * i);
        by[2] = draw_with_random_sign(&b, 0.05, 0.25);
        if (kind == SIM_HAZARDS) {
            by[0] = draw(&b, -0.05, 0.05);
            by[1] = draw(&b, -0.05, 0.05);
        }
    }
    if (kind == SIM_HAZARDS) add_hazards(&b);
}

void sim_advance_course(sim_course *course, double rover_x, double seconds) {
    sim_box *box = course->walker.box;
    if (!box || rover_x < course->walker.trigger_x) return;
    course->walker.trigger_x = -INFINITY;
    relief_placement from = sim_box_centre(box, 0);
    double step = course->walker.speed * seconds;
    double rise =
        sim_ground(&course->drive.world, from.x, from.y + step) - sim_ground(&course->drive.world, from.x, from.y);
    box->min[1] += step;
    box->max[1] += step;
    box->min[2] += rise;
    box->max[2] += rise;
}
