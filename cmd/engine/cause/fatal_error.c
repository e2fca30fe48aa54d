/* The message of Py_FatalError, where it is no constant of the caller. That function and
 * _Py_FatalErrorFunc call fileno before they pass it on (Python/pylifecycle.c), so a register that
 * calls preserve still holds it, and no DWARF is needed. */

#include "cmd/engine/cause/constants.h"
#include "cmd/engine/cause/message.h"

enum { LONGEST_TEXT = 4096 };

/* Of the two texts that _Py_FatalErrorFunc holds, this leaves out its caller's name. */
static bool is_message(const struct crash_facts *facts, uint64_t address)
{
    AUTO_BUFFER buffer = {0};
    if (!process_read_string(facts->process, address, LONGEST_TEXT, &buffer))
        return false;
    const char *text = buffer_text(&buffer);
    return strchr(text, ' ') && is_plain_text(text);
}

void quote_python_message(const struct crash_facts *facts, struct finding *out)
{
    const struct arch *arch = facts->process->arch;
    const struct frame *fatal = FRAME_NAMED(&facts->crashed, "Py_FatalError", "_Py_FatalErrorFunc");
    const struct frame *caller = physical_caller(facts, fatal);
    /* If it does the work itself, its registers have had other uses since. */
    const struct frame *ending = ending_frame(facts);
    if (!caller || facts->is_stored || fatal->kind != FRAME_NORMAL || !ending ||
        ending->machine >= fatal->machine)
        return;
    const struct machine_frame *own = fatal->machine, *outer = caller->machine;
    const uint64_t preserved = arch->callee_saved & own->known & outer->known;
    uint64_t message = 0;
    for (unsigned regno = 0; regno < MAX_REGISTERS; regno++) {
        /* A register that it has not changed holds something of its caller's. */
        if (!(preserved & register_bit(regno)) || regno == arch->sp ||
            own->registers[regno] == outer->registers[regno] ||
            !is_message(facts, own->registers[regno]))
            continue;
        if (message)
            return;
        message = own->registers[regno];
    }
    quote_memory(facts, out, message, UINT64_MAX);
}
