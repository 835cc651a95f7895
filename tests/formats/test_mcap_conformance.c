/* Checks the reader against the MCAP project's conformance files, each of which has a JSON list of its records. */
#include <glob.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/bag/bag.h"
#include "support.h"

static const json_t *field_of(const json_t *record, const char *name) {
    const json_t *fields = json_object_get(record, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++)
        if (strcmp(json_string_value(json_array_get(json_array_get(fields, i), 0)), name) == 0)
            return json_array_get(json_array_get(fields, i), 1);
    return NULL;
}

static long long number_in(const json_t *text) { return strtoll(json_string_value(text), NULL, 10); }

static bool is_record(const json_t *record, const char *type) {
    return strcmp(json_string_value(json_object_get(record, "type")), type) == 0;
}

/* Finds a message in the list and removes it. The list is in the order of the file, but Relief sorts by time. */
static void remove_from_list(json_t *records, const bag_message *message, const bag_topic *topic) {
    const char *name = NULL;
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const json_t *data = field_of(record, "data");
        if (is_record(record, "Channel")) name = json_string_value(field_of(record, "topic"));
        if (!is_record(record, "Message") || number_in(field_of(record, "log_time")) != message->log_time) continue;
        assert_string_equal(topic->name, name);
        assert_int_equal(message->data.size, json_array_size(data));
        for (size_t k = 0; k < message->data.size; k++)
            assert_int_equal(message->data.data[k], number_in(json_array_get(data, k)));
        json_array_remove(records, i);
        return;
    }
    fail_msg("a message at %lld is not in the list", (long long)message->log_time);
}

static void check_file(const char *list) {
    path_text path;
    snprintf(path, sizeof path, "%.*s.mcap", (int)(strlen(list) - strlen(".json")), list);
    json_t *expected = json_load_file(list, 0, NULL);
    json_t *records = json_object_get(expected, "records");
    assert_non_null(records);
    bag_reader *bag;
    assert_int_equal(relief_bag_open(path, &bag, &error), RELIEF_OK);
    for (;;) {
        const bag_message *message;
        if (relief_bag_next(bag, &message, &error) != RELIEF_OK) fail_msg("%s", error.message);
        if (!message) break;
        int count;
        remove_from_list(records, message, &relief_bag_topics(bag, &count)[message->topic]);
    }
    for (size_t i = 0; i < json_array_size(records); i++)
        assert_false(is_record(json_array_get(records, i), "Message"));
    relief_bag_close(bag);
    json_decref(expected);
}

static void conformance_files_give_their_messages(void **state) {
    (void)state;
    glob_t lists;
    if (glob("../shared/data/bags/mcap_conformance/*.json", 0, NULL, &lists) != 0) {
        puts("skipped: the MCAP conformance files are not in ../shared/data");
        skip();
    }
    assert_int_equal(lists.gl_pathc, 30);
    for (size_t i = 0; i < lists.gl_pathc; i++)
        check_file(lists.gl_pathv[i]);
    globfree(&lists);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(conformance_files_give_their_messages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
