/* Bins one depth image into cells with plain scalar code, and prints its best time in milliseconds.
 * Limits on speed are multiples of this time, so that they scale with the machine. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 848, HEIGHT = 480, CELLS = 200, RUNS = 500 };

static uint16_t depth[HEIGHT][WIDTH];
static struct {
    float sum;
    float count;
} cells[CELLS][CELLS];

/* It is volatile so that the compiler cannot fold it into the loop. */
static volatile float pose[12] = {0.30f, -0.29f, 0.91f, 0.6f, -0.95f, -0.09f, 0.29f, 0.0f, 0.0f, -0.95f, -0.31f, 1.0f};

static void bin_image(void) {
    float m[12];
    for (int i = 0; i < 12; i++)
        m[i] = pose[i];
    for (int v = 0; v < HEIGHT; v++)
        for (int u = 0; u < WIDTH; u++) {
            float z = depth[v][u] * 0.001f;
            float x = (u - 421.3f) / 424.0f * z;
            float y = (v - 242.1f) / 433.0f * z;
            int column = (int)((m[0] * x + m[1] * y + m[2] * z + m[3]) * 10 + CELLS / 2);
            int row = (int)((m[4] * x + m[5] * y + m[6] * z + m[7]) * 10 + CELLS / 2);
            if (column < 0 || column >= CELLS || row < 0 || row >= CELLS) continue;
            cells[row][column].sum += m[8] * x + m[9] * y + m[10] * z + m[11];
            cells[row][column].count += 1;
        }
}

int main(void) {
    clock_t best = CLOCKS_PER_SEC;
    for (int v = 0; v < HEIGHT; v++)
        for (int u = 0; u < WIDTH; u++)
            depth[v][u] = (uint16_t)(500000 / (v + 100) + rand() % 16);
    for (int run = 0; run < RUNS; run++) {
        clock_t began = clock();
        bin_image();
        clock_t took = clock() - began;
        if (took < best) best = took;
    }
    printf("%.4f\n", 1000.0 * best / CLOCKS_PER_SEC);
    /* Reading a cell keeps the compiler from dropping the work. */
    return cells[CELLS / 2][CELLS / 2 + 20].count > 0 ? 0 : 1;
}
