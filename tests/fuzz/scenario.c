/* Reads the input as a fleet's scenario, and runs its first steps. */
#include <relief/fleet_io.h>
#include <string.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* The key "map" would open any file on the machine, and an escape could hide that key. The readers of maps have
     * fuzz targets of their own. */
    for (size_t i = 0; i + 3 <= size; i++)
        if (data[i] == '\\' || data[i] == 0 || strncasecmp((const char *)data + i, "map", 3) == 0) return 0;
    relief_scenario *scenario;
    if (relief_scenario_load(fuzz_file(data, size), NULL, 0, &scenario, NULL) != RELIEF_OK) return 0;
    relief_fleet *fleet;
    if (relief_fleet_create(&scenario->config.fleet, &scenario->scene, &fleet, NULL) == RELIEF_OK)
        for (int step = 0; step < 60; step++)
            if (relief_fleet_step(fleet, NULL) != RELIEF_OK) break;
    relief_fleet_destroy(fleet);
    relief_scenario_free(scenario);
    return 0;
}
