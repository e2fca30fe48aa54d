/* A crash can come at any instruction. This single-steps programs against a shadow call stack, and
 * wants exactly the true return addresses from the unwinder at each instruction of their own. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/dump/dump.h"
#include "dwarf/unwind/unwind.h"
#include "tests/unit/step_core.h"

enum { PUSH_RBP = 0x55, POP_RBX = 0x5b, POP_RBP = 0x5d, RET = 0xc3, LEAVE = 0xc9 };

struct build {
    const char *compiler, *source, *level;
    bool has_frame_pointers;
    char name[80]; /* also the command that compiles it */
};

/* How many checked instructions were of each kind. */
struct visits {
    uint32_t all, prologue, epilogue, leaf, plt, plt_without_cfi, lazy_binding, shrink_wrapped;
};

struct fixture {
    const struct build *build;
    char folder[32];
    struct buffer program;
    struct diag diag;
    struct finder finder;
    struct cfi_cache cfi;
    struct binary *binary;
    struct tracee tracee;
    struct step_core core;
    struct visits visits;
};

static const char *const linkers[] = {"bfd", "lld", "mold"};

static void PRINTF_LIKE(1, 2) run(const char *format, ...)
{
    AUTO_BUFFER command = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&command, format, arguments);
    va_end(arguments);
    if (system(buffer_text(&command)) != 0)
        fail_msg("failed: %s", buffer_text(&command));
}

static int set_up(void **state)
{
    static const struct search_paths paths = {.no_system_debug_dir = true};
    struct fixture *fixture = allocate_zeroed(1, sizeof *fixture);
    *fixture = (struct fixture){.build = *state,
                                .folder = "/tmp/fastbt-step-XXXXXX",
                                .finder = {.paths = &paths, .diag = &fixture->diag}};
    diag_init(&fixture->diag);
    *state = fixture;
    return mkdtemp(fixture->folder) ? 0 : -1;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    tracee_deinit(&fixture->tracee);
    step_core_deinit(&fixture->core);
    cfi_cache_deinit(&fixture->cfi);
    finder_deinit(&fixture->finder);
    diag_deinit(&fixture->diag);
    buffer_deinit(&fixture->program);
    run("rm -r %s", fixture->folder);
    free(fixture);
    return 0;
}

static void unwind_tracee(struct fixture *fixture, struct stack *out)
{
    struct process process;
    const char *path = step_core_write(&fixture->core, &fixture->tracee);
    struct target *target = dump_open(NULL, path, &fixture->diag, NULL);
    assert_non_null(target);
    process_init(&process, target, &fixture->finder, NULL);
    struct unwinder unwinder = {.process = &process, .cfi = &fixture->cfi};
    const struct registers registers =
        thread_registers(process.target->threads.items, process.arch);
    unwind_stack(&unwinder, &registers, SIZE_MAX, out);
    unwinder_deinit(&unwinder);
    process_deinit(&process);
    target_close(target);
}

/* A scanned frame is a guess, and does not count even when it is right. */
static bool is_true_stack(const struct stack *stack, const struct tracee *tracee)
{
    const size_t depth = tracee->calls.count;
    if (stack->end != STACK_END_MAIN || stack->frames.count != depth ||
        stack->frames.items[0].pc != tracee->registers.rip)
        return false;
    for (size_t i = 1; i < depth; i++)
        if (stack->frames.items[i].pc != tracee->calls.items[depth - i].return_address ||
            stack->frames.items[i].found_by == FOUND_BY_SCAN)
            return false;
    return true;
}

static void fail_with_stacks(struct fixture *fixture, const struct stack *stack)
{
    const struct tracee *tracee = &fixture->tracee;
    array_each (frame, &stack->frames)
        print_error("found %#" PRIx64 " by method %d\n", frame->pc - tracee->bias, frame->found_by);
    for (size_t i = tracee->calls.count - 1; i > 0; i--)
        print_error("true caller %#" PRIx64 "\n",
                    tracee->calls.items[i].return_address - tracee->bias);
    fail_msg("wrong stack in %s at %#llx", path_basename(buffer_text(&fixture->program)),
             tracee->registers.rip - tracee->bias);
}

static bool is_short_branch(uint8_t opcode)
{
    return (opcode & 0xf0) == 0x70;
}

static void count_visit(struct fixture *fixture, const struct stack *stack)
{
    struct tracee *tracee = &fixture->tracee;
    struct activation *call = array_last(&tracee->calls);
    const uint64_t address = tracee->registers.rip - tracee->bias;
    const uint8_t opcode = (uint8_t)tracee_word(tracee, tracee->registers.rip);
    const bool in_plt = binary_plt_at(fixture->binary, address);
    struct visits *visits = &fixture->visits;
    visits->all++;
    visits->prologue += opcode == PUSH_RBP;
    visits->epilogue += opcode == POP_RBP || opcode == POP_RBX || opcode == LEAVE;
    visits->leaf += opcode == RET && !call->has_called;
    visits->plt += in_plt;
    visits->plt_without_cfi += in_plt && stack->frames.items[1].found_by == FOUND_BY_PROLOGUE;
    /* A stub pushes only on its way to the dynamic linker. */
    visits->lazy_binding += in_plt && tracee->registers.rsp < call->slot;
    visits->shrink_wrapped += opcode == PUSH_RBP && call->has_branched && !call->has_called;
    call->has_branched |= is_short_branch(opcode);
}

static void check_instruction(struct fixture *fixture)
{
    struct stack stack;
    unwind_tracee(fixture, &stack);
    if (is_true_stack(&stack, &fixture->tracee))
        count_visit(fixture, &stack);
    else
        fail_with_stacks(fixture, &stack);
    array_deinit(&stack.frames);
}

static bool is_in_own_code(const struct fixture *fixture)
{
    const uint64_t address = fixture->tracee.registers.rip - fixture->tracee.bias;
    return elf_bytes_at(fixture->binary->elf, address).size;
}

static void step_through_main(struct fixture *fixture, const char *path)
{
    fixture->binary = finder_open(&fixture->finder, path, NULL);
    assert_non_null(fixture->binary);
    fixture->visits = (struct visits){0};
    tracee_start(&fixture->tracee, path, fixture->binary);
    step_core_init(&fixture->core, &fixture->tracee);
    for (; fixture->tracee.calls.count; tracee_step(&fixture->tracee))
        if (is_in_own_code(fixture))
            check_instruction(fixture);
    step_core_deinit(&fixture->core);
    tracee_deinit(&fixture->tracee);
}

static void assert_kinds_visited(const struct visits *visits, const struct build *build,
                                 const char *linker)
{
    assert_true(visits->prologue);
    assert_true(visits->epilogue);
    assert_true(visits->leaf);
    assert_true(visits->plt);
    assert_true(visits->lazy_binding);
    if (strcmp(linker, "bfd") != 0)
        assert_int_equal(visits->plt_without_cfi, visits->plt);
    if (build->compiler[0] == 'g' && strcmp(build->level, "-O2") == 0 && build->has_frame_pointers)
        assert_true(visits->shrink_wrapped);
}

static void unwinds_at_every_instruction(void **state)
{
    struct fixture *fixture = *state;
    const struct build *build = fixture->build;
    run("%s -fPIE -c tests/programs/%s -o %s/stepped.o", build->name, build->source,
        fixture->folder);
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        fixture->program.size = 0;
        buffer_format(&fixture->program, "%s/%s", fixture->folder, linkers[i]);
        const char *path = buffer_text(&fixture->program);
        run("%s -fuse-ld=%s -pie -Wl,-z,lazy,--build-id %s/stepped.o -o %s", build->compiler,
            linkers[i], fixture->folder, path);
        step_through_main(fixture, path);
        assert_kinds_visited(&fixture->visits, build, linkers[i]);
        print_message("# %s: %" PRIu32 " instructions\n", linkers[i], fixture->visits.all);
    }
}

static struct build build_numbered(size_t number)
{
    static const char *const compilers[] = {"gcc", "clang", "g++", "clang++"};
    struct build build = {.compiler = compilers[number / 4],
                          .source = number / 4 < 2 ? "stepped.c" : "stepped.cc",
                          .level = number & 2 ? "-O2" : "-O0",
                          .has_frame_pointers = number & 1};
    snprintf(build.name, sizeof build.name, "%s %s -f%somit-frame-pointer", build.compiler,
             build.level, build.has_frame_pointers ? "no-" : "");
    return build;
}

int main(void)
{
    enum { BUILD_COUNT = 16 };
    struct build builds[BUILD_COUNT];
    struct CMUnitTest tests[BUILD_COUNT];
    for (size_t i = 0; i < BUILD_COUNT; i++) {
        builds[i] = build_numbered(i);
        tests[i] = (struct CMUnitTest){builds[i].name, unwinds_at_every_instruction, set_up,
                                       tear_down, &builds[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
