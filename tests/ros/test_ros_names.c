/* ROS 2's arguments and parameter files, which topics a node takes for its robot's, and the packet of a response. */
#include <stdio.h>
#include <unistd.h>

#include "base/portable.h"
#include "ros/messages/rtps_response.h"
#include "ros/names/arguments.h"
#include "ros/names/scope.h"
#include "support.h"

static ros_arguments arguments;

#define READ(...) read_words((const char *[]){__VA_ARGS__}, LENGTH(((const char *[]){__VA_ARGS__})))

static relief_status read_words(const char *const *words, size_t count) {
    relief_ros_arguments_free(&arguments);
    return relief_read_ros_arguments(words, count, &arguments, &error);
}

static const char *resolved(const char *name) {
    static ros_name result;
    relief_resolve_name(&arguments.names, name, result);
    return result;
}

TEST(names_are_expanded_and_then_remapped) {
    assert_ok(READ("-r", "odom:=/wheels", "--remap", "__ns:=/a/b", "-r", "__node:=n", "-r", "/a/b/odom:=second", "-r",
                   "other:x:=y", "-r", "n:rostopic://~/map:=map", "-r", "/tf:=tf", "-r", "__ns:=/ignored"));
    assert_string_equal(resolved("odom"), "/wheels");
    assert_string_equal(resolved("/odom"), "/odom");
    assert_string_equal(resolved("x"), "/a/b/x");
    assert_string_equal(resolved("~/path"), "/a/b/n/path");
    assert_string_equal(resolved("~/map"), "/a/b/map");
    assert_string_equal(resolved("/tf"), "/a/b/tf");
    assert_ok(READ("-r", "__ns:=/"));
    assert_string_equal(resolved("~/path"), "/relief/path");
}

TEST(wrong_arguments_are_refused) {
    assert_refused(READ("-r", "__ns:=/a/"), "a namespace");
    assert_refused(READ("-r", "__node:=a/b"), "a node's name");
    assert_refused(READ("-r", "a:=2b"), "no topic's name");
    assert_refused(READ("-p", "a=1"), "name:=value");
    assert_refused(READ("a:=1"), "needs -r or -p");
    assert_refused(READ("-p"), "needs a value");
}

static relief_status read_file(const char *text) {
    static char path[32];
    stpcpy(path, "/tmp/relief-parameters-XXXXXX");
    FILE *file = fdopen(mkstemp(path), "w");
    fputs(text, file);
    fclose(file);
    relief_status status = READ("--params-file", path, "-r", "__ns:=/a/b");
    unlink(path);
    return status;
}

static const char *assignments(void) {
    static relief_error list;
    *list.message = '\0';
    const ros_parameter *parameters = arguments.parameters.data;
    for (size_t i = 0; i < arguments.parameters.size / sizeof *parameters; i++)
        relief_error_append(&list, "%s;", parameters[i].assignment);
    return list.message;
}

TEST(a_file_gives_the_sections_that_match_the_node) {
    static const char *const matching[] = {"/**",         "/a/b/relief", "a/b/relief",    "/**/relief",
                                           "/*/*/relief", "/a/**",       "/a/b/**/relief"};
    static const char *const others[] = {"relief", "/*", "/*/relief", "/a/b", "/a/b/relief2", "/b/**"};
    char text[128];
    for (int i = 0; i < LENGTH(matching) + LENGTH(others); i++) {
        bool matches = i < LENGTH(matching);
        snprintf(text, sizeof text, "%s:\n  ros__parameters: {x: 1}\n",
                 matches ? matching[i] : others[i - LENGTH(matching)]);
        assert_ok(read_file(text));
        assert_string_equal(assignments(), matches ? "x=1;" : "");
    }
    assert_ok(read_file("\xEF\xBB\xBF"
                        "a:\r\n  b:\r\n    relief:\r\n      ros__parameters:\r\n"
                        "        m: {n: [1, 2], o: \"it's, so\"}\r\n        p.q: [{r: 3}]\r\n"));
    assert_string_equal(assignments(), "m.n=[1, 2];m.o='it''s, so';p.q=[{r: 3}];");
    assert_ok(read_file(""));
}

TEST(a_wrong_file_is_refused_with_its_line) {
    assert_refused(read_file("robot:\n  max_step: 0.1\n"), ":2: a parameter must stand under a node's name");
    assert_refused(read_file("ros__parameters: {x: 1}"), "must stand under a node's name");
    assert_refused(read_file("/**: {ros__parameters: &loop {x: *loop}}"), "levels deep");
    assert_refused(read_file("/**: {ros__parameters: {x: &loop [*loop]}}"), "levels deep");
    assert_refused(read_file("a: &loop {b: *loop}"), "levels deep");
}

static message_kind kind_by_name(const char *topic) {
    if (strstr(topic, "points")) return KIND_CLOUD;
    if (strstr(topic, "odom")) return KIND_ODOMETRY;
    return strstr(topic, "tf") ? KIND_TRANSFORMS : KIND_OTHER;
}

/* `network` has spaces between its topics. The node is in /a. */
static topic_standing standing_of(const char *topic, const char *network) {
    const ros_names names = {.space = "/a", .node = "relief"};
    topic_scope scope = {.names = &names};
    assert_ok(relief_scope_name(&scope, "/b/named_points", &error));
    char list[256];
    snprintf(list, sizeof list, "%s %s", topic, network);
    char *rest;
    for (char *name = strtok_r(list, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
        assert_ok(relief_scope_see(&scope, name, kind_by_name(name), &error));
    topic_standing standing = relief_scope_judge(&scope, topic, kind_by_name(topic));
    relief_scope_free(&scope);
    return standing;
}

TEST(a_node_looks_outside_its_namespace_only_where_no_other_robot_may_be_meant) {
    assert_int_equal(standing_of("/a/lidar/points", "/b/odom"), TOPIC_OWN);
    assert_int_equal(standing_of("/b/named_points", "/b/odom"), TOPIC_OWN);
    assert_int_equal(standing_of("/lidar/points", "/odom /tf /a/cmd_vel"), TOPIC_FALLBACK);
    assert_int_equal(standing_of("/points", "/a/odom"), TOPIC_FALLBACK);
    assert_int_equal(standing_of("/tf", "/a/odom /b/odom"), TOPIC_FALLBACK);
    assert_int_equal(standing_of("/points", "/a/points"), TOPIC_DOUBTFUL);
    assert_int_equal(standing_of("/points", "/b/odom"), TOPIC_DOUBTFUL);
    assert_int_equal(standing_of("/b/points", "/a/odom"), TOPIC_DOUBTFUL);
    assert_int_equal(standing_of("/ab/points", "/ab/cmd_vel"), TOPIC_FOREIGN);
    assert_int_equal(standing_of("/b/lidar/points", "/b/odometry/filtered"), TOPIC_FOREIGN);
    assert_int_equal(standing_of("/points", "/odom /a/odom"), TOPIC_FOREIGN);
    assert_int_equal(standing_of("/tf", "/a/tf"), TOPIC_FOREIGN);
    assert_int_equal(standing_of("/b/tf_static", ""), TOPIC_FOREIGN);
}

/* The bytes are laid out by DDSI-RTPS 2.1, 9.4.4 and 9.4.5. */
TEST(a_response_names_its_request_in_the_packet) {
    static const char expected[] = "RTPS\2\1SeServerprefix"
                                   "\x0e\1\x0c\0Clientprefix"
                                   "\x08\1\x1c\0\0\0\0\0wrt1\0\0\0\0\1\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"
                                   "\x15\7\x58\0\0\0\x10\0\0\0\0\0wrt1\0\0\0\0\3\0\0\0"
                                   "\x83\0\x18\0Clientprefixwrt2\1\0\0\0\2\0\0\0"
                                   "\x0f\x80\x18\0Clientprefixwrt2\1\0\0\0\2\0\0\0"
                                   "\1\0\0\0response";
    const sample_identity own = {(const uint8_t *)"Serverprefixwrt1", 3};
    const sample_identity request = {(const uint8_t *)"Clientprefixwrt2", 0x100000002};
    packer packet = {0};
    assert_ok(relief_encode_rtps_response(&packet, own, request, &(buffer){"response", 8, 8}, &error));
    assert_int_equal(packet.data.size, sizeof expected - 1);
    assert_memory_equal(packet.data.data, expected, sizeof expected - 1);
    relief_buffer_free(&packet.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_expanded_and_then_remapped),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(a_file_gives_the_sections_that_match_the_node),
        cmocka_unit_test(a_wrong_file_is_refused_with_its_line),
        cmocka_unit_test(a_node_looks_outside_its_namespace_only_where_no_other_robot_may_be_meant),
        cmocka_unit_test(a_response_names_its_request_in_the_packet)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    relief_ros_arguments_free(&arguments);
    return failed;
}
