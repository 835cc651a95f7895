/* An attribute of each type, for the readers to look for. */
#ifndef RELIEF_TESTS_FUZZ_ATTRIBUTES_H
#define RELIEF_TESTS_FUZZ_ATTRIBUTES_H

#include <relief/attributes.h>

static const relief_attribute_config FUZZED_ATTRIBUTES = {
    .count = 4,
    .list = {{.name = "intensity"},
             {.name = "colour", .type = RELIEF_ATTRIBUTE_COLOUR},
             {.name = "grey", .type = RELIEF_ATTRIBUTE_COLOUR, .field = "z"},
             {.name = "terrain", .type = RELIEF_ATTRIBUTE_CLASS}}};

#endif
