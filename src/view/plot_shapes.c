/* Shapes that are measured in metres. */
#include "view/plot.h"

#include "base/portable.h"

enum { ELLIPSE_SIDES = 64, OVERHANG = 16 /* pixels: more than half of any pen */ };

/* Narrows [*enter, *leave] to the part of start + share * change that lies from `low` to `high`. */
static void keep_between(double start, double change, double low, double high, double *enter, double *leave) {
    if (change == 0) {
        if (start < low || start > high) *leave = -1;
        return;
    }
    double a = (low - start) / change, b = (high - start) / change;
    *enter = fmax(*enter, fmin(a, b)), *leave = fmin(*leave, fmax(a, b));
}

/* Cut to the axes in doubles, since a float cannot aim a line from far outside them. */
void relief_plot_line(plot *p, double from_x, double from_y, double to_x, double to_y, float thickness, colour ink) {
    double x = (from_x - p->left) * p->scale, y = (p->top - from_y) * p->scale;
    double dx = (to_x - from_x) * p->scale, dy = (from_y - to_y) * p->scale, enter = 0, leave = 1;
    if (!(fabs(x) + fabs(y) + fabs(dx) + fabs(dy) < 1e15)) return;
    pixel_box axes = p->canvas.clip;
    keep_between(x, dx, axes.left - OVERHANG, axes.right + OVERHANG, &enter, &leave);
    keep_between(y, dy, axes.top - OVERHANG, axes.bottom + OVERHANG, &enter, &leave);
    if (enter > leave) return;
    relief_canvas_line(&p->canvas, (spot){(float)(x + enter * dx), (float)(y + enter * dy)},
                       (spot){(float)(x + leave * dx), (float)(y + leave * dy)}, thickness, ink);
}

void relief_plot_path(plot *p, const double *xy, size_t stride, size_t count, float thickness, colour ink) {
    const double *last = xy;
    for (size_t i = 1; i < count; i++) {
        const double *next = (const double *)((const char *)xy + i * stride);
        /* Strokes that pile up within a pixel would only harden its smooth edge. */
        if (i + 1 < count && (fabs(next[0] - last[0]) + fabs(next[1] - last[1])) * p->scale < 2) continue;
        relief_plot_line(p, last[0], last[1], next[0], next[1], thickness, ink);
        last = next;
    }
}

static void draw_ring(plot *p, double x, double y, double inner, double outer, colour ink, float opacity) {
    double across = (x - p->left) * p->scale, down = (p->top - y) * p->scale;
    if (!(fabs(across) + fabs(down) + fabs(outer) < 1e15)) return;
    relief_canvas_ring(&p->canvas, (spot){(float)across, (float)down}, (float)inner, (float)outer, ink, opacity);
}

void relief_plot_disc(plot *p, double x, double y, double radius, colour fill, float opacity) {
    draw_ring(p, x, y, 0, max_double(0.75, radius * p->scale), fill, opacity);
}

void relief_plot_ring(plot *p, double x, double y, double radius, float thickness, colour ink) {
    draw_ring(p, x, y, radius * p->scale - thickness / 2, radius * p->scale + thickness / 2, ink, 1);
}

/* A circle, stretched by the covariance's Cholesky factor. */
void relief_plot_ellipse(plot *p, double x, double y, const double covariance[3], double sigmas, float thickness,
                         colour ink) {
    double xx = sqrt(covariance[0]), yx = xx > 0 ? covariance[1] / xx : 0;
    double yy = sqrt(max_double(0, covariance[2] - yx * yx)), outline[ELLIPSE_SIDES + 1][2];
    for (int k = 0; k <= ELLIPSE_SIDES; k++) {
        double c = sigmas * cos(2 * PI * k / ELLIPSE_SIDES), s = sigmas * sin(2 * PI * k / ELLIPSE_SIDES);
        outline[k][0] = x + xx * c, outline[k][1] = y + yx * c + yy * s;
    }
    relief_plot_path(p, outline[0], sizeof outline[0], LENGTH(outline), thickness, ink);
}

void relief_plot_vehicle(plot *p, relief_placement at, double length, double width, float thickness, colour ink) {
    /* In half lengths and half widths: round the outline, then in to the point and out again. */
    static const double corners[][2] = {{0.3, 1}, {-1, 1}, {-1, -1}, {1, -1}, {1, 1}, {0.3, 1}, {1, 0}, {0.3, -1}};
    double c = cos(at.yaw), s = sin(at.yaw), outline[LENGTH(corners)][2];
    for (int k = 0; k < LENGTH(corners); k++) {
        double ahead = corners[k][0] * length / 2, aside = corners[k][1] * width / 2;
        outline[k][0] = at.x + c * ahead - s * aside, outline[k][1] = at.y + s * ahead + c * aside;
    }
    relief_plot_path(p, outline[0], sizeof outline[0], LENGTH(outline), thickness, ink);
}
