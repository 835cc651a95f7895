/* How the time and the memory of closing loops grow with the route: along a street of blocks, each of which is driven
 * round once, and in laps of one block. The time is the processor's, without casting the rays. */
#include <stdio.h>
#include <sys/resource.h>

#include "../tests/loops/box_route.h"

#define BLOCK 50.0 /* metres along a side */

static void build_blocks(box_route *route, int blocks) {
    add_solid(route, (solid){{-1e5, -1e5, -1}, {1e5, 1e5, 0}});
    for (int i = 0; i < 80 * blocks; i++) {
        double x = random_in(route, 0, blocks * BLOCK);
        double y = random_in(route, -15, BLOCK + 15);
        if (fabs(remainder(x, BLOCK)) > 4 && fabs(remainder(y, BLOCK)) > 4)
            add_post(route, x, y, random_in(route, 0.2, 2), random_in(route, 2, 7));
    }
}

static void measure(int rounds, bool is_one_block) {
    box_route route = {.slip = {0.003, -0.002, 0.001}, .twist = {1e-5, -1e-5, 5e-5}, .seed = 1};
    build_blocks(&route, is_one_block ? 1 : rounds + 1);
    buffer corners = {0};
    for (int i = 0; i < rounds; i++) {
        double x = is_one_block ? 0 : i * BLOCK;
        const vector round[] = {{x, 0, 0}, {x + BLOCK, 0, 0}, {x + BLOCK, BLOCK, 0}, {x, BLOCK, 0}, {x, 0, 0}};
        append_or_abort(&corners, round, sizeof round);
    }
    clock_t start = clock();
    if (follow_corners(&route, corners.data, (int)(corners.size / sizeof(vector)), NULL) != RELIEF_OK) abort();
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC - route.cast_seconds;
    double kilometres = (double)scan_count(&route) * SCAN_SPACING / 1000;
    size_t loops;
    relief_loops_closed(route.closer, &loops);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%-6s %5.1f km %5zu loops %6.1f ms/km %6.1f MB at the peak so far\n", is_one_block ? "laps" : "street",
           kilometres, loops, 1000 * seconds / kilometres, (double)usage.ru_maxrss / 1024);
    relief_buffer_free(&corners);
    free_route(&route);
}

int main(void) {
    for (int rounds = 4; rounds <= 64; rounds *= 4) {
        measure(rounds, true);
        measure(rounds, false);
    }
    return 0;
}
