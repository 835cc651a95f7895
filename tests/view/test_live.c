/* The live view's server, through sockets on loopback. A small client follows the map as the page does. */
#include <arpa/inet.h>
#include <jansson.h>
#include <math.h>
#include <relief/view.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/portable.h"
#include "support.h"
#include "view/live/address.h"

enum { SIDE = 64, CELLS = SIDE * SIDE, MAX_LEAVES = 256, MAX_POLLS = 20000, POLL_MICROSECONDS = 5000 };

/* ---- HTTP ---- */

static int port_of(const relief_view *view) { return (int)strtol(strrchr(relief_view_url(view), ':') + 1, NULL, 10); }

static int send_request(const relief_view *view, const char *request) {
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connection < 0) abort();
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port_of(view)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(write(connection, request, strlen(request)), strlen(request));
    return connection;
}

typedef struct reply {
    int code;
    const char *head; /* This and the body last until the next request. */
    const uint8_t *body;
    size_t size;
} reply;

static reply ask(const relief_view *view, const char *method_and_path, const char *headers) {
    static char text[1 << 20];
    snprintf(text, sizeof text, "%s HTTP/1.1\r\n%s\r\nConnection: close\r\n\r\n", method_and_path, headers);
    int connection = send_request(view, text);
    size_t size = 0;
    for (ssize_t count; (count = read(connection, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)count;
    close(connection);
    text[size] = '\0';
    char *end_of_head = strstr(text, "\r\n\r\n");
    if (!end_of_head) abort();
    *end_of_head = '\0';
    const char *body = end_of_head + 4;
    return (reply){(int)strtol(strchr(text, ' '), NULL, 10), text, (const uint8_t *)body, size - (size_t)(body - text)};
}

#define GET(view, ...) (snprintf(line, sizeof line, "GET " __VA_ARGS__), ask(view, line, "Host: localhost"))
static char line[512];

static json_t *json_of(reply answer) {
    assert_int_equal(answer.code, 200);
    json_t *value = json_loadb((const char *)answer.body, answer.size, 0, NULL);
    assert_non_null(value);
    return value;
}

static double number_at(const json_t *list, size_t index) { return json_number_value(json_array_get(list, index)); }
static double member(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
}

static relief_view *open_view(void) {
    relief_view *view;
    assert_ok(relief_view_create("0", &view, &error));
    return view;
}

TEST(it_answers_only_its_own_page_and_only_reads) {
    static const struct {
        const char *request, *headers;
        int code;
    } cases[] = {
        {"GET /", "Host: 127.0.0.1:1234", 200},
        {"HEAD /", "Host: [::1]:1234\r\nSec-Fetch-Site: none", 200},
        {"GET /news", "Host: LocalHost:9\r\nReferer: http://localhost:9/\r\nSec-Fetch-Site: same-origin", 200},
        {"GET /news", "Host: localhost:9\r\nOrigin: http://localhost:9", 200},
        {"GET /", "Host: site.example", 403},
        {"GET /", "Host: localhost.site.example", 403},
        {"GET /", "Host: 127.0.0.1.site.example:80", 403},
        {"GET /", "Host: localhost:80@site.example", 403},
        {"GET /", "Host: 192.0.2.1", 403},
        {"GET /", "Host: [::1", 403},
        {"GET /", "Accept: */*", 403},
        {"GET /news", "Host: localhost\r\nOrigin: http://site.example", 403},
        {"GET /news", "Host: localhost\r\nOrigin: null", 403},
        {"GET /news", "Host: localhost:9\r\nOrigin: http://localhost:99", 403},
        {"GET /news", "Host: localhost\r\nReferer: http://localhost.site.example/", 403},
        {"GET /news", "Host: localhost\r\nSec-Fetch-Site: cross-site", 403},
        {"GET /news", "Host: localhost\r\nSec-Fetch-Site: same-site", 403},
        {"POST /news", "Host: localhost", 405},
        {"PUT /", "Host: localhost", 405},
        {"OPTIONS /", "Host: localhost", 405},
        {"GET /README.md", "Host: localhost", 404},
        {"GET /../README.md", "Host: localhost", 404},
        {"GET /news?since=-1", "Host: localhost", 400},
        {"GET /news?since=99999999999999999999", "Host: localhost", 400},
        {"GET /news?route=1,2", "Host: localhost", 400},
        {"GET /tiles?map=0&list=0,0,0,0", "Host: localhost", 410},
    };
    relief_view *view = open_view();
    assert_non_null(strstr(relief_view_url(view), "http://127.0.0.1:"));
    for (int i = 0; i < LENGTH(cases); i++) {
        reply answer = ask(view, cases[i].request, cases[i].headers);
        if (answer.code != cases[i].code) fail_msg("%s, %s: %d", cases[i].request, cases[i].headers, answer.code);
        assert_non_null(strstr(answer.head, "X-Frame-Options: DENY"));
    }
    relief_view_destroy(view);
}

/* This opens no socket. */
TEST(on_a_network_it_also_answers_to_numbers_and_to_the_computers_name) {
    listen_address address;
    assert_ok(relief_address_read("0.0.0.0", &address, &error));
    snprintf(address.machine, sizeof address.machine, "rover");
    relief_address_url(&address, line, sizeof line);
    assert_string_equal(line, "http://rover:8740/");
    static const char *const own[] = {"192.0.2.1:8740", "[2001:db8::1]", "rover:8740", "Rover.local", "localhost"};
    static const char *const foreign[] = {"site.example", "rover.example", "rover2", "rover.local.example", ""};
    for (int i = 0; i < LENGTH(own); i++) {
        assert_null(relief_address_refusal(&address, (request_source){.host = own[i]}));
        assert_non_null(relief_address_refusal(&address, (request_source){.host = foreign[i]}));
    }
    assert_non_null(
        relief_address_refusal(&address, (request_source){.host = "rover", .referer = "http://192.0.2.7/"}));

    assert_ok(relief_address_read(NULL, &address, &error));
    relief_address_url(&address, line, sizeof line);
    assert_string_equal(line, "http://127.0.0.1:8740/");
    assert_ok(relief_address_read(":9000", &address, &error));
    assert_true(address.is_loopback && address.port == 9000);
}

TEST(a_wrong_or_busy_address_is_named) {
    relief_view *view = open_view();
    relief_view *other;
    snprintf(line, sizeof line, "127.0.0.1:%d", port_of(view));
    assert_int_equal(relief_view_create(line, &other, &error), RELIEF_UNAVAILABLE);
    assert_non_null(strstr(error.message, "Address already in use"));
    assert_refused(relief_view_create("65536", &other, &error), "65535 at most");
    assert_refused(relief_view_create("localhost:http", &other, &error), "must be like");
    assert_refused(relief_view_create("http://127.0.0.1:80", &other, &error), "must be like");
    assert_refused(relief_view_create("[::1:80", &other, &error), "must be like");
    relief_view_destroy(view);
}

/* ---- A client's copy of the map ---- */

static uint64_t next_code(const uint8_t **at) {
    uint64_t code = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        code |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) return code;
    }
}

static int next_column(const uint8_t **at, double values[CELLS]) {
    int count = (int)next_code(at);
    double scale = pow(10, (double)next_code(at));
    assert_in_range(count, 0, CELLS);
    int64_t scaled = 0;
    for (int i = 0; i < count; i++) {
        uint64_t code = next_code(at);
        if (code >= 2) scaled += code & 1 ? -(int64_t)(code / 2) : (int64_t)(code / 2) - 1;
        values[i] = code >= 2 ? (double)scaled / scale : code == 1 ? INFINITY : NAN;
    }
    return count;
}

typedef struct client_tile {
    int level, x, y, version, children;
    float elevation[CELLS], cost[CELLS];
} client_tile;

typedef struct client {
    relief_view *view;
    relief_mapping *mapping;
    json_t *facts;
    long long map;
    int version;
    double height_offset;
    int64_t cells_received;
    int leaf_count;
    client_tile leaves[MAX_LEAVES];
} client;

static client_tile empty_tile(int level, int x, int y) {
    client_tile tile = {.level = level, .x = x, .y = y};
    for (int i = 0; i < CELLS; i++) {
        tile.elevation[i] = NAN;
        tile.cost[i] = NAN;
    }
    return tile;
}

static const json_t *pyramid_fact(const client *c, const char *name) {
    return json_object_get(json_object_get(c->facts, "pyramid"), name);
}

static void fetch_tile(client *c, client_tile *tile) {
    static double cells[CELLS];
    static double values[CELLS];
    reply answer =
        GET(c->view, "/tiles?map=%lld&list=%d,%d,%d,%d", c->map, tile->level, tile->x, tile->y, tile->version);
    assert_int_equal(answer.code, 200);
    const uint8_t *at = answer.body;
    next_column(&at, values);
    tile->version = (int)values[0];
    tile->children = (int)values[1];
    int count = next_column(&at, cells);
    for (size_t plane = 0; plane < json_array_size(pyramid_fact(c, "planes")); plane++) {
        const char *name = json_string_value(json_array_get(pyramid_fact(c, "planes"), plane));
        float *kept = strcmp(name, "elevation") == 0 ? tile->elevation : strcmp(name, "cost") == 0 ? tile->cost : NULL;
        assert_int_equal(next_column(&at, values), count);
        for (int i = 0; kept && i < count; i++)
            kept[(int)cells[i]] = (float)values[i];
    }
    assert_ptr_equal(at, answer.body + answer.size);
    c->cells_received += count;
}

static client_tile *find_leaf(client *c, int x, int y) {
    for (client_tile *leaf = c->leaves; leaf < c->leaves + c->leaf_count; leaf++)
        if (leaf->x == x && leaf->y == y) return leaf;
    assert_true(c->leaf_count < MAX_LEAVES);
    c->leaves[c->leaf_count] = empty_tile(0, x, y);
    return &c->leaves[c->leaf_count++];
}

/* The first news name only the top level, so a client finds the leaves through the children. */
static void fetch_all_under(client *c, int level, int x, int y) {
    client_tile coarse = empty_tile(level, x, y);
    fetch_tile(c, level ? &coarse : find_leaf(c, x, y));
    for (int k = 0; k < 4; k++)
        if (coarse.children >> k & 1) fetch_all_under(c, level - 1, 2 * x + k % 2, 2 * y + k / 2);
}

static void poll_view(client *c) {
    relief_view_update(c->view, c->mapping, NULL);
    json_t *news = json_of(GET(c->view, "/news?since=%d", c->version));
    c->map = json_integer_value(json_object_get(news, "map"));
    if (!c->facts) c->facts = json_of(GET(c->view, "/facts?map=%lld", c->map));
    const json_t *tiles = json_object_get(news, "tiles");
    for (size_t i = 0; i < json_array_size(tiles); i++) {
        const json_t *place = json_array_get(tiles, i);
        int level = (int)number_at(place, 0);
        if (level == 0 || c->version == 0)
            fetch_all_under(c, level, (int)number_at(place, 1), (int)number_at(place, 2));
    }
    assert_string_equal(json_string_value(json_object_get(news, "problem")), "");
    c->version = (int)member(news, "version");
    c->height_offset = member(news, "heightOffset");
    json_decref(news);
}

static client *start_client(relief_view *view, relief_mapping *mapping) {
    client *c = calloc(1, sizeof *c);
    if (!c) abort();
    c->view = view;
    c->mapping = mapping;
    return c;
}

static void stop_client(client *c) {
    json_decref(c->facts);
    free(c);
}

/* Heights may differ by a centimetre and graded costs by 8. Lethal and unknown cells must be the same. */
static bool is_like_survey(const client *c, const client_tile *leaf, int64_t *known) {
    static float heights[CELLS];
    static uint8_t costs[CELLS];
    const relief_survey *survey = relief_mapping_survey(c->mapping);
    double resolution = relief_survey_resolution(survey);
    relief_region region = {llround(number_at(pyramid_fact(c, "origin"), 0) / resolution) + (int64_t)leaf->x * SIDE,
                            llround(number_at(pyramid_fact(c, "origin"), 1) / resolution) + (int64_t)leaf->y * SIDE,
                            SIDE, SIDE};
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_ELEVATION, region, heights, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_COST, region, costs, &error));
    for (int i = 0; i < CELLS; i++) {
        float cost = isnan(leaf->cost[i]) ? (float)RELIEF_COST_UNKNOWN : leaf->cost[i];
        bool is_graded = fmaxf(cost, costs[i]) <= RELIEF_COST_MAX_GRADED;
        if (fabsf(cost - (float)costs[i]) > (is_graded ? 8.0f : 0.0f)) return false;
        if (!isnan(heights[i]) != !isnan(leaf->elevation[i])) return false;
        if (fabs(leaf->elevation[i] + c->height_offset - heights[i]) > 0.0115) return false;
        *known += costs[i] != RELIEF_COST_UNKNOWN;
    }
    return true;
}

typedef struct cell_count {
    const relief_survey *survey;
    int64_t known;
} cell_count;

static void count_known(relief_region region, void *context) {
    cell_count *count = context;
    uint8_t costs[RELIEF_REGION_CELLS];
    assert_ok(relief_survey_read(count->survey, RELIEF_LAYER_COST, region, costs, &error));
    for (int i = 0; i < RELIEF_REGION_CELLS; i++)
        count->known += costs[i] != RELIEF_COST_UNKNOWN;
}

/* Polls until the client has every cell of the survey, and gives how many are known. */
static int64_t catch_up(client *c) {
    cell_count surveyed = {relief_mapping_survey(c->mapping), 0};
    assert_ok(relief_survey_capture(relief_mapping_survey(c->mapping), &error));
    relief_survey_regions(surveyed.survey, count_known, &surveyed);
    for (int poll = 0; poll < MAX_POLLS; poll++) {
        int64_t received = c->cells_received;
        poll_view(c);
        usleep(POLL_MICROSECONDS);
        if (c->cells_received == received && poll > 0) continue;
        int64_t known = 0;
        bool is_alike = true;
        for (int i = 0; i < c->leaf_count && is_alike; i++)
            is_alike = is_like_survey(c, &c->leaves[i], &known);
        if (is_alike && known == surveyed.known) return known;
    }
    fail_msg("the client never had the whole map");
    return 0;
}

/* ---- Following a map ---- */

TEST(a_client_that_takes_only_changes_ends_up_with_the_map_beside_browsers_that_never_read) {
    sim_drive drive = sim_demo_drive();
    drive.seconds = 4;
    drive.rig.config.map.size = 8;
    sim_add_lidar(&drive, 8000);
    relief_mapping *mapping;
    assert_ok(relief_mapping_create(&drive.rig, &mapping, &error));
    relief_view *view = open_view();
    int dead[] = {send_request(view, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"), send_request(view, "GET /ne")};
    client *c = start_client(view, mapping);
    void *memory = malloc(sim_frame_bytes(&drive));
    for (relief_frame frame; sim_next_frame(&drive, memory, &frame);) {
        assert_ok(relief_mapping_add(mapping, &frame, &error));
        poll_view(c);
        usleep(2 * POLL_MICROSECONDS);
    }
    assert_true(catch_up(c) > 10000);
    assert_between(c->height_offset, 0.15, 0.35); /* The odometry has jumped and drifted. */
    for (int i = 0; i < LENGTH(dead); i++)
        close(dead[i]);
    free(memory);
    stop_client(c);
    relief_view_destroy(view);
    relief_mapping_destroy(mapping);
}

enum { FLOOR_SIDE = 60, PLACES = 30, SETTLING_FRAMES = 20 };

static relief_mapping *mapping_with_lidar(void) {
    relief_rig rig = {.config = relief_map_default_config(), .sensor_count = 1};
    rig.config.map.size = 6.4;
    rig.sensors[0].config = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    rig.sensors[0].config.mount[2] = 1;
    snprintf(rig.sensors[0].name, sizeof rig.sensors->name, "<front>\xff");
    relief_mapping *mapping;
    assert_ok(relief_mapping_create(&rig, &mapping, &error));
    return mapping;
}

/* A floor of 3 m by 3 m at UTM coordinates. The places lie 50 m apart, towards -x and -y, and face along y. */
static void add_floor(relief_mapping *mapping, int place, bool has_post) {
    static float points[FLOOR_SIDE * FLOOR_SIDE][3];
    for (int i = 0; i < LENGTH(points); i++) {
        int row = i / FLOOR_SIDE;
        points[i][0] = 0.05f * (float)(i % FLOOR_SIDE) - 1.475f;
        points[i][1] = 0.05f * (float)row - 1.475f;
        points[i][2] = has_post && hypotf(points[i][0] - 1, points[i][1]) < 0.1f ? -0.5f : -1;
    }
    relief_frame frame = {.cloud = {.points = points, .count = LENGTH(points), .point_bytes = sizeof *points},
                          .pose = {.time = (double)relief_mapping_sum_up(mapping)->frames,
                                   .position = {500000 - 50.0 * place, 4100000 - 50.0 * (place % 3), 300},
                                   .orientation = {0, 0, M_SQRT1_2, M_SQRT1_2}}};
    assert_ok(relief_mapping_add(mapping, &frame, &error));
}

TEST(late_clients_get_all_of_a_map_that_outgrows_the_servers_memory_and_then_only_what_changes) {
    relief_mapping *mapping = mapping_with_lidar();
    relief_view *view = open_view();
    for (int frame = 0; frame < PLACES + SETTLING_FRAMES; frame++) {
        add_floor(mapping, min_int(frame, PLACES - 1), false);
        relief_view_update(view, mapping, NULL);
    }
    assert_false(relief_view_is_watched(view));
    client *first = start_client(view, mapping);
    assert_true(catch_up(first) > 850 * PLACES);
    assert_true(relief_view_is_watched(view));
    client *second = start_client(view, mapping);
    catch_up(second);

    second->cells_received = 0;
    for (int frame = 0; frame < 3; frame++)
        add_floor(mapping, PLACES - 1, true);
    catch_up(second);
    assert_in_range(second->cells_received, 4, 500); /* of the 900 in view: the post, and its inflated cost */

    /* The post still shows on the top level. */
    json_t *news = json_of(GET(view, "/news"));
    const json_t *roots = json_object_get(news, "tiles");
    int lethal = 0;
    for (size_t i = 0; i < json_array_size(roots); i++) {
        client_tile top =
            empty_tile(6, (int)number_at(json_array_get(roots, i), 1), (int)number_at(json_array_get(roots, i), 2));
        fetch_tile(second, &top);
        for (int cell = 0; cell < CELLS; cell++)
            lethal += top.cost[cell] == RELIEF_COST_LETHAL;
    }
    assert_true(json_array_size(roots) > 2);
    assert_in_range(lethal, 1, 4);
    json_decref(news);
    stop_client(first);
    stop_client(second);
    relief_view_destroy(view);
    relief_mapping_destroy(mapping);
}

TEST(the_news_tell_the_status_the_robot_and_a_new_map) {
    relief_mapping *mapping = mapping_with_lidar();
    relief_view *view = open_view();
    relief_view_update(view, mapping, &(relief_view_status){.problem = "no \"frames\""});
    json_t *news = json_of(GET(view, "/news?returns=1"));
    assert_string_equal(json_string_value(json_object_get(news, "problem")), "no \"frames\"");
    assert_near(member(news, "map"), 0, 0);
    json_decref(news);

    static relief_path_pose path[1000];
    for (int i = 0; i < LENGTH(path); i++)
        path[i] = (relief_path_pose){.x = 500000.001 + i, .y = 7};
    relief_view_status status = {.state = "driving", .path = path, .path_length = LENGTH(path)};
    add_floor(mapping, 0, false);
    json_decref(json_of(GET(view, "/news?returns=1")));
    relief_view_update(view, mapping, &status);
    news = json_of(GET(view, "/news"));
    const json_t *shown = json_object_get(news, "path");
    long long map = json_integer_value(json_object_get(news, "map"));
    int version = (int)member(news, "version");
    assert_near(number_at(json_array_get(shown, json_array_size(shown) - 1), 0), 500999.001, 1e-6);
    assert_near(number_at(json_object_get(news, "position"), 1), 4100000, 0);
    assert_near(member(news, "yaw"), M_PI / 2, 0.001);
    const json_t *sensor = json_array_get(json_object_get(news, "sensors"), 0);
    assert_string_equal(json_string_value(json_object_get(sensor, "name")), "<front>?");
    json_decref(news);

    static double values[CELLS];
    const uint8_t *at = GET(view, "/returns?map=%lld&sensor=0", map).body;
    assert_int_equal(next_column(&at, values), 3);
    assert_near(values[2], 300, 0.001);
    assert_int_equal(next_column(&at, values), FLOOR_SIDE * FLOOR_SIDE);
    assert_int_equal(GET(view, "/returns?map=%lld&sensor=1", map).code, 400);
    assert_int_equal(GET(view, "/tiles?map=%lld&list=7,0,0,0", map).code, 400);
    assert_int_equal(GET(view, "/tiles?map=%lld&list=0,0,0", map).code, 400);
    assert_int_equal(GET(view, "/tiles?map=%lld&list=6,-9007199254740992,9007199254740992,0", map).code, 200);

    relief_view_update(view, mapping, &status);
    news = json_of(GET(view, "/news?since=%d", version));
    assert_null(json_object_get(news, "path"));
    json_decref(news);

    relief_view_update(view, NULL, NULL);
    relief_view_update(view, mapping, NULL);
    json_decref(json_of(GET(view, "/news")));
    assert_int_equal(GET(view, "/facts?map=%lld", map).code, 410);
    relief_view_destroy(view);
    relief_mapping_destroy(mapping);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_answers_only_its_own_page_and_only_reads),
        cmocka_unit_test(on_a_network_it_also_answers_to_numbers_and_to_the_computers_name),
        cmocka_unit_test(a_wrong_or_busy_address_is_named),
        cmocka_unit_test(a_client_that_takes_only_changes_ends_up_with_the_map_beside_browsers_that_never_read),
        cmocka_unit_test(late_clients_get_all_of_a_map_that_outgrows_the_servers_memory_and_then_only_what_changes),
        cmocka_unit_test(the_news_tell_the_status_the_robot_and_a_new_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
