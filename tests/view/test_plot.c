/* The plot that paths, tracks and fleets are drawn on, and its text. */
#include "support.h"

#include <malloc.h>
#include <sys/resource.h>

#include "view/plot.h"

static void assert_colour_at(const plot *p, double x, double y, colour expected) {
    const uint8_t *row = relief_canvas_rgb_row(&p->canvas, (int)((p->top - y) * p->scale));
    assert_memory_equal(row + sizeof(colour) * (int)((x - p->left) * p->scale), &expected, sizeof(colour));
}

/* The plot shows from -10 to 10 m along both axes. */
static plot begin_plot(const char *title) {
    plot_bounds bounds = {0};
    relief_bounds_add(&bounds, 0, 0, 10);
    relief_bounds_add(&bounds, NAN, INFINITY, 0);
    plot p;
    assert_ok(relief_plot_begin(&p, bounds, title, &error));
    return p;
}

static void end_plot(plot *p) {
    assert_ok(relief_canvas_status(&p->canvas, &error));
    relief_plot_free(p);
}

TEST(one_lethal_cell_shows_however_many_cells_share_its_pixel) {
    enum { SIDE = 3000 };
    static uint8_t costs[SIDE][SIDE];
    costs[700][2001] = RELIEF_COST_LETHAL;
    costs[700][2002] = RELIEF_COST_UNKNOWN;
    relief_grid grid = {costs, SIDE, SIDE, 0.1, {5e5, 5.2e6}};
    plot_bounds bounds = {0};
    relief_bounds_add_grid(&bounds, &grid);
    plot p;
    assert_ok(relief_plot_begin(&p, bounds, "", &error));
    relief_plot_costs(&p, &grid);
    assert_colour_at(&p, 5e5 + 200.15, 5.2e6 + 70.05, LETHAL);
    assert_colour_at(&p, 5e5 + 200.15, 5.2e6 + 229.95, relief_cost_colour(0));
    assert_colour_at(&p, 5e5 - 2, 5.2e6 + 70, UNKNOWN);
    end_plot(&p);
}

TEST(shapes_from_far_outside_are_placed_exactly_and_clipped_to_the_axes) {
    plot p = begin_plot("");
    relief_plot_path(&p, (double[]){-1e9, -1e9 + 1, 1e9, 1e9 + 1}, sizeof(double[2]), 2, 3, ROUTE);
    relief_plot_path(&p, (double[]){0, 0, NAN, 1e300}, sizeof(double[2]), 2, 3, LETHAL);
    relief_plot_disc(&p, 100, 0, 92, LETHAL, 1);
    /* The half axes are 4 and 2 m, and the long one points down to the right. */
    relief_plot_ellipse(&p, 0, -5, (double[]){2.5, -1.5, 2.5}, 2, 3, INK);
    assert_colour_at(&p, 4, 5, ROUTE);
    assert_colour_at(&p, 9, 1, LETHAL);
    assert_colour_at(&p, 11, 1, PAPER);
    assert_colour_at(&p, sqrt(8), -5 - sqrt(8), INK);
    assert_colour_at(&p, sqrt(2), -5 + sqrt(2), INK);
    end_plot(&p);
}

TEST(a_path_has_gaps_where_it_is_outside_or_not_finite) {
    plot p = begin_plot("");
    const double path[][2] = {{-8, 1}, {-6, 1}, {NAN, 1}, {-2, 1}, {2, 1}, {2, 1e6}, {7, 1e6}, {7, 1}};
    relief_plot_path(&p, path[0], sizeof path[0], LENGTH(path), 3, ROUTE);
    assert_colour_at(&p, -7, 1, ROUTE);
    assert_colour_at(&p, -4, 1, WHITE);
    assert_colour_at(&p, 2, 9, ROUTE);
    assert_colour_at(&p, 7, 9, ROUTE);
    end_plot(&p);
}

TEST(circles_too_large_for_cairo_keep_their_edges) {
    plot p = begin_plot("");
    relief_plot_disc(&p, 3e8, 0, 1e9, ROUTE, 1);
    relief_plot_disc(&p, 1e9, 0, 1e9 - 3, LETHAL, 1);
    relief_plot_circle(&p, 0, -1e9, 1e9 - 7, 4, INK);
    relief_plot_disc(&p, NAN, 0, INFINITY, INK, 1);
    assert_colour_at(&p, 2.9, 9, ROUTE);
    assert_colour_at(&p, 3.1, 9, LETHAL);
    assert_colour_at(&p, -9, -7, INK);
    assert_colour_at(&p, -9, -6.8, ROUTE);
    end_plot(&p);
}

static bool titles_look_alike(const char *first, const char *second) {
    plot a = begin_plot(first);
    plot b = begin_plot(second);
    assert_int_equal(a.canvas.width, b.canvas.width);
    bool is_alike = memcmp(a.canvas.data, b.canvas.data, sizeof *a.canvas.data * a.canvas.width * a.canvas.height) == 0;
    end_plot(&a);
    end_plot(&b);
    return is_alike;
}

#define REPLACEMENT "\xEF\xBF\xBD"

TEST(text_is_utf8_and_bad_bytes_show_as_the_replacement_character) {
    assert_false(titles_look_alike("\xC3\xA9", "\xC3\xA8")); /* e with two different accents */
    assert_false(titles_look_alike(REPLACEMENT, ""));
    assert_true(titles_look_alike("x\xE9y", "x" REPLACEMENT "y")); /* Latin-1 */
    assert_true(titles_look_alike("x\xE2\x82", "x" REPLACEMENT));  /* cut short */
    assert_true(titles_look_alike("\xC0\xAF", REPLACEMENT));       /* an overlong slash */
    assert_true(titles_look_alike("\xED\xA0\x80", REPLACEMENT));   /* a surrogate */
    assert_true(titles_look_alike("\xFF\n", REPLACEMENT REPLACEMENT));
}

TEST(a_very_long_title_does_not_make_a_huge_picture) {
    static char title[100000];
    memset(title, 'W', sizeof title - 1);
    plot p = begin_plot(title);
    assert_between(p.canvas.width, 1000, 1400);
    end_plot(&p);
}

static relief_status draw_every_shape(plot *p) {
    TRY(relief_plot_begin(p, (plot_bounds){{-10, 0}, {10, 0}, true}, "Title", &error));
    double star[200][2];
    for (int i = 0; i < LENGTH(star); i++) {
        star[i][0] = 12 * cos(2.4 * i);
        star[i][1] = 4 * sin(2.4 * i);
    }
    relief_plot_path(p, star[0], sizeof star[0], LENGTH(star), 2, ROUTE);
    relief_plot_disc(p, 9, 0, 3, LETHAL, 0.5f);
    relief_plot_circle(p, 0, 0, 6, 2, INK);
    relief_plot_key(p, MARK_DIAMOND, INK, "key");
    return relief_canvas_status(&p->canvas, &error);
}

/* Draws while the process can allocate only `free_bytes` more. */
static relief_status draw_within(size_t free_bytes, plot *p) {
    void *volatile spare = malloc(free_bytes);
    struct rlimit usual;
    getrlimit(RLIMIT_DATA, &usual);
    setrlimit(RLIMIT_DATA, &(struct rlimit){1, usual.rlim_max});
    void **ballast = NULL;
    for (void **block = malloc(512); block; block = malloc(512)) {
        *block = ballast;
        ballast = block;
    }
    free(spare);
    relief_status status = draw_every_shape(p);
    setrlimit(RLIMIT_DATA, &usual);
    while (ballast) {
        void **next = *ballast;
        free((void *)ballast);
        ballast = next;
    }
    return status;
}

TEST(too_little_memory_gives_an_error_or_the_whole_picture) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    print_message("skipped: a sanitizer's allocator aborts when memory runs out\n");
    skip();
#endif
    /* With these, freed memory stays in the heap and can be allocated again. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    plot expected;
    assert_ok(draw_every_shape(&expected));
    size_t bytes = sizeof *expected.canvas.data * expected.canvas.width * expected.canvas.height;
    int failures = 0;
    relief_status status = RELIEF_NO_MEMORY;
    for (size_t free_bytes = 1024; status != RELIEF_OK; free_bytes += 16 << 10) {
        assert_true(free_bytes < 4 * bytes);
        plot p;
        status = draw_within(free_bytes, &p);
        if (status == RELIEF_OK) {
            assert_true(memcmp(p.canvas.data, expected.canvas.data, bytes) == 0);
        } else {
            assert_int_equal(status, RELIEF_NO_MEMORY);
            failures++;
        }
        relief_plot_free(&p);
    }
    assert_true(failures > 100);
    relief_plot_free(&expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_lethal_cell_shows_however_many_cells_share_its_pixel),
        cmocka_unit_test(shapes_from_far_outside_are_placed_exactly_and_clipped_to_the_axes),
        cmocka_unit_test(a_path_has_gaps_where_it_is_outside_or_not_finite),
        cmocka_unit_test(circles_too_large_for_cairo_keep_their_edges),
        cmocka_unit_test(text_is_utf8_and_bad_bytes_show_as_the_replacement_character),
        cmocka_unit_test(a_very_long_title_does_not_make_a_huge_picture),
        cmocka_unit_test(too_little_memory_gives_an_error_or_the_whole_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
