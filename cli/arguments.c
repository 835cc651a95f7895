/* The flags, which mean the same in every subcommand. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/portable.h"
#include "cli.h"

static const struct flag {
    const char *name, *value, *help;
    char letter;
} flags[] = {
    {"output", "DIR", "the folder to write; -o for short", 'o'},
    {"until", "S", "stop S seconds after the first pose", 'u'},
    {"config", "FILE", "settings that go over the recording's rig.yaml", 'c'},
    {"set", "KEY=VALUE", "one setting, over both; `relief settings` lists them", 's'},
    {"threads", "N", "CPU threads; the default is 1", 't'},
    {"backend", "cpu|cuda", "where to map; the default is cpu", 'b'},
    {"json", NULL, "print JSON", 'j'},
    {"help", NULL, "print this", 'h'},
};

static bool takes(const command *c, int letter) { return letter == 'h' || strchr(c->flags, letter); }

static void print_help(const command *c) {
    printf("usage: relief %s %s\n\n%s.\n\n", c->name, c->usage, c->summary);
    for (const struct flag *f = flags; f < flags + LENGTH(flags); f++)
        if (takes(c, f->letter))
            printf("  --%s %-*s%s\n", f->name, 20 - (int)strlen(f->name), f->value ? f->value : "", f->help);
    printf("\nexample: %s\n", c->example);
}

static relief_status add_setting(arguments *given, const char *setting, relief_error *error) {
    if (given->options.setting_count == MOST_SETTINGS)
        return REFUSE(error, "more than %d settings: put them in a file for --config", MOST_SETTINGS);
    given->settings[given->options.setting_count++] = setting;
    return RELIEF_OK;
}

static relief_status take_flag(arguments *given, int letter, const char *value, relief_error *error) {
    char *end;
    switch (letter) {
    case 'o': given->output = value; return RELIEF_OK;
    case 'c': given->options.config_file = value; return RELIEF_OK;
    case 'j': given->json = true; return RELIEF_OK;
    case 's': return add_setting(given, value, error);
    case 't':
        snprintf(given->threads, sizeof given->threads, "compute.threads=%s", value);
        return add_setting(given, given->threads, error);
    case 'b':
        snprintf(given->backend, sizeof given->backend, "compute.backend=%s", value);
        return add_setting(given, given->backend, error);
    default:
        given->options.stops_early = true, given->options.until = strtod(value, &end);
        if (end != value && !*end && given->options.until >= 0) return RELIEF_OK;
        return REFUSE(error, "--until is \"%s\", but must be a number of seconds, 0 or more", value);
    }
}

relief_status read_arguments(const command *c, int count, char **words, arguments *given, bool *run,
                             relief_error *error) {
    *given = (arguments){.options.settings = given->settings};
    struct option options[LENGTH(flags) + 1] = {0};
    for (int i = 0; i < LENGTH(flags); i++)
        options[i] =
            (struct option){flags[i].name, flags[i].value ? required_argument : no_argument, NULL, flags[i].letter};

    *run = false;
    for (int letter, index = 0; (letter = getopt_long(count, words, ":o:h", options, &index)) != -1; index = 0) {
        if (letter == 'h') return print_help(c), RELIEF_OK;
        if (letter == ':') return REFUSE(error, "%s needs a value", words[optind - 1]);
        if (letter == '?')
            return REFUSE(error, "there is no flag %s; see relief %s --help", words[optind - 1], c->name);
        if (!takes(c, letter)) return REFUSE(error, "relief %s does not take --%s", c->name, flags[index].name);
        TRY(take_flag(given, letter, optarg, error));
    }
    if (count - optind != c->takes_input) return REFUSE(error, "usage: relief %s %s", c->name, c->usage);
    given->input = words[optind], *run = true;
    return RELIEF_OK;
}
