/* A read-only HTTP server on one thread. It guards the requests, and compresses the answers that a handler makes. */
#ifndef RELIEF_VIEW_LIVE_HTTP_SERVER_H
#define RELIEF_VIEW_LIVE_HTTP_SERVER_H

#include "base/buffer.h"

typedef struct http_server http_server;
typedef struct http_request http_request;

typedef enum http_code {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_NOT_ALLOWED = 405,
    HTTP_GONE = 410,
    HTTP_FAILED = 500
} http_code;

/* The body is lent until the handler is next called. */
typedef struct http_answer {
    http_code code;
    const char *type;
    const void *body;
    size_t size;
} http_answer;

http_answer relief_http_text(http_code code, const char *text);

/* A value of the request's query, or NULL. */
const char *relief_http_argument(const http_request *request, const char *name);

typedef http_answer http_handler(void *context, const char *path, const http_request *request);

/* `address` is as for relief_view_create. The handler runs on the server's thread. */
relief_status relief_http_start(const char *address, http_handler *handler, void *context, http_server **server,
                                relief_error *error);
void relief_http_stop(http_server *server);
const char *relief_http_url(const http_server *server);

#endif
