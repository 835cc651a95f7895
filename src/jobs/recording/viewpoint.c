/* Reads a few scans in both ways, and asks in which of them the sensor is at the origin. */
#include "jobs/recording/viewpoint.h"

#include <stdlib.h>

#include "base/rotation.h"
#include "formats/cloud/cloud_frame.h"
#include "formats/cloud/points.h"
#include "formats/text/text.h"

enum {
    SAMPLE_SCANS = 7, /* spread over the recording, because a viewpoint near the origin shows little */
    MIN_POINTS = 100  /* fewer could look regular by chance */
};

/* One reading must be better than the other by this factor. On real scans of three lidars, a wrong origin never gave
 * more than 1.2 times the regularity of the true one. */
#define MIN_RATIO 3.0

/* Angles count as equal within this fraction, which is about how well a lidar repeats them. */
#define ANGLE_TOLERANCE 0.001

/* Real scans in their own order reach 0.007 to 0.05. Filtered or merged clouds stay near 0.0005 from any origin. */
#define MIN_REGULARITY 0.005

/* How a scan looks from the origin. */
typedef struct scan_view {
    double median_range; /* metres; NaN if there are too few points */

    /* A lidar steps its beams by a few fixed angles, whatever the ranges are. Seen from anywhere else, the angle from
     * one point to the next varies with the range. This is the chance that two of those angles are equal. */
    double regularity;
} scan_view;

static int compare_floats(const void *first, const void *second) {
    float a = *(const float *)first;
    float b = *(const float *)second;
    return (a > b) - (a < b);
}

/* Returns the share of all pairs of the sorted angles that are equal. */
static double share_of_equal_pairs(const float *angles, size_t count) {
    double equal_pairs = 0;
    size_t first_equal = 0;
    for (size_t i = 0; i < count; i++) {
        while (angles[first_equal] < angles[i] * (1 - ANGLE_TOLERANCE / 2))
            first_equal++;
        equal_pairs += (double)(i - first_equal);
    }
    return 2 * equal_pairs / ((double)count * (double)count);
}

/* `in_file` holds the same points as they are stored, where a ray with no return may be at (0, 0, 0). */
static relief_status view_from_origin(const buffer *scan, const buffer *in_file, scan_view *view, relief_error *error) {
    packed_point *points = scan->data;
    packed_point *stored = in_file->data;
    size_t count = scan->size / sizeof *points;
    float *ranges = malloc(2 * (count + 1) * sizeof *ranges);
    if (!ranges) return OUT_OF_MEMORY(error);
    float *angles = ranges + count;
    size_t range_count = 0;
    size_t angle_count = 0;
    vector previous = {0};
    for (size_t i = 0; i < count; i++) {
        vector point = vector_of(points[i][POINT_X], points[i][POINT_Y], points[i][POINT_Z]);
        double range = length_of(point);
        bool is_zero = stored[i][POINT_X] == 0 && stored[i][POINT_Y] == 0 && stored[i][POINT_Z] == 0;
        if (is_zero || !isnormal(range)) continue;
        vector direction = scaled(point, 1 / range);
        vector step = minus(direction, previous);
        float angle = (float)length_of(step); /* the chord, which serves as well as the arc */
        if (range_count && angle > 0) angles[angle_count++] = angle;
        ranges[range_count++] = (float)range;
        previous = direction;
    }
    *view = (scan_view){.median_range = NAN};
    if (angle_count >= MIN_POINTS) {
        qsort(ranges, range_count, sizeof *ranges, compare_floats);
        qsort(angles, angle_count, sizeof *angles, compare_floats);
        *view = (scan_view){ranges[range_count / 2], share_of_equal_pairs(angles, angle_count)};
    }
    free(ranges);
    return RELIEF_OK;
}

static bool is_much_nearer(scan_view a, scan_view b) { return MIN_RATIO * a.median_range < b.median_range; }

static bool is_much_more_regular(scan_view a, scan_view b) {
    return a.regularity > MIN_REGULARITY && a.regularity > MIN_RATIO * b.regularity;
}

/* Distance is asked first, because from very far away even a plain grid of points looks regular. */
static viewpoint_use better_reading(scan_view applied, scan_view ignored) {
    if (is_much_nearer(applied, ignored)) return VIEWPOINT_APPLY;
    if (is_much_nearer(ignored, applied)) return VIEWPOINT_IGNORE;
    if (is_much_more_regular(applied, ignored)) return VIEWPOINT_APPLY;
    if (is_much_more_regular(ignored, applied)) return VIEWPOINT_IGNORE;
    return VIEWPOINT_AUTO;
}

static relief_status compare_readings(const char *path, decoding *applied, decoding *ignored, viewpoint_use *vote,
                                      relief_error *error) {
    TRY(relief_read_file(path, LARGEST_FILE, &applied->file, error));
    ignored->file = applied->file;
    TRY(relief_decode_pcd(applied, error));
    TRY(relief_decode_pcd(ignored, error));
    scan_view applied_view;
    scan_view ignored_view;
    TRY(view_from_origin(&applied->values, &ignored->values, &applied_view, error));
    TRY(view_from_origin(&ignored->values, &ignored->values, &ignored_view, error));
    *vote = better_reading(applied_view, ignored_view);
    return RELIEF_OK;
}

/* Adds to `votes`, in which VIEWPOINT_AUTO counts the scans that show nothing. A damaged scan has no vote: it is
 * reported when the mapping reaches it. */
static relief_status add_vote(const char *path, int votes[VIEWPOINT_USES], relief_error *error) {
    if (!relief_has_suffix(path, ".pcd") || !relief_pcd_has_viewpoint(path)) return RELIEF_OK;
    decoding applied = {0};
    decoding ignored = {.ignores_viewpoint = true};
    viewpoint_use vote;
    relief_status status = compare_readings(path, &applied, &ignored, &vote, NULL);
    if (status == RELIEF_OK) votes[vote]++;
    relief_buffer_free(&applied.file);
    relief_buffer_free(&applied.values);
    relief_buffer_free(&ignored.values);
    return status == RELIEF_NO_MEMORY ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

relief_status relief_detect_viewpoint(folder_index *index, size_t frame_count, int sensor, relief_error *error) {
    sensor_source *source = &index->file.sensors[sensor];
    if (source->viewpoint != VIEWPOINT_AUTO) return RELIEF_OK;
    const listed_frame *frames = index->frames.data;
    size_t scans_left = 0;
    for (size_t i = 0; i < frame_count; i++)
        if (frames[i].sensor == sensor) scans_left++;
    size_t stride = (scans_left + SAMPLE_SCANS - 1) / SAMPLE_SCANS;

    int votes[VIEWPOINT_USES] = {0};
    for (size_t i = 0; i < frame_count && scans_left; i++) {
        if (frames[i].sensor != sensor) continue;
        scans_left--;
        path_text path;
        if (scans_left % stride == 0 && relief_path_beside(source->frames, frames[i].name, path, NULL) == RELIEF_OK)
            TRY(add_vote(path, votes, error));
    }
    /* One scan can mislead, such as when the wrong origin lies in the middle of a narrow scan. So at least half of the
     * scans must show the same, and none the opposite. */
    int apply = votes[VIEWPOINT_APPLY];
    int ignore = votes[VIEWPOINT_IGNORE];
    if (apply && !ignore && apply >= votes[VIEWPOINT_AUTO]) source->viewpoint = VIEWPOINT_APPLY;
    if (ignore && !apply && ignore >= votes[VIEWPOINT_AUTO]) source->viewpoint = VIEWPOINT_IGNORE;
    return RELIEF_OK;
}

relief_status relief_decode_listed_frame(const folder_index *index, const listed_frame *listed, decoding *decoded,
                                         relief_error *error) {
    viewpoint_use use = index->file.sensors[listed->sensor].viewpoint;
    decoded->ignores_viewpoint = use == VIEWPOINT_IGNORE;
    decoded->has_viewpoint = false;
    relief_sensor_type type = index->file.rig.sensors[listed->sensor].config.type;
    TRY(relief_frame_format_for(listed->name, type)->decode(decoded, error));
    if (use != VIEWPOINT_AUTO || !decoded->has_viewpoint) return RELIEF_OK;
    return REFUSE(error,
                  "the scans do not show what their VIEWPOINT means. Set sensors.%s.viewpoint to ignore if the points "
                  "are in the sensor's frame, or to apply if VIEWPOINT is the sensor's pose among them",
                  index->file.rig.sensors[listed->sensor].name);
}
