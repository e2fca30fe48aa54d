/* Frames as V8 leaves them when it takes optimized code back: two return to the first instruction
 * of `carry_on`, which no call precedes. */
#include <stddef.h>

__asm__(".text\n"
        ".type before, @function\n"
        "before: .fill 16, 1, 0xcc\n"
        ".size before, . - before\n"
        ".type carry_on, @function\n"
        "carry_on: leave; ret\n"
        ".size carry_on, . - carry_on\n"
        ".type interpret, @function\n"
        "interpret: push %rbp; mov %rsp, %rbp; call *%rdi; leave; ret\n"
        ".size interpret, . - interpret\n"
        ".type rebuild, @function\n"
        "rebuild: lea carry_on(%rip), %rax\n"
        ".rept 2; push %rbp; mov %rsp, %rbp; push $0; push $0; push %rax; .endr\n"
        "lea interpret(%rip), %rax; jmp *%rax\n"
        ".size rebuild, . - rebuild\n");

void rebuild(void (*function)(void));

static void store(void)
{
    *(volatile int *)NULL = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

int main(void)
{
    void (*volatile run)(void (*)(void)) = rebuild;
    run(store);
}
