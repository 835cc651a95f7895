/* The pose graph, against closed forms. */
#include "support.h"

#include "base/pose.h"
#include "loops/pose_graph.h"
#include "poses/pose_history.h"

enum { POSES = 60 };

static relief_pose pose_of(vector position, vector turn) {
    relief_pose pose = {0};
    store_vector(position, pose.position);
    store_rotation(rotation_exp(turn), pose.orientation);
    return pose;
}

static graph_edge edge_between(const relief_pose *poses, size_t from, size_t to, bool may_be_false) {
    relief_pose back = relief_pose_invert(&poses[from]);
    return (graph_edge){from, to, relief_pose_compose(&back, &poses[to]), 0.05, 0.002, .may_be_false = may_be_false};
}

/* A winding ring on a hillside, far from the origin. The guesses drift in all six degrees of freedom. */
static void make_ring(relief_pose *truth, relief_pose *guesses, graph_edge *edges) {
    relief_pose drift = pose_of(vector_of(0.1, -0.05, 0.08), vector_of(0.004, -0.006, 0.01));
    for (size_t i = 0; i < POSES; i++) {
        double angle = 2 * PI * (double)i / POSES;
        truth[i] = pose_of(vector_of(5e5 + 40 * cos(angle), 54e5 + 40 * sin(angle), 3 * sin(2 * angle)),
                           vector_of(0.2 * sin(3 * angle), 0.1, angle));
        guesses[i] = truth[i];
        if (!i) continue;
        edges[i - 1] = edge_between(truth, i - 1, i, false);
        relief_pose reached = relief_pose_compose(&guesses[i - 1], &edges[i - 1].measured);
        guesses[i] = relief_pose_compose(&reached, &drift);
    }
}

static void assert_same_poses(const relief_pose *poses, const relief_pose *truth) {
    for (size_t i = 0; i < POSES; i++) {
        assert_near(metres_between(&poses[i], &truth[i]), 0, 1e-4);
        assert_near(angle_between(&poses[i], &truth[i]), 0, 1e-5);
    }
}

/* Springs in a row: each of the ten takes a tenth of the gap. */
TEST(a_gap_is_shared_equally_among_equal_edges) {
    relief_pose poses[10];
    graph_edge edges[10];
    for (size_t i = 0; i < 10; i++)
        poses[i] = pose_of(vector_of(4 * (double)i, 0, 0), vector_of(0, 0, 0));
    for (size_t i = 0; i < 9; i++)
        edges[i] = edge_between(poses, i, i + 1, false);
    edges[9] = edge_between(poses, 0, 9, false);
    edges[9].measured.position[0] -= 1;
    assert_ok(relief_pose_graph_solve(&(pose_graph){poses, 10, edges, 10, NULL, 0}, &error));
    for (int i = 0; i < 10; i++)
        assert_near(poses[i].position[0], 3.9 * i, 1e-6);
}

TEST(exact_edges_give_the_true_poses_and_a_false_loop_is_rejected) {
    relief_pose truth[POSES];
    relief_pose poses[POSES];
    graph_edge edges[POSES + 4];
    make_ring(truth, poses, edges);
    assert_true(metres_between(&poses[POSES - 1], &truth[POSES - 1]) > 10);
    for (size_t i = 0; i < 5; i++)
        edges[POSES - 1 + i] = edge_between(truth, i, POSES - 5 + i, true);
    edges[POSES + 1].measured.position[1] += 3;
    assert_ok(relief_pose_graph_solve(&(pose_graph){poses, POSES, edges, POSES + 4, NULL, 0}, &error));
    assert_same_poses(poses, truth);
    for (size_t i = 0; i < POSES + 4; i++)
        assert_int_equal(edges[i].is_rejected, i == POSES + 1);
}

TEST(gravity_levels_the_whole_route) {
    relief_pose truth[POSES];
    relief_pose poses[POSES];
    graph_edge edges[POSES - 1];
    vector ups[POSES];
    make_ring(truth, poses, edges);
    store_rotation(composed(rotation_exp(vector_of(0.05, 0, 0)), rotation_from(truth->orientation)),
                   poses->orientation);
    for (size_t i = 0; i < POSES; i++)
        ups[i] = rotated(inverse_of(rotation_from(truth[i].orientation)), unit_axis(2));
    assert_ok(relief_pose_graph_solve(&(pose_graph){poses, POSES, edges, POSES - 1, ups, DEGREE}, &error));
    for (size_t i = 0; i < POSES; i++)
        assert_near(poses[i].position[2], truth[i].position[2], 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gap_is_shared_equally_among_equal_edges),
        cmocka_unit_test(exact_edges_give_the_true_poses_and_a_false_loop_is_rejected),
        cmocka_unit_test(gravity_levels_the_whole_route),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
