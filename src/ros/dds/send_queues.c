/* A datagram goes straight to its receiver's socket while that has room. A thread sends the rest as the link allows. */
#include "ros/dds/send_queues.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"

enum {
    MAX_RECEIVERS = 32,
    LARGE_DATAGRAM = 4096,  /* bytes; a receiver gets a queue with its first datagram of this size */
    MAX_BACKLOG = 64 << 20, /* bytes */
    POLL_MILLISECONDS = 10  /* until the thread notices a further queue that has filled */
};

/* Nanoseconds. A message is written in one burst that is shorter than this, and a part of one is of no use. So a queue
 * takes everything for this long after it has begun to fill, and then nothing until it is empty. */
#define BURST_TIME 40000000

typedef struct receiver {
    udp_address address;
    int socket;
    buffer backlog; /* of datagrams, each after its size as a size_t */
    size_t sent;    /* bytes of the backlog */
    uint64_t backlog_since, used_at;
} receiver;

struct send_queues {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_ending;
    int count;
    receiver receivers[MAX_RECEIVERS];
};

/* It is false only if the socket is full. After any other failure the datagram is lost, as UDP allows. */
static bool try_to_send(receiver *to, const struct iovec *parts, size_t count) {
    const struct msghdr message = {.msg_name = &to->address,
                                   .msg_namelen = sizeof to->address,
                                   .msg_iov = (struct iovec *)parts,
                                   .msg_iovlen = count};
    return sendmsg(to->socket, &message, MSG_DONTWAIT) >= 0 || errno != EAGAIN;
}

static void send_backlog(receiver *to) {
    while (to->sent < to->backlog.size) {
        char *next = (char *)to->backlog.data + to->sent;
        struct iovec datagram = {.iov_base = next + sizeof(size_t)};
        memcpy(&datagram.iov_len, next, sizeof(size_t));
        if (!try_to_send(to, &datagram, 1)) return;
        to->sent += sizeof(size_t) + datagram.iov_len;
    }
    to->backlog.size = 0;
    to->sent = 0;
}

static void *send_until_ended(void *context) {
    send_queues *queues = context;
    pthread_mutex_lock(&queues->lock);
    while (!queues->is_ending) {
        struct pollfd full[MAX_RECEIVERS];
        nfds_t count = 0;
        for (int i = 0; i < queues->count; i++) {
            receiver *to = &queues->receivers[i];
            send_backlog(to);
            if (to->backlog.size) full[count++] = (struct pollfd){.fd = to->socket, .events = POLLOUT};
        }
        if (count) {
            pthread_mutex_unlock(&queues->lock);
            poll(full, count, POLL_MILLISECONDS);
            pthread_mutex_lock(&queues->lock);
        } else {
            pthread_cond_wait(&queues->changed, &queues->lock);
        }
    }
    pthread_mutex_unlock(&queues->lock);
    return NULL;
}

send_queues *relief_send_queues_create(void) {
    send_queues *queues = malloc(sizeof *queues);
    if (!queues) return NULL;
    *queues = (send_queues){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&queues->thread, NULL, send_until_ended, queues) == 0) return queues;
    free(queues);
    return NULL;
}

static void close_receiver(receiver *closed) {
    close(closed->socket);
    relief_buffer_free(&closed->backlog);
}

void relief_send_queues_destroy(send_queues *queues) {
    if (!queues) return;
    pthread_mutex_lock(&queues->lock);
    queues->is_ending = true;
    pthread_cond_signal(&queues->changed);
    pthread_mutex_unlock(&queues->lock);
    pthread_join(queues->thread, NULL);
    for (int i = 0; i < queues->count; i++)
        close_receiver(&queues->receivers[i]);
    pthread_cond_destroy(&queues->changed);
    pthread_mutex_destroy(&queues->lock);
    free(queues);
}

static receiver *find_receiver(send_queues *queues, const udp_address *address) {
    for (int i = 0; i < queues->count; i++)
        if (memcmp(&queues->receivers[i].address.v6, &address->v6, sizeof address->v6) == 0)
            return &queues->receivers[i];
    return NULL;
}

/* Receivers come and go. So when there is no room, the one that has been idle longest gives way, unless it is behind.
 */
static receiver *add_receiver(send_queues *queues, const udp_address *address) {
    receiver *idlest = NULL;
    for (int i = 0; queues->count == MAX_RECEIVERS && i < MAX_RECEIVERS; i++) {
        receiver *other = &queues->receivers[i];
        if (!other->backlog.size && (!idlest || other->used_at < idlest->used_at)) idlest = other;
    }
    if (queues->count == MAX_RECEIVERS && !idlest) return NULL;
    int opened = socket(address->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (opened < 0) return NULL;
    if (idlest) close_receiver(idlest);
    receiver *added = idlest ? idlest : &queues->receivers[queues->count++];
    *added = (receiver){.address = *address, .socket = opened};
    return added;
}

static void add_to_backlog(receiver *to, const struct iovec *parts, size_t count, size_t size) {
    size_t start = to->backlog.size;
    if (!start) to->backlog_since = to->used_at;
    if (to->used_at - to->backlog_since > BURST_TIME || start > MAX_BACKLOG) return;
    if (relief_buffer_resize(&to->backlog, start + sizeof size + size, NULL) != RELIEF_OK) return;
    char *end = mempcpy((char *)to->backlog.data + start, &size, sizeof size);
    for (size_t i = 0; i < count; i++)
        if (parts[i].iov_len) end = mempcpy(end, parts[i].iov_base, parts[i].iov_len);
}

bool relief_send_queues_send(send_queues *queues, const udp_address *to, const struct iovec *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].iov_len;
    pthread_mutex_lock(&queues->lock);
    receiver *found = find_receiver(queues, to);
    if (!found && size >= LARGE_DATAGRAM) found = add_receiver(queues, to);
    if (found) found->used_at = nanoseconds_now();
    if (found && (found->backlog.size || !try_to_send(found, parts, count))) {
        if (!found->backlog.size) pthread_cond_signal(&queues->changed);
        add_to_backlog(found, parts, count, size);
    }
    pthread_mutex_unlock(&queues->lock);
    return found != NULL;
}
