/* Footholds on grids whose truth is known exactly. */
#include "footholds/polygon_checks.h"
#include "map/kernels/attributes/record.h"

enum { WIDTH = 48, HEIGHT = 40, CELLS = WIDTH * HEIGHT };

/* A power of two, so that the checks of the polygons are exact, at UTM coordinates too. */
#define CELL 0.0625
static const double origin[2] = {500000, 5400000};

static struct {
    float elevation[CELLS], variance[CELLS];
    uint8_t filled[CELLS], reason[CELLS], cost[CELLS];
} layers;

static relief_footholds *finder;

static void make_floor(void) {
    memset(&layers, 0, sizeof layers);
    for (int cell = 0; cell < CELLS; cell++)
        layers.variance[cell] = 1e-6f;
}

static relief_grid grid_of(const void *values) {
    return (relief_grid){values, WIDTH, HEIGHT, CELL, {origin[0], origin[1]}};
}

static relief_map_view whole_view(void) {
    relief_map_view view = {0};
    view.layers[RELIEF_LAYER_ELEVATION] = grid_of(layers.elevation);
    view.layers[RELIEF_LAYER_VARIANCE] = grid_of(layers.variance);
    view.layers[RELIEF_LAYER_FILLED] = grid_of(layers.filled);
    view.layers[RELIEF_LAYER_REASON] = grid_of(layers.reason);
    view.layers[RELIEF_LAYER_COST] = grid_of(layers.cost);
    return view;
}

static relief_foothold_set search(relief_footholds_config config) {
    relief_footholds_destroy(finder);
    assert_ok(relief_footholds_create(&config, &finder, &error));
    relief_map_view view = whole_view();
    relief_foothold_set found;
    assert_ok(relief_footholds_find_in_view(finder, &view, &found, &error));
    return found;
}

static double east_of(int cell) { return origin[0] + (cell % WIDTH + 0.5) * CELL; }

static double north_of(int cell) {
    int row = cell / WIDTH;
    return origin[1] + (row + 0.5) * CELL;
}

static int cell_under(double x, double y) {
    int column = (int)floor((x - origin[0]) / CELL);
    int row = (int)floor((y - origin[1]) / CELL);
    assert_true(column >= 0 && column < WIDTH && row >= 0 && row < HEIGHT);
    return row * WIDTH + column;
}

static void make_ramp(double slope_deg, double yaw) {
    make_floor();
    for (int cell = 0; cell < CELLS; cell++) {
        double along = (east_of(cell) - origin[0]) * cos(yaw) + (north_of(cell) - origin[1]) * sin(yaw);
        layers.elevation[cell] = (float)(300 + tan(slope_deg * DEGREE) * along);
    }
}

TEST(a_ramp_is_one_region_with_its_normal) {
    const double slopes[] = {0, 1, 4, 12, 29};
    for (int i = 0; i < LENGTH(slopes); i++) {
        make_ramp(slopes[i], i);
        relief_foothold_set found = search(relief_footholds_default_config());
        assert_int_equal(found.count, 1);
        assert_near(found.regions->area, CELLS * CELL * CELL, 1e-9);
        assert_near(found.regions->normal[0], -sin(slopes[i] * DEGREE) * cos(i), 1e-5);
        assert_near(found.regions->normal[1], -sin(slopes[i] * DEGREE) * sin(i), 1e-5);
        assert_near(height_on(found.regions, origin[0], origin[1]), 300, 1e-4);
        assert_near(found.regions->roughness, 0, 1e-4);
        assert_int_equal(found.regions->outline.rings->count, 4);
    }
    make_ramp(31, 1);
    assert_int_equal(search(relief_footholds_default_config()).count, 0);
}

/* The surface may end anywhere in the cells around a hole, and in those along the grid's edge. */
TEST(an_inset_keeps_the_margin_from_where_the_surface_may_end) {
    make_floor();
    layers.elevation[20 * WIDTH + 20] = NAN;
    relief_footholds_config config = relief_footholds_default_config();
    for (int i = 0; i < 6; i++) {
        config.margin = 0.03125f * (float)i + 0.01f * (float)(i % 2);
        const relief_foothold *floor = search(config).regions;
        assert_int_equal(floor->outline.ring_count, 2);
        assert_near(ring_area(floor->outline.rings + 1), -CELL * CELL, 1e-4);
        assert_int_equal(floor->inset_count, 1);
        assert_int_equal(floor->insets->ring_count, 2);
        double lost = 2 * (CELL + config.margin);
        assert_near(ring_area(floor->insets->rings), (WIDTH * CELL - lost) * (HEIGHT * CELL - lost), 2e-3);
        assert_near(ring_area(floor->insets->rings + 1), -(CELL + lost) * (CELL + lost), 1e-3);
    }
}

TEST(only_the_lethal_cells_that_stop_wheels_alone_carry_a_foot) {
    const int cell = 20 * WIDTH + 20;
    for (int reason = RELIEF_REASON_SLOPE; reason < RELIEF_REASON_COUNT; reason++) {
        make_floor();
        layers.cost[cell] = RELIEF_COST_LETHAL;
        layers.reason[cell] = (uint8_t)reason;
        const relief_foothold *floor = search(relief_footholds_default_config()).regions;
        assert_int_equal(is_in_polygon(&floor->outline, east_of(cell), north_of(cell)),
                         reason <= RELIEF_REASON_ROUGHNESS);
    }
}

TEST(a_lethal_class_bars_a_foot_where_a_step_is_lethal_already) {
    const int cell = 20 * WIDTH + 20;
    make_floor();
    layers.cost[cell] = RELIEF_COST_LETHAL;
    layers.reason[cell] = RELIEF_REASON_STEP;
    raise_cost(RELIEF_COST_LETHAL, &layers.cost[cell], &layers.reason[cell]);
    const relief_foothold *floor = search(relief_footholds_default_config()).regions;
    assert_false(is_in_polygon(&floor->outline, east_of(cell), north_of(cell)));
}

TEST(heights_that_were_not_measured_need_the_users_trust) {
    const int cell = 20 * WIDTH + 20;
    relief_footholds_config config = relief_footholds_default_config();
    for (int source = RELIEF_HEIGHT_FILLED; source <= RELIEF_HEIGHT_ASSUMED; source++)
        for (int trust = RELIEF_TRUST_MEASURED; trust <= RELIEF_TRUST_ASSUMED; trust++) {
            make_floor();
            layers.filled[cell] = (uint8_t)source;
            config.trust = trust;
            assert_int_equal(is_in_insets(search(config).regions, east_of(cell), north_of(cell)), trust >= source);
        }
}

/* Blocks at several heights on curved ground, with unknown cells strewn over them. */
static void make_rubble(unsigned *seed) {
    make_floor();
    double curve = random_between(seed, 0, 0.3);
    double holes = random_between(seed, 0, 0.5) * random_between(seed, 0, 0.5);
    for (int cell = 0; cell < CELLS; cell++)
        layers.elevation[cell] = (float)(curve * sin(2 * east_of(cell)) * sin(north_of(cell)));
    for (int block = 0; block < 8; block++) {
        int middle = rand_r(seed) % CELLS;
        double radius = random_between(seed, 0.1, 0.8);
        float top = (float)random_between(seed, -0.3, 0.3);
        for (int cell = 0; cell < CELLS; cell++)
            if (hypot(east_of(cell) - east_of(middle), north_of(cell) - north_of(middle)) < radius)
                layers.elevation[cell] = top;
    }
    for (int cell = 0; cell < CELLS; cell++)
        layers.elevation[cell] += random_between(seed, 0, 1) < holes ? NAN : (float)random_between(seed, -3e-3, 3e-3);
}

/* Returns whether the point is in an inset. */
static bool check_point(const relief_foothold_set *found, const relief_footholds_config *config, double x, double y) {
    int outlines = 0;
    bool is_in_inset = false;
    for (const relief_foothold *region = found->regions; region < found->regions + found->count; region++) {
        bool is_outlined = is_in_polygon(&region->outline, x, y);
        bool is_inset = is_in_insets(region, x, y);
        outlines += is_outlined;
        is_in_inset |= is_inset;
        for (int k = 0; k < (is_inset ? 9 : is_outlined); k++) {
            double reach = k ? config->margin : 0;
            int cell = cell_under(x + reach * cos(k * PI / 4), y + reach * sin(k * PI / 4));
            assert_near(layers.elevation[cell], height_on(region, east_of(cell), north_of(cell)),
                        config->tolerance + 1e-6);
        }
    }
    assert_in_range(outlines, 0, 1);
    return is_in_inset;
}

TEST(polygons_are_valid_and_lie_on_their_planes_on_any_ground) {
    unsigned seed = 1;
    int in_insets = 0;
    for (int round = 0; round < 60; round++) {
        make_rubble(&seed);
        relief_footholds_config config = relief_footholds_default_config();
        config.margin = (float)random_between(&seed, 0, 0.08);
        relief_foothold_set found = search(config);
        for (const relief_foothold *region = found.regions; region < found.regions + found.count; region++) {
            check_valid(&region->outline);
            assert_between(polygon_area(&region->outline), 0.4 * region->area, region->area);
            for (size_t i = 0; i < region->inset_count; i++)
                check_valid(&region->insets[i]);
        }
        for (int i = 0; i < 1000; i++)
            in_insets += check_point(&found, &config, origin[0] + random_between(&seed, 0, WIDTH * CELL),
                                     origin[1] + random_between(&seed, 0, HEIGHT * CELL));
    }
    assert_in_range(in_insets, 5000, 60000);
}

TEST(a_second_search_takes_no_more_memory) {
    unsigned seed = 2;
    make_rubble(&seed);
    relief_foothold_set found = search(relief_footholds_default_config());
    size_t count = found.count;
    size_t bytes = relief_footholds_memory(finder);
    relief_map_view view = whole_view();
    assert_ok(relief_footholds_find_in_view(finder, &view, &found, &error));
    assert_int_equal(found.count, count);
    assert_int_equal(relief_footholds_memory(finder), bytes);
}

TEST(bad_input_is_refused) {
    make_floor();
    relief_footholds_config config = relief_footholds_default_config();
    relief_foothold_set found = search(config);
    relief_map_view view = whole_view();
    view.layers[RELIEF_LAYER_VARIANCE].values = NULL;
    assert_refused(relief_footholds_find_in_view(finder, &view, &found, &error), "need the layer variance");
    assert_int_equal(found.count, 0);
    view = whole_view();
    view.layers[RELIEF_LAYER_COST].width--;
    assert_refused(relief_footholds_find_in_view(finder, &view, &found, &error), "differs in size");
    relief_footholds *other;
    config.margin = NAN;
    assert_refused(relief_footholds_create(&config, &other, &error), "margin");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ramp_is_one_region_with_its_normal),
        cmocka_unit_test(an_inset_keeps_the_margin_from_where_the_surface_may_end),
        cmocka_unit_test(only_the_lethal_cells_that_stop_wheels_alone_carry_a_foot),
        cmocka_unit_test(a_lethal_class_bars_a_foot_where_a_step_is_lethal_already),
        cmocka_unit_test(heights_that_were_not_measured_need_the_users_trust),
        cmocka_unit_test(polygons_are_valid_and_lie_on_their_planes_on_any_ground),
        cmocka_unit_test(a_second_search_takes_no_more_memory),
        cmocka_unit_test(bad_input_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    relief_footholds_destroy(finder);
    return failures;
}
