/* Turns ROS's environment variables into Cyclone's XML configuration, as rmw_cyclonedds does. */
#include "ros/dds/domain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ros/dds/cyclone_internals.h"

#define PARTICIPANT_USER_DATA "enclave=/;"

enum { MAX_DOMAIN_ID = 232 }; /* Higher domains would need UDP ports above 65535. */

/* An image arrives as some 600 datagrams at once, so the socket needs room for several. */
#define RECEIVE_BUFFER "16MB"

/* Linux holds up to 208 kB for a computer that has vanished, and a socket with no more room than that would block. */
#define SEND_BUFFER "512kB"

typedef enum discovery_range {
    RANGE_SUBNET,
    RANGE_LOCALHOST,     /* peers are sought on this machine, and among the static peers */
    RANGE_LOOPBACK_ONLY, /* ROS_LOCALHOST_ONLY=1, which overrides the other variables */
    RANGE_OFF
} discovery_range;

static const char *getenv_or_empty(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static relief_status read_discovery_range(discovery_range *range, relief_error *error) {
    const char *name = getenv_or_empty("ROS_AUTOMATIC_DISCOVERY_RANGE");
    if (!strcmp(getenv_or_empty("ROS_LOCALHOST_ONLY"), "1"))
        *range = RANGE_LOOPBACK_ONLY;
    else if (!strcmp(name, "LOCALHOST"))
        *range = RANGE_LOCALHOST;
    else if (!strcmp(name, "OFF"))
        *range = RANGE_OFF;
    else if (!*name || !strcmp(name, "SUBNET") || !strcmp(name, "SYSTEM_DEFAULT"))
        *range = RANGE_SUBNET;
    else
        return REFUSE(error, "ROS_AUTOMATIC_DISCOVERY_RANGE must be SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT");
    return RELIEF_OK;
}

/* The peers go into XML, so only the characters of addresses and host names are let through. */
static relief_status write_peers(FILE *xml, const char *peers, relief_error *error) {
    if (peers[strspn(peers, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.:-_;")])
        return REFUSE(error, "ROS_STATIC_PEERS must be addresses or host names with semicolons between");
    while (*peers) {
        int length = (int)strcspn(peers, ";");
        if (length) fprintf(xml, "<Peer address=\"%.*s\"/>", length, peers);
        peers += length;
        if (*peers == ';') peers++;
    }
    return RELIEF_OK;
}

static relief_status write_discovery(FILE *xml, discovery_range range, relief_error *error) {
    if (range == RANGE_OFF) {
        /* No other process has this tag, so none matches. */
        fprintf(xml, "<ParticipantIndex>none</ParticipantIndex><Tag>ros_discovery_off_%d</Tag>", getpid());
        return RELIEF_OK;
    }
    const char *peers = range == RANGE_LOOPBACK_ONLY ? "" : getenv_or_empty("ROS_STATIC_PEERS");
    if (range == RANGE_SUBNET && !*peers) return RELIEF_OK;
    fputs("<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex><Peers>", xml);
    if (range != RANGE_SUBNET) TRY(write_peers(xml, "127.0.0.1", error));
    TRY(write_peers(xml, peers, error));
    fputs("</Peers>", xml);
    return RELIEF_OK;
}

static relief_status write_configuration(FILE *xml, relief_error *error) {
    discovery_range range;
    TRY(read_discovery_range(&range, error));
    fputs("<CycloneDDS><Domain><Internal><SocketReceiveBufferSize max=\"" RECEIVE_BUFFER "\"/>", xml);
    fputs("<SocketSendBufferSize max=\"" SEND_BUFFER "\"/></Internal><General>", xml);
    if (range == RANGE_LOOPBACK_ONLY) fputs("<Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>", xml);
    if (range == RANGE_LOCALHOST || range == RANGE_OFF) fputs("<AllowMulticast>false</AllowMulticast>", xml);
    fputs("</General><Discovery>", xml);
    TRY(write_discovery(xml, range, error));
    fprintf(xml, "</Discovery></Domain></CycloneDDS>,%s", getenv_or_empty("CYCLONEDDS_URI"));
    return RELIEF_OK;
}

static dds_entity_t create_participant(ros_domain *domain, dds_domainid_t id) {
    if (domain->instance < 0) return domain->instance;
    dds_qos_t *qos = dds_create_qos();
    dds_qset_userdata(qos, PARTICIPANT_USER_DATA, strlen(PARTICIPANT_USER_DATA));
    domain->participant = relief_create_guarded_participant(domain->instance, id, qos, &domain->memory);
    dds_delete_qos(qos);
    return domain->participant;
}

relief_status relief_join_domain(ros_domain *domain, relief_error *error) {
    char *end;
    long id = strtol(getenv_or_empty("ROS_DOMAIN_ID"), &end, 10);
    if (*end || id < 0 || id > MAX_DOMAIN_ID)
        return REFUSE(error, "ROS_DOMAIN_ID must be a whole number from 0 to %d", MAX_DOMAIN_ID);
    domain->id = (int)id;

    char *configuration = NULL;
    size_t size;
    FILE *xml = open_memstream(&configuration, &size);
    if (!xml) return OUT_OF_MEMORY(error);
    relief_status status = write_configuration(xml, error);
    if (fclose(xml) != 0) status = OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) domain->instance = dds_create_domain((dds_domainid_t)id, configuration);
    free(configuration);
    TRY(status);
    dds_entity_t result = create_participant(domain, (dds_domainid_t)id);
    if (result < 0)
        return FAIL(error, RELIEF_UNAVAILABLE, "cannot join DDS domain %ld: %s", id, dds_strretcode(result));
    return RELIEF_OK;
}

bool relief_join_domain_again(const ros_domain *first, ros_domain *second) {
    dds_domainid_t unused_id = (dds_domainid_t)first->id + MAX_DOMAIN_ID + 1;
    *second = (ros_domain){.id = first->id, .instance = relief_create_twin_instance(first->participant, unused_id)};
    bool has_joined = create_participant(second, unused_id) > 0;
    if (has_joined)
        second->has_send_queues = relief_use_send_queues(second->participant);
    else
        relief_leave_domain(second);
    return has_joined;
}

void relief_leave_domain(ros_domain *domain) {
    if (domain->instance > 0) dds_delete(domain->instance);
    if (domain->has_send_queues) relief_release_send_queues();
    free(domain->memory);
    *domain = (ros_domain){0};
}
