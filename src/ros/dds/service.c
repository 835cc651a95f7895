/* A service is a topic of requests and one of responses. ROS's middlewares differ in how a response names its request.
 * That for Cyclone puts a header into both messages. That for Fast DDS follows DDS-RPC, and puts the request's identity
 * beside the response, in the RTPS packet. Cyclone cannot write that, so Relief sends such a packet itself. */
#include "ros/dds/service.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ros/messages/cdr_writer.h"
#include "ros/messages/rtps_response.h"

/* Cyclone lists a participant's addresses in this property, as in "udp/10.0.0.2:7410@2,udp/239.255.0.1:7400@2". */
#define ADDRESSES_PROPERTY "__NetworkAddresses"

enum {
    QUEUE_DEPTH = 16,          /* requests, and responses */
    CYCLONE_HEADER_BYTES = 16, /* the client's number, and the request's */
    COPIES = 2                 /* of a packet that nobody will send again if it is lost; the client drops a repeat */
};

typedef struct service {
    const service_type *type;
    void *context;
    dds_entity_t reader, writer;
    uint64_t responses; /* so far, by either way */
} service;

void relief_services_free(ros_services *services) {
    relief_buffer_free(&services->list);
    relief_buffer_free(&services->response.data);
    relief_buffer_free(&services->datagram.data);
}

relief_status relief_services_add(ros_services *services, ros_endpoints *endpoints, dds_entity_t waitset,
                                  const char *name, const service_type *type, void *context, relief_error *error) {
    if (!services->participant_reader)
        services->participant_reader =
            dds_create_reader(endpoints->domain.participant, DDS_BUILTIN_TOPIC_DCPSPARTICIPANT, NULL, NULL);
    service added = {.type = type, .context = context};
    ros_name dds_type;
    endpoint_description side = {
        .name = name, .dds_type = dds_type, .delivery = DELIVERY_RELIABLE, .depth = QUEUE_DEPTH};

    snprintf(dds_type, sizeof dds_type, "%s_Response_", type->dds_type);
    side.prefix = "rr";
    side.suffix = "Reply";
    side.type_hash = type->response_hash;
    TRY(relief_create_writer(endpoints, &side, &added.writer, NULL, error));

    snprintf(dds_type, sizeof dds_type, "%s_Request_", type->dds_type);
    side.prefix = "rq";
    side.suffix = "Request";
    side.type_hash = type->request_hash;
    TRY(relief_create_reader(endpoints, &side, waitset, &added.reader, error));
    return relief_buffer_append(&services->list, &added, sizeof added, error);
}

/* ---- Sending a packet past Cyclone ---- */

static bool is_multicast(const struct addrinfo *address) {
    if (address->ai_family == AF_INET6)
        return IN6_IS_ADDR_MULTICAST(&((const struct sockaddr_in6 *)address->ai_addr)->sin6_addr);
    return IN_MULTICAST(ntohl(((const struct sockaddr_in *)address->ai_addr)->sin_addr.s_addr));
}

/* The locator is that for discovery, and is changed. By RTPS's mapping of ports, data goes to the port after it.
 * An IPv6 address stands in brackets. */
static void send_to_locator(char *locator, const buffer *datagram) {
    char *host = strchr(locator, '/');
    char *port = strrchr(locator, ':');
    if (strncmp(locator, "udp", strlen("udp")) != 0 || !host || !port || port < host) return;
    *port++ = '\0';
    char data_port[32];
    snprintf(data_port, sizeof data_port, "%lu", strtoul(port, NULL, 10) + 1);
    host += strspn(host, "/[");
    host[strcspn(host, "]")] = '\0';
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *address;
    if (getaddrinfo(host, data_port, &hints, &address) != 0) return;
    int out = is_multicast(address) ? -1 : socket(address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    for (int i = 0; out >= 0 && i < COPIES; i++)
        sendto(out, datagram->data, datagram->size, 0, address->ai_addr, address->ai_addrlen);
    if (out >= 0) close(out);
    freeaddrinfo(address);
}

static void send_to_participant(const ros_services *services, dds_instance_handle_t participant) {
    void *sample = NULL;
    dds_sample_info_t info;
    if (dds_read_instance(services->participant_reader, &sample, &info, 1, 1, participant) <= 0) return;
    char *locators = NULL;
    if (info.valid_data) dds_qget_prop(((dds_builtintopic_participant_t *)sample)->qos, ADDRESSES_PROPERTY, &locators);
    dds_return_loan(services->participant_reader, &sample, 1);
    if (!locators) return;
    char *rest;
    for (char *locator = strtok_r(locators, ",", &rest); locator; locator = strtok_r(NULL, ",", &rest))
        send_to_locator(locator, &services->datagram.data);
    dds_free(locators);
}

/* Nothing else takes from this reader, so it would remember every `ros2` command that has ever run. */
static void forget_departed_participants(const ros_services *services) {
    const uint32_t departed = DDS_NOT_ALIVE_DISPOSED_INSTANCE_STATE | DDS_NOT_ALIVE_NO_WRITERS_INSTANCE_STATE;
    for (;;) {
        void *sample = NULL;
        dds_sample_info_t info;
        if (dds_take_mask(services->participant_reader, &sample, &info, 1, 1, departed) <= 0) return;
        dds_return_loan(services->participant_reader, &sample, 1);
    }
}

/* ---- Answering ---- */

/* A GUID starts with its vendor's number. */
static bool is_cyclone(const dds_guid_t *guid) { return guid->v[0] == 0x01 && guid->v[1] == 0x10; }

static relief_status answer(ros_services *services, service *served, const serialized_sample *sample,
                            const dds_builtintopic_endpoint_t *client, relief_error *error) {
    message_reader request = message_reader_of(bytes_of(sample->data, sample->size), WIRE_CDR);
    packer *response = &services->response;
    cdr_begin(response);
    for (size_t i = 0; is_cyclone(&client->key) && i < CYCLONE_HEADER_BYTES / sizeof(uint64_t); i++)
        pack_number(response, message_u64(&request), sizeof(uint64_t));
    served->type->answer(served->context, &request, response);
    TRY(cdr_finish(response, error));
    if (request.rest.cut) return RELIEF_OK;

    served->responses++;
    if (is_cyclone(&client->key)) {
        write_message(served->writer, response);
        return RELIEF_OK;
    }
    dds_guid_t server = guid_of(served->writer);
    const sample_identity own = {server.v, served->responses};
    const sample_identity related = {client->key.v, sample->writer_sequence};
    relief_status status = relief_encode_rtps_response(&services->datagram, own, related, &response->data, NULL);
    if (status == RELIEF_OK) send_to_participant(services, client->participant_instance_handle);
    return status == RELIEF_NO_MEMORY ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

relief_status relief_services_answer(ros_services *services, relief_error *error) {
    service *list = services->list.data;
    for (size_t i = 0; i < services->list.size / sizeof *list; i++) {
        dds_sample_info_t info;
        serialized_sample *sample = relief_take_sample(list[i].reader, &info);
        if (!sample) continue;
        dds_builtintopic_endpoint_t *client = dds_get_matched_publication_data(list[i].reader, info.publication_handle);
        relief_status status = client ? answer(services, &list[i], sample, client, error) : RELIEF_OK;
        if (client) dds_builtintopic_free_endpoint(client);
        ddsi_serdata_unref(&sample->base);
        TRY(status);
    }
    if (services->participant_reader > 0) forget_departed_participants(services);
    return RELIEF_OK;
}
