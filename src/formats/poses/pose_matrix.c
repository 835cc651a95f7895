/* Checks a rotation matrix, and turns it into a quaternion. */
#include "formats/poses/pose_matrix.h"

#include <relief/rig_io.h>
#include <string.h>

#include "base/rotation.h"

/* This lets through a rotation that was printed with two decimals. */
#define ROTATION_TOLERANCE 0.03

/* products[i][j] is four times the product of the quaternion's parts i and j. The row of the largest part is used,
 * because dividing by that part loses the least precision. */
static void quaternion_of_matrix(double m[3][4], double quaternion[4]) {
    const double products[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int largest = 0;
    for (int i = 1; i < 4; i++)
        if (products[i][i] > products[largest][largest]) largest = i;
    for (int i = 0; i < 4; i++)
        quaternion[i] = products[largest][i] / (2 * sqrt(products[largest][largest]));
}

/* The rows must have length 1 and be at right angles, and the third must follow from the right-hand rule. */
static bool is_rotation(double matrix[3][4]) {
    vector x = vector_from(matrix[0]);
    vector y = vector_from(matrix[1]);
    vector z = vector_from(matrix[2]);
    return fabs(length_of(x) - 1) < ROTATION_TOLERANCE && fabs(length_of(y) - 1) < ROTATION_TOLERANCE &&
           fabs(dot(x, y)) < ROTATION_TOLERANCE && length_of(minus(cross(x, y), z)) < ROTATION_TOLERANCE;
}

relief_status relief_pose_of_matrix(double matrix[3][4], relief_pose *pose, relief_error *error) {
    if (!is_rotation(matrix)) return REFUSE(error, "the transform's matrix is not a rotation");
    *pose = (relief_pose){.position = {matrix[0][3], matrix[1][3], matrix[2][3]}};
    quaternion_of_matrix(matrix, pose->orientation);
    return RELIEF_OK;
}

relief_status relief_pose_from_matrix(const double matrix[16], double time, relief_pose *pose, relief_error *error) {
    const double *last_row = matrix + 12;
    if (!(length_of(vector_from(last_row)) + fabs(last_row[3] - 1) <= BOTTOM_ROW_TOLERANCE))
        return REFUSE(error, "the transform's last row is not 0 0 0 1; is it transposed?");
    double rows[3][4];
    memcpy(rows, matrix, sizeof rows);
    TRY(relief_pose_of_matrix(rows, pose, error));
    pose->time = time;
    return RELIEF_OK;
}
