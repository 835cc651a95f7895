/* A false loop is worse than none, and a good fit does not rule one out. The next row of trees fits too, and so do the
 * next corridor and the next floor. So a match must also be within the odometry's drift, be the only one there, and not
 * lie behind a wall or a ceiling that could hide a place just like it. */
#include "loops/verify.h"

#include "base/pose.h"
#include "poses/pose_history.h"

/* Shares of the later place's points. At least so many must see what the earlier place saw; of those, so many must fit;
 * and so many must fit among the surfaces that face any one way, since the ground alone fits anywhere. */
#define MIN_OVERLAP 0.4
#define MIN_FIT 0.7
#define MIN_AGREEMENT 0.6

/* A second match that scores this share of the best makes both doubtful. Those of a yard score under a half. */
#define MAX_RIVAL 0.6

/* The odometry's attitude may be off by this many radians, and by more for each metre of drift. */
#define MIN_ANGLE_REACH (3 * DEGREE)
#define ANGLE_REACH_A_METRE DEGREE

/* Metres. A wall between two positions has returns this near to the line between them, and at these heights above the
 * lidar. The ground lies lower. */
#define WALL_DISTANCE 0.5
#define WALL_BOTTOM (-0.1)
#define WALL_TOP 1.0

/* Two floors of a building are further apart than the height that is seen of one. A match may change the height by this
 * share of it. */
#define MAX_HEIGHT_SHARE 0.5

/* The places on both sides fill in what one of them saw only from afar. */
static relief_status build_target(verifier *self, const place_chain *chain, size_t middle, relief_error *error) {
    if (!self->registration) TRY(relief_registration_create(self->simd, &self->registration, error));
    TRY(relief_buffer_resize(&self->points, MAX_PLACE_POINTS * sizeof(place_point), error));
    relief_registration_clear(self->registration);
    for (size_t i = middle ? middle - 1 : 0; i <= middle + 1; i++) {
        TRY(relief_places_load(chain, i, self->points.data, error));
        relief_pose pose = relief_places_step(chain, middle, i);
        relief_registration_add_target(self->registration, self->points.data, place_at(chain, i)->point_count, &pose,
                                       NULL);
    }
    return RELIEF_OK;
}

static bool fits_well(const registration_result *match) {
    return match->is_fitted && !match->weak_count && match->overlap >= MIN_OVERLAP &&
           match->fit >= MIN_FIT * match->overlap && match->agreement >= MIN_AGREEMENT;
}

/* Whether something stands between the lidar and a position that is level with it. */
static bool is_behind_wall(const place_point *points, size_t count, double x, double y) {
    double distance = hypot(x, y);
    if (distance < WALL_DISTANCE) return false;
    for (size_t i = 0; i < count; i++) {
        double along = (points[i][0] * x + points[i][1] * y) / distance;
        double across = (points[i][1] * x - points[i][0] * y) / distance;
        bool is_on_the_way = along > 0 && along < distance && fabs(across) < WALL_DISTANCE;
        if (is_on_the_way && points[i][2] > WALL_BOTTOM && points[i][2] < WALL_TOP) return true;
    }
    return false;
}

/* Metres. Evenly spread heights span the square root of 12 times their deviation, and a floor with its ceiling spans 2
 * times. Unlike the highest point, this is not moved by a few reflections. */
static double height_in_view(const place_point *points, size_t count) {
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += points[i][2];
        squares += (double)points[i][2] * points[i][2];
    }
    double mean = sum / (double)count;
    return 3 * sqrt(fmax(squares / (double)count - mean * mean, 0));
}

/* The odometry may be right, with the robot in another place that looks the same. The search refutes that only if the
 * odometry's position is in plain view: the scans would then have fitted there too. */
static bool may_be_a_copy(const place_point *points, size_t count, const relief_pose *by_odometry) {
    const double *position = by_odometry->position;
    return is_behind_wall(points, count, position[0], position[1]) ||
           fabs(position[2]) > MAX_HEIGHT_SHARE * height_in_view(points, count);
}

static verdict judge(const registration_result *match, const relief_pose *guess, registration_reach reach,
                     const place_point *points, size_t count) {
    if (!fits_well(match)) return REVISIT_REFUSED;
    if (metres_between(&match->pose, guess) > reach.metres || angle_between(&match->pose, guess) > reach.radians)
        return REVISIT_REFUSED;
    relief_pose back = relief_pose_invert(&match->pose);
    relief_pose by_odometry = relief_pose_compose(&back, guess); /* in the matched frame */
    if (may_be_a_copy(points, count, &by_odometry)) return REVISIT_REFUSED;

    bool is_expected = hypot(by_odometry.position[0], by_odometry.position[1]) < SAME_SPOT;
    if (match->rival >= MAX_RIVAL) return is_expected ? REVISIT_HEIGHT_ONLY : REVISIT_REFUSED;
    return is_expected ? REVISIT_CERTAIN : REVISIT_SURPRISING;
}

/* The guess with the match's height, roll and pitch. */
static relief_pose with_height_of(relief_pose guess, const relief_pose *match) {
    rotation orientation = rotation_from(guess.orientation);
    vector turn = rotation_log(composed(rotation_from(match->orientation), inverse_of(orientation)));
    store_rotation(composed(rotation_exp(vector_of(turn.x, turn.y, 0)), orientation), guess.orientation);
    guess.position[2] = match->position[2];
    return guess;
}

relief_status relief_verify_revisit(verifier *self, const place_chain *chain, const place_point *points,
                                    revisit *candidate, verdict *found, relief_error *error) {
    TRY(build_target(self, chain, candidate->earlier, error));
    size_t count = place_at(chain, candidate->later)->point_count;
    registration_reach reach = {candidate->reach, MIN_ANGLE_REACH + ANGLE_REACH_A_METRE * candidate->reach};
    registration_result match = relief_registration_align(self->registration, points, count, &candidate->pose, reach);
    *found = judge(&match, &candidate->pose, reach, points, count);
    if (*found == REVISIT_REFUSED) return RELIEF_OK;
    candidate->pose = *found == REVISIT_HEIGHT_ONLY ? with_height_of(candidate->pose, &match.pose) : match.pose;
    return RELIEF_OK;
}

void relief_verifier_free(verifier *self) {
    relief_registration_destroy(self->registration);
    relief_buffer_free(&self->points);
}
