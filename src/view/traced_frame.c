#include "view/traced_frame.h"

enum { BASE_DECIMALS = 3, OFFSET_DECIMALS = 2 };

void relief_add_traced_frame(const traced_frame *frame, double height_error, page *out) {
    const double base[3] = {frame->base[0], frame->base[1], frame->base[2] + height_error};
    relief_page_add_table(out, base, 3, sizeof *base, BASE_DECIMALS);

    const relief_return *returns = frame->returns.data;
    size_t count = frame->returns.size / sizeof *returns;
    for (int axis = 0; axis < 3; axis++) {
        relief_page_open_column(out, count, OFFSET_DECIMALS);
        for (size_t i = 0; i < count; i++)
            relief_page_add_number(out, returns[i].offset[axis]);
    }
    relief_page_open_column(out, count, 0);
    for (size_t i = 0; i < count; i++)
        relief_page_add_number(out, returns[i].fate);
}
