/* Single-stepping with ptrace, and the shadow call stack that follows from it. */
#include "tests/unit/step_tracee.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { BREAKPOINT = 0xcc, MAX_INSTRUCTION = 15, WORD = 8 };

static int open_proc(const struct tracee *tracee, const char *name)
{
    AUTO_BUFFER path = {0};
    buffer_format(&path, "/proc/%d/%s", tracee->pid, name);
    const int file = open(buffer_text(&path), O_RDONLY | O_CLOEXEC);
    assert_true(file >= 0);
    return file;
}

void tracee_read_proc(const struct tracee *tracee, const char *name, struct buffer *out)
{
    const int file = open_proc(tracee, name);
    for (ssize_t size; (size = read(file, buffer_room(out, PAGE_SIZE), PAGE_SIZE)) > 0;)
        out->size += (size_t)size;
    close(file);
}

void tracee_read(const struct tracee *tracee, struct range range, struct buffer *out)
{
    const size_t size = range.end - range.start;
    assert_int_equal(pread(tracee->memory, buffer_room(out, size), size, (off_t)range.start), size);
    out->size += size;
}

uint64_t tracee_word(const struct tracee *tracee, uint64_t address)
{
    uint64_t word = 0;
    assert_int_equal(pread(tracee->memory, &word, WORD, (off_t)address), WORD);
    return word;
}

static void wait_for_trap(struct tracee *tracee)
{
    int status = 0;
    assert_int_equal(waitpid(tracee->pid, &status, 0), tracee->pid);
    if (!WIFSTOPPED(status))
        tracee->pid = 0; /* reaped, so the id is no longer ours to kill */
    assert_true(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP);
    assert_int_equal(ptrace(PTRACE_GETREGS, tracee->pid, NULL, &tracee->registers), 0);
}

static void run_to(struct tracee *tracee, uint64_t address)
{
    const uint64_t code = tracee_word(tracee, address);
    const uint64_t trap = (code & ~UINT64_C(0xff)) | BREAKPOINT;
    assert_int_equal(ptrace(PTRACE_POKETEXT, tracee->pid, address, trap), 0);
    assert_int_equal(ptrace(PTRACE_CONT, tracee->pid, NULL, NULL), 0);
    wait_for_trap(tracee);
    assert_int_equal(--tracee->registers.rip, address);
    assert_int_equal(ptrace(PTRACE_POKETEXT, tracee->pid, address, code), 0);
    assert_int_equal(ptrace(PTRACE_SETREGS, tracee->pid, NULL, &tracee->registers), 0);
}

static void enter_call(struct tracee *tracee)
{
    const uint64_t slot = tracee->registers.rsp;
    if (tracee->calls.count)
        array_last(&tracee->calls)->has_called = true;
    array_push(&tracee->calls, (struct activation){tracee_word(tracee, slot), .slot = slot});
}

/* Tracer and tracee take turns, which is much faster when neither has to wake another processor. */
static void share_one_processor(struct tracee *tracee)
{
    const int current = sched_getcpu();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(MAX(current, 0), &one);
    sched_getaffinity(0, sizeof tracee->old_affinity, &tracee->old_affinity);
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(tracee->pid, sizeof one, &one);
}

static void spawn(struct tracee *tracee, const char *path)
{
    const pid_t pid = fork();
    assert_true(pid >= 0);
    if (!pid) {
        /* An empty environment, so that LD_BIND_NOW cannot turn lazy binding off. */
        char *const environment[] = {NULL};
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execle(path, path, NULL, environment);
        _exit(127);
    }
    *tracee = (struct tracee){.pid = pid};
    wait_for_trap(tracee);
    assert_int_equal(ptrace(PTRACE_SETOPTIONS, pid, NULL, (uint64_t)PTRACE_O_EXITKILL), 0);
}

void tracee_start(struct tracee *tracee, const char *path, struct binary *binary)
{
    struct symbol main_symbol;
    assert_true(symbols_named(binary_symbols(binary), "main", &main_symbol));
    spawn(tracee, path);
    share_one_processor(tracee);
    tracee->memory = open_proc(tracee, "mem");
    tracee_read_proc(tracee, "auxv", &tracee->auxiliary_vector);
    tracee->bias =
        elf_dynamic_value(buffer_span(&tracee->auxiliary_vector), WORD, false, AT_ENTRY) -
        binary->elf->header.entry;
    run_to(tracee, main_symbol.address + tracee->bias);
    enter_call(tracee);
}

/* Only a call pushes the address just after itself and then goes elsewhere. */
static bool has_just_called(const struct tracee *tracee, uint64_t old_pc, uint64_t old_sp)
{
    if (tracee->registers.rsp != old_sp - WORD)
        return false;
    const uint64_t pushed = tracee_word(tracee, tracee->registers.rsp);
    return pushed > old_pc && pushed <= old_pc + MAX_INSTRUCTION && pushed != tracee->registers.rip;
}

void tracee_step(struct tracee *tracee)
{
    const uint64_t old_pc = tracee->registers.rip, old_sp = tracee->registers.rsp;
    assert_int_equal(ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, NULL), 0);
    wait_for_trap(tracee);
    if (has_just_called(tracee, old_pc, old_sp)) {
        enter_call(tracee);
    } else if (tracee->registers.rsp > array_last(&tracee->calls)->slot) {
        assert_int_equal(tracee->registers.rip, array_last(&tracee->calls)->return_address);
        tracee->calls.count--;
    }
}

void tracee_deinit(struct tracee *tracee)
{
    if (tracee->pid) {
        kill(tracee->pid, SIGKILL);
        waitpid(tracee->pid, NULL, 0);
    }
    if (CPU_COUNT(&tracee->old_affinity))
        sched_setaffinity(0, sizeof tracee->old_affinity, &tracee->old_affinity);
    if (tracee->memory)
        close(tracee->memory);
    buffer_deinit(&tracee->auxiliary_vector);
    array_deinit(&tracee->calls);
    *tracee = (struct tracee){0};
}
