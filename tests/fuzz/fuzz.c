#include "tests/fuzz/fuzz.h"

#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/engine/runtime/runtimes.h"
#include "cmd/libdw/stacks.h"
#include "cmd/print/json.h"
#include "cmd/print/text.h"
#include "core/live/live.h"

/* Linked in place of live_open, so that no input attaches to a process of this machine. */
__typeof__(live_open) __wrap_live_open;
struct target *__wrap_live_open(uint32_t pid, bool holds, struct search_paths *paths,
                                struct diag *diag, struct error *error)
{
    (void)pid, (void)holds, (void)paths, (void)diag;
    error_set(error, ERROR_REFUSED, "a fuzzer attaches to nothing");
    return NULL;
}

void fuzz_start_session(struct session *session, const char *cache)
{
    static const struct search_paths paths = {.no_system_debug_dir = true, .no_debuginfod = true};
    setlocale(LC_CTYPE, "C.UTF-8");
    session_init(session, &paths, (struct cache_folder){cache, UINT32_MAX, false}, &known_runtimes,
                 &libdw_source);
}

const char *fuzz_file(struct span bytes)
{
    static int descriptor;
    static char *path;
    if (!path) {
        descriptor = memfd_create("input", 0);
        path = string_format("/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, 0) ||
        pwrite(descriptor, bytes.data, bytes.size, 0) != (ssize_t)bytes.size)
        abort();
    return path;
}

struct binary *fuzz_binary(struct session *session, struct span bytes)
{
    struct elf_file *elf = elf_open_memory("input", bytes, &session->diag, NULL);
    return elf ? finder_adopt(&session->finder, elf) : NULL;
}

void fuzz_report(struct session *session, const char *core, struct binary *executable,
                 bool with_locals)
{
    const struct report_options options = {.arguments = ARGUMENTS_SCALARS,
                                           .locals = with_locals,
                                           .summary = true,
                                           .format = FORMAT_DEFAULTS};
    struct program program;
    AUTO_FREE char *failure = program_open(&program, session, core, NULL);
    if (!failure) {
        struct report report;
        AUTO_BUFFER text = {0};
        if (executable)
            program_reload(&program, executable);
        report_build(&program, &options, &report);
        text_report(
            &(struct text_writer){.out = &text, .report = &report, .is_brief = !with_locals});
        json_print_report(console(), &report);
        report_deinit(&report);
    }
    program_deinit(&program);
}
