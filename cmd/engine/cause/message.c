#include "cmd/engine/cause/message.h"

#include <signal.h>

const struct frame *physical_caller(const struct crash_facts *facts, const struct frame *frame)
{
    for (const struct frame *at = frame; at && at <= array_last(&facts->crashed.frames); at++)
        if (at->machine != frame->machine && at->kind != FRAME_TAIL_CALL)
            return at->machine->found_by == FOUND_BY_SCAN ? NULL : at;
    return NULL;
}

const struct frame *ending_frame(const struct crash_facts *facts)
{
    const struct thread_frames *stack = &facts->crashed;
    if (facts->signal.number == SIGABRT)
        return physical_caller(facts, FRAME_NAMED(stack, "abort"));
    if (facts->signal.number != SIGTRAP || stack->first >= stack->frames.count)
        return NULL;
    if (signal_is_fault(&facts->signal))
        return &stack->frames.items[stack->first];
    return physical_caller(facts, FRAME_NAMED(stack, "raise", "gsignal"));
}

const char *module_soname(const struct module *module)
{
    return module && module->binary ? elf_soname(module->binary->elf) : NULL;
}

uint64_t variable_address(struct module *module, const char *name)
{
    struct symbol symbol;
    return module && module->binary &&
                   (symbol_find_exported(&module->binary->exported, name, &symbol) ||
                    symbols_named(binary_symbols(module->binary), name, &symbol))
               ? symbol.address + module->bias
               : 0;
}

static bool is_same_line(const struct crash_facts *facts, uint64_t first, uint64_t second)
{
    for (uint64_t a, b; process_read_uint(facts->process, first++, 1, &a) &&
                        process_read_uint(facts->process, second++, 1, &b) && a == b;)
        if (!a || a == '\n')
            return true;
    return false;
}

uint64_t only_text_in_frame(const struct crash_facts *facts, const struct frame *frame,
                            text_finder *find)
{
    enum { LARGEST_FRAME = 1 << 20 };
    const struct arch *arch = facts->process->arch;
    const struct frame *caller = physical_caller(facts, frame);
    if (!caller)
        return 0;
    const uint64_t start = frame->machine->registers[arch->sp];
    const uint64_t size = caller->machine->registers[arch->sp] - start;
    uint64_t only = 0;
    for (uint64_t offset = 0; size <= LARGEST_FRAME && offset < size; offset += arch->word_size) {
        const uint64_t text = find(facts, start + offset);
        if (text && only && !is_same_line(facts, text, only))
            return 0;
        only = text ?: only;
    }
    return only;
}

const char *without_source_line(const char *message)
{
    const char *found = strstr(message, ": assertion ") ?: strstr(message, ": libc++ Hardening ");
    return found ? found + strlen(": ") : message;
}
