/* Rows are scanned for runs of one label, as in Suzuki and Abe's border following. A run whose first side has not been
 * followed starts a polygon. One whose last side has not been followed ends at a hole of its own polygon. */
#include "footholds/outlines.h"

#include "footholds/corners.h"

/* The way along a border, which keeps the region on its left. Each is a left turn from the one before. */
typedef enum border_way { EAST, NORTH, WEST, SOUTH } border_way;

static const int step_x[] = {1, 0, -1, 0};
static const int step_y[] = {0, 1, 0, -1};

typedef struct border_scan {
    outline_tracer *tracer;
    const planar_region *regions;
    outline_shape shape;
    double shift;
    int32_t *west_polygon; /* 1 + the polygon whose ring runs along the cell's west side, or 0 */
    uint8_t *east_is_done; /* a ring runs along the cell's east side */
} border_scan;

static border_way left_of(border_way way) { return (way + 1) % 4; }
static border_way right_of(border_way way) { return (way + 3) % 4; }

/* The corner at the end of the side of cell (x, y) that is followed along `way`. */
static ring_corner corner_ahead(const outline_shape *shape, int x, int y, border_way way, border_way next) {
    ring_corner corner = corner_at(shape, x + (way == EAST || way == NORTH), y + (way == NORTH || way == WEST),
                                   way == NORTH || next == NORTH, way == WEST || next == WEST);
    corner.is_reflex = next == right_of(way);
    return corner;
}

/* Follows a border once round, from a side of cell (x, y), and collects its corners. */
static relief_status follow_border(border_scan *scan, int x, int y, border_way way, int32_t polygon,
                                   relief_error *error) {
    const int32_t *labels = scan->shape.cells->label;
    const int stride = scan->shape.cells->width;
    const int steps[] = {1, stride, -1, -stride};
    const int first_cell = y * stride + x;
    const border_way first_way = way;
    buffer *corners = &scan->tracer->corners;
    corners->size = 0;
    int cell = first_cell;
    do {
        if (way == SOUTH) scan->west_polygon[cell] = polygon + 1;
        if (way == NORTH) scan->east_is_done[cell] = true;
        /* Cells that touch only at a corner are not joined. */
        bool goes_on = labels[cell + steps[way]] == scan->shape.label;
        bool turns_right = goes_on && labels[cell + steps[way] + steps[right_of(way)]] == scan->shape.label;
        border_way next = turns_right ? right_of(way) : goes_on ? way : left_of(way);
        if (next != way) {
            ring_corner corner = corner_ahead(&scan->shape, x, y, way, next);
            TRY(relief_buffer_append(corners, &corner, sizeof corner, error));
        }
        x += goes_on * step_x[way] + turns_right * step_x[next];
        y += goes_on * step_y[way] + turns_right * step_y[next];
        cell = y * stride + x;
        way = next;
    } while (cell != first_cell || way != first_way);
    return RELIEF_OK;
}

static relief_status add_ring(border_scan *scan, int x, int y, border_way way, int32_t polygon, relief_error *error) {
    outline_tracer *tracer = scan->tracer;
    TRY(follow_border(scan, x, y, way, polygon, error));
    ring_corner *corners = tracer->corners.data;
    int count = relief_cut_teeth(&scan->shape, corners, (int)(tracer->corners.size / sizeof *corners));
    traced_ring ring = {scan->shape.label, polygon, tracer->vertices.size / sizeof(relief_vertex), (size_t)count};
    TRY(relief_buffer_append(&tracer->rings, &ring, sizeof ring, error));
    TRY(relief_buffer_resize(&tracer->vertices, (ring.first_vertex + count) * sizeof(relief_vertex), error));

    const foothold_cells *cells = scan->shape.cells;
    const cell_plane *plane = &scan->regions[ring.label - 1].plane;
    relief_vertex *vertices = (relief_vertex *)tracer->vertices.data + ring.first_vertex;
    for (int i = 0; i < count; i++) {
        double u = (corners[i].x + scan->shift) / SUBCELLS;
        double v = (corners[i].y + scan->shift) / SUBCELLS;
        vertices[i] = (relief_vertex){cells->origin[0] + u * cells->resolution,
                                      cells->origin[1] + v * cells->resolution, plane_height(plane, u - 0.5, v - 0.5)};
    }
    return RELIEF_OK;
}

static relief_status scan_row(border_scan *scan, int y, relief_error *error) {
    int width = scan->shape.cells->width;
    int row = y * width;
    const int32_t *labels = scan->shape.cells->label + row;
    for (int x = 1; x < width - 1; x++) {
        if (labels[x] == NO_REGION) continue;
        scan->shape.label = labels[x];
        if (!scan->west_polygon[row + x])
            TRY(add_ring(scan, x, y, SOUTH, (int32_t)(scan->tracer->rings.size / sizeof(traced_ring)), error));
        int32_t polygon = scan->west_polygon[row + x] - 1;
        while (labels[x + 1] == labels[x])
            x++;
        if (!scan->east_is_done[row + x]) TRY(add_ring(scan, x, y, NORTH, polygon, error));
    }
    return RELIEF_OK;
}

relief_status relief_trace_outlines(outline_tracer *tracer, const foothold_cells *cells, const planar_region *regions,
                                    int shrink, double shift, relief_error *error) {
    size_t count = (size_t)cells->width * cells->height;
    tracer->borders.size = 0;
    TRY(relief_buffer_zero_extend(&tracer->borders, count * (sizeof(int32_t) + sizeof(uint8_t)), error));
    border_scan scan = {.tracer = tracer, .regions = regions, .shape = {cells, NO_REGION, shrink}, .shift = shift};
    scan.west_polygon = tracer->borders.data;
    scan.east_is_done = (uint8_t *)(scan.west_polygon + count);
    for (int y = 1; y < cells->height - 1; y++)
        TRY(scan_row(&scan, y, error));
    return RELIEF_OK;
}
