#include "view/report_timelines.h"

#include <math.h>
#include <string.h>

#define FIRST_INTERVAL 0x1p-10 /* seconds; shorter than any control period */
enum { TIME_DECIMALS = 4 };

static size_t list_count(const timelines *t) { return t->lists.size / sizeof(buffer); }
static buffer *list_at(const timelines *t, size_t list) { return (buffer *)t->lists.data + list; }
static double time_at(const buffer *rows, size_t offset) { return *(double *)((char *)rows->data + offset); }

static void downsample_list(timelines *t, buffer *rows) {
    size_t kept = 0;
    size_t end = 0;
    for (size_t start = 0; start < rows->size; start = end) {
        double time = time_at(rows, start);
        while (end < rows->size && time_at(rows, end) == time)
            end += t->row_bytes;
        bool is_at_an_end = start == 0 || end == rows->size;
        if (!is_at_an_end && ceil(time_at(rows, end) / t->interval) == ceil(time / t->interval)) continue;
        memmove((char *)rows->data + kept, (char *)rows->data + start, end - start);
        kept += end - start;
    }
    t->bytes -= rows->size - kept;
    rows->size = kept;
}

static void downsample(timelines *t) {
    double longest_duration = 0;
    size_t end_bytes = 0;
    for (size_t i = 0; i < list_count(t); i++) {
        const buffer *rows = list_at(t, i);
        if (!rows->size) continue;
        longest_duration = fmax(longest_duration, time_at(rows, rows->size - t->row_bytes) - time_at(rows, 0));
        end_bytes += 2 * t->row_bytes;
    }
    /* Aim for half the budget, so that this runs seldom. Every list keeps its two ends, so those do not count. */
    t->interval = fmax(t->interval, FIRST_INTERVAL);
    while (true) {
        for (size_t i = 0; i < list_count(t); i++)
            downsample_list(t, list_at(t, i));
        if (t->bytes <= end_bytes + t->budget / 2 || t->interval >= longest_duration) break;
        t->interval *= 2;
    }
    /* If little could be removed, the budget grows. Otherwise the next few rows would bring us here again. */
    if (t->bytes > t->budget * 3 / 4) t->budget = t->bytes * 3 / 2;
}

const void *relief_timelines_last(const timelines *t, size_t list) {
    const buffer *rows = list < list_count(t) ? list_at(t, list) : NULL;
    return rows && rows->size ? (char *)rows->data + rows->size - t->row_bytes : NULL;
}

relief_status relief_timelines_add(timelines *t, size_t list, const void *row, relief_error *error) {
    double time = *(const double *)row;
    const double *last = relief_timelines_last(t, list);
    if (!isfinite(time)) return REFUSE(error, "a time is %g", time);
    if (last && time < *last) return REFUSE(error, "time runs backwards, from %.15g to %.15g", *last, time);
    while (list_count(t) <= list)
        TRY(relief_buffer_append(&t->lists, &(buffer){0}, sizeof(buffer), error));
    TRY(relief_buffer_append(list_at(t, list), row, t->row_bytes, error));
    t->bytes += t->row_bytes;
    if (t->bytes > t->budget) downsample(t);
    return RELIEF_OK;
}

void relief_timelines_remove_at(timelines *t, size_t list, double time) {
    const double *last = relief_timelines_last(t, list);
    while (last && *last == time) {
        list_at(t, list)->size -= t->row_bytes;
        t->bytes -= t->row_bytes;
        last = relief_timelines_last(t, list);
    }
}

void relief_timelines_write(const timelines *t, size_t fields, int decimals, page *out) {
    relief_page_open_column(out, list_count(t), 0);
    for (size_t i = 0; i < list_count(t); i++) {
        size_t length = list_at(t, i)->size / t->row_bytes;
        relief_page_add_number(out, (double)length);
    }
    for (size_t field = 0; field < fields; field++) {
        relief_page_open_column(out, t->bytes / t->row_bytes, field ? decimals : TIME_DECIMALS);
        for (size_t i = 0; i < list_count(t); i++) {
            const buffer *rows = list_at(t, i);
            if (rows->size)
                relief_page_add_numbers(out, (double *)rows->data + field, rows->size / t->row_bytes,
                                        t->row_bytes / sizeof(double));
        }
    }
}

void relief_timelines_free(timelines *t) {
    for (size_t i = 0; i < list_count(t); i++)
        relief_buffer_free(list_at(t, i));
    relief_buffer_free(&t->lists);
}
