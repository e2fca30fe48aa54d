/* A program without libc: store, serve and its entry point. With -DJUMP, _start jumps to begin.
 * With -DSMASH, serve's return address looks like argc. */
static __attribute__((noipa)) void store(void)
{
    *(volatile int *)0 = 1;
}

static __attribute__((noipa)) void serve(void)
{
#ifdef SMASH
    ((void *volatile *)__builtin_frame_address(0))[1] = (void *)1;
#endif
    store();
    __asm__ volatile("");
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
