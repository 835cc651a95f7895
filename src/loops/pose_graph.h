/* A pose graph in six degrees of freedom: the poses that best agree with measurements between pairs of them. */
#ifndef RELIEF_LOOPS_POSE_GRAPH_H
#define RELIEF_LOOPS_POSE_GRAPH_H

#include "base/error.h"
#include "base/rotation.h"

typedef struct graph_edge {
    size_t from, to;
    relief_pose measured;  /* the pose of `to` in the frame of `from` */
    double position_sigma; /* metres, along each axis */
    double angle_sigma;    /* radians, about each axis */
    bool may_be_false;     /* it is a loop, and not a step of the odometry */
    bool is_height_only;   /* it says nothing of x, y and the heading */
    bool is_rejected;      /* a result: it may be false, and the other edges contradict it */
} graph_edge;

typedef struct pose_graph {
    relief_pose *poses; /* the first guess, and then the result. The first pose stays, but for its tilt by `ups` */
    size_t pose_count;
    graph_edge *edges; /* those that cannot be false must connect all poses */
    size_t edge_count;
    const vector *ups; /* for each pose, against gravity in its own frame; NULL if that was not measured */
    double tilt_sigma; /* radians by which those may be off */
} pose_graph;

relief_status relief_pose_graph_solve(pose_graph *graph, relief_error *error);

#endif
