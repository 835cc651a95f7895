/* Gathers scans into places, looks for a revisit of each, and at the end solves a pose graph of the places. */
#include "loops/loop_closer.h"

#include <stdlib.h>

#include "base/pose.h"
#include "loops/pose_graph.h"
#include "loops/verify.h"
#include "poses/pose_history.h"

/* A place takes points from this many scans along its way. A turn of this many radians also gives a new view. */
enum { VIEWS_A_PLACE = 4 };
#define VIEW_ANGLE (60 * DEGREE)

/* Shares of the distance by which the odometry may err: a few times its usual drift, and more where scans are weak. */
#define DRIFT 0.02
#define WEAK_DRIFT 0.2

/* The errors that the pose graph expects. A step's position is off by this share of the most that it may drift. */
#define STEP_SIGMA_SHARE 0.5
#define STEP_ANGLE_SIGMA (0.025 * DEGREE) /* a metre */
#define LOOP_SIGMA 0.02                   /* metres */
#define LOOP_ANGLE_SIGMA (0.1 * DEGREE)
#define TILT_SIGMA DEGREE /* of each place's gravity; so the tilt is averaged over some 40 m */

/* Gravity is told from the accelerometer's bias only as the robot turns. So a place takes the estimate from this many
 * places later. */
enum { GRAVITY_LAG = 25 };

/* Metres along the route between two loops, which is near enough to leave no seam. */
#define LOOP_SPACING (1.5 * PLACE_SPACING)

enum { MAX_PLACES_TO_CONFIRM = 3 }; /* after a surprising match */

struct loop_closer {
    relief_pose lidar_mount;
    place_chain chain;
    revisit_index revisits;
    verifier verifier;
    buffer edges;       /* of graph_edge */
    revisit surprise;   /* that awaits a second match; all zeros if there is none */
    double rests_until; /* metres along the route, before which no loop is sought */

    /* Of the newest scan */
    relief_pose lidar;
    vector up;
    relief_pose first_base; /* of the first scan */

    /* Of the place that is being gathered */
    relief_pose last_view; /* the lidar's pose at the last scan that gave points */
    double metres, drift;  /* summed over its scans */
    place_point points[MAX_PLACE_POINTS];

    buffer solved; /* of relief_pose: the corrected frame of each place */
    buffer loops;  /* of closed_loop */
};

relief_status relief_loops_create(const double lidar_mount[7], relief_simd simd, loop_closer **created,
                                  relief_error *error) {
    loop_closer *closer = calloc(1, sizeof *closer);
    *created = closer;
    if (!closer) return OUT_OF_MEMORY(error);
    memcpy(closer->lidar_mount.position, lidar_mount, sizeof closer->lidar_mount.position);
    memcpy(closer->lidar_mount.orientation, lidar_mount + 3, sizeof closer->lidar_mount.orientation);
    closer->verifier.simd = simd;
    return RELIEF_OK;
}

void relief_loops_destroy(loop_closer *closer) {
    if (!closer) return;
    relief_places_free(&closer->chain);
    relief_revisits_free(&closer->revisits);
    relief_verifier_free(&closer->verifier);
    relief_buffer_free(&closer->edges);
    relief_buffer_free(&closer->solved);
    relief_buffer_free(&closer->loops);
    free(closer);
}

/* ---- Places ---- */

static size_t newest_number(const loop_closer *closer) { return place_count(&closer->chain) - 1; }
static place *newest_place(const loop_closer *closer) { return place_at(&closer->chain, newest_number(closer)); }

/* The shortest turn from the z axis to `up`, or half a turn about x if they are opposite. */
static rotation turn_to(vector up) {
    vector axis = cross(unit_axis(2), up);
    return up.z < 0 && length_of(axis) == 0 ? (rotation){unit_axis(0), 0} : normalised(axis, 1 + up.z);
}

static relief_status add_step_edge(loop_closer *closer, relief_error *error) {
    size_t number = newest_number(closer);
    place *reached = place_at(&closer->chain, number);
    graph_edge step = {number - 1, number, .measured = relief_places_step(&closer->chain, number - 1, number)};
    /* The jitter of a robot that stands adds to the sums, so they give only the rate of the drift. */
    double metres = length_of(vector_from(step.measured.position));
    reached->metres = place_at(&closer->chain, number - 1)->metres + metres;
    reached->drift = metres * closer->drift / closer->metres;
    step.position_sigma = STEP_SIGMA_SHARE * reached->drift;
    step.angle_sigma = STEP_ANGLE_SIGMA * metres;
    return relief_buffer_append(&closer->edges, &step, sizeof step, error);
}

static relief_status begin_place(loop_closer *closer, relief_error *error) {
    place added = {.frame = closer->lidar, .up = closer->up};
    store_rotation(turn_to(closer->up), added.frame.orientation);
    TRY(relief_buffer_append(&closer->chain.places, &added, sizeof added, error));
    if (newest_number(closer)) TRY(add_step_edge(closer, error));
    closer->metres = 0;
    closer->drift = 0;
    return RELIEF_OK;
}

/* Scans that lie far apart each give more, so that a place has as many points at any speed. */
static void take_view(loop_closer *closer, const placed_scan *scan) {
    place *current = newest_place(closer);
    double views = metres_between(&closer->last_view, &closer->lidar) / PLACE_SPACING * VIEWS_A_PLACE;
    if (current->point_count && views < 1 && angle_between(&closer->last_view, &closer->lidar) < VIEW_ANGLE) return;
    closer->last_view = closer->lidar;
    int wanted = (int)clamp_double(views, 1, VIEWS_A_PLACE) * (MAX_PLACE_POINTS / VIEWS_A_PLACE);
    int room = min_int(wanted, MAX_PLACE_POINTS - (int)current->point_count);
    if (!room) return;

    place_point *points = closer->points + current->point_count;
    size_t count = scan->get_points(scan->context, points, (size_t)room);
    relief_pose back = relief_pose_invert(&current->frame);
    relief_pose base = relief_pose_compose(&back, &scan->pose);
    rotation turn = rotation_from(base.orientation);
    for (size_t i = 0; i < count; i++) {
        vector point = rotated(turn, vector_of(points[i][0], points[i][1], points[i][2]));
        store_floats(plus(point, vector_from(base.position)), points[i]);
    }
    current->point_count += count;
}

static relief_status add_loop_edge(loop_closer *closer, const revisit *match, bool is_height_only,
                                   relief_error *error) {
    graph_edge loop = {match->earlier,
                       match->later,
                       match->pose,
                       LOOP_SIGMA,
                       LOOP_ANGLE_SIGMA,
                       .may_be_false = true,
                       .is_height_only = is_height_only};
    return relief_buffer_append(&closer->edges, &loop, sizeof loop, error);
}

/* Whether the match is what the surprise before it and the odometry since then foretell. */
static bool confirms_surprise(const loop_closer *closer, const revisit *match) {
    const revisit *surprise = &closer->surprise;
    if (!surprise->later || match->later > surprise->later + MAX_PLACES_TO_CONFIRM) return false;
    relief_pose to_earlier = relief_places_step(&closer->chain, match->earlier, surprise->earlier);
    relief_pose onwards = relief_places_step(&closer->chain, surprise->later, match->later);
    relief_pose foretold = relief_pose_compose(&to_earlier, &surprise->pose);
    foretold = relief_pose_compose(&foretold, &onwards);
    return metres_between(&foretold, &match->pose) < SAME_SPOT;
}

/* One search may miss a rival by chance. So a loop that would move the route far needs two places that agree. */
static relief_status seek_loop(loop_closer *closer, bool *is_closed, relief_error *error) {
    const place *current = newest_place(closer);
    revisit match;
    verdict found;
    *is_closed = false;
    if (!current->point_count || !relief_revisits_propose(&closer->revisits, &closer->chain, &match)) return RELIEF_OK;
    TRY(relief_verify_revisit(&closer->verifier, &closer->chain, (const place_point *)closer->points, &match, &found,
                              error));
    if (found == REVISIT_REFUSED) {
        /* A wide search takes long and covers much, so the next one waits for longer. */
        closer->rests_until = current->metres + match.reach / 2;
        return RELIEF_OK;
    }
    if (found == REVISIT_SURPRISING && !confirms_surprise(closer, &match)) {
        closer->surprise = match;
        return RELIEF_OK;
    }
    if (found == REVISIT_SURPRISING) TRY(add_loop_edge(closer, &closer->surprise, false, error));
    closer->surprise = (revisit){0};
    closer->rests_until = current->metres + LOOP_SPACING;
    *is_closed = found != REVISIT_HEIGHT_ONLY;
    if (*is_closed)
        relief_revisits_confirm(&closer->revisits, &match);
    else
        relief_revisits_adjust(&closer->revisits, &match);
    return add_loop_edge(closer, &match, !*is_closed, error);
}

/* A place that was matched need not be proposed later, since the one that it matched can be. */
static relief_status end_place(loop_closer *closer, relief_error *error) {
    bool is_revisit = false;
    TRY(relief_revisits_extend(&closer->revisits, &closer->chain, error));
    if (newest_place(closer)->metres >= closer->rests_until) TRY(seek_loop(closer, &is_revisit, error));
    TRY(relief_places_store(&closer->chain, newest_number(closer), (const place_point *)closer->points, error));
    return is_revisit ? RELIEF_OK : relief_revisits_remember(&closer->revisits, error);
}

relief_status relief_loops_add(loop_closer *closer, const placed_scan *scan, relief_error *error) {
    bool is_first = !place_count(&closer->chain);
    relief_pose lidar = relief_pose_compose(&scan->pose, &closer->lidar_mount);
    double metres = is_first ? 0 : metres_between(&closer->lidar, &lidar);
    closer->metres += metres;
    closer->drift += metres * (scan->is_weak ? WEAK_DRIFT : DRIFT);
    closer->lidar = lidar;
    closer->up = vector_from(scan->up);
    if (is_first) {
        closer->first_base = scan->pose;
        closer->last_view = lidar;
        TRY(begin_place(closer, error));
    } else if (metres_between(&newest_place(closer)->frame, &lidar) >= PLACE_SPACING) {
        TRY(end_place(closer, error));
        TRY(begin_place(closer, error));
    }
    take_view(closer, scan);
    return RELIEF_OK;
}

/* ---- The result ---- */

/* The route turns about its start. */
static relief_status level_places(loop_closer *closer, relief_error *error) {
    TRY(relief_buffer_resize(&closer->solved, place_count(&closer->chain) * sizeof(relief_pose), error));
    relief_pose *solved = closer->solved.data;
    rotation turn = inverse_of(turn_to(closer->up));
    vector start = vector_from(closer->first_base.position);
    for (size_t i = 0; i < place_count(&closer->chain); i++) {
        solved[i] = place_at(&closer->chain, i)->frame;
        store_vector(plus(start, rotated(turn, minus(vector_from(solved[i].position), start))), solved[i].position);
        store_rotation(composed(turn, rotation_from(solved[i].orientation)), solved[i].orientation);
    }
    return RELIEF_OK;
}

static relief_status solve_graph(loop_closer *closer, bool has_gravity, relief_error *error) {
    const place_chain *chain = &closer->chain;
    size_t count = place_count(chain);
    vector *ups = malloc(count * sizeof *ups);
    if (!ups) return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        vector up = i + GRAVITY_LAG < count ? place_at(chain, i + GRAVITY_LAG)->up : closer->up;
        ups[i] = rotated(inverse_of(rotation_from(place_at(chain, i)->frame.orientation)), up);
    }
    pose_graph graph = {.poses = closer->solved.data,
                        .pose_count = count,
                        .edges = closer->edges.data,
                        .edge_count = closer->edges.size / sizeof(graph_edge),
                        .ups = has_gravity ? ups : NULL,
                        .tilt_sigma = TILT_SIGMA};
    relief_status status = relief_pose_graph_solve(&graph, error);
    free(ups);
    return status;
}

static relief_status list_loops(loop_closer *closer, relief_error *error) {
    const relief_pose *solved = closer->solved.data;
    const graph_edge *edges = closer->edges.data;
    for (size_t i = 0; i < closer->edges.size / sizeof *edges; i++) {
        if (!edges[i].may_be_false || edges[i].is_rejected) continue;
        relief_pose by_odometry = relief_places_step(&closer->chain, edges[i].from, edges[i].to);
        vector gap = minus(vector_from(by_odometry.position), vector_from(edges[i].measured.position));
        closed_loop loop = {solved[edges[i].from], solved[edges[i].to],
                            edges[i].is_height_only ? fabs(gap.z) : length_of(gap), edges[i].is_height_only};
        TRY(relief_buffer_append(&closer->loops, &loop, sizeof loop, error));
    }
    return RELIEF_OK;
}

relief_status relief_loops_finish(loop_closer *closer, bool has_gravity, relief_error *error) {
    /* Many routes end where they began, so the last place is always tried. */
    bool is_revisit;
    TRY(relief_revisits_extend(&closer->revisits, &closer->chain, error));
    TRY(seek_loop(closer, &is_revisit, error));
    TRY(level_places(closer, error));
    size_t steps = newest_number(closer);
    bool has_loops = closer->edges.size / sizeof(graph_edge) > steps;
    if (has_loops || (has_gravity && steps >= GRAVITY_LAG)) TRY(solve_graph(closer, has_gravity, error));
    return list_loops(closer, error);
}

static size_t place_at_time(const place_chain *chain, double time) {
    size_t low = 0;
    size_t high = place_count(chain);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (place_at(chain, middle)->frame.time <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The result has the place's number as its time. */
static relief_pose moved_with_place(const loop_closer *closer, size_t number, const relief_pose *pose) {
    relief_pose back = relief_pose_invert(&place_at(&closer->chain, number)->frame);
    relief_pose in_place = relief_pose_compose(&back, pose);
    relief_pose moved = relief_pose_compose((const relief_pose *)closer->solved.data + number, &in_place);
    moved.time = (double)number;
    return moved;
}

/* A pose moves with the places on both sides. They are blended by distance, so a robot that stands does not creep. */
relief_pose relief_loops_correct(const loop_closer *closer, const relief_pose *pose) {
    size_t number = place_at_time(&closer->chain, pose->time);
    relief_pose corrected = moved_with_place(closer, number, pose);
    if (number < newest_number(closer)) {
        const relief_pose *from = &place_at(&closer->chain, number)->frame;
        const relief_pose *to = &place_at(&closer->chain, number + 1)->frame;
        relief_pose lidar = relief_pose_compose(pose, &closer->lidar_mount);
        double share = metres_between(from, &lidar) / metres_between(from, to);
        relief_pose with_next = moved_with_place(closer, number + 1, pose);
        corrected = relief_pose_interpolate(&corrected, &with_next, (double)number + share);
    }
    corrected.time = pose->time;
    return corrected;
}

const closed_loop *relief_loops_closed(const loop_closer *closer, size_t *count) {
    *count = closer->loops.size / sizeof(closed_loop);
    return closer->loops.data;
}
