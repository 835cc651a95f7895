/* Reading a recording on a thread of its own. */
#ifndef RELIEF_JOBS_RECORDING_READ_AHEAD_H
#define RELIEF_JOBS_RECORDING_READ_AHEAD_H

#include "jobs/recording/source.h"

/* Wraps a recording in one that reads it ahead. Close `*recording` even if this fails. */
relief_status relief_read_ahead(relief_recording **recording, relief_error *error);

#endif
