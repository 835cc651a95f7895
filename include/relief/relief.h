/* All of Relief. */
#ifndef RELIEF_H
#define RELIEF_H

#include <relief/base.h>
#include <relief/io.h>
#include <relief/map.h>
#include <relief/node.h>
#include <relief/rig.h>
#include <relief/survey.h>

#endif
