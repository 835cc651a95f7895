#include "view/live/live_scene.h"

#include "base/portable.h"
#include "view/map_facts.h"

enum {
    SPARE_TILES = 48,       /* in memory, for the levels above the window and for what browsers look at */
    MAX_TILES = 512,        /* in memory, which is about 110 MB */
    ROUTE_POINTS_SENT = 500 /* at a time, so that a long route does not hold up the rest */
};

/* ---- Reading the mail ---- */

void relief_scene_free(live_scene *scene) {
    relief_tile_store_free(&scene->tiles);
    relief_buffer_free(&scene->route);
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++)
        relief_buffer_free(&scene->returns[i].returns);
    *scene = (live_scene){0};
}

static void start_map(live_scene *scene, const live_map *map) {
    relief_scene_free(scene);
    scene->map = *map;
    int leaves_across = map->window_cells / MAP_TILE_SIDE + 2;
    scene->tiles.max_slots = (size_t)min_int(leaves_across * leaves_across * 4 / 3 + SPARE_TILES, MAX_TILES);
}

static relief_status take_map(live_scene *scene, letter *news, relief_error *error) {
    if (news->route.size) TRY(relief_buffer_append(&scene->route, news->route.data, news->route.size, error));
    if (!news->leaf_count) return RELIEF_OK;
    for (const live_leaf *leaf = news->leaves; leaf < news->leaves + news->leaf_count; leaf++)
        TRY(relief_tile_store_put(&scene->tiles, leaf->x, leaf->y, &leaf->tile, scene->version, error));
    return relief_tile_store_merge(&scene->tiles, scene->version, error);
}

static bool is_same_path(const live_path *a, const live_path *b) {
    bool is_same = a->length == b->length;
    for (int i = 0; is_same && i < a->length; i++)
        is_same = a->points[i][0] == b->points[i][0] && a->points[i][1] == b->points[i][1];
    return is_same;
}

void relief_scene_read_mail(live_scene *scene, mailbox *box) {
    letter *news = relief_mailbox_take(box);
    if (!news) return;
    if (news->map.id != scene->map.id) start_map(scene, &news->map);
    scene->version++;
    if (!is_same_path(&news->status.path, &scene->status.path)) scene->path_version = scene->version;
    scene->status = news->status;
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++) {
        if (!news->returns[i].number) continue;
        traced_frame older = scene->returns[i];
        scene->returns[i] = news->returns[i];
        news->returns[i] = older;
    }
    take_map(scene, news, &scene->failure);
    relief_letter_clear(news);
}

/* ---- Telling the page ---- */

/* Three decimals are a millimetre, a millisecond or a milliradian. JSON has no NaN. */
static json_t *rounded(double value) {
    double thousandths = round(1000 * value);
    return isfinite(thousandths) ? json_real(thousandths / 1000) : json_null();
}

static json_t *rounded_list(const double *values, size_t count, size_t stride) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = with_item(list, rounded(values[i * stride]));
    return list;
}

/* A page that has nothing yet needs only the top level. It finds the others through their children. */
static json_t *changed_tiles(const tile_store *store, uint32_t since) {
    json_t *list = json_array();
    for (size_t i = 0; i < tile_count(store); i++) {
        const tile_entry *entry = tile_at_index(store, i);
        if (entry->version <= since || (since == 0 && entry->place.level < LIVE_TOP_LEVEL)) continue;
        list = with_item(list, json_pack("[iIIi]", entry->place.level, (json_int_t)entry->place.x,
                                         (json_int_t)entry->place.y, entry->children));
    }
    return list;
}

static json_t *route_from(const buffer *route, size_t first) {
    enum { FIELDS = sizeof(route_point) / sizeof(double) };
    size_t length = route->size / sizeof(route_point);
    size_t count = first < length ? length - first : 0;
    if (count > ROUTE_POINTS_SENT) count = ROUTE_POINTS_SENT;
    json_t *columns = json_array();
    for (size_t field = 0; field < FIELDS; field++) {
        const double *values = count ? (const double *)route->data + first * FIELDS + field : NULL;
        columns = with_item(columns, rounded_list(values, count, FIELDS));
    }
    return columns;
}

static json_t *describe_sensors(const live_scene *scene, double now) {
    json_t *list = json_array();
    for (int i = 0; i < scene->status.sensor_count; i++) {
        const live_sensor *sensor = &scene->status.sensors[i];
        list = with_item(list, json_pack("{so so so so sI}", "name", json_of_text(sensor->name), "rate",
                                         rounded(sensor->rate), "used", rounded(sensor->used_share), "silence",
                                         rounded(sensor->mapped_at > 0 ? now - sensor->mapped_at : NAN), "traced",
                                         (json_int_t)scene->returns[i].number));
    }
    return list;
}

static json_t *describe_path(const live_path *path) {
    json_t *points = json_array();
    for (int i = 0; i < path->length; i++)
        points = with_item(points, rounded_list(path->points[i], 2, 1));
    return points;
}

json_t *relief_scene_news(const live_scene *scene, uint32_t since, size_t route_points) {
    const live_status *status = &scene->status;
    double now = relief_mailbox_clock();
    json_t *news = json_pack("{sI sI}", "map", (json_int_t)scene->map.id, "version", (json_int_t)scene->version);
    news = with_member(news, "age", rounded(scene->version ? now - status->written_at : 0));
    news = with_member(news, "state", json_of_text(status->state));
    news = with_member(news, "reason", json_of_text(status->reason));
    news = with_member(news, "problem", json_of_text(*status->problem ? status->problem : scene->failure.message));
    if (!scene->map.id) return news;

    news = with_member(news, "position", rounded_list(status->position, 3, 1));
    news = with_member(news, "yaw", rounded(status->yaw));
    news = with_member(news, "heightOffset", rounded(status->height_error));
    news = with_member(news, "metres", rounded(status->metres));
    news = with_member(news, "frames", json_integer((json_int_t)status->frames));
    news = with_member(news, "known", json_integer(scene->tiles.cells.known));
    news = with_member(news, "lethal", json_integer(scene->tiles.cells.lethal));
    news = with_member(news, "sensors", describe_sensors(scene, now));
    news = with_member(news, "tiles", changed_tiles(&scene->tiles, since));
    news = with_member(news, "route", route_from(&scene->route, route_points));
    return scene->path_version > since ? with_member(news, "path", describe_path(&status->path)) : news;
}

json_t *relief_scene_facts(const live_scene *scene) {
    const live_map *map = &scene->map;
    json_t *facts = relief_describe_map(
        &map->robot, relief_describe_tiles(map->resolution, map->column, map->row, 0, LIVE_TOP_LEVEL));
    const double footprint[] = {map->robot.footprint[0], map->robot.footprint[1], map->footprint_offset};
    facts = with_member(facts, "footprint", rounded_list(footprint, LENGTH(footprint), 1));
    facts = with_member(facts, "baseHeight", rounded(map->robot.base_height));
    return with_member(facts, "window", rounded(map->window_cells * map->resolution));
}
