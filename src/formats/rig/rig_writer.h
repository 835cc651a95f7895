/* Writing a rig.yaml for a user to start from. */
#ifndef RELIEF_FORMATS_RIG_RIG_WRITER_H
#define RELIEF_FORMATS_RIG_RIG_WRITER_H

#include <stdio.h>

#include "formats/rig/rig_file.h"

/* The caller sets the C locale, and checks the file for failed writes. */
void relief_write_starting_rig(FILE *file, const rig_file *rig);

#endif
