/* Code for --gc-sections to drop. Its debug information stays behind, placed at address 0, and is
 * long enough to cover all the live code of a small PIE. */
#include "marks.h"

#define PADDING() __asm__ volatile(".skip 2048, 0x90")

INLINED void discarded_inline(void)
{
    PADDING();
    PADDING();
    PADDING();
    PADDING();
}

void discarded(void);
void discarded(void)
{
    discarded_inline();
    discarded_inline();
}
