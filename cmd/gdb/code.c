#include "cmd/gdb/code.h"

#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"
#include "core/base/text.h"

static enum label_style label_style(const struct debugger *debugger)
{
    return debugger->print.demangles_code ? LABEL_DEMANGLED : LABEL_MANGLED;
}

bool code_options(struct debugger *debugger, struct instruction_options *out)
{
    *out = (struct instruction_options){.is_intel = debugger->disassembles_intel,
                                        .labels = label_style(debugger)};
    struct frame_facts frame;
    if (debugger->program && debugger_frame(debugger, &frame))
        out->frame = frame.id;
    AUTO_ERROR error = {0};
    return code_can_disassemble(debugger_program(debugger), out, &error) ||
           debugger_fail(debugger, &error);
}

void append_code_label(struct debugger *debugger, uint64_t address, struct buffer *out)
{
    AUTO_BUFFER name = {0};
    code_append_label(debugger_program(debugger), address, label_style(debugger), &name);
    append_printable(buffer_span(&name), out);
}

int64_t append_code_symbol(struct debugger *debugger, uint64_t address, struct buffer *out)
{
    AUTO_BUFFER label = {0};
    struct label_options plain = debugger->print.labels;
    plain.shows_line = false;
    struct program *program = debugger_program(debugger);
    program_set_label_options(program, plain);
    code_append_label(program, address, label_style(debugger), &label);
    program_set_label_options(program, debugger->print.labels);
    if (!label.size)
        return 0;
    const char *text = buffer_text(&label) + strlen(" <");
    const size_t length = label.size - strlen(" <>");
    size_t end = length;
    while (end && text[end - 1] >= '0' && text[end - 1] <= '9')
        end--;
    const bool has_offset = end && end < length && (text[end - 1] == '+' || text[end - 1] == '-');
    append_printable((struct span){(const uint8_t *)text, has_offset ? end - 1 : length}, out);
    return has_offset ? strtoll(text + end - 1, NULL, 10) : 0;
}

const char *function_name_at(struct debugger *debugger, uint64_t address)
{
    struct program *program = debugger_program(debugger);
    struct code_facts code;
    AUTO_BUFFER label = {0};
    if (code_describe(program, address, &code, NULL))
        code_append_label(program, code.entry ?: address, LABEL_DEMANGLED, &label);
    if (!label.size)
        return "??";
    return arena_text(&debugger->scratch,
                      span_slice(buffer_span(&label), strlen(" <"), label.size - strlen(" <>")));
}

const char *code_marker(struct debugger *debugger, uint64_t address)
{
    struct frame_facts frame;
    return debugger->program && debugger_frame(debugger, &frame) && frame.pc == address ? "=> "
                                                                                        : "   ";
}

size_t print_instruction(struct debugger *debugger, const struct instruction_options *options,
                         uint64_t address)
{
    AUTO_ERROR error = {0};
    const size_t length = code_append_instruction(debugger_program(debugger), options, address,
                                                  &debugger->out, &error);
    if (!length)
        debugger_fail(debugger, &error);
    return length;
}
