#include "navigate/movers.h"

#include <stdlib.h>

#include "base/error.h"
#include "navigate/cells.h"

#define LOOK_PERIOD 0.09 /* Seconds, at least, between two looks at the map. The ages below count these. */

enum {
    FRESH_AGE = 3,                /* Cells up to this age show where a thing is now. */
    TRAIL_AGE = 20,               /* The map may show a mover for this long after it came. */
    VACATED_AGE = -TRACK_HISTORY, /* A cell that was left longer ago says nothing about a thing nearby. */
    OLD_AGE = INT8_MAX,
    MIN_DETECTIONS = 5,  /* With fewer, the estimate of the speed is mostly noise. */
    MIN_PLACES_LEFT = 3, /* The map sometimes takes back a few cells of a rock, but not all along a line. */
    OPEN_GRADE = 100     /* A thing has left a cell only if the cost falls under this. Its rim wavers around lethal. */
};

#define WATCH_RANGE 12.0   /* Metres around the robot. */
#define CLUSTER_RADIUS 0.7 /* Metres. It is also the gate for matching a cluster to a track. */
#define MIN_RADIUS 0.35    /* Metres. Sensors see only the near side of a thing. */
#define TRAIL_LENGTH 1.5   /* Metres behind a mover in which its old cells lie. */
#define PLACE_RADIUS 0.25  /* Metres around an earlier place that must be empty for the thing to have left it. */
#define MIN_DEPARTURE 0.4  /* Metres that it must be from there. */
#define FORGET_AFTER 0.8   /* Seconds without a detection. */
#define MIN_SPEED 0.3      /* Metres a second. The map itself keeps up with anything slower. */
#define MAX_SPEED 7.0      /* Metres a second. The gate could not follow anything faster. */
#define START_SIGMA 1.0    /* Metres a second, for the speed of a new track. */
#define PLACE_SIGMA 0.12   /* Metres, for the centre of a cluster. */
#define ERASED_GRADE 10    /* The cost of a cell under a mover, whose ground cannot be seen. */

/* Readings are made from a point this many metres away, so that their error is the same in every direction. */
#define READING_RANGE 100.0

typedef struct cluster {
    double x, y;
    double radius;
    int cells;
} cluster;

relief_status relief_movers_create(mover_finder *finder, size_t cells, relief_error *error) {
    finder->ages = calloc(cells, 1);
    finder->earlier_ages = calloc(cells, 1);
    if (!finder->ages || !finder->earlier_ages) return OUT_OF_MEMORY(error);
    relief_track_config config = relief_track_default_config();
    config.model = RELIEF_TRACK_EKF;
    config.sigma_range = PLACE_SIGMA;
    config.sigma_bearing = PLACE_SIGMA / READING_RANGE;
    config.process_noise = 0.2; /* A walker changes speed by half a metre a second in a second. */
    config.gate = 0;
    for (int i = 0; i < MAX_TRACKS; i++)
        TRY(relief_tracker_create(&config, &finder->tracks[i].tracker, error));
    return RELIEF_OK;
}

void relief_movers_free(mover_finder *finder) {
    for (int i = 0; i < MAX_TRACKS; i++)
        relief_tracker_destroy(finder->tracks[i].tracker);
    free(finder->ages);
    free(finder->earlier_ages);
}

/* Slopes and drops are lethal too, but are no things. */
static bool holds_a_thing(uint8_t cost, uint8_t reason) {
    return cost == RELIEF_COST_LETHAL &&
           (reason == RELIEF_REASON_OBSTACLE || reason == RELIEF_REASON_OVERHANG || reason == RELIEF_REASON_STEP);
}

/* Only ground that is seen again shows that a thing has left. Far off, the map also takes things back unseen. */
static int8_t next_age(int age, uint8_t cost, uint8_t reason) {
    if (cost == RELIEF_COST_UNKNOWN) return 0;
    if (age > 0) return (int8_t)(cost < OPEN_GRADE ? -1 : min_int(age + 1, OLD_AGE));
    if (holds_a_thing(cost, reason)) return 1;
    return (int8_t)(age < 0 && age > VACATED_AGE ? age - 1 : 0);
}

/* What stands in a cell as it enters the window has not been seen to come, so it starts old. */
static void age_cells(mover_finder *finder, const relief_grid *cost, const uint8_t *reasons) {
    int8_t *earlier = finder->ages;
    finder->ages = finder->earlier_ages;
    finder->earlier_ages = earlier;
    const relief_grid *before = &finder->grid;
    int shift_x = grid_shift(before, cost, 0);
    int shift_y = grid_shift(before, cost, 1);
    const uint8_t *costs = cost->values;
    for (int row = 0; row < cost->height; row++)
        for (int column = 0; column < cost->width; column++) {
            int cell = row * cost->width + column;
            int x = column + shift_x;
            int y = row + shift_y;
            if (x >= 0 && x < before->width && y >= 0 && y < before->height)
                finder->ages[cell] = next_age(earlier[y * before->width + x], costs[cell], reasons[cell]);
            else
                finder->ages[cell] = holds_a_thing(costs[cell], reasons[cell]) ? OLD_AGE : 0;
        }
    finder->grid = *cost;
    finder->grid.values = NULL;
}

/* Adds a cell to the first cluster that is near it, or starts a new cluster. Returns the new number of clusters. */
static int add_to_clusters(cluster *clusters, int count, double x, double y) {
    int index = 0;
    while (index < count && hypot(clusters[index].x - x, clusters[index].y - y) > CLUSTER_RADIUS)
        index++;
    if (index == MAX_TRACKS) return count;
    cluster *found = &clusters[index];
    if (index == count) *found = (cluster){x, y, MIN_RADIUS, 0};
    found->cells++;
    found->x += (x - found->x) / found->cells;
    found->y += (y - found->y) / found->cells;
    found->radius = fmax(found->radius, hypot(found->x - x, found->y - y));
    return max_int(count, index + 1);
}

static int cluster_fresh_cells(const mover_finder *finder, relief_placement at, cluster *clusters) {
    const relief_grid *grid = &finder->grid;
    cell_box box = cells_around(grid, at.x, at.y, WATCH_RANGE);
    int count = 0;
    EACH_CELL(box, column, row) {
        int8_t age = finder->ages[row * grid->width + column];
        if (age > 0 && age <= FRESH_AGE)
            count = add_to_clusters(clusters, count, cell_x(grid, column), cell_y(grid, row));
    }
    return count;
}

/* Returns the track whose prediction is nearest to the cluster, or else a free slot, or else NULL. */
static object_track *associate(mover_finder *finder, const cluster *found, double time) {
    object_track *chosen = NULL;
    object_track *unused = NULL;
    double nearest = CLUSTER_RADIUS;
    for (object_track *track = finder->tracks; track < finder->tracks + MAX_TRACKS; track++) {
        const relief_estimate *estimate = &track->estimate;
        double distance = hypot(estimate->x + estimate->vx * (time - estimate->time) - found->x,
                                estimate->y + estimate->vy * (time - estimate->time) - found->y);
        if (track->detections == 0) {
            unused = track;
        } else if (distance < nearest) {
            nearest = distance;
            chosen = track;
        }
    }
    return chosen ? chosen : unused;
}

/* Whether something stood at a place until lately, and nothing does now. */
static bool is_vacated(const mover_finder *finder, const double place[2]) {
    const relief_grid *grid = &finder->grid;
    double radius = fmax(PLACE_RADIUS, grid->resolution);
    cell_box box = cells_around(grid, place[0], place[1], radius);
    bool was_filled = false;
    EACH_CELL(box, column, row) {
        int8_t age = finder->ages[row * grid->width + column];
        if (age == 0 || !cell_is_within(grid, column, row, place[0], place[1], radius)) continue;
        if (age > 0) return false;
        was_filled = true;
    }
    return was_filled;
}

static bool has_left_its_places(const mover_finder *finder, const object_track *track) {
    int places_left = 0;
    for (uint64_t i = 0; i < track->detections && i < TRACK_HISTORY; i++) {
        const double *place = track->places[i];
        if (hypot(place[0] - track->estimate.x, place[1] - track->estimate.y) > MIN_DEPARTURE)
            places_left += is_vacated(finder, place);
    }
    return places_left >= MIN_PLACES_LEFT;
}

static void add_detection(const mover_finder *finder, object_track *track, const cluster *found, double time) {
    relief_status status;
    if (track->detections == 0) {
        track->estimate = (relief_estimate){.time = time, .x = found->x, .y = found->y};
        for (int k = 0; k < 4; k++)
            track->estimate.covariance[k][k] = k < 2 ? PLACE_SIGMA * PLACE_SIGMA : START_SIGMA * START_SIGMA;
        status = relief_tracker_start(track->tracker, &track->estimate, NULL);
    } else {
        relief_reading reading = {time, READING_RANGE, 0, found->x - READING_RANGE, found->y, 0};
        status = relief_tracker_add(track->tracker, &reading, &track->estimate, NULL);
    }
    double *place = track->places[track->detections % TRACK_HISTORY];
    place[0] = found->x;
    place[1] = found->y;
    track->detections = status == RELIEF_OK ? track->detections + 1 : 0;
    track->radius = found->radius;
    track->has_departed = has_left_its_places(finder, track);
}

static bool is_moving(const object_track *track) {
    double speed = hypot(track->estimate.vx, track->estimate.vy);
    return track->detections >= MIN_DETECTIONS && track->has_departed && speed > MIN_SPEED && speed < MAX_SPEED;
}

/* The list is sorted by distance, and the furthest falls off its end. */
static void list_mover(mover_finder *finder, relief_mover mover, relief_placement at) {
    size_t rank = finder->count;
    if (finder->count < RELIEF_MAX_MOVERS) finder->count++;
    for (; rank > 0; rank--) {
        const relief_mover *other = &finder->movers[rank - 1];
        if (hypot(other->x - at.x, other->y - at.y) <= hypot(mover.x - at.x, mover.y - at.y)) break;
        if (rank < RELIEF_MAX_MOVERS) finder->movers[rank] = *other;
    }
    if (rank < RELIEF_MAX_MOVERS) finder->movers[rank] = mover;
}

void relief_movers_update(mover_finder *finder, const relief_grid *cost, const uint8_t *reasons, double time,
                          relief_placement at) {
    /* Sensors' frames may come a little out of order. A larger step back is a new clock. */
    double elapsed = time - finder->looked_at;
    if (finder->grid.width && elapsed < LOOK_PERIOD && elapsed > -FORGET_AFTER) return;
    finder->looked_at = time;
    age_cells(finder, cost, reasons);
    for (object_track *track = finder->tracks; track < finder->tracks + MAX_TRACKS; track++)
        if (fabs(time - track->estimate.time) > FORGET_AFTER) track->detections = 0;

    cluster clusters[MAX_TRACKS];
    int count = cluster_fresh_cells(finder, at, clusters);
    for (int i = 0; i < count; i++) {
        object_track *track = associate(finder, &clusters[i], time);
        if (track) add_detection(finder, track, &clusters[i], time);
    }
    finder->count = 0;
    for (const object_track *track = finder->tracks; track < finder->tracks + MAX_TRACKS; track++) {
        const relief_estimate *e = &track->estimate;
        if (is_moving(track)) list_mover(finder, (relief_mover){e->time, e->x, e->y, e->vx, e->vy, track->radius}, at);
    }
}

void relief_movers_erase(const mover_finder *finder, const relief_grid *grid, uint8_t *costs) {
    const relief_grid *aged = &finder->grid;
    int shift_x = grid_shift(aged, grid, 0);
    int shift_y = grid_shift(aged, grid, 1);
    for (const relief_mover *mover = finder->movers; mover < finder->movers + finder->count; mover++) {
        double reach = TRAIL_LENGTH + mover->radius;
        cell_box box = cells_around(grid, mover->x, mover->y, reach);
        EACH_CELL(box, column, row) {
            int x = column + shift_x;
            int y = row + shift_y;
            bool is_old = x < 0 || x >= aged->width || y < 0 || y >= aged->height ||
                          finder->ages[y * aged->width + x] > TRAIL_AGE;
            uint8_t *cost = &costs[row * grid->width + column];
            bool is_near = cell_is_within(grid, column, row, mover->x, mover->y, reach);
            if (*cost == RELIEF_COST_LETHAL && is_near && !is_old) *cost = ERASED_GRADE;
        }
    }
}
