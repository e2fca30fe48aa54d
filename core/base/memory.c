#include "core/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static void (*failure_handler)(void);

void memory_set_failure_handler(void (*handler)(void))
{
    failure_handler = handler;
}

void memory_failed(void)
{
    if (failure_handler)
        failure_handler();
    abort();
}

void *allocate_zeroed(size_t count, size_t size)
{
    void *block = calloc(MAX(count, 1), size);
    if (!block)
        memory_failed();
    return block;
}

void *reallocate(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(MAX(count, 1), size, &bytes))
        memory_failed();
    void *moved = block ? realloc(block, bytes) : malloc(bytes);
    if (!moved)
        memory_failed();
    return moved;
}

char *string_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_failed();
    return text;
}

void free_pointee(void *pointer_to_block)
{
    free(*(void **)pointer_to_block);
}

uint8_t *reserve_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}
