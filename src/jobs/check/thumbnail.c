/* Makes the thumbnail of a frame, and looks points up in it. */
#include "jobs/check/thumbnail.h"

#include <string.h>

/* A point is on a surface if its range is this near: metres, plus a share of the range. That covers the noise of stereo
 * cameras, and the drift of fair odometry over a few metres. */
#define RANGE_TOLERANCE 0.05
#define RELATIVE_RANGE_TOLERANCE 0.03

/* A share of the range, which adds to RANGE_TOLERANCE across a plane. It covers the error of the plane's normal. */
#define RELATIVE_PLANE_TOLERANCE 0.01

/* Metres. A return outside these limits is damage, even if the scale is wrong. */
#define MIN_RANGE 1e-3
#define MAX_RANGE 1e4

/* A cloud comes from a camera if all of it lies within this cosine (72 degrees) of its z axis. No lidar's does. */
#define CAMERA_CONE_COSINE 0.3

/* Steps of this share of a stride never repeat, so a sample meets every beam of an organised scan. */
#define GOLDEN_RATIO 0.6180339887498949

enum { NORMAL_REACH = 2 }; /* cells to each side. Nearer neighbours would give normals that are mostly noise. */

typedef struct image_cell {
    int row, column;
} image_cell;

static vector pixel_point(const relief_depth_image *image, const relief_sensor_config *camera, size_t index) {
    uint32_t row = (uint32_t)index / (uint32_t)image->width;
    uint32_t column = (uint32_t)index % (uint32_t)image->width;
    bool is_float = image->format == RELIEF_DEPTH_F32;
    size_t packed_bytes = (size_t)image->width * (is_float ? sizeof(float) : sizeof(uint16_t));
    const void *pixels = (const char *)image->pixels + row * (image->row_bytes ? image->row_bytes : packed_bytes);
    double depth;
    if (is_float) {
        depth = ((const float *)pixels)[column];
    } else {
        uint16_t units = ((const uint16_t *)pixels)[column];
        depth = units == UINT16_MAX ? 0 : units * (double)camera->depth_scale;
    }
    /* Lens distortion is left out, since it moves a point by less than a cell. */
    vector ray = {((double)column - camera->intrinsics.cx) / camera->intrinsics.fx,
                  ((double)row - camera->intrinsics.cy) / camera->intrinsics.fy, 1};
    return scaled(ray, depth > 0 ? depth : 0);
}

static vector cloud_point(const relief_cloud *cloud, size_t index) {
    bool is_packed = !(cloud->xyz_offsets[0] | cloud->xyz_offsets[1] | cloud->xyz_offsets[2]);
    const char *point = (const char *)cloud->points + index * cloud->point_bytes;
    float xyz[3];
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(&xyz[axis], point + (is_packed ? axis * sizeof *xyz : cloud->xyz_offsets[axis]), sizeof *xyz);
    return vector_of(xyz[0], xyz[1], xyz[2]);
}

/* A camera's own range limits are not applied, because with a wrong depth scale they would drop everything. */
static void sample_returns(const relief_frame *frame, const relief_sensor_config *sensor, thumbnail *made) {
    const relief_depth_image *image = &frame->image;
    size_t count = image->pixels ? (size_t)image->width * (size_t)image->height : frame->cloud.count;
    size_t stride = count / MAX_SAMPLED_RETURNS + 1;
    double min_range = image->pixels ? MIN_RANGE : fmax(sensor->min_range, MIN_RANGE);
    double phase = 0;
    made->return_count = 0;
    for (size_t start = 0; start + stride <= count; start += stride) {
        phase += GOLDEN_RATIO;
        phase -= phase >= 1;
        size_t index = start + (size_t)(int)(phase * (double)stride);
        vector point = image->pixels ? pixel_point(image, sensor, index) : cloud_point(&frame->cloud, index);
        double squared_range = dot(point, point);
        if (!(squared_range > min_range * min_range && squared_range < MAX_RANGE * MAX_RANGE)) continue;
        float *kept = made->returns[made->return_count++];
        kept[0] = (float)point.x;
        kept[1] = (float)point.y;
        kept[2] = (float)point.z;
    }
}

static vector return_at(const thumbnail *frame, int index) {
    return vector_of(frame->returns[index][0], frame->returns[index][1], frame->returns[index][2]);
}

static vector return_in(const thumbnail *frame, image_cell cell) {
    return return_at(frame, frame->indices[cell.row][cell.column]);
}

static bool lies_along_z(const thumbnail *made) {
    for (int i = 0; i < made->return_count; i++)
        if (return_at(made, i).z < CAMERA_CONE_COSINE * length_of(return_at(made, i))) return false;
    return true;
}

/* A ratio such as y / (|x| + |y|) rises with the angle, and needs no trigonometry. */
static image_cell cell_of(vector point, bool is_optical) {
    if (is_optical) point = vector_of(point.z, -point.x, -point.y);
    double sideways = point.y / (fabs(point.x) + fabs(point.y) + MIN_RANGE);
    double quarter_turns = point.x >= 0 ? 1 + sideways : 3 - sideways;
    double upward = point.z / (sqrt(point.x * point.x + point.y * point.y) + fabs(point.z) + MIN_RANGE);
    return (image_cell){min_int((int)((1 + upward) * THUMBNAIL_ROWS / 2), THUMBNAIL_ROWS - 1),
                        min_int((int)(quarter_turns * THUMBNAIL_COLUMNS / 4), THUMBNAIL_COLUMNS - 1)};
}

static int wrapped_column(int column) { return (column + THUMBNAIL_COLUMNS) % THUMBNAIL_COLUMNS; }

/* Gives the number of cells that hold a return. */
static int fill_cells(thumbnail *made) {
    memset(made->ranges, 0, sizeof made->ranges);
    int filled = 0;
    for (int i = 0; i < made->return_count; i++) {
        image_cell cell = cell_of(return_at(made, i), made->is_optical);
        filled += made->ranges[cell.row][cell.column] == 0;
        made->ranges[cell.row][cell.column] = (float)length_of(return_at(made, i));
        made->indices[cell.row][cell.column] = (int16_t)i;
    }
    return filled;
}

/* At the edge of the view, a slanted surface may go on nearer or further than any range here. So an edge has no span.
 */
static range_span span_around(const thumbnail *made, int row, int column) {
    const int columns[3] = {wrapped_column(column - 1), column, wrapped_column(column + 1)};
    const float *below = made->ranges[row - 1];
    const float *above = made->ranges[row + 1];
    if (below[columns[0]] + below[column] + below[columns[2]] == 0) return (range_span){0};
    if (above[columns[0]] + above[column] + above[columns[2]] == 0) return (range_span){0};

    range_span span = {MAX_RANGE, 0};
    for (int i = 0; i < 3; i++) {
        const float ranges[3] = {below[columns[i]], made->ranges[row][columns[i]], above[columns[i]]};
        if (i != 1 && ranges[0] + ranges[1] + ranges[2] == 0) return (range_span){0};
        for (int k = 0; k < 3; k++) {
            float nearest = ranges[k] > 0 ? ranges[k] : (float)MAX_RANGE;
            span.min = nearest < span.min ? nearest : span.min;
            span.max = ranges[k] > span.max ? ranges[k] : span.max;
        }
    }
    return span;
}

/* Gives the furthest return within reach in one direction, or else the cell's own. */
static vector neighbour(const thumbnail *made, image_cell cell, int row_step, int column_step) {
    for (int steps = NORMAL_REACH; steps > 0; steps--) {
        int row = cell.row + steps * row_step;
        int column = wrapped_column(cell.column + steps * column_step);
        if (row >= 0 && row < THUMBNAIL_ROWS && made->ranges[row][column] > 0)
            return return_in(made, (image_cell){row, column});
    }
    return return_in(made, cell);
}

static probe probe_at(const thumbnail *made, image_cell cell) {
    vector point = return_in(made, cell);
    vector across = minus(neighbour(made, cell, 0, 1), neighbour(made, cell, 0, -1));
    vector upward = minus(neighbour(made, cell, 1, 0), neighbour(made, cell, -1, 0));
    vector normal = cross(across, upward);
    return (probe){point, dot(normal, point) > 0 ? scaled(normal, -1) : normal};
}

/* Probes are spread evenly over the filled cells. */
static void choose_probes(thumbnail *made, int filled) {
    made->probe_count = 0;
    int passed = 0;
    for (int row = 0; row < THUMBNAIL_ROWS; row++) {
        for (int column = 0; column < THUMBNAIL_COLUMNS; column++) {
            if (made->ranges[row][column] == 0) continue;
            if (passed * MAX_PROBES >= made->probe_count * filled && made->probe_count < MAX_PROBES)
                made->probes[made->probe_count++] = probe_at(made, (image_cell){row, column});
            passed++;
        }
    }
}

void relief_thumbnail_make(const relief_frame *frame, const relief_sensor_config *sensor, thumbnail *made) {
    sample_returns(frame, sensor, made);
    made->pose = frame->pose;
    made->is_optical = frame->image.pixels || lies_along_z(made);
    choose_probes(made, fill_cells(made));
    memset(made->spans, 0, sizeof made->spans);
    for (int row = 1; row < THUMBNAIL_ROWS - 1; row++)
        for (int column = 0; column < THUMBNAIL_COLUMNS; column++)
            made->spans[row][column] = span_around(made, row, column);
}

probe_result relief_thumbnail_probe(const thumbnail *frame, vector point) {
    double range = length_of(point);
    if (!(range < MAX_RANGE)) return PROBE_UNSEEN;
    image_cell cell = cell_of(point, frame->is_optical);
    range_span span = frame->spans[cell.row][cell.column];
    double tolerance = RANGE_TOLERANCE + RELATIVE_RANGE_TOLERANCE * range;
    if (span.max == 0) return PROBE_UNSEEN;
    if (range < span.min - tolerance) return PROBE_SEEN_THROUGH;
    return range > span.max + tolerance ? PROBE_HIDDEN : PROBE_ON_SURFACE;
}

bool relief_thumbnail_has_plane(const thumbnail *frame, probe plane) {
    image_cell cell = cell_of(plane.point, frame->is_optical);
    if (frame->ranges[cell.row][cell.column] == 0) return false;
    double tolerance = RANGE_TOLERANCE + RELATIVE_PLANE_TOLERANCE * length_of(plane.point);
    return fabs(dot(plane.normal, minus(return_in(frame, cell), plane.point))) <= tolerance * length_of(plane.normal);
}
