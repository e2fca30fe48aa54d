/* Runs briefly through every shape of frame, to be single-stepped. It does not crash. */
#include <alloca.h>
#include <stdlib.h>

#include "marks.h"

static volatile int sink, three = 3;

static NOT_INLINED int leaf(int value)
{
    return value * three + 1;
}

/* The early return needs no frame, so gcc sets one up only on the way to the first call. */
static NOT_INLINED int shrink_wrapped(int value)
{
    if (__builtin_expect(value < three, 1))
        return value;
    sink = leaf(value);
    return leaf(sink) + 1;
}

static NOT_INLINED int tail_call(int value)
{
    return leaf(value + 1);
}

static NOT_INLINED int saves_registers(int value)
{
    const int a = sink, b = three, c = sink, d = three, e = sink;
    sink = leaf(value);
    return ((((sink ^ a) + b) ^ c) + d) ^ e;
}

static NOT_INLINED int grows_stack(int count)
{
    volatile int *values = alloca(count * sizeof *values);
    values[count - 1] = leaf(count);
    return values[count - 1];
}

static NOT_INLINED int realigns_stack(int value)
{
    _Alignas(64) volatile int aligned = value;
    return leaf(aligned) + aligned;
}

static NOT_INLINED int recurse(int depth)
{
    if (depth)
        sink = recurse(depth - 1);
    return depth;
}

/* Called back, so that the C library's frames lie between it and main. */
static int compare(const void *left, const void *right)
{
    return leaf(*(const int *)left) - leaf(*(const int *)right);
}

static NOT_INLINED int calls_library(void)
{
    int values[] = {three, 1};
    qsort(values, 2, sizeof *values, compare);
    return values[0];
}

int main(void)
{
    sink = shrink_wrapped(1) + shrink_wrapped(three);
    sink = tail_call(three) + saves_registers(three);
    sink = grows_stack(three) + realigns_stack(three) + recurse(three);
    /* The first call binds the PLT stub, and the second finds it bound. */
    sink = calls_library();
    sink = calls_library();
    return 0;
}
