/* Records a rover that maps as it goes and waits for a walker, and writes a page that plays it back.
 * Usage: playback [FILE.html] */
#include <math.h>
#include <relief/playback.h>

enum { SIDE = 80, STEPS = 200 };
static const double RESOLUTION = 0.1;
static const double PERIOD = 0.1;

/* What the rover sees around itself: easy ground, and a rock at (12, 2). */
static void show_window(relief_playback *playback, double time, double x) {
    uint8_t costs[SIDE][SIDE];
    relief_grid window = {costs, SIDE, SIDE, RESOLUTION, {round(x / RESOLUTION) * RESOLUTION - 4, -4}};
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            double gap = hypot(window.origin[0] + (column + 0.5) * RESOLUTION - 12, (row + 0.5) * RESOLUTION - 6);
            costs[row][column] = gap < 1 ? RELIEF_COST_LETHAL : 20;
        }
    relief_playback_map(playback, time, &window);
}

static void record(relief_playback *playback) {
    relief_placement goal = {16, 0, 0};
    int rover = relief_playback_actor(playback, "rover", (relief_outline){.length = 1.2, .width = 0.8}, &goal);
    int walker = relief_playback_actor(playback, "walker", (relief_outline){.radius = 0.3}, NULL);
    int speed = relief_playback_line(playback, "Speed", "m/s", "rover");
    relief_playback_path(playback, rover, 0, RELIEF_PATH_PLANNED, (relief_placement[]){{0, 0, 0}, goal}, 2);

    double x = 0;
    for (int step = 0; step <= STEPS; step++) {
        double time = step * PERIOD;
        bool waits = step >= 40 && step < 80;
        relief_activity activity = waits ? RELIEF_ACTIVITY_WAITING : RELIEF_ACTIVITY_MOVING;
        if (step == STEPS) activity = RELIEF_ACTIVITY_ARRIVED;
        show_window(playback, time, x);
        relief_playback_move(playback, rover, time, (relief_placement){x, 0, 0}, activity);
        relief_playback_move(playback, walker, time, (relief_placement){6, fmin(time / 2 - 3, 3), 0},
                             RELIEF_ACTIVITY_MOVING);
        relief_playback_sample(playback, speed, time, activity == RELIEF_ACTIVITY_MOVING);
        if (!waits) x += PERIOD;
    }
    relief_playback_fact(playback, "Driven", "%.0f m", goal.x);
}

int main(int argc, char **argv) {
    relief_playback *playback;
    relief_error error;
    relief_status status = relief_playback_create("Example", "A rover waits for a walker", &playback, &error);
    if (status == RELIEF_OK) {
        record(playback);
        status = relief_playback_save(playback, argc > 1 ? argv[1] : "playback.html", &error);
    }
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message);
    relief_playback_destroy(playback);
    return status != RELIEF_OK;
}
