/* Crashes that are hard to unwind. Usage: prog KIND [handler|altstack|thread]...
 * Each stack ends in the function named KIND, serve, and main or worker. */
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "marks.h"

/* Not static, so that no compiler clones or renames it. */
#define STEP(name)                                                                                 \
    void name(void);                                                                               \
    NOT_INLINED void name(void)

#define CALLS(name, call)                                                                          \
    STEP(name)                                                                                     \
    {                                                                                              \
        call;                                                                                      \
        KEEP_FRAME();                                                                              \
    }

typedef void step(void);
typedef void relay(step *next);

static const uintptr_t BLANKS = 0x2020202020202020;
static step *volatile target;
static volatile int yes = 1;
static char data[64];
static void *plugin;

CALLS(store, FAULT(1))
CALLS(on_signal, abort())
CALLS(null_call, target())
CALLS(wild_call, (target = (step *)0x123456789a)())
CALLS(noncanonical_call, (target = (step *)BLANKS)())
CALLS(data_call, (target = (step *)data)())
CALLS(heap_call, (target = (step *)malloc(64))())
CALLS(plain, store())
CALLS(failed_assert, assert(!yes))
CALLS(bad_string, printf("%d %s.", yes, (const char *)8 + yes))
CALLS(bad_copy, memcpy(data, (const char *)8 + yes, (size_t)yes * 40))

__attribute__((naked)) STEP(jump_to_null)
{
    __asm__("xor %eax, %eax; jmp *%rax");
}

CALLS(null_tail_call, jump_to_null())

static int compare(const void *left, const void *right)
{
    FAULT(2);
    return left < right;
}

CALLS(sort, qsort(data, 8, 8, compare))

__attribute__((cold)) CALLS(complain, FAULT(3))

    STEP(cold_part)
{
    volatile char room[100];
    room[0] = (char)yes;
    if (__builtin_expect(yes, 0)) {
        complain();
        printf("%d %d", room[0], yes);
    }
    room[1] = 0;
}

/* Leaves the return addresses of finished calls where later frames will lie. */
static NOT_INLINED void litter(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth)
        litter(depth - yes);
    else
        (void)snprintf(data, sizeof data, "%d", yes);
    KEEP_FRAME();
}

static relay *generate(const char *code, size_t size)
{
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, size);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    litter(20);
    return (relay *)page;
}

#define GENERATES(name, code) CALLS(name, generate(code, sizeof(code))(store))
#define PUSH_FRAME "\x55\x48\x89\xe5"
#define MAKE_ROOM "\x48\x81\xec\x00\x01\x00\x00"
#define PUSH_RBP "\x55"
#define SPOIL_RBP "\x48\x89\xfd"
#define CALL_ARGUMENT "\xff\xd7"
#define CALL_PAST_TRAP "\xe8\x01\x00\x00\x00\xcc"
#define TRAP "\x0f\x0b"

GENERATES(jit_framed, PUSH_FRAME MAKE_ROOM CALL_ARGUMENT)
GENERATES(jit_framed_twice, PUSH_FRAME CALL_PAST_TRAP PUSH_FRAME MAKE_ROOM CALL_ARGUMENT)
GENERATES(jit_framed_trap, PUSH_FRAME MAKE_ROOM TRAP)
GENERATES(jit_bare, PUSH_RBP MAKE_ROOM CALL_ARGUMENT)
GENERATES(jit_bare_twice, PUSH_RBP CALL_PAST_TRAP PUSH_RBP MAKE_ROOM CALL_ARGUMENT)
GENERATES(jit_spoiled, PUSH_RBP SPOIL_RBP MAKE_ROOM CALL_ARGUMENT)
GENERATES(jit_leaf_trap, TRAP)

static NOT_INLINED relay *load_plugin(void)
{
    plugin = dlopen("./plugin.so", RTLD_NOW);
    litter(20);
    return (relay *)dlsym(plugin, "plugin_entry");
}

CALLS(unload, dlclose(plugin))
CALLS(in_plugin, load_plugin()(store))
CALLS(unloaded, load_plugin()(unload))

STEP(stale_call)
{
    relay *entry = load_plugin();
    unload();
    entry(store);
    KEEP_FRAME();
}

static volatile uintptr_t filler;
static volatile int faults_at_once;

STEP(overrun)
{
    volatile uintptr_t *record = __builtin_frame_address(0);
    record[0] = record[1] = filler;
    if (faults_at_once)
        FAULT(4);
}

CALLS(lost, overrun())
CALLS(smashed, (filler = BLANKS, faults_at_once = 1, lost()))
CALLS(zeroed, (faults_at_once = 1, lost()))
CALLS(smashed_return, (filler = BLANKS, lost()))
CALLS(wild_return, (filler = 0x4141414141, lost()))
CALLS(pointer_return, (filler = (uintptr_t)store, faults_at_once = 1, lost()))
CALLS(overflow, if (yes) overflow()) /* NOLINT(misc-no-recursion) */

#define KIND(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
static const struct kind {
    const char *name;
    step *run;
} kinds[] = {
    KIND(null_call),
    KIND(wild_call),
    KIND(noncanonical_call),
    KIND(data_call),
    KIND(heap_call),
    KIND(null_tail_call),
    KIND(plain),
    KIND(failed_assert),
    KIND(bad_string),
    KIND(bad_copy),
    KIND(sort),
    KIND(cold_part),
    KIND(jit_framed),
    KIND(jit_framed_twice),
    KIND(jit_framed_trap),
    KIND(jit_bare),
    KIND(jit_bare_twice),
    KIND(jit_spoiled),
    KIND(jit_leaf_trap),
    KIND(in_plugin),
    KIND(unloaded),
    KIND(stale_call),
    KIND(smashed),
    KIND(zeroed),
    KIND(smashed_return),
    KIND(wild_return),
    KIND(pointer_return),
    KIND(overflow),
};
static const struct kind *volatile chosen = kinds;

CALLS(serve, chosen->run())

static void *worker(void *unused)
{
    serve();
    KEEP_FRAME();
    return unused;
}

static void handle_faults(int flags)
{
    static char stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = (void (*)(int))on_signal, .sa_flags = flags}, NULL);
}

int main(int argc, char **argv)
{
    while (strcmp(chosen->name, argv[1]) != 0)
        chosen++;
    for (int i = 2; i < argc; i++) {
        pthread_t thread;
        if (strcmp(argv[i], "thread") != 0)
            handle_faults(strcmp(argv[i], "altstack") == 0 ? SA_ONSTACK : 0);
        else if (pthread_create(&thread, NULL, worker, NULL) == 0)
            pthread_join(thread, NULL);
    }
    serve();
    return 0;
}
