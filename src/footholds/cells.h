/* The cells that a search works on. They have a border of one unusable cell, so that neighbours need no test. */
#ifndef RELIEF_FOOTHOLDS_CELLS_H
#define RELIEF_FOOTHOLDS_CELLS_H

#include <relief/footholds.h>

#include "base/buffer.h"

/* Regions are labelled from 1 up. */
enum { NO_REGION = 0 };

/* A cell's column and row, border included. */
typedef struct cell_place {
    uint16_t x, y;
} cell_place;

/* What a cell is good for. Each includes those before it. */
typedef enum cell_use {
    CELL_UNUSABLE,
    CELL_GUESSED, /* Its height comes from the cells around. It may join a region, but no inset. */
    CELL_MEMBER,  /* It may join both. */
    CELL_SURE,    /* Its height is well known, so it holds one surface only. */
    CELL_SEED     /* It has not yet failed to start a region. */
} cell_use;

typedef struct foothold_cells {
    int width, height; /* border included */
    double resolution; /* metres a cell */
    double origin[2];  /* metres: the lowest corner of the border's first cell */
    float *elevation;  /* metres; NaN where it is unknown */
    float *weight;     /* 1 / square metres */
    int32_t *label;
    cell_place *queue; /* the cells of the region that is growing */
    uint8_t *use;      /* a cell_use */
    buffer memory;
} foothold_cells;

static inline int cell_at(const foothold_cells *cells, cell_place place) { return place.y * cells->width + place.x; }

/* Takes the view's layers. No cell has a region afterwards. */
relief_status relief_foothold_cells_load(foothold_cells *cells, const relief_map_view *view,
                                         const relief_footholds_config *config, relief_error *error);

#endif
