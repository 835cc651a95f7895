/* Reads a growing map into letters for the live view, a short slice at a time. It reads the window in rounds, and
 * between those the leaves that the window has left. */
#ifndef RELIEF_JOBS_VIEW_MAP_FEED_H
#define RELIEF_JOBS_VIEW_MAP_FEED_H

#include "base/sparse_grid.h"
#include "jobs/mapping/mapping.h"
#include "view/live/mailbox.h"
#include "view/map_facts.h"

/* Leaves, counted from the live map's first. The ends are excluded. */
typedef struct leaf_box {
    int64_t x0, y0, x1, y1;
} leaf_box;

/* Times are seconds on the monotonic clock. */
typedef struct map_feed {
    live_map map;
    leaf_box window;
    uint64_t followed_frames; /* The mapping's count when the window was last looked at. */
    uint64_t captured_frames; /* Likewise for the survey's capture. */
    double next_slice_at;

    leaf_box round;     /* the window when the round began */
    int64_t round_left; /* leaves still to read */
    uint64_t round_frames;
    double next_round_at;

    bool needs_every_leaf;
    buffer backlog;      /* of int64_t[2]: leaves outside the window that have changed */
    sparse_grid waiting; /* A leaf's value is 1 while it is in the backlog. */

    size_t route_read; /* points of the mapping's route */
    route_thinning thinning;
} map_feed;

/* The mapping must have had a frame. */
relief_status relief_feed_start(map_feed *feed, relief_mapping *mapping, int64_t id, relief_error *error);

/* Notes where the window has gone. This is cheap, and needed also while nobody watches. */
relief_status relief_feed_follow(map_feed *feed, relief_mapping *mapping, relief_error *error);

/* Adds leaves and points of the route to the letter, if it is time for that. */
relief_status relief_feed_write(map_feed *feed, relief_mapping *mapping, double now, letter *news, relief_error *error);

void relief_feed_free(map_feed *feed);

#endif
