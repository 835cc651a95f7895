/* Every candidate is a turn, a middle, and a turn. The two turns' circles are fixed by the poses. Their distance apart
 * gives the middle, and their bearing then gives the turns. Lengths are in turning radii, and the first turn is to the
 * left; mirroring the goal gives the rest. */
#include "plan/curves.h"

enum { RIGHT = -1, STRAIGHT, LEFT };
#define QUARTER (PI / 2)

typedef struct middle {
    double bearing; /* of the last circle's centre from the first's, to a robot that is about to drive the middle */
    int count;
    arc arcs[3];
} middle;

typedef struct contest {
    const steering *steering;
    joints ends;
    int mirror, last_turn;
    double bearing, yaw; /* of the last circle's centre, and of the goal */
    double cost;
    curve *cheapest;
} contest;

static void offer(contest *c, double first, const middle *m, int sign, double last) {
    const steering *s = c->steering;
    if ((fabs(first) + fabs(last)) * s->radius >= c->cost) return;
    double curvature = c->mirror / s->radius, cost = 0;
    curve offered;
    offered.count = 0;
    add_arc(&offered, curvature, first * s->radius);
    for (int i = 0; i < m->count; i++)
        add_arc(&offered, m->arcs[i].curvature * curvature, sign * m->arcs[i].length * s->radius);
    add_arc(&offered, c->last_turn * curvature, last * s->radius);

    int direction = c->ends.before;
    for (int i = 0; i < offered.count; i++)
        cost += open_cost(s, offered.arcs[i], direction), direction = direction_of(offered.arcs[i]);
    if (direction * c->ends.after < 0) cost += s->cusp_cost;
    if (cost < c->cost) c->cost = cost, *c->cheapest = offered;
}

/* Tries a middle as it is and driven the other way. The turns take the short way, or keep to its direction. */
static void consider(contest *c, middle m, bool is_dubins) {
    double turn = 0;
    for (int i = 0; i < m.count; i++)
        turn += m.arcs[i].curvature * m.arcs[i].length;
    for (int sign = 1; sign >= (c->steering->reverses ? -1 : 1); sign -= 2) {
        double first = c->bearing - (sign > 0 ? m.bearing : PI - m.bearing);
        double last = c->last_turn * (c->yaw - first - sign * turn);
        if (is_dubins) offer(c, sign * wrapped_up(sign * first), &m, sign, sign * wrapped_up(sign * last));
        if (c->steering->reverses) offer(c, wrapped_angle(first), &m, sign, wrapped_angle(last));
    }
}

/* A tangent that crosses between circles this far apart. */
static double crossing(double apart) { return sqrt(max_double(apart * apart - 4, 0)); }

static void end_turning_left(contest *c, double apart) {
    consider(c, (middle){0, 1, {{STRAIGHT, apart}}}, true);
    if (apart <= 4) {
        double half = asin(apart / 4);
        consider(c, (middle){half - PI, 1, {{RIGHT, 2 * (PI - half)}}}, true);
        if (c->steering->reverses) consider(c, (middle){-half, 1, {{RIGHT, 2 * half}}}, false);
    }
    double tangent = crossing(apart);
    if (!c->steering->reverses || tangent < 2) return;
    double lean = atan(2 / tangent);
    consider(c, (middle){lean - QUARTER, 2, {{RIGHT, QUARTER}, {STRAIGHT, tangent - 2}}}, false);
    consider(c, (middle){-lean, 2, {{STRAIGHT, tangent - 2}, {RIGHT, QUARTER}}}, false);
}

static void end_turning_right(contest *c, double apart) {
    double tangent = crossing(apart), lean = atan2(2, tangent);
    if (apart >= 2 - NEGLIGIBLE) consider(c, (middle){-lean, 1, {{STRAIGHT, tangent}}}, true);
    if (!c->steering->reverses) return;
    if (apart <= 2) {
        double u = acos((2 + apart) / 4);
        consider(c, (middle){-QUARTER - u, 2, {{RIGHT, u}, {LEFT, -u}}}, false);
        return;
    }
    consider(c, (middle){-QUARTER, 2, {{RIGHT, QUARTER}, {STRAIGHT, apart - 2}}}, false);
    consider(c, (middle){0, 2, {{STRAIGHT, apart - 2}, {LEFT, QUARTER}}}, false);
    if (tangent >= 4)
        consider(c, (middle){lean - QUARTER, 3, {{RIGHT, QUARTER}, {STRAIGHT, tangent - 4}, {LEFT, QUARTER}}}, false);
    else {
        double cosine = (20 - apart * apart) / 16, u = acos(cosine);
        consider(c, (middle){atan2(cosine - 2, sin(u)), 2, {{RIGHT, u}, {LEFT, u}}}, false);
    }
}

double relief_cheapest_curve(const steering *s, stance from, stance to, joints ends, curve *cheapest) {
    stance goal = move_between(from, to);
    contest c = {.steering = s, .ends = ends, .cost = INFINITY, .cheapest = cheapest};
    cheapest->count = 0;
    for (c.mirror = 1; c.mirror >= -1; c.mirror -= 2)
        for (c.last_turn = LEFT; c.last_turn >= RIGHT; c.last_turn -= 2) {
            double x = goal.x / s->radius - c.last_turn * c.mirror * goal.s;
            double y = c.mirror * goal.y / s->radius + c.last_turn * goal.c - 1, apart = sqrt(x * x + y * y);
            c.bearing = apart > NEGLIGIBLE ? atan2(y, x) : 0, c.yaw = c.mirror * goal.yaw;
            (c.last_turn == LEFT ? end_turning_left : end_turning_right)(&c, apart);
        }
    return c.cost;
}
