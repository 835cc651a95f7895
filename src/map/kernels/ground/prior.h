/* Finds which surface is the ground, a tile at a time: the one that joins up with where the robot stands.
 *
 * Spokes lead outwards from the sensor. Each follows the ground from tile to tile, and passes over whatever it could
 * reach only by a leap, such as a car's roof or a ceiling, or could see only through the ground, such as a reflection.
 * The tiles that agree with their spoke then vote on a prior for the ground around them. */
#ifndef RELIEF_KERNELS_GROUND_PRIOR_H
#define RELIEF_KERNELS_GROUND_PRIOR_H

#include "map/kernels/align/residuals.h"
#include "map/kernels/ground/select.h"
#include "map/kernels/median.h"
#include "map/kernels/reduce/range_image.h"
#include "map/kernels/revisit/slide.h"

KERNEL float tile_side(const map_data *d) { return TILE * d->model.resolution; }

/* The most that the ground's level changes from one tile to the next. */
KERNEL float max_leap(const map_data *d) { return MAX_GROUND_STEP + MAX_GROUND_GRADIENT * tile_side(d); }

/* The median of some cells' lowest returns. Those under the sensor come first, as a ceiling may outnumber them. */
KERNEL float measured_level(const map_data *d, uint64_t cells, int tile_x, int tile_y) {
    int corner = cell_index(d, tile_x * TILE, tile_y * TILE);
    float lift = correction_at(d, tile_centre(tile_x), tile_centre(tile_y));
    float heights[TILE_CELLS];
    int under = 0;
    int over = TILE_CELLS;
    for (; cells; cells &= cells - 1) {
        int cell = corner + cell_index(d, lowest_bit(cells) % TILE, lowest_bit(cells) / TILE);
        float height = d->scratch.measured_height[cell];
        bool is_flat = d->scratch.measured_spread[cell] < MAX_GROUND_SPREAD;
        if (!is_flat && is_foot_of_thing(d, cell, tangent_plane_at(d, cell, 0), height)) continue;
        height -= lift;
        /* The side of a thing that is known already must not serve as a stair to its top. */
        if (layer_of(d, TOP)[cell] > 0 && height > layer_of(d, FLOOR)[cell] + MIN_OBSTACLE_HEIGHT) continue;
        heights[height < sensor_height(d) ? under++ : --over] = height;
    }
    if (!under && over == TILE_CELLS) return 0;
    return rough_median(heights + (under ? 0 : over), sizeof(float), under ? under : TILE_CELLS - over, FEW_PICKS);
}

/* Runs after the fast path, and notes what that has left. */
KERNEL void find_tile_level(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    if (!update->touched) return;
    const tile *t = tile_at(d, tile_x, tile_y);
    update->slow_path = marked_cells(d, (const uint32_t *)d->scratch.measured_count, tile_x, tile_y);
    bool is_confirmed = t->ground_cells >= MIN_GROUND_CELLS && update->touched != update->slow_path;
    update->level = is_confirmed ? t->level : measured_level(d, update->touched, tile_x, tile_y);
}

/* ---- Spokes ---- */

typedef struct spoke {
    float x, y; /* Its direction, one tile long, in cells. */
} spoke;

KERNEL spoke spoke_numbered(int number, int spokes) {
    spoke s;
    direction_of_bearing(((float)number + 0.5f) / (float)spokes, &s.x, &s.y);
    s.x *= TILE;
    s.y *= TILE;
    return s;
}

/* The tile that is `ring` steps along a spoke. False outside the view. */
KERNEL bool tile_on_spoke(const map_data *d, spoke s, int ring, int *tile_x, int *tile_y) {
    *tile_x = tile_of((int)(d->scratch.placement->origin[0] + (float)ring * s.x + TILE) - TILE);
    *tile_y = tile_of((int)(d->scratch.placement->origin[1] + (float)ring * s.y + TILE) - TILE);
    return is_within(d->frame.view, *tile_x, *tile_y);
}

KERNEL int start_spokes(const map_data *d) {
    (void)d;
    return START_SPOKES;
}

/* The lowest of the first few surfaces along a spoke that this frame sees from above, or 0. The very first may be a
 * part of the robot. */
KERNEL void find_nearest_surface(const map_data *d, int number) {
    spoke s = spoke_numbered(number, START_SPOKES);
    float lowest = INFINITY;
    int found = 0;
    int x;
    int y;
    for (int ring = 0; found < START_TILES && tile_on_spoke(d, s, ring, &x, &y); ring++) {
        float level = update_at(d, x, y)->level;
        if (level == 0 || level >= sensor_height(d)) continue;
        lowest = min_float(level, lowest);
        found++;
    }
    d->scratch.statistics->nearest_surfaces[number] = found ? lowest : 0;
}

/* The robot stands on the ground that is known under it, unless the surfaces all around say that it has changed
 * floors. Each spoke finds the rank of its own surface, and the one that has the lower median goes on. */
KERNEL void find_own_level(const map_data *d, int number) {
    const float *surfaces = d->scratch.statistics->nearest_surfaces;
    float around = surfaces[number];
    int found = 0;
    int rank = 0;
    VECTORISED for (int k = 0; k < START_SPOKES; k++) {
        bool is_found = surfaces[k] > 0;
        found += is_found;
        rank += is_found & ((surfaces[k] < around) | ((surfaces[k] == around) & (k < number)));
    }
    bool is_median = found ? around > 0 && rank == (found - 1) / 2 : number == 0;
    if (!is_median) return;
    const tile *t = tile_at(d, tile_of((int)d->frame.base.x), tile_of((int)d->frame.base.y));
    bool is_known =
        t->ground_cells >= MIN_GROUND_CELLS && t->level < sensor_height(d) && t->level > around - FLOOR_SEPARATION;
    float guess = found ? around : d->scratch.placement->base_height;
    d->scratch.statistics->own_level = is_known ? t->level : guess;
}

KERNEL bool is_reachable(ground_reach reach, float level) { return level >= reach.lowest && level <= reach.highest; }

/* Of the tile's known level and the one that this frame shows, the one that continues the spoke. 0 for neither. */
KERNEL float joined_level(const map_data *d, ground_reach reach, int tile_x, int tile_y) {
    const tile *t = tile_at(d, tile_x, tile_y);
    float seen = update_at(d, tile_x, tile_y)->level;
    bool has_known = t->ground_cells >= MIN_GROUND_CELLS && is_reachable(reach, t->level);
    bool has_seen = seen > 0 && is_reachable(reach, seen);
    bool is_other_floor = fabsf(seen - reach.level) + FLOOR_SEPARATION < fabsf(t->level - reach.level);
    if (has_known && !(has_seen && is_other_floor)) return t->level;
    return has_seen ? seen : 0;
}

/* They are no more than about a tile apart at the edge of a window of the default size. */
KERNEL int all_spokes(const map_data *d) { return d->model.tiles > SPOKES / 4 ? SPOKES : SPOKES / 2; }

/* The tiles from the sensor to the window's furthest corner. */
KERNEL int spoke_rings(const map_data *d) { return min_int(3 * d->model.tiles / 4 + 2, d->model.tiles); }

/* How steeply the base's own floor rises along a spoke. 0 if it falls, or if the base is not upright. */
KERNEL float uphill_gradient(const map_data *d, spoke s) {
    vector up = rotated(d->frame.attitude, unit_axis(2));
    return up.z > MIN_UPRIGHT_COSINE ? max_float((float)(-(up.x * s.x + up.y * s.y) / (up.z * TILE)), 0) : 0;
}

KERNEL void follow_spoke(const map_data *d, int number) {
    spoke s = spoke_numbered(number, all_spokes(d));
    float side = tile_side(d);
    float leap = max_leap(d);
    float hidden_gradient = uphill_gradient(d, s); /* The spoke starts at the level of the nearest ground. */
    float level = d->scratch.statistics->own_level;
    float gap = 0;               /* Metres since the ground was last found. */
    float shadow = -HOME_HEIGHT; /* The gradient of the lowest line from the sensor that clears all that ground. */
    for (int ring = 0; ring < spoke_rings(d); ring++) {
        float distance = ((float)ring + 0.5f) * side;
        ground_reach reach = {level, max_float(sensor_height(d) + shadow * distance - leap, 1),
                              level + leap + hidden_gradient * gap};
        d->scratch.ground_reaches[number * d->model.tiles + ring] = reach;
        int x;
        int y;
        float found = tile_on_spoke(d, s, ring, &x, &y) ? joined_level(d, reach, x, y) : 0;
        gap = found > 0 ? 0 : gap + side;
        if (found == 0) continue;
        /* The level follows a fall only by one leap a tile, so that it can climb out of a ditch again. */
        level = max_float(found, level - leap);
        if (update_at(d, x, y)->touched) hidden_gradient = HIDDEN_GRADIENT + uphill_gradient(d, s);
        shadow = max_float(shadow, (found - sensor_height(d)) / distance);
    }
}

/* ---- Votes ---- */

KERNEL ground_reach reach_at(const map_data *d, int tile_x, int tile_y) {
    float x = (tile_centre(tile_x) - d->scratch.placement->origin[0]) / TILE;
    float y = (tile_centre(tile_y) - d->scratch.placement->origin[1]) / TILE;
    int ring = min_int((int)(sqrtf(x * x + y * y) + 0.5f), spoke_rings(d) - 1);
    return d->scratch.ground_reaches[bearing_column(x, y) * all_spokes(d) / RAY_BEARINGS * d->model.tiles + ring];
}

KERNEL void cast_vote(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    tile *t = tile_at(d, tile_x, tile_y);
    if (!update->touched && t->ground_cells < MIN_GROUND_CELLS) return;
    update->vote = joined_level(d, reach_at(d, tile_x, tile_y), tile_x, tile_y);
    int cells = update->vote == t->level ? t->ground_cells : count_bits(update->touched);
    update->vote_weight = update->vote > 0 ? min_int(cells, FULL_VOTE) : 0;
    /* The map holds the floor that the robot is on. */
    bool is_other_floor = t->ground_cells >= MIN_GROUND_CELLS && fabsf(update->vote - t->level) > FLOOR_SEPARATION;
    if (is_other_floor && update->vote_weight >= MIN_GROUND_CELLS) clear_tile(d, &d->state.window, tile_x, tile_y);
}

KERNEL int gather_votes(const map_data *d, tile_box box, float *votes, int *weights) {
    int count = 0;
    int total = 0;
    for (int y = box.y0; y < box.y1; y++)
        for (int x = box.x0; x < box.x1; x++) {
            const tile_update *update = update_at(d, x, y);
            votes[count] = update->vote;
            weights[count++] = update->vote_weight;
            total += update->vote_weight;
        }
    return total;
}

/* The tolerance grows with the votes' scatter, and so with the slope. */
KERNEL void count_votes(const map_data *d, tile_update *update, float *votes, const int *weights, int count, int room) {
    update->prior = weighted_quantile(votes, weights, count, room, 0.5f);
    ACROSS_TILE for (int i = 0; i < room; i++) votes[i] = fabsf(votes[i] - update->prior);
    float scatter = weighted_quantile(votes, weights, count, room, WITHIN_ONE_SIGMA);
    update->tolerance = min_float(MIN_OBSTACLE_HEIGHT + scatter, max_leap(d));
}

KERNEL void find_ground_prior(const map_data *d, int tile_x, int tile_y) {
    tile_update *update = update_at(d, tile_x, tile_y);
    if (!update->slow_path) return;
    enum { NEAR = 16, WIDE = 32 }; /* Room for 3 x 3 and for 5 x 5 tiles, in whole vectors. */
    float votes[WIDE] = {0};
    int weights[WIDE] = {0};
    if (gather_votes(d, tiles_around(d, tile_x, tile_y, 1), votes, weights) >= 2 * FULL_VOTE) {
        count_votes(d, update, votes, weights, 9, NEAR);
    } else if (gather_votes(d, tiles_around(d, tile_x, tile_y, 2), votes, weights) > 0) {
        count_votes(d, update, votes, weights, 25, WIDE);
    } else {
        update->prior = reach_at(d, tile_x, tile_y).level;
    }
}

/* Runs after fusing, for the frames to come. */
KERNEL void measure_level(const map_data *d, tile *t, int tile_x, int tile_y) {
    float sums[TILE] = {0};
    int counts[TILE] = {0};
    for (int row = 0; row < TILE; row++) {
        const float *ground = layer_of(d, GROUND) + cell_index(d, tile_x * TILE, tile_y * TILE + row);
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            sums[i] += ground[i];
            counts[i] += ground[i] > 0;
        }
    }
    float sum = 0;
    int count = 0;
    for (int i = 0; i < TILE; i++) {
        sum += sums[i];
        count += counts[i];
    }
    t->level = sum / (float)max_int(count, 1);
    t->ground_cells = count;
}

#endif
