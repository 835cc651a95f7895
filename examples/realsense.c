/* Maps from a RealSense depth camera, or from a file that its SDK recorded, with no ROS in between. Frames, factory
 * intrinsics and the depth scale come from the SDK. The mount and the poses are yours: change MOUNT and robot_pose.
 * Usage: realsense [RECORDING.bag] */
#include <librealsense2/h/rs_pipeline.h>
#include <librealsense2/rs.h>
#include <relief/map.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_MS = 3000, FIRST_FRAME_TIMEOUT_MS = 15000 };

/* The camera's optical frame in the base frame: at the origin, level, and looking along x. */
static const double MOUNT[7] = {0, 0, 0, 0.5, -0.5, 0.5, -0.5};

/* The base in the odometry frame at `time`, in seconds on the SDK's clock. This robot stands still. Keep your own
 * odometry's recent poses, and answer with relief_pose_at. A frame that has no pose is skipped. */
static bool robot_pose(double time, relief_pose *pose) {
    *pose = (relief_pose){.time = time, .orientation = {0, 0, 0, 1}};
    return true;
}

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static rs2_error *sdk_error;
static relief_error error;

/* Call it after each call of the SDK. */
static void check_sdk(void) {
    if (sdk_error) fail(rs2_get_error_message(sdk_error));
}

static void check(relief_status status) {
    if (status != RELIEF_OK) fail(error.message);
}

/* In real time, playback would drop the frames that are not taken at once. */
static void play_every_frame(rs2_pipeline *pipeline, rs2_config *config) {
    rs2_pipeline_profile *profile = rs2_config_resolve(config, pipeline, &sdk_error);
    check_sdk();
    rs2_device *playback = rs2_pipeline_profile_get_device(profile, &sdk_error);
    check_sdk();
    rs2_playback_device_set_real_time(playback, false, &sdk_error);
    check_sdk();
    rs2_delete_device(playback);
    rs2_delete_pipeline_profile(profile);
}

/* `recording` is NULL for a live camera. */
static void start_depth(rs2_pipeline *pipeline, const char *recording) {
    rs2_config *config = rs2_create_config(&sdk_error);
    check_sdk();
    if (recording) {
        rs2_config_enable_device_from_file_repeat_option(config, recording, false, &sdk_error);
        check_sdk();
    }
    rs2_config_enable_stream(config, RS2_STREAM_DEPTH, -1, 0, 0, RS2_FORMAT_Z16, 0, &sdk_error);
    check_sdk();
    if (recording) play_every_frame(pipeline, config);
    rs2_pipeline_profile *profile = rs2_pipeline_start_with_config(pipeline, config, &sdk_error);
    check_sdk();
    rs2_delete_pipeline_profile(profile);
    rs2_delete_config(config);
}

/* NULL when the recording has ended, or the camera has gone quiet. */
static rs2_frame *next_depth(rs2_pipeline *pipeline, unsigned timeout_ms) {
    rs2_frame *set = NULL;
    bool arrived = rs2_pipeline_try_wait_for_frames(pipeline, &set, timeout_ms, &sdk_error);
    check_sdk();
    if (!arrived) return NULL;
    rs2_frame *depth = rs2_extract_frame(set, 0, &sdk_error);
    check_sdk();
    rs2_release_frame(set);
    return depth;
}

static relief_sensor_config describe_camera(const rs2_frame *depth) {
    const rs2_stream_profile *stream = rs2_get_frame_stream_profile(depth, &sdk_error);
    check_sdk();
    rs2_intrinsics lens;
    rs2_get_video_stream_intrinsics(stream, &lens, &sdk_error);
    check_sdk();

    relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
    memcpy(camera.mount, MOUNT, sizeof MOUNT);
    camera.width = lens.width;
    camera.height = lens.height;
    camera.intrinsics.fx = lens.fx;
    camera.intrinsics.fy = lens.fy;
    camera.intrinsics.cx = lens.ppx;
    camera.intrinsics.cy = lens.ppy;
    for (int i = 0; i < 5 && lens.model != RS2_DISTORTION_NONE; i++) {
        if (lens.coeffs[i] != 0 && lens.model != RS2_DISTORTION_BROWN_CONRADY)
            fail("Relief knows only the plain Brown-Conrady model of a lens, and this camera has another");
        camera.distortion[i] = lens.coeffs[i];
    }
    camera.depth_scale = rs2_depth_frame_get_units(depth, &sdk_error);
    check_sdk();
    return camera;
}

static void add_frame(relief_map *map, int sensor, const relief_sensor_config *camera, const rs2_frame *depth) {
    relief_depth_image image = {.width = camera->width, .height = camera->height, .format = RELIEF_DEPTH_U16};
    image.pixels = rs2_get_frame_data(depth, &sdk_error);
    check_sdk();
    image.row_bytes = (size_t)rs2_get_frame_stride_in_bytes(depth, &sdk_error);
    check_sdk();
    double milliseconds = rs2_get_frame_timestamp(depth, &sdk_error);
    check_sdk();
    relief_pose pose;
    if (!robot_pose(milliseconds / 1000, &pose)) return;
    check(relief_map_add_depth(map, sensor, &image, &pose, &error));

    relief_frame_report report;
    check(relief_map_report(map, &report, &error));
    relief_grid cost = relief_map_layer(map, RELIEF_LAYER_COST);
    int lethal = 0;
    for (int i = 0; i < cost.width * cost.height; i++)
        lethal += ((const uint8_t *)cost.values)[i] == RELIEF_COST_LETHAL;
    printf("%.3f s: %u readings, %u used, %d lethal cells\n", pose.time,
           report.returns - report.dropped[RELIEF_DROP_INVALID], report.used, lethal);
}

int main(int argc, char **argv) {
    rs2_context *context = rs2_create_context(RS2_API_VERSION, &sdk_error);
    check_sdk();
    rs2_pipeline *pipeline = rs2_create_pipeline(context, &sdk_error);
    check_sdk();
    const char *recording = argc > 1 ? argv[1] : NULL;
    start_depth(pipeline, recording);
    rs2_frame *depth = next_depth(pipeline, FIRST_FRAME_TIMEOUT_MS);
    if (!depth) fail("No depth image arrived");

    relief_map_config config = relief_map_default_config();
    relief_sensor_config camera = describe_camera(depth);
    printf("%d x %d, fx %g, fy %g, cx %g, cy %g, %g m a unit\n", camera.width, camera.height, camera.intrinsics.fx,
           camera.intrinsics.fy, camera.intrinsics.cx, camera.intrinsics.cy, camera.depth_scale);
    relief_map *map;
    int sensor;
    check(relief_map_create(&config, &map, &error));
    check(relief_map_add_sensor(map, &camera, &sensor, &error));

    for (; depth; depth = next_depth(pipeline, TIMEOUT_MS)) {
        add_frame(map, sensor, &camera, depth);
        rs2_release_frame(depth);
    }
    if (!recording) fail("The camera has stopped sending");

    relief_map_destroy(map);
    rs2_pipeline_stop(pipeline, &sdk_error);
    check_sdk();
    rs2_delete_pipeline(pipeline);
    rs2_delete_context(context);
    return 0;
}
