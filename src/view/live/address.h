/* The address that the live view listens at, and which requests it takes there. */
#ifndef RELIEF_VIEW_LIVE_ADDRESS_H
#define RELIEF_VIEW_LIVE_ADDRESS_H

#include <netinet/in.h>

#include "base/error.h"

enum { MAX_HOST_BYTES = 256 };

typedef struct listen_address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } socket;
    int port;
    bool is_loopback;
    bool is_wildcard;
    char host[MAX_HOST_BYTES];    /* as it was given */
    char machine[MAX_HOST_BYTES]; /* this computer's name */
} listen_address;

/* `text` is as for relief_view_create. */
relief_status relief_address_read(const char *text, listen_address *address, relief_error *error);
void relief_address_url(const listen_address *address, char *url, size_t url_bytes);

/* The headers that tell whom a request is for, and who made it. NULL for one that is missing. */
typedef struct request_source {
    const char *host;
    const char *origin;
    const char *referer;
    const char *fetch_site;
} request_source;

/* Says why the request is refused, or gives NULL. */
const char *relief_address_refusal(const listen_address *address, request_source source);

#endif
