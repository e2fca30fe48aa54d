/* Damages the heap, or frees a block twice, in the way that the argument names. */
#include <stdlib.h>
#include <string.h>

#include "marks.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */
static char *volatile block, *volatile other;

static NOT_INLINED void accept_all(void)
{
    for (int i = 0; i < 100; i++)
        other = malloc(64);
}

static NOT_INLINED void release(char *pointer)
{
    free(pointer);
    KEEP_FRAME();
}

int main(int count, char **words)
{
    const char *how = words[count - 1];
    block = malloc(64);
    other = malloc(64);
    release(other);
    release(block);
    if (strcmp(how, "stale") == 0)
        memset(block, 0x11, sizeof(void *));
    if (strcmp(how, "twice") == 0)
        release(block);
    if (strcmp(how, "wild") == 0)
        release((char *)0x12340010);
    accept_all();
    *(volatile char *)other = *(volatile char *)(size_t)count;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
