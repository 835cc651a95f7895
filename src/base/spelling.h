#ifndef RELIEF_BASE_SPELLING_H
#define RELIEF_BASE_SPELLING_H

#include <stdbool.h>

/* Looks for the name that a mistyped one was meant to be. */
typedef struct spelling {
    const char *typed, *nearest;
    int length, distance; /* `nearest` may be the section at the start of a longer name */
} spelling;

void relief_spelling_consider(spelling *search, const char *name);

/* Whether the nearest name is near enough to suggest. */
static inline bool is_near_miss(const spelling *search) { return search->nearest && search->distance <= 2; }

#endif
