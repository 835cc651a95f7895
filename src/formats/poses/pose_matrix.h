/* A pose that is given as a matrix. */
#ifndef RELIEF_FORMATS_POSES_POSE_MATRIX_H
#define RELIEF_FORMATS_POSES_POSE_MATRIX_H

#include "base/error.h"

/* The zeros in the last row of a 4 x 4 matrix may have rounding errors, but far smaller ones than this. */
#define BOTTOM_ROW_TOLERANCE 1e-6

/* Each row of the rotation is followed by a coordinate. The pose's time is zero. */
relief_status relief_pose_of_matrix(double matrix[3][4], relief_pose *pose, relief_error *error);

#endif
