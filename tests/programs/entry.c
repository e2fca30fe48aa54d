/* A program without libc: store, serve and its entry point. With -DJUMP, _start jumps to begin.
 * With -DSMASH, serve's return address looks like argc. */
#include "marks.h"

void _start(void), begin(void); /* NOLINT: the linker's name for the entry point */

static NOT_INLINED void store(void)
{
    FAULT(1);
}

static NOT_INLINED void serve(void)
{
#ifdef SMASH
    ((void *volatile *)__builtin_frame_address(0))[1] = (void *)1;
#endif
    store();
    KEEP_FRAME();
}

#ifdef JUMP
__asm__(".globl _start\n_start: jmp begin");
void begin(void)
#else
void _start(void)
#endif
{
    serve();
    __builtin_trap();
}
