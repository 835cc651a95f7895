/* Reads a subcommand's flags with getopt_long, and prints its help. */
#include "arguments.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/spelling.h"

enum {
    FIRST_FLAG = 256, /* getopt_long gives this plus a flag's index, which no short option can equal */
    HELP_COLUMN = 26, /* characters for a flag's name and value */
};

void print_help(const subcommand *command) {
    printf("usage: relief %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    for (const flag *entry = command->flags; entry->name; entry++) {
        int width = HELP_COLUMN - (int)strlen(entry->name);
        printf("  --%s %-*s %s\n", entry->name, width, entry->value ? entry->value : "", entry->help);
    }
    printf("  --%-*s %s\n\nexample: %s\n", HELP_COLUMN + 1, "help", "print this", command->example);
}

/* Gives -1 if the subcommand has no such flag. */
static int flag_index(const subcommand *command, const char *name) {
    for (int i = 0; command->flags[i].name; i++)
        if (strcmp(command->flags[i].name, name) == 0) return i;
    return -1;
}

static relief_status add_setting(arguments *args, const char *assignment, relief_error *error) {
    if (args->setting_count == MAX_SETTINGS)
        return REFUSE(error, "more than %d settings: put them in a file for --config", MAX_SETTINGS);
    args->settings[args->setting_count++] = assignment;
    return RELIEF_OK;
}

/* `value` is NULL for a flag that takes none. */
static relief_status store_flag(arguments *args, int index, const char *value, relief_error *error) {
    const flag *entry = &args->command->flags[index];
    if (value && (!*value || strncmp(value, "--", 2) == 0))
        return REFUSE(error, "--%s needs a value: %s", entry->name, entry->value);
    if (args->values[index] && strcmp(entry->name, "config") == 0)
        return REFUSE(error, "--config may be given only once");
    args->values[index] = value ? value : "";
    if (strcmp(entry->name, "set") == 0) return add_setting(args, value, error);
    if (!entry->setting) return RELIEF_OK;

    char *assignment = args->value_storage[index];
    size_t capacity = sizeof *args->value_storage;
    if ((size_t)snprintf(assignment, capacity, "%s=%s", entry->setting, value ? value : "true") >= capacity)
        return REFUSE(error, "the value of --%s is too long", entry->name);
    return add_setting(args, assignment, error);
}

/* Gives the first flag that contains what was typed, or else one that is spelt nearly the same, or else NULL. */
static const char *suggest_flag(const subcommand *command, const char *typed) {
    spelling search = {.typed = typed};
    for (const flag *entry = command->flags; entry->name; entry++) {
        if (strstr(entry->name, typed)) return entry->name;
        relief_spelling_consider(&search, entry->name);
    }
    return is_near_miss(&search) ? search.nearest : NULL;
}

/* Explains why getopt_long has rejected a word. */
static relief_status refuse_option(const subcommand *command, const char *word, relief_error *error) {
    if (optopt >= FIRST_FLAG) return REFUSE(error, "--%s takes no value", command->flags[optopt - FIRST_FLAG].name);
    if (optopt)
        return REFUSE(error, "relief %s does not take -%c; see relief %s --help", command->name, optopt, command->name);

    char typed[64];
    word += strspn(word, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    const char *suggestion = suggest_flag(command, typed);
    relief_error_set(error, "relief %s does not take --%s; ", command->name, typed);
    if (suggestion)
        relief_error_append(error, "the nearest is --%s", suggestion);
    else
        relief_error_append(error, "see relief %s --help", command->name);
    return RELIEF_BAD_INPUT;
}

relief_status refuse_no_input(const subcommand *command, relief_error *error) {
    return REFUSE(error, "relief %s needs an input\nusage: relief %s %s\nexample: %s", command->name, command->name,
                  command->usage, command->example);
}

static relief_status read_flags(int count, char **words, arguments *args, relief_error *error) {
    const subcommand *command = args->command;
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; command->flags[i].name; i++) {
        int has_value = command->flags[i].value ? required_argument : no_argument;
        options[i + 1] = (struct option){command->flags[i].name, has_value, NULL, FIRST_FLAG + i};
    }
    int output_index = flag_index(command, "output");
    for (;;) {
        int found = getopt_long(count, words, output_index < 0 ? ":h" : ":o:h", options, NULL);
        args->wants_help = found == 'h';
        if (found == -1 || args->wants_help) return RELIEF_OK;
        if (found == ':') return REFUSE(error, "%s needs a value", words[optind - 1]);
        if (found == '?') return refuse_option(command, words[optind - 1], error);
        TRY(store_flag(args, found == 'o' ? output_index : found - FIRST_FLAG, optarg, error));
    }
}

/* Moves the words from each --ros-args until the next -- out of the command line, and closes the gaps. */
static relief_status take_ros_words(int *count, char **words, arguments *args, relief_error *error) {
    bool is_for_ros = false;
    int kept = 0;
    for (int i = 0; i < *count; i++) {
        if (strcmp(words[i], "--ros-args") == 0)
            is_for_ros = true;
        else if (!is_for_ros)
            words[kept++] = words[i];
        else if (strcmp(words[i], "--") == 0)
            is_for_ros = false;
        else if (args->ros_word_count < MAX_ROS_WORDS)
            args->ros_words[args->ros_word_count++] = words[i];
        else
            return REFUSE(error, "more than %d words follow --ros-args: use --params-file", MAX_ROS_WORDS);
    }
    words[kept] = NULL;
    *count = kept;
    return RELIEF_OK;
}

relief_status read_arguments(const subcommand *command, int count, char **words, arguments *args, relief_error *error) {
    *args = (arguments){.command = command};
    if (flag_index(command, "ros-args") >= 0) TRY(take_ros_words(&count, words, args, error));
    TRY(read_flags(count, words, args, error));
    if (args->wants_help) return RELIEF_OK;

    /* getopt_long has moved the other words to the end. */
    int inputs = count - optind;
    int max_inputs = command->input == NO_INPUT ? 0 : 1;
    if (inputs > max_inputs)
        return REFUSE(error, "relief %s does not take \"%.200s\"%s\nusage: relief %s %s", command->name,
                      words[optind + max_inputs], max_inputs ? " as a second input" : "", command->name,
                      command->usage);
    if (!inputs && command->input == NEEDS_INPUT) return refuse_no_input(command, error);
    args->input = words[optind];
    args->output = flag_text(args, "output");
    args->json = flag_text(args, "json");
    return RELIEF_OK;
}

const char *flag_text(const arguments *args, const char *name) {
    int index = flag_index(args->command, name);
    return index < 0 ? NULL : args->values[index];
}

relief_status require_flag(const arguments *args, const char *name, relief_error *error) {
    if (flag_text(args, name)) return RELIEF_OK;
    const flag *entry = &args->command->flags[flag_index(args->command, name)];
    return REFUSE(error, "relief %s needs --%s %s: %s", args->command->name, name, entry->value, entry->help);
}

relief_status flag_numbers(const arguments *args, const char *name, int count, double *values, relief_error *error) {
    const char *text = flag_text(args, name);
    if (!text) return RELIEF_OK;
    const char *next = text;
    for (int i = 0; i < count; i++) {
        char *end;
        values[i] = strtod(next, &end);
        char separator = i + 1 < count ? ',' : '\0';
        if (end == next || !isfinite(values[i]) || *end != separator)
            return REFUSE(error, "--%s is \"%.200s\", but must be %s: %s", name, text,
                          count > 1 ? "numbers with commas between" : "a number",
                          args->command->flags[flag_index(args->command, name)].value);
        next = end + 1;
    }
    return RELIEF_OK;
}

relief_status apply_settings(const arguments *args, const relief_setting *table, void *config, relief_error *error) {
    const char *config_file = flag_text(args, "config");
    if (config_file) TRY(relief_settings_read(table, config, config_file, error));
    for (size_t i = 0; i < args->setting_count; i++)
        TRY(relief_settings_assign(table, config, args->settings[i], error));
    return RELIEF_OK;
}

relief_status apply_robot_settings(const arguments *args, const relief_setting *table, void *config,
                                   relief_robot_description *robot, relief_error *error) {
    relief_recording_options options = {
        .config_file = flag_text(args, "config"), .settings = args->settings, .setting_count = args->setting_count};
    return relief_read_settings_and_robot(&options, table, config, robot, error);
}

const char *title_of(const char *path) {
    const char *name = path;
    for (const char *at = path; *at; at++) {
        bool starts_a_name = *at == '/' && at[strspn(at, "/")];
        if (starts_a_name) name = at + 1;
    }
    return name;
}

relief_status print_json(json_t *value, relief_error *error) {
    if (!value) return OUT_OF_MEMORY(error);
    int failed = json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    puts("");
    json_decref(value);
    return failed ? FAIL(error, RELIEF_WRITE_FAILED, "cannot write the output: %m") : RELIEF_OK;
}
