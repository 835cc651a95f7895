#include "navigate/movers.h"

#include <stdlib.h>

#include "base/error.h"
#include "navigate/cells.h"

#define LOOK_PERIOD 0.09 /* Seconds, at least, between two looks at the map. The ages below count these. */

enum {
    FRESH_AGE = 3,                /* Cells up to this age show where a thing is now. */
    TRAIL_AGE = 30,               /* The map may show a mover for this long after it came. */
    VACATED_AGE = -TRACK_HISTORY, /* A cell that was left longer ago says nothing about a thing nearby. */
    OLD_AGE = INT8_MAX,
    MIN_DETECTIONS = 5,  /* With fewer, the estimate of the speed is mostly noise. */
    MIN_PLACES_LEFT = 3, /* The map sometimes takes back a few cells of a rock, but not all along a line. */
    MIN_OPEN_LOOKS = 4,  /* The first sight of a thing, from afar, may pass for ground. */
    MIN_INTRUSIONS = 5,  /* One cell stays fresh for three detections. */
    THING_GRADE = 180,   /* A step of about two thirds of what the robot can climb. */
    OPEN_GRADE = 100     /* A thing has left a cell only if the cost falls under this. The cost at its rim wavers. */
};

#define WATCH_RANGE 12.0   /* Metres around the robot. */
#define CLUSTER_RADIUS 0.7 /* Metres. It is also the gate for matching a cluster to a track. */
#define MIN_RADIUS 0.35    /* Metres. Sensors see only the near side of a thing. */
#define TRAIL_LENGTH 2.5   /* Metres behind a mover in which its old cells lie. */
#define PLACE_RADIUS 0.25  /* Metres around an earlier place that must be empty for the thing to have left it. */
#define MIN_DEPARTURE 0.4  /* Metres that it must be from there. */
#define FORGET_AFTER 0.8   /* Seconds without a detection. */
#define PROOF_LASTS 2.0    /* Seconds. A mover may cross unseen ground, where it can give no new proof. */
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
    bool intrudes; /* It has come onto ground that was seen open. */
} cluster;

relief_status relief_movers_create(mover_finder *finder, size_t cells, relief_error *error) {
    finder->cells = calloc(cells, sizeof(cell_history));
    finder->earlier_cells = calloc(cells, sizeof(cell_history));
    if (!finder->cells || !finder->earlier_cells) return OUT_OF_MEMORY(error);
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
    free(finder->cells);
    free(finder->earlier_cells);
}

static bool is_upright(uint8_t reason) { return reason == RELIEF_REASON_OBSTACLE || reason == RELIEF_REASON_OVERHANG; }

/* Slopes and drops are no things. A low thing shows only as a step, which need not be lethal. */
static bool holds_a_thing(uint8_t cost, uint8_t reason) {
    return is_upright(reason) || (reason == RELIEF_REASON_STEP && cost >= THING_GRADE);
}

/* Only ground that is seen again shows that a thing has left. Far off, the map also takes things back unseen. */
static cell_history next_history(cell_history cell, uint8_t cost, uint8_t reason) {
    if (cost == RELIEF_COST_UNKNOWN) return (cell_history){0};
    if (cell.age > 0 && cost < OPEN_GRADE) return (cell_history){-1, 1};
    if (cell.age > 0 || holds_a_thing(cost, reason))
        return (cell_history){(int8_t)clamp_int(cell.age + 1, 1, OLD_AGE), cell.open_looks};
    cell.age = (int8_t)(cell.age < 0 && cell.age > VACATED_AGE ? cell.age - 1 : 0);
    cell.open_looks = (uint8_t)min_int(cell.open_looks + (cost < OPEN_GRADE), UINT8_MAX);
    return cell;
}

/* What stands in a cell as it enters the window has not been seen to come, so it starts old. */
static void age_cells(mover_finder *finder, const relief_grid *cost, const uint8_t *reasons) {
    cell_history *earlier = finder->cells;
    finder->cells = finder->earlier_cells;
    finder->earlier_cells = earlier;
    const relief_grid before = finder->grid;
    int shift_x = grid_shift(&before, cost, 0);
    int shift_y = grid_shift(&before, cost, 1);
    const uint8_t *costs = cost->values;
    for (int row = 0; row < cost->height; row++)
        for (int column = 0; column < cost->width; column++) {
            int cell = row * cost->width + column;
            int x = column + shift_x;
            int y = row + shift_y;
            if (x >= 0 && x < before.width && y >= 0 && y < before.height)
                finder->cells[cell] = next_history(earlier[y * before.width + x], costs[cell], reasons[cell]);
            else
                finder->cells[cell] = (cell_history){holds_a_thing(costs[cell], reasons[cell]) ? OLD_AGE : 0, 0};
        }
    finder->grid = *cost;
    finder->grid.values = NULL;
}

/* Adds a cell to the first cluster that is near it, or starts a new cluster. Returns the new number of clusters. */
static int add_to_clusters(cluster *clusters, int count, double x, double y, bool intrudes) {
    int index = 0;
    while (index < count && hypot(clusters[index].x - x, clusters[index].y - y) > CLUSTER_RADIUS)
        index++;
    if (index == MAX_TRACKS) return count;
    cluster *found = &clusters[index];
    if (index == count) *found = (cluster){x, y, MIN_RADIUS, 0, false};
    found->intrudes |= intrudes;
    found->cells++;
    found->x += (x - found->x) / found->cells;
    found->y += (y - found->y) / found->cells;
    found->radius = fmax(found->radius, hypot(found->x - x, found->y - y));
    return max_int(count, index + 1);
}

/* The rim of a rock spreads onto open ground as it is seen better, so only a cell with the thing itself intrudes. */
static int cluster_fresh_cells(const mover_finder *finder, const uint8_t *reasons, relief_placement at,
                               cluster *clusters) {
    const relief_grid *grid = &finder->grid;
    cell_box box = cells_around(grid, at.x, at.y, WATCH_RANGE);
    int count = 0;
    EACH_CELL(box, column, row) {
        int index = row * grid->width + column;
        cell_history cell = finder->cells[index];
        if (cell.age <= 0 || cell.age > FRESH_AGE) continue;
        bool intrudes = cell.open_looks >= MIN_OPEN_LOOKS && is_upright(reasons[index]);
        count = add_to_clusters(clusters, count, cell_x(grid, column), cell_y(grid, row), intrudes);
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

/* Whether something stood at a place until lately, and has gone. The map may keep a few of its cells for longer. */
static bool is_vacated(const mover_finder *finder, const double place[2]) {
    const relief_grid *grid = &finder->grid;
    double radius = fmax(PLACE_RADIUS, grid->resolution);
    cell_box box = cells_around(grid, place[0], place[1], radius);
    int cells = 0;
    int vacated = 0;
    EACH_CELL(box, column, row) {
        if (!cell_is_within(grid, column, row, place[0], place[1], radius)) continue;
        cells++;
        vacated += finder->cells[row * grid->width + column].age < 0;
    }
    return 2 * vacated > cells;
}

/* Either it has left several of its earlier places, or it has come onto open ground both there and here. */
static bool is_shown_to_move(const mover_finder *finder, const object_track *track, const cluster *found) {
    int places_left = 0;
    bool intruded_elsewhere = false;
    for (uint64_t i = 0; i < track->detections && i < TRACK_HISTORY; i++) {
        const double *place = track->places[i];
        if (hypot(place[0] - found->x, place[1] - found->y) < MIN_DEPARTURE) continue;
        places_left += is_vacated(finder, place);
        intruded_elsewhere |= track->intrusions >> i & 1;
    }
    bool keeps_intruding = intruded_elsewhere && found->intrudes && count_bits(track->intrusions) >= MIN_INTRUSIONS;
    return keeps_intruding || places_left >= MIN_PLACES_LEFT;
}

static void add_detection(const mover_finder *finder, object_track *track, const cluster *found, double time) {
    relief_status status;
    if (track->detections == 0) {
        track->intrusions = 0;
        track->proven_at = -INFINITY;
        track->estimate = (relief_estimate){.time = time, .x = found->x, .y = found->y};
        for (int k = 0; k < 4; k++)
            track->estimate.covariance[k][k] = k < 2 ? PLACE_SIGMA * PLACE_SIGMA : START_SIGMA * START_SIGMA;
        status = relief_tracker_start(track->tracker, &track->estimate, NULL);
    } else {
        relief_reading reading = {time, READING_RANGE, 0, found->x - READING_RANGE, found->y, 0};
        status = relief_tracker_add(track->tracker, &reading, &track->estimate, NULL);
    }
    uint64_t slot = track->detections % TRACK_HISTORY;
    track->places[slot][0] = found->x;
    track->places[slot][1] = found->y;
    track->intrusions = (track->intrusions & ~(1u << slot)) | (uint32_t)found->intrudes << slot;
    track->detections = status == RELIEF_OK ? track->detections + 1 : 0;
    track->radius = found->radius;
    if (is_shown_to_move(finder, track, found)) track->proven_at = time;
}

static bool is_moving(const object_track *track) {
    double speed = hypot(track->estimate.vx, track->estimate.vy);
    return track->detections >= MIN_DETECTIONS && track->estimate.time - track->proven_at < PROOF_LASTS &&
           speed > MIN_SPEED && speed < MAX_SPEED;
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
    int count = cluster_fresh_cells(finder, reasons, at, clusters);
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
                          finder->cells[y * aged->width + x].age > TRAIL_AGE;
            uint8_t *cost = &costs[row * grid->width + column];
            bool is_near = cell_is_within(grid, column, row, mover->x, mover->y, reach);
            if (*cost == RELIEF_COST_LETHAL && is_near && !is_old) *cost = ERASED_GRADE;
        }
    }
}
