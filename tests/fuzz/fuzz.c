#include "tests/fuzz/fuzz.h"

#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/print/json_report.h"
#include "cmd/print/short.h"
#include "core/live/live.h"

/* Linked in place of live_open, so that no input attaches to a process of this machine. */
__typeof__(live_open) __wrap_live_open;
struct target *__wrap_live_open(uint32_t pid, bool holds, const struct halt *halt,
                                struct search_paths *paths, struct diag *diag, struct error *error)
{
    (void)pid, (void)holds, (void)halt, (void)paths, (void)diag;
    error_set(error, ERROR_REFUSED, "a fuzzer attaches to nothing");
    return NULL;
}

struct session *fuzz_start_session(const char *cache)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    return session_create(
        &(struct session_options){.paths = {.no_system_debug_dir = true, .no_debuginfod = true},
                                  .cache = {.path = cache, .size_limit = UINT32_MAX}});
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
    AUTO_PROGRAM *program = program_open(session, &(struct program_request){.core = core}, NULL);
    if (!program)
        return;
    if (executable)
        program_reload(program, executable);
    CLEANUP(report_deinit) struct report report;
    AUTO_BUFFER text = {0};
    report_build(program, &options, &report, NULL);
    text_report(&(struct text_writer){.out = &text, .report = &report, .is_brief = !with_locals});
    text_short(&(struct text_writer){&text, &report, .is_brief = true, .columns = SHORT_COLUMNS},
               &(struct short_facts){0});
    json_print_report(console(), &report);
}
