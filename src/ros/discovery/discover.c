/* Runs the steps of rig discovery in order, and checks their result. */
#include "ros/discovery/discover.h"

#include "formats/rig/layer_sources.h"
#include "ros/discovery/calibration.h"
#include "ros/discovery/lidar_poses.h"
#include "ros/discovery/mounts.h"
#include "ros/discovery/pose_source.h"
#include "ros/discovery/sensor_topics.h"
#include "ros/tf/names.h"

/* Finds the sensor's topic in the cache, and calibrates a camera. */
static relief_status resolve_topic(const topic_cache *cache, discovered_rig *rig, int sensor, relief_error *error) {
    const sensor_source *source = &rig->file.sensors[sensor];
    relief_sensor_config *config = &rig->file.rig.sensors[sensor].config;
    discovered_sensor *found = &rig->sensors[sensor];
    if (!*source->topic) return FAIL(error, RELIEF_NO_RESULT, "it has no topic");
    found->topic = relief_topics_find(cache, source->topic);
    if (found->topic != NO_TOPIC && *topic_at(cache, found->topic)->unreadable)
        return REFUSE(error, "%s", topic_at(cache, found->topic)->unreadable);
    if (found->topic == NO_TOPIC || !topic_at(cache, found->topic)->has_message)
        return FAIL(error, RELIEF_NO_RESULT, "no valid message was received on it");

    const cached_topic *topic = topic_at(cache, found->topic);
    if (config->type == RELIEF_SENSOR_LIDAR)
        return is_lidar_kind(topic->kind) ? RELIEF_OK : REFUSE(error, "it does not carry clouds");
    if (config->type == RELIEF_SENSOR_IMAGE && !topic->is_picture)
        return REFUSE(error, "it does not carry images, or is not named as the sensor's topic in the list of sensors");
    if (!is_camera_kind(topic->kind)) return REFUSE(error, "it does not carry depth images");
    return relief_calibrate_camera(cache, topic, source->camera_info, config, &found->distortion, error);
}

/* SLAM publishes each scan again in a world frame, and all scans together as its map. Neither is a sensor. */
static relief_status reject_slam_output(const topic_cache *cache, discovered_rig *rig, int sensor,
                                        relief_error *error) {
    const discovered_sensor *found = &rig->sensors[sensor];
    if (!found->is_automatic || !found->is_in_world || rig_sensor_count(rig) == 1) return RELIEF_OK;
    bool has_raw_lidar = false;
    for (int i = 0; i < rig_sensor_count(rig); i++)
        has_raw_lidar |= rig->file.rig.sensors[i].config.type == RELIEF_SENSOR_LIDAR && !rig->sensors[i].is_in_world;
    const cached_topic *topic = topic_at(cache, found->topic);
    if (!has_raw_lidar && !name_contains(topic->name, "map")) return RELIEF_OK;
    return REFUSE(error, "it is in the frame \"%s\", and seems made from other sensors; ros.topics overrides this",
                  topic->header.frame);
}

static relief_status check_settings(const topic_cache *cache, discovered_rig *rig, int sensor, relief_error *error) {
    (void)cache;
    TRY(relief_rig_check_request(&rig->file, sensor, error));
    return relief_sensor_check_config(&rig->file.rig.sensors[sensor].config, error);
}

static void swap_bytes(void *first, void *second, size_t count) {
    for (char *a = first, *b = second; count > 0; count--) {
        char kept = a[count - 1];
        a[count - 1] = b[count - 1];
        b[count - 1] = kept;
    }
}

static void swap_sensors(discovered_rig *rig, int a, int b) {
    swap_bytes(&rig->file.rig.sensors[a], &rig->file.rig.sensors[b], sizeof *rig->file.rig.sensors);
    swap_bytes(&rig->file.sensors[a], &rig->file.sensors[b], sizeof *rig->file.sensors);
    swap_bytes(&rig->sensors[a], &rig->sensors[b], sizeof *rig->sensors);
}

/* Moves the sensors of type image to the end, and returns their number. The rest of the rig is found without them. */
static int move_pictures_last(discovered_rig *rig) {
    int moved = 0;
    for (int sensor = rig_sensor_count(rig) - 1; sensor >= rig->active_sensors; sensor--) {
        if (!is_picture_sensor(rig, sensor)) continue;
        moved++;
        for (int i = sensor; i < rig_sensor_count(rig) - moved; i++)
            swap_sensors(rig, i, i + 1);
    }
    return moved;
}

/* The entries past the count move too, since sensors of type image may wait there. */
static void remove_sensor(discovered_rig *rig, int sensor) {
    rig->file.rig.sensor_count--;
    for (int i = sensor; i < RELIEF_MAX_SENSORS - 1; i++) {
        rig->file.rig.sensors[i] = rig->file.rig.sensors[i + 1];
        rig->file.sensors[i] = rig->file.sensors[i + 1];
        rig->sensors[i] = rig->sensors[i + 1];
    }
}

typedef relief_status sensor_step(const topic_cache *cache, discovered_rig *rig, int sensor, relief_error *error);

/* A sensor that fails the step is left out with a note, unless the user asked for it or it is the last one. */
static relief_status for_each_sensor(sensor_step *step, const topic_cache *cache, discovered_rig *rig,
                                     relief_error *error) {
    for (int i = rig_sensor_count(rig) - 1; i >= rig->active_sensors; i--) {
        relief_error cause;
        relief_status status = step(cache, rig, i, &cause);
        if (status == RELIEF_OK) continue;
        const char *topic = rig->file.sensors[i].topic;
        if (!rig->sensors[i].is_automatic || rig_sensor_count(rig) == 1)
            return FAIL(error, status, "sensor %s%s%s: %s", rig->file.rig.sensors[i].name, *topic ? " on " : "", topic,
                        cause.message);
        note_left_out(rig, topic, cause.message);
        remove_sensor(rig, i);
        if (status == RELIEF_NO_RESULT) rig->is_complete = false;
    }
    return RELIEF_OK;
}

static bool may_be_one_sensor(const topic_cache *cache, const discovered_sensor *a, const discovered_sensor *b) {
    const cached_topic *topic_a = topic_at(cache, a->topic);
    const cached_topic *topic_b = topic_at(cache, b->topic);
    if (!a->is_automatic || !b->is_automatic) return false;
    if (is_lidar_kind(topic_a->kind) != is_lidar_kind(topic_b->kind)) return false;
    return a->is_transformed || b->is_transformed || same_name(topic_a->header.frame, topic_b->header.frame);
}

static void append_to_list(relief_error *list, const char *separator, const char *item) {
    relief_error_append(list, "%s%s", *list->message ? separator : "", item);
}

/* A raw and a filtered cloud of one lidar would count its returns twice. Only the user knows which one is wanted. */
static relief_status refuse_duplicates(const topic_cache *cache, const discovered_rig *rig, relief_error *error) {
    relief_error duplicates = {""};
    relief_error suggestion = {""};
    for (int i = 0; i < rig_sensor_count(rig); i++) {
        const char *topic = rig->file.sensors[i].topic;
        bool has_duplicate = false;
        bool has_earlier_duplicate = false;
        for (int k = 0; k < rig_sensor_count(rig); k++) {
            if (k == i) continue;
            if (rig->sensors[k].topic == rig->sensors[i].topic)
                return REFUSE(error, "two sensors have the topic %s", topic);
            if (!may_be_one_sensor(cache, &rig->sensors[i], &rig->sensors[k])) continue;
            has_duplicate = true;
            has_earlier_duplicate |= k < i;
        }
        if (has_duplicate) append_to_list(&duplicates, ", ", topic);
        if (!has_earlier_duplicate) append_to_list(&suggestion, ",", topic);
    }
    if (!*duplicates.message) return RELIEF_OK;
    return REFUSE(error, "these topics may come from one sensor: %s. List those to map, as with --set ros.topics=%s",
                  duplicates.message, suggestion.message);
}

/* They were asked for by name, so none is ever left out. */
static relief_status add_pictures(const topic_cache *cache, discovered_rig *rig, int count, relief_error *error) {
    int active_sensors = rig->active_sensors;
    rig->active_sensors = rig_sensor_count(rig);
    rig->file.rig.sensor_count += count;
    relief_status status = for_each_sensor(resolve_topic, cache, rig, error);
    if (status == RELIEF_OK) status = for_each_sensor(relief_find_mount, cache, rig, error);
    if (status == RELIEF_OK) status = for_each_sensor(check_settings, cache, rig, error);
    rig->active_sensors = active_sensors;
    return status;
}

/* `options` is NULL when sensors are added to a rig that is being mapped. */
static relief_status run_steps(const topic_cache *cache, const relief_recording_options *options, discovered_rig *rig,
                               relief_error *error) {
    rig->is_complete = true;
    *rig->notes.text = '\0';
    TRY(relief_choose_sensor_topics(cache, rig, error));
    /* A setting may name a sensor that has not published yet, so its absence is not final. */
    if (options) TRY(relief_rig_apply_to_sensors(&rig->file, options, RELIEF_NO_RESULT, error));
    int pictures = move_pictures_last(rig);
    rig->file.rig.sensor_count -= pictures;
    TRY(for_each_sensor(resolve_topic, cache, rig, error));
    if (options) TRY(relief_choose_pose_source(cache, options, rig, error));
    TRY(for_each_sensor(relief_find_mount, cache, rig, error));
    TRY(for_each_sensor(reject_slam_output, cache, rig, error));
    TRY(for_each_sensor(check_settings, cache, rig, error));
    TRY(add_pictures(cache, rig, pictures, error));
    TRY(refuse_duplicates(cache, rig, error));
    return rig->uses_scans ? relief_choose_lidar_and_imu(cache, rig, error) : RELIEF_OK;
}

relief_status relief_discover_rig(const topic_cache *cache, const rig_file *given,
                                  const relief_recording_options *options, discovered_rig *rig, relief_error *error) {
    *rig = (discovered_rig){.file = *given, .pose_topic = NO_TOPIC, .imu_topic = NO_TOPIC};
    return run_steps(cache, options, rig, error);
}

relief_status relief_discover_new_sensors(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    rig->active_sensors = rig_sensor_count(rig);
    /* A user who named the topics wants no others. */
    if (!rig->sensors[0].is_automatic) return RELIEF_OK;
    return run_steps(cache, NULL, rig, error);
}
