/* Carries news from the mapping's thread to the server's. The writer never waits: it fills one of two letters, and the
 * reader holds the lock only to swap them. All heights leave out the odometry's height error, as the survey's do, so a
 * new estimate of that changes no cell. */
#ifndef RELIEF_VIEW_LIVE_MAILBOX_H
#define RELIEF_VIEW_LIVE_MAILBOX_H

#include <pthread.h>
#include <relief/rig.h>
#include <stdatomic.h>

#include "view/map_tile.h"
#include "view/traced_frame.h"

enum {
    LETTER_LEAVES = 32,    /* enough for a window of the default size */
    MAX_PATH_POINTS = 256, /* A longer path is thinned. */
    MAX_STATUS_BYTES = 1024
};

/* What is fixed for one mapping. */
typedef struct live_map {
    int64_t id; /* 0 while there is no map. A page that sees it change loads itself again. */
    double resolution;
    int64_t column; /* of the survey's cell at which tile (0, 0) of every level begins */
    int64_t row;
    int window_cells;
    relief_robot robot;
    double footprint_offset;
} live_map;

typedef struct live_sensor {
    char name[sizeof((relief_rig *)0)->sensors->name];
    double rate;       /* frames mapped a second; 0 until it is known */
    double used_share; /* of their returns */
    double mapped_at;  /* its last frame, on the monotonic clock; 0 for none */
} live_sensor;

typedef struct live_path {
    int length;
    double points[MAX_PATH_POINTS][2];
} live_path;

typedef struct live_status {
    double written_at; /* on the monotonic clock */
    char state[64];
    char reason[MAX_STATUS_BYTES];
    char problem[MAX_STATUS_BYTES];
    live_path path;

    /* The rest is set only if there is a map. */
    double position[3];
    double yaw;
    double height_error;
    double metres;
    uint64_t frames;
    int sensor_count;
    live_sensor sensors[RELIEF_MAX_SENSORS];
} live_status;

typedef struct live_leaf {
    int64_t x;
    int64_t y;
    map_tile tile;
} live_leaf;

/* The map and the status are always written whole. The rest adds up until the letter is read. */
typedef struct letter {
    bool is_written;
    live_map map;
    live_status status;
    buffer route;                             /* of route_point: those that follow the ones sent before */
    traced_frame returns[RELIEF_MAX_SENSORS]; /* Those that are not new have the number 0. */
    int leaf_count;
    live_leaf leaves[LETTER_LEAVES];
} letter;

/* It spans megabytes that are touched only when they are used, so allocate it with calloc. */
typedef struct mailbox {
    pthread_mutex_t lock;
    int open_letter;
    letter letters[2];
    _Atomic double asked_at;         /* when a browser last asked for news, on the monotonic clock; 0 for never */
    _Atomic double returns_asked_at; /* and when one that shows the returns did */
} mailbox;

double relief_mailbox_clock(void);

void relief_mailbox_create(mailbox *box);
void relief_mailbox_destroy(mailbox *box);

/* For the writer. It gives NULL if the reader is swapping the letters just now. Otherwise close the letter again. */
letter *relief_mailbox_open(mailbox *box);
void relief_mailbox_close(mailbox *box);

/* For the reader. It gives NULL if nothing has been written. Clear the letter before taking the next. */
letter *relief_mailbox_take(mailbox *box);
void relief_letter_clear(letter *news);

#endif
