/* Building JSON, for librelief-io and the command. A value is NULL after any lack of memory, which then fails all that
 * is built on it, so a writer checks once, at its end. */
#ifndef RELIEF_BASE_JSON_H
#define RELIEF_BASE_JSON_H

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* These two take over both values. */
static inline json_t *with_item(json_t *list, json_t *item) {
    return json_array_append_new(list, item) == 0 ? list : (json_decref(list), NULL);
}

static inline json_t *with_member(json_t *object, const char *name, json_t *value) {
    return json_object_set_new(object, name, value) == 0 ? object : (json_decref(object), NULL);
}

/* If the text is not UTF-8, as a path may not be, its bytes beyond ASCII become question marks. */
static inline json_t *json_of_text(const char *text) {
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain) return string;
    for (char *c = plain; *c; c++)
        if (*c & 0x80) *c = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

#endif
