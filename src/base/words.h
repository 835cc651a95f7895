/* Tests whether a text equals one of a list of words. Letter case is ignored. */
#ifndef RELIEF_BASE_WORDS_H
#define RELIEF_BASE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <strings.h>

/* `names` ends with NULL. */
static inline bool is_one_of(const char *text, const char *const *names) {
    while (*names && strcasecmp(text, *names) != 0)
        names++;
    return *names;
}

#define ONE_OF(text, ...) is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

#endif
