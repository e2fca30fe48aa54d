/* Macros of every form, for -g3. It crashes in a header that is included twice. */
#include <errno.h>
#include <stdlib.h>

#define SQUARE(x) ((x) * (x))
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define JOIN(a, b) a##b
#define NOTHING
#define CALL(f, ...) f(1, ##__VA_ARGS__)
#define NAMED(a, rest...) g(a, rest)
#define OPTION(x, ...) h(x __VA_OPT__(, ) __VA_ARGS__)
#define BELOW (-1)
#define ALIAS SQUARE
#define LIMIT 1
#undef LIMIT
#define LIMIT 2

static volatile int divisor;
int total = 5, shadowed = 1;
#define total (total + 1)

#define SCALED twice
#define FACTOR 2
#include "macros.h"
#undef SCALED
#undef FACTOR
#define SCALED thrice
#define FACTOR 3
#include "macros.h"

int main(int count, char **arguments)
{
#define shadowed 40
    errno = EDOM;
    count = arguments[0] ? thrice(count) : twice(count);
#undef shadowed
#define LATER 4
    return count + shadowed;
}
