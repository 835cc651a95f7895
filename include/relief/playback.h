/* Records a scene as it changes, and writes it as one web page with a time slider. These calls are in librelief-io.
 *
 * Everything given is copied, and every text stays text. Times are seconds from any epoch, and must not run backwards
 * for one actor, line or map. A call that fails is remembered, and reported when the page is written. A long scene is
 * thinned evenly in time, so record every step. One thread at a time may use a playback. */
#ifndef RELIEF_PLAYBACK_H
#define RELIEF_PLAYBACK_H

#include <relief/map.h>
#include <stdio.h>

typedef struct relief_playback relief_playback;

/* `kind` is a word such as "Fleet", and `title` names the input. */
RELIEF_API relief_status relief_playback_create(const char *kind, const char *title, relief_playback **playback,
                                                relief_error *error);
RELIEF_API void relief_playback_destroy(relief_playback *playback);

/* A figure for the head of the page, such as "Arrived" and "12 of 12". Up to six fit well. */
RELIEF_API void relief_playback_fact(relief_playback *playback, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- The ground ---- */

/* The cost as known at `time`: a whole map once, or a sliding window again and again, always of one resolution.
 * What was seen earlier stays where this grid is unknown. */
RELIEF_API void relief_playback_map(relief_playback *playback, double time, const relief_grid *cost);

/* Metres, centred on a placement: a rectangle, or with no length a disc, or with neither a small mark. */
typedef struct relief_outline {
    double length, width, radius;
} relief_outline;

RELIEF_API void relief_playback_obstacle(relief_playback *playback, relief_placement at, relief_outline outline);

/* ---- Actors: robots, walkers, estimates, sensors ---- */

typedef enum relief_activity {
    RELIEF_ACTIVITY_MOVING,
    RELIEF_ACTIVITY_WAITING,
    RELIEF_ACTIVITY_ARRIVED
} relief_activity;

/* Returns the actor's number: 0 for the first, and so on. `goal` may be NULL. */
RELIEF_API int relief_playback_actor(relief_playback *playback, const char *name, relief_outline outline,
                                     const relief_placement *goal);

/* The page moves the actor smoothly between these, draws its trail, and adds up how long it waited. */
RELIEF_API void relief_playback_move(relief_playback *playback, int actor, double time, relief_placement at,
                                     relief_activity activity);

typedef enum relief_path_kind {
    RELIEF_PATH_PLANNED,  /* the whole way to the goal */
    RELIEF_PATH_PREDICTED /* the controller's next few seconds */
} relief_path_kind;

/* Shown from `time` until the actor's next path of that kind. A path of no placements shows none. */
RELIEF_API void relief_playback_path(relief_playback *playback, int actor, double time, relief_path_kind kind,
                                     const relief_placement *path, size_t count);

/* A measured position, drawn as a dot. */
RELIEF_API void relief_playback_reading(relief_playback *playback, int actor, double time, double x, double y);

/* The covariance of the actor's position, in square metres, drawn around it as a 95% ellipse. */
RELIEF_API void relief_playback_uncertainty(relief_playback *playback, int actor, double time, double var_x,
                                            double cov_xy, double var_y);

/* ---- Plots over time ---- */

/* Returns the number of a new line. Lines that give the same `plot` title share its axes and the first one's unit. */
RELIEF_API int relief_playback_line(relief_playback *playback, const char *plot, const char *unit, const char *name);

/* NaN leaves a gap. */
RELIEF_API void relief_playback_sample(relief_playback *playback, int line, double time, double value);

/* ---- The page ---- */

/* The caller checks the file for failed writes. */
RELIEF_API relief_status relief_playback_write(const relief_playback *playback, FILE *file, relief_error *error);

/* Writes the file at `path` whole or not at all. */
RELIEF_API relief_status relief_playback_save(const relief_playback *playback, const char *path, relief_error *error);

#endif
