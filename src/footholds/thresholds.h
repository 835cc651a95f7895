/* Every number by which planar regions are found and outlined, with its unit and its reason. */
#ifndef RELIEF_FOOTHOLDS_THRESHOLDS_H
#define RELIEF_FOOTHOLDS_THRESHOLDS_H

/* ---- Regions ---- */

/* Cells. Any three lie in a plane, and a few more do by chance. */
#define MIN_REGION_CELLS 6

/* Cells that must show that a region is a surface, and no wall's side. One or two may do so by chance. */
#define MIN_WITNESSES 3

/* Metres. Range noise smears the side of a wall over less than this, and no stair's tread is as narrow. */
#define MIN_TREAD_WIDTH 0.12

/* Metres. No ground lies higher, so such a value is a mark for missing data. */
#define MAX_HEIGHT 1e6f

/* A share of the tolerance. A region starts only from cells whose sigma, and whose misfit, is this small. A cell that
 * holds a riser has a height between two treads, and gives itself away by its sigma. */
#define SEED_SHARE 0.25f

/* Metres. No cell counts as surer than this in a fit, so that a few near ones do not tilt a whole region. */
#define MIN_SIGMA 0.001f

/* When a region is flooded again, one in this many of its cells are spent as seeds. That bounds the repeated work. */
#define MAX_REGROWTH 4

/* ---- Polygons ---- */

/* Vertices lie on a lattice this many times finer than the cells, so that all tests on them are exact. */
#define SUBCELLS 256

/* Square cells. A straight edge that runs aslant the grid has teeth, and those up to this size are cut off. */
#define MAX_TOOTH_AREA 2

/* Cells by which all cuts together may move an edge inwards. No tooth of a straight edge is deeper. */
#define MAX_TOOTH_DEPTH 1

/* Cells along x or y that one cut may span. It bounds the time that a cut's check takes. */
#define MAX_CUT_LENGTH 32

#endif
