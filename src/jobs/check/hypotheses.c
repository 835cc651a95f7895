/* The usual mistakes in poses and rigs. To teach the check another, give it a row here. */
#include "jobs/check/hypotheses.h"

#include <stdio.h>

#define FOOT 0.3048 /* metres */

/* A third of a turn about a diagonal swaps the three axes. This is each part of its rotation vector: 2 pi / sqrt(27).
 */
#define AXIS_SWAP 1.2091995761561452

/* Usual depth scales differ by a quarter or more. One within this share of the given scale is the given one. */
#define SAME_SCALE_TOLERANCE 0.1

/* A share of the image's side. A real lens has its principal point well within this of the centre. */
#define MAX_PRINCIPAL_POINT_OFFSET 0.08

static const struct {
    hypothesis_kind kind;
    pose_correction correction;
    const char *advice;
} pose_mistakes[] = {
    {WRONG_POSES,
     {.quaternion_shift = 1},
     "the poses' quaternions have w first: give qx qy qz qw, or name the columns"},
    {WRONG_POSES,
     {.quaternion_shift = 3},
     "the poses' quaternions have w last, but were read with w first: reorder them"},
    {WRONG_WORLD_AXES, {.world_turn = {M_PI, 0, 0}}, "the poses' z points down, as in NED: turn them so that z is up"},
    {WRONG_WORLD_AXES, {.world_turn = {M_PI_2, 0, 0}}, "the poses' y points up: turn them so that z is up"},
    {WRONG_WORLD_AXES, {.world_turn = {-M_PI_2, 0, 0}}, "the poses' y points down: turn them so that z is up"},
    {WRONG_POSES,
     {.world_turn = {M_PI, 0, 0}, .turns_base = true},
     "z points down in the poses' world and base, as in NED: turn both so that z is up"},
    {WRONG_POSES,
     {.world_turn = {AXIS_SWAP, -AXIS_SWAP, -AXIS_SWAP}, .turns_base = true},
     "y points up in the poses' world and base: turn both so that z is up and the base's x is forward"},
    {WRONG_POSES,
     {.world_turn = {-AXIS_SWAP, AXIS_SWAP, -AXIS_SWAP}, .turns_base = true},
     "the poses have a camera's optical axes, with y down: turn them so that z is up and the base's x is forward"},
    {WRONG_POSES,
     {.inverts_pose = true},
     "the poses are inverted: give the base in the world, not the world in the base"},
    {WRONG_POSES, {.inverts_orientation = true}, "the poses' orientations are inverted: negate qx, qy and qz"},
    {WRONG_POSES, {.unit = FOOT}, "the poses are in feet: multiply their positions by 0.3048"},
};

/* Metres a unit: millimetres, a RealSense D405's, TUM's, an L515's, KITTI's and centimetres. */
static const double usual_depth_scales[] = {0.001, 0.0001, 0.0002, 0.00025, 1.0 / 256, 0.01};

enum { MOUNT_MISTAKES = 8, INTRINSICS_MISTAKES = 2 };
_Static_assert(1 + LENGTH(pose_mistakes) + MOUNT_MISTAKES + LENGTH(usual_depth_scales) + INTRINSICS_MISTAKES <=
                   MAX_HYPOTHESES,
               "raise MAX_HYPOTHESES");

static rotation shifted_quaternion(const double xyzw[4], int shift) {
    double shifted[4];
    for (int i = 0; i < 4; i++)
        shifted[i] = xyzw[(i + shift) % 4];
    return rotation_from(shifted);
}

affine relief_hypothesis_base(const hypothesis *reading, const relief_pose *pose) {
    const pose_correction *correction = &reading->poses;
    rotation orientation = shifted_quaternion(pose->orientation, correction->quaternion_shift);
    if (correction->inverts_orientation) orientation = inverse_of(orientation);
    affine base = affine_of(orientation, scaled(vector_from(pose->position), correction->unit ? correction->unit : 1));
    if (correction->inverts_pose) base = affine_inverse(base);
    affine turn = affine_of(rotation_exp(correction->world_turn), vector_of(0, 0, 0));
    if (correction->turns_base) base = affine_composed(base, affine_inverse(turn));
    return affine_composed(turn, base);
}

/* Adds a copy of the hypothesis AS_GIVEN, for the caller to change. */
static hypothesis *add(hypothesis_list *list, hypothesis_kind kind, const char *advice) {
    hypothesis *added = &list->items[list->count++];
    *added = list->items[0];
    added->kind = kind;
    snprintf(added->advice, sizeof added->advice, "%s", advice);
    return added;
}

static void add_mount(hypothesis_list *list, const char *cause, rotation turn, vector origin) {
    hypothesis *added = add(list, WRONG_MOUNT, "");
    added->sensor_to_base = affine_of(turn, origin);
    const double numbers[7] = {origin.x, origin.y, origin.z, turn.axis.x, turn.axis.y, turn.axis.z, turn.w};
    double shown[7];
    for (int i = 0; i < 7; i++)
        shown[i] = round(numbers[i] * 1e4) / 1e4 + 0.0; /* adding zero turns -0 into 0 */
    snprintf(added->advice, sizeof added->advice, "%s: set its mount to [%g, %g, %g, %g, %g, %g, %g]", cause, shown[0],
             shown[1], shown[2], shown[3], shown[4], shown[5], shown[6]);
}

static void add_mounts(hypothesis_list *list, const relief_sensor_config *sensor) {
    const rotation optical_in_body = {{-0.5, 0.5, -0.5}, 0.5};
    vector origin = vector_from(sensor->mount);
    rotation turn = rotation_from(sensor->mount + 3);
    vector forward = unit_axis(sensor->type == RELIEF_SENSOR_DEPTH ? 2 : 0);
    add_mount(list, "its mount is of a frame that is not optical", composed(turn, optical_in_body), origin);
    add_mount(list, "its mount turns to optical axes once too often", composed(turn, inverse_of(optical_in_body)),
              origin);
    add_mount(list, "its mount's quaternion has w first", shifted_quaternion(sensor->mount + 3, 1), origin);
    add_mount(list, "its mount is inverted", inverse_of(turn), rotated(inverse_of(turn), scaled(origin, -1)));
    add_mount(list, "its mount is upside down", composed(turn, rotation_exp(scaled(forward, M_PI))), origin);
    for (int quarters = 1; quarters < 4; quarters++)
        add_mount(list, "it faces another way than its mount says",
                  composed(rotation_exp(vector_of(0, 0, quarters * M_PI_2)), turn), origin);
}

static void add_depth_scales(hypothesis_list *list, const relief_sensor_config *camera) {
    for (int i = 0; i < LENGTH(usual_depth_scales); i++) {
        double factor = usual_depth_scales[i] / camera->depth_scale;
        if (fabs(factor - 1) < SAME_SCALE_TOLERANCE) continue;
        hypothesis *added = add(list, WRONG_DEPTH_SCALE, "");
        affine stretch = {.x = {factor, 0, 0}, .y = {0, factor, 0}, .z = {0, 0, factor}};
        added->sensor_to_base = affine_composed(added->sensor_to_base, stretch);
        added->depth_scale = usual_depth_scales[i];
        snprintf(added->advice, sizeof added->advice, "its depth_scale of %g is wrong: set it to %g",
                 (double)camera->depth_scale, usual_depth_scales[i]);
    }
}

/* The principal point moves to the image's centre, and the focal lengths are multiplied by `zoom_x` and `zoom_y`. */
static void add_centred_intrinsics(hypothesis_list *list, const relief_sensor_config *camera, double zoom_x,
                                   double zoom_y) {
    double fx = camera->intrinsics.fx * zoom_x;
    double fy = camera->intrinsics.fy * zoom_y;
    double cx = (camera->width - 1) / 2.0;
    double cy = (camera->height - 1) / 2.0;
    affine shear = {.x = {1 / zoom_x, 0, 0},
                    .y = {0, 1 / zoom_y, 0},
                    .z = {(camera->intrinsics.cx - cx) / fx, (camera->intrinsics.cy - cy) / fy, 1}};
    hypothesis *added = add(list, WRONG_INTRINSICS, "");
    added->sensor_to_base = affine_composed(added->sensor_to_base, shear);
    snprintf(added->advice, sizeof added->advice,
             "its intrinsics are of another image size: give those for %d x %d, near fx %.4g, fy %.4g, cx %g, cy %g",
             camera->width, camera->height, fx, fy, cx, cy);
}

/* The principal point tells the size that the intrinsics were made for. A camera changes to another shape of image by
 * stretching it, or by cutting off its sides. */
static void add_intrinsics(hypothesis_list *list, const relief_sensor_config *camera) {
    double centre_x = (camera->intrinsics.cx + 0.5) / camera->width;
    double centre_y = (camera->intrinsics.cy + 0.5) / camera->height;
    bool is_centred = fmax(fabs(centre_x - 0.5), fabs(centre_y - 0.5)) < MAX_PRINCIPAL_POINT_OFFSET;
    if (is_centred || centre_x <= 0 || centre_y <= 0) return;
    add_centred_intrinsics(list, camera, 0.5 / centre_y, 0.5 / centre_y);
    if (fabs(centre_x / centre_y - 1) > SAME_SCALE_TOLERANCE)
        add_centred_intrinsics(list, camera, 0.5 / centre_x, 0.5 / centre_y);
}

void relief_list_hypotheses(const relief_sensor_config *sensor, const relief_frame *frame, hypothesis_list *list) {
    affine mount = affine_of(rotation_from(sensor->mount + 3), vector_from(sensor->mount));
    list->items[0] = (hypothesis){.kind = AS_GIVEN, .sensor_to_base = mount};
    list->count = 1;
    for (int i = 0; i < LENGTH(pose_mistakes); i++)
        add(list, pose_mistakes[i].kind, pose_mistakes[i].advice)->poses = pose_mistakes[i].correction;
    add_mounts(list, sensor);
    if (!frame->image.pixels) return;
    if (frame->image.format == RELIEF_DEPTH_U16) add_depth_scales(list, sensor);
    add_intrinsics(list, sensor);
}
