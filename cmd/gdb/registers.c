/* info registers: the general ones of the innermost frame. */
#include "cmd/engine/stack/address_name.h"
#include "cmd/gdb/debugger.h"
#include "core/base/text.h"

void append_flags(const char *const *names, uint64_t flags, struct buffer *out)
{
    buffer_string(out, "[ ");
    for (size_t bit = 0; bit < 32; bit++)
        if (names[bit] && flags >> bit & 1)
            buffer_format(out, "%s ", names[bit]);
    buffer_byte(out, ']');
}

static int find_slot(const struct arch *arch, const char *name)
{
    const int number = strcmp(name, "pc") == 0   ? arch->pc
                       : strcmp(name, "sp") == 0 ? arch->sp
                       : strcmp(name, "fp") == 0 ? arch->frame_pointer
                                                 : INT8_MIN;
    for (int slot = 0; slot < arch->slot_count; slot++)
        if (arch->slots[slot].number == number || strcmp(arch->slots[slot].name, name) == 0)
            return slot;
    return -1;
}

static bool print_register(struct debugger *debugger, const char *name)
{
    const struct process *process = &debugger->program.process;
    const struct arch *arch = process->arch;
    const int slot = find_slot(arch, name);
    if (slot < 0)
        return debugger_error(debugger, "Invalid register `%s'", name);
    const uint64_t value =
        span_element(process->target->threads.items[debugger->thread - 1].registers, (uint64_t)slot,
                     arch->word_size);
    const struct register_slot *described = &arch->slots[slot];
    struct buffer *out = &debugger->out;
    buffer_format(out, "%-14s 0x%-17jx ", name, value);
    if (described->kind == SLOT_INTEGER)
        buffer_format(out, "%jd", sign_extend(value, arch->word_size));
    else if (described->kind == SLOT_FLAGS)
        append_flags(arch->flag_names, value, out);
    else
        buffer_format(out, "0x%jx", value);
    AUTO_BUFFER symbol = {0};
    if (described->kind == SLOT_CODE_POINTER)
        append_address_name(&debugger->program, value, &symbol);
    append_printable(buffer_span(&symbol), out);
    buffer_byte(out, '\n');
    return true;
}

bool info_registers_command(struct debugger *debugger, const char *arguments)
{
    if (!debugger->is_loaded)
        return debugger_error(debugger, "The program has no registers now.");
    AUTO_FREE char *names = string_format(
        "%s", *arguments ? arguments : debugger->program.process.arch->general_registers);
    char *rest;
    for (const char *name = strtok_r(names, " \t$", &rest); name;
         name = strtok_r(NULL, " \t$", &rest))
        if (!print_register(debugger, name))
            return false;
    return true;
}
