#include "plan/moves.h"

#include "plan/lattice.h"
#include "plan/visited.h"

#define WIDEST_TURN 0.3 /* radians in one move of hybrid A* */

typedef struct maker {
    move_set *set;
    const ground *ground;
    budget *budget;
} maker;

static int move_count(const move_set *set) { return (int)(set->moves.size / sizeof(move)); }

/* Adds a move forwards and, where allowed, its mirror image through the robot's centre, which keeps to a lattice. */
static void add_move(const maker *m, curve c, int group) {
    for (int ways = m->ground->steering.reverses ? 2 : 1; ways > 0; ways--) {
        move *added = budget_append(m->budget, &m->set->moves, sizeof *added);
        if (added) *added = (move){c, end_of(stance_at(0, 0, 0), &c), group, NO_MOVE, 0};
        for (int i = 0; i < c.count; i++)
            c.arcs[i] = (arc){-c.arcs[i].curvature, -c.arcs[i].length};
    }
}

static void add_arc_move(const maker *m, double curvature, double length, int group) {
    add_move(m, (curve){{{curvature, length}}, 1}, group);
}

static void make_hybrid(const maker *m) {
    move_set *set = m->set;
    double step = m->ground->step, radius = m->ground->steering.radius;
    for (int level = 0; level < LEVELS; level++)
        for (int steer = -2; steer <= 2; steer++) {
            double curvature = 0.5 * steer / radius;
            double length = steer ? min_double(step, WIDEST_TURN / fabs(curvature)) : step;
            add_arc_move(m, curvature, length / (1 << level), 0);
        }
    int count = move_count(set), each = count / LEVELS;
    for (int i = 0; i < count && m->budget->status == RELIEF_OK; i++) {
        move *made = (move *)set->moves.data + i;
        made->level = i / each, made->shorter = i + each < count ? i + each : NO_MOVE;
    }
    set->groups[0].first = 0, set->groups[0].end = each;
    set->first_group[0] = set->first_group[1] = set->headings = 0;
    set->bin_size = step / 2 / FINE_BINS;
    set->heading_bins = FINE_BINS * (int)ceil(2 * PI / min_double(step / radius, WIDEST_TURN));
}

/* An end of the path faces any way. From it the robot turns onto the lattice's nearest heading on either side, and the
 * lattice is laid through wherever that leaves it; or it first drives straight, as out of a parking bay. */
static void add_ways_in(const maker *m, const relief_lattice *lattice, double yaw, int own_group) {
    add_arc_move(m, 0, m->ground->step, own_group);
    for (int side = -1; side <= 1; side += 2) {
        int nearest = 0;
        for (int i = 1; i < lattice->heading_count; i++)
            if (wrapped_up(side * (lattice->headings[i] - yaw)) < wrapped_up(side * (lattice->headings[nearest] - yaw)))
                nearest = i;
        double radius = m->ground->steering.radius,
               length = radius * wrapped_up(side * (lattice->headings[nearest] - yaw));
        double wider = max_double(length, m->ground->step);
        add_arc_move(m, side * length / wider / radius, wider, nearest);
    }
}

static void make_lattice(const maker *m, const relief_lattice *lattice) {
    move_set *set = m->set;
    double shortest = m->ground->step;
    for (int group = 0; group < lattice->heading_count + 2; group++) {
        int end = group - lattice->heading_count;
        set->groups[group].first = move_count(set);
        if (end >= 0) {
            add_ways_in(m, lattice, m->ground->ends[end].yaw + end * PI, group);
            set->first_group[end] = group;
        }
        for (const relief_primitive *p = lattice->primitives; p < lattice->primitives + lattice->primitive_count; p++) {
            if (p->from != group) continue;
            add_move(m, relief_primitive_curve(lattice, p), p->to);
            shortest = min_double(shortest, relief_primitive_measure(lattice, p).length);
        }
        set->groups[group].end = move_count(set);
    }
    /* Every move must leave its coarse bin. */
    set->bin_size = min_double(m->ground->step / 2, 0.7 * shortest) / FINE_BINS;
    set->headings = lattice->heading_count;
}

bool relief_moves_make(move_set *set, const ground *g, const relief_lattice *lattice, budget *b) {
    maker m = {set, g, b};
    set->moves.size = 0;
    if (lattice)
        make_lattice(&m, lattice);
    else
        make_hybrid(&m);
    return b->status == RELIEF_OK;
}
