/* What a cell remembers of one attribute, and how two such records become one. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_RECORD_H
#define RELIEF_KERNELS_ATTRIBUTES_RECORD_H

#include <relief/map.h>

#include "base/portable.h"

enum {
    MAX_WEIGHT = 255,      /* Older values lose weight beyond this, so that a layer follows a change. */
    MAX_FRAME_WEIGHT = 64, /* The points of one frame share their errors, so more of them add no weight. */
    BORROWED = 256,        /* As a weight: the value comes from the cells around, and gives way to any other. */
    COLOUR_PARTS = 256,    /* A mean colour is kept to this many parts of a level. */
    IGNORED_CLASS = 255    /* In a table of the classes' costs. */
};

/* All zeros is empty. `parts` holds a number's mean as a float, a colour's red, green and blue, or the two leading
 * classes and then their votes, a byte each. Any bits are safe to use, since a saved state may hold any. */
typedef struct attribute_record {
    uint16_t parts[3];
    uint16_t weight; /* How many values it stands for. */
} attribute_record;

/* What stands in a cell has a record of its own, so that a passer-by cannot outvote the ground. */
typedef enum attribute_level { ON_GROUND, ON_THING, ATTRIBUTE_LEVELS } attribute_level;

/* ---- Numbers ---- */

PORTABLE attribute_record number_record(float mean, int weight) {
    uint32_t bits = float_bits(mean);
    attribute_record record = {{(uint16_t)bits, (uint16_t)(bits >> 16), 0}, (uint16_t)weight};
    return record;
}

PORTABLE float number_of(attribute_record record) {
    return float_from_bits(record.parts[0] | (uint32_t)record.parts[1] << 16);
}

PORTABLE attribute_record merged_numbers(attribute_record older, attribute_record newer) {
    int weight = older.weight + newer.weight;
    double sum = (double)number_of(older) * older.weight + (double)number_of(newer) * newer.weight;
    return fabs(sum) < INFINITY ? number_record((float)(sum / weight), weight) : newer;
}

/* ---- Colours. As a word, a colour has red in its lowest byte, like a relief_colour. ---- */

PORTABLE uint32_t colour_of(attribute_record record) {
    uint32_t colour = 0xFF000000u;
    UNROLLED for (int k = 0; k < 3; k++) {
        colour |= min_uint32((record.parts[k] + COLOUR_PARTS / 2u) / COLOUR_PARTS, UINT8_MAX) << 8 * k;
    }
    return colour;
}

PORTABLE attribute_record merged_colours(attribute_record older, attribute_record newer) {
    attribute_record both = {{0, 0, 0}, (uint16_t)(older.weight + newer.weight)};
    float share = (float)newer.weight / (float)both.weight;
    UNROLLED for (int k = 0; k < 3; k++) {
        both.parts[k] = (uint16_t)((float)older.parts[k] + share * (float)(newer.parts[k] - older.parts[k]) + 0.5f);
    }
    return both;
}

/* ---- Classes ---- */

typedef struct candidate {
    int id;
    int votes;
} candidate;

typedef struct class_votes {
    candidate first, second;
} class_votes;

PORTABLE attribute_record class_record(class_votes v, int weight) {
    uint16_t votes = (uint16_t)(min_int(v.first.votes, MAX_WEIGHT) | min_int(v.second.votes, MAX_WEIGHT) << 8);
    attribute_record record = {{(uint16_t)v.first.id, (uint16_t)v.second.id, votes}, (uint16_t)weight};
    return record;
}

PORTABLE class_votes votes_of(attribute_record record) {
    class_votes v = {{record.parts[0], record.parts[2] & 255}, {record.parts[1], record.parts[2] >> 8}};
    return v;
}

/* The leader keeps its place in a tie. The second place goes to the newcomer, or a third class could never rise. */
PORTABLE class_votes with_candidate(class_votes v, candidate newcomer) {
    if (newcomer.votes > v.first.votes) {
        v.second = v.first;
        v.first = newcomer;
    } else if (newcomer.votes > 0 && newcomer.votes >= v.second.votes) {
        v.second = newcomer;
    }
    return v;
}

/* Moves the votes of `other` to `own` if they are for the same class. */
PORTABLE void pool_votes(candidate *own, candidate *other) {
    if (own->id != other->id) return;
    own->votes += other->votes;
    other->votes = 0;
}

PORTABLE attribute_record merged_classes(attribute_record older, attribute_record newer) {
    class_votes before = votes_of(older);
    class_votes now = votes_of(newer);
    pool_votes(&before.first, &now.first);
    pool_votes(&before.first, &now.second);
    pool_votes(&before.second, &now.first);
    pool_votes(&before.second, &now.second);
    class_votes both = {before.first, {0, 0}};
    both = with_candidate(with_candidate(with_candidate(both, before.second), now.first), now.second);
    return class_record(both, older.weight + newer.weight);
}

/* `costs` has an entry for every class. In a tie the dearer class counts. */
PORTABLE int cost_of_record(attribute_record record, const uint8_t *costs) {
    if (!record.weight) return 0;
    class_votes v = votes_of(record);
    int first = costs[v.first.id];
    int second = v.second.votes == v.first.votes ? costs[v.second.id] : 0;
    return max_int(first == IGNORED_CLASS ? 0 : first, second == IGNORED_CLASS ? 0 : second);
}

/* A class only ever raises a cost. It can make an unknown cell lethal, but not known to be drivable. */
PORTABLE void raise_cost(int class_cost, uint8_t *cost, uint8_t *reason) {
    bool raises = *cost == RELIEF_COST_UNKNOWN ? class_cost == RELIEF_COST_LETHAL : class_cost > *cost;
    /* A foot may go where only the ground's shape is lethal, so a lethal class must show there too. */
    bool is_by_shape = *reason >= RELIEF_REASON_SLOPE && *reason <= RELIEF_REASON_ROUGHNESS;
    if (!raises && !(class_cost == RELIEF_COST_LETHAL && is_by_shape)) return;
    *cost = (uint8_t)class_cost;
    *reason = RELIEF_REASON_CLASS;
}

/* ---- Any type ---- */

PORTABLE attribute_record merged_records(relief_attribute_type type, attribute_record older, attribute_record newer) {
    if (!newer.weight) return older;
    if (older.weight == BORROWED) return newer;
    if (newer.weight == BORROWED && older.weight) return older;
    while (older.weight && older.weight + newer.weight > MAX_WEIGHT) {
        older.weight /= 2;
        if (type == RELIEF_ATTRIBUTE_CLASS) older.parts[2] = older.parts[2] >> 1 & 0x7F7F;
    }
    if (!older.weight) return newer;
    if (type == RELIEF_ATTRIBUTE_CLASS) return merged_classes(older, newer);
    return type == RELIEF_ATTRIBUTE_COLOUR ? merged_colours(older, newer) : merged_numbers(older, newer);
}

/* A cell shows what stands in it, as it would look from above. */
PORTABLE attribute_record shown_record(attribute_record ground, attribute_record thing) {
    return thing.weight ? thing : ground;
}

/* The four bytes that users get for a record. */
PORTABLE uint32_t exported_word(relief_attribute_type type, bool is_confidence, attribute_record record) {
    if (type == RELIEF_ATTRIBUTE_COLOUR) return record.weight ? colour_of(record) : 0;
    if (!record.weight) return float_bits(NAN);
    if (type == RELIEF_ATTRIBUTE_NUMBER) return float_bits(number_of(record));
    candidate leader = votes_of(record).first;
    if (record.weight == BORROWED) leader.votes = 0;
    return float_bits(is_confidence ? min_float((float)leader.votes / (float)record.weight, 1) : (float)leader.id);
}

#endif
