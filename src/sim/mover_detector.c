#include "sim/mover_detector.h"

#include "base/error.h"
#include "base/portable.h"

enum { MOST_CLUSTERS = 32, SURE_SIGHTINGS = 6 };
#define TALL 1.1           /* metres */
#define CLUSTER_RADIUS 1.0 /* metres; also how far a target may be from where it was expected */
#define FORGET_AFTER 1.0   /* seconds */
#define WALKING 0.5        /* metres a second */
#define PERSON_RADIUS 0.4  /* metres */

typedef struct cluster {
    double x, y;
    int cells;
} cluster;

static int find_clusters(relief_map *map, cluster *clusters) {
    relief_grid steps = relief_map_layer(map, RELIEF_LAYER_STEP), reasons = relief_map_layer(map, RELIEF_LAYER_REASON);
    int count = 0;
    for (int i = 0; steps.values && reasons.values && i < steps.width * steps.height; i++) {
        if (((const uint8_t *)reasons.values)[i] != RELIEF_REASON_OBSTACLE ||
            !(((const float *)steps.values)[i] > TALL))
            continue;
        int column = i % steps.width, row = i / steps.width;
        double x = steps.origin[0] + (column + 0.5) * steps.resolution,
               y = steps.origin[1] + (row + 0.5) * steps.resolution;
        cluster *c = clusters;
        while (c < clusters + count && hypot(c->x - x, c->y - y) > CLUSTER_RADIUS)
            c++;
        if (c == clusters + MOST_CLUSTERS) continue;
        if (c == clusters + count) *c = (cluster){0}, count++;
        c->cells++, c->x += (x - c->x) / c->cells, c->y += (y - c->y) / c->cells;
    }
    return count;
}

/* The nearest target that expects the cluster, or else a free one, or else NULL. */
static sim_tracked_object *target_for(sim_mover_detector *detector, const cluster *c, double time) {
    sim_tracked_object *chosen = NULL, *unused = NULL;
    double nearest = CLUSTER_RADIUS;
    for (sim_tracked_object *t = detector->targets; t < detector->targets + RELIEF_MAX_MOVERS; t++) {
        const relief_estimate *e = &t->estimate;
        double off = hypot(e->x + e->vx * (time - e->time) - c->x, e->y + e->vy * (time - e->time) - c->y);
        if (t->sightings == 0)
            unused = t;
        else if (off < nearest)
            nearest = off, chosen = t;
    }
    return chosen ? chosen : unused;
}

static relief_status add_sighting(sim_tracked_object *t, const cluster *c, const relief_vehicle_state *state,
                                  relief_error *error) {
    if (t->sightings++ == 0) {
        relief_track_config config = relief_track_default_config();
        config.model = RELIEF_TRACK_EKF, config.sigma_range = 0.12, config.sigma_bearing = 0.025;
        config.sigma_speed = 1, config.process_noise = 0.2, config.gate = 0;
        relief_tracker_destroy(t->tracker), t->tracker = NULL;
        TRY(relief_tracker_create(&config, &t->tracker, error));
    }
    double dx = c->x - state->at.x, dy = c->y - state->at.y;
    relief_reading reading = {state->time, hypot(dx, dy), atan2(dy, dx), state->at.x, state->at.y, 0};
    return relief_tracker_add(t->tracker, &reading, &t->estimate, error);
}

relief_status sim_detect_movers(sim_mover_detector *detector, relief_map *map, const relief_vehicle_state *state,
                                relief_error *error) {
    cluster clusters[MOST_CLUSTERS];
    for (int i = 0, count = find_clusters(map, clusters); i < count; i++) {
        sim_tracked_object *t = target_for(detector, &clusters[i], state->time);
        if (t) TRY(add_sighting(t, &clusters[i], state, error));
    }
    detector->mover_count = 0;
    for (sim_tracked_object *t = detector->targets; t < detector->targets + RELIEF_MAX_MOVERS; t++) {
        const relief_estimate *e = &t->estimate;
        if (state->time - e->time > FORGET_AFTER) t->sightings = 0;
        if (t->sightings >= SURE_SIGHTINGS && hypot(e->vx, e->vy) > WALKING)
            detector->movers[detector->mover_count++] =
                (relief_mover){e->time, e->x, e->y, e->vx, e->vy, PERSON_RADIUS};
    }
    return RELIEF_OK;
}

void sim_free_mover_detector(sim_mover_detector *detector) {
    for (int i = 0; i < RELIEF_MAX_MOVERS; i++)
        relief_tracker_destroy(detector->targets[i].tracker);
}
