/* Decides what the VIEWPOINT of a lidar's PCD scans means.
 * In PCL's own definition it is the sensor's pose in the frame of the points. But some exporters, such as that of
 * perception_pcl, leave the points in the sensor's frame and only note the sensor's pose in the world there. */
#ifndef RELIEF_JOBS_RECORDING_VIEWPOINT_H
#define RELIEF_JOBS_RECORDING_VIEWPOINT_H

#include "jobs/recording/folder_layout.h"

/* Replaces a sensor's VIEWPOINT_AUTO by what a few of the first `frame_count` frames show, if they agree. */
relief_status relief_detect_viewpoint(folder_index *index, size_t frame_count, int sensor, relief_error *error);

/* Decodes a frame's file. A scan with a VIEWPOINT whose meaning is still unknown is refused. */
relief_status relief_decode_listed_frame(const folder_index *index, const listed_frame *listed, decoding *decoded,
                                         relief_error *error);

#endif
