/* The columns of the tables of motion. Long tables use put_decimal for speed, which builds a row from its last field
 * to its first. */
#include "formats/motion_csv/motion_csv.h"

#include "base/error.h"
#include "base/portable.h"
#include "formats/common/digits.h"

enum { ROW_BYTES = 5 * MAX_NUMBER_BYTES, PATH_DECIMALS = 6, FLEET_DECIMALS = 4, TIME_DECIMALS = 6 };

static void write_row(FILE *file, const char *start, const char row[ROW_BYTES]) {
    fwrite_unlocked(start, 1, (size_t)(row + ROW_BYTES - start), file);
}

void relief_write_path_csv(FILE *file, const relief_path *path) {
    fputs("x,y,yaw,direction,speed\n", file);
    for (const relief_path_pose *pose = path->poses; pose < path->poses + path->count; pose++) {
        char row[ROW_BYTES];
        char *start = put_decimal(row + ROW_BYTES, pose->speed, PATH_DECIMALS, '\n');
        start = put_decimal(start, pose->direction, 0, ',');
        start = put_decimal(start, pose->yaw, PATH_DECIMALS, ',');
        start = put_decimal(start, pose->y, PATH_DECIMALS, ',');
        start = put_decimal(start, pose->x, PATH_DECIMALS, ',');
        write_row(file, start, row);
    }
}

relief_status relief_write_drive_csv(FILE *file, const relief_drive_sample *samples, size_t count,
                                     relief_error *error) {
    static const char *const modes[] = {"driving", "arrived", "missed", "unsafe", "idle"};
    fputs("t,x,y,yaw,speed,steering,roll,pitch,load_transfer,mode\n", file);
    for (const relief_drive_sample *sample = samples; sample < samples + count; sample++) {
        if ((unsigned)sample->mode >= (unsigned)LENGTH(modes))
            return REFUSE(error, "a sample's mode is %d", sample->mode);
        const relief_vehicle_state *state = &sample->state;
        fprintf(file, "%.3f,%.4f,%.4f,%.5f,%.4f,%.5f,%.5f,%.5f,%.3f,%s\n", state->time, state->at.x, state->at.y,
                remainder(state->at.yaw, 2 * PI), state->speed, state->steering, sample->roll, sample->pitch,
                sample->load_transfer, modes[sample->mode]);
    }
    return RELIEF_OK;
}

/* Trailing zeros are left out, so that steps read 0.1, 0.2 and so on. NaN gives an empty field. */
static char *put_time(char *end, double seconds) {
    if (isnan(seconds)) {
        end[-1] = ',';
        return end - 1;
    }
    int decimals = TIME_DECIMALS;
    for (long long rest = llround(seconds * 1e6); decimals > 1 && rest % 10 == 0; rest /= 10)
        decimals--;
    return put_decimal(end, seconds, decimals, ',');
}

void relief_write_fleet_header(FILE *file) { fputs("t,robot,x,y,state\n", file); }

void relief_write_fleet_row(FILE *file, double time, size_t robot, const double position[2], relief_fleet_state state) {
    static const char *const states[] = {"moving\n", "waiting\n", "arrived\n"};
    char row[ROW_BYTES];
    size_t state_length = strlen(states[state]);
    char *start = row + ROW_BYTES - state_length;
    memcpy(start, states[state], state_length);
    start = put_decimal(start, position[1], FLEET_DECIMALS, ',');
    start = put_decimal(start, position[0], FLEET_DECIMALS, ',');
    start = put_decimal(start, (double)robot, 0, ',');
    start = put_time(start, time);
    write_row(file, start, row);
}

void relief_write_robot_csv(FILE *file, const robot_totals *robots, size_t count) {
    fputs("robot,arrived_at,touched_at,waited,metres\n", file);
    for (size_t i = 0; i < count; i++) {
        char row[ROW_BYTES];
        char *start = put_decimal(row + ROW_BYTES, robots[i].metres, FLEET_DECIMALS, '\n');
        start = put_time(start, robots[i].waited);
        start = put_time(start, robots[i].touched_at);
        start = put_time(start, robots[i].arrived_at);
        start = put_decimal(start, (double)i, 0, ',');
        write_row(file, start, row);
    }
}
