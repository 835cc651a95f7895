/* The structs that Python sees as rows of NumPy arrays. The compiler gives each field's place and type. */
#ifndef RELIEF_PYTHON_RECORDS_H
#define RELIEF_PYTHON_RECORDS_H

#include <relief/relief.h>

/* A table of them ends with a NULL name. */
typedef struct record_field {
    const char *name;
    size_t offset;
    const char *type;   /* as NumPy writes it */
    size_t rows, count; /* of a matrix, or else 0; all its numbers, or 0 for a single one */
} record_field;

/* clang-format off */
#define MEMBER(field) (((RECORD *)0)->field)
#define TYPE_OF(number) \
    _Generic((number), double: "f8", float: "f4", int: "i4", unsigned: "i4", uint8_t: "u1", bool: "?")
#define SINGLE(field) {#field, offsetof(RECORD, field), TYPE_OF(MEMBER(field)), 0, 0}
#define VECTOR(field) \
    {#field, offsetof(RECORD, field), TYPE_OF(*MEMBER(field)), 0, sizeof MEMBER(field) / sizeof *MEMBER(field)}
#define MATRIX(field) \
    {#field, offsetof(RECORD, field), TYPE_OF(**MEMBER(field)), sizeof MEMBER(field) / sizeof *MEMBER(field), \
     sizeof MEMBER(field) / sizeof **MEMBER(field)}

#define RECORD relief_voxel
static const record_field voxel_fields[] = {SINGLE(x), SINGLE(y), SINGLE(z), SINGLE(ground), {0}};
#undef RECORD

#define RECORD relief_path_pose
static const record_field path_pose_fields[] = {
    SINGLE(x), SINGLE(y), SINGLE(yaw), SINGLE(curvature), SINGLE(speed), SINGLE(distance), SINGLE(time),
    SINGLE(direction), SINGLE(cost), {0}};
#undef RECORD

#define RECORD relief_mover
static const record_field mover_fields[] = {
    SINGLE(time), SINGLE(x), SINGLE(y), SINGLE(vx), SINGLE(vy), SINGLE(radius), {0}};
#undef RECORD

#define RECORD relief_estimate
static const record_field estimate_fields[] = {
    SINGLE(time), SINGLE(x), SINGLE(y), SINGLE(vx), SINGLE(vy), MATRIX(covariance), SINGLE(use), {0}};
#undef RECORD

#define RECORD relief_fleet_body
static const record_field body_fields[] = {
    VECTOR(position), VECTOR(velocity), SINGLE(radius), SINGLE(max_acceleration), SINGLE(priority), SINGLE(state), {0}};
#undef RECORD
/* clang-format on */

/* Rows of doubles are handed to the library as these. */
_Static_assert(sizeof(relief_pose) == 8 * sizeof(double), "time, position and orientation");
_Static_assert(sizeof(relief_placement) == 3 * sizeof(double), "x, y and yaw");
_Static_assert(sizeof(relief_reading) == 6 * sizeof(double), "time, range, bearing and the sensor's placement");
_Static_assert(sizeof(relief_imu_sample) == 7 * sizeof(double), "time, angular velocity and acceleration");
_Static_assert(sizeof(relief_vertex) == 3 * sizeof(double), "x, y and z");
_Static_assert(sizeof(relief_fleet_disc) == 3 * sizeof(double), "x, y and radius");

#undef MEMBER
#undef TYPE_OF
#undef SINGLE
#undef VECTOR
#undef MATRIX

#endif
