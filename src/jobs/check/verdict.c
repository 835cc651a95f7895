/* A false alarm is worse than a missed one. So a hypothesis is named only if it fits clearly better than the rig as
 * given, and nothing speaks against it. */
#include "jobs/check/verdict.h"

#include "base/error.h"

/* A hypothesis must win this many pairs, and this share of all pairs. Chance and passing things win fewer. */
#define MIN_WINS 3
#define MIN_WIN_SHARE 0.25
#define MIN_LOOSE_WIN_SHARE 0.5

/* A hypothesis is refuted unless it has this many wins for each loss. The right one seldom loses a pair. */
#define WINS_PER_LOSS 5

/* Shares of the view. Leaves and edges have chance normals, which can make a small floor but not a large one. */
#define LARGE_FLOOR_SHARE 0.2
#define SMALL_FLOOR_SHARE 0.03

/* A hypothesis must have this many times as much floor as the rig as given. In a room, no wall has that much more. */
#define FLOOR_RATIO 3
#define FALLEN_FLOOR_RATIO 2 /* if the whole robot lies on its side or its back as given */

/* A share of thumbnails, pairs or probes. The others may be of a robot that is being carried, or is in a crowd. */
#define MOSTLY 0.75

#define DEFAULT_DEPTH_SCALE 0.001 /* metres a unit */

/* A hypothesis whose score is this near to the best is named too. On a straight drive, some cannot be told apart. */
#define TIED_SCORE 0.02

/* A score is in shares of the view. In a room the floor alone does not tell which way is up, so standing upright and on
 * the ground each count this much. */
#define POSTURE_WEIGHT 0.25

enum {
    MIN_CONTRADICTING_PAIRS = 5, /* a jump of the odometry spoils the three pairs that span it */
    MAX_NAMED = 4,               /* causes in one message */
};

static bool is_refuted(const hypothesis_evidence *tried) {
    return tried->losses * WINS_PER_LOSS > max_int(tried->wins, tried->loose_wins);
}

static bool wins_enough(const sensor_evidence *sensor, int wins) {
    return wins >= MIN_WINS && wins >= MIN_WIN_SHARE * sensor->pairs;
}

/* The shares are sums over the sensor's thumbnails. */
static bool is_much_more(const sensor_evidence *sensor, double tried_share, double given_share) {
    return tried_share > LARGE_FLOOR_SHARE * sensor->thumbnails && tried_share > FLOOR_RATIO * given_share;
}

/* A sensor may rightly see no floor, as when it faces a wall, and some wrong hypothesis then turns that wall into one.
 * So the sensor must also be on its side or upside down as given, and the hypothesis must set it or the base upright.
 * If both have fallen and both are set upright, less of the floor is enough. */
static bool sets_upright(const sensor_evidence *sensor, const hypothesis_evidence *tried) {
    const hypothesis_evidence *given = &sensor->of[0];
    double most = MOSTLY * sensor->thumbnails;
    double least = SMALL_FLOOR_SHARE * sensor->thumbnails;
    if (given->upright > most) return false;
    bool rights_sensor = tried->upright > most;
    bool rights_base = given->base_upright < most && tried->base_upright > most;
    bool has_level_floor = given->level > least && FLOOR_RATIO * given->level > tried->level;
    if (rights_sensor && rights_base) {
        bool stands_on_ground = tried->ground > least && tried->ground > FLOOR_RATIO * given->ground;
        bool has_more_floor = tried->floor > least && tried->floor > FALLEN_FLOOR_RATIO * given->floor;
        return stands_on_ground || (has_more_floor && !has_level_floor);
    }
    /* A sensor may hang upside down under a ceiling. Turning it over would bury the robot in that ceiling. */
    if (tried->raised > MOSTLY * tried->floor) return false;
    return (rights_sensor || rights_base) && !has_level_floor && is_much_more(sensor, tried->floor, given->floor);
}

/* Whether the floor is where it belongs under the hypothesis, and clearly is not as given. */
static bool places_floor(const relief_rig *rig, const sensor_evidence *sensor, int number) {
    const hypothesis *reading = &sensor->hypotheses.items[number];
    const hypothesis_evidence *given = &sensor->of[0];
    const hypothesis_evidence *tried = &sensor->of[number];
    bool finds_floor = is_much_more(sensor, tried->floor, given->floor);
    bool levels_floor = is_much_more(sensor, tried->level, given->level);
    bool finds_ground = is_much_more(sensor, tried->ground, given->ground);
    bool fits_loosely = tried->loose_wins >= fmax(MIN_WINS, MIN_LOOSE_WIN_SHARE * sensor->pairs);
    /* The principal point is suspect already, so any one sign is enough. But a cropped image may be right, and centring
     * it tilts the floor through every height. So the floor must be mostly at the ground's. */
    if (reading->kind == WRONG_INTRINSICS)
        return levels_floor || fits_loosely || (finds_ground && tried->ground > MOSTLY * tried->floor);
    /* A drone may fly at any height, and some odd scale would put it on the ground. A rig with a footprint and a
     * base_height says that it does not fly. */
    const relief_robot *robot = &rig->config.robot;
    bool stays_on_ground = !isnan(robot->base_height) && robot->footprint[0] > 0;
    if (reading->kind == WRONG_DEPTH_SCALE)
        return finds_ground && (stays_on_ground || reading->depth_scale == DEFAULT_DEPTH_SCALE);
    return sets_upright(sensor, tried) || (fits_loosely && (finds_floor || levels_floor));
}

/* All sensors share the poses, so any of them can clear the poses of blame. */
static bool another_sensor_objects(const relief_rig *rig, const sensor_evidence *const *evidence, int index,
                                   int number) {
    for (int i = 0; i < rig->sensor_count; i++) {
        if (i == index || !evidence[i]) continue;
        const hypothesis_evidence *of = evidence[i]->of;
        bool loses_floor = is_much_more(evidence[i], of[0].floor, of[number].floor);
        if (loses_floor || is_refuted(&of[number])) return true;
    }
    return false;
}

typedef enum symptom { NO_SYMPTOM, CONTRADICTION, MISPLACED_FLOOR } symptom;

/* Gives what is wrong as given, and right under the hypothesis. */
static symptom cured_symptom(const relief_rig *rig, const sensor_evidence *const *evidence, int index, int number) {
    const sensor_evidence *sensor = evidence[index];
    const hypothesis *reading = &sensor->hypotheses.items[number];
    const hypothesis_evidence *tried = &sensor->of[number];
    bool topples = tried->upright < sensor->of[0].upright && is_much_more(sensor, sensor->of[0].floor, tried->floor);
    bool leaves_ground =
        reading->kind == WRONG_DEPTH_SCALE && is_much_more(sensor, sensor->of[0].ground, tried->ground);
    if (topples || leaves_ground || is_refuted(tried)) return NO_SYMPTOM;
    if (blames_poses(reading) && another_sensor_objects(rig, evidence, index, number)) return NO_SYMPTOM;
    if (wins_enough(sensor, tried->wins)) return CONTRADICTION;
    return places_floor(rig, sensor, number) ? MISPLACED_FLOOR : NO_SYMPTOM;
}

static double score_of(const sensor_evidence *sensor, int number) {
    const hypothesis_evidence *tried = &sensor->of[number];
    double floor = (tried->floor + POSTURE_WEIGHT * (tried->upright + tried->ground)) / sensor->thumbnails;
    return floor + tried->gain / max_int(sensor->pairs, 1);
}

static int highest(const double *scores, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (scores[i] > scores[best]) best = i;
    return best;
}

static relief_status name_cause(const relief_rig *rig, const sensor_evidence *const *evidence, int index,
                                const char *pose_advice, relief_error *error) {
    const sensor_evidence *sensor = evidence[index];
    const hypothesis_list *list = &sensor->hypotheses;
    double scores[MAX_HYPOTHESES] = {-INFINITY};
    for (int i = 1; i < list->count; i++)
        scores[i] = cured_symptom(rig, evidence, index, i) == NO_SYMPTOM ? -INFINITY : score_of(sensor, i);
    int best = highest(scores, list->count);
    if (!best) return RELIEF_OK;

    bool contradicts = cured_symptom(rig, evidence, index, best) == CONTRADICTION;
    relief_error_set(error, "sensor %s: %s.", rig->sensors[index].name,
                     contradicts ? "its frames contradict each other" : "the floor is not under the robot");
    int named = 0;
    const char *last_advice = NULL;
    for (int i = 1; i < list->count && named < MAX_NAMED; i++) {
        if (scores[i] < scores[best] - TIED_SCORE) continue;
        const char *advice = pose_advice && blames_poses(&list->items[i]) ? pose_advice : list->items[i].advice;
        if (advice == last_advice) continue;
        relief_error_append(error, " %s %s.", named ? "Or" : "It seems that", advice);
        last_advice = advice;
        named++;
    }
    return RELIEF_BAD_INPUT;
}

static bool always_contradicts(const sensor_evidence *sensor) {
    return sensor->contradicting_pairs >= fmax(MIN_CONTRADICTING_PAIRS, MOSTLY * sensor->pairs);
}

relief_status relief_check_evidence(const relief_rig *rig, const sensor_evidence *const *evidence,
                                    const char *pose_advice, relief_error *error) {
    for (int i = 0; i < rig->sensor_count; i++)
        if (evidence[i] && evidence[i]->thumbnails) TRY(name_cause(rig, evidence, i, pose_advice, error));
    for (int i = 0; i < rig->sensor_count; i++)
        if (evidence[i] && always_contradicts(evidence[i]))
            return REFUSE(
                error,
                "sensor %s: its frames contradict each other, in %d of %d pairs, and no usual mistake explains "
                "it. Check its mount, its clock, and that the poses are the base's in this drive.",
                rig->sensors[i].name, evidence[i]->contradicting_pairs, evidence[i]->pairs);
    return RELIEF_OK;
}
