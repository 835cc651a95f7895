/* Helpers for building JSON with Jansson, for librelief-io and the command. When memory runs out a value becomes NULL,
 * and so does every value that is built from it. So a writer needs to check only its final value. */
#ifndef RELIEF_BASE_JSON_H
#define RELIEF_BASE_JSON_H

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* These two take ownership of both JSON arguments, and return the container or NULL. */
static inline json_t *with_item(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

static inline json_t *with_member(json_t *object, const char *name, json_t *value) {
    if (json_object_set_new(object, name, value) == 0) return object;
    json_decref(object);
    return NULL;
}

/* JSON must be UTF-8, but a path need not be. In such a text, every byte beyond ASCII becomes a question mark. */
static inline json_t *json_of_text(const char *text) {
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii) return string;
    for (char *c = ascii; *c; c++)
        if (*c & 0x80) *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

#endif
