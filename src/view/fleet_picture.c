#include "view/fleet_picture.h"

#include <stdio.h>

enum {
    MAX_ROBOTS_IN_LEGEND = SERIES_HUES, /* With more, the colours are too much alike. */
    MAX_LABELLED_ROBOTS = 24            /* With more, labels and thick lines would hide the paths. */
};
#define VIEW_MARGIN 3       /* robot radii around every position */
#define END_OPACITY 0.55f   /* The path and the goal show through the robot. */
#define WAIT_MARK_OUTLINE 3 /* pixels by which the dark diamond exceeds the coloured one */

static plot_bounds bounds_of(const relief_fleet_scene *scene, const trails *t) {
    plot_bounds bounds = {0};
    const trail_point *points = t->points.data;
    for (size_t i = 0; i < t->rows * t->robots; i++)
        relief_bounds_add(&bounds, points[i].at[0], points[i].at[1], VIEW_MARGIN * scene->robots[i % t->robots].radius);
    for (size_t i = 0; i < scene->robot_count; i++) {
        const relief_fleet_robot *robot = &scene->robots[i];
        relief_bounds_add(&bounds, robot->goal[0], robot->goal[1], VIEW_MARGIN * robot->radius);
    }

    /* An obstacle may widen the view only while the robots still fill at least half of it. */
    double size = max_double(bounds.high[0] - bounds.low[0], bounds.high[1] - bounds.low[1]);
    double centre_x = (bounds.low[0] + bounds.high[0]) / 2;
    double centre_y = (bounds.low[1] + bounds.high[1]) / 2;
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        relief_fleet_disc disc = scene->obstacles[i];
        double distance = max_double(fabs(disc.x - centre_x), fabs(disc.y - centre_y));
        if (distance + disc.radius < size) relief_bounds_add(&bounds, disc.x, disc.y, disc.radius);
    }
    return bounds;
}

/* Waits that are less than a radius apart share one mark. */
static void draw_waits(plot *p, const trails *t, size_t robot, double radius) {
    const trail_point *points = t->points.data;
    const double *marked = NULL;
    float size = clamp_float((float)(1.2 * radius * p->scale), 4, 11);
    for (size_t row = 0; row < t->rows; row++) {
        const trail_point *point = &points[row * t->robots + robot];
        if (!point->waited) continue;
        if (marked && hypot(point->at[0] - marked[0], point->at[1] - marked[1]) < radius) continue;
        marked = point->at;
        relief_plot_mark(p, marked[0], marked[1], MARK_DIAMOND, size + WAIT_MARK_OUTLINE, INK);
        relief_plot_mark(p, marked[0], marked[1], MARK_DIAMOND, size, relief_series_colour(robot));
    }
}

static void draw_start_end_and_goal(plot *p, const relief_fleet_robot *robot, const trail_point *end, colour ink) {
    relief_plot_circle(p, robot->start[0], robot->start[1], robot->radius, 1.5f, ink);
    relief_plot_disc(p, end->at[0], end->at[1], robot->radius, ink, END_OPACITY);
    float cross_size = clamp_float((float)(robot->radius * p->scale), 3, 10);
    relief_plot_mark(p, robot->goal[0], robot->goal[1], MARK_CROSS, cross_size, INK);
}

static void draw_legend_and_labels(plot *p, const relief_fleet_scene *scene) {
    relief_plot_key(p, MARK_RING, INK, "start");
    relief_plot_key(p, MARK_CROSS, INK, "goal");
    relief_plot_key(p, MARK_DOT, INK, "robot at the end");
    relief_plot_key(p, MARK_DIAMOND, INK, "waited here");
    if (scene->obstacle_count) relief_plot_key(p, MARK_DOT, FAINT_INK, "obstacle");
    if (scene->robot_count > MAX_LABELLED_ROBOTS) return;
    for (size_t i = 0; i < scene->robot_count; i++) {
        const relief_fleet_robot *robot = &scene->robots[i];
        char text[32];
        snprintf(text, sizeof text, "robot %zu", i);
        if (scene->robot_count <= MAX_ROBOTS_IN_LEGEND) relief_plot_key(p, MARK_LINE, relief_series_colour(i), text);
        snprintf(text, sizeof text, "%zu", i);
        relief_plot_label(p, robot->start[0] + robot->radius / 2, robot->start[1] + robot->radius / 2, INK, text);
    }
}

relief_status relief_fleet_picture(const relief_fleet_scene *scene, const trails *t, const char *title, plot *p,
                                   relief_error *error) {
    TRY(relief_plot_begin(p, bounds_of(scene, t), title, error));
    if (scene->map) relief_plot_costs(p, scene->map);
    for (size_t i = 0; i < scene->obstacle_count; i++)
        relief_plot_disc(p, scene->obstacles[i].x, scene->obstacles[i].y, scene->obstacles[i].radius, FAINT_INK, 1);
    const trail_point *first_row = t->points.data;
    const trail_point *last_row = first_row + (t->rows - 1) * t->robots;
    size_t row_bytes = t->robots * sizeof *first_row;
    float thickness = t->robots > MAX_LABELLED_ROBOTS ? 1 : 2;
    for (size_t i = 0; i < t->robots; i++)
        relief_plot_path(p, first_row[i].at, row_bytes, t->rows, thickness, relief_series_colour(i));
    for (size_t i = 0; i < t->robots; i++)
        draw_start_end_and_goal(p, &scene->robots[i], &last_row[i], relief_series_colour(i));
    for (size_t i = 0; i < t->robots; i++)
        draw_waits(p, t, i, scene->robots[i].radius);
    draw_legend_and_labels(p, scene);
    return RELIEF_OK;
}
