#include "cmd/engine/query/functions.h"

#include "cmd/engine/format/address_name.h"
#include "cmd/engine/query/question.h"
#include "core/elf/demangle.h"

bool code_describe(struct program *program, uint64_t address, struct code_facts *out,
                   struct error *error)
{
    until_sound (program) {
        const struct pc_info *info = pc_info_at(program, address, false);
        *out = (struct code_facts){process_is_code(&program->process, address), info->entry,
                                   info->levels[0].location};
    }
    return question_succeeded(program, NULL, error);
}

void function_ranges(struct program *program, uint64_t address, range_array *out)
{
    const struct pc_info *info = pc_info_at(program, address, false);
    if (!info->module)
        return;
    const uint64_t bias = info->module->bias;
    struct binary *binary = info->module->binary;
    struct symbol symbol;
    struct range range;
    if (info->has_record && record_scope(&info->record).origin)
        for (struct cursor ranges = cursor_over(record_scope(&info->record).ranges);
             cursor_left(&ranges) && scope_next_range(&info->record, &ranges, &range);)
            array_push(out, (struct range){range.start + bias, range.end + bias});
    else if (binary &&
             (binary_plt_stub(binary, info->address, &symbol) ||
              symbols_at(binary_symbols(binary), info->address, &symbol)) &&
             symbol.size)
        array_push(out, (struct range){symbol.address + bias, symbol.address + symbol.size + bias});
}

void code_function_ranges(struct program *program, uint64_t address, range_array *out)
{
    const size_t start = out->count;
    until_sound (program) {
        out->count = start;
        function_ranges(program, address, out);
    }
}

static bool append_mangled_function(struct program *program, uint64_t address, struct buffer *out)
{
    struct module *module;
    struct record record;
    if (!program_record(program, address, &module, &record))
        return false;
    const char *name = origin_get(record.pool, record_scope(&record).origin).symbol;
    address -= module->bias;
    if (!name || !is_mangled_cxx(name) || address < record.entry)
        return false;
    if (address == record.entry)
        buffer_format(out, " <%s>", name);
    else
        buffer_format(out, " <%s+%ju>", name, address - record.entry);
    return true;
}

void append_label(struct program *program, uint64_t address, enum label_style style,
                  struct buffer *out)
{
    if (style == LABEL_MANGLED)
        append_address_label(program, address, true, out);
    else if (style == LABEL_DEMANGLED || !append_mangled_function(program, address, out))
        append_address_label(program, address, false, out);
}

void code_append_label(struct program *program, uint64_t address, enum label_style style,
                       struct buffer *out)
{
    const size_t start = out->size;
    until_sound (program) {
        out->size = start;
        append_label(program, address, style, out);
    }
}
