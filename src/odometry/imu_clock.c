/* Tries every offset on every turn. The gyroscope's bias adds a constant to the misses, so only their scatter counts.
 */
#include "odometry/imu_clock.h"

#include "odometry/thresholds.h"

#define OFFSET_STEP (2 * RELIEF_MAX_IMU_OFFSET / (CLOCK_OFFSETS - 1))

static void compare(imu_clock *clock, const history *imu, const timed_turn *turn) {
    imu_reading readings[CLOCK_OFFSETS];
    for (int i = 0; i < CLOCK_OFFSETS; i++) {
        double offset = i * OFFSET_STEP - RELIEF_MAX_IMU_OFFSET;
        if (!relief_inputs_reading(imu, turn->from - offset, turn->to - offset, &readings[i])) return;
    }
    clock->count++;
    clock->rates = plus(clock->rates, turn->rate);
    clock->squared_rates += dot(turn->rate, turn->rate);
    for (int i = 0; i < CLOCK_OFFSETS; i++) {
        vector miss = minus(readings[i].rate, turn->rate);
        clock->misses[i] = plus(clock->misses[i], miss);
        clock->squared_misses[i] += dot(miss, miss);
    }
}

void relief_imu_clock_add(imu_clock *clock, const motion_inputs *inputs, double time, rotation attitude) {
    if (!inputs->imu.count) return;
    attitude = chained(attitude, inputs->imu_mount.turn);
    double seconds = time - clock->attitude_time;
    bool follows = clock->has_attitude && seconds > SHORTEST_SWEEP && seconds < LONGEST_TURN;
    if (follows && clock->waiting_count < WAITING_TURNS) {
        vector turn = turn_log(composed(inverse_of(clock->attitude), attitude));
        clock->waiting[clock->waiting_count++] = (timed_turn){clock->attitude_time, time, scaled(turn, 1 / seconds)};
    }
    clock->has_attitude = true;
    clock->attitude_time = time;
    clock->attitude = attitude;

    /* Stamps may be early by as much as they are tried late, so a turn waits for twice the largest offset. */
    int done = 0;
    for (; done < clock->waiting_count && clock->waiting[done].to + 2 * RELIEF_MAX_IMU_OFFSET <= time; done++)
        compare(clock, &inputs->imu, &clock->waiting[done]);
    clock->waiting_count -= done;
    memmove(clock->waiting, clock->waiting + done, clock->waiting_count * sizeof *clock->waiting);
}

static double scatter(vector sum, double squares, int count) { return squares - dot(sum, sum) / count; }

/* By the parabola through the three nearest offsets. `place` counts steps from the first offset. */
static double scatter_at(const double *scatters, double place) {
    int i = clamp_int((int)(place + 0.5), 1, CLOCK_OFFSETS - 2);
    double slope = (scatters[i + 1] - scatters[i - 1]) / 2;
    double bend = scatters[i + 1] + scatters[i - 1] - 2 * scatters[i];
    return scatters[i] + (place - i) * (slope + (place - i) * bend / 2);
}

clock_verdict relief_imu_clock_judge(const imu_clock *clock, const motion_inputs *inputs, double *offset) {
    if (clock->count < FEWEST_TURNS) return CLOCK_HOLDS;
    double scatters[CLOCK_OFFSETS];
    int best = 0;
    for (int i = 0; i < CLOCK_OFFSETS; i++) {
        scatters[i] = scatter(clock->misses[i], clock->squared_misses[i], clock->count);
        if (scatters[i] < scatters[best]) best = i;
    }
    bool is_inside = best > 0 && best < CLOCK_OFFSETS - 1;
    double place = best;
    double bend = is_inside ? scatters[best + 1] + scatters[best - 1] - 2 * scatters[best] : 0;
    if (bend > 0) place -= (scatters[best + 1] - scatters[best - 1]) / (2 * bend);
    *offset = place * OFFSET_STEP - RELIEF_MAX_IMU_OFFSET;

    double least = max_double(scatter_at(scatters, place), clock->count * TURN_RATE_NOISE * TURN_RATE_NOISE);
    double gain = scatter_at(scatters, (inputs->imu_offset + RELIEF_MAX_IMU_OFFSET) / OFFSET_STEP) - least;
    if (gain < least * max_double(LEAST_CLOCK_GAIN, CHANCE_CLOCK_GAIN / clock->count)) return CLOCK_HOLDS;
    if (!is_inside) return CLOCK_IS_FAR_OFF;
    bool explains_turns = least < UNEXPLAINED_TURNS * scatter(clock->rates, clock->squared_rates, clock->count);
    return explains_turns && fabs(*offset - inputs->imu_offset) > LEAST_CLOCK_ERROR ? CLOCK_IS_OFF : CLOCK_HOLDS;
}
