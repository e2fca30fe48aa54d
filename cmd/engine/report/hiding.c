#include "cmd/engine/report/hiding.h"

#include <limits.h>

#include "core/base/text.h"

enum { LONGEST_TASK_NAME = 15 }; /* TASK_COMM_LEN, of linux/sched.h, has a NUL too */

static const char *executable_of(const struct process *process)
{
    return process->executable ? process->executable->path : "";
}

/* The path that was given to execve, which may be a link's or a script's. */
static const char *started_path(struct process *process, struct arena *arena)
{
    AUTO_BUFFER path = {0};
    const uint64_t address = target_auxiliary(process->target, AT_EXECFN);
    if (address && process_read_string(process, address, PATH_MAX, &path))
        return arena_text(arena, buffer_span(&path));
    return "";
}

static const char *task_name_of(const char *path, struct arena *arena)
{
    return arena_format(arena, "%.*s", LONGEST_TASK_NAME, path_basename(path));
}

/* A program can rename itself, and overwrite the path too. So the two must bear each other out. */
static const char *name_at_start(struct process *process, struct arena *arena)
{
    const char *name = arena_text(arena, process->target->program_name);
    return strcmp(name, task_name_of(started_path(process, arena), arena)) == 0
               ? name
               : task_name_of(executable_of(process), arena);
}

/* The kernel joins the words with spaces, and a program can overwrite them. So the first counts
 * only if it names the program. */
const char *command_without_arguments(struct process *process, struct arena *arena)
{
    const char *command = arena_text(arena, process->target->command);
    const char *name = name_at_start(process, arena);
    const char *program = *executable_of(process) ? executable_of(process) : name;
    const char *word = arena_format(arena, "%.*s", (int)strcspn(command, " "), command);
    const bool names_program = strcmp(path_basename(word), path_basename(program)) == 0 ||
                               strcmp(path_basename(word), name) == 0 ||
                               strcmp(word, started_path(process, arena)) == 0;
    return names_program || !*command ? word : program;
}

void hide_names(struct process *process, struct report *report)
{
    /* A server may name a thread after the client that it serves. */
    report->name = arena_printable_string(&report->arena, name_at_start(process, &report->arena));
    array_each (thread, &report->threads)
        if (thread->name && strcmp(thread->name, report->name) != 0)
            thread->name = NULL;
}
