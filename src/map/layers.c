/* The names of the layers, and of the values of the reason layer. */
#include "map/layers.h"

#define CELL_ROW(constant, name, kind, version, ...) {"cell." name, kind, version, constant, "", ""},
static const layer_row cell_layers[] = {CELL_LAYERS(CELL_ROW)};

#define EXPORTED_ROW(source, name, kind, version, number, unit, help) {name, kind, version, number, unit, help},
static const layer_row exported_layers[] = {EXPORTED_LAYERS(EXPORTED_ROW)};

_Static_assert(LENGTH(exported_layers) == EXPORTED_LAYER_COUNT, "each exported layer needs one number and one row");
_Static_assert(RELIEF_LAYER_COUNT <= 32, "a tile has one bit for each public layer");

const layer_row *relief_cell_layers(void) { return cell_layers; }
const layer_row *relief_exported_layers(void) { return exported_layers; }

relief_layer_info relief_layer_describe(relief_layer layer) {
    if ((unsigned)layer >= RELIEF_LAYER_COUNT) return (relief_layer_info){0};
    const layer_row *row = exported_layers;
    while (row->number != (int)layer)
        row++;
    return (relief_layer_info){row->name, row->unit, row->help, exported_bytes(layer)};
}

relief_label relief_reason_label(relief_reason reason) {
    static const relief_label labels[RELIEF_REASON_COUNT] = {
        {"open", "nothing slows the robot much"},
        {"slope", "the ground is steep"},
        {"step", "the ground has an edge, or something stands beside the cell"},
        {"roughness", "the ground is uneven"},
        {"obstacle", "something stands in the cell"},
        {"overhang", "something hangs lower than the robot's height"},
        {"drop", "rays have passed too far under the ground nearby"},
        {"class", "the rig gives the cell's class this cost"},
        {"growth", "grass or other soft growth stands in the cell"},
        {"stairs", "the cell lies on a regular flight of stairs"},
    };
    return (unsigned)reason < RELIEF_REASON_COUNT ? labels[reason]
                                                  : (relief_label){"unknown", "the cell has not been seen"};
}
