#include "sim/mover_detector.h"

#include "base/error.h"
#include "base/portable.h"

enum {
    MAX_CLUSTERS = 32,
    MIN_DETECTIONS = 6 /* With fewer, the estimate of the speed is mostly noise. */
};
#define MIN_HEIGHT 1.1     /* metres; above every rock of the courses, and below a person */
#define CLUSTER_RADIUS 1.0 /* metres; also the gate for matching a cluster to an object */
#define FORGET_AFTER 1.0   /* seconds without a detection */
#define MIN_SPEED 0.5      /* m/s; half of a slow walk */
#define PERSON_RADIUS 0.4  /* metres */

typedef struct cluster {
    double x;
    double y;
    int cells;
} cluster;

/* Adds a cell to the first cluster that is near it, or starts a new cluster. Returns the new number of clusters. */
static int add_to_clusters(cluster *clusters, int count, double x, double y) {
    int index = 0;
    while (index < count && hypot(clusters[index].x - x, clusters[index].y - y) > CLUSTER_RADIUS)
        index++;
    if (index == MAX_CLUSTERS) return count;
    cluster *found = &clusters[index];
    if (index == count) *found = (cluster){0};
    found->cells++;
    found->x += (x - found->x) / found->cells;
    found->y += (y - found->y) / found->cells;
    return max_int(count, index + 1);
}

static int find_clusters(relief_map *map, cluster *clusters) {
    relief_grid grid = relief_map_layer(map, RELIEF_LAYER_STEP);
    const float *steps = grid.values;
    const uint8_t *reasons = relief_map_layer(map, RELIEF_LAYER_REASON).values;
    if (!steps || !reasons) return 0;
    int count = 0;
    for (int i = 0; i < grid.width * grid.height; i++) {
        if (reasons[i] != RELIEF_REASON_OBSTACLE || !(steps[i] > MIN_HEIGHT)) continue;
        int column = i % grid.width;
        int row = i / grid.width;
        double x = grid.origin[0] + (column + 0.5) * grid.resolution;
        double y = grid.origin[1] + (row + 0.5) * grid.resolution;
        count = add_to_clusters(clusters, count, x, y);
    }
    return count;
}

/* Returns the object whose prediction is nearest to the cluster, or else a free slot, or else NULL. */
static sim_tracked_object *associate(sim_mover_detector *detector, const cluster *found, double time) {
    sim_tracked_object *chosen = NULL;
    sim_tracked_object *unused = NULL;
    double nearest = CLUSTER_RADIUS;
    for (sim_tracked_object *object = detector->objects; object < detector->objects + RELIEF_MAX_MOVERS; object++) {
        const relief_estimate *estimate = &object->estimate;
        double distance = hypot(estimate->x + estimate->vx * (time - estimate->time) - found->x,
                                estimate->y + estimate->vy * (time - estimate->time) - found->y);
        if (object->detections == 0) {
            unused = object;
        } else if (distance < nearest) {
            nearest = distance;
            chosen = object;
        }
    }
    return chosen ? chosen : unused;
}

static relief_status add_detection(sim_tracked_object *object, const cluster *found, const relief_vehicle_state *state,
                                   relief_error *error) {
    object->detections++;
    if (object->detections == 1) {
        relief_track_config config = relief_track_default_config();
        config.model = RELIEF_TRACK_EKF;
        config.sigma_range = 0.12;
        config.sigma_bearing = 0.025;
        config.sigma_speed = 1;
        config.process_noise = 0.2;
        config.gate = 0;
        relief_tracker_destroy(object->tracker);
        object->tracker = NULL;
        TRY(relief_tracker_create(&config, &object->tracker, error));
    }
    double dx = found->x - state->at.x;
    double dy = found->y - state->at.y;
    relief_reading reading = {state->time, hypot(dx, dy), atan2(dy, dx), state->at.x, state->at.y, 0};
    return relief_tracker_add(object->tracker, &reading, &object->estimate, error);
}

relief_status sim_detect_movers(sim_mover_detector *detector, relief_map *map, const relief_vehicle_state *state,
                                relief_error *error) {
    cluster clusters[MAX_CLUSTERS];
    int count = find_clusters(map, clusters);
    for (int i = 0; i < count; i++) {
        sim_tracked_object *object = associate(detector, &clusters[i], state->time);
        if (object) TRY(add_detection(object, &clusters[i], state, error));
    }
    detector->mover_count = 0;
    for (sim_tracked_object *object = detector->objects; object < detector->objects + RELIEF_MAX_MOVERS; object++) {
        const relief_estimate *estimate = &object->estimate;
        if (state->time - estimate->time > FORGET_AFTER) object->detections = 0;
        if (object->detections >= MIN_DETECTIONS && hypot(estimate->vx, estimate->vy) > MIN_SPEED)
            detector->movers[detector->mover_count++] =
                (relief_mover){estimate->time, estimate->x, estimate->y, estimate->vx, estimate->vy, PERSON_RADIUS};
    }
    return RELIEF_OK;
}

void sim_free_mover_detector(sim_mover_detector *detector) {
    for (int i = 0; i < RELIEF_MAX_MOVERS; i++)
        relief_tracker_destroy(detector->objects[i].tracker);
}
