/* Dijkstra's search with buckets in place of a heap. No step costs under 1, so the patches whose costs share their
 * whole part cannot improve each other, and may be taken in any order. */
#include "plan/heuristic.h"

/* Across too steep a slope the robot must tack, if it can go at all. Barring the step would deny paths that exist. */
#define STEEP_RATE 4
enum { NONE = -1 };

typedef struct entry {
    int patch, next;
} entry;

static void enlist(heuristic *h, int patch, int bucket) {
    int index = h->spare;
    if (index != NONE)
        h->spare = ((entry *)h->entries.data)[index].next;
    else if (budget_append(h->budget, &h->entries, sizeof(entry)))
        index = (int)(h->entries.size / sizeof(entry)) - 1;
    else
        return;
    int *first = &h->buckets[bucket & (BUCKETS - 1)];
    ((entry *)h->entries.data)[index] = (entry){patch, *first};
    *first = index, h->waiting++;
}

static inline void relax(heuristic *h, float *costs, int patch, float cost) {
    float before = costs[patch];
    if (cost >= before) return;
    costs[patch] = cost;
    if (before >= (float)((int)cost + 1)) enlist(h, patch, (int)cost);
}

static void spread_from(heuristic *h, int patch) {
    const ground *g = h->ground;
    float *costs = h->costs.data, own = costs[patch], rate = g->rates[((const uint8_t *)g->grades.data)[patch]];
    float to[4] = {rate, rate * (float)M_SQRT2, rate, rate * (float)M_SQRT2};
    int steep = ((const uint8_t *)g->steep.data)[patch], up = g->across;
    for (int axis = 0; axis < 4; axis++)
        to[axis] = own + (steep >> axis & 1 ? STEEP_RATE * to[axis] : to[axis]);
    int exits = ((const uint8_t *)g->exits.data)[patch];
    if (exits & EAST) relax(h, costs, patch + 1, to[0]);
    if (exits & WEST) relax(h, costs, patch - 1, to[0]);
    if (exits & NORTH) relax(h, costs, patch + up, to[2]);
    if (exits & SOUTH) relax(h, costs, patch - up, to[2]);
    if (exits & NORTH_EAST) relax(h, costs, patch + up + 1, to[1]);
    if (exits & SOUTH_WEST) relax(h, costs, patch - up - 1, to[1]);
    if (exits & NORTH_WEST) relax(h, costs, patch + up - 1, to[3]);
    if (exits & SOUTH_EAST) relax(h, costs, patch - up + 1, to[3]);
}

static void advance_frontier(heuristic *h) {
    for (int *first = &h->buckets[h->frontier & (BUCKETS - 1)]; *first != NONE; h->waiting--) {
        entry *taken = (entry *)h->entries.data + *first;
        int patch = taken->patch, next = taken->next;
        taken->next = h->spare, h->spare = *first, *first = next;
        if (((const float *)h->costs.data)[patch] >= (float)h->frontier) spread_from(h, patch);
    }
    h->frontier++;
}

bool relief_heuristic_begin(heuristic *h, const ground *g, stance target, budget *b) {
    size_t count = g->grades.size;
    if (!relief_budget_resize(b, &h->costs, sizeof(float) * count)) return false;
    h->ground = g, h->budget = b, h->entries.size = 0, h->spare = NONE, h->waiting = h->frontier = 0;
    for (int i = 0; i < BUCKETS; i++)
        h->buckets[i] = NONE;
    float *costs = h->costs.data;
    for (size_t i = 0; i < count; i++)
        costs[i] = INFINITY;
    relax(h, h->costs.data, patch_at(g, target.x, target.y), 0);
    return b->status == RELIEF_OK;
}

/* From the middle of the patch. */
static double patch_cost(heuristic *h, int patch, double enough) {
    const float *cost = (const float *)h->costs.data + patch;
    double size = h->ground->patch_size;
    if (((const uint8_t *)h->ground->grades.data)[patch] == CLOSED) return INFINITY;
    while (*cost >= (float)h->frontier && h->waiting) {
        if (h->frontier * size > enough) return h->frontier * size;
        if (h->frontier % 64 == 0 && !relief_budget_has_time(h->budget)) return INFINITY;
        advance_frontier(h);
    }
    return *cost * size;
}

/* How the cost changes over `offset` patches from the middle of one, by the neighbour on that side or else the other.
 */
static double change_over(const float *cost, int stride, double offset, bool has_lower, bool has_upper) {
    has_lower = has_lower && cost[-stride] < INFINITY, has_upper = has_upper && cost[stride] < INFINITY;
    if (has_upper && (offset >= 0 || !has_lower)) return offset * (cost[stride] - *cost);
    return has_lower ? offset * (*cost - cost[-stride]) : 0;
}

double relief_heuristic_at(heuristic *h, double x, double y, double enough) {
    const ground *g = h->ground;
    int patch = patch_at(g, x, y);
    double cost = patch_cost(h, patch, enough);
    const float *own = (const float *)h->costs.data + patch;
    if (*own >= (float)h->frontier) return cost;
    double u = x * g->patches_a_metre, v = y * g->patches_a_metre;
    int exits = ((const uint8_t *)g->exits.data)[patch];
    double change = change_over(own, 1, u - (int)u - 0.5, exits & WEST, exits & EAST) +
                    change_over(own, g->across, v - (int)v - 0.5, exits & SOUTH, exits & NORTH);
    return max_double(cost + change * g->patch_size, 0);
}
