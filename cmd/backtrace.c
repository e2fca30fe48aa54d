/* fastbt CORE [EXE] */
#include "cmd/commands.h"
#include "cmd/print/json.h"
#include "cmd/print/output.h"
#include "cmd/print/text.h"

static const char help[] =
    "Usage: fastbt [OPTIONS] CORE [EXE]\n"
    "Prints every thread's backtrace from a core dump, as gdb would.\n"
    "\n"
    "  -c CORE            name the core; otherwise the files come in either order\n"
    "  --thread N         only that thread; 1 is the one that crashed\n"
    "  --full, --no-args  with local variables; without arguments\n"
    "  --past-main        go on to the entry point\n"
    "  --json             the report as JSON\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "  --sysroot DIR      the crashed process's root; --lib-dir DIR: its libraries\n"
    "  --unwind=auto|fp|cfi, --color=auto|always|never, --verbose, --version\n"
    "\n"
    "Example: fastbt core ./server\n";

static bool is_program(const char *path)
{
    struct mapped_file file;
    struct elf_header header;
    if (file_map(path, &file))
        return false;
    const bool found = span_starts_with(file.bytes, "#!") ||
                       (!elf_parse_header(file.bytes, &header) && header.type != ET_CORE);
    file_unmap(&file);
    return found;
}

static bool is_absent(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status);
}

bool sort_operands(const char *const *operands, size_t count, struct crash_files *files)
{
    if (count + !!files->core + !!files->executable > 2)
        return false;
    if (count == 2) {
        const bool is_swapped = is_program(operands[0])
                                    ? !is_program(operands[1])
                                    : is_absent(operands[0]) && !is_program(operands[1]);
        *files = (struct crash_files){operands[is_swapped], operands[!is_swapped]};
    } else if (count) {
        *(files->core ? &files->executable : &files->core) = operands[0];
    }
    return true;
}

static void trace_inflation(const struct session *session)
{
    array_each (binary, &session->finder.binaries) {
        const struct elf_file *elf = (*binary)->debug ?: (*binary)->elf;
        const uint64_t size = section_inflated_size(elf_section(elf, ".debug_info"));
        if (size)
            diag_trace(&session->diag, "inflated %ju bytes of .debug_info in %s", size, elf->path);
    }
}

void finish_session(struct session *session)
{
    if (session->diag.trace)
        trace_inflation(session);
        /* Freeing takes milliseconds, and matters only to a leak checker. */
#ifdef __SANITIZE_ADDRESS__
    session_deinit(session);
#endif
}

static enum status print_crash(const struct settings *settings, struct crash *crash)
{
    const size_t thread_count = crash->process.notes.threads.count;
    if (settings->report.only_thread > thread_count) {
        say("%s has no thread %u: its threads are 1 to %zu", crash->core.path,
            settings->report.only_thread, thread_count);
        return STATUS_NO_ANSWER;
    }
    struct report report;
    report_build(crash, &settings->report, &report);
    double since = clock_milliseconds();
    if (settings->is_json) {
        json_print_report(&report);
    } else {
        AUTO_BUFFER text = {0};
        text_report(
            &(struct text_writer){&text, &report, settings_use_color(settings), .drains = true});
        output_flush(&text);
    }
    diag_phase(&crash->session->diag, "printing", &since);
    say_diagnostics(&crash->session->diag);
    const bool is_clean = report.is_clean;
    report_deinit(&report);
    return is_clean ? STATUS_CLEAN : STATUS_NOT_CLEAN;
}

enum status print_backtrace(const struct settings *settings, struct crash_files files)
{
    struct session session;
    struct crash crash;
    settings_start_session(settings, &session);
    double since = clock_milliseconds();
    AUTO_FREE char *failure = crash_open(&crash, &session, files.core, files.executable);
    diag_phase(&session.diag, "reading the core", &since);
    if (failure)
        say("%s", failure);
    const enum status status = failure ? STATUS_NO_ANSWER : print_crash(settings, &crash);
    crash_close(&crash);
    finish_session(&session);
    return status;
}

static bool take_option(void *context, int option, const char *value)
{
    struct crash_files *files = context;
    *(option == 'c' ? &files->core : &files->executable) = value;
    return true;
}

enum status backtrace_main(int count, char **words)
{
    struct crash_files files = {0};
    const struct command_line line = {"",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS | JSON_OPTION,
                                      "c:",
                                      .take = take_option,
                                      .context = &files};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (!sort_operands(settings.operands.items, settings.operands.count, &files))
        return wrong_usage(&line, "give one core and at most one executable");
    if (!files.core)
        return wrong_usage(&line, "no core was given");
    return print_backtrace(&settings, files);
}
