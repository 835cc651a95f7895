#include "jobs/node/live_view.h"

void relief_node_show(relief_node *node, relief_view *view) { node->view = view; }

static void add_problem(relief_error *problems, const char *heading, const relief_error *problem) {
    if (*problem->message)
        relief_error_append(problems, "%s%s: %s", *problems->message ? "\n" : "", heading, problem->message);
}

void relief_node_update_view(relief_node *node) {
    if (!node->view) return;
    relief_error problems = {0};
    add_problem(&problems, "No map", &node->problem);
    add_problem(&problems, "Wrong map", &node->rig_problem);
    add_problem(&problems, "Not saved", &node->save_problem);
    relief_view_status status = {.state = *node->problem.message ? "not mapping" : "mapping",
                                 .problem = problems.message};
    if (node->driving) {
        status.state = relief_navigator_state_name(node->driving->navigation.state);
        status.reason = node->driving->navigation.reason;
        status.path = node->driving->path.data;
        status.path_length = node->driving->path.size / sizeof *status.path;
    }
    relief_view_update(node->view, node->mapping, &status);
}
