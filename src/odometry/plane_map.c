/* Stores the local map's voxels, and finds them. */
#include "odometry/plane_map.h"

#include "base/error.h"
#include "odometry/thresholds.h"

enum { FEWEST_SLOT_BITS = 12, SLOTS_A_VOXEL = 4 };

static double side_of(int level) { return FINEST_VOXEL * (1 << level); }

/* The levels' faces lie apart, so that a surface along a face of one level is well inside the voxels of another. */
static voxel_grid grid_of(int level, vector origin) {
    static const double shifts[LEVELS] = {0.37, 0.41, 0.57, 0.73};
    voxel_grid grid = {.voxels_a_metre = (float)(1 / side_of(level)), .level = (uint32_t)level};
    double at[3];
    store_vector(origin, at);
    for (int axis = 0; axis < 3; axis++) {
        double along = at[axis] / side_of(level) + shifts[level];
        grid.voxel[axis] = (uint32_t)(int64_t)floor(along);
        grid.fraction[axis] = (float)(along - floor(along));
    }
    return grid;
}

/* The slot that holds the key, or else the empty one that would. */
static inline uint32_t slot_of(const plane_map *map, uint32_t key) {
    uint32_t slot = (uint32_t)(key * 0x9E3779B97F4A7C15u >> (64 - map->slot_bits));
    while ((map->slots[slot].key != key) & (map->slots[slot].voxel != 0))
        slot = (slot + 1) & ((1u << map->slot_bits) - 1);
    return slot;
}

static void index_voxels(plane_map *map, uint32_t room) {
    map->slot_bits = FEWEST_SLOT_BITS;
    while (1u << map->slot_bits < SLOTS_A_VOXEL * room)
        map->slot_bits++;
    memset(map->slots, 0, sizeof *map->slots << map->slot_bits);
    for (uint32_t voxel = 1; voxel < map->voxel_count; voxel++)
        map->slots[slot_of(map, map->sums[voxel].key)] = (voxel_slot){map->sums[voxel].key, voxel};
}

void relief_planes_clear(plane_map *map) {
    map->voxel_count = 1;
    map->planes[0] = (voxel_plane){.variance = NO_PLANE};
    map->travel = 0;
    map->forgot_at = 0;
    index_voxels(map, 1);
}

relief_status relief_planes_start(plane_map *map, relief_simd simd, relief_error *error) {
    static const odometry_stages *const builds[] = {SIMD_BUILDS(&relief_odometry_stages)};
    simd_choice choice;
    TRY(relief_simd_choose(simd, &choice, error));
    map->stages = builds[choice.build];
    relief_planes_clear(map);
    return RELIEF_OK;
}

static void forget(plane_map *map, double unseen_for) {
    uint32_t kept = 1;
    for (uint32_t voxel = 1; voxel < map->voxel_count; voxel++) {
        if (map->travel - map->sums[voxel].seen_at >= unseen_for) continue;
        map->sums[kept] = map->sums[voxel];
        map->planes[kept++] = map->planes[voxel];
    }
    map->forgot_at = map->travel;
    if (kept == map->voxel_count) return;
    map->voxel_count = kept;
    index_voxels(map, kept);
}

static void make_room(plane_map *map, int points) {
    double unseen_for = FORGET_AFTER;
    if (map->travel - map->forgot_at > FORGET_EVERY) forget(map, unseen_for);
    while (map->voxel_count + LEVELS * points > MAX_VOXELS) {
        unseen_for /= 2;
        forget(map, unseen_for);
    }
}

static void matrix_of(rigid pose, vector origin, float matrix[12]) {
    for (int column = 0; column < 4; column++) {
        vector v = column < 3 ? rotated(pose.turn, unit_axis(column)) : minus(pose.place, origin);
        matrix[column] = (float)v.x;
        matrix[4 + column] = (float)v.y;
        matrix[8 + column] = (float)v.z;
    }
}

void relief_planes_place(const plane_map *map, const point_set *points, const sweep_path *path, vector origin,
                         coordinates *placed) {
    float from[12];
    float to[12];
    float change[12];
    matrix_of(path->nodes[0], origin, to);
    for (int slice = 0; slice < points->slices; slice++) {
        memcpy(from, to, sizeof from);
        matrix_of(path->nodes[slice + 1], origin, to);
        for (int k = 0; k < 12; k++)
            change[k] = to[k] - from[k];
        map->stages->place(points, points->start[slice], points->start[slice + 1], from, change, placed);
    }
}

/* ---- Adding points ---- */

/* One level's share of adding a scan. */
typedef struct insertion {
    int level;
    voxel_grid grid;
    float lidar[3], lidar_axis[3]; /* its place is in voxel sides from the centre of the origin's voxel */
    int stale_count;
    uint32_t stale[RELIEF_ODOMETRY_MAX_POINTS + 1]; /* voxels whose planes are to be fitted */
} insertion;

static uint32_t voxel_for(plane_map *map, uint32_t key) {
    voxel_slot *slot = &map->slots[slot_of(map, key)];
    if (slot->voxel) return slot->voxel;
    uint32_t voxel = map->voxel_count++;
    *slot = (voxel_slot){key, voxel};
    map->sums[voxel] = (voxel_sums){.refit_at = PLANE_POINTS, .key = key};
    map->planes[voxel] = map->planes[0];
    if (SLOTS_A_VOXEL * map->voxel_count > 1u << map->slot_bits) index_voxels(map, map->voxel_count);
    return voxel;
}

static inline int quarter_of(float from_centre) { return (int)(from_centre * 3.999f + 2); }

static void add_located(plane_map *map, const located_points *points, int count, insertion *work) {
    uint32_t voxels[BATCH];
    for (int i = 0; i < count; i++) {
        voxels[i] = voxel_for(map, points->key[i]);
        prefetch_bytes(&map->sums[voxels[i]], 1);
    }
    for (int i = 0; i < count; i++) {
        voxel_sums *sums = &map->sums[voxels[i]];
        float x = points->x[i];
        float y = points->y[i];
        float z = points->z[i];
        float terms[MOMENTS] = {1, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z};
        UNROLLED
        for (int k = 0; k < MOMENTS; k++)
            sums->moments[k] += terms[k];
        sums->covered |= (uint64_t)1 << (quarter_of(x) + 4 * quarter_of(y) + 16 * quarter_of(z));
        sums->seen_at = map->travel;
        bool is_stale = sums->moments[0] >= sums->refit_at;
        sums->refit_at = blend(is_stale, INFINITY, sums->refit_at);
        work->stale[work->stale_count] = voxels[i];
        work->stale_count += is_stale;
    }
}

/* How many voxels along an axis the key lies from the grid's origin. Keys repeat, so it is the nearest such voxel. */
static float voxels_from_origin(const voxel_grid *grid, uint32_t key, int axis) {
    uint32_t half = 1u << (KEY_BITS - 1);
    return (float)(((key >> axis * KEY_BITS) - grid->voxel[axis] + half) & (2 * half - 1)) - (float)half;
}

static void refit_planes(plane_map *map, const insertion *work, const uint32_t *voxels, int count) {
    voxel_batch *batch = &map->batch;
    for (int i = 0; i < count; i++) {
        voxel_sums *sums = &map->sums[voxels[i]];
        float kept = sums->moments[0] > VOXEL_MEMORY ? 0.5f : 1;
        for (int k = 0; k < MOMENTS; k++) {
            batch->moments[k][i] = sums->moments[k];
            sums->moments[k] *= kept;
        }
        sums->refit_at = sums->moments[0] * REFIT_GROWTH;
        batch->covered[i] = (float)count_bits(sums->covered);
        for (int axis = 0; axis < 3; axis++)
            batch->lidar[axis][i] = work->lidar[axis] - voxels_from_origin(&work->grid, sums->key, axis);
    }
    map->stages->fit_planes(batch, count, (float)side_of(work->level), work->lidar_axis);
    for (int i = 0; i < count; i++)
        map->planes[voxels[i]] = (voxel_plane){
            {batch->normal[0][i], batch->normal[1][i], batch->normal[2][i]}, batch->offset[i], batch->variance[i]};
}

static void add_to_level(plane_map *map, const point_set *points, insertion *work) {
    work->stale_count = 0;
    for (int slice = 0; slice < points->slices; slice++) {
        int end = points->start[slice] + points->count[slice];
        for (int first = points->start[slice]; first < end; first += BATCH) {
            located_points located;
            map->stages->locate(&map->placed, first, min_int(first + BATCH, points->start[slice + 1]), &work->grid,
                                &located);
            add_located(map, &located, min_int(BATCH, end - first), work);
        }
    }
    for (int first = 0; first < work->stale_count; first += BATCH)
        refit_planes(map, work, work->stale + first, min_int(BATCH, work->stale_count - first));
}

void relief_planes_add(plane_map *map, const point_set *points, const sweep_path *path, const rigid *lidar,
                       double travelled) {
    map->travel += travelled + TRAVEL_PER_SCAN;
    make_room(map, points->total);
    rigid eye = lidar ? rigid_compose(path_middle(path), *lidar) : path_middle(path);
    relief_planes_place(map, points, path, eye.place, &map->placed);

    insertion work;
    store_floats(rotated(eye.turn, vector_of(0, 0, lidar != NULL)), work.lidar_axis);
    for (work.level = 0; work.level < LEVELS; work.level++) {
        work.grid = grid_of(work.level, eye.place);
        for (int axis = 0; axis < 3; axis++)
            work.lidar[axis] = work.grid.fraction[axis] - 0.5f;
        add_to_level(map, points, &work);
    }
}

/* ---- Matching points ---- */

static void match_batch(const plane_map *map, const voxel_grid grids[LEVELS], int finest_level, int first, int count,
                        matched_points *matched) {
    located_points located[LEVELS];
    uint32_t best[BATCH]; /* a voxel times LEVELS, plus its level */
    int waiting[BATCH] = {0};
    float *variances = matched->variance + first;
    for (int i = 0; i < count; i++) {
        waiting[i] = i;
        best[i] = (uint32_t)finest_level;
        variances[i] = NO_PLANE;
    }

    int waiting_count = count;
    int end = first + divide_up(count, POINT_LANES) * POINT_LANES;
    for (int level = finest_level; level < LEVELS && waiting_count; level++) {
        map->stages->locate(&matched->at, first, end, &grids[level], &located[level]);
        int left = 0;
        for (int k = 0; k < waiting_count; k++) {
            int i = waiting[k];
            uint32_t voxel = map->slots[slot_of(map, located[level].key[i])].voxel;
            float variance = map->planes[voxel].variance;
            best[i] = blend_bits(variance < variances[i], voxel * LEVELS + level, best[i]);
            variances[i] = min_float(variance, variances[i]);
            waiting[left] = i;
            left += variance > GOOD_PLANE;
        }
        waiting_count = left;
    }

    for (int i = 0; i < count; i++) {
        const voxel_plane *plane = &map->planes[best[i] / LEVELS];
        const located_points *in = &located[best[i] % LEVELS];
        const float *n = plane->normal;
        float sides = n[0] * in->x[i] + n[1] * in->y[i] + n[2] * in->z[i] - plane->offset;
        int at = first + i;
        matched->normal.x[at] = n[0];
        matched->normal.y[at] = n[1];
        matched->normal.z[at] = n[2];
        matched->offset[at] = n[0] * matched->at.x[at] + n[1] * matched->at.y[at] + n[2] * matched->at.z[at] -
                              sides * (float)side_of((int)(best[i] % LEVELS));
    }
}

void relief_planes_match(const plane_map *map, const point_set *points, vector origin, int finest_level,
                         matched_points *matched) {
    voxel_grid grids[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        grids[level] = grid_of(level, origin);
    for (int slice = 0; slice < points->slices; slice++) {
        int end = points->start[slice] + points->count[slice];
        for (int first = points->start[slice]; first < end; first += BATCH)
            match_batch(map, grids, finest_level, first, min_int(BATCH, end - first), matched);
        for (int i = end; i < points->start[slice + 1]; i++) {
            matched->normal.x[i] = matched->normal.y[i] = matched->normal.z[i] = matched->offset[i] = 0;
            matched->variance[i] = NO_PLANE;
        }
    }
}
