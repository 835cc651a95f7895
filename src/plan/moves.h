/* The moves that a search may make. They are all that sets hybrid A* and the lattice apart. */
#ifndef RELIEF_PLAN_MOVES_H
#define RELIEF_PLAN_MOVES_H

#include "plan/ground.h"

enum { NO_MOVE = -1, MOST_GROUPS = RELIEF_MAX_HEADINGS + 2 };

typedef struct move {
    curve curve;
    stance end;  /* in the robot's frame */
    int group;   /* of the moves that may follow */
    int shorter; /* the move to try where this one is blocked, or NO_MOVE */
    int level;   /* the coarsest level of the search that takes it; see visited.h */
} move;

/* Hybrid A* has one group of moves. A lattice has one for each heading, and one for leaving each end of the path. */
typedef struct move_set {
    buffer moves;
    struct {
        int first, end;
    } groups[MOST_GROUPS];
    int headings;       /* of a lattice; 0 for hybrid A* */
    int first_group[2]; /* for a search from the start, and for one from the goal */
    double bin_size;    /* metres that tell two states apart on the finest level */
    int heading_bins;   /* likewise, in a whole turn; on a lattice the group tells the heading */
} move_set;

/* `lattice` is NULL for hybrid A*. */
bool relief_moves_make(move_set *set, const ground *g, const relief_lattice *lattice, budget *b);

#endif
