/* A live view: serves a mapping's 3D page to browsers while the map grows. These calls are in librelief-io.
 * Make them from the mapping's thread. The view answers browsers on a thread of its own, and never waits for one. */
#ifndef RELIEF_VIEW_H
#define RELIEF_VIEW_H

#include <relief/mapping.h>
#include <relief/plan.h>

typedef struct relief_view relief_view;

/* `address` is HOST, PORT or HOST:PORT, and NULL for 127.0.0.1:8740. Port 0 is any that is free. Whoever can reach the
 * address can see the map. RELIEF_UNAVAILABLE if libmicrohttpd is not installed, or the address cannot be had. */
RELIEF_API relief_status relief_view_create(const char *address, relief_view **view, relief_error *error);
RELIEF_API void relief_view_destroy(relief_view *view);

/* What to open in a browser. It is lent for as long as the view lasts. */
RELIEF_API const char *relief_view_url(const relief_view *view);

/* What the page tells beside the map. Texts are UTF-8, and NULL for none. All is copied. */
typedef struct relief_view_status {
    const char *state;            /* a word, such as "driving" */
    const char *reason;           /* for the state */
    const char *problem;          /* what is wrong; it is shown in red under the map */
    const relief_path_pose *path; /* that the robot means to drive, in the odometry frame */
    size_t path_length;           /* 0 for none */
} relief_view_status;

/* Call it after each frame, and about ten times a second without frames. `mapping` is NULL while there is none, and at
 * least once between two mappings. `status` may be NULL. While a browser watches, this reads the map in short slices,
 * which take a twentieth of the time at most. It cannot fail: what goes wrong is shown on the page. */
RELIEF_API void relief_view_update(relief_view *view, relief_mapping *mapping, const relief_view_status *status);

/* Whether a browser has asked for news lately. If none has, a status need not be put together. */
RELIEF_API bool relief_view_is_watched(const relief_view *view);

#endif
