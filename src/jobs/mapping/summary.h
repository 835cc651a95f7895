/* Writing a mapping's summary.json. */
#ifndef RELIEF_JOBS_MAPPING_SUMMARY_H
#define RELIEF_JOBS_MAPPING_SUMMARY_H

#include <stdio.h>

#include "jobs/mapping/mapping.h"

/* The caller checks the file for failed writes. */
relief_status relief_write_summary(FILE *file, const relief_mapping *mapping, relief_error *error);

#endif
