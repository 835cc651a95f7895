#include "view/live/live_site.h"

#include "base/portable.h"

enum { MAX_TILES_ASKED = 64, NUMBERS_PER_TILE = 4 };
enum { FULL_ANSWER_BYTES = 160000 }; /* Compressed, this holds a link of 2 Mbit/s for about a third of a second. */
enum { JSON_DIGITS = 13 };           /* enough for a millimetre at UTM coordinates */
#define MAX_ASKED_NUMBER (1LL << 53) /* The page counts in doubles. */

relief_status relief_site_create(live_site *site, mailbox *mail, relief_error *error) {
    site->mail = mail;
    FILE *file = open_memstream(&site->markup, &site->markup_size);
    if (!file) return OUT_OF_MEMORY(error);
    page out;
    relief_page_begin(&out, file, error);
    relief_page_start_script(&out, json_pack("{ss ss sb}", "kind", "Live", "title", "", "isLive", true));
    relief_status status = relief_page_end(&out);
    bool has_failed = ferror(file);
    return fclose(file) != 0 || has_failed ? OUT_OF_MEMORY(error) : status;
}

void relief_site_destroy(live_site *site) {
    relief_scene_free(&site->scene);
    relief_buffer_free(&site->answer);
    free(site->markup);
}

/* ---- Reading a query ---- */

/* Reads whole numbers with commas between them. It gives -1 if the text is anything else, or has too many. */
static int read_numbers(const char *text, int64_t *numbers, int room) {
    for (int count = 0; text && count < room;) {
        char *end;
        long long number = strtoll(text, &end, 10);
        if (end == text || number > MAX_ASKED_NUMBER || number < -MAX_ASKED_NUMBER) break;
        numbers[count++] = number;
        if (!*end) return count;
        text = *end == ',' ? end + 1 : NULL;
    }
    return -1;
}

/* A missing argument is 0. */
static bool read_argument(const http_request *request, const char *name, int64_t most, int64_t *number) {
    const char *text = relief_http_argument(request, name);
    *number = 0;
    return !text || (read_numbers(text, number, 1) == 1 && *number >= 0 && *number <= most);
}

/* ---- Answering ---- */

static http_answer bad_query(void) { return relief_http_text(HTTP_BAD_REQUEST, "The query cannot be read.\n"); }

static page begin_answer(live_site *site) {
    site->answer.size = 0;
    return (page){.block = site->answer, .error = &site->error};
}

static http_answer end_answer(live_site *site, const page *out, const char *type) {
    site->answer = out->block;
    if (out->status != RELIEF_OK) return relief_http_text(HTTP_FAILED, site->error.message);
    return (http_answer){HTTP_OK, type, site->answer.data, site->answer.size};
}

static http_answer answer_json(live_site *site, json_t *value) {
    page out = begin_answer(site);
    relief_page_add_json(&out, value, JSON_REAL_PRECISION(JSON_DIGITS));
    return end_answer(site, &out, "application/json");
}

static http_answer answer_news(live_site *site, const http_request *request) {
    int64_t since;
    int64_t route_points;
    int64_t shows_returns;
    if (!read_argument(request, "since", UINT32_MAX, &since) ||
        !read_argument(request, "route", INT32_MAX, &route_points) ||
        !read_argument(request, "returns", 1, &shows_returns))
        return bad_query();
    site->mail->asked_at = relief_mailbox_clock();
    if (shows_returns) site->mail->returns_asked_at = relief_mailbox_clock();
    relief_scene_read_mail(&site->scene, site->mail);
    return answer_json(site, relief_scene_news(&site->scene, (uint32_t)since, (size_t)route_points));
}

static http_answer answer_facts(live_site *site, const http_request *request) {
    (void)request;
    return answer_json(site, relief_scene_facts(&site->scene));
}

static http_answer answer_tiles(live_site *site, const http_request *request) {
    int64_t numbers[MAX_TILES_ASKED * NUMBERS_PER_TILE] = {0};
    int count = read_numbers(relief_http_argument(request, "list"), numbers, LENGTH(numbers));
    if (count < 0 || count % NUMBERS_PER_TILE) return bad_query();
    for (const int64_t *asked = numbers; asked < numbers + count; asked += NUMBERS_PER_TILE)
        if (asked[0] < 0 || asked[0] > LIVE_TOP_LEVEL || asked[3] < 0 || asked[3] > UINT32_MAX) return bad_query();
    page out = begin_answer(site);
    for (const int64_t *asked = numbers; asked < numbers + count; asked += NUMBERS_PER_TILE) {
        tile_place place = {(int)asked[0], asked[1], asked[2]};
        relief_tile_store_send(&site->scene.tiles, place, (uint32_t)asked[3], &out);
        if (out.block.size >= FULL_ANSWER_BYTES) break;
    }
    return end_answer(site, &out, "application/octet-stream");
}

static http_answer answer_returns(live_site *site, const http_request *request) {
    int64_t sensor;
    if (!read_argument(request, "sensor", site->scene.status.sensor_count - 1, &sensor)) return bad_query();
    page out = begin_answer(site);
    relief_add_traced_frame(&site->scene.returns[sensor], 0, &out);
    return end_answer(site, &out, "application/octet-stream");
}

http_answer relief_site_answer(void *context, const char *path, const http_request *request) {
    static const struct {
        const char *path;
        http_answer (*answer)(live_site *site, const http_request *request);
    } parts_of_map[] = {{"/facts", answer_facts}, {"/tiles", answer_tiles}, {"/returns", answer_returns}};

    live_site *site = context;
    if (strcmp(path, "/") == 0)
        return (http_answer){HTTP_OK, "text/html; charset=utf-8", site->markup, site->markup_size};
    if (strcmp(path, "/news") == 0) return answer_news(site, request);
    for (int i = 0; i < LENGTH(parts_of_map); i++) {
        if (strcmp(path, parts_of_map[i].path) != 0) continue;
        int64_t id;
        if (!read_argument(request, "map", MAX_ASKED_NUMBER, &id)) return bad_query();
        if (id == 0 || id != site->scene.map.id) return relief_http_text(HTTP_GONE, "That map is not served now.\n");
        return parts_of_map[i].answer(site, request);
    }
    return relief_http_text(HTTP_NOT_FOUND, "The live view is at /.\n");
}
