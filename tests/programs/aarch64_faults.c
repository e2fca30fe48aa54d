/* Usage: prog FAULT [SYNDROME]. Fails in the way named, mostly under a handler without SA_SIGINFO.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define KEEP __attribute__((noipa))
#define IS(name) (strcmp(fault, name) == 0)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `code` is a string literal. */
#define RUN(code, base) __asm__ volatile(code : : "r"(base), "r"(-2L) : "x9", "x10", "v0", "memory")

static uint64_t syndrome;
static sigjmp_buf recovery;

/* Adds the esr_context that the kernel writes and qemu does not. The signal frame is at the CFA. */
static void on_fault(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): it is no call. */
    ucontext_t *context = (ucontext_t *)((char *)__builtin_dwarf_cfa() + sizeof(siginfo_t));
    const struct esr_context records[2] = {{{ESR_MAGIC, sizeof *records}, syndrome}};
    if (syndrome)
        memcpy(context->uc_mcontext.__reserved + sizeof(struct fpsimd_context), records,
               sizeof records);
    abort();
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static KEEP void store(void)
{
    *(volatile int *)0 = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

/* A function without a frame record, with 96 bytes above its return address, that calls store. */
static void (*generate(void))(int)
{
    /* str x30, [sp, -112]!; ldr x9, .+8; blr x9 */
    const struct __attribute__((packed)) {
        uint32_t code[3];
        void (*target)(void);
    } function = {{0xf8190ffe, 0x58000049, 0xd63f0120}, store};
    char *page =
        mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, &function, sizeof function);
    __builtin___clear_cache(page, page + sizeof function);
    return (void (*)(int))page;
}

/* Returns to a wild address, with the true one left on the stack. */
void smash(void);
__asm__("smash: str x30, [sp, -48]!; mov x30, 0x4140; mov x29, x30; ret");

static KEEP void access_memory(const char *fault)
{
    if (IS("scaled"))
        RUN("ldr x9, [%0, 0x30]", 0x10L);
    if (IS("unscaled"))
        RUN("sturb w9, [%0, -3]", 0x43L);
    if (IS("post-index"))
        RUN("ldr x9, [%0], 16", 0x40L);
    if (IS("indexed"))
        RUN("ldr w9, [%0, %w1, sxtw 2]", 0x48L);
    if (IS("pair"))
        RUN("stp x9, x10, [%0, -32]", 0x60L);
    if (IS("vector"))
        RUN("ldr q0, [%0, 0x20]", 0x20L);
    if (IS("atomic"))
        RUN(".arch armv8.1-a; ldadd x9, x10, [%0]", 0x40L);
    if (IS("exclusive"))
        RUN("ldaxr x9, [%0]", 0x40L);
    if (IS("tagged"))
        RUN("ldr x9, [%0]", 0xbL << 56 | 0x40);
    if (IS("constant"))
        RUN("strb w9, [%0]", "constant");
}

static KEEP int fail(const char *fault)
{
    void (*volatile nowhere)(void) = 0;
    if (IS("generated")) {
        signal(SIGSEGV, SIG_DFL);
        generate()(0);
    }
    if (IS("generated-handler")) {
        signal(SIGSEGV, generate());
        store();
    }
    if (IS("smash")) {
        signal(SIGSEGV, SIG_DFL);
        smash();
    }
    if (IS("call"))
        nowhere(); /* NOLINT(clang-analyzer-core.CallAndMessage) */
    if (IS("brk"))
        __asm__ volatile("brk 1000");
    if (IS("udf"))
        __asm__ volatile("udf 0");
    if (IS("stale"))
        raise(SIGSEGV);
    access_memory(fault);
    return 1;
}

int main(int count, char **words)
{
    syndrome = count > 2 ? strtoull(words[2], 0, 0) : 0;
    signal(SIGSEGV, recover);
    if (strcmp(words[1], "stale") == 0 && !sigsetjmp(recovery, 1))
        access_memory("scaled");
    signal(SIGSEGV, on_fault);
    signal(SIGILL, on_fault);
    signal(SIGTRAP, on_fault);
    return fail(words[1]) + 1;
}
