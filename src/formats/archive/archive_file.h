/* Saves and loads an archive as a file: a signature, a version, one zstd frame of named arrays, and a CRC-32.
 * docs/large-maps.md gives the layout. */
#ifndef RELIEF_FORMATS_ARCHIVE_ARCHIVE_FILE_H
#define RELIEF_FORMATS_ARCHIVE_ARCHIVE_FILE_H

#include "formats/archive/array_stream.h"

relief_status relief_archive_save(const char *path, archive_contents *serialise, void *context, relief_error *error);

/* The checksum of the whole file is checked, even if `serialise` stops early. */
relief_status relief_archive_load(const char *path, archive_contents *serialise, void *context, relief_error *error);

#endif
