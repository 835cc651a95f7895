/* Registers plain sets of points with the odometry's map, search and fit. */
#include "odometry/registration.h"

#include <stdlib.h>

#include "base/error.h"
#include "odometry/matrix.h"
#include "odometry/search.h"
#include "odometry/thresholds.h"

#define WIDEST_REACH 15.0   /* metres */
#define FURTHEST_POINT 1e3f /* metres from its frame's origin */

struct registration {
    fitter fitter;
    point_set set;
    timed_point points[RELIEF_ODOMETRY_MAX_POINTS];
    path_fit fit;
};

relief_status relief_registration_create(relief_simd simd, registration **made, relief_error *error) {
    *made = NULL;
    registration *self = aligned_alloc(_Alignof(registration), sizeof *self);
    if (!self) return OUT_OF_MEMORY(error);
    relief_status status = relief_planes_start(&self->fitter.map, simd, error);
    if (status == RELIEF_OK)
        *made = self;
    else
        free(self);
    return status;
}

void relief_registration_destroy(registration *self) { free(self); }
void relief_registration_clear(registration *self) { relief_planes_clear(&self->fitter.map); }

static void take_points(registration *self, const float (*points)[3], size_t count, size_t wanted) {
    int kept = 0;
    for (size_t i = 0; i < count && i < wanted; i++) {
        const float *p = points[even_share(i, wanted, count)];
        if (fabsf(p[0]) + fabsf(p[1]) + fabsf(p[2]) < FURTHEST_POINT)
            self->points[kept++] = (timed_point){p[0], p[1], p[2], 0};
    }
    relief_points_arrange(self->points, kept, kept, (sweep_span){0, 0}, &self->set);
}

void relief_registration_add_target(registration *self, const float (*points)[3], size_t count, const relief_pose *pose,
                                    const double lidar_mount[7]) {
    sweep_path path = path_at_rest(rigid_of_pose(pose));
    rigid lidar = lidar_mount ? rigid_of_mount(lidar_mount) : rigid_identity();
    for (size_t first = 0; first < count; first += RELIEF_ODOMETRY_MAX_POINTS) {
        size_t part = count - first < RELIEF_ODOMETRY_MAX_POINTS ? count - first : RELIEF_ODOMETRY_MAX_POINTS;
        take_points(self, points + first, part, part);
        relief_planes_add(&self->fitter.map, &self->set, &path, lidar_mount ? &lidar : NULL, 0);
    }
}

registration_result relief_registration_align(registration *self, const float (*points)[3], size_t count,
                                              const relief_pose *guess, registration_reach reach) {
    rigid start = rigid_of_pose(guess);
    place_search search = {0};
    take_points(self, points, count, SEARCHED_POINTS);
    relief_search_from(&self->fitter, &self->set, start, &search);
    relief_search_around(&self->fitter, &self->set, start, clamp_double(reach.metres, 0, WIDEST_REACH),
                         clamp_double(reach.radians, 0, PI), &search);

    path_fit *fit = &self->fit;
    take_points(self, points, count, FITTED_POINTS);
    if (relief_search_is_close(&search)) relief_search_recount(&self->fitter, &self->set, &search);
    relief_fit_start_rigid(fit, best_place(&search));
    twist_between(start, best_place(&search), fit->correction);
    relief_fit_settle(&self->fitter, &self->set, SLACK_AFTER_SEARCH, fit);

    registration_result result = {.pose = pose_of_rigid(fit->path.nodes[0], guess->time),
                                  .is_fitted = self->set.total >= FEWEST_POINTS && relief_fit_is_sound(fit),
                                  .fit = fit->quality.fit,
                                  .overlap = fit->quality.overlap,
                                  .agreement = fit->quality.agreement,
                                  .rms = fit->quality.rms,
                                  .rival = relief_search_rival(&search),
                                  .weak_count = fit->quality.weak_count};
    for (int i = 0; i < TWIST && fit->is_solved; i++)
        for (int j = 0; j < TWIST; j++)
            result.information[i][j] = dot_product(fit->factor[i], fit->factor[j], min_int(i, j) + 1);
    return result;
}
