/* Shared by the tests: assertions, running a simulated drive, and reading the map at a place. */
#ifndef RELIEF_TESTS_SUPPORT_H
#define RELIEF_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <relief/survey.h>
#include <stdlib.h>

#include "sim/drive.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Unlike cmocka's own, these fail on NaN. */
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                                        \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))
void check_between(double value, double low, double high, const char *text, const char *file, int line);

extern relief_error error;
#define assert_ok(call) assert_string_equal((call) == RELIEF_OK ? "" : error.message, "")
#define assert_refused(call, words)                                                                                    \
    do {                                                                                                               \
        assert_int_equal(call, RELIEF_BAD_INPUT);                                                                      \
        assert_non_null(strstr(error.message, words));                                                                 \
    } while (0)

/* A simulated drive, together with the map and the survey that its frames feed. */
typedef struct trip {
    sim_drive drive;
    relief_map *map;
    relief_survey *survey;
    relief_frame frame;
    relief_frame_report report;
    uint64_t dropped[RELIEF_DROP_COUNT], windows_dropped;
    void *memory;
} trip;

enum { CAMERA = 1, LIDAR = 2, BOTH = CAMERA | LIDAR };

/* The default drive with CAMERA, LIDAR or BOTH. */
sim_drive drive_with(int sensors);

/* There is one trip at a time. Starting another frees the previous one. */
trip *start_trip(sim_drive drive);

/* Simulates the next frame. Returns false at the end of the drive. */
bool render_frame(trip *run);

/* Adds that frame to the map and the survey. */
void map_frame(trip *run);
trip *drive_until(trip *run, double seconds);
trip *whole_trip(sim_drive drive);

/* A layer's value at a place, which must be inside the map's window. */
double value_at(const trip *run, relief_layer layer, double x, double y);

typedef struct area {
    double x0, y0, x1, y1;
} area;

typedef struct statistics {
    double low, high, mean, rms; /* of the known cells */
    double unknown, lethal;      /* shares of all cells, by their cost */
} statistics;

/* Summarises the cells whose centres lie in the area. Elevation is taken relative to the simulated ground. */
statistics over_area(const trip *run, relief_layer layer, area region);

double random_between(unsigned *seed, double low, double high);

#endif
