#include <stdio.h>
#include <string.h>

#include "base/portable.h"
#include "cli.h"

static const command *const commands[] = {&map_command,   &inspect_command, &node_command,  &plan_command,
                                          &drive_command, &track_command,   &fleet_command, &demo_command,
                                          &bench_command, &settings_command};

static void print_overview(FILE *to) {
    fputs("Relief makes terrain maps from depth images, lidar and odometry.\n\nusage: relief COMMAND [--help]\n\n", to);
    for (const command *const *c = commands; c < commands + LENGTH(commands); c++)
        if (*c) fprintf(to, "  %-10s%s\n", (*c)->name, (*c)->summary);
}

static relief_status run(int count, char **words, relief_error *error) {
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0) return print_overview(stdout), RELIEF_OK;
    if (strcmp(words[0], "--version") == 0) return puts("relief " RELIEF_VERSION), RELIEF_OK;
    for (const command *const *c = commands; c < commands + LENGTH(commands); c++) {
        if (!*c || strcmp(words[0], (*c)->name) != 0) continue;
        arguments given;
        bool wanted;
        TRY(read_arguments(*c, count, words, &given, &wanted, error));
        return wanted ? (*c)->run(&given, error) : RELIEF_OK;
    }
    return REFUSE(error, "there is no command \"%s\"; see relief --help", words[0]);
}

int main(int count, char **words) {
    if (count < 2) return print_overview(stderr), 2;
    relief_error error;
    relief_status status = run(count - 1, words + 1, &error);
    if (status == RELIEF_OK && fflush(stdout) != 0)
        status = FAIL(&error, RELIEF_WRITE_FAILED, "cannot write the output: %m");
    if (status == RELIEF_OK) return 0;
    fprintf(stderr, "relief: %s\n", error.message);
    return status == RELIEF_BAD_INPUT ? 2 : 1;
}
