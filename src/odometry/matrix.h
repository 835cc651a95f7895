/* Small symmetric matrices, stored by rows that are `stride` numbers apart. */
#ifndef RELIEF_ODOMETRY_MATRIX_H
#define RELIEF_ODOMETRY_MATRIX_H

#include "odometry/rigid.h"

/* Replaces the lower triangle with the Cholesky factor L. False if the matrix is not positive definite. */
bool relief_cholesky(double *matrix, int size, int stride);

/* These replace `values` with the solution of L x = values, and of L' x = values. */
void relief_solve_lower(const double *factor, int size, int stride, double *values);
void relief_solve_upper(const double *factor, int size, int stride, double *values);

/* The inverse of L L', with the same stride. */
void relief_invert_factored(const double *factor, int size, int stride, double *inverse);

/* Writes the unit eigenvectors as rows, in no order, and leaves the eigenvalues on the matrix's diagonal. */
void relief_eigenvectors(double matrix[TWIST][TWIST], double vectors[TWIST][TWIST]);

static inline double dot_product(const double *a, const double *b, int size) {
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
