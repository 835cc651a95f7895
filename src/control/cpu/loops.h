/* The CPU's form of the loops in kernels/tables.h. A single worker does it all, in long spans that fill its vectors. */
#ifndef RELIEF_CONTROL_CPU_LOOPS_H
#define RELIEF_CONTROL_CPU_LOOPS_H

#include "control/window.h"

#define WORKER PORTABLE

enum { ROW_SPAN = MAX_WINDOW_CELLS, FILTER_SPAN = 64 /* The results of this many cells stay in registers. */ };

/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is the name of a variable. */
#define EACH_ITEM(i, first, end) for (int i = (first); i < (end); i++)
#define EACH_VALUE(i, first, end) VECTORISED EACH_ITEM (i, first, end)
/* NOLINTEND(bugprone-macro-parentheses) */

WORKER void await_workers(void) {}

WORKER void set_bits(uint32_t *word, uint32_t bits) { *word |= bits; }

/* A worker's first marked cell from `first` on, and its next after `last`. Both give `end` if there is none. */
WORKER int first_marked(const uint8_t *marks, int first, int end) {
    const uint8_t *found = memchr(marks + first, 1, (size_t)(end - first));
    return found ? (int)(found - marks) : end;
}

WORKER int next_marked(const uint8_t *marks, int last, int end) { return first_marked(marks, last + 1, end); }

#endif
