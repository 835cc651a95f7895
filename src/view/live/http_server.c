#include "view/live/http_server.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/portable.h"
#include "view/live/address.h"
#include "view/live/http_library.h"

enum {
    MAX_CONNECTIONS = 128,  /* A browser opens up to six. With the size of an answer, this bounds the memory. */
    IDLE_SECONDS = 10,      /* after which a dead browser's connection is closed */
    COMPRESSION_LEVEL = 1,  /* the fastest, since the robot's processor is scarcer than its link */
    MIN_PACKED_BYTES = 256, /* Less is not worth compressing. */
    NICENESS = 5            /* On a busy processor the server yields to the mapper. */
};

/* The page may not be framed, cached, or read by another site. */
static const char *const COMMON_HEADERS[][2] = {{"Cache-Control", "no-store"},
                                                {"Cross-Origin-Resource-Policy", "same-origin"},
                                                {"X-Content-Type-Options", "nosniff"},
                                                {"X-Frame-Options", "DENY"},
                                                {"Allow", "GET, HEAD"}};

struct http_server {
    http_library http;
    listen_address address;
    http_handler *handler;
    void *context;
    struct MHD_Daemon *daemon;
    struct libdeflate_compressor *compressor;
    buffer packed;
    bool is_nice;
    char url[2 * MAX_HOST_BYTES];
};

struct http_request {
    const http_library *http;
    struct MHD_Connection *connection;
};

http_answer relief_http_text(http_code code, const char *text) {
    return (http_answer){code, "text/plain; charset=utf-8", text, strlen(text)};
}

const char *relief_http_argument(const http_request *request, const char *name) {
    return request->http->MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static const char *header_of(const http_request *request, const char *name) {
    return request->http->MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

/* Gives false, and leaves the answer as it is, if it should not or cannot be compressed. */
static bool pack_answer(http_server *server, const http_request *request, http_answer *answer) {
    const char *accepted = header_of(request, "Accept-Encoding");
    if (answer->size < MIN_PACKED_BYTES || !accepted || !strstr(accepted, "gzip")) return false;
    size_t room = libdeflate_gzip_compress_bound(server->compressor, answer->size);
    if (relief_buffer_resize(&server->packed, room, NULL) != RELIEF_OK) return false;
    answer->size = libdeflate_gzip_compress(server->compressor, answer->body, answer->size, server->packed.data, room);
    answer->body = server->packed.data;
    return true;
}

static enum MHD_Result send_answer(http_server *server, const http_request *request, http_answer answer) {
    const http_library *http = &server->http;
    bool is_packed = pack_answer(server, request, &answer);
    struct MHD_Response *response =
        http->MHD_create_response_from_buffer(answer.size, (void *)answer.body, MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    bool is_whole = http->MHD_add_response_header(response, "Content-Type", answer.type) == MHD_YES;
    if (is_packed) is_whole &= http->MHD_add_response_header(response, "Content-Encoding", "gzip") == MHD_YES;
    for (int i = 0; i < LENGTH(COMMON_HEADERS); i++)
        is_whole &= http->MHD_add_response_header(response, COMMON_HEADERS[i][0], COMMON_HEADERS[i][1]) == MHD_YES;
    enum MHD_Result result = is_whole ? http->MHD_queue_response(request->connection, answer.code, response) : MHD_NO;
    http->MHD_destroy_response(response);
    return result;
}

/* On Linux this changes only the calling thread. */
static void yield_to_the_mapper(http_server *server) {
    if (server->is_nice) return;
    server->is_nice = true;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
}

/* The library calls this once for the headers, and again when the request is whole. MHD_NO closes the connection. */
static enum MHD_Result take_request(void *context, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *upload, size_t *upload_size,
                                    void **progress) {
    (void)version;
    (void)upload;
    http_server *server = context;
    http_request request = {&server->http, connection};
    yield_to_the_mapper(server);
    if (*progress)
        return *upload_size ? MHD_NO : send_answer(server, &request, server->handler(server->context, path, &request));

    request_source source = {header_of(&request, "Host"), header_of(&request, "Origin"), header_of(&request, "Referer"),
                             header_of(&request, "Sec-Fetch-Site")};
    const char *refusal = relief_address_refusal(&server->address, source);
    if (refusal) return send_answer(server, &request, relief_http_text(HTTP_FORBIDDEN, refusal));
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return send_answer(server, &request, relief_http_text(HTTP_NOT_ALLOWED, "The live view is read-only.\n"));
    *progress = server;
    return MHD_YES;
}

static relief_status start_listening(http_server *server, const char *text, relief_error *error) {
    listen_address *address = &server->address;
    TRY(relief_address_read(text, address, error));
    TRY(relief_http_load(&server->http, error));
    server->compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!server->compressor) return OUT_OF_MEMORY(error);

    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    if (address->socket.any.sa_family == AF_INET6) flags |= MHD_USE_DUAL_STACK;
    server->daemon = server->http.MHD_start_daemon(
        flags, (uint16_t)address->port, NULL, NULL, take_request, server, MHD_OPTION_SOCK_ADDR, &address->socket.any,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_END);
    if (!server->daemon)
        return FAIL(error, RELIEF_UNAVAILABLE,
                    "the live view cannot listen at %s, port %d: %m; give it another address", address->host,
                    address->port);
    const union MHD_DaemonInfo *info = server->http.MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT);
    if (info) address->port = info->port;
    relief_address_url(address, server->url, sizeof server->url);
    return RELIEF_OK;
}

relief_status relief_http_start(const char *address, http_handler *handler, void *context, http_server **server,
                                relief_error *error) {
    *server = calloc(1, sizeof **server);
    if (!*server) return OUT_OF_MEMORY(error);
    (*server)->handler = handler;
    (*server)->context = context;
    relief_status status = start_listening(*server, address, error);
    if (status != RELIEF_OK) {
        relief_http_stop(*server);
        *server = NULL;
    }
    return status;
}

void relief_http_stop(http_server *server) {
    if (!server) return;
    if (server->daemon) server->http.MHD_stop_daemon(server->daemon);
    libdeflate_free_compressor(server->compressor);
    relief_buffer_free(&server->packed);
    free(server);
}

const char *relief_http_url(const http_server *server) { return server->url; }
