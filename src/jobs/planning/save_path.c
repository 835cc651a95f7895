/* Saves a planned path as a table and as a picture. */
#include <math.h>
#include <relief/plan_io.h>

#include "base/placement.h"
#include "files/output.h"
#include "formats/motion_csv/motion_csv.h"
#include "jobs/picture_file.h"

/* The picture's margin is this many lengths of the robot, plus this share of the distance from start to goal. */
#define MARGIN_LENGTHS 2
#define MARGIN_SHARE 0.05

#define OUTLINE_SPACING 1.5  /* lengths of the robot between its outlines, so that they do not overlap */
#define MIN_OUTLINE_PIXELS 4 /* a narrower outline would only blur the path */

static relief_status write_table(FILE *file, const void *path, relief_error *error) {
    (void)error;
    relief_write_path_csv(file, path);
    return RELIEF_OK;
}

relief_status relief_path_save_csv(const relief_path *path, const char *file, relief_error *error) {
    if (path->count == 0) return REFUSE(error, "%s: there is no path to write", file);
    return relief_write_file(file, write_table, path, error);
}

typedef struct path_scene {
    const relief_path *path;
    const relief_terrain *terrain;
    const relief_plan_request *request;
    const double *footprint; /* length and width */
    double footprint_offset;
} path_scene;

/* The picture shows the path and its surroundings. Without a path, it shows the whole map. */
static plot_bounds bounds_of(const path_scene *scene) {
    const relief_placement *start = &scene->request->start;
    const relief_placement *goal = &scene->request->goal;
    double margin = MARGIN_LENGTHS * scene->footprint[0] + MARGIN_SHARE * hypot(goal->x - start->x, goal->y - start->y);
    plot_bounds bounds = {0};
    relief_bounds_add(&bounds, start->x, start->y, margin);
    relief_bounds_add(&bounds, goal->x, goal->y, margin);
    for (size_t i = 0; i < scene->path->count; i++)
        relief_bounds_add(&bounds, scene->path->poses[i].x, scene->path->poses[i].y, margin);
    if (scene->path->count == 0) relief_bounds_add_grid(&bounds, &scene->terrain->cost);
    return bounds;
}

static void draw_outlines(plot *picture, const path_scene *scene) {
    const relief_path *path = scene->path;
    const double *footprint = scene->footprint;
    if (footprint[1] * picture->scale <= MIN_OUTLINE_PIXELS) return;
    double next_distance = OUTLINE_SPACING * footprint[0];
    for (size_t i = 0; i < path->count; i++) {
        const relief_path_pose *pose = &path->poses[i];
        if (pose->distance < next_distance) continue;
        relief_placement at = {pose->x, pose->y, pose->yaw};
        relief_plot_vehicle(picture, placement_ahead(at, scene->footprint_offset), footprint[0], footprint[1], 1,
                            FAINT_INK);
        next_distance += OUTLINE_SPACING * footprint[0];
    }
}

/* Each stretch between two changes of direction is one line. */
static void draw_path(plot *picture, const relief_path *path) {
    const relief_path_pose *poses = path->poses;
    const colour backwards = relief_series_colour(1);
    bool reverses = false;
    size_t last = 0;
    for (size_t first = 0; first + 1 < path->count; first = last) {
        while (last + 1 < path->count && poses[last].direction == poses[first].direction)
            last++;
        bool is_backwards = poses[first].direction < 0;
        reverses |= is_backwards;
        relief_plot_path(picture, &poses[first].x, sizeof *poses, last - first + 1, 2.5f,
                         is_backwards ? backwards : ROUTE);
    }
    if (path->count) relief_plot_key(picture, MARK_LINE, ROUTE, "forwards");
    if (reverses) relief_plot_key(picture, MARK_LINE, backwards, "backwards");
}

static void draw_end(plot *picture, relief_placement at, const path_scene *scene, plot_mark mark, const char *name) {
    const double *footprint = scene->footprint;
    relief_plot_vehicle(picture, placement_ahead(at, scene->footprint_offset), footprint[0], footprint[1], 2, INK);
    relief_plot_mark(picture, at.x, at.y, mark, 9, INK);
    relief_plot_key(picture, mark, INK, name);
}

static relief_status write_picture(FILE *file, const void *context, relief_error *error) {
    const path_scene *scene = context;
    char title[128] = "No path";
    if (scene->path->count) {
        const relief_path_pose *last = &scene->path->poses[scene->path->count - 1];
        snprintf(title, sizeof title, "A path of %.1f m and %.1f s", last->distance, last->time);
    }
    plot picture;
    TRY(relief_plot_begin(&picture, bounds_of(scene), title, error));
    relief_plot_costs(&picture, &scene->terrain->cost);
    draw_outlines(&picture, scene);
    draw_path(&picture, scene->path);
    draw_end(&picture, scene->request->start, scene, MARK_DOT, "start");
    relief_placement goal = scene->request->goal;
    if (scene->path->count) {
        const relief_path_pose *last = &scene->path->poses[scene->path->count - 1];
        goal = (relief_placement){last->x, last->y, last->yaw};
    }
    draw_end(&picture, goal, scene, MARK_DIAMOND, "goal");
    return relief_finish_plot(&picture, file, error);
}

relief_status relief_path_save_picture(const relief_path *path, const relief_terrain *terrain,
                                       const relief_plan_request *request, const relief_plan_config *config,
                                       const char *file, relief_error *error) {
    path_scene scene = {path, terrain, request, config->robot.footprint, config->robot.footprint_offset};
    return relief_write_file(file, write_picture, &scene, error);
}
