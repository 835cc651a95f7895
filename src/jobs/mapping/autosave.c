/* Saves a mapping as it goes. The mapping's thread copies what has changed, and a second thread compresses and writes
 * the copy. The two take turns with the checkpoint, so they need no lock. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "jobs/mapping/mapping.h"
#include "jobs/mapping/saved_state.h"

struct relief_autosave {
    relief_mapping *mapping;
    checkpoint_writer *writer;
    saved_progress progress;
    uint64_t staged_frames; /* that the mapping had when it was last copied */

    pthread_t thread;
    bool has_thread;
    atomic_bool is_writing;

    /* The result of the last write. After a failure the copy is kept, and no newer one is made until it is written. So
     * a full disk does not fill the memory too. */
    relief_status write_status;
    relief_error write_error;
};

static relief_status fill_checkpoint(relief_autosave *autosave, const char *path, relief_error *error) {
    TRY(relief_checkpoint_create(path, &autosave->writer, error));
    TRY(relief_stage_changes(autosave->mapping, autosave->writer, &autosave->progress, error));
    return relief_checkpoint_end_filling(autosave->writer, error);
}

relief_status relief_autosave_create(relief_mapping *mapping, const char *path, relief_autosave **created,
                                     relief_error *error) {
    *created = NULL;
    if (mapping->is_cloud) return REFUSE(error, "the map of a whole cloud cannot be saved to be resumed");
    if (mapping->had_autosave) return REFUSE(error, "a mapping can have only one autosave");
    relief_autosave *autosave = calloc(1, sizeof *autosave);
    if (!autosave) return OUT_OF_MEMORY(error);
    mapping->had_autosave = true;
    autosave->mapping = mapping;
    autosave->staged_frames = mapping->totals.frames;
    relief_status status = fill_checkpoint(autosave, path, error);
    if (status == RELIEF_OK)
        *created = autosave;
    else
        relief_autosave_destroy(autosave);
    return status;
}

static void *write_staged(void *context) {
    relief_autosave *autosave = context;
    autosave->write_status = relief_checkpoint_write(autosave->writer, &autosave->write_error);
    autosave->is_writing = false;
    return NULL;
}

/* The thread starts with all signals blocked, so that they go to the program's own threads. */
static void start_writing(relief_autosave *autosave) {
    sigset_t all_signals;
    sigset_t previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask);
    autosave->is_writing = true;
    autosave->has_thread = pthread_create(&autosave->thread, NULL, write_staged, autosave) == 0;
    pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
    if (autosave->has_thread) return;
    autosave->is_writing = false;
    autosave->write_status = FAIL(&autosave->write_error, RELIEF_NO_MEMORY, "cannot start a thread to save the map");
}

static relief_status await_writing(relief_autosave *autosave, relief_error *error) {
    if (autosave->has_thread) pthread_join(autosave->thread, NULL);
    autosave->has_thread = false;
    if (autosave->write_status == RELIEF_OK) return RELIEF_OK;
    return FAIL(error, autosave->write_status, "%s", autosave->write_error.message);
}

relief_status relief_autosave_update(relief_autosave *autosave, relief_error *error) {
    if (autosave->is_writing) return FAIL(error, RELIEF_WRITE_FAILED, "the disk is still busy with the last update");
    relief_status last_write = await_writing(autosave, error);
    if (last_write == RELIEF_OK) {
        if (autosave->staged_frames == autosave->mapping->totals.frames) return RELIEF_OK;
        TRY(relief_mapping_check(autosave->mapping, error));
        TRY(relief_stage_changes(autosave->mapping, autosave->writer, &autosave->progress, error));
        autosave->staged_frames = autosave->mapping->totals.frames;
    }
    start_writing(autosave);
    return last_write;
}

relief_status relief_autosave_flush(relief_autosave *autosave, relief_error *error) {
    if (await_writing(autosave, NULL) != RELIEF_OK) {
        start_writing(autosave);
        TRY(await_writing(autosave, error));
    }
    TRY(relief_autosave_update(autosave, error));
    return await_writing(autosave, error);
}

void relief_autosave_destroy(relief_autosave *autosave) {
    if (!autosave) return;
    await_writing(autosave, NULL);
    relief_checkpoint_close(autosave->writer);
    free(autosave);
}
