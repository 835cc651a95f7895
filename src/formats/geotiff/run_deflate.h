/* A zlib stream (RFC 1950 and 1951) for measured floats. Their low bits are noise, so a search for matches saves about
 * a fifth of them, and takes longer than making the map. This packs only runs of one value, such as unknown ground. */
#ifndef RELIEF_FORMATS_GEOTIFF_RUN_DEFLATE_H
#define RELIEF_FORMATS_GEOTIFF_RUN_DEFLATE_H

#include <stddef.h>
#include <stdint.h>

/* `out` needs room for the words' bytes, a thousandth of them more, and 16 bytes. Returns the size of the stream. */
size_t relief_deflate_runs(const uint32_t *words, size_t count, uint8_t *out);

#endif
