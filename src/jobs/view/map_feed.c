#include "jobs/view/map_feed.h"

#include <math.h>

#include "base/clock.h"
#include "view/live/tile_store.h"

#define ROUND_PAUSE 0.2            /* seconds between two readings of the window */
#define SLICE_SECONDS 0.001        /* of reading leaves, which is as long as a frame that arrives just then must wait */
#define MAX_TIME_SHARE 0.05        /* of the mapping's thread */
enum { ROUTE_POINTS_READ = 1000 }; /* in a slice */

/* The robot starts a third of the way into a tile of the top level. That is far from an edge on every level, so few
 * tiles change with the window. */
enum { START_LEAF = (1 << LIVE_TOP_LEVEL) / 3 };

static int64_t leaf_of(int64_t cell) { return (cell - (cell & (MAP_TILE_SIDE - 1))) / MAP_TILE_SIDE; }

static leaf_box leaves_of(const live_map *map, relief_region cells) {
    int64_t column = cells.column - map->column;
    int64_t row = cells.row - map->row;
    return (leaf_box){leaf_of(column), leaf_of(row), leaf_of(column + cells.width - 1) + 1,
                      leaf_of(row + cells.height - 1) + 1};
}

static relief_status find_window(relief_mapping *mapping, relief_region *window, relief_error *error) {
    relief_grid grid = relief_map_device_layer(mapping->map, RELIEF_LAYER_COST);
    if (!grid.values) return FAIL(error, RELIEF_UNAVAILABLE, "the mapper has failed");
    *window = (relief_region){llround(grid.origin[0] / grid.resolution), llround(grid.origin[1] / grid.resolution),
                              grid.width, grid.height};
    return RELIEF_OK;
}

relief_status relief_feed_start(map_feed *feed, relief_mapping *mapping, int64_t id, relief_error *error) {
    relief_region window;
    TRY(find_window(mapping, &window, error));
    double offset = relief_robot_value(&mapping->robot, "robot.footprint_offset");
    *feed = (map_feed){.map = {.id = id,
                               .resolution = relief_survey_resolution(mapping->survey),
                               .column = (leaf_of(window.column + window.width / 2) - START_LEAF) * MAP_TILE_SIDE,
                               .row = (leaf_of(window.row + window.height / 2) - START_LEAF) * MAP_TILE_SIDE,
                               .window_cells = (int)window.width,
                               .robot = mapping->rig.config.robot,
                               .footprint_offset = isnan(offset) ? 0 : offset},
                       .needs_every_leaf = true,
                       .thinning.spacing = MIN_ROUTE_SPACING};
    feed->window = leaves_of(&feed->map, window);
    return RELIEF_OK;
}

void relief_feed_free(map_feed *feed) {
    relief_buffer_free(&feed->backlog);
    relief_sparse_grid_free(&feed->waiting);
    *feed = (map_feed){0};
}

/* ---- The backlog ---- */

static bool holds_leaf(leaf_box box, int64_t x, int64_t y) {
    return x >= box.x0 && x < box.x1 && y >= box.y0 && y < box.y1;
}

/* Those in the window are left out, since the next round reads them. */
static relief_status add_to_backlog(map_feed *feed, leaf_box leaves, relief_error *error) {
    for (int64_t y = leaves.y0; y < leaves.y1; y++) {
        for (int64_t x = leaves.x0; x < leaves.x1; x++) {
            if (holds_leaf(feed->window, x, y)) continue;
            sparse_cell *cell;
            TRY(relief_sparse_grid_find_or_add(&feed->waiting, x, y, &cell, error));
            if (!cell->value) TRY(relief_buffer_append(&feed->backlog, cell->at, sizeof cell->at, error));
            cell->value = 1;
        }
    }
    return RELIEF_OK;
}

relief_status relief_feed_follow(map_feed *feed, relief_mapping *mapping, relief_error *error) {
    if (feed->followed_frames == mapping->totals.frames) return RELIEF_OK;
    feed->followed_frames = mapping->totals.frames;
    relief_region window;
    TRY(find_window(mapping, &window, error));
    leaf_box before = feed->window;
    feed->window = leaves_of(&feed->map, window);
    /* If it has gone further than to the next leaf, it may have been anywhere in between. */
    feed->needs_every_leaf |= llabs(feed->window.x0 - before.x0) > 1 || llabs(feed->window.y0 - before.y0) > 1;
    return add_to_backlog(feed, before, error);
}

typedef struct backlog_scan {
    map_feed *feed;
    relief_status status;
    relief_error *error;
} backlog_scan;

static void add_region_to_backlog(relief_region region, void *context) {
    backlog_scan *scan = context;
    if (scan->status == RELIEF_OK)
        scan->status = add_to_backlog(scan->feed, leaves_of(&scan->feed->map, region), scan->error);
}

/* ---- Reading ---- */

static void start_round_if_due(map_feed *feed, uint64_t frames, double now) {
    if (feed->round_left || now < feed->next_round_at || feed->round_frames == frames) return;
    feed->round = feed->window;
    feed->round_left = (feed->round.x1 - feed->round.x0) * (feed->round.y1 - feed->round.y0);
    feed->round_frames = frames;
}

static void choose_leaf(map_feed *feed, double now, live_leaf *leaf) {
    if (feed->round_left) {
        int64_t width = feed->round.x1 - feed->round.x0;
        feed->round_left--;
        feed->next_round_at = now + ROUND_PAUSE;
        leaf->x = feed->round.x0 + feed->round_left % width;
        leaf->y = feed->round.y0 + feed->round_left / width;
        return;
    }
    feed->backlog.size -= sizeof(int64_t[2]);
    const int64_t *at = (const int64_t *)feed->backlog.data + feed->backlog.size / sizeof *at;
    leaf->x = at[0];
    leaf->y = at[1];
    relief_sparse_grid_find(&feed->waiting, leaf->x, leaf->y)->value = 0;
}

static bool has_leaf_for(const map_feed *feed, const letter *news) {
    return (feed->round_left || feed->backlog.size) && news->leaf_count < LETTER_LEAVES;
}

static relief_status read_leaves(map_feed *feed, const relief_mapping *mapping, double now, letter *news,
                                 relief_error *error) {
    double end = cpu_seconds() + SLICE_SECONDS;
    while (has_leaf_for(feed, news) && cpu_seconds() < end) {
        live_leaf *leaf = &news->leaves[news->leaf_count];
        choose_leaf(feed, now, leaf);
        TRY(relief_tile_read(mapping->survey, feed->map.column + leaf->x * MAP_TILE_SIDE,
                             feed->map.row + leaf->y * MAP_TILE_SIDE, &leaf->tile, error));
        relief_tile_raise(&leaf->tile, (float)-mapping->totals.height_error);
        news->leaf_count++;
    }
    return RELIEF_OK;
}

static relief_status read_route(map_feed *feed, const relief_mapping *mapping, buffer *points, relief_error *error) {
    const relief_placement *route = mapping->route.data;
    size_t first_new = points->size / sizeof(route_point);
    for (int i = 0; i < ROUTE_POINTS_READ && feed->route_read < route_length(mapping); i++)
        TRY(relief_thin_route(&feed->thinning, mapping->survey, route[feed->route_read++], points, error));
    for (size_t i = first_new; i < points->size / sizeof(route_point); i++)
        ((route_point *)points->data)[i].elevation -= mapping->totals.height_error;
    return RELIEF_OK;
}

static relief_status read_slice(map_feed *feed, relief_mapping *mapping, double now, letter *news,
                                relief_error *error) {
    if (feed->captured_frames != mapping->totals.frames) TRY(relief_survey_capture(mapping->survey, error));
    feed->captured_frames = mapping->totals.frames;
    if (feed->needs_every_leaf) {
        backlog_scan scan = {feed, RELIEF_OK, error};
        relief_survey_regions(mapping->survey, add_region_to_backlog, &scan);
        TRY(scan.status);
        feed->needs_every_leaf = false;
    }
    TRY(read_route(feed, mapping, &news->route, error));
    return read_leaves(feed, mapping, now, news, error);
}

relief_status relief_feed_write(map_feed *feed, relief_mapping *mapping, double now, letter *news,
                                relief_error *error) {
    if (now < feed->next_slice_at) return RELIEF_OK;
    start_round_if_due(feed, mapping->totals.frames, now);
    /* A few new points of the route can wait for the next round, and so share its capture. */
    bool is_route_due = feed->route_read < route_length(mapping) && feed->captured_frames == mapping->totals.frames;
    if (!has_leaf_for(feed, news) && !is_route_due) return RELIEF_OK;
    double began = cpu_seconds();
    relief_status status = read_slice(feed, mapping, now, news, error);
    feed->next_slice_at = now + (cpu_seconds() - began) / MAX_TIME_SHARE;
    return status;
}
