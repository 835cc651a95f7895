/* Proposes which earlier place a new one may be a second visit of, and says how far off that guess may be.
 *
 * The places form a tree. Each hangs from the place before it, or from the place that it was matched with. The pose of
 * one place in another is composed along the tree, so its error is at most the drift along that path. A loop thus
 * narrows all later searches, and no pose graph has to be solved on the way. */
#ifndef RELIEF_LOOPS_REVISITS_H
#define RELIEF_LOOPS_REVISITS_H

#include "base/sparse_grid.h"
#include "loops/places.h"

/* Metres. Poses that are nearer are on one spot: trees, posts and pillars stand at least twice as far apart. */
#define SAME_SPOT 0.75

/* A struct of all zeros is empty. */
typedef struct revisit_index {
    buffer nodes; /* one for each place */
    sparse_grid grid;
} revisit_index;

typedef struct revisit {
    size_t earlier, later; /* places */
    relief_pose pose;      /* of the later place, in the frame of the earlier one */
    double reach;          /* metres by which that may be off */
} revisit;

/* Hangs the next place of the chain from the one before it. The calls below are about this newest place. */
relief_status relief_revisits_extend(revisit_index *index, const place_chain *chain, relief_error *error);

/* False if no earlier place is near enough. */
bool relief_revisits_propose(const revisit_index *index, const place_chain *chain, revisit *proposal);

/* Hangs the place from the one that it was matched with. */
void relief_revisits_confirm(revisit_index *index, const revisit *match);

/* Moves the place to a match that is too doubtful to narrow later searches. */
void relief_revisits_adjust(revisit_index *index, const revisit *match);

/* Lets the place be proposed for later ones. */
relief_status relief_revisits_remember(revisit_index *index, relief_error *error);

void relief_revisits_free(revisit_index *index);

#endif
