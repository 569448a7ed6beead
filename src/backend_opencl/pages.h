/* Host memory that a CPU sorts in. */
#ifndef UNISORT_BACKEND_OPENCL_PAGES_H
#define UNISORT_BACKEND_OPENCL_PAGES_H

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* The faults and TLB misses of small pages nearly halve the speed of a sort. Returns NULL, or
 * memory to give to free(). */
static inline void *us_alloc_pages(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES)
        return malloc(bytes);
    void *pages;
    if (posix_memalign(&pages, HUGE_PAGE_BYTES, bytes) != 0)
        return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE); /* a hint, which may be declined */
    return pages;
}

#endif
