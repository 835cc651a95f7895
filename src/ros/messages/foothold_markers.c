#include "ros/messages/foothold_markers.h"

#include "ros/messages/marker.h"

#define LINE_WIDTH 0.01 /* metres */

typedef struct marker_style {
    const char *name;
    bool shows_insets;
    float colour[4]; /* red, green, blue and alpha */
} marker_style;

static void write_point(packer *out, relief_vertex vertex, const double origin[3]) {
    cdr_f64(out, vertex.x - origin[0]);
    cdr_f64(out, vertex.y - origin[1]);
    cdr_f64(out, vertex.z - origin[2]);
}

/* Returns the number of points: two for each edge. It only counts if `out` is NULL. */
static size_t write_edges(packer *out, const relief_polygon *polygon, const double origin[3]) {
    size_t points = 0;
    for (const relief_ring *ring = polygon->rings; ring < polygon->rings + polygon->ring_count; ring++) {
        points += 2 * ring->count;
        for (size_t i = 0; out && i < ring->count; i++) {
            write_point(out, ring->vertices[i], origin);
            write_point(out, ring->vertices[i + 1 < ring->count ? i + 1 : 0], origin);
        }
    }
    return points;
}

static size_t write_lines(packer *out, const relief_foothold_set *found, bool shows_insets, const double origin[3]) {
    size_t points = 0;
    for (size_t i = 0; i < found->count; i++) {
        const relief_foothold *region = &found->regions[i];
        if (!shows_insets) points += write_edges(out, &region->outline, origin);
        for (size_t k = 0; shows_insets && k < region->inset_count; k++)
            points += write_edges(out, &region->insets[k], origin);
    }
    return points;
}

static void write_marker(packer *out, const relief_foothold_set *found, output_header header, marker_style style) {
    /* A viewer keeps points as floats, so they are given from a place near them. */
    relief_pose origin = {.orientation = {0, 0, 0, 1}};
    if (found->count) memcpy(origin.position, found->regions->centre, sizeof origin.position);
    size_t points = write_lines(NULL, found, style.shows_insets, origin.position);

    /* RViz takes a list without points for a fault. */
    cdr_marker_start(out, header,
                     &(marker){.name = style.name,
                               .type = MARKER_LINE_LIST,
                               .is_deleted = !points,
                               .position = origin.position,
                               .scale = {LINE_WIDTH},
                               .colour = style.colour,
                               .point_count = points});
    write_lines(out, found, style.shows_insets, origin.position);
    cdr_marker_end(out, "");
}

relief_status relief_encode_foothold_markers(packer *out, const relief_foothold_set *found, output_header header,
                                             relief_error *error) {
    cdr_begin(out);
    cdr_u32(out, 2); /* markers */
    write_marker(out, found, header, (marker_style){"outlines", false, {0.1f, 0.4f, 0.9f, 1}});
    write_marker(out, found, header, (marker_style){"insets", true, {0.1f, 0.8f, 0.3f, 1}});
    return cdr_finish(out, error);
}
