/* Proposes settings from what a mapping has seen. */
#ifndef RELIEF_CLI_ADVICE_H
#define RELIEF_CLI_ADVICE_H

#include <relief/mapping.h>

/* Prints to stderr, and only if there is something to propose. */
relief_status print_advice(relief_mapping *mapping, relief_error *error);

#endif
