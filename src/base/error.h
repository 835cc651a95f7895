/* Reporting a failure to the caller. */
#ifndef RELIEF_BASE_ERROR_H
#define RELIEF_BASE_ERROR_H

#include <errno.h>
#include <relief/base.h>

#ifdef __cplusplus
extern "C" { /* for CUDA */
#endif

void relief_error_set(relief_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "context: " before the message that `error` already holds. */
void relief_error_prefix(relief_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds to the end of the message, as far as there is room. */
void relief_error_append(relief_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#ifdef __cplusplus
}
#endif

/* Each of these sets the message and yields a status. They are macros so that static analysers can see the status. */
#define FAIL(error, status, ...) (relief_error_set(error, __VA_ARGS__), status)
#define REFUSE(error, ...) FAIL(error, RELIEF_BAD_INPUT, __VA_ARGS__)
#define OUT_OF_MEMORY(error) FAIL(error, RELIEF_NO_MEMORY, "out of memory")

/* Use this after a call to another library has failed, when only errno can tell bad input from a lack of memory.
 * Clear errno before that call. */
#define REFUSE_IF_NOT_MEMORY(error, ...) (errno == ENOMEM ? OUT_OF_MEMORY(error) : REFUSE(error, __VA_ARGS__))

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        relief_status tried = (call);                                                                                  \
        if (tried != RELIEF_OK) return tried;                                                                          \
    } while (0)

/* Like TRY, and also puts a formatted location in front of the error message. */
#define TRY_AT(call, error, ...)                                                                                       \
    do {                                                                                                               \
        relief_status tried = (call);                                                                                  \
        if (tried != RELIEF_OK) {                                                                                      \
            relief_error_prefix(error, __VA_ARGS__);                                                                   \
            return tried;                                                                                              \
        }                                                                                                              \
    } while (0)

#endif
