/* Faults in glibc's arithmetic, whose CFI leaves out its pushes. Build with -static and
 * -DROUTINE=NAME. */
#include "marks.h"

long ROUTINE(long *result, const long *operand, long count, long factor);

static NOT_INLINED void multiply(void)
{
    static const long operand[8] = {1};
    ROUTINE((long *)8, operand, 8, 3);
    KEEP_FRAME();
}

int main(void)
{
    multiply();
    return 0;
}
