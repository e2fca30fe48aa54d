/* A trap instruction that clang has marked with its reason. */
#include <signal.h>

#include "cmd/engine/cause/message.h"

/* __builtin_verbose_trap is an inlined function, named __clang_trap_msg$CATEGORY$MESSAGE. */
static bool explain_verbose_trap(struct crash_analysis *analysis)
{
    static const char prefix[] = "__clang_trap_msg$";
    const struct frame *frame = analysis->crashed.frames.items;
    while (frame < array_last(&analysis->crashed.frames) && frame->machine != analysis->interrupted)
        frame++;
    const char *name = frame->location->function ?: "";
    if (frame->machine != analysis->interrupted || strncmp(name, prefix, strlen(prefix)) != 0)
        return false;
    const char *category = name + strlen(prefix), *end = strchr(category, '$');
    if (!end)
        return false;
    conclude(analysis, CAUSE_TRAP, "trap instruction: %.*s%s", (int)(end - category), category,
             end > category ? ": " : "");
    append_line(analysis, span_of_string(end + 1));
    buffer_string(&analysis->identity, without_source_line(end + 1));
    return true;
}

bool explain_marked_trap(struct crash_analysis *analysis)
{
    const struct signal_info *signal = &analysis->signal;
    if ((signal->number != SIGILL && signal->number != SIGTRAP) || signal_was_sent(signal))
        return false;
    const struct suspect suspect = instruction_at(analysis, analysis->interrupted);
    if (suspect.kind == SUSPECT_CHECK)
        return explain_trapped_check(analysis, suspect.operand);
    return suspect.kind == SUSPECT_TRAP && explain_verbose_trap(analysis);
}
