/* Slow moves of one shape, which need no controller: a turn on the spot, and an arc that backs out of a tight spot.
 * Each is checked against the map at every step, and enters neither lethal nor unknown ground. */
#ifndef RELIEF_NAVIGATE_MANOEUVRE_H
#define RELIEF_NAVIGATE_MANOEUVRE_H

#include "navigate/local_map.h"
#include "navigate/motion.h"

/* What a command is decided from. */
typedef struct situation {
    const navigator_model *model;
    const local_map *map;
    const robot_motion *motion;
    double time;
    relief_vehicle_state predicted; /* For the moment when the command takes effect. */
} situation;

/* Its unit is a metre, or a radian for a spin. */
typedef struct manoeuvre {
    twist per_unit;
    double remaining;      /* Units. */
    double rate;           /* Units a second, as last commanded. */
    relief_placement last; /* From where `remaining` counts. */
    bool retraces;         /* It leads back the way that the robot came. */
} manoeuvre;

typedef enum manoeuvre_progress { MANOEUVRE_MOVING, MANOEUVRE_BLOCKED, MANOEUVRE_DONE } manoeuvre_progress;

manoeuvre relief_spin(const situation *now, double radians);

/* Chooses an arc over known ground, backwards if it can. Each `attempt` prefers another, so that the robot comes to
 * look from a new place. False if there is no room at all. */
bool relief_choose_way_out(const situation *now, int attempt, manoeuvre *chosen);

/* Writes the next command. It is a stop unless the manoeuvre is moving. */
manoeuvre_progress relief_manoeuvre_step(manoeuvre *move, const situation *now, relief_navigation *out);

/* Whether unseen ground begins right at the robot, both ahead and behind. */
bool relief_is_hemmed_in_by_unknown(const situation *now);

/* The worst cost that the robot would meet within `metres` straight on. They are negative for backwards. */
uint8_t relief_cost_straight_on(const situation *now, double metres);

#endif
