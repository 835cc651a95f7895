/* Removes rational lens distortion from a depth image or a picture. */
#include "ros/messages/undistort.h"

#include <math.h>

enum { OUTSIDE_IMAGE = -1 };

/* Finds the pixel of the raw image that an undistorted pixel shows. The formula is OpenCV's. */
static inline int source_pixel(const relief_sensor_config *camera, const rational_distortion *distortion, int column,
                               int row) {
    const float *d = distortion->d;
    const float fx = camera->intrinsics.fx;
    const float fy = camera->intrinsics.fy;
    const float cx = camera->intrinsics.cx;
    const float cy = camera->intrinsics.cy;
    float x = ((float)column - cx) / fx;
    float y = ((float)row - cy) / fy;
    float r2 = x * x + y * y;
    float radial = (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[4]))) / (1 + r2 * (d[5] + r2 * (d[6] + r2 * d[7])));
    float u = fx / distortion->zoom * (x * radial + 2 * d[2] * x * y + d[3] * (r2 + 2 * x * x)) + cx + 0.5f;
    float v = fy / distortion->zoom * (y * radial + 2 * d[3] * x * y + d[2] * (r2 + 2 * y * y)) + cy + 0.5f;
    bool is_inside = u >= 0 && u < (float)camera->width && v >= 0 && v < (float)camera->height;
    return is_inside ? (int)v * camera->width + (int)u : OUTSIDE_IMAGE;
}

static bool is_filled(const relief_sensor_config *camera, const rational_distortion *distortion) {
    for (int row = 0; row < camera->height; row++) {
        int step = row == 0 || row == camera->height - 1 || camera->width == 1 ? 1 : camera->width - 1;
        for (int column = 0; column < camera->width; column += step)
            if (source_pixel(camera, distortion, column, row) == OUTSIDE_IMAGE) return false;
    }
    return true;
}

void relief_zoom_to_fill(relief_sensor_config *camera, rational_distortion *distortion) {
    enum { MAX_STEPS = 70 }; /* which double the size; no lens of this model needs more */
    const float step = 1.01f;
    for (int i = 0; i < MAX_STEPS && !is_filled(camera, distortion); i++) {
        distortion->zoom *= step;
        camera->intrinsics.fx *= step;
        camera->intrinsics.fy *= step;
    }
}

static void undistort_picture(relief_sensor_config camera, rational_distortion distortion, relief_picture *picture,
                              char *to) {
    size_t pixel_bytes = picture->pixel_bytes ? picture->pixel_bytes : relief_format_bytes(picture->format);
    const char *raw = picture->pixels;
    picture->pixels = to;
    for (int row = 0; row < camera.height; row++)
        for (int column = 0; column < camera.width; column++) {
            int from = source_pixel(&camera, &distortion, column, row);
            to = mempcpy(to, raw + (size_t)(from == OUTSIDE_IMAGE ? row * camera.width + column : from) * pixel_bytes,
                         pixel_bytes);
        }
}

/* Each pixel takes the nearest reading, since interpolation would invent points between two surfaces. */
relief_status relief_undistort_image(const relief_sensor_config *camera, const rational_distortion *distortion,
                                     range_message *range, buffer *spare, relief_error *error) {
    TRY(relief_buffer_resize(spare, range->data.size, error));
    const buffer raw = range->data;
    range->data = *spare;
    *spare = raw;
    if (range->frame.picture.pixels) {
        undistort_picture(*camera, *distortion, &range->frame.picture, range->data.data);
        return RELIEF_OK;
    }
    range->frame.image.pixels = range->data.data;

    /* The copy tells the compiler that writing a pixel cannot change the intrinsics. */
    const relief_sensor_config lens = *camera;
    const rational_distortion bend = *distortion;
    const bool is_float = range->frame.image.format == RELIEF_DEPTH_F32;
    for (int row = 0; row < lens.height; row++)
        for (int column = 0; column < lens.width; column++) {
            int from = source_pixel(&lens, &bend, column, row);
            int to = row * lens.width + column;
            if (is_float)
                ((float *)range->data.data)[to] = from == OUTSIDE_IMAGE ? NAN : ((const float *)raw.data)[from];
            else
                ((uint16_t *)range->data.data)[to] = from == OUTSIDE_IMAGE ? 0 : ((const uint16_t *)raw.data)[from];
        }
    return RELIEF_OK;
}
