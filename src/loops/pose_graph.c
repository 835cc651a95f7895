/* Gauss-Newton on the sparse normal equations, which CXSparse orders and factorises. Each pose has six unknowns: a
 * shift, and a turn about its own position, both along the world's axes. */
#include "loops/pose_graph.h"

#define NCOMPLEX /* leaves out CXSparse's complex numbers */
#include <cs.h>

#include "base/buffer.h"
#include "base/pose.h"

enum {
    SHIFT = 0, /* where the unknowns of each kind start, among those of one pose */
    TURN = 3,
    UNKNOWNS = 6,
    MAX_ITERATIONS = 30, /* a loop that is off by tens of degrees takes under ten */
};

/* Metres and radians. A step that changes no unknown by more ends the search. */
#define SETTLED_STEP 1e-5

/* This weight holds the first pose to within a micrometre. */
#define FIXED_WEIGHT 1e12

/* A loop's squared error, in sigmas, at which its weight is halved: the 99.9% point of chi-squared with six degrees. */
#define DOUBTFUL_ERROR 22.5

/* A loop that ends with less of its weight than this is rejected. Its error is then three times a doubtful one. */
#define MIN_WEIGHT 0.1

/* Three rows of the system: an error, and its derivatives by up to three groups of three unknowns. */
typedef struct residual {
    vector error;
    double sigma;
    int group_count;
    struct {
        size_t first;      /* unknown */
        vector columns[3]; /* the change of the error with each of the group's unknowns */
    } groups[3];
} residual;

typedef struct solver {
    pose_graph *graph;
    buffer gradient; /* of double: the right-hand side, and then the step */
    cs_dl *entries;  /* of the matrix's upper half, as triplets */
} solver;

/* ---- Residuals ---- */

static void add_plain_group(residual *rows, size_t first, double sign) {
    rows->groups[rows->group_count].first = first;
    for (int axis = 0; axis < 3; axis++)
        rows->groups[rows->group_count].columns[axis] = scaled(unit_axis(axis), sign);
    rows->group_count++;
}

/* The error holds `arm`, which turns with the pose. */
static void add_turning_group(residual *rows, size_t first, vector arm) {
    rows->groups[rows->group_count].first = first;
    for (int axis = 0; axis < 3; axis++)
        rows->groups[rows->group_count].columns[axis] = cross(unit_axis(axis), arm);
    rows->group_count++;
}

static vector masked(vector v, vector mask) { return vector_of(v.x * mask.x, v.y * mask.y, v.z * mask.z); }

/* `mask` is 1 for the rows that count, and 0 for the others. */
static residual with_rows(residual rows, vector mask) {
    rows.error = masked(rows.error, mask);
    for (int i = 0; i < 3 * rows.group_count; i++)
        rows.groups[i / 3].columns[i % 3] = masked(rows.groups[i / 3].columns[i % 3], mask);
    return rows;
}

static residual position_residual(const pose_graph *graph, const graph_edge *edge) {
    const relief_pose *from = &graph->poses[edge->from];
    vector actual = minus(vector_from(graph->poses[edge->to].position), vector_from(from->position));
    vector measured = rotated(rotation_from(from->orientation), vector_from(edge->measured.position));
    residual rows = {.error = minus(actual, measured), .sigma = edge->position_sigma};
    add_plain_group(&rows, UNKNOWNS * edge->to + SHIFT, 1);
    add_plain_group(&rows, UNKNOWNS * edge->from + SHIFT, -1);
    add_turning_group(&rows, UNKNOWNS * edge->from + TURN, scaled(measured, -1));
    return edge->is_height_only ? with_rows(rows, vector_of(0, 0, 1)) : rows;
}

/* The derivatives hold for a small error. They give the exact gradient for any, so the solution is exact too. */
static residual angle_residual(const pose_graph *graph, const graph_edge *edge) {
    rotation from = rotation_from(graph->poses[edge->from].orientation);
    rotation actual = rotation_from(graph->poses[edge->to].orientation);
    rotation measured = composed(from, rotation_from(edge->measured.orientation));
    residual rows = {.error = rotation_log(composed(actual, inverse_of(measured))), .sigma = edge->angle_sigma};
    add_plain_group(&rows, UNKNOWNS * edge->to + TURN, 1);
    add_plain_group(&rows, UNKNOWNS * edge->from + TURN, -1);
    return edge->is_height_only ? with_rows(rows, vector_of(1, 1, 0)) : rows;
}

static residual tilt_residual(const pose_graph *graph, size_t pose) {
    vector up = rotated(rotation_from(graph->poses[pose].orientation), graph->ups[pose]);
    residual rows = {.error = minus(up, unit_axis(2)), .sigma = graph->tilt_sigma};
    add_turning_group(&rows, UNKNOWNS * pose + TURN, up);
    return rows;
}

static double squared_sigmas(const residual *rows) {
    return dot(rows->error, rows->error) / (rows->sigma * rows->sigma);
}

/* Cauchy's weight, under which a loop pulls less the more it is contradicted. */
static double robust_weight(const pose_graph *graph, const graph_edge *edge) {
    if (!edge->may_be_false) return 1;
    residual position = position_residual(graph, edge);
    residual angle = angle_residual(graph, edge);
    return 1 / (1 + (squared_sigmas(&position) + squared_sigmas(&angle)) / DOUBTFUL_ERROR);
}

/* ---- One step ---- */

/* These give false if memory has run out. */
static bool add_entry(solver *work, size_t row, size_t column, double value) {
    return row > column || value == 0 || cs_dl_entry(work->entries, (int64_t)row, (int64_t)column, value);
}

static bool add_residual(solver *work, residual rows, double weight) {
    double *gradient = work->gradient.data;
    weight /= rows.sigma * rows.sigma;
    for (int i = 0; i < 3 * rows.group_count; i++) {
        size_t row = rows.groups[i / 3].first + (size_t)(i % 3);
        vector weighted = scaled(rows.groups[i / 3].columns[i % 3], weight);
        gradient[row] -= dot(weighted, rows.error);
        for (int k = 0; k < 3 * rows.group_count; k++) {
            size_t column = rows.groups[k / 3].first + (size_t)(k % 3);
            if (!add_entry(work, row, column, dot(weighted, rows.groups[k / 3].columns[k % 3]))) return false;
        }
    }
    return true;
}

static bool fill_system(solver *work, bool is_robust) {
    const pose_graph *graph = work->graph;
    memset(work->gradient.data, 0, work->gradient.size);
    work->entries->nz = 0;
    for (size_t i = 0; i < UNKNOWNS; i++) {
        bool is_tilt = i == TURN || i == TURN + 1;
        if (!add_entry(work, i, i, is_tilt && graph->ups ? 0 : FIXED_WEIGHT)) return false;
    }
    for (size_t i = 0; i < graph->pose_count && graph->ups; i++)
        if (!add_residual(work, tilt_residual(graph, i), 1)) return false;
    for (size_t i = 0; i < graph->edge_count; i++) {
        const graph_edge *edge = &graph->edges[i];
        if (edge->is_rejected) continue;
        double weight = is_robust ? robust_weight(graph, edge) : 1;
        if (!add_residual(work, position_residual(graph, edge), weight)) return false;
        if (!add_residual(work, angle_residual(graph, edge), weight)) return false;
    }
    return true;
}

static relief_status find_step(solver *work, bool is_robust, relief_error *error) {
    enum { MINIMUM_DEGREE_ORDER = 1 };
    errno = 0;
    cs_dl *matrix = fill_system(work, is_robust) ? cs_dl_compress(work->entries) : NULL;
    bool is_solved = matrix && cs_dl_dupl(matrix) && cs_dl_cholsol(MINIMUM_DEGREE_ORDER, matrix, work->gradient.data);
    bool lacks_memory = errno == ENOMEM;
    cs_dl_spfree(matrix);
    if (is_solved) return RELIEF_OK;
    return lacks_memory ? OUT_OF_MEMORY(error) : FAIL(error, RELIEF_NO_RESULT, "the route's loops cannot be closed");
}

/* Returns the size of the largest change. */
static double take_step(solver *work) {
    double largest = 0;
    for (size_t i = 0; i < work->graph->pose_count; i++) {
        relief_pose *pose = &work->graph->poses[i];
        const double *step = (const double *)work->gradient.data + UNKNOWNS * i;
        vector shift = vector_from(step + SHIFT);
        vector turn = vector_from(step + TURN);
        store_vector(plus(vector_from(pose->position), shift), pose->position);
        store_rotation(composed(rotation_exp(turn), rotation_from(pose->orientation)), pose->orientation);
        largest = fmax(largest, fmax(length_of(shift), length_of(turn)));
    }
    return largest;
}

/* ---- The whole search ---- */

static relief_status settle(solver *work, bool is_robust, relief_error *error) {
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        TRY(find_step(work, is_robust, error));
        if (take_step(work) < SETTLED_STEP) break;
    }
    return RELIEF_OK;
}

/* At the first guess every loop has a large error. So loops are doubted only once all have had their full weight. */
static relief_status solve(solver *work, relief_error *error) {
    pose_graph *graph = work->graph;
    TRY(relief_buffer_resize(&work->gradient, UNKNOWNS * graph->pose_count * sizeof(double), error));
    TRY(settle(work, false, error));
    TRY(settle(work, true, error));
    for (size_t i = 0; i < graph->edge_count; i++)
        graph->edges[i].is_rejected = robust_weight(graph, &graph->edges[i]) < MIN_WEIGHT;
    return settle(work, true, error);
}

relief_status relief_pose_graph_solve(pose_graph *graph, relief_error *error) {
    int64_t size = (int64_t)(UNKNOWNS * graph->pose_count);
    solver work = {.graph = graph, .entries = cs_dl_spalloc(size, size, size, true, true)};
    relief_status status = work.entries ? solve(&work, error) : OUT_OF_MEMORY(error);
    cs_dl_spfree(work.entries);
    relief_buffer_free(&work.gradient);
    return status;
}
