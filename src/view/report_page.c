#include "view/report_page.h"

#include <libdeflate.h>
#include <math.h>
#include <string.h>

#include "view/palette.h"

/* Made from src/view/page by cmake/embed_page.cmake. */
extern const char relief_page_markup[], relief_page_script[];

/* A number is a base-128 code: one of these, or FIRST_DIFFERENCE plus its zigzagged difference from the one before. */
enum { CODE_NAN, CODE_INFINITY, FIRST_DIFFERENCE, LONGEST_CODE = 10 };
#define LARGEST_SCALED 0x1p50 /* keeps every code exact in JavaScript */

enum { RAMP_STOPS = 33, SERIES_COLOURS = SERIES_HUES * SERIES_SHADES, BASE64_GROUPS = 1024 };

void relief_page_begin(page *p, FILE *file, relief_error *error) {
    *p = (page){.file = file, .error = error, .compressor = libdeflate_alloc_compressor(1)};
    if (!p->compressor) p->status = OUT_OF_MEMORY(error);
    fputs(relief_page_markup, file);
}

relief_status relief_page_end(page *p) {
    libdeflate_free_compressor(p->compressor);
    relief_buffer_free(&p->block), relief_buffer_free(&p->packed);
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

static uint8_t *put_code(uint8_t *out, uint64_t code) {
    for (; code >= 0x80; code >>= 7)
        *out++ = (uint8_t)(code | 0x80);
    *out = (uint8_t)code;
    return out + 1;
}

void relief_page_open_column(page *p, size_t count, int decimals) {
    uint8_t head[2 * LONGEST_CODE];
    relief_page_add_bytes(p, head, (size_t)(put_code(put_code(head, count), decimals) - head));
    p->scale = pow(10, decimals), p->previous = 0;
}

void relief_page_add_numbers(page *p, const double *first, size_t count, size_t stride) {
    size_t start = p->block.size;
    if (!resize(p, &p->block, start + count * LONGEST_CODE)) return;
    uint8_t *out = (uint8_t *)p->block.data + start;
    int64_t previous = p->previous;
    double scale = p->scale;
    for (size_t i = 0; i < count; i++) {
        double scaled = first[i * stride] * scale;
        if (fabs(scaled) < LARGEST_SCALED) {
            int64_t difference = llrint(scaled) - previous;
            out = put_code(out, FIRST_DIFFERENCE + (((uint64_t)difference << 1) ^ (uint64_t)(difference >> 63)));
            previous += difference;
        } else
            *out++ = scaled > 0 ? CODE_INFINITY : CODE_NAN;
    }
    p->previous = previous, p->block.size = (size_t)(out - (uint8_t *)p->block.data);
}

void relief_page_add_table(page *p, const void *rows, size_t count, size_t row_bytes, int decimals) {
    for (size_t field = 0, fields = row_bytes / sizeof(double); field < fields; field++) {
        relief_page_open_column(p, count, decimals);
        if (count) relief_page_add_numbers(p, (const double *)rows + field, count, fields);
    }
}

/* Two zero bytes must follow the input. Browsers need no padding. */
static void write_base64(FILE *file, const uint8_t *bytes, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[4 * BASE64_GROUPS];
    for (size_t left = (4 * count + 2) / 3, length; left; left -= length) {
        length = left < sizeof text ? left : sizeof text;
        for (size_t i = 0; i < length; i += 4, bytes += 3) {
            uint32_t group = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
            for (int k = 0; k < 4; k++)
                text[i + k] = digits[group >> (18 - 6 * k) & 63];
        }
        fwrite(text, 1, length, file);
    }
}

void relief_page_write_block(page *p, const char *name) {
    if (p->status != RELIEF_OK) return;
    size_t room = libdeflate_zlib_compress_bound(p->compressor, p->block.size);
    if (!resize(p, &p->packed, room + 2)) return;
    size_t size = libdeflate_zlib_compress(p->compressor, p->block.data, p->block.size, p->packed.data, room);
    memset((uint8_t *)p->packed.data + size, 0, 2);
    fprintf(p->file, "<script type=\"text/plain\" id=\"block-%s\">", name);
    write_base64(p->file, p->packed.data, size);
    fputs("</script>\n", p->file);
    p->block.size = 0;
}

/* ---- The script, and what it is told ---- */

static json_t *describe_colour(colour c) { return json_pack("[iii]", c.red, c.green, c.blue); }

static json_t *describe_palette(void) {
    json_t *heights = json_array(), *grades = json_array(), *series = json_array();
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

static int add_json(const char *text, size_t size, void *context) {
    relief_page_add_bytes(context, text, size);
    return 0;
}

void relief_page_start_script(page *p, json_t *about) {
    json_t *whole = json_pack("{ss so so}", "version", RELIEF_VERSION, "palette", describe_palette(), "about", about);
    if (!whole || json_dump_callback(whole, add_json, p, JSON_COMPACT) != 0) p->status = OUT_OF_MEMORY(p->error);
    json_decref(whole);
    relief_page_write_block(p, "report");
    fprintf(p->file, "<script>\n%s</script>\n", relief_page_script);
}
