/* Which attributes a reader is to take from a frame. */
#ifndef RELIEF_FORMATS_COMMON_FIELD_REQUEST_H
#define RELIEF_FORMATS_COMMON_FIELD_REQUEST_H

#include <relief/attributes.h>

/* All zeros asks for none. A picture supplies exactly one. */
typedef struct field_request {
    const relief_attribute_config *config;
    uint32_t wanted; /* a bit for each attribute */
} field_request;

static inline bool is_wanted(field_request request, int attribute) { return request.wanted >> attribute & 1; }
static inline int first_wanted(field_request request) { return __builtin_ctz(request.wanted); }

#endif
