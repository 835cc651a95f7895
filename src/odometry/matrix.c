/* Cholesky's factorisation, and Jacobi's method for eigenvectors. */
#include "odometry/matrix.h"

enum { JACOBI_SWEEPS = 5 }; /* each sweep doubles the digits that are right */

bool relief_cholesky(double *matrix, int size, int stride) {
    for (int j = 0; j < size; j++) {
        double *pivot_row = matrix + j * stride;
        double square = pivot_row[j] - dot_product(pivot_row, pivot_row, j);
        if (!(square > 0 && square < INFINITY)) return false;
        pivot_row[j] = sqrt(square);
        double scale = 1 / pivot_row[j];
        for (int i = j + 1; i < size; i++) {
            double *row = matrix + i * stride;
            row[j] = (row[j] - dot_product(row, pivot_row, j)) * scale;
        }
    }
    return true;
}

void relief_solve_lower(const double *factor, int size, int stride, double *values) {
    for (int i = 0; i < size; i++)
        values[i] = (values[i] - dot_product(factor + i * stride, values, i)) / factor[i * stride + i];
}

void relief_solve_upper(const double *factor, int size, int stride, double *values) {
    for (int i = size - 1; i >= 0; i--) {
        double solved = values[i] / factor[i * stride + i];
        values[i] = solved;
        for (int j = 0; j < i; j++)
            values[j] -= factor[i * stride + j] * solved;
    }
}

void relief_invert_factored(const double *factor, int size, int stride, double *inverse) {
    for (int i = 0; i < size; i++) {
        double *row = inverse + i * stride;
        for (int j = 0; j < size; j++)
            row[j] = i == j;
        relief_solve_lower(factor + i * stride + i, size - i, stride, row + i);
        relief_solve_upper(factor, size, stride, row);
    }
}

static void rotate_pair(double *a, double *b, double cosine, double sine) {
    double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

/* Rotates the axes p and q so that the element between them becomes 0. */
static void clear_element(double matrix[TWIST][TWIST], double vectors[TWIST][TWIST], int p, int q) {
    if (!(fabs(matrix[p][q]) > 1e-9 * (fabs(matrix[p][p]) + fabs(matrix[q][q])))) return;
    double cotangent = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
    double tangent = copysign(1, cotangent) / (fabs(cotangent) + sqrt(1 + cotangent * cotangent));
    double cosine = 1 / sqrt(1 + tangent * tangent);
    double sine = tangent * cosine;
    for (int k = 0; k < TWIST; k++)
        rotate_pair(&matrix[k][p], &matrix[k][q], cosine, sine);
    for (int k = 0; k < TWIST; k++) {
        rotate_pair(&matrix[p][k], &matrix[q][k], cosine, sine);
        rotate_pair(&vectors[p][k], &vectors[q][k], cosine, sine);
    }
}

void relief_eigenvectors(double matrix[TWIST][TWIST], double vectors[TWIST][TWIST]) {
    for (int i = 0; i < TWIST; i++)
        for (int j = 0; j < TWIST; j++)
            vectors[i][j] = i == j;
    for (int sweep = 0; sweep < JACOBI_SWEEPS; sweep++)
        for (int p = 0; p < TWIST; p++)
            for (int q = p + 1; q < TWIST; q++)
                clear_element(matrix, vectors, p, q);
}
