/* Finds the scans among a folder's files, and reads their order and their times from their names. */
#include "jobs/recording/scan_folder.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/frame_list/frame_list.h"
#include "formats/text/column_names.h"
#include "formats/text/text.h"

#define DIGITS "0123456789"

enum {
    DATE_DIGITS = 10, /* of the seconds since 1970, from 2001 on */
    MICROSECOND_DIGITS = 6,
    NANOSECOND_DIGITS = 9,
};

/* A file without a number, such as map.pcd, is no scan. Numbered LAS files are the tiles of a survey. */
static bool is_scan_name(const char *name) {
    const frame_format *format = relief_frame_format_of(name);
    bool is_cloud = format && format->sensor_type == RELIEF_SENSOR_LIDAR && !relief_has_suffix(name, ".las");
    return is_cloud && *name != '.' && strpbrk(name, DIGITS);
}

/* Gives NULL after the last. */
static const char *next_scan_name(DIR *listing) {
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (is_scan_name(entry->d_name)) return entry->d_name;
    return NULL;
}

bool relief_holds_scans(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return false;
    bool has_scan = next_scan_name(listing);
    closedir(listing);
    return has_scan;
}

static relief_status read_names(const char *folder, buffer *text, relief_error *error) {
    DIR *listing = opendir(folder);
    if (!listing) return REFUSE_IF_NOT_MEMORY(error, "%s: %m", folder);
    relief_status status = RELIEF_OK;
    for (const char *name = next_scan_name(listing); name && status == RELIEF_OK; name = next_scan_name(listing))
        status = relief_buffer_append(text, name, strlen(name) + 1, error);
    closedir(listing);
    return status;
}

/* The name's date, as in "1630577758.569490.pcd", "scan_1630577758_569490000.pcd" or "1630577758569.bin", or NaN. */
static double date_in_name(const char *name) {
    const char *start = strpbrk(name, DIGITS);
    while (start && strspn(start, DIGITS) < DATE_DIGITS)
        start = strpbrk(start + strspn(start, DIGITS), DIGITS);
    if (!start || *start == '0') return NAN;
    size_t length = strspn(start, DIGITS);
    const char *end = start + length;
    int decimals = length == DATE_DIGITS && strchr("._-", *end) ? (int)strspn(end + 1, DIGITS) : 0;

    /* After anything but a point come milliseconds, microseconds or nanoseconds. The last may lack leading zeros. */
    bool is_nanoseconds = *end != '.' && decimals > MICROSECOND_DIGITS && decimals < NANOSECOND_DIGITS;
    int zeros = is_nanoseconds ? NANOSECOND_DIGITS - decimals : 0;
    char number[NAME_MAX + NANOSECOND_DIGITS];
    snprintf(number, sizeof number, "%.*s.%.*s%.*s", (int)length, start, zeros, "000", decimals, end + 1);
    double value;
    double seconds;
    if (!relief_parse_number(number, &value) || relief_time_in_seconds(value, NULL, &seconds, NULL) != RELIEF_OK)
        return NAN;
    return seconds;
}

static int compare_names(const void *first, const void *second) {
    const listed_frame *a = first;
    const listed_frame *b = second;
    return strverscmp(a->name, b->name);
}

/* Two names are of one series if they differ only in their numbers. */
static bool is_same_series(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, DIGITS ".");
        b += strspn(b, DIGITS ".");
        if (*a != *b) return false;
        if (!*a) return true;
    }
}

relief_status relief_list_scans(const char *folder, buffer *text, buffer *frames, bool *has_stamps,
                                relief_error *error) {
    TRY(read_names(folder, text, error));
    const char *names = text->data;
    for (size_t at = 0; at < text->size; at += strlen(names + at) + 1) {
        listed_frame frame = {.name = names + at, .pose.time = date_in_name(names + at)};
        TRY(relief_buffer_append(frames, &frame, sizeof frame, error));
    }
    listed_frame *scans = frames->data;
    size_t count = frames->size / sizeof *scans;
    if (!count) return REFUSE(error, "%s: it holds no scans", folder);
    qsort(scans, count, sizeof *scans, compare_names);

    *has_stamps = true;
    for (size_t i = 0; i < count; i++) {
        if (!is_same_series(scans[0].name, scans[i].name))
            return REFUSE(error,
                          "%s: %.100s and %.100s seem not to be scans of one series. Move one kind away, or list the "
                          "scans in a rig.yaml",
                          folder, scans[0].name, scans[i].name);
        if (isnan(scans[i].pose.time) || (i && scans[i].pose.time == scans[i - 1].pose.time)) *has_stamps = false;
    }
    for (size_t i = 0; i < count && !*has_stamps; i++)
        scans[i].pose.time = (double)i / ASSUMED_SCAN_RATE;
    return RELIEF_OK;
}
