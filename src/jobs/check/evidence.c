/* Weighs each hypothesis on single thumbnails and on pairs of them. */
#include "jobs/check/evidence.h"

#define FLOOR_COSINE 0.866  /* 30 degrees, which is steeper than most robots drive */
#define LEVEL_COSINE 0.9945 /* 6 degrees, which covers the error of a mount and the noise of a normal */
#define FLAT_COSINE 0.707   /* 45 degrees, which parts floors and ceilings from upright things */
#define UPRIGHT_COSINE 0.5  /* 60 degrees; sensors are seldom tilted further, unless they look straight down */

/* A share of the sensor's height. The floor is this near to where the rig puts it, though base_height is a guess. */
#define GROUND_TOLERANCE 0.25

/* A difference between two hypotheses counts only if it is this many probes, and this share of those in view. Noise
 * and the edges of things make smaller ones. */
#define MIN_DIFFERENCE_PROBES 10
#define MIN_DIFFERENCE_SHARE 0.015

/* A hypothesis wins a pair if it mends this many probes for each one that it spoils. */
#define WINNING_RATIO 3

/* It must also mend this many more probes on upright things than it spoils. */
#define MIN_MENDED_THINGS 5

/* One moving thing can fit a wrong hypothesis by chance. So a few of the mended probes must lie outside any ball of
 * this many metres, which holds a person or the end of a van. No moving thing mends the floor, so in a small scene it
 * is also enough to mend floor that fills this share of the view. */
#define THING_RADIUS 1.5
#define MIN_OUTSIDE_PROBES 2
#define MENDED_FLOOR_SHARE 0.05

/* A winner must have fewer misfits than this share of what poor odometry would explain. Foliage makes counts vary. */
#define EXCUSE_MARGIN 0.8

#define SLIPPING_SHARE 0.65 /* of the odometry's travel; halfway between good odometry and poses in feet */

#define LOOSE_WIN_SHARE 0.2 /* of the probes in view; only a wrong floor or a wrong room gives so many misfits */

/* A share of the probes in view. A winner may leave this many in places that the other frame saw to be empty. */
#define MAX_WINNER_CONFLICTS 0.08

/* Two frames contradict each other if this share of the probes in view lie in places that were seen empty. Trees and
 * traffic give a few percent. A crowd gives more, so some must be on things this many metres above the lowest. */
#define CONTRADICTION_SHARE 0.12
#define CROWD_HEIGHT 2.5

/* A share of a pair's probes. If fewer are in the other frame's view, a nearer pair is better. */
#define MIN_OVERLAP 0.25

/* Pairs. A hypothesis with this many more losses than wins is not tried again, which saves most of the work. */
#define ABANDONING_LOSSES 3

enum {
    MIN_PROBES = 40, /* a thumbnail with fewer says nothing */
    MAX_PLACES = 64, /* of mended probes; enough to see how they are spread */
};

static bool is_abandoned(const hypothesis_evidence *evidence) {
    return evidence->losses >= evidence->wins + ABANDONING_LOSSES;
}

static bool is_within_angle(vector direction, vector axis, double cosine) {
    double along = dot(direction, axis);
    return along > 0 && along * along > cosine * cosine * dot(direction, direction);
}

static void weigh_floor(const hypothesis *reading, const thumbnail *frame, double ground_level,
                        hypothesis_evidence *evidence) {
    const vector up = unit_axis(2);
    affine base = relief_hypothesis_base(reading, &frame->pose);
    affine to_world = affine_composed(base, reading->sensor_to_base);
    affine normals = affine_for_normals(to_world);
    double sensor_height = reading->sensor_to_base.origin.z - ground_level;
    double share = 1.0 / frame->probe_count;
    for (int i = 0; i < frame->probe_count; i++) {
        vector normal = affine_direction(&normals, frame->probes[i].normal);
        if (!is_within_angle(normal, up, FLOOR_COSINE)) continue;
        evidence->floor += share;
        if (is_within_angle(normal, up, LEVEL_COSINE)) evidence->level += share;
        double height = affine_point(&reading->sensor_to_base, frame->probes[i].point).z - ground_level;
        if (fabs(height) < GROUND_TOLERANCE * sensor_height) evidence->ground += share;
        if (sensor_height > 0 && height > GROUND_TOLERANCE * sensor_height) evidence->raised += share;
    }
    evidence->upright += is_within_angle(affine_direction(&to_world, thumbnail_up(frame)), up, UPRIGHT_COSINE);
    evidence->base_upright += is_within_angle(base.z, up, UPRIGHT_COSINE);
}

void relief_evidence_add_floor(sensor_evidence *evidence, const thumbnail *frame, double ground_level) {
    if (frame->probe_count < MIN_PROBES) return;
    evidence->thumbnails++;
    for (int i = 0; i < evidence->hypotheses.count; i++)
        if (!is_abandoned(&evidence->of[i]))
            weigh_floor(&evidence->hypotheses.items[i], frame, ground_level, &evidence->of[i]);
}

/* What each frame of a pair saw at the other's probes, under one hypothesis. */
typedef struct pair_results {
    affine to_world[2], to_other[2];
    affine normals[2];         /* takes normals to the world */
    uint8_t of[2][MAX_PROBES]; /* probe_result */
    int in_view, misfits, conflicts;
} pair_results;

typedef struct pair {
    const thumbnail *frames[2];
    const hypothesis *given;
    pair_results as_given;
    bool accuses[2][MAX_PROBES]; /* the probe misfits as given, and is not steady */
    double excused_misfits;      /* a share of the probes in view; NaN until it is needed */
} pair;

/* `motion` takes points from the first frame to the second. */
static void probe_motion(const thumbnail *const frames[2], affine motion, pair_results *results) {
    *results = (pair_results){.to_other = {motion, affine_inverse(motion)}};
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < frames[side]->probe_count; i++) {
            vector point = affine_point(&results->to_other[side], frames[side]->probes[i].point);
            probe_result result = relief_thumbnail_probe(frames[1 - side], point);
            results->of[side][i] = (uint8_t)result;
            results->in_view += result != PROBE_UNSEEN;
            results->misfits += is_misfit(result);
            results->conflicts += result == PROBE_SEEN_THROUGH;
        }
    }
}

static void probe_pair(const hypothesis *reading, const thumbnail *const frames[2], pair_results *results) {
    const affine to_world[2] = {sensor_to_world(reading, &frames[0]->pose), sensor_to_world(reading, &frames[1]->pose)};
    probe_motion(frames, affine_composed(affine_inverse(to_world[1]), to_world[0]), results);
    for (int side = 0; side < 2; side++) {
        results->to_world[side] = to_world[side];
        results->normals[side] = affine_for_normals(to_world[side]);
    }
}

static double misfit_share(const pair_results *results) {
    return results->in_view < MIN_PROBES ? 1 : (double)results->misfits / results->in_view;
}

/* Poor odometry is no mistake. This tries its usual faults on the given poses, and gives the least share of misfits:
 * wheels that spin, wheels that slip, and a height that does not follow the base's own plane. */
static double excused_misfits(const hypothesis *given, const thumbnail *const frames[2]) {
    affine first = relief_hypothesis_base(given, &frames[0]->pose);
    affine second = relief_hypothesis_base(given, &frames[1]->pose);
    vector step = minus(second.origin, first.origin);
    vector base_up = scaled(plus(first.z, second.z), 0.5);
    const vector steps[] = {vector_of(0, 0, 0), scaled(step, SLIPPING_SHARE),
                            minus(step, scaled(base_up, dot(step, base_up)))};
    double least = 1;
    for (int i = 0; i < LENGTH(steps); i++) {
        second.origin = plus(first.origin, steps[i]);
        affine from_world = affine_inverse(affine_composed(second, given->sensor_to_base));
        pair_results results;
        probe_motion(frames, affine_composed(from_world, affine_composed(first, given->sensor_to_base)), &results);
        least = fmin(least, misfit_share(&results));
    }
    return least;
}

static bool beats_excuses(pair *compared, const pair_results *tried) {
    if (isnan(compared->excused_misfits))
        compared->excused_misfits = excused_misfits(compared->given, compared->frames);
    return misfit_share(tried) + (double)MIN_MENDED_THINGS / tried->in_view < EXCUSE_MARGIN * compared->excused_misfits;
}

/* A steady probe fits as if the sensor had stood, or only turned. The robot's own body, someone who keeps pace, a room
 * around spinning wheels, and a corridor's wall under drifting odometry are all steady, and misfit though the rig is
 * right. */
static bool is_steady(const pair *compared, int side, probe own) {
    const thumbnail *other = compared->frames[1 - side];
    const affine *motion = &compared->as_given.to_other[side];
    probe turned = {affine_direction(motion, own.point), affine_direction(motion, own.normal)};
    return relief_thumbnail_has_plane(other, own) || relief_thumbnail_has_plane(other, turned);
}

static void find_accusers(pair *compared) {
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < compared->frames[side]->probe_count; i++)
            compared->accuses[side][i] = is_misfit(compared->as_given.of[side][i]) &&
                                         !is_steady(compared, side, compared->frames[side]->probes[i]);
}

/* Floors and ceilings misfit whenever the odometry's height or tilt is poor, so they accuse nothing. */
static bool is_upright_thing(const affine *normals, vector normal) {
    vector in_world = affine_direction(normals, normal);
    return fabs(in_world.z) < FLAT_COSINE * length_of(in_world);
}

typedef struct difference {
    int mended;                        /* probes that misfit as given, and fit under the hypothesis */
    int spoiled;                       /* probes that fit as given, and misfit under the hypothesis */
    int mended_floor;                  /* mended ones on floors that hung in the air */
    int spoiled_things, mended_things; /* those on upright things; a steady one does not count as mended */
    vector mended_places[MAX_PLACES];  /* of the first mended things, in the world */
} difference;

static void add_difference(const pair *compared, const pair_results *tried, int side, difference *found) {
    const thumbnail *frame = compared->frames[side];
    for (int i = 0; i < frame->probe_count; i++) {
        probe_result before = compared->as_given.of[side][i];
        probe_result after = tried->of[side][i];
        bool is_spoiled = before == PROBE_ON_SURFACE && is_misfit(after);
        bool is_mended = is_misfit(before) && after == PROBE_ON_SURFACE;
        if (!is_spoiled && !is_mended) continue;
        found->spoiled += is_spoiled;
        found->mended += is_mended;
        if (!is_upright_thing(&tried->normals[side], frame->probes[i].normal)) {
            found->mended_floor += is_mended && before == PROBE_SEEN_THROUGH;
            continue;
        }
        found->spoiled_things += is_spoiled;
        if (!is_mended || !compared->accuses[side][i]) continue;
        if (found->mended_things < MAX_PLACES)
            found->mended_places[found->mended_things] = affine_point(&tried->to_world[side], frame->probes[i].point);
        found->mended_things++;
    }
}

/* Whether nearly all the mended places could be on one moving thing. */
static bool is_one_thing(const difference *found) {
    int count = min_int(found->mended_things, MAX_PLACES);
    for (int centre = 0; centre < count; centre++) {
        int outside = 0;
        for (int i = 0; i < count; i++)
            outside += length_of(minus(found->mended_places[i], found->mended_places[centre])) > THING_RADIUS;
        if (outside < MIN_OUTSIDE_PROBES) return true;
    }
    return false;
}

static void weigh_pair(const hypothesis *reading, pair *compared, hypothesis_evidence *evidence) {
    pair_results tried;
    probe_pair(reading, compared->frames, &tried);
    difference found = {0};
    for (int side = 0; side < 2; side++)
        add_difference(compared, &tried, side, &found);

    double in_view = max_int(compared->as_given.in_view, MIN_PROBES);
    double min_difference = fmax(MIN_DIFFERENCE_PROBES, MIN_DIFFERENCE_SHARE * in_view);
    bool fits_better = found.mended >= fmax(min_difference, WINNING_RATIO * found.spoiled) &&
                       tried.conflicts <= MAX_WINNER_CONFLICTS * tried.in_view && beats_excuses(compared, &tried);
    bool mends_floor = found.mended_floor >= MENDED_FLOOR_SHARE * in_view;
    bool mends_things = found.mended_things >= MIN_MENDED_THINGS + found.spoiled_things;
    evidence->wins += fits_better && mends_things && (mends_floor || !is_one_thing(&found));
    evidence->loose_wins += fits_better && found.mended >= LOOSE_WIN_SHARE * in_view;
    evidence->losses += found.spoiled - found.mended >= min_difference;
    evidence->gain += (found.mended - found.spoiled) / in_view;
}

static bool contradicts(const pair *compared) {
    const pair_results *results = &compared->as_given;
    double heights[2 * MAX_PROBES];
    double lowest = INFINITY;
    int conflicts = 0;
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < compared->frames[side]->probe_count; i++) {
            probe own = compared->frames[side]->probes[i];
            if (results->of[side][i] != PROBE_SEEN_THROUGH || !compared->accuses[side][i]) continue;
            if (!is_upright_thing(&results->normals[side], own.normal)) continue;
            heights[conflicts] = affine_point(&results->to_world[side], own.point).z;
            lowest = fmin(lowest, heights[conflicts]);
            conflicts++;
        }
    }
    int above_crowd = 0;
    for (int i = 0; i < conflicts; i++)
        above_crowd += heights[i] > lowest + CROWD_HEIGHT;
    return results->conflicts >= CONTRADICTION_SHARE * results->in_view && above_crowd >= MIN_DIFFERENCE_PROBES;
}

bool relief_evidence_add_pair(sensor_evidence *evidence, const thumbnail *first, const thumbnail *second,
                              bool needs_overlap) {
    if (min_int(first->probe_count, second->probe_count) < MIN_PROBES) return false;
    const hypothesis *readings = evidence->hypotheses.items;
    pair compared = {.frames = {first, second}, .given = readings, .excused_misfits = NAN};
    probe_pair(&readings[0], compared.frames, &compared.as_given);
    bool overlaps = compared.as_given.in_view >= MIN_OVERLAP * (first->probe_count + second->probe_count);
    if (needs_overlap && !overlaps) return false;

    find_accusers(&compared);
    evidence->pairs++;
    evidence->contradicting_pairs += contradicts(&compared);
    for (int i = 1; i < evidence->hypotheses.count; i++)
        if (readings[i].kind != WRONG_WORLD_AXES && !is_abandoned(&evidence->of[i]))
            weigh_pair(&readings[i], &compared, &evidence->of[i]);
    return true;
}
