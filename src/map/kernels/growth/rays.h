/* What the rays have shown of the stuff that stands in a cell. It fits one word of the layer GROWTH_RAYS. */
#ifndef RELIEF_KERNELS_GROWTH_RAYS_H
#define RELIEF_KERNELS_GROWTH_RAYS_H

#include "map/kernels/data.h"

/* A stump hides among the stems, so the many rays that pass over it must not speak for it. */
enum { STEMS, TIPS, GROWTH_BANDS };

typedef struct growth_rays {
    float stems, tips; /* In each band, the log-likelihood ratio of growth alone to growth with something solid. */
    int hits, passes;  /* Recent rays, which give the density. */
    bool is_deep;      /* Its returns lie at many heights, and not on one surface. */
} growth_rays;

/* The word is [tips : 8, signed | stems : 8, signed | passes : 8 | is_deep : 1 | hits : 7]. */
enum { EVIDENCE_STEPS = 12, DEEP_BIT = 1 << 7 };

KERNEL growth_rays unpack_rays(uint32_t word) {
    growth_rays rays = {(float)(int8_t)(word >> 16) * (1.0f / EVIDENCE_STEPS),
                        (float)(int8_t)(word >> 24) * (1.0f / EVIDENCE_STEPS), (int)(word & (DEEP_BIT - 1)),
                        (int)(word >> 8 & 0xFF), (word & DEEP_BIT) != 0};
    return rays;
}

KERNEL uint32_t pack_evidence(float evidence) {
    float bounded = clamp_float(evidence, -MAX_GROWTH_EVIDENCE, MAX_GROWTH_EVIDENCE);
    return (uint32_t)(int)rintf(bounded * EVIDENCE_STEPS) & 0xFF;
}

/* The counts must add up to no more than MAX_COUNTED_RAYS. */
KERNEL uint32_t pack_rays(growth_rays rays) {
    return pack_evidence(rays.tips) << 24 | pack_evidence(rays.stems) << 16 | (uint32_t)rays.passes << 8 |
           (rays.is_deep ? DEEP_BIT : 0) | (uint32_t)rays.hits;
}

KERNEL growth_rays rays_at(const map_data *d, int cell) { return unpack_rays(word_layer_of(d, GROWTH_RAYS)[cell]); }

#endif
