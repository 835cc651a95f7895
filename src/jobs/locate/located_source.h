/* A recording whose frames get their poses from its own scans. */
#ifndef RELIEF_JOBS_LOCATE_LOCATED_SOURCE_H
#define RELIEF_JOBS_LOCATE_LOCATED_SOURCE_H

#include "jobs/recording/source.h"

/* Wraps a folder or a bag that has just been opened, and takes it over. Close the recording even if this fails. */
relief_status relief_locate(relief_recording **recording, const relief_recording_options *options, bool is_bag,
                            relief_error *error);

#endif
