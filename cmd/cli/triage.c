/* fastbt triage */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <poll.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/print/screen.h"
#include "cmd/spool/sample.h"
#include "cmd/systemd/stored.h"
#include "cmd/triage/cores.h"
#include "cmd/triage/logs.h"
#include "cmd/triage/reports.h"
#include "core/base/parallel.h"

static const char help[] =
    "Usage: fastbt triage [OPTIONS] [PATH...]\n"
    "Groups crashes into bugs, the most frequent first. A PATH is a core, a log,\n"
    "a file of reports from --json, a folder of these, or - for standard input.\n"
    "Reports of stripped programs are symbolized where their debug files are found.\n"
    "With no PATH it reads what is piped, or else systemd-coredump's cores.\n"
    "\n"
    "  --json             the groups as JSON\n"
    "  --long             on a terminal, cut nothing to fit\n"
    "  --exe PROGRAM      the program that wrote the logs, for bare addresses\n"
    "  --rules FILE       more rules on which frames only report a failure\n"
    "  --debug-dir DIR, --sysroot DIR, --lib-dir DIR    as for a backtrace\n"
    "\n"
    "Example: fastbt triage /var/crash\n";

struct triage {
    struct groups groups;
    struct core_reader reader;
    string_array paths;
    struct stored_crashes stored;
    struct arena arena;
    bool *is_done; /* for each path or stored crash */
    _Atomic size_t done;
};

/* What apport and whoopsie keep beside reports: a lock, marks, and an upload's id. */
static bool is_apport_mark(const FTSENT *entry)
{
    return entry->fts_info == FTS_F && entry->fts_level && entry->fts_statp->st_size < 256 &&
           fnmatch("@(.lock|*.upload|*.uploaded)", entry->fts_name, FNM_EXTMATCH) == 0;
}

/* In a spool, a slim core and the report beside it are one crash. */
static bool is_spare_in_spool(const FTSENT *entry)
{
    struct sample_name name;
    if (!entry->fts_level || !sample_name_parse(entry->fts_name, &name))
        return false;
    const size_t stem_size = entry->fts_pathlen - entry->fts_namelen + name.stem_size;
    AUTO_FREE char *report = string_format("%.*s.json", (int)stem_size, entry->fts_path);
    return name.is_unfinished || (name.part == SAMPLE_CORE && access(report, F_OK) == 0);
}

static void list_files(struct triage *triage, const char *path)
{
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree) {
        groups_add_unreadable(&triage->groups, path, strerror(errno));
        return;
    }
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (is_apport_mark(entry) || is_spare_in_spool(entry))
            continue;
        /* A pipe is read if it was named, as by <(...), but not if it was only come upon. */
        if (entry->fts_info == FTS_F || (entry->fts_info == FTS_DEFAULT && !entry->fts_level))
            array_push(&triage->paths, arena_string(&triage->arena, entry->fts_path));
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP && entry->fts_info != FTS_DC)
            groups_add_unreadable(&triage->groups, entry->fts_path,
                                  entry->fts_errno ? strerror(entry->fts_errno)
                                                   : "not a regular file");
    }
    fts_close(tree);
}

#define NO_CRASH_IN_TEXT "it is text, not a core or a report, and has no trace of a crash"

/* False if it is left to be read as reports or as a core. A pipe cannot be looked into first. */
static bool add_log(struct triage *triage, const char *path)
{
    struct stat status;
    const int descriptor = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                               ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                               : -1;
    if (descriptor < 0)
        return false;
    struct text_input input = text_input_start(descriptor);
    bool is_log = head_is_of_log(buffer_span(&input.head));
    if (is_log && !groups_add_log(&triage->reader, &input, path, status.st_mtime)) {
        is_log = !holds_reports(path);
        if (is_log)
            groups_add_unreadable(&triage->groups, path, NO_CRASH_IN_TEXT);
    }
    text_input_deinit(&input);
    close(descriptor);
    return is_log;
}

/* These two are false if the core was put off. */
static bool add_file(struct triage *triage, const char *path)
{
    if (add_log(triage, path))
        return true;
    FILE *reports = holds_reports(path) ? fopen(path, "re") : NULL;
    if (!reports)
        return groups_add_core(&triage->reader, (struct core_source){path, path, .time = 0});
    groups_add_reports(&triage->reader, reports, path);
    fclose(reports);
    return true;
}

static bool add_stored(struct triage *triage, const struct stored_crash *crash)
{
    AUTO_FREE char *process = string_format("pid %s", crash->fields[CRASH_PID] ?: "?");
    const char *name = crash->fields[CRASH_FILENAME] ?: process;
    struct stored_core core;
    AUTO_ERROR error = {0};
    const bool is_open = stored_core_open(crash, &core, &error);
    if (!is_open)
        groups_add_unreadable(&triage->groups, name, error.message);
    const bool is_done =
        !is_open ||
        groups_add_core(&triage->reader,
                        (struct core_source){core.path, name, (int64_t)(crash->time / 1000000)});
    stored_core_close(&core);
    return is_done;
}

static void add_input(void *context, size_t number)
{
    struct triage *triage = context;
    if (triage->is_done[number])
        return;
    triage->is_done[number] = triage->paths.count
                                  ? add_file(triage, triage->paths.items[number])
                                  : add_stored(triage, &triage->stored.list.items[number]);
    triage->done += triage->is_done[number];
    sink_progress(console(), "reading crashes", triage->done,
                  triage->paths.count + triage->stored.list.count);
}

/* The first round goes past the cores that would wait for a large program, in search of other
 * programs to read meanwhile. */
static void add_inputs(struct triage *triage)
{
    const size_t count = triage->paths.count + triage->stored.list.count;
    triage->is_done = allocate_zeroed(count, sizeof *triage->is_done);
    triage->reader.may_put_off = true;
    parallel_for(count, add_input, triage);
    triage->reader.may_put_off = false;
    if (triage->done < count)
        parallel_for(count, add_input, triage);
    free(triage->is_done);
    sink_progress(console(), NULL, 0, 0);
}

/* False if it is empty. */
static bool add_standard_input(struct triage *triage)
{
    static const char name[] = "standard input";
    struct text_input input = text_input_start(STDIN_FILENO);
    text_input_await_head(&input); /* reports may come long after a banner */
    const struct span head = buffer_span(&input.head);
    const bool is_log = head_is_of_log(head);
    const bool has_crash = is_log && groups_add_log(&triage->reader, &input, name, 0);
    /* Of a pipe, only the head can be read again. */
    if (!has_crash && is_log && !input.has_ended) {
        groups_add_unreadable(&triage->groups, name, NO_CRASH_IN_TEXT);
    } else if (!has_crash) {
        FILE *stream = text_input_stream(&input);
        groups_add_reports(&triage->reader, stream, name);
        fclose(stream);
    }
    text_input_deinit(&input);
    return head.size;
}

/* Under ssh, standard input is a pipe that nobody writes to. */
static bool add_piped_input(struct triage *triage)
{
    enum { PATIENCE_MILLISECONDS = 2000 };
    if (isatty(STDIN_FILENO))
        return false;
    if (!poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, PATIENCE_MILLISECONDS))
        say("waiting for reports on standard input; for systemd's cores, add </dev/null");
    return add_standard_input(triage);
}

static void gather(struct triage *triage, const string_array *operands)
{
    array_each (path, operands) {
        if (strcmp(*path, "-") == 0)
            add_standard_input(triage);
        else
            list_files(triage, *path);
    }
    if (!operands->count && !add_piped_input(triage))
        stored_crashes_find(operands, &triage->stored);
    add_inputs(triage);
}

static enum status print_groups(const struct settings *settings, struct groups *groups,
                                bool is_long)
{
    const size_t columns = screen_columns(settings->sink);
    groups_sort(groups);
    if (settings->is_json)
        groups_print_json(groups);
    else if (groups->bugs.count && columns)
        groups_print_screen(groups, is_long ? SIZE_MAX : columns, settings_use_color(settings));
    else if (groups->bugs.count)
        groups_print_table(groups);
    if (groups->bugs.count)
        return groups->unreadable.count || groups->has_doubt ? STATUS_NOT_CLEAN : STATUS_CLEAN;
    say("no core or report was found%s", settings->operands.count || groups->unreadable.count
                                             ? ""
                                             : "; name a folder, or install systemd-coredump");
    return STATUS_NO_ANSWER;
}

struct triage_options {
    bool is_long;
    const char *executable;
};

static bool take_option(void *context, int option, const char *value)
{
    struct triage_options *own = context;
    if (option == 'e')
        own->executable = value;
    else
        own->is_long = true;
    return true;
}

enum status triage_main(int count, char **words)
{
    static const struct option options[] = {
        {"long", no_argument, NULL, 'l'}, {"exe", required_argument, NULL, 'e'}, {0}};
    struct triage_options own = {0};
    const struct command_line line = {"triage",
                                      help,
                                      .groups = FILE_OPTIONS | RULES_OPTION | JSON_OPTION,
                                      .options = options,
                                      .take = take_option,
                                      .context = &own};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    static struct workers workers; /* like any last session, these are not freed */
    workers_init(&workers, &settings);
    struct triage triage = {
        .groups = {.sink = console(), .lock = PTHREAD_MUTEX_INITIALIZER},
        .reader = {&triage.groups, .workers = &workers, .executable = own.executable}};
    gather(&triage, &settings.operands);
    workers_say_diagnostics(&workers);
    status = print_groups(&settings, &triage.groups, own.is_long);

    workers_finish(&workers);
    groups_deinit(&triage.groups);
    stored_crashes_deinit(&triage.stored);
    array_deinit(&triage.paths);
    arena_deinit(&triage.arena);
    return status;
}
