/* All that the server knows: what it has read from the mailbox so far. Only the server's thread uses it. */
#ifndef RELIEF_VIEW_LIVE_LIVE_SCENE_H
#define RELIEF_VIEW_LIVE_LIVE_SCENE_H

#include "view/live/mailbox.h"
#include "view/live/tile_store.h"

/* A struct of all zeros knows nothing. */
typedef struct live_scene {
    uint32_t version;      /* It counts the letters. */
    uint32_t path_version; /* in which the path last changed */
    live_map map;
    live_status status;
    tile_store tiles;
    buffer route; /* of route_point */
    traced_frame returns[RELIEF_MAX_SENSORS];
    relief_error failure; /* why a part of the map was lost; empty if none was */
} live_scene;

void relief_scene_read_mail(live_scene *scene, mailbox *box);

/* This is LiveNews in page/types.d.ts, for a page that has version `since` and so many points of the route. */
json_t *relief_scene_news(const live_scene *scene, uint32_t since, size_t route_points);

/* This is LiveMapFacts there. */
json_t *relief_scene_facts(const live_scene *scene);

void relief_scene_free(live_scene *scene);

#endif
