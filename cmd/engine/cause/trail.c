/* Which frames are the program's own, and which only carry out its failure. */
#include <ctype.h>

#include "cmd/engine/cause/analysis.h"

static const char *const runtime_libraries[] = {
    "libc.so",     "libc-",     "libc.musl", "ld-",         "libm.so",     "libm-",
    "libpthread",  "libstdc++", "libgcc_s",  "libc++",      "libunwind",   "libstd-",
    "libasan",     "libubsan",  "libtsan",   "libclang_rt", "libtcmalloc", "libjemalloc",
    "libmimalloc", "libglog",   NULL};

/* For runtimes that are linked in, and for the usual ways to fail. */
static const char *const runtime_functions[] = {"abort",
                                                "raise",
                                                "gsignal",
                                                "kill",
                                                "tgkill",
                                                "pthread_kill",
                                                "__pthread_kill_",
                                                "syscall",
                                                "__kernel_",
                                                "__assert_",
                                                "__stack_chk_",
                                                "__libc_",
                                                "malloc",
                                                "malloc_printerr",
                                                "calloc",
                                                "realloc",
                                                "free",
                                                "cfree",
                                                "_int_free",
                                                "_int_malloc",
                                                "operator new",
                                                "operator delete",
                                                "tcmalloc::",
                                                "tc_free",
                                                "tc_malloc",
                                                "je_",
                                                "std::",
                                                "__gnu_cxx::",
                                                "__cxxabiv1::",
                                                "__cxa_",
                                                "__gxx_",
                                                "_Unwind_",
                                                "__clang_call_terminate",
                                                "boost::throw_exception",
                                                "<std::",
                                                "<core::",
                                                "<alloc::",
                                                "core::panicking::",
                                                "panic_abort::",
                                                "__rustc::",
                                                "__rust_",
                                                "rust_panic",
                                                "rust_begin_unwind",
                                                "__asan::",
                                                "__asan_",
                                                "__ubsan::",
                                                "__ubsan_",
                                                "__sanitizer::",
                                                "__sanitizer_",
                                                "__interceptor_",
                                                "google::LogMessage::",
                                                "google::LogMessageFatal::",
                                                "g_assertion_",
                                                NULL};

/* Parts of the names that programs give to their own assert and abort. */
static const char *const failure_helpers[] = {
    "assert_fail",   "assertf_fail", "assertion_fail", "AssertFail",
    "AssertionFail", "FatalError",   "::__ceph_abort", NULL};

static bool starts_with_name(const char *function, const char *name)
{
    const size_t length = strlen(name);
    if (strncmp(function, name, length) != 0)
        return false;
    const char next = function[length];
    return strchr("_:", name[length - 1]) ||
           !(isalnum((unsigned char)next) || next == '_' || next == ':');
}

/* Without glibc's prefix for its inner calls, or a template's return type. */
static const char *bare_name(const char *function)
{
    if (strncmp(function, "__GI_", 5) == 0)
        return function + 5;
    const size_t word = strcspn(function, " <(");
    return function[word] == ' ' && !strstr(function, "operator") ? function + word + 1 : function;
}

static bool is_named(const struct spot *spot, const char *const *names)
{
    const char *function = bare_name(spot->function ?: "");
    while (*names && !starts_with_name(function, *names))
        names++;
    return *names;
}

static bool contains_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

static bool is_runtime_library(const char *path)
{
    const struct span name = span_of_string(path_basename(path));
    for (const char *const *prefix = runtime_libraries; *prefix; prefix++)
        if (span_starts_with(name, *prefix))
            return true;
    return false;
}

static bool is_runtime_source(const struct spot *spot)
{
    if (spot->file)
        return contains_any(spot->full_path ?: spot->file,
                            (const char *[]){"/usr/include/", "/include/c++/", "/lib/gcc/",
                                             "/lib/gcc-cross/", "/lib/clang/", "/rustc/",
                                             "/sysdeps/", NULL});
    /* A C++ symbol, whose namespace may also be `core`, comes with its parameters. */
    return spot->function && is_named(spot, (const char *[]){"core::", "alloc::", NULL}) &&
           !strchr(spot->function, '(');
}

/* In a static program, the C library is the part without lines; or, failing that, its names tell.
 */
static bool is_linked_libc(const struct inquiry *inquiry, const struct trail *trail,
                           const struct shown_frame *frame)
{
    if (frame->spot->file || target_auxiliary(inquiry->process->target, AT_BASE))
        return false;
    array_each (other, &trail->frames)
        if (other->spot->file && other->site->module == frame->site->module)
            return true;
    return frame->spot->function && frame->spot->function[0] == '_';
}

bool frame_is_own(const struct inquiry *inquiry, const struct trail *trail,
                  const struct shown_frame *frame)
{
    const struct module *module = frame->site->module;
    return module && !module->is_vdso &&
           process_is_code(inquiry->process, frame_lookup_address(frame->machine)) &&
           !is_runtime_library(module->path) && !is_named(frame->spot, runtime_functions) &&
           !contains_any(frame->spot->function ?: "", failure_helpers) &&
           !strstr(frame->spot->function ?: "", "@plt") && !is_runtime_source(frame->spot) &&
           !is_linked_libc(inquiry, trail, frame);
}

const struct shown_frame *trail_next_own(const struct inquiry *inquiry, const struct trail *trail,
                                         const struct shown_frame *frame)
{
    for (size_t i = frame ? (size_t)(frame - trail->frames.items) + 1 : trail->first;
         i < trail->frames.count; i++)
        if (frame_is_own(inquiry, trail, &trail->frames.items[i]))
            return &trail->frames.items[i];
    return NULL;
}

const struct shown_frame *trail_find(const struct trail *trail, const char *const *names)
{
    for (size_t i = trail->first; i < trail->frames.count; i++) {
        const struct shown_frame *frame = &trail->frames.items[i];
        if (frame->machine->found_by != FOUND_BY_SCAN && is_named(frame->spot, names))
            return frame;
    }
    return NULL;
}

struct trail trail_of(struct inquiry *inquiry, size_t thread)
{
    struct trail trail = {.stack = &inquiry->stacks[thread]};
    if (!trail.stack->frames.count) {
        const struct registers registers = thread_registers(
            &inquiry->process->target->threads.items[thread], inquiry->process->arch);
        unwind_stack(&inquiry->reporter->unwinder, &registers, trail.stack);
    }
    struct stack top = *trail.stack;
    top.frames.count = MIN(top.frames.count, SUMMARY_DEPTH);
    list_shown_frames(inquiry->reporter, &top, &trail.frames);
    return trail;
}
