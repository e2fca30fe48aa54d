#include "core/base/table_memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* In small pages, each look-up in a large table would also wait for the page tables. */
static void *allocate_huge(size_t size)
{
    void *table = NULL;
    if (posix_memalign(&table, HUGE_PAGE, size))
        memory_failed();
    madvise(table, size, MADV_HUGEPAGE);
    return table;
}

/* It is written at once, since a fresh page that is read first faults twice. */
void *allocate_table(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        memory_failed();
    void *table = bytes >= HUGE_PAGE ? allocate_huge(bytes) : reallocate(NULL, count, size);
    explicit_bzero(table, bytes);
    return table;
}
