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

static bool is_named(const struct source_location *location, const char *const *names)
{
    const char *function = bare_name(location->function ?: "");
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

static bool is_runtime_source(const struct source_location *location)
{
    if (location->file)
        return contains_any(location->full_path ?: location->file,
                            (const char *[]){"/usr/include/", "/include/c++/", "/lib/gcc/",
                                             "/lib/gcc-cross/", "/lib/clang/", "/rustc/",
                                             "/sysdeps/", NULL});
    /* A C++ symbol, whose namespace may also be `core`, comes with its parameters. */
    return location->function && is_named(location, (const char *[]){"core::", "alloc::", NULL}) &&
           !strchr(location->function, '(');
}

/* In a static program, the C library is the part without lines; or, failing that, its names tell.
 */
static bool is_linked_libc(const struct crash_analysis *analysis, const struct trail *trail,
                           const struct frame *frame)
{
    if (frame->location->file || target_auxiliary(analysis->process->target, AT_BASE))
        return false;
    array_each (other, &trail->frames)
        if (other->location->file && other->info->module == frame->info->module)
            return true;
    return frame->location->function && frame->location->function[0] == '_';
}

bool frame_is_own(const struct crash_analysis *analysis, const struct trail *trail,
                  const struct frame *frame)
{
    const struct module *module = frame->info->module;
    return module && !module->is_vdso &&
           process_is_code(analysis->process, frame_lookup_address(frame->machine)) &&
           !is_runtime_library(module->path) && !is_named(frame->location, runtime_functions) &&
           !contains_any(frame->location->function ?: "", failure_helpers) &&
           !strstr(frame->location->function ?: "", "@plt") &&
           !is_runtime_source(frame->location) && !is_linked_libc(analysis, trail, frame);
}

const struct frame *trail_next_own(const struct crash_analysis *analysis, const struct trail *trail,
                                   const struct frame *frame)
{
    for (size_t i = frame ? (size_t)(frame - trail->frames.items) + 1 : trail->first;
         i < trail->frames.count; i++)
        if (frame_is_own(analysis, trail, &trail->frames.items[i]))
            return &trail->frames.items[i];
    return NULL;
}

const struct frame *trail_find(const struct trail *trail, const char *const *names)
{
    for (size_t i = trail->first; i < trail->frames.count; i++) {
        const struct frame *frame = &trail->frames.items[i];
        if (frame->machine->found_by != FOUND_BY_SCAN && is_named(frame->location, names))
            return frame;
    }
    return NULL;
}

struct trail trail_of(struct crash_analysis *analysis, size_t thread)
{
    struct trail trail = {.stack = program_stack(analysis->program, thread)};
    for (struct frame frame; stack_frame(trail.stack, trail.frames.count, &frame) &&
                             frame.machine - trail.stack->physical.frames.items < SUMMARY_DEPTH;)
        array_push(&trail.frames, frame);
    /* The stack may have been unwound again on the way. */
    array_each (frame, &trail.frames)
        frame->machine = trail.stack->logical.items[frame->logical].machine;
    return trail;
}
