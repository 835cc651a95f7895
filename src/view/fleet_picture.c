#include "view/fleet_picture.h"

#include <stdio.h>

#include "base/portable.h"

enum { MOST_KEYED = 7, MOST_LABELLED = 24 };

static plot_bounds bounds_of(const relief_fleet_scene *scene, const trails *t) {
    plot_bounds bounds = {0};
    const trail_point *points = t->points.data;
    for (size_t i = 0; i < t->rows * t->robots; i++)
        relief_bounds_add(&bounds, points[i].at[0], points[i].at[1], 3 * scene->robots[i % t->robots].radius);
    for (const relief_fleet_robot *r = scene->robots; r < scene->robots + scene->robot_count; r++)
        relief_bounds_add(&bounds, r->goal[0], r->goal[1], 3 * r->radius);

    /* Obstacles widen the view only if they leave the robots a good part of it. */
    plot_bounds near = bounds;
    double size = max_double(near.high[0] - near.low[0], near.high[1] - near.low[1]);
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        relief_fleet_disc d = scene->obstacles[i];
        double off_x = fabs(d.x - (near.low[0] + near.high[0]) / 2),
               off_y = fabs(d.y - (near.low[1] + near.high[1]) / 2);
        if (max_double(off_x, off_y) + d.radius < size) relief_bounds_add(&bounds, d.x, d.y, d.radius);
    }
    return bounds;
}

static void draw_waits(plot *p, const trail_point *trail, const trails *t, double radius, colour ink) {
    const double *last = NULL;
    float pixels = clamp_float((float)(1.2 * radius * p->scale), 4, 11);
    for (const trail_point *point = trail; point < trail + t->rows * t->robots; point += t->robots) {
        if (!point->waited || (last && hypot(point->at[0] - last[0], point->at[1] - last[1]) < radius)) continue;
        last = point->at;
        relief_plot_mark(p, last[0], last[1], MARK_DIAMOND, pixels + 3, INK);
        relief_plot_mark(p, last[0], last[1], MARK_DIAMOND, pixels, ink);
    }
}

static void draw_ends(plot *p, const relief_fleet_robot *r, const trail_point *last, colour ink) {
    relief_plot_ring(p, r->start[0], r->start[1], r->radius, 1.5f, ink);
    relief_plot_disc(p, last->at[0], last->at[1], r->radius, ink, 0.55f);
    relief_plot_mark(p, r->goal[0], r->goal[1], MARK_CROSS, clamp_float((float)(r->radius * p->scale), 3, 10), INK);
}

static void draw_legend(plot *p, const relief_fleet_scene *scene) {
    relief_plot_key(p, MARK_RING, INK, "start");
    relief_plot_key(p, MARK_CROSS, INK, "goal");
    relief_plot_key(p, MARK_DOT, INK, "robot at the end");
    relief_plot_key(p, MARK_DIAMOND, INK, "waited here");
    if (scene->obstacle_count) relief_plot_key(p, MARK_DOT, FAINT_INK, "obstacle");
    for (size_t i = 0; i < scene->robot_count && scene->robot_count <= MOST_LABELLED; i++) {
        const relief_fleet_robot *r = &scene->robots[i];
        char text[32];
        snprintf(text, sizeof text, "robot %zu", i);
        if (scene->robot_count <= MOST_KEYED) relief_plot_key(p, MARK_LINE, relief_series_colour(i), text);
        relief_plot_label(p, r->start[0] + r->radius / 2, r->start[1] + r->radius / 2, INK, text + strlen("robot "));
    }
}

relief_status relief_fleet_picture(const relief_fleet_scene *scene, const trails *t, const char *title, plot *p,
                                   relief_error *error) {
    TRY(relief_plot_begin(p, bounds_of(scene, t), title, error));
    if (scene->map) relief_plot_costs(p, scene->map);
    for (size_t i = 0; i < scene->obstacle_count; i++)
        relief_plot_disc(p, scene->obstacles[i].x, scene->obstacles[i].y, scene->obstacles[i].radius, FAINT_INK, 1);
    const trail_point *first = t->points.data, *last = first + (t->rows - 1) * t->robots;
    float thickness = t->robots > MOST_LABELLED ? 1 : 2;
    for (size_t i = 0; i < t->robots; i++)
        relief_plot_path(p, first[i].at, t->robots * sizeof *first, t->rows, thickness, relief_series_colour(i));
    for (size_t i = 0; i < t->robots; i++)
        draw_ends(p, &scene->robots[i], &last[i], relief_series_colour(i));
    for (size_t i = 0; i < t->robots; i++)
        draw_waits(p, &first[i], t, scene->robots[i].radius, relief_series_colour(i));
    draw_legend(p, scene);
    return RELIEF_OK;
}
