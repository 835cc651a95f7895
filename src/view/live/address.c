#include "view/live/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_HOST "127.0.0.1"
#define SCHEME "http://"
enum { DEFAULT_PORT = 8740, MAX_PORT = 65535, LOOPBACK_NETWORK = 127 };

static bool is_number(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

/* Splits HOST or HOST:PORT, where an IPv6 host stands in brackets. `*port` is NULL if there is none. */
static bool split_host(const char *text, char host[MAX_HOST_BYTES], const char **port) {
    bool has_brackets = *text == '[';
    text += has_brackets;
    size_t length = strcspn(text, has_brackets ? "]" : ":");
    if (length >= MAX_HOST_BYTES || (has_brackets && !text[length])) return false;
    snprintf(host, MAX_HOST_BYTES, "%.*s", (int)length, text);
    const char *rest = text + length + has_brackets;
    *port = *rest ? rest + 1 : NULL;
    return !*rest || (*rest == ':' && is_number(*port));
}

static bool is_loopback_v4(struct in_addr address) { return ntohl(address.s_addr) >> 24 == LOOPBACK_NETWORK; }

static relief_status look_up(listen_address *address, relief_error *error) {
    struct addrinfo *found;
    int failure = getaddrinfo(address->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure) return REFUSE(error, "the view's host %s is unknown: %s", address->host, gai_strerror(failure));
    memcpy(&address->socket, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    if (address->socket.any.sa_family == AF_INET) {
        address->socket.v4.sin_port = htons((uint16_t)address->port);
        address->is_loopback = is_loopback_v4(address->socket.v4.sin_addr);
        address->is_wildcard = address->socket.v4.sin_addr.s_addr == htonl(INADDR_ANY);
    } else {
        address->socket.v6.sin6_port = htons((uint16_t)address->port);
        address->is_loopback = IN6_IS_ADDR_LOOPBACK(&address->socket.v6.sin6_addr);
        address->is_wildcard = IN6_IS_ADDR_UNSPECIFIED(&address->socket.v6.sin6_addr);
    }
    return RELIEF_OK;
}

relief_status relief_address_read(const char *text, listen_address *address, relief_error *error) {
    *address = (listen_address){.port = DEFAULT_PORT};
    const char *port = text;
    if (text && !is_number(text) && !split_host(text, address->host, &port))
        return REFUSE(error, "the view's address is \"%.200s\", but must be like 8740, 0.0.0.0:8740 or [::1]:8740",
                      text);
    if (port) {
        unsigned long number = strtoul(port, NULL, 10);
        if (number > MAX_PORT) return REFUSE(error, "the view's port is %.20s, but may be %d at most", port, MAX_PORT);
        address->port = (int)number;
    }
    if (!*address->host) snprintf(address->host, sizeof address->host, DEFAULT_HOST);
    if (gethostname(address->machine, sizeof address->machine - 1) != 0) *address->machine = '\0';
    return look_up(address, error);
}

void relief_address_url(const listen_address *address, char *url, size_t url_bytes) {
    const char *host = address->is_wildcard && *address->machine ? address->machine : address->host;
    snprintf(url, url_bytes, strchr(host, ':') ? SCHEME "[%s]:%d/" : SCHEME "%s:%d/", host, address->port);
}

/* Another site can make its own name lead here, and would then be allowed to read the answers. So only the names that
 * are known to be this computer's are served. A numeric address cannot be taken over like that. */
static bool is_own_host(const listen_address *address, const char *host) {
    if (strcasecmp(host, "localhost") == 0 || strcasecmp(host, address->host) == 0) return true;
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1) return !address->is_loopback || is_loopback_v4(v4);
    if (inet_pton(AF_INET6, host, &v6) == 1) return !address->is_loopback || IN6_IS_ADDR_LOOPBACK(&v6);
    size_t length = strlen(address->machine);
    if (address->is_loopback || length == 0 || strncasecmp(host, address->machine, length) != 0) return false;
    return !host[length] || strcasecmp(host + length, ".local") == 0;
}

static bool is_page_of(const char *url, const char *host) {
    if (strncmp(url, SCHEME, strlen(SCHEME)) != 0) return false;
    url += strlen(SCHEME);
    return strcspn(url, "/") == strlen(host) && strncasecmp(url, host, strlen(host)) == 0;
}

/* The port is not checked, since a tunnel may change it. */
const char *relief_address_refusal(const listen_address *address, request_source source) {
    char host[MAX_HOST_BYTES];
    const char *port;
    if (!source.host || !split_host(source.host, host, &port) || !is_own_host(address, host))
        return "The live view does not answer to this host name. Use the address that it printed, or a numeric one.\n";
    bool is_own =
        (!source.origin || is_page_of(source.origin, source.host)) &&
        (!source.referer || is_page_of(source.referer, source.host)) &&
        (!source.fetch_site || strcmp(source.fetch_site, "same-origin") == 0 || strcmp(source.fetch_site, "none") == 0);
    return is_own ? NULL : "The live view does not answer other sites. Type its address into the browser.\n";
}
