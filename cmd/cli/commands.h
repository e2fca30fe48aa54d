/* The subcommands. Each takes its own command line, whose first word is its name. */
#pragma once

#include "cmd/cli/options.h"
#include "cmd/gdb/gdb.h"
#include "core/live/launch.h"

struct subcommand {
    const char *name;
    enum status (*run)(int count, char **words);
    const char *purpose;
};

/* Both are NULL if there is none. */
const struct subcommand *subcommand_named(const char *name);
const char *subcommand_like(const char *word);

/* Appends a line for each, with its purpose, for the help. */
void append_subcommand_names(struct buffer *out);

enum status backtrace_main(int count, char **words);
enum status gstack_main(int count, char **words);
enum status debug_main(int count, char **words);
enum status index_main(int count, char **words);
enum status run_main(int count, char **words);
enum status heap_main(int count, char **words);
enum status slim_main(int count, char **words);
enum status inspect_main(int count, char **words);
enum status compare_main(int count, char **words);
enum status coredump_main(int count, char **words);
enum status triage_main(int count, char **words);
enum status symbolize_main(int count, char **words);
enum status watch_main(int count, char **words);
enum status capture_main(int count, char **words);
enum status addr2line_main(int count, char **words);

/* What this process was started with. */
void remember_inheritance(void);
const struct inheritance *inheritance(void);

bool operand_names_program(const char *name);
bool operand_is_absent(const char *path);
/* Fills in what is not yet set from operands in either order. False if there are too many. */
bool sort_operands(const char *const *operands, size_t count, struct crash_files *files);
/* False, after saying why, if the text is no process id. */
bool take_pid(const char *text, uint32_t *out);
/* The value of --interpreter; NULL for the console. */
bool take_interpreter(const char *name, const char **out);
/* Opens the core, or attaches to the process. NULL after saying why it cannot. */
struct program *open_program(const struct settings *settings, struct session *session,
                             struct crash_files files);
typedef enum status program_answer(const struct settings *settings, struct program *program,
                                   const void *request);
/* Opens it in a run's only session, answers, prints the warnings, and closes it. */
enum status answer_about_program(struct settings *settings, struct crash_files files,
                                 program_answer *answer, const void *request);
/* Prints the usual report of one core or process. */
enum status print_backtrace(struct settings *settings, struct crash_files files);
/* The same, or a profile if `sampling` has a count. */
struct sampling;
enum status print_report_or_samples(struct settings *settings, struct crash_files files,
                                    const struct sampling *sampling);
/* The usual report, after the request's scripts have run. */
enum status print_with_scripts(struct settings *settings, struct gdb_request request);
/* The usual report of a program that is open. */
enum status print_crash(const struct settings *settings, struct program *program,
                        const struct diag *diag);
/* With no command after the core is loaded, the usual report follows. */
enum status run_gdb_commands(struct settings *settings, const struct gdb_request *request);
/* Opens the prompt at the crash's place. */
enum status debug_crash(struct settings *settings, struct crash_files files);
/* Makes and stores the complete index of each module of a core, unless the cache has it. */
enum status index_core(struct session *session, const char *path);
