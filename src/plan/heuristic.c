/* Dijkstra's search with a bucket queue in place of a heap. No step costs less than 1, so blocks whose costs have the
 * same whole part cannot improve each other, and may be expanded in any order. */
#include "plan/heuristic.h"

/* The factor on a step across too steep a side slope. The robot may still zigzag there, so forbidding the step would
 * deny paths that exist. */
#define SIDE_SLOPE_PENALTY 4

enum {
    END_OF_LIST = -1,
    BUCKETS_PER_TIME_CHECK = 64 /* Reading the clock is slow beside a small bucket. */
};

typedef struct list_entry {
    int block, next;
} list_entry;

static void push_block(obstacle_heuristic *heuristic, int block, int bucket) {
    int index = heuristic->free_list;
    if (index != END_OF_LIST) {
        heuristic->free_list = ((list_entry *)heuristic->entries.data)[index].next;
    } else {
        if (!budget_append(heuristic->budget, &heuristic->entries, sizeof(list_entry))) return;
        index = (int)(heuristic->entries.size / sizeof(list_entry)) - 1;
    }
    int *head = &heuristic->buckets[bucket & (BUCKET_COUNT - 1)];
    ((list_entry *)heuristic->entries.data)[index] = (list_entry){block, *head};
    *head = index;
    heuristic->open_count++;
}

static inline void relax(obstacle_heuristic *heuristic, float *costs, int block, float cost) {
    float old_cost = costs[block];
    if (cost >= old_cost) return;
    costs[block] = cost;
    bool changes_bucket = old_cost >= (float)((int)cost + 1);
    if (changes_bucket) push_block(heuristic, block, (int)cost);
}

/* On a page's edge, a neighbour in the halo is only a copy. The block itself lies in another page. */
static void relax_across_pages(obstacle_heuristic *heuristic, grid_index stored, int neighbours,
                               const float along[AXIS_COUNT]) {
    static const struct {
        int bit, dx, dy, axis;
    } steps[] = {{EAST, 1, 0, AXIS_X},
                 {WEST, -1, 0, AXIS_X},
                 {NORTH, 0, 1, AXIS_Y},
                 {SOUTH, 0, -1, AXIS_Y},
                 {NORTH_EAST, 1, 1, AXIS_RISING},
                 {SOUTH_WEST, -1, -1, AXIS_RISING},
                 {NORTH_WEST, -1, 1, AXIS_FALLING},
                 {SOUTH_EAST, 1, -1, AXIS_FALLING}};
    grid_index block = area_block(heuristic->map, stored);
    for (int i = 0; i < LENGTH(steps); i++) {
        if (!(neighbours & steps[i].bit)) continue;
        int next = stored_block(heuristic->map, (grid_index){block.column + steps[i].dx, block.row + steps[i].dy});
        if (next) relax(heuristic, heuristic->costs.data, next, along[steps[i].axis]);
    }
}

static bool is_on_page_edge(const page_table *pages, grid_index stored) {
    int first = pages->halo_blocks;
    int last = first + pages->core_blocks - 1;
    int row = stored.row % page_side_blocks(pages);
    return stored.column == first || stored.column == last || row == first || row == last;
}

static void expand_block(obstacle_heuristic *heuristic, int block) {
    const costmap *map = heuristic->map;
    float *costs = heuristic->costs.data;
    float own_cost = costs[block];
    float straight = map->cost_factors[block_grade(map, block)];
    float diagonal = straight * (float)M_SQRT2;
    float along[AXIS_COUNT] = {straight, diagonal, straight, diagonal};
    int steep_axes = ((const uint8_t *)map->steep_axes.data)[block];
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        along[axis] = own_cost + (steep_axes >> axis & 1 ? SIDE_SLOPE_PENALTY * along[axis] : along[axis]);

    int up = map->block_columns;
    int neighbours = ((const uint8_t *)map->neighbours.data)[block];
    if (is_paged(map)) {
        grid_index stored = {block % up - 1, block / up - 1};
        if (is_on_page_edge(&map->pages, stored)) {
            relax_across_pages(heuristic, stored, neighbours, along);
            return;
        }
    }
    if (neighbours & EAST) relax(heuristic, costs, block + 1, along[AXIS_X]);
    if (neighbours & WEST) relax(heuristic, costs, block - 1, along[AXIS_X]);
    if (neighbours & NORTH) relax(heuristic, costs, block + up, along[AXIS_Y]);
    if (neighbours & SOUTH) relax(heuristic, costs, block - up, along[AXIS_Y]);
    if (neighbours & NORTH_EAST) relax(heuristic, costs, block + up + 1, along[AXIS_RISING]);
    if (neighbours & SOUTH_WEST) relax(heuristic, costs, block - up - 1, along[AXIS_RISING]);
    if (neighbours & NORTH_WEST) relax(heuristic, costs, block + up - 1, along[AXIS_FALLING]);
    if (neighbours & SOUTH_EAST) relax(heuristic, costs, block - up + 1, along[AXIS_FALLING]);
}

/* Expands the blocks of the lowest bucket. A block that has since moved to a lower bucket was expanded there. */
static void advance_frontier(obstacle_heuristic *heuristic) {
    int *head = &heuristic->buckets[heuristic->frontier & (BUCKET_COUNT - 1)];
    while (*head != END_OF_LIST) {
        list_entry *entry = (list_entry *)heuristic->entries.data + *head;
        list_entry popped = *entry;
        entry->next = heuristic->free_list;
        heuristic->free_list = *head;
        *head = popped.next;
        heuristic->open_count--;
        if (((const float *)heuristic->costs.data)[popped.block] >= (float)heuristic->frontier)
            expand_block(heuristic, popped.block);
    }
    heuristic->frontier++;
}

bool relief_heuristic_begin(obstacle_heuristic *heuristic, const costmap *map, pose2d target, plan_budget *budget) {
    size_t blocks = map->grades.size;
    if (!relief_budget_resize(budget, &heuristic->costs, sizeof(float) * blocks)) return false;
    heuristic->map = map;
    heuristic->budget = budget;
    heuristic->entries.size = 0;
    heuristic->free_list = END_OF_LIST;
    heuristic->open_count = 0;
    heuristic->frontier = 0;
    for (int i = 0; i < BUCKET_COUNT; i++)
        heuristic->buckets[i] = END_OF_LIST;
    float *costs = heuristic->costs.data;
    for (size_t i = 0; i < blocks; i++)
        costs[i] = INFINITY;
    relax(heuristic, costs, block_at(map, target.x, target.y), 0);
    return budget->status == RELIEF_OK;
}

/* The cost in metres from the centre of a block. */
static double block_cost(obstacle_heuristic *heuristic, int block, double cutoff) {
    const float *cost = (const float *)heuristic->costs.data + block;
    double size = heuristic->map->block_size;
    if (block_grade(heuristic->map, block) == BLOCK_CLOSED) return INFINITY;
    while (*cost >= (float)heuristic->frontier && heuristic->open_count) {
        if (heuristic->frontier * size > cutoff) return heuristic->frontier * size;
        if (heuristic->frontier % BUCKETS_PER_TIME_CHECK == 0 && !relief_budget_has_time(heuristic->budget))
            return INFINITY;
        advance_frontier(heuristic);
    }
    return *cost * size;
}

/* The change of cost over `offset` blocks from a block's centre, along one axis. It interpolates towards the neighbour
 * on that side. If that one is missing, it extrapolates from the other. */
static double cost_change(const float *cost, int stride, double offset, bool opens_lower, bool opens_upper) {
    bool has_lower = opens_lower && cost[-stride] < INFINITY;
    bool has_upper = opens_upper && cost[stride] < INFINITY;
    if (has_upper && (offset >= 0 || !has_lower)) return offset * (cost[stride] - *cost);
    return has_lower ? offset * (*cost - cost[-stride]) : 0;
}

double relief_heuristic_at(obstacle_heuristic *heuristic, double x, double y, double cutoff) {
    const costmap *map = heuristic->map;
    int block = block_at(map, x, y);
    double cost = block_cost(heuristic, block, cutoff);
    const float *stored = (const float *)heuristic->costs.data + block;
    if (*stored >= (float)heuristic->frontier) return cost;
    double u = x * map->blocks_per_metre;
    double v = y * map->blocks_per_metre;
    int neighbours = ((const uint8_t *)map->neighbours.data)[block];
    double change = cost_change(stored, 1, u - (int)u - 0.5, neighbours & WEST, neighbours & EAST) +
                    cost_change(stored, map->block_columns, v - (int)v - 0.5, neighbours & SOUTH, neighbours & NORTH);
    return max_double(cost + change * map->block_size, 0);
}
