/* Saving only what has changed in a mapping. The calls for whole files are in relief/mapping.h. */
#ifndef RELIEF_JOBS_MAPPING_SAVED_STATE_H
#define RELIEF_JOBS_MAPPING_SAVED_STATE_H

#include <relief/mapping.h>

#include "formats/archive/checkpoint_writer.h"

enum { SAVED_LISTS = 4 }; /* that grow with the route */

/* How much a checkpoint has been given so far. It starts as all zeros. */
typedef struct saved_progress {
    size_t list_items[SAVED_LISTS];
} saved_progress;

/* Copies the window, the totals, and what is new in the lists and the survey. After a failure it may be called again.
 */
relief_status relief_stage_changes(relief_mapping *mapping, checkpoint_writer *writer, saved_progress *progress,
                                   relief_error *error);

#endif
