#include "cmd/gdb/goroutines.h"

#include <inttypes.h>

#include "cmd/engine/goroutines.h"
#include "cmd/gdb/context.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"

static const struct goroutine_list *list_goroutines(struct debugger *debugger)
{
    if (!debugger->program) {
        debugger_error(debugger, "No core file or process is loaded.");
        return NULL;
    }
    AUTO_ERROR error = {0};
    const struct goroutine_list *list = program_goroutines(debugger_program(debugger), &error);
    if (!list)
        debugger_fail(debugger, &error);
    else if (list->omission)
        debugger_warn(debugger, "%s.", list->omission);
    return list;
}

static void print_row(struct debugger *debugger, const struct goroutine *goroutine)
{
    const struct goroutine_group *group = goroutine->group;
    const struct report_frame *frame = group->place;
    if (!frame && group->stack.frames.count)
        frame = group->stack.frames.items;
    AUTO_BUFFER place = {0};
    buffer_string(&place, frame ? frame->location->function ?: "??" : "??");
    if (frame && frame->location->file)
        buffer_format(&place, " at %s:%" PRIu32, frame->location->file, frame->location->line);
    if (group->stack.number)
        buffer_format(&place, " (thread %" PRIu32 ")",
                      debugger_thread_number(debugger, group->stack.number));
    debugger_print(debugger, "  %-6" PRIu64 " %-20s %s", goroutine->id, goroutine_status(group),
                   buffer_text(&place));
}

bool info_goroutines_command(struct debugger *debugger, const char *arguments)
{
    const bool shows_all =
        take_keyword(&arguments, "-a|ll") || debugger->settings->report.all_goroutines;
    if (*arguments)
        return debugger_error(debugger, "Usage: info goroutines [-all]");
    const struct goroutine_list *list = list_goroutines(debugger);
    if (!list || !list->all.count)
        return false;
    debugger_print(debugger, "  %-6s %-20s %s", "Id", "State", "Frame");
    array_each (goroutine, &list->all)
        if (shows_all || !goroutine->group->is_runtime)
            print_row(debugger, goroutine);
    return !list->omission;
}

static bool run_on_thread(struct debugger *debugger, uint32_t thread, const char *command)
{
    const uint32_t selected = debugger->thread;
    const size_t level = debugger->level;
    debugger->thread = thread;
    const bool has_run = debugger_run_in_context(debugger, NULL, command);
    if (selected <= debugger_thread_count(debugger)) { /* the command may have loaded another */
        debugger->thread = selected;
        debugger->level = level;
    }
    return has_run;
}

/* Selects it, or only runs a command there. */
static bool enter(struct debugger *debugger, uint64_t id, const char *command)
{
    const struct goroutine_list *list = list_goroutines(debugger);
    if (!list)
        return false;
    const size_t count = array_count_up_to(&list->all, id);
    if (!count || list->all.items[count - 1].id != id)
        return debugger_error(debugger, "Unknown goroutine %" PRIu64 ".", id);
    const struct goroutine goroutine = list->all.items[count - 1];
    const uint32_t thread = goroutine.group->stack.number;
    if (thread && *command)
        return run_on_thread(debugger, thread, command);
    if (thread) {
        debugger->thread = thread;
        return debugger_switch_context(debugger, NULL);
    }
    struct saved_context context;
    AUTO_ERROR error = {0};
    if (!program_goroutine_context(debugger_program(debugger), goroutine.address, &context, &error))
        return debugger_fail(debugger, &error);
    return *command ? debugger_run_in_context(debugger, &context, command)
                    : debugger_switch_context(debugger, &context);
}

bool debugger_select_goroutine(struct debugger *debugger, uint64_t id)
{
    return enter(debugger, id, "");
}

bool goroutine_command(struct debugger *debugger, const char *arguments)
{
    int64_t id;
    if (!take_number(&arguments, &id) || id < 0)
        return debugger_error(debugger, "Usage: goroutine N [COMMAND]");
    if (!enter(debugger, (uint64_t)id, arguments))
        return false;
    if (!*arguments) {
        debugger_print(debugger, "[Switching to goroutine %" PRId64 "]", id);
        print_current_frame(debugger);
    }
    return true;
}
