/* Updates the node's autosave in the pauses between frames. */
#include "jobs/node/saving.h"

/* Seconds between two updates. A crash loses this much, and the time that the disk takes to write one. */
#define SAVE_PERIOD 5.0

/* Seconds after an update that failed. */
#define RETRY_PERIOD 1.0

/* Seconds without a frame, after which an update no longer waits for the pause that follows one. */
#define IDLE_TIME 0.5

void relief_node_autosave(relief_node *node, const char *path) { node->autosave_path = path; }

relief_status relief_node_start_saving(relief_node *node, relief_error *error) {
    if (!node->autosave_path) return RELIEF_OK;
    return relief_autosave_create(node->mapping, node->autosave_path, &node->autosave, error);
}

/* A run that has mapped nothing must not replace an older state. */
static bool has_news(const relief_node *node) { return node->autosave && node->used_at > 0; }

void relief_node_save_if_due(relief_node *node, double now) {
    bool is_pause = node->mapped_at == now || now - node->mapped_at > IDLE_TIME;
    if (!has_news(node) || now < node->next_save_at || !is_pause) return;
    if (node->saved_state && *node->rig_problem.message) {
        relief_error_set(&node->save_problem, "these frames would spoil the state that was resumed");
        return;
    }
    bool is_saved = relief_autosave_update(node->autosave, &node->save_problem) == RELIEF_OK;
    if (is_saved) *node->save_problem.message = '\0';
    node->next_save_at = now + (is_saved ? SAVE_PERIOD : RETRY_PERIOD);
}

relief_status relief_node_end_autosave(relief_node *node, relief_error *error) {
    relief_status status = has_news(node) ? relief_autosave_flush(node->autosave, error) : RELIEF_OK;
    relief_autosave_destroy(node->autosave);
    node->autosave = NULL;
    return status;
}
