/* Answers the live page's requests. All answers are made in memory; no path names a file.
 *
 *   /                                 the page
 *   /news?since=V&route=N&returns=1   the status, and what has changed; LiveNews in page/types.d.ts
 *   /facts?map=ID                     LiveMapFacts
 *   /tiles?map=ID&list=L,X,Y,V,...    the cells that changed after version V, for as many of the tiles as fit
 *   /returns?map=ID&sensor=N          the sensor's last traced frame
 *
 * A browser asks again only once it has its answer. So a slow one gets fewer and larger steps, and nothing piles up. */
#ifndef RELIEF_VIEW_LIVE_LIVE_SITE_H
#define RELIEF_VIEW_LIVE_LIVE_SITE_H

#include "view/live/http_server.h"
#include "view/live/live_scene.h"

typedef struct live_site {
    mailbox *mail;
    live_scene scene;
    char *markup; /* of the page */
    size_t markup_size;
    buffer answer;
    relief_error error;
} live_site;

/* Destroy it even if this fails. */
relief_status relief_site_create(live_site *site, mailbox *mail, relief_error *error);
void relief_site_destroy(live_site *site);

/* This is an http_handler, whose context is the site. */
http_answer relief_site_answer(void *context, const char *path, const http_request *request);

#endif
