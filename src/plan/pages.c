/* Fills the table of a costmap's pages. */
#include "plan/pages.h"

#include "base/portable.h"

bool relief_pages_reset(page_table *pages, int block_columns, int block_rows, plan_budget *budget) {
    pages->columns = divide_up(block_columns, pages->core_blocks);
    pages->rows = divide_up(block_rows, pages->core_blocks);
    pages->places.size = 0;
    size_t count = (size_t)pages->columns * pages->rows;
    if (!relief_budget_resize(budget, &pages->numbers, sizeof(int) * count)) return false;
    int *numbers = pages->numbers.data;
    for (size_t i = 0; i < count; i++)
        numbers[i] = NO_PAGE;
    return true;
}

bool relief_pages_add(page_table *pages, grid_index low, grid_index high, plan_budget *budget) {
    int last_column = min_int(high.column / pages->core_blocks, pages->columns - 1);
    int last_row = min_int(high.row / pages->core_blocks, pages->rows - 1);
    for (int row = max_int(low.row / pages->core_blocks, 0); row <= last_row; row++)
        for (int column = max_int(low.column / pages->core_blocks, 0); column <= last_column; column++) {
            int *number = (int *)pages->numbers.data + (size_t)row * pages->columns + column;
            if (*number != NO_PAGE) continue;
            grid_index *place = budget_append(budget, &pages->places, sizeof *place);
            if (!place) return false;
            *place = (grid_index){column, row};
            *number = page_count(pages) - 1;
        }
    return true;
}
