/* All of Relief. */
#ifndef RELIEF_H
#define RELIEF_H

#include <relief/archive.h>
#include <relief/attribute_types.h>
#include <relief/attributes.h>
#include <relief/base.h>
#include <relief/control.h>
#include <relief/drive_log.h>
#include <relief/fleet.h>
#include <relief/fleet_io.h>
#include <relief/footholds.h>
#include <relief/footholds_io.h>
#include <relief/grid.h>
#include <relief/gridder.h>
#include <relief/height_scan.h>
#include <relief/io.h>
#include <relief/layer_picture.h>
#include <relief/map.h>
#include <relief/mapping.h>
#include <relief/navigate.h>
#include <relief/node.h>
#include <relief/odometry.h>
#include <relief/plan.h>
#include <relief/plan_io.h>
#include <relief/playback.h>
#include <relief/query.h>
#include <relief/returns.h>
#include <relief/rig.h>
#include <relief/rig_io.h>
#include <relief/robot.h>
#include <relief/snapshot.h>
#include <relief/survey.h>
#include <relief/track.h>
#include <relief/track_log.h>
#include <relief/view.h>

#endif
