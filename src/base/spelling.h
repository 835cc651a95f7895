/* Suggests the name that a user meant, for "did you mean" messages. */
#ifndef RELIEF_BASE_SPELLING_H
#define RELIEF_BASE_SPELLING_H

#include <stdbool.h>

enum { MAX_TYPO_EDITS = 2 }; /* two swapped letters count as two edits */

/* Set `typed`, leave the rest zero, and call relief_spelling_consider with every known name. */
typedef struct spelling {
    const char *typed;
    const char *nearest;
    int length;   /* of the suggestion, which may be only the section at the start of `nearest` */
    int distance; /* edits from `typed` to the suggestion */
} spelling;

void relief_spelling_consider(spelling *search, const char *name);

/* Whether the nearest name is near enough to suggest. */
static inline bool is_near_miss(const spelling *search) {
    return search->nearest && search->distance <= MAX_TYPO_EDITS;
}

#endif
