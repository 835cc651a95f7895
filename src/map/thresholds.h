/* The model's thresholds: every number by which the mapper decides something, with its unit and its reason. */
#ifndef RELIEF_MAP_THRESHOLDS_H
#define RELIEF_MAP_THRESHOLDS_H

/* ---- Poses and the window ---- */

/* ---- Reducing a frame ---- */

/* ---- Aligning a frame with the map ---- */

/* ---- The ground ---- */

/* Cells. With fewer, one outlier would decide a tile's mean height. */
#define MIN_GROUND_CELLS 4

/* ---- Occupancy ---- */

/* ---- Smoothing and filling ---- */

/* ---- Revisits ---- */

#endif
