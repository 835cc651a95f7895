/* Footholds from settings files, and into GeoJSON. These calls are in librelief-io. */
#ifndef RELIEF_FOOTHOLDS_IO_H
#define RELIEF_FOOTHOLDS_IO_H

#include <relief/footholds.h>
#include <relief/io.h>

/* Applies to `config` what is set under `footholds`: first by the recording's own rig.yaml, and then by the options.
 * `recording` is the path of any input of relief map, or NULL. */
RELIEF_API relief_status relief_read_footholds_config(const char *recording, const relief_recording_options *options,
                                                      relief_footholds_config *config, relief_error *error);

/* Writes the footholds of all that has been mapped, in the coordinates of the mapping's GeoTIFFs. The map is searched
 * in squares of 1,024 cells, and a region ends at their borders. The file appears only once it is whole. */
RELIEF_API relief_status relief_mapping_write_footholds(relief_mapping *mapping, const relief_footholds_config *config,
                                                        const char *path, relief_error *error);

#endif
