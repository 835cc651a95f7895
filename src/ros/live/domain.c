#include "ros/live/domain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LAST_DOMAIN = 232 };

static const char *variable(const char *name) { return getenv(name) ? getenv(name) : ""; }

static relief_status write_peers(FILE *xml, const char *peers, relief_error *error) {
    if (peers[strspn(peers, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.:-_;")])
        return REFUSE(error, "ROS_STATIC_PEERS must be addresses or host names with semicolons between");
    for (int length; *peers; peers += length + (peers[length] == ';'))
        if ((length = (int)strcspn(peers, ";"))) fprintf(xml, "<Peer address=\"%.*s\"/>", length, peers);
    return RELIEF_OK;
}

/* As ROS's own layer over Cyclone does. An image is some 600 datagrams at once, so the socket asks for room. */
static relief_status write_configuration(FILE *xml, relief_error *error) {
    const char *range = variable("ROS_AUTOMATIC_DISCOVERY_RANGE"), *peers = variable("ROS_STATIC_PEERS");
    bool is_confined = strcmp(variable("ROS_LOCALHOST_ONLY"), "1") == 0,
         is_off = !is_confined && strcmp(range, "OFF") == 0;
    bool is_local = is_confined || strcmp(range, "LOCALHOST") == 0;
    if (!is_local && !is_off && *range && strcmp(range, "SUBNET") != 0 && strcmp(range, "SYSTEM_DEFAULT") != 0)
        return REFUSE(error, "ROS_AUTOMATIC_DISCOVERY_RANGE must be SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT");
    if (is_confined || is_off) peers = "";

    fputs("<CycloneDDS><Domain><Internal><SocketReceiveBufferSize max=\"16MB\"/></Internal><General>", xml);
    if (is_confined) fputs("<Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>", xml);
    if (!is_confined && (is_local || is_off)) fputs("<AllowMulticast>false</AllowMulticast>", xml);
    fputs("</General><Discovery>", xml);
    if (is_off) fprintf(xml, "<ParticipantIndex>none</ParticipantIndex><Tag>ros_discovery_off_%d</Tag>", getpid());
    if (is_local || *peers) {
        fputs("<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex><Peers>",
              xml);
        TRY(write_peers(xml, is_local ? "127.0.0.1" : "", error));
        TRY(write_peers(xml, peers, error));
        fputs("</Peers>", xml);
    }
    fprintf(xml, "</Discovery></Domain></CycloneDDS>,%s", variable("CYCLONEDDS_URI"));
    return RELIEF_OK;
}

relief_status relief_join_domain(int *number, dds_entity_t *domain, relief_error *error) {
    char *text = NULL;
    long wanted = strtol(variable("ROS_DOMAIN_ID"), &text, 10);
    if (*text || wanted < 0 || wanted > LAST_DOMAIN)
        return REFUSE(error, "ROS_DOMAIN_ID must be a whole number from 0 to %d", LAST_DOMAIN);
    size_t size;
    FILE *xml = open_memstream(&text, &size);
    if (!xml) return OUT_OF_MEMORY(error);
    relief_status status = write_configuration(xml, error);
    if (fclose(xml) != 0) status = OUT_OF_MEMORY(error);
    if (status == RELIEF_OK && (*domain = dds_create_domain((dds_domainid_t)(*number = (int)wanted), text)) < 0)
        status = FAIL(error, RELIEF_UNAVAILABLE, "cannot join DDS domain %d: %s", *number, dds_strretcode(*domain));
    free(text);
    return status;
}
