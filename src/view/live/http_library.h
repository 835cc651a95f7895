/* Loads libmicrohttpd when a view is opened. It brings in a TLS library, so linking it would slow the start of every
 * command. */
#ifndef RELIEF_VIEW_LIVE_HTTP_LIBRARY_H
#define RELIEF_VIEW_LIVE_HTTP_LIBRARY_H

#include <microhttpd.h>

#include "base/error.h"

// clang-format off
#define HTTP_FUNCTIONS(X) \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_get_daemon_info) X(MHD_lookup_connection_value) \
    X(MHD_create_response_from_buffer) X(MHD_add_response_header) X(MHD_queue_response) X(MHD_destroy_response)
// clang-format on

/* Holds a pointer to each function, under the function's own name. */
typedef struct http_library {
#define DECLARE_HTTP_POINTER(name) __typeof__(name) *name;
    HTTP_FUNCTIONS(DECLARE_HTTP_POINTER)
#undef DECLARE_HTTP_POINTER
} http_library;

/* The library stays loaded. */
relief_status relief_http_load(http_library *http, relief_error *error);

#endif
