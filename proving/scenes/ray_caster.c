/* Casts rays at a table of heights, and at boxes that are sheared to lie on the local ground plane.
 * ray_caster.py builds and calls it. Lengths are in metres. */
#include <math.h>
#include <stdint.h>

#define NO_HIT 1e30
/* A ray advances by this share of its height above the ground, and by at least MIN_STEP. */
#define STEP_SHARE 0.8
#define MIN_STEP 0.12

enum { GROUND = -1, REFINEMENTS = 3 };

typedef struct {
    double x;
    double y;
    double yaw;
    double half_x;
    double half_y;
    double low;
    double high;
    double ground;
    double gradient_x;
    double gradient_y;
    double is_ditch;
} box;

typedef struct {
    const float *z;
    int64_t columns;
    int64_t rows;
    double x0;
    double y0;
    double step;
} height_table;

/* Interpolates bilinearly. Outside the table, its edge continues. */
static double ground_at(const height_table *table, double x, double y) {
    double u = fmin(fmax((x - table->x0) / table->step, 0), table->columns - 1.001);
    double v = fmin(fmax((y - table->y0) / table->step, 0), table->rows - 1.001);
    int64_t i = (int64_t)u;
    int64_t j = (int64_t)v;
    const float *row = table->z + j * table->columns + i;
    const float *next_row = row + table->columns;
    u -= i;
    v -= j;
    return (row[0] * (1 - u) + row[1] * u) * (1 - v) + (next_row[0] * (1 - u) + next_row[1] * u) * v;
}

static double height_above_ground(const height_table *table, const double *origin, const double *ray, double range) {
    return origin[2] + range * ray[2] - ground_at(table, origin[0] + range * ray[0], origin[1] + range * ray[1]);
}

/* Marches until the ray is under the ground, then refines the crossing by false position. */
static double hit_ground(const height_table *table, const double *origin, const double *ray, double max_range) {
    double near = 0;
    double near_height = height_above_ground(table, origin, ray, 0);
    while (near < max_range) {
        double far = near + fmax(MIN_STEP, STEP_SHARE * near_height);
        double far_height = height_above_ground(table, origin, ray, far);
        if (far_height > 0) {
            near = far;
            near_height = far_height;
            continue;
        }
        for (int k = 0; k < REFINEMENTS; k++) {
            double middle = near + (far - near) * near_height / (near_height - far_height);
            double height = height_above_ground(table, origin, ray, middle);
            if (height > 0) {
                near = middle;
                near_height = height;
            } else {
                far = middle;
                far_height = height;
            }
        }
        return near + (far - near) * near_height / (near_height - far_height);
    }
    return NO_HIT;
}

/* Narrows the ranges from enter to leave to those that lie between low and high along one axis. */
static void clip(double start, double direction, double low, double high, double *enter, double *leave) {
    double a = (low - start) / direction;
    double b = (high - start) / direction;
    *enter = fmax(*enter, fmin(a, b));
    *leave = fmin(*leave, fmax(a, b));
}

/* Gives each unit ray's range, or NO_HIT, and the index of the box that it hit, or GROUND. */
void cast(const height_table *table, const box *boxes, int box_count, const double *origin, const double *rays,
          int ray_count, double max_range, double *ranges, int32_t *hits) {
    for (int i = 0; i < ray_count; i++) {
        ranges[i] = hit_ground(table, origin, rays + 3 * i, max_range);
        hits[i] = GROUND;
    }
    for (int k = 0; k < box_count; k++) {
        const box *b = boxes + k;
        double c = cos(b->yaw);
        double s = sin(b->yaw);
        double x = origin[0] - b->x;
        double y = origin[1] - b->y;
        double z = origin[2] - b->ground - b->gradient_x * x - b->gradient_y * y;
        double radius_squared = b->half_x * b->half_x + b->half_y * b->half_y;
        for (int i = 0; i < ray_count; i++) {
            const double *ray = rays + 3 * i;
            double side = x * ray[1] - y * ray[0];
            if (side * side > radius_squared) continue;
            double enter = 0;
            double leave = NO_HIT;
            clip(c * x + s * y, c * ray[0] + s * ray[1], -b->half_x, b->half_x, &enter, &leave);
            clip(c * y - s * x, c * ray[1] - s * ray[0], -b->half_y, b->half_y, &enter, &leave);
            clip(z, ray[2] - b->gradient_x * ray[0] - b->gradient_y * ray[1], b->low, b->high, &enter, &leave);
            if (enter >= leave || enter > ranges[i]) continue;
            /* A ditch is hollow: a ray that meets the ground inside it goes on to its far side. */
            if (b->is_ditch && ranges[i] >= leave) continue;
            ranges[i] = b->is_ditch ? leave : enter;
            hits[i] = k;
        }
    }
    for (int i = 0; i < ray_count; i++)
        if (ranges[i] > max_range) {
            ranges[i] = NO_HIT;
            hits[i] = GROUND;
        }
}
