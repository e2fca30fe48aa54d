/* A crash whose stack crosses four units and the C library. Compile it once for each UNIT from 0
 * to 4, and link in that order: unit 1, which tests/tools/damage.py hurts, is not on the stack. */
#include <stdlib.h>
#include <string.h>

#include "marks.h"

struct point {
    int x, y;
};
int bystander(const struct point *points, int count);
int outer(int seed);
int compare(const void *left, const void *right);
int leaf(int value);

#if !defined(UNIT) || UNIT == 0
char *volatile heap;

int main(int argc, char **argv)
{
    enum { HEAP_SIZE = 1 << 20 };
    (void)argv;
    heap = malloc(HEAP_SIZE);
    memset(heap, 1, HEAP_SIZE);
    return outer(argc) + 1;
}
#elif UNIT == 1
int bystander(const struct point *points, int count)
{
    int sum = 0;
    while (count--)
        sum += points[count].x * points[count].y;
    return sum;
}
#elif UNIT == 2
static NOT_INLINED int sorter(int seed)
{
    int cells[2] = {seed, 2};
    qsort(cells, 2, sizeof *cells, compare);
    return cells[0];
}

int outer(int seed)
{
    return sorter(seed + 1) + seed;
}
#elif UNIT == 3
int compare(const void *left, const void *right)
{
    return leaf(*(const int *)left) - *(const int *)right;
}
#elif UNIT == 4
INLINED void poke(int value)
{
    FAULT(value);
}

int leaf(int value)
{
    poke(value * 7);
    return value + 1;
}
#endif
