/* A ring of timed entries, and interpolation between them. */
#include "odometry/history.h"

#include "base/error.h"
#include "odometry/thresholds.h"

#define STAMP_ROUNDING 1e-4 /* seconds by which a stamp may miss the first or the last pose */

static const history_entry *entry_at(const history *self, uint64_t index) {
    return &self->entries[index % RELIEF_ODOMETRY_HISTORY];
}

static uint64_t oldest_of(const history *self) {
    return self->count > RELIEF_ODOMETRY_HISTORY ? self->count - RELIEF_ODOMETRY_HISTORY : 0;
}

relief_status relief_inputs_add(history *self, const history_entry *entry, relief_error *error) {
    double newest = self->count ? entry_at(self, self->count - 1)->time : -INFINITY;
    if (entry->time < newest) return REFUSE(error, "its time is %.6f s before the last one's", newest - entry->time);
    if (entry->time > newest) self->entries[self->count++ % RELIEF_ODOMETRY_HISTORY] = *entry;
    return RELIEF_OK;
}

static bool is_jump(double step, double last_step, double stretch, double seconds) {
    return step > LEAST_JUMP + 2 * last_step * max_double(stretch, 1) + HARDEST_START * seconds * seconds / 2;
}

bool relief_inputs_find_jump(const history *self, double time, rigid pose, rigid *undo) {
    if (self->count < 2) return false;
    const history_entry *last = entry_at(self, self->count - 1);
    const history_entry *before = entry_at(self, self->count - 2);
    rigid step = rigid_between(last->pose, pose);
    rigid last_step = rigid_between(before->pose, last->pose);
    double seconds = time - last->time;
    double stretch = seconds / (last->time - before->time);
    bool has_jumped = is_jump(length_of(step.place), length_of(last_step.place), stretch, seconds) ||
                      is_jump(length_of(turn_log(step.turn)), length_of(turn_log(last_step.turn)), stretch, seconds);
    if (!has_jumped || seconds <= 0) return false;
    *undo = rigid_compose(rigid_interpolate(before->pose, last->pose, 1 + min_double(stretch, 1)), rigid_inverse(pose));
    return true;
}

/* The last entry at or before the time, or else the oldest. */
static uint64_t index_before(const history *self, double time) {
    uint64_t low = oldest_of(self);
    uint64_t high = self->count;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (entry_at(self, middle)->time <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool covers(const history *self, double from, double to, double overhang) {
    return self->count && from >= entry_at(self, oldest_of(self))->time - overhang &&
           to <= entry_at(self, self->count - 1)->time + overhang;
}

static void add_reading(imu_reading *sum, const imu_reading *reading, double weight) {
    sum->rate = plus(sum->rate, scaled(reading->rate, weight));
    sum->force = plus(sum->force, scaled(reading->force, weight));
}

bool relief_inputs_reading(const history *self, double from, double to, imu_reading *mean) {
    double first = min_double(from, to);
    double last = max_double(from, to);
    if (!(last > first) || !covers(self, first, last, IMU_OVERHANG)) return false;
    *mean = (imu_reading){{0, 0, 0}, {0, 0, 0}};
    double time = first;
    for (uint64_t index = index_before(self, first); time < last; index++) {
        const history_entry *before = entry_at(self, index);
        bool is_newest = index + 1 == self->count;
        const history_entry *after = is_newest ? before : entry_at(self, index + 1);
        if (after->time - before->time > IMU_GAP) return false;
        double until = is_newest ? last : min_double(after->time, last);
        double share =
            is_newest ? 0 : max_double(((time + until) / 2 - before->time) / (after->time - before->time), 0);
        double weight = (until - time) / (last - first);
        add_reading(mean, &before->reading, weight * (1 - share));
        add_reading(mean, &after->reading, weight * share);
        time = until;
    }
    return true;
}

bool relief_inputs_force(const history *self, double from, double to, vector *mean) {
    vector sum = {0, 0, 0};
    int count = 0;
    for (uint64_t i = index_before(self, from); i < self->count && entry_at(self, i)->time <= to; i++) {
        if (entry_at(self, i)->time < from) continue;
        sum = plus(sum, entry_at(self, i)->reading.force);
        count++;
    }
    *mean = scaled(sum, 1.0 / max_int(count, 1));
    return count > 0;
}

bool relief_inputs_pose(const history *self, double time, rigid *pose) {
    if (!covers(self, time, time, STAMP_ROUNDING)) return false;
    uint64_t index = index_before(self, time);
    const history_entry *before = entry_at(self, index);
    *pose = before->pose;
    if (index + 1 == self->count || time <= before->time) return true;
    const history_entry *after = entry_at(self, index + 1);
    *pose = rigid_interpolate(before->pose, after->pose, (time - before->time) / (after->time - before->time));
    return true;
}
