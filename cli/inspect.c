/* relief inspect: prints the library's description of a recording, and can write a starting rig.yaml. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "mapping.h"

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static int column_width(const json_t *list, const char *key) {
    size_t width = strlen(key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        size_t length = strlen(text_at(json_array_get(list, i), key));
        if (length > width) width = length;
    }
    return (int)width;
}

static void print_streams(const json_t *streams) {
    int name_width = column_width(streams, "name");
    int type_width = column_width(streams, "type");
    printf("%-*s  %-*s %9s %8s %15s %9s  %s\n", name_width, "name", type_width, "type", "messages", "Hz", "from (s)",
           "for (s)", "frame");
    for (size_t i = 0; i < json_array_size(streams); i++) {
        const json_t *stream = json_array_get(streams, i);
        const json_t *first = json_object_get(stream, "first_message");
        printf("%-*s  %-*s %9.0f %8.1f %15.3f %9.3f  %s\n", name_width, text_at(stream, "name"), type_width,
               text_at(stream, "type"), number_at(stream, "messages"), number_at(stream, "rate"),
               number_at(stream, "first"), number_at(stream, "last") - number_at(stream, "first"),
               text_at(stream, "frame"));
        if (*text_at(stream, "sensor")) printf("  mapped as sensor \"%s\"\n", text_at(stream, "sensor"));
        if (first)
            printf("  its first message has %.0f %s, %.0f with a reading\n", number_at(first, "returns"),
                   number_at(first, "width") > 0 ? "pixels" : "points", number_at(first, "readings"));
    }
}

static void print_report(const json_t *report) {
    print_streams(json_object_get(report, "streams"));
    const json_t *links = json_object_get(report, "links");
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        printf("%s%s -> %s, %s\n", i ? "" : "\n", text_at(link, "parent"), text_at(link, "child"),
               json_is_true(json_object_get(link, "static")) ? "static" : "over time");
    }
    if (*text_at(report, "odometry_frame"))
        printf("\nThe poses are of \"%s\" in \"%s\", from %s.\n", text_at(report, "base_frame"),
               text_at(report, "odometry_frame"),
               *text_at(report, "pose_topic") ? text_at(report, "pose_topic") : "/tf");
    printf("\n%s%s", text_at(report, "notes"), *text_at(report, "problem") ? "" : "Nothing would stop a map.\n");
}

/* An existing file may have been edited by hand, so it is never replaced. Standard output is no such file. */
static relief_status write_rig(const char *path, const char *text, relief_error *error) {
    FILE *file = fopen(path, strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ? "w" : "wx");
    if (!file) return FAIL(error, RELIEF_WRITE_FAILED, "cannot write %s: %m", path);
    fputs(text, file);
    if (fclose(file) == 0) return RELIEF_OK;
    relief_error_set(error, "cannot write %s: %m", path);
    remove(path);
    return RELIEF_WRITE_FAILED;
}

static relief_status run(const arguments *args, relief_error *error) {
    relief_recording_options options;
    char *text;
    TRY(recording_options(args, &options, error));
    TRY(relief_recording_inspect(args->input, &options, &text, error));
    json_t *report = json_loads(text, 0, NULL);
    if (args->json)
        puts(text);
    else if (report)
        print_report(report);
    relief_status status = report ? RELIEF_OK : OUT_OF_MEMORY(error);
    if (report && args->output) status = write_rig(args->output, text_at(report, "rig"), error);
    fflush(stdout);
    if (status == RELIEF_OK && *text_at(report, "problem"))
        status = FAIL(error, RELIEF_NO_RESULT, "this would stop a map: %s", text_at(report, "problem"));
    json_decref(report);
    free(text);
    return status;
}

const subcommand inspect_command = {
    .name = "inspect",
    .summary = "List a recording's sensors, rates and frames, and say what would stop a map",
    .usage = "INPUT [-o rig.yaml] [flags]",
    .example = "relief inspect my_drive.mcap -o rig.yaml",
    .flags = (const flag[]){{"output", "FILE", "write a starting rig.yaml, if there is none; -o for short", NULL},
                            STILL_FLAG,
                            CONFIG_FLAG,
                            SET_FLAG,
                            JSON_FLAG,
                            {0}},
    .input = NEEDS_INPUT,
    .run = run,
};
