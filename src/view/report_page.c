#include "view/report_page.h"

#include <libdeflate.h>
#include <math.h>
#include <string.h>

#include "view/palette.h"

/* These are generated from src/view/page by cmake/embed_page.cmake. */
extern const char relief_page_markup[], relief_page_script[];

/* Each number is stored as a varint (LEB128). Its value is CODE_NAN, CODE_INFINITY, or FIRST_DIFFERENCE plus the zigzag
 * code of the difference from the previous number. */
enum { CODE_NAN, CODE_INFINITY, FIRST_DIFFERENCE, MAX_VARINT_BYTES = 10 };
#define MAX_SCALED 0x1p50 /* Below this, every code is exact in JavaScript's doubles. */

enum {
    RAMP_STOPS = 33, /* It includes every stop of the palette's height map. */
    SERIES_COLOURS = SERIES_HUES * SERIES_SHADES,
    BASE64_GROUPS = 1024, /* per call of fwrite */
    BASE64_OVERREAD = 2,  /* bytes that the last group may read past the input */
    COMPRESSION_LEVEL = 1 /* the fastest, because every map writes a report */
};

void relief_page_begin(page *p, FILE *file, relief_error *error) {
    *p = (page){.file = file, .error = error, .compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL)};
    if (!p->compressor) p->status = OUT_OF_MEMORY(error);
    fputs(relief_page_markup, file);
}

relief_status relief_page_end(page *p) {
    libdeflate_free_compressor(p->compressor);
    relief_buffer_free(&p->block);
    relief_buffer_free(&p->compressed);
    return p->status;
}

/* ---- Blocks ---- */

static bool resize(page *p, buffer *b, size_t size) {
    if (p->status == RELIEF_OK) p->status = relief_buffer_resize(b, size, p->error);
    return p->status == RELIEF_OK;
}

void relief_page_add_bytes(page *p, const void *bytes, size_t count) {
    if (p->status == RELIEF_OK) p->status = relief_buffer_append(&p->block, bytes, count, p->error);
}

static int add_json(const char *text, size_t size, void *context) {
    relief_page_add_bytes(context, text, size);
    return 0;
}

void relief_page_add_json(page *p, json_t *value, size_t flags) {
    if (!value || json_dump_callback(value, add_json, p, JSON_COMPACT | flags) != 0)
        p->status = OUT_OF_MEMORY(p->error);
    json_decref(value);
}

static uint8_t *put_varint(uint8_t *out, uint64_t code) {
    for (; code >= 0x80; code >>= 7)
        *out++ = (uint8_t)(code | 0x80);
    *out = (uint8_t)code;
    return out + 1;
}

void relief_page_open_column(page *p, size_t count, int decimals) {
    uint8_t head[2 * MAX_VARINT_BYTES];
    uint8_t *end = put_varint(head, count);
    end = put_varint(end, decimals);
    relief_page_add_bytes(p, head, (size_t)(end - head));
    p->scale = pow(10, decimals);
    p->previous = 0;
}

void relief_page_add_numbers(page *p, const double *first, size_t count, size_t stride) {
    size_t start = p->block.size;
    if (!resize(p, &p->block, start + count * MAX_VARINT_BYTES)) return;
    uint8_t *out = (uint8_t *)p->block.data + start;
    int64_t previous = p->previous;
    double scale = p->scale;
    for (size_t i = 0; i < count; i++) {
        double scaled = first[i * stride] * scale;
        if (fabs(scaled) < MAX_SCALED) {
            int64_t difference = llrint(scaled) - previous;
            uint64_t zigzag = ((uint64_t)difference << 1) ^ (uint64_t)(difference >> 63);
            out = put_varint(out, FIRST_DIFFERENCE + zigzag);
            previous += difference;
        } else {
            *out++ = scaled > 0 ? CODE_INFINITY : CODE_NAN;
        }
    }
    p->previous = previous;
    p->block.size = (size_t)(out - (uint8_t *)p->block.data);
}

void relief_page_add_number(page *p, double value) { relief_page_add_numbers(p, &value, 1, 1); }

void relief_page_add_table(page *p, const void *rows, size_t count, size_t row_bytes, int decimals) {
    size_t fields = row_bytes / sizeof(double);
    for (size_t field = 0; field < fields; field++) {
        relief_page_open_column(p, count, decimals);
        if (count) relief_page_add_numbers(p, (const double *)rows + field, count, fields);
    }
}

/* BASE64_OVERREAD zero bytes must follow the input. The padding is left out, because browsers do not need it. */
static void write_base64(FILE *file, const uint8_t *bytes, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[4 * BASE64_GROUPS];
    size_t remaining = (4 * count + 2) / 3;
    while (remaining > 0) {
        size_t length = remaining < sizeof text ? remaining : sizeof text;
        for (size_t i = 0; i < length; i += 4) {
            uint32_t group = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
            for (int k = 0; k < 4; k++)
                text[i + k] = digits[group >> (18 - 6 * k) & 63];
            bytes += 3;
        }
        fwrite(text, 1, length, file);
        remaining -= length;
    }
}

void relief_page_write_block(page *p, const char *name) {
    if (p->status != RELIEF_OK) return;
    size_t capacity = libdeflate_zlib_compress_bound(p->compressor, p->block.size);
    if (!resize(p, &p->compressed, capacity + BASE64_OVERREAD)) return;
    size_t size = libdeflate_zlib_compress(p->compressor, p->block.data, p->block.size, p->compressed.data, capacity);
    memset((uint8_t *)p->compressed.data + size, 0, BASE64_OVERREAD);
    fprintf(p->file, "<script type=\"text/plain\" id=\"block-%s\">", name);
    write_base64(p->file, p->compressed.data, size);
    fputs("</script>\n", p->file);
    p->block.size = 0;
}

/* ---- The script and its metadata ---- */

static json_t *describe_colour(colour c) { return json_pack("[iii]", c.red, c.green, c.blue); }

static json_t *describe_palette(void) {
    json_t *heights = json_array();
    json_t *grades = json_array();
    json_t *series = json_array();
    for (int i = 0; i < RAMP_STOPS; i++) {
        heights = with_item(heights, describe_colour(relief_height_colour((float)i / (RAMP_STOPS - 1))));
        grades = with_item(grades, describe_colour(relief_grade_colour((float)i / (RAMP_STOPS - 1))));
    }
    for (int i = 0; i < SERIES_COLOURS; i++)
        series = with_item(series, describe_colour(relief_series_colour(i)));
    return json_pack("{so so so so so so so so}", "heights", heights, "grades", grades, "series", series, "paper",
                     describe_colour(PAPER), "ink", describe_colour(INK), "unknown", describe_colour(UNKNOWN), "lethal",
                     describe_colour(LETHAL), "route", describe_colour(ROUTE));
}

void relief_page_start_script(page *p, json_t *about) {
    json_t *metadata =
        json_pack("{ss so so}", "version", RELIEF_VERSION, "palette", describe_palette(), "about", about);
    relief_page_add_json(p, metadata, 0);
    relief_page_write_block(p, "report");
    fprintf(p->file, "<script>\n%s</script>\n", relief_page_script);
}
