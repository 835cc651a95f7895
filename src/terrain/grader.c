#include "terrain/grader.h"

#include "base/error.h"

relief_status relief_terrain_grade(const terrain_grid *grid, const cell_box *boxes, int count, relief_simd simd,
                                   thread_pool *pool, relief_error *error) {
    static const terrain_stages *const builds[] = {SIMD_BUILDS(&relief_terrain_stages)};
    simd_choice choice;
    TRY(relief_simd_choose(simd, &choice, error));
    builds[choice.build]->grade(pool, &(terrain_work){*grid, boxes, count});
    return RELIEF_OK;
}
