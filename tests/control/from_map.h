/* Holds what the controller reads from a mapper to what it makes of the same layers on the host. */
#ifndef RELIEF_TESTS_CONTROL_FROM_MAP_H
#define RELIEF_TESTS_CONTROL_FROM_MAP_H

#include <relief/base.h>

/* The mapper and the controller both run on `backend`. A difference is an error. */
relief_status check_reading_a_map(relief_backend backend, relief_error *error);

#endif
