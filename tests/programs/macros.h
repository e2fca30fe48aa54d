/* Included twice, with another SCALED and FACTOR each time. */
#undef COMMON
#define COMMON 11

static int SCALED(int number)
{
    return number * FACTOR / divisor;
}
