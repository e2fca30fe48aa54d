// Compiled twice, with UNIT as 1 and 2, into a program that gives a linker every choice: copies of
// a template to merge, statics of one name, twins to fold, cold parts, and dead code. Also valid C.
#include <stdlib.h>

#define KEEP __attribute__((noinline))
#define TEN(x) x x x x x x x x x x

extern volatile int sink;
int second(int *cell);

#ifdef __cplusplus
template <class T> KEEP T scaled(T value)
{
    return value * sink + 3;
}
#else
#define scaled(value) (value)
#endif

static inline __attribute__((always_inline)) int bump(int value)
{
    sink = value;
    return sink + UNIT;
}

static KEEP int helper(int value)
{
#if UNIT == 2
    sink += 5;
#endif
    return bump(value) * 7;
}

#if UNIT == 1
volatile int sink;

KEEP int twin_a(int *cell)
{
    return *cell * 11 + 1;
}

KEEP int twin_b(int *cell)
{
    return *cell * 11 + 1;
}

int main(int count, char **words)
{
    int *cell = (int *)words[count];
    if (count == 2)
        return twin_a(cell) + 1;
    if (count == 3)
        return twin_b(cell) + 2;
    return helper(count) + scaled(count) + second(cell);
}
#else
struct only_in_second {
    int member;
} instance;

// Large enough to reach from address 0 into the live code.
void unused_large(void)
{
    TEN(TEN(TEN(sink++;)))
}

int unused_small(int value)
{
    return value + 99;
}

KEEP int second(int *cell)
{
    if (sink == 12345)
        abort();
    *cell = helper(1) + scaled(2);
    return sink + instance.member;
}
#endif
