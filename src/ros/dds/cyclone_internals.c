/* The fields that are used here lie at the same place in every release of Cyclone DDS from 0.10.2 to 0.10.5. */
#include "ros/dds/cyclone_internals.h"

#include <dds/ddsi/ddsi_domaingv.h>
#include <pthread.h>
#include <stdlib.h>

#include "ros/dds/send_queues.h"
#include "ros/dds/serialized_type.h"

#if IS_CYCLONE_0_10
#include <dds/ddsi/ddsi_entity.h>
#include <dds/ddsi/ddsi_entity_index.h>
#include <dds/ddsi/ddsi_tran.h>
#include <dds/ddsi/q_bswap.h>
#include <dds/ddsi/q_hbcontrol.h>
#include <dds/ddsi/q_thread.h>
/* This one needs those above. */
#include <dds/ddsi/ddsi_endpoint.h>

void relief_catch_up_with_writers(dds_entity_t reader) {
    const struct ddsi_domaingv *state = relief_cyclone_state(dds_get_participant(reader));
    dds_guid_t public_guid;
    if (!state || dds_get_guid(reader, &public_guid) < 0) return;
    ddsi_guid_t guid;
    memcpy(&guid, &public_guid, sizeof guid);
    guid = nn_ntoh_guid(guid);
    struct thread_state *thread = lookup_thread_state();
    thread_state_awake(thread, state);
    struct ddsi_reader *inner = entidx_lookup_reader_guid(state->entity_index, &guid);
    if (inner) inner->handle_as_transient_local = true;
    thread_state_asleep(thread);
}

/* Cyclone passes no context to its function for sending, so all nodes of a process share the queues. */
static struct {
    pthread_mutex_t lock;
    int users;
    send_queues *queues;
    ddsi_tran_write_fn_t send_directly;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* It is false for multicast, which needs the options of Cyclone's own socket. */
static bool read_unicast_address(const ddsi_locator_t *locator, udp_address *address) {
    memset(address, 0, sizeof *address);
    if (locator->kind == NN_LOCATOR_KIND_UDPv6) {
        address->v6.sin6_family = AF_INET6;
        address->v6.sin6_port = htons((uint16_t)locator->port);
        memcpy(&address->v6.sin6_addr, locator->address, sizeof locator->address);
        return !IN6_IS_ADDR_MULTICAST(&address->v6.sin6_addr) && !IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr);
    }
    struct in_addr *host = &address->v4.sin_addr;
    address->v4.sin_family = AF_INET;
    address->v4.sin_port = htons((uint16_t)locator->port);
    memcpy(host, locator->address + sizeof locator->address - sizeof *host, sizeof *host);
    return locator->kind == NN_LOCATOR_KIND_UDPv4 && !IN_MULTICAST(ntohl(host->s_addr));
}

static ssize_t send_through_queues(ddsi_tran_conn_t connection, const ddsi_locator_t *to, size_t count,
                                   const ddsrt_iovec_t *parts, uint32_t flags) {
    pthread_mutex_lock(&shared.lock);
    send_queues *queues = shared.queues;
    ddsi_tran_write_fn_t send_directly = shared.send_directly;
    pthread_mutex_unlock(&shared.lock);
    udp_address address;
    if (!read_unicast_address(to, &address) || !relief_send_queues_send(queues, &address, parts, count))
        return send_directly(connection, to, count, parts, flags);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].iov_len;
    return (ssize_t)size;
}

bool relief_use_send_queues(dds_entity_t participant) {
    const struct ddsi_domaingv *state = relief_cyclone_state(participant);
    if (!state || !state->xmit_conns[0]) return false;
    pthread_mutex_lock(&shared.lock);
    if (!shared.users) {
        shared.queues = relief_send_queues_create();
        shared.send_directly = state->xmit_conns[0]->m_write_fn;
    }
    bool has_queues = shared.queues != NULL;
    shared.users += has_queues;
    pthread_mutex_unlock(&shared.lock);
    for (int i = 0; has_queues && i < state->n_interfaces; i++) {
        struct ddsi_tran_conn *connection = state->xmit_conns[i];
        if (connection && connection->m_write_fn == shared.send_directly)
            __atomic_store_n(&connection->m_write_fn, send_through_queues, __ATOMIC_RELEASE);
    }
    return has_queues;
}

void relief_release_send_queues(void) {
    pthread_mutex_lock(&shared.lock);
    if (--shared.users == 0) relief_send_queues_destroy(shared.queues);
    pthread_mutex_unlock(&shared.lock);
}

#else

void relief_catch_up_with_writers(dds_entity_t reader) { (void)reader; }

bool relief_use_send_queues(dds_entity_t participant) {
    (void)participant;
    return false;
}

void relief_release_send_queues(void) {}

#endif

#if IS_CYCLONE_0_10 && defined(DDS_HAS_TYPE_DISCOVERY)

/* Fast DDS 3 sends its answer about a type to every participant, whoever asked, and Cyclone 0.10 crashes on some of
 * these answers. Relief never asks, since its topics match by name. So each answer is acknowledged as usual, and is
 * then read as an empty one, which Cyclone ignores. */
static bool read_nothing(const struct ddsi_serdata *answer, void *sample, void **memory, void *memory_end) {
    (void)answer;
    (void)sample;
    (void)memory;
    (void)memory_end;
    return true;
}

dds_entity_t relief_create_guarded_participant(dds_entity_t instance, dds_domainid_t id, const dds_qos_t *qos,
                                               void **memory) {
    /* The state can be reached only through a participant, and no answer may arrive until it has been changed. */
    dds_domain_set_deafmute(instance, true, true, DDS_INFINITY);
    dds_entity_t participant = dds_create_participant(id, qos, NULL);
    if (participant < 0) return participant;
    struct ddsi_domaingv *state = relief_cyclone_state(participant);
    struct ddsi_serdata_ops *operations = malloc(sizeof *operations);
    *memory = operations;
    if (!state || !operations) return DDS_RETCODE_OUT_OF_RESOURCES;
    *operations = *state->tl_svc_reply_type->serdata_ops;
    operations->to_sample = read_nothing;
    state->tl_svc_reply_type->serdata_ops = operations;
    dds_domain_set_deafmute(instance, false, false, DDS_INFINITY);
    return participant;
}

#else

dds_entity_t relief_create_guarded_participant(dds_entity_t instance, dds_domainid_t id, const dds_qos_t *qos,
                                               void **memory) {
    (void)instance;
    *memory = NULL;
    return dds_create_participant(id, qos, NULL);
}

#endif

/* The user's XML may apply to one domain's number alone, so the settings are copied and not parsed again.
 * They hold the number that is used on the network. */
dds_entity_t relief_create_twin_instance(dds_entity_t participant, dds_domainid_t id) {
    const struct ddsi_domaingv *state = relief_cyclone_state(participant);
    if (!state) return DDS_RETCODE_OUT_OF_RESOURCES;
    struct ddsi_config config = state->config;
    bool is_udp = config.transport_selector == DDSI_TRANS_UDP || config.transport_selector == DDSI_TRANS_UDP6;
    if (!is_udp) return DDS_RETCODE_UNSUPPORTED;
#ifdef DDS_HAS_NETWORK_PARTITIONS
    if (config.networkPartitions) return DDS_RETCODE_UNSUPPORTED; /* Each instance would free their addresses. */
#endif
    if (config.participantIndex >= 0) config.participantIndex = DDSI_PARTICIPANT_INDEX_AUTO;
#if IS_CYCLONE_0_10
    config.allowMulticast &= DDSI_AMC_SPDP; /* A multicast would go at the pace of the slowest link. */
#endif
    config.tracemask = 0;
    config.monitor_port = -1;
    return dds_create_domain_with_rawconfig(id, &config);
}
