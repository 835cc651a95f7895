/* The list of attributes, as part of a saved rig. */
#ifndef RELIEF_JOBS_MAPPING_SAVED_ATTRIBUTES_H
#define RELIEF_JOBS_MAPPING_SAVED_ATTRIBUTES_H

#include <relief/archive.h>

void relief_serialise_attributes(relief_archive *archive, relief_attribute_config *config);

/* Adds to `config` the saved attributes that it lacks, with their classes. So resuming loses no layer and no cost. */
relief_status relief_keep_saved_attributes(const relief_attribute_config *saved, relief_attribute_config *config,
                                           relief_error *error);

#endif
