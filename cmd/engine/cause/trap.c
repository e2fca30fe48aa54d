/* A trap instruction that clang has marked with its reason. */
#include <signal.h>

#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/recognisers.h"

struct suspect marked_trap(const struct crash_facts *facts)
{
    const struct signal_info *signal = &facts->signal;
    if ((signal->number != SIGILL && signal->number != SIGTRAP) || signal_was_sent(signal))
        return (struct suspect){0};
    return instruction_at(facts, facts->interrupted);
}

/* __builtin_verbose_trap is an inlined function, named __clang_trap_msg$CATEGORY$MESSAGE. */
bool recognise_verbose_trap(const struct crash_facts *facts, struct finding *out)
{
    static const char prefix[] = "__clang_trap_msg$";
    if (marked_trap(facts).kind != SUSPECT_TRAP)
        return false;
    const struct frame *frame = facts->crashed.frames.items;
    while (frame < array_last(&facts->crashed.frames) && frame->machine != facts->interrupted)
        frame++;
    const char *name = frame->location->function ?: "";
    if (frame->machine != facts->interrupted || strncmp(name, prefix, strlen(prefix)) != 0)
        return false;
    const char *category = name + strlen(prefix), *end = strchr(category, '$');
    if (!end)
        return false;
    conclude(out, CAUSE_TRAP, "trap instruction");
    quote_constant(out, arena_format(out->arena, "%.*s", (int)(end - category), category));
    quote_constant(out, end + 1);
    set_detail(out, span_of_string(without_source_line(end + 1)));
    return true;
}
