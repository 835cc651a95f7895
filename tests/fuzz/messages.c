/* Reads the input as one ROS message. Its first byte picks the type and the serialisation. */
#include "attributes.h"
#include "base/portable.h"
#include "fuzz.h"
#include "ros/discovery/topic_cache.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const types[] = {
        "sensor_msgs/PointCloud2",     "livox_ros_driver/CustomMsg", "sensor_msgs/Image",
        "sensor_msgs/CompressedImage", "sensor_msgs/CameraInfo",     "tf2_msgs/TFMessage",
        "nav_msgs/Odometry",           "geometry_msgs/PoseStamped",  "point_cloud_interfaces/CompressedPointCloud2"};
    bytes message = bytes_of(data, size);
    int choice = take_u8(&message);
    topic_cache cache = {0};
    if (relief_topics_add(&cache, "/compressedDepth", types[choice / 2 % LENGTH(types)],
                          choice % 2 ? WIRE_CDR : WIRE_ROS1, NULL))
        abort();
    if (relief_topics_receive(&cache, 0, message, NULL) == RELIEF_OK) {
        const cached_topic *topic = topic_at(&cache, 0);
        relief_sensor_config camera = {.width = 4, .height = 3};
        relief_apply_camera_info(&topic->camera, size % 2, &camera, NULL);
        relief_pose pose;
        for (int i = 1; i < tf_frame_count(&cache.tree); i++)
            relief_tf_lookup(&cache.tree, i, i - 1, 100, TF_AT_TIME, &pose);
    }
    const cached_topic *cached = topic_at(&cache, 0);
    for (int attribute = 0; attribute < FUZZED_ATTRIBUTES.count && is_range_kind(cached->kind); attribute++) {
        message_reader reader = message_reader_of(message, cached->format);
        cache.sample.request = (field_request){&FUZZED_ATTRIBUTES, 1u << attribute};
        relief_decode_range(cached->kind, &reader, &cache.scratch, &cache.sample, NULL);
    }
    relief_topics_free(&cache);
    return 0;
}
