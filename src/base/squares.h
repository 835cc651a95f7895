/* The squares of an endless grid that hold something, numbered from 0 in the order that they were added. */
#ifndef RELIEF_BASE_SQUARES_H
#define RELIEF_BASE_SQUARES_H

#include "base/buffer.h"

enum { MOST_SQUARES = 1 << 22 };

typedef struct square {
    int64_t at[2];
    uint64_t value; /* the owner's; it starts as 0 */
} square;

/* All zeros is an empty set. */
typedef struct square_set {
    buffer squares;
    uint32_t *table; /* of numbers, plus one */
    size_t room;     /* a power of two */
} square_set;

static inline size_t square_count(const square_set *set) { return set->squares.size / sizeof(square); }
static inline square *square_numbered(const square_set *set, size_t number) {
    return (square *)set->squares.data + number;
}
static inline size_t number_of_square(const square_set *set, const square *s) {
    return (size_t)(s - square_numbered(set, 0));
}

static inline size_t square_set_bytes(const square_set *set) {
    return set->squares.room + set->room * sizeof *set->table;
}

/* Squares are lent until the next one is added. */
square *relief_square_find(const square_set *set, int64_t x, int64_t y);
relief_status relief_square_find_or_add(square_set *set, int64_t x, int64_t y, square **found, relief_error *error);
void relief_squares_free(square_set *set);

#endif
