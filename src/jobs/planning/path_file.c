/* A planned path as a table and as a picture. */
#include <relief/plan_io.h>

#include "files/folder.h"
#include "formats/common/digits.h"
#include "jobs/picture_file.h"

static relief_status write_rows(FILE *file, const void *context, relief_error *error) {
    const relief_path *path = context;
    (void)error;
    fputs("x,y,yaw,direction,speed\n", file);
    for (const relief_path_pose *p = path->poses; p < path->poses + path->count; p++) {
        char row[5 * LONGEST_NUMBER], *start = put_decimal(row + sizeof row, p->speed, 6, '\n');
        start = put_decimal(put_decimal(start, p->direction, 0, ','), p->yaw, 6, ',');
        start = put_decimal(put_decimal(start, p->y, 6, ','), p->x, 6, ',');
        fwrite(start, 1, (size_t)(row + sizeof row - start), file);
    }
    return RELIEF_OK;
}

relief_status relief_path_save_csv(const relief_path *path, const char *file, relief_error *error) {
    if (path->count == 0) return REFUSE(error, "%s: there is no path to write", file);
    return relief_write_file(file, write_rows, path, error);
}

typedef struct scene {
    const relief_path *path;
    const relief_terrain *terrain;
    const relief_plan_request *request;
    const relief_plan_config *config;
} scene;

static relief_placement placement_of(const relief_path_pose *p) { return (relief_placement){p->x, p->y, p->yaw}; }

/* The path and its surroundings; without one, the whole map. */
static plot_bounds bounds_of(const scene *s) {
    const relief_placement *start = &s->request->start, *goal = &s->request->goal;
    double room = 2 * s->config->robot.footprint[0] + 0.05 * hypot(goal->x - start->x, goal->y - start->y);
    plot_bounds bounds = {0};
    relief_bounds_add(&bounds, start->x, start->y, room), relief_bounds_add(&bounds, goal->x, goal->y, room);
    for (size_t i = 0; i < s->path->count; i++)
        relief_bounds_add(&bounds, s->path->poses[i].x, s->path->poses[i].y, room);
    if (s->path->count == 0) relief_bounds_add_grid(&bounds, &s->terrain->cost);
    return bounds;
}

static void draw_path(plot *p, const relief_path *path, const double size[2]) {
    const relief_path_pose *poses = path->poses;
    const colour backwards = relief_series_colour(1);
    double next = 1.5 * size[0];
    for (size_t i = 0; i < path->count && size[1] * p->scale > 4; i++) {
        if (poses[i].distance < next) continue;
        relief_plot_vehicle(p, placement_of(&poses[i]), size[0], size[1], 1, FAINT_INK);
        next += 1.5 * size[0];
    }
    bool reverses = false;
    for (size_t first = 0, last = 0; first + 1 < path->count; first = last) {
        while (last + 1 < path->count && poses[last].direction == poses[first].direction)
            last++;
        reverses |= poses[first].direction < 0;
        relief_plot_path(p, &poses[first].x, sizeof *poses, last - first + 1, 2.5f,
                         poses[first].direction < 0 ? backwards : ROUTE);
    }
    if (path->count) relief_plot_key(p, MARK_LINE, ROUTE, "forwards");
    if (reverses) relief_plot_key(p, MARK_LINE, backwards, "backwards");
}

static void draw_end(plot *p, relief_placement at, const double size[2], plot_mark mark, const char *name) {
    relief_plot_vehicle(p, at, size[0], size[1], 2, INK);
    relief_plot_mark(p, at.x, at.y, mark, 9, INK);
    relief_plot_key(p, mark, INK, name);
}

static relief_status write_picture(FILE *file, const void *context, relief_error *error) {
    const scene *s = context;
    char title[128] = "No path";
    if (s->path->count) {
        const relief_path_pose *last = &s->path->poses[s->path->count - 1];
        snprintf(title, sizeof title, "A path of %.1f m and %.1f s", last->distance, last->time);
    }
    plot p;
    TRY(relief_plot_begin(&p, bounds_of(s), title, error));
    relief_plot_costs(&p, &s->terrain->cost);
    draw_path(&p, s->path, s->config->robot.footprint);
    draw_end(&p, s->request->start, s->config->robot.footprint, MARK_DOT, "start");
    draw_end(&p, s->request->goal, s->config->robot.footprint, MARK_DIAMOND, "goal");
    return relief_finish_plot(&p, file, error);
}

relief_status relief_path_save_picture(const relief_path *path, const relief_terrain *terrain,
                                       const relief_plan_request *request, const relief_plan_config *config,
                                       const char *file, relief_error *error) {
    return relief_write_file(file, write_picture, &(scene){path, terrain, request, config}, error);
}
