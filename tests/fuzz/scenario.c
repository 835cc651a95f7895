/* A fleet's scenario, and the first steps of a small one. */
#include <relief/fleet_io.h>
#include <string.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* A map would open any file of the machine, and its readers have targets of their own. */
    for (size_t i = 0; i + 3 <= size; i++)
        if (data[i] == '\\' || data[i] == 0 || strncasecmp((const char *)data + i, "map", 3) == 0) return 0;
    relief_scenario *s;
    if (relief_scenario_load(fuzz_file(data, size), NULL, 0, &s, NULL) != RELIEF_OK) return 0;
    relief_fleet *fleet;
    if (relief_fleet_create(&s->config.fleet, &s->scene, &fleet, NULL) == RELIEF_OK)
        for (int step = 0; step < 60 && relief_fleet_step(fleet, NULL) == RELIEF_OK;)
            step++;
    relief_fleet_destroy(fleet);
    relief_scenario_free(s);
    return 0;
}
