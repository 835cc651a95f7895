/* Builds and solves the normal equations of a sweep, and finds its weak directions. */
#include "odometry/path_fit.h"

#include "odometry/matrix.h"
#include "odometry/thresholds.h"

enum { STEPS_A_ROUND = 2, MOST_ROUNDS = 10 };

#define LOOSE_PRIOR 1.0  /* a standard deviation of a metre, and of that much at the typical range */
#define MOSTLY_SHIFT 0.9 /* of a motion's square, above which it is taken as a pure translation */
#define LONGEST_STEP 50  /* metres; a longer one shows that the equations are unsound */

void relief_fit_start_rigid(path_fit *fit, rigid pose) {
    fit->path = path_at_rest(pose);
    fit->unknowns = TWIST;
    fit->quality = (fit_quality){0};
    fit->is_solved = false;
    for (int i = 0; i < TWIST; i++) {
        fit->correction[i] = 0;
        for (int j = 0; j < TWIST; j++)
            fit->prior[i][j] = (i == j) * LOOSE_PRIOR * (i < 3 ? 1 : TYPICAL_RANGE * TYPICAL_RANGE);
    }
}

static weighting weighting_about(const fitter *self, vector pivot, float slack) {
    weighting how = {.slack = slack};
    store_floats(minus(pivot, self->origin), how.pivot);
    return how;
}

/* Where rings cross a corner, they make planes that face along it. Those move with the lidar, and show nothing. So this
 * counts only the points on sure planes that stand clear of the surfaces that run along the motion. */
static bool do_enough_stand_clear(const fitter *self, int end, vector direction, float slack, float enough) {
    const matched_points *points = &self->matched;
    float along[3];
    store_floats(direction, along);
    float clear = 0;
    for (int i = 0; i < end && clear < enough; i++) {
        vector normal = vector_of(points->normal.x[i], points->normal.y[i], points->normal.z[i]);
        if (squared((float)dot(normal, direction)) <= FACING || points->variance[i] >= squared(SURE_PLANE)) continue;
        double distance = dot(normal, vector_of(points->at.x[i], points->at.y[i], points->at.z[i])) - points->offset[i];
        if (fabs(distance) < FIT_DISTANCE + slack &&
            self->map.stages->count_in_line(points, end, i, along) < IN_LINE_POINTS)
            clear++;
    }
    return clear >= enough;
}

/* Noisy normals seem to hold even a free direction. So each of the six principal motions is judged by how many points
 * lie on surfaces that squarely face it. */
static void find_weak_directions(const fitter *self, const point_set *points, float slack, path_fit *fit) {
    int end = points->start[points->slices];
    weighting how = weighting_about(self, path_middle(&fit->path).place, slack);
    how.by_fit = true;
    normal_equations sums;
    self->map.stages->linearise(&self->matched, 0, end, &how, &sums);

    double fitting = sums.hessian[0][0] + sums.hessian[1][1] + sums.hessian[2][2];
    double lever = sqrt((sums.hessian[3][3] + sums.hessian[4][4] + sums.hessian[5][5] + 1) / (fitting + 1));
    double metres[TWIST] = {1, 1, 1, lever, lever, lever};
    for (int i = 0; i < TWIST; i++)
        for (int j = 0; j < TWIST; j++)
            sums.hessian[i][j] /= metres[i] * metres[j];
    double motions[TWIST][TWIST];
    relief_eigenvectors(sums.hessian, motions);

    fit_quality *quality = &fit->quality;
    quality->weak_count = 0;
    quality->agreement = 1;
    for (int k = 0; k < TWIST; k++) {
        float twist[TWIST];
        for (int i = 0; i < TWIST; i++) {
            quality->weak[quality->weak_count][i] = motions[k][i] / metres[i];
            quality->dual[quality->weak_count][i] = motions[k][i] * metres[i];
            twist[i] = (float)(motions[k][i] / metres[i]);
        }
        fit_counts facing = self->map.stages->count_facing(&self->matched, end, &how, twist);
        float enough = max_float(FEWEST_FACING, FACING_SHARE * (float)fitting);
        vector shift = vector_from(motions[k]);
        bool is_held = facing.fitting >= enough;
        if (is_held && facing.fitting < PLAINLY_HELD * fitting && dot(shift, shift) > MOSTLY_SHIFT)
            is_held = do_enough_stand_clear(self, end, unit_of(shift), slack, enough);
        quality->weak_count += !is_held;
        float agreement = (facing.fitting + FACING_DOUBT) / (facing.matched + FACING_DOUBT);
        quality->agreement = min_float(quality->agreement, agreement);
    }
}

/* Projects the equations, so that they say nothing about motion along the weak directions. */
static void drop_weak_directions(const fit_quality *quality, normal_equations *sums) {
    for (int k = 0; k < quality->weak_count; k++) {
        const double *weak = quality->weak[k];
        const double *dual = quality->dual[k];
        double pull[TWIST];
        for (int i = 0; i < TWIST; i++)
            pull[i] = dot_product(sums->hessian[i], weak, TWIST);
        double stiffness = dot_product(pull, weak, TWIST);
        double descent = dot_product(sums->descent, weak, TWIST);
        for (int i = 0; i < TWIST; i++) {
            sums->descent[i] -= dual[i] * descent;
            for (int j = 0; j < TWIST; j++)
                sums->hessian[i][j] += dual[i] * dual[j] * stiffness - dual[i] * pull[j] - pull[i] * dual[j];
        }
    }
}

/* Shares a slice's equations between the knots on either side. Only the lower blocks are filled. */
static void add_slice(const normal_equations *sums, int knot, double share, path_fit *fit, double *descent) {
    double shares[2] = {1 - share, share};
    for (int a = 0; a < (fit->unknowns == TWIST ? 1 : 2); a++)
        for (int i = 0; i < TWIST; i++) {
            int row = (knot + a) * TWIST + i;
            descent[row] += shares[a] / SHARED_ERROR * sums->descent[i];
            for (int b = 0; b <= a; b++)
                for (int j = 0; j < TWIST; j++)
                    fit->factor[row][(knot + b) * TWIST + j] +=
                        shares[a] * shares[b] / SHARED_ERROR * sums->hessian[i][j];
        }
}

static bool solve_step(const fitter *self, const point_set *points, float slack, path_fit *fit, double *step) {
    for (int i = 0; i < fit->unknowns; i++) {
        memcpy(fit->factor[i], fit->prior[i], fit->unknowns * sizeof(double));
        step[i] = -dot_product(fit->prior[i], fit->correction, fit->unknowns);
    }
    for (int slice = 0; slice < points->slices; slice++) {
        weighting how = weighting_about(self, fit->path.nodes[slice].place, slack);
        normal_equations sums;
        self->map.stages->linearise(&self->matched, points->start[slice], points->start[slice + 1], &how, &sums);
        drop_weak_directions(&fit->quality, &sums);
        double share = (slice % SLICES_A_KNOT + (double)points->mean_phase[slice]) / SLICES_A_KNOT;
        add_slice(&sums, slice / SLICES_A_KNOT, share, fit, step);
    }
    if (!relief_cholesky(*fit->factor, fit->unknowns, UNKNOWNS)) return false;
    relief_solve_lower(*fit->factor, fit->unknowns, UNKNOWNS, step);
    relief_solve_upper(*fit->factor, fit->unknowns, UNKNOWNS, step);
    return true;
}

/* Metres that the step moves a typical point, at the knot that it moves most. */
static double length_of_step(const double *step, int unknowns) {
    double longest = 0;
    for (int i = 0; i < unknowns; i += TWIST) {
        double length = length_of(vector_from(step + i)) + TYPICAL_RANGE * length_of(vector_from(step + i + 3));
        if (!(length <= longest)) longest = isnan(length) ? INFINITY : length;
    }
    return longest;
}

static void take_step(const double *step, path_fit *fit) {
    for (int i = 0; i < fit->unknowns; i++)
        fit->correction[i] += step[i];
    int last_knot = knots_of(&fit->path) - 1;
    for (int node = 0; node <= fit->path.slices; node++) {
        int knot = node / SLICES_A_KNOT;
        const double *before = step + knot * TWIST;
        const double *after = step + min_int(knot + 1, last_knot) * TWIST;
        double share = (double)(node % SLICES_A_KNOT) / SLICES_A_KNOT;
        double twist[TWIST];
        for (int i = 0; i < TWIST; i++)
            twist[i] = before[i] + share * (after[i] - before[i]);
        fit->path.nodes[node] = rigid_moved(fit->path.nodes[node], vector_from(twist), vector_from(twist + 3));
    }
}

void relief_fit_match(fitter *self, const point_set *points, int finest_level, const sweep_path *path) {
    self->origin = path_middle(path).place;
    relief_planes_place(&self->map, points, path, self->origin, &self->matched.at);
    relief_planes_match(&self->map, points, self->origin, finest_level, &self->matched);
}

static double take_steps(fitter *self, const point_set *points, float slack, path_fit *fit) {
    double moved = 0;
    for (int i = 0; i < STEPS_A_ROUND; i++) {
        double step[UNKNOWNS] = {0};
        fit->is_solved = solve_step(self, points, slack, fit, step);
        double length = length_of_step(step, fit->unknowns);
        fit->is_solved &= length < LONGEST_STEP;
        if (!fit->is_solved) return 0;
        take_step(step, fit);
        relief_planes_place(&self->map, points, &fit->path, self->origin, &self->matched.at);
        moved += length;
        if (length < SETTLED + slack / 4) break;
    }
    return moved;
}

double relief_fit_round(fitter *self, const point_set *points, int finest_level, float slack, path_fit *fit) {
    relief_fit_match(self, points, finest_level, &fit->path);
    return take_steps(self, points, slack, fit);
}

void relief_fit_settle(fitter *self, const point_set *points, float slack, path_fit *fit) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        relief_fit_match(self, points, 0, &fit->path);
        find_weak_directions(self, points, 2 * slack, fit);
        double moved = take_steps(self, points, slack, fit);
        if (!fit->is_solved || (slack == 0 && moved < SETTLED)) break;
        slack = min_float(slack / 2, (float)moved / 2);
        if (slack < LEAST_SLACK) slack = 0;
    }
    fit_counts counts = self->map.stages->count_fitting(&self->matched, points->start[points->slices]);
    float total = (float)max_int(points->total, 1);
    fit->quality.fit = counts.fitting / total;
    fit->quality.overlap = counts.matched / total;
    fit->quality.score = counts.score / total;
    fit->quality.rms = sqrtf(counts.squares / max_float(counts.fitting, 1));
}

bool relief_fit_is_sound(const path_fit *fit) {
    return fit->is_solved && fit->quality.fit >= LEAST_FIT && fit->quality.agreement >= LEAST_AGREEMENT;
}
