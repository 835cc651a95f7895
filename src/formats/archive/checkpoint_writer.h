/* Writes a checkpoint, whose layout checkpoint_reader.h gives. Parts are first staged in memory, which is fast, and are
 * then compressed and written together. One thread at a time may use a writer. */
#ifndef RELIEF_FORMATS_ARCHIVE_CHECKPOINT_WRITER_H
#define RELIEF_FORMATS_ARCHIVE_CHECKPOINT_WRITER_H

#include "formats/archive/array_stream.h"

typedef struct checkpoint_writer checkpoint_writer;

/* Starts a hidden file that will become `path`. Call relief_checkpoint_close even if this fails.
 * Until relief_checkpoint_end_filling, staged parts are written as they come, so that they need not fit in memory. */
relief_status relief_checkpoint_create(const char *path, checkpoint_writer **writer, relief_error *error);
relief_status relief_checkpoint_end_filling(checkpoint_writer *writer, relief_error *error);

/* Copies the parts that `serialise` saves. They take the place of any staged parts that were not written. */
relief_status relief_checkpoint_stage(checkpoint_writer *writer, archive_contents *serialise, void *context,
                                      relief_error *error);

/* For `serialise`: the arrays that follow replace this part. Parts are loaded by section, and then by number. */
void relief_checkpoint_begin_part(relief_archive *archive, uint32_t section, uint32_t number);

/* Writes all the staged parts or none. The first success puts the file at `path`, and keeps an older one as
 * "`path`.previous". It may be tried again. */
relief_status relief_checkpoint_write(checkpoint_writer *writer, relief_error *error);

void relief_checkpoint_close(checkpoint_writer *writer);

#endif
