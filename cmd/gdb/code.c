#include "cmd/gdb/code.h"

#include "cmd/engine/format/address_name.h"
#include "cmd/gdb/arm_code.h"
#include "core/base/text.h"

void append_code_label(struct debugger *debugger, uint64_t address, struct buffer *out)
{
    AUTO_BUFFER name = {0};
    if (debugger->print.demangles_code)
        append_address_name(&debugger->program, address, &name);
    else
        append_address_symbol(&debugger->program, address, &name);
    append_printable(buffer_span(&name), out);
}

static void append_name(void *debugger, uint64_t address, struct buffer *out)
{
    append_code_label(debugger, address, out);
}

bool code_open(struct debugger *debugger, struct disassembler *out)
{
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No core file is loaded.");
    struct program *program = debugger_program(debugger);
    *out = (struct disassembler){program->process.arch, debugger->disassembles_intel, append_name,
                                 .context = debugger};
    const char *failure = disassembler_open(out);
    return !failure || debugger_error(debugger, "%s", failure);
}

const char *code_marker(struct debugger *debugger, uint64_t address)
{
    struct frame frame;
    return debugger_frame(debugger, &frame) && frame.pc == address ? "=> " : "   ";
}

static struct span read_code(struct debugger *debugger, uint64_t address,
                             uint8_t bytes[LONGEST_INSTRUCTION])
{
    size_t size = LONGEST_INSTRUCTION;
    while (size && process_read(&debugger->program.process, address, bytes, size) != READ_OK)
        size--;
    return (struct span){bytes, size};
}

/* Instructions of one length are shown as a word, and others as bytes. */
static void append_bytes(const struct arch *arch, struct span code, struct buffer *out)
{
    enum { COLUMN = 19 };
    const size_t start = out->size;
    for (size_t i = 0; arch == arch->thumb && i < 2; i++)
        if (2 * i < code.size)
            buffer_format(out, "%s%04jx", i ? " " : "", span_element(code, i, 2));
        else
            buffer_string(out, "    ");
    if (arch->instruction_size)
        buffer_format(out, "%08jx", span_element(code, 0, arch->instruction_size));
    for (size_t i = 0; i < code.size && !arch->instruction_size && !arch->thumb; i++)
        buffer_format(out, "%s%02x", i ? " " : "", code.data[i]);
    while (!arch->instruction_size && !arch->thumb && out->size - start < COLUMN)
        buffer_byte(out, ' ');
    buffer_byte(out, '\t');
}

static size_t decode(struct debugger *debugger, struct disassembler *disassembler, struct span code,
                     uint64_t address, struct buffer *out)
{
    return disassembler->arch->thumb ? arm_code_append(debugger, disassembler, code, address, out)
                                     : disassemble(disassembler, code, address, out);
}

size_t code_append(struct debugger *debugger, const struct disassembler *disassembler,
                   uint64_t address, bool shows_bytes)
{
    uint8_t bytes[LONGEST_INSTRUCTION];
    AUTO_BUFFER text = {0};
    struct disassembler here = *disassembler;
    const struct span code = read_code(debugger, without_thumb_bit(here.arch, address), bytes);
    const size_t length = decode(debugger, &here, code, address, &text);
    if (!length && code.size < LONGEST_INSTRUCTION)
        return debugger_error(debugger, "Cannot access memory at address 0x%jx",
                              address + code.size);
    if (shows_bytes)
        append_bytes(here.arch, span_slice(code, 0, length ?: 1), &debugger->out);
    buffer_string(&debugger->out, length ? buffer_text(&text) : "(bad)");
    return length ?: 1;
}

void code_function_ranges(struct debugger *debugger, uint64_t address, range_array *out)
{
    struct program *program = debugger_program(debugger);
    const struct pc_info *info = pc_info_at(program, address, false);
    if (!info->module)
        return;
    struct binary *binary = info->module->binary;
    struct symbol symbol;
    struct range range;
    if (info->has_record && record_scope(&info->record).origin)
        for (struct cursor ranges = cursor_over(record_scope(&info->record).ranges);
             cursor_left(&ranges) && scope_next_range(&info->record, &ranges, &range);)
            array_push(out, range);
    else if (binary &&
             (binary_plt_stub(binary, info->address, &symbol) ||
              symbols_at(binary_symbols(binary), info->address, &symbol)) &&
             symbol.size)
        array_push(out, (struct range){symbol.address, symbol.address + symbol.size});
    array_each (part, out)
        *part = (struct range){part->start + info->module->bias, part->end + info->module->bias};
}

/* The start of the function's part with the byte before `end`. Padding belongs to the one before.
 */
static uint64_t start_before(struct debugger *debugger, uint64_t end)
{
    enum { LONGEST_PADDING = 64 };
    uint64_t start = 0;
    for (uint64_t at = end - 1; !start && end - at <= LONGEST_PADDING; at--) {
        range_array ranges = {0};
        code_function_ranges(debugger, at, &ranges);
        array_each (range, &ranges)
            start = range_holds(*range, at) ? range->start : start;
        array_deinit(&ranges);
    }
    return start;
}

bool code_step_back(struct debugger *debugger, const struct disassembler *disassembler,
                    uint64_t count, uint64_t *address)
{
    if (disassembler->arch->instruction_size && !disassembler->arch->thumb) {
        *address -= count * disassembler->arch->instruction_size;
        return true;
    }
    while (count && debugger_goes_on(debugger)) {
        const uint64_t start = start_before(debugger, *address);
        if (!start)
            return debugger_error(debugger,
                                  "No function ends at 0x%jx, so the instructions "
                                  "before it cannot be told apart.",
                                  *address);
        u64_array starts = {0};
        uint8_t bytes[LONGEST_INSTRUCTION];
        for (uint64_t at = start; at < *address && debugger_goes_on(debugger);) {
            AUTO_BUFFER text = {0};
            array_push(&starts, at);
            struct disassembler here = *disassembler;
            at += decode(debugger, &here, read_code(debugger, at, bytes), at, &text) ?: 1;
        }
        const uint64_t steps = MIN(count, starts.count);
        *address = steps ? starts.items[starts.count - steps] : *address;
        count -= steps;
        array_deinit(&starts);
    }
    return !count;
}
