/* The requests and responses of rcl_interfaces' six services for parameters. */
#include "ros/messages/parameter_services.h"

#include "ros/messages/cdr_writer.h"

#define READ_ONLY "Relief reads its settings when it starts; give this one with -p, and start it again"

enum { MAX_NAMES = 4096 }; /* in one request */

static const node_parameter UNKNOWN_PARAMETER = {.help = "", .unit = ""};

static const buffer *parameters_of(void *context) {
    const parameter_source *source = context;
    return source->list(source->owner);
}

static size_t read_count(message_reader *request) {
    size_t count = message_u32(request);
    request->rest.cut |= count > MAX_NAMES || count > request->rest.size;
    return request->rest.cut ? 0 : count;
}

/* Reads a name from the request. */
static const node_parameter *read_parameter(const buffer *list, message_reader *request) {
    char name[MAX_NAME_BYTES];
    message_text(request, name, sizeof name);
    const node_parameter *parameters = list->data;
    for (size_t i = 0; i < list->size / sizeof *parameters; i++)
        if (strcmp(parameters[i].name, name) == 0) return &parameters[i];
    return &UNKNOWN_PARAMETER;
}

/* ---- Listing ---- */

static bool is_within_depth(const char *name, uint64_t depth) {
    uint64_t dots = 0;
    for (; *name; name++)
        dots += *name == '.';
    return depth == 0 || dots < depth;
}

/* The reader is a copy, and stands at the first prefix. */
static bool is_listed(const char *name, message_reader prefixes, size_t count, uint64_t depth) {
    for (size_t i = 0; i < count; i++) {
        bytes prefix = message_string(&prefixes);
        if (!prefix.size || prefix.size > strlen(name) || memcmp(name, prefix.data, prefix.size) != 0) continue;
        const char *rest = name + prefix.size;
        if (!*rest || (*rest == '.' && is_within_depth(rest + 1, depth))) return true;
    }
    return count == 0 && is_within_depth(name, depth);
}

/* Starts a sequence whose length is not known yet, and returns where that lies. */
static size_t begin_sequence(packer *response) {
    cdr_u32(response, 0);
    return response->data.size - sizeof(uint32_t);
}

static void set_length(packer *response, size_t place, uint32_t length) {
    if (!response->failed) memcpy((char *)response->data.data + place, &length, sizeof length);
}

static size_t group_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot - name) : 0;
}

static bool have_same_group(const char *a, const char *b) {
    return group_length(a) == group_length(b) && memcmp(a, b, group_length(a)) == 0;
}

static void list_parameters(void *context, message_reader *request, packer *response) {
    const buffer *list = parameters_of(context);
    const node_parameter *all = list->data;
    size_t prefix_count = read_count(request);
    const message_reader prefixes = *request;
    for (size_t i = 0; i < prefix_count; i++)
        message_string(request);
    uint64_t depth = message_u64(request);

    const char *names[MAX_NAMES];
    uint32_t count = 0;
    for (size_t i = 0; i < list->size / sizeof *all && count < MAX_NAMES; i++)
        if (is_listed(all[i].name, prefixes, prefix_count, depth)) names[count++] = all[i].name;
    cdr_u32(response, count);
    for (uint32_t i = 0; i < count; i++)
        cdr_string(response, names[i]);

    size_t place = begin_sequence(response);
    uint32_t groups = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = 0;
        while (first < i && !have_same_group(names[first], names[i]))
            first++;
        if (first < i || !group_length(names[i])) continue;
        char group[MAX_NAME_BYTES] = "";
        memcpy(group, names[i], group_length(names[i]));
        cdr_string(response, group);
        groups++;
    }
    set_length(response, place, groups);
}

/* ---- Reading ---- */

static void write_value(packer *out, const node_parameter *parameter) {
    parameter_type type = parameter->type;
    pack_number(out, type, 1);
    pack_number(out, type == PARAMETER_BOOL && parameter->numbers[0] != 0, 1);
    cdr_align(out, sizeof(int64_t));
    pack_number(out, (uint64_t)(type == PARAMETER_INTEGER ? (int64_t)parameter->numbers[0] : 0), sizeof(int64_t));
    cdr_f64(out, type == PARAMETER_DOUBLE ? parameter->numbers[0] : 0);
    cdr_string(out, type == PARAMETER_STRING ? parameter->text : "");
    cdr_u32(out, 0); /* bytes */
    cdr_u32(out, 0); /* booleans */
    cdr_u32(out, 0); /* integers */
    int count = type == PARAMETER_DOUBLE_ARRAY ? parameter->count : 0;
    cdr_u32(out, (size_t)count);
    for (int i = 0; i < count; i++)
        cdr_f64(out, parameter->numbers[i]);
    cdr_u32(out, 0); /* strings */
}

static void write_type(packer *out, const node_parameter *parameter) { pack_number(out, parameter->type, 1); }

static void write_descriptor(packer *out, const node_parameter *parameter) {
    cdr_string(out, parameter->name);
    write_type(out, parameter);
    cdr_string(out, parameter->help);
    cdr_string(out, parameter->unit); /* additional_constraints */
    pack_number(out, true, 1);        /* read_only */
    pack_number(out, false, 1);       /* dynamic_typing */
    cdr_u32(out, 0);                  /* floating_point_range */
    cdr_u32(out, 0);                  /* integer_range */
}

typedef void parameter_writer(packer *out, const node_parameter *parameter);

static void answer_for_each_name(void *context, message_reader *request, packer *response, parameter_writer *write) {
    const buffer *list = parameters_of(context);
    size_t count = read_count(request);
    cdr_u32(response, count);
    for (size_t i = 0; i < count; i++)
        write(response, read_parameter(list, request));
}

static void get_parameters(void *context, message_reader *request, packer *response) {
    answer_for_each_name(context, request, response, write_value);
}

static void get_types(void *context, message_reader *request, packer *response) {
    answer_for_each_name(context, request, response, write_type);
}

static void describe_parameters(void *context, message_reader *request, packer *response) {
    answer_for_each_name(context, request, response, write_descriptor);
}

/* ---- Setting. `ros2 param` waits for these two services even when it only reads. ---- */

static void refuse_all(void *context, message_reader *request, packer *response) {
    (void)context;
    (void)request;
    pack_number(response, false, 1); /* successful */
    cdr_string(response, READ_ONLY);
}

static void refuse_each(void *context, message_reader *request, packer *response) {
    size_t count = read_count(request);
    cdr_u32(response, count);
    for (size_t i = 0; i < count; i++)
        refuse_all(context, request, response);
}

// clang-format off
const service_type relief_parameter_services[PARAMETER_SERVICE_COUNT] = {
    {"~/list_parameters", "rcl_interfaces::srv::dds_::ListParameters",
     "a1b0b5d6b967a5b8ac5bc8563c3ea678f349e312a6a4967227c5a96bc5ce38df",
     "31b937b82de3612426be79f231e386259f97e8dc843e3f2845288b4bfa296bdd", list_parameters},
    {"~/get_parameters", "rcl_interfaces::srv::dds_::GetParameters",
     "135a9e1c3d7cebef792f6687d7ddf99949b21a0bd9a320d863a9110a3f5cf4d6",
     "9fa773b46e39cc5d02db6224d8fd520bb9caeeffc2b27c96c1e59431baba9f2a", get_parameters},
    {"~/get_parameter_types", "rcl_interfaces::srv::dds_::GetParameterTypes",
     "87d7ec5ef545d4daa289d500025d31fb2437bc8b8365ca367161c4dac4be33fd",
     "ac1335dce67c478e669434f6ac2fbff34fcd529580f272d3006785ba8b54e47f", get_types},
    {"~/describe_parameters", "rcl_interfaces::srv::dds_::DescribeParameters",
     "05dd1c2bc87dec2627105c8070d6f9725c781a4f2ab852975bf105462b82b644",
     "ad6747319613c6131589e062e095b469a46cc764f7d0f12a001a49e6cd893995", describe_parameters},
    {"~/set_parameters", "rcl_interfaces::srv::dds_::SetParameters",
     "130d46386b7e84ea9ecf60608a4d83cbe5e5cb7c6cc5b712b7a4e3a6c254e932",
     "7a0e8140a0b8d98308fa81a5403a766e610af29a239caf54b7553227906fc266", refuse_each},
    {"~/set_parameters_atomically", "rcl_interfaces::srv::dds_::SetParametersAtomically",
     "db0bd950ed5ed867a0e90b225e44dea382d762c0762ff3e0ee842190042a59e5",
     "31b1a38c5b0b9d893ee24da45f69638f4561c78461d82d52750f429b534502b8", refuse_all},
};
// clang-format on
