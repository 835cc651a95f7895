/* Formats error messages. Every function accepts a NULL error, and then does nothing. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void relief_error_set(relief_error *error, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void relief_error_prefix(relief_error *error, const char *format, ...) {
    if (!error) return;
    relief_error cause = *error;
    relief_error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    relief_error_set(error, "%s: %s", context.message, cause.message);
}

void relief_error_append(relief_error *error, const char *format, ...) {
    if (!error) return;
    size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}
