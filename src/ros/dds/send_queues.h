/* Gives each receiver of large datagrams a socket and a queue of its own. A socket that all share blocks for all as
 * soon as one receiver is behind a slow link. Here that receiver alone misses messages. Any thread may send. */
#ifndef RELIEF_ROS_DDS_SEND_QUEUES_H
#define RELIEF_ROS_DDS_SEND_QUEUES_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/uio.h>

typedef struct send_queues send_queues;

/* The bytes that its family does not use must be zero. */
typedef union udp_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} udp_address;

/* Gives NULL if there is no memory or no thread. */
send_queues *relief_send_queues_create(void);
void relief_send_queues_destroy(send_queues *queues);

/* Sends, queues or drops a datagram, and never blocks. It is false if the receiver has no queue: the caller then sends
 * the datagram itself. */
bool relief_send_queues_send(send_queues *queues, const udp_address *to, const struct iovec *parts, size_t count);

#endif
