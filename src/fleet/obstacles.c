#include "fleet/obstacles.h"

#include <stdlib.h>

/* Buckets grow until there are no more of them, and no more entries in them, than these allow. */
enum { SPARE_BUCKETS = 1 << 20, BUCKETS_EACH = 4, ENTRIES_EACH = 32 };

relief_status relief_fleet_obstacles_create(obstacles *o, const relief_fleet_disc *discs, size_t disc_count,
                                            const relief_grid *map, relief_error *error) {
    *o = (obstacles){.count = disc_count + (map ? relief_fleet_outline_trace(map, NULL) : 0), .disc_count = disc_count};
    if (o->count > RELIEF_FLEET_MAX_OBSTACLES)
        return REFUSE(error, "the discs and the straight pieces of the map's outline number %zu, but the limit is %d",
                      o->count, RELIEF_FLEET_MAX_OBSTACLES);
    o->all = calloc(o->count + 1, sizeof *o->all);
    if (!o->all) return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < disc_count; i++) {
        vec centre = {discs[i].x, discs[i].y};
        o->all[i] = (obstacle){{centre, centre}, discs[i].radius};
    }
    if (map) relief_fleet_outline_trace(map, o->all + disc_count);
    return RELIEF_OK;
}

void relief_fleet_obstacles_free(obstacles *o) {
    free(o->all);
    free(o->starts);
    free(o->members);
}

/* The lowest and the highest corner of the box that holds a segment, with room around it. */
static segment box_around(segment s, double room) {
    return (segment){{min_double(s.from.x, s.to.x) - room, min_double(s.from.y, s.to.y) - room},
                     {max_double(s.from.x, s.to.x) + room, max_double(s.from.y, s.to.y) + room}};
}

static segment box_around_all(const obstacles *o) {
    segment all = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < o->count; i++) {
        segment box = box_around(o->all[i].core, o->all[i].radius + o->reach);
        all.from = box_around((segment){all.from, box.from}, 0).from;
        all.to = box_around((segment){all.to, box.to}, 0).to;
    }
    return all;
}

typedef struct span {
    int first, last;
} span;

static span buckets_between(double low, double high, int count) {
    return (span){(int)clamp_double(low, 0, count), (int)max_double(min_double(floor(high), count - 1), -1)};
}

static segment in_buckets(const obstacles *o, segment s) {
    return (segment){times(minus(s.from, o->corner), 1 / o->side), times(minus(s.to, o->corner), 1 / o->side)};
}

/* For a segment in units of buckets: the rows that it comes within `room` of, and the columns in one of them. */
static span rows_of(const obstacles *o, segment s, double room) {
    segment box = box_around(s, room);
    return buckets_between(box.from.y, box.to.y, o->rows);
}

static span columns_of(const obstacles *o, segment s, double room, int row) {
    vec way = minus(s.to, s.from);
    double enters = 0, leaves = 1;
    if (way.y != 0) {
        enters = clamp_double((row - room - s.from.y) / way.y, 0, 1);
        leaves = clamp_double((row + 1 + room - s.from.y) / way.y, 0, 1);
    }
    segment box = box_around((segment){along(s.from, way, enters), along(s.from, way, leaves)}, room);
    return buckets_between(box.from.x, box.to.x, o->columns);
}

typedef enum filing_pass { TOTAL, COUNT, PLACE } filing_pass;

static size_t file_all(obstacles *o, filing_pass pass, size_t most) {
    size_t entries = 0;
    for (size_t i = o->count; i-- > 0 && entries <= most;) {
        segment core = in_buckets(o, o->all[i].core);
        double room = (o->all[i].radius + o->reach) / o->side;
        for (span rows = rows_of(o, core, room); rows.first <= rows.last; rows.first++)
            for (span columns = columns_of(o, core, room, rows.first); columns.first <= columns.last; columns.first++) {
                int bucket = rows.first * o->columns + columns.first;
                if (pass == COUNT) o->starts[bucket]++;
                if (pass == PLACE) o->members[--o->starts[bucket]] = (uint32_t)i;
                entries++;
            }
    }
    return entries;
}

/* Gives the number of entries. */
static size_t choose_buckets(obstacles *o) {
    segment box = box_around_all(o);
    size_t most_entries = SPARE_BUCKETS + ENTRIES_EACH * o->count;
    o->corner = box.from;
    for (o->side = 2 * o->reach;; o->side *= 2) {
        vec size = plus(in_buckets(o, box).to, (vec){1, 1});
        if (size.x * size.y > (double)(SPARE_BUCKETS + BUCKETS_EACH * o->count)) continue;
        o->columns = (int)size.x, o->rows = (int)size.y;
        size_t entries = file_all(o, TOTAL, most_entries);
        if (entries <= most_entries) return entries;
    }
}

relief_status relief_fleet_obstacles_cover(obstacles *o, double reach, relief_error *error) {
    if (reach <= o->reach) return RELIEF_OK;
    obstacles wider = *o;
    wider.reach = max_double(reach, 1.5 * o->reach);
    if (o->count) {
        size_t entries = choose_buckets(&wider), buckets = (size_t)wider.columns * wider.rows;
        wider.starts = calloc(buckets + 1, sizeof *wider.starts);
        wider.members = calloc(entries + 1, sizeof *wider.members);
        if (!wider.starts || !wider.members) return free(wider.starts), free(wider.members), OUT_OF_MEMORY(error);
        file_all(&wider, COUNT, entries);
        for (size_t i = 0; i < buckets; i++)
            wider.starts[i + 1] += wider.starts[i];
        file_all(&wider, PLACE, entries);
        free(o->starts);
        free(o->members);
    }
    *o = wider;
    return RELIEF_OK;
}

double relief_fleet_obstacles_clearance(const obstacles *o, vec point, size_t *nearest) {
    double least = o->reach;
    for (obstacle_list near = obstacles_near(o, point); near.next != near.end; near.next++) {
        const obstacle *it = &o->all[*near.next];
        double distance = norm(towards_segment(point, it->core)) - it->radius;
        if (distance >= least) continue;
        least = distance;
        if (nearest) *nearest = *near.next;
    }
    return least;
}

static bool blocks(const obstacle *it, bool is_disc, segment way, double radius) {
    double needed = radius + it->radius;
    if (!is_disc) {
        /* Most pieces lie wholly to one side, which is much quicker to see than how far away they are. */
        vec ahead = minus(way.to, way.from);
        double one = cross(ahead, minus(it->core.from, way.from)), other = cross(ahead, minus(it->core.to, way.from));
        if (one * other > 0 && min_double(one * one, other * other) > needed * needed * norm2(ahead)) return false;
    }
    double closest2 = norm2(is_disc ? towards_segment(it->core.from, way) : across_segments(way, it->core));
    if (closest2 >= needed * needed) return false;
    vec at_ends = shorter(towards_segment(way.from, it->core), towards_segment(way.to, it->core));
    return closest2 <= (1 - 1e-9) * norm2(at_ends);
}

bool relief_fleet_obstacles_let_pass(const obstacles *o, segment way, double radius) {
    if (!o->count) return true;
    segment line = in_buckets(o, way);
    for (span rows = rows_of(o, line, 0); rows.first <= rows.last; rows.first++) {
        span columns = columns_of(o, line, 0, rows.first);
        const uint32_t *row = &o->starts[rows.first * o->columns];
        for (uint32_t k = row[columns.first]; k < row[columns.last + 1]; k++)
            if (blocks(&o->all[o->members[k]], o->members[k] < o->disc_count, way, radius)) return false;
    }
    return true;
}
