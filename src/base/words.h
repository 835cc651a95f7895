/* Whether a text is one of some words, in any letter case. */
#ifndef RELIEF_BASE_WORDS_H
#define RELIEF_BASE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <strings.h>

static inline bool is_one_of(const char *text, const char *const *names) {
    while (*names && strcasecmp(text, *names) != 0)
        names++;
    return *names;
}

#define ONE_OF(text, ...) is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

#endif
