/* Memory for arrays of many megabytes that are filled once. */
#ifndef RELIEF_BASE_LARGE_MEMORY_H
#define RELIEF_BASE_LARGE_MEMORY_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Like calloc, and freed by free. Taking such an array in pages of 4 KB can cost more than filling it, so this asks for
 * huge pages. A kernel that has none ignores the request. */
static inline void *calloc_large(size_t count, size_t size) {
    const size_t huge_page = (size_t)2 << 20;
    char *memory = calloc(count, size);
    size_t lead = -(uintptr_t)memory % huge_page;
    if (memory && count * size >= lead + huge_page)
        madvise(memory + lead, (count * size - lead) / huge_page * huge_page, MADV_HUGEPAGE);
    return memory;
}

#endif
