/* An archive in a file: a signature, a version, one zstd frame of named arrays, and a CRC-32.
 * docs/large-maps.md gives the layout. */
#ifndef RELIEF_FORMATS_ARCHIVE_ARCHIVE_FILE_H
#define RELIEF_FORMATS_ARCHIVE_ARCHIVE_FILE_H

#include <relief/archive.h>

/* Keeps whatever the file holds, and leaves how it went in the archive's status. */
typedef void archive_contents(relief_archive *archive, void *context);

relief_status relief_archive_save(const char *path, archive_contents *keep, void *context, relief_error *error);

/* The checksum covers the whole file, even where `keep` stops early. */
relief_status relief_archive_load(const char *path, archive_contents *keep, void *context, relief_error *error);

#endif
