/* The subcommands. Each is defined in the file of its name, and has a row in main.c. */
#ifndef RELIEF_CLI_COMMANDS_H
#define RELIEF_CLI_COMMANDS_H

#include "arguments.h"

extern const subcommand map_command;
extern const subcommand inspect_command;
extern const subcommand node_command;
extern const subcommand plan_command;
extern const subcommand drive_command;
extern const subcommand track_command;
extern const subcommand fleet_command;
extern const subcommand demo_command;
extern const subcommand bench_command;
extern const subcommand settings_command;

#endif
