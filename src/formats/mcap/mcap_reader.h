/* MCAP as a format of bags. */
#ifndef RELIEF_FORMATS_MCAP_MCAP_READER_H
#define RELIEF_FORMATS_MCAP_MCAP_READER_H

#include "formats/bag/bag_file.h"

extern const bag_format relief_mcap_format;

#endif
