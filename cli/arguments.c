/* Reading a subcommand's flags, and printing its help. */
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/spelling.h"
#include "cli.h"

enum { FIRST_FLAG = 256, HELP_COLUMN = 26 };

void print_help(const command *c) {
    printf("usage: relief %s %s\n\n%s.\n\n", c->name, c->usage, c->summary);
    for (const flag *f = c->flags; f->name; f++)
        printf("  --%s %-*s %s\n", f->name, HELP_COLUMN - (int)strlen(f->name), f->value ? f->value : "", f->help);
    printf("  --%-*s %s\n\nexample: %s\n", HELP_COLUMN + 1, "help", "print this", c->example);
}

static int flag_named(const command *c, const char *name) {
    for (int i = 0; c->flags[i].name; i++)
        if (strcmp(c->flags[i].name, name) == 0) return i;
    return -1;
}

static relief_status take_flag(arguments *given, int index, const char *value, relief_error *error) {
    const flag *f = &given->command->flags[index];
    if (value && (!*value || strncmp(value, "--", 2) == 0))
        return REFUSE(error, "--%s needs a value: %s", f->name, f->value);
    if (given->values[index] && strcmp(f->name, "config") == 0) return REFUSE(error, "--config may be given only once");
    given->values[index] = value ? value : "";
    if (f->setting) {
        char *text = given->made_values[index];
        size_t room = sizeof *given->made_values;
        if ((size_t)snprintf(text, room, "%s=%s", f->setting, value ? value : "true") >= room)
            return REFUSE(error, "the value of --%s is too long", f->name);
        value = text;
    } else if (strcmp(f->name, "set") != 0)
        return RELIEF_OK;
    if (given->setting_count == MOST_SETTINGS)
        return REFUSE(error, "more than %d settings: put them in a file for --config", MOST_SETTINGS);
    given->settings[given->setting_count++] = value;
    return RELIEF_OK;
}

static relief_status refuse_flag(const command *c, const char *word, relief_error *error) {
    char typed[64];
    word += strspn(word, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    spelling search = {.typed = typed};
    const char *longer = NULL;
    for (const flag *f = c->flags; f->name; f++) {
        relief_spelling_consider(&search, f->name);
        if (!longer && strstr(f->name, typed)) longer = f->name;
    }
    const char *meant = longer ? longer : is_near_miss(&search) ? search.nearest : NULL;
    relief_error_set(error, "relief %s does not take --%s; ", c->name, typed);
    if (meant)
        relief_error_append(error, "the nearest is --%s", meant);
    else
        relief_error_append(error, "see relief %s --help", c->name);
    return RELIEF_BAD_INPUT;
}

relief_status refuse_no_input(const command *c, relief_error *error) {
    return REFUSE(error, "relief %s needs an input\nusage: relief %s %s\nexample: %s", c->name, c->name, c->usage,
                  c->example);
}

relief_status read_arguments(const command *c, int count, char **words, arguments *given, bool *run,
                             relief_error *error) {
    *given = (arguments){.command = c};
    struct option options[MOST_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; c->flags[i].name; i++)
        options[i + 1] = (struct option){c->flags[i].name, c->flags[i].value ? required_argument : no_argument, NULL,
                                         FIRST_FLAG + i};

    *run = false;
    int output = flag_named(c, "output");
    for (int found; (found = getopt_long(count, words, output < 0 ? ":h" : ":o:h", options, NULL)) != -1;) {
        if (found == 'h') return print_help(c), RELIEF_OK;
        if (found == ':') return REFUSE(error, "%s needs a value", words[optind - 1]);
        if (found == '?' && optopt && optopt < FIRST_FLAG)
            return REFUSE(error, "relief %s does not take -%c; see relief %s --help", c->name, optopt, c->name);
        if (found == '?' && optopt) return REFUSE(error, "--%s takes no value", c->flags[optopt - FIRST_FLAG].name);
        if (found == '?') return refuse_flag(c, words[optind - 1], error);
        TRY(take_flag(given, found == 'o' ? output : found - FIRST_FLAG, optarg, error));
    }
    int inputs = count - optind, most = c->input != NO_INPUT;
    if (inputs > most)
        return REFUSE(error, "relief %s does not take \"%.200s\"%s\nusage: relief %s %s", c->name, words[optind + most],
                      most ? " as a second input" : "", c->name, c->usage);
    if (!inputs && c->input == NEEDS_INPUT) return refuse_no_input(c, error);
    given->input = words[optind], given->output = flag_text(given, "output"), given->json = flag_text(given, "json");
    *run = true;
    return RELIEF_OK;
}

const char *flag_text(const arguments *given, const char *name) {
    int index = flag_named(given->command, name);
    return index < 0 ? NULL : given->values[index];
}

relief_status need_flag(const arguments *given, const char *name, relief_error *error) {
    if (flag_text(given, name)) return RELIEF_OK;
    const command *c = given->command;
    const flag *f = &c->flags[flag_named(c, name)];
    return REFUSE(error, "relief %s needs --%s %s: %s", c->name, name, f->value, f->help);
}

relief_status flag_numbers(const arguments *given, const char *name, int count, double *values, relief_error *error) {
    const char *text = flag_text(given, name), *next = text;
    for (int i = 0; text && i < count; i++) {
        char *end;
        values[i] = strtod(next, &end);
        if (end == next || !isfinite(values[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return REFUSE(error, "--%s is \"%.200s\", but must be %s: %s", name, text,
                          count > 1 ? "numbers with commas between" : "a number",
                          given->command->flags[flag_named(given->command, name)].value);
        next = end + 1;
    }
    return RELIEF_OK;
}

const char *title_of(const char *path) {
    const char *name = path;
    for (const char *c = path; *c; c++)
        if (*c == '/' && c[strspn(c, "/")]) name = c + 1;
    return name;
}

relief_status apply_settings(const arguments *given, const relief_setting *table, void *config, relief_error *error) {
    if (flag_text(given, "config")) TRY(relief_settings_read(table, config, flag_text(given, "config"), error));
    for (size_t i = 0; i < given->setting_count; i++)
        TRY(relief_settings_assign(table, config, given->settings[i], error));
    return RELIEF_OK;
}

relief_status print_json(json_t *value, relief_error *error) {
    if (!value) return OUT_OF_MEMORY(error);
    int failed = json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    puts("");
    json_decref(value);
    return failed ? FAIL(error, RELIEF_WRITE_FAILED, "cannot write the output: %m") : RELIEF_OK;
}
