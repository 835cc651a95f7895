/* Checking the places that a subcommand will read and write, before it does any work. */
#ifndef RELIEF_CLI_OUTPUT_CHECKS_H
#define RELIEF_CLI_OUTPUT_CHECKS_H

#include "arguments.h"

/* Refuses an output that cannot be written or would replace an input. If an output is standard output, whatever the
 * subcommand prints goes to standard error from here on. */
relief_status prepare_outputs(arguments *args, relief_error *error);

/* Fails unless the folder can be written, or can be created. */
relief_status check_writable_folder(const char *path, relief_error *error);

#endif
