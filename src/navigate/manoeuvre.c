#include "navigate/manoeuvre.h"

#include "base/cost.h"
#include "navigate/cells.h"

#define BACKING_SPEED 0.5     /* Metres a second, or less if the robot's own limit is. */
#define SPIN_ACCELERATION 2.0 /* Radians a second squared. */
#define MIN_RATE_SHARE 0.2    /* Of the top rate. A skid-steered robot may not move at all on less. */
#define DONE_WITHIN 0.02      /* Metres or radians. */
#define STOP_CLEARANCE 0.1    /* Metres that the footprint's corners could still go after a stop. */
#define MIN_WAY_OUT 0.25      /* Metres. A shorter move changes nothing. */
#define ROLL_ALLOWANCE 0.02   /* Added to the sine of the present roll, since the map's normals are noisy. */
#define UNDER_ROBOT 1e-3      /* Metres, so that rounding leaves out no cell that the footprint touches. */

/* The share of the footprint's length, from its trailing end, in which a straight move may leave a lethal cell behind.
 * The robot has already been over the ground that it retraces, so there only the leading end matters. */
#define LEAVING_SHARE 0.25
#define RETRACING_SHARE 0.75

static bool is_spin(const manoeuvre *move) { return move->per_unit.speed == 0; }

static cell_footprint footprint_at(const situation *now, relief_placement base) {
    const relief_control_config *control = &now->model->config.control;
    return footprint_on_cells(control->robot.footprint, control->robot.footprint_offset, base,
                              now->map->terrain.cost.resolution);
}

/* Cells that are already under the robot, or within its margin, must not hold it for ever. */
static bool cell_blocks(const situation *now, const manoeuvre *move, const cell_footprint *start, uint8_t cost,
                        double gap, double x, double y) {
    double margin = now->model->config.control.robot.margin;
    double start_gap = gap_to_cell(start, x, y);
    if (cost == RELIEF_COST_UNKNOWN) return gap <= 0 && start_gap > UNDER_ROBOT;
    if (gap > 0) return gap <= margin && start_gap > margin;
    if (start_gap > 0 || move->per_unit.yaw_rate != 0) return true;
    double from_trailing_end = 0.5 + move->per_unit.speed * metres_ahead(start, x, y) / (2 * start->half_length);
    return from_trailing_end > (move->retraces ? RETRACING_SHARE : LEAVING_SHARE);
}

/* Lethal or unknown if such a cell blocks the robot at `base`, and otherwise 0. */
static uint8_t blocking_cost(const situation *now, const manoeuvre *move, const cell_footprint *start,
                             relief_placement base) {
    const relief_grid *grid = &now->map->terrain.cost;
    cell_footprint body = footprint_at(now, base);
    cell_box box = cells_near_footprint(grid, &body, now->model->config.control.robot.margin);
    bool nears_edge = box.first[0] == 0 || box.first[1] == 0 || box.end[0] == grid->width || box.end[1] == grid->height;
    uint8_t worst = nears_edge ? RELIEF_COST_UNKNOWN : 0;
    EACH_CELL(box, column, row) {
        uint8_t cost = now->map->cost[row * grid->width + column];
        if (cost < RELIEF_COST_LETHAL) continue;
        double x = cell_x(grid, column);
        double y = cell_y(grid, row);
        if (cell_blocks(now, move, start, cost, gap_to_cell(&body, x, y), x, y)) worst = worse_of(worst, cost);
    }
    return worst;
}

/* The most that any point of the footprint moves in a unit. */
static double metres_per_unit(const situation *now, const manoeuvre *move) {
    double reach = now->model->body_radius + fabs(now->model->config.control.robot.footprint_offset);
    return fabs(move->per_unit.speed) + reach * fabs(move->per_unit.yaw_rate);
}

typedef struct free_stretch {
    double units;
    uint8_t cost; /* Of what ends it, or 0. Too steep a side slope counts as lethal. */
} free_stretch;

/* How far the robot can go from its predicted place, up to `units`. It is checked every quarter of a cell. */
static free_stretch sweep(const situation *now, const manoeuvre *move, double units) {
    relief_placement from = now->predicted.at;
    cell_footprint start = footprint_at(now, now->motion->at);
    double max_roll = fmax(sin(now->model->config.control.robot.max_side_slope_deg * DEGREE),
                           relief_local_map_roll(now->map, now->model, from) + ROLL_ALLOWANCE);
    int steps = (int)fmin(4 * units * metres_per_unit(now, move) / now->map->terrain.cost.resolution, 1000) + 1;
    for (int i = 1; i <= steps; i++) {
        double along = units * i / steps;
        relief_placement at =
            relief_placement_after(from, (twist){along * move->per_unit.speed, along * move->per_unit.yaw_rate});
        uint8_t cost = blocking_cost(now, move, &start, at);
        if (relief_local_map_roll(now->map, now->model, at) > max_roll) cost = RELIEF_COST_LETHAL;
        if (cost) return (free_stretch){units * (i - 1) / steps, cost};
    }
    return (free_stretch){units, 0};
}

manoeuvre relief_spin(const situation *now, double radians) {
    return (manoeuvre){.per_unit = {0, copysign(1, radians)}, .remaining = fabs(radians), .last = now->predicted.at};
}

bool relief_choose_way_out(const situation *now, int attempt, manoeuvre *chosen) {
    static const double bends[] = {0, 0.5, -0.5, 1, -1}; /* Shares of the tightest turn. */
    const navigator_model *model = now->model;
    /* It goes far enough to see what lay too near, and on later attempts up to twice as far. */
    double wanted = (model->blind_radius - model->body_radius / 2) * fmin(1 + 0.25 * attempt, 2);
    *chosen = (manoeuvre){0};
    for (int way = -1; way <= 1 && chosen->remaining < MIN_WAY_OUT; way += 2)
        for (int i = 0; i < LENGTH(bends); i++) {
            double direction = way * now->motion->direction;
            double curvature = bends[(i + attempt) % LENGTH(bends)] / model->config.control.robot.turning_radius;
            manoeuvre move = {.per_unit = {direction, curvature}, .last = now->predicted.at, .retraces = way < 0};
            /* It stops well short of what ends the arc, so that there is room to set off again. */
            move.remaining = sweep(now, &move, wanted + MIN_WAY_OUT).units - MIN_WAY_OUT;
            if (move.remaining > chosen->remaining + DONE_WITHIN) *chosen = move;
        }
    return chosen->remaining >= MIN_WAY_OUT;
}

static void count_progress(manoeuvre *move, relief_placement at) {
    double ahead = (at.x - move->last.x) * cos(at.yaw) + (at.y - move->last.y) * sin(at.yaw);
    double turn = remainder(at.yaw - move->last.yaw, 2 * PI);
    move->remaining -= is_spin(move) ? turn * move->per_unit.yaw_rate : ahead * move->per_unit.speed;
    move->last = at;
}

manoeuvre_progress relief_manoeuvre_step(manoeuvre *move, const situation *now, relief_navigation *out) {
    const relief_navigator_config *config = &now->model->config;
    const relief_control_config *control = &config->control;
    count_progress(move, now->predicted.at);
    if (move->remaining < DONE_WITHIN) return MANOEUVRE_DONE;

    double top = is_spin(move) ? config->rotation_speed : fmin(BACKING_SPEED, control->speed.reverse);
    double acceleration =
        is_spin(move) ? SPIN_ACCELERATION : fmin(control->speed.acceleration, control->speed.deceleration);
    double rate = fmin(top, fmax(sqrt(acceleration * move->remaining), MIN_RATE_SHARE * top));
    rate = fmin(rate, move->rate + acceleration * control->sampling.period);
    double stop =
        rate * (control->robot.reaction + rate / (2 * acceleration)) + STOP_CLEARANCE / metres_per_unit(now, move);
    stop = fmin(stop, move->remaining + rate * control->robot.reaction);
    move->rate = 0;
    if (sweep(now, move, stop).cost) return MANOEUVRE_BLOCKED;
    if (relief_local_map_has_mover_near(now->map, now->model, now->predicted.at, now->time, control->berth))
        return MANOEUVRE_BLOCKED;

    move->rate = rate;
    out->speed = rate * move->per_unit.speed;
    out->yaw_rate = rate * move->per_unit.yaw_rate;
    out->steering = atan(control->robot.wheelbase * move->per_unit.yaw_rate * move->per_unit.speed);
    return MANOEUVRE_MOVING;
}

uint8_t relief_cost_straight_on(const situation *now, double metres) {
    manoeuvre move = {.per_unit = {copysign(1, metres), 0}};
    return sweep(now, &move, fabs(metres)).cost;
}

bool relief_is_hemmed_in_by_unknown(const situation *now) {
    return relief_cost_straight_on(now, MIN_WAY_OUT) == RELIEF_COST_UNKNOWN &&
           relief_cost_straight_on(now, -MIN_WAY_OUT) == RELIEF_COST_UNKNOWN;
}
