/* Pointers, with the symbol or the text that they point at. */
#include <inttypes.h>

#include "cmd/engine/value/value.h"
#include "core/elf/demangle.h"

static bool has_aliases(struct binary *binary, uint64_t address)
{
    symbol_array symbols = {0};
    symbols_starting_at(binary_symbols(binary), address, &symbols);
    const bool several = symbols.count > 1;
    array_deinit(&symbols);
    return several;
}

/* gdb prefers DWARF's name for code. That takes a record, so it is read only where it can differ.
 */
static void name_code(struct reporter *reporter, struct module *module, struct symbol *symbol,
                      uint64_t address, struct buffer *out)
{
    struct record record;
    const bool may_differ = strchr(symbol->name, '.') ||
                            has_aliases(module->binary, symbol->address) ||
                            strstr(symbol->name, "17h") || strstr(symbol->name, "Ul") ||
                            strncmp(symbol->name, "_R", 2) == 0;
    if (may_differ && reporter_record(reporter, address, &module, &record)) {
        const struct origin origin = origin_get(record.pool, record_scope(&record).origin);
        if (origin.symbol && record.entry <= address - module->bias) {
            symbol->address = record.entry;
            if (record.language == DW_LANG_Rust && origin.shown)
                buffer_string(out, origin.shown);
            else
                demangle(origin.shown && origin.symbol[0] != '_' ? symbol->name : origin.symbol,
                         NAME_WITH_PARAMETERS, out);
            return;
        }
    }
    if (symbol->name[0] == '_' && binary_dwarf_file(module->binary))
        demangle(symbol->name, NAME_WITH_PARAMETERS, out);
    else
        append_symbol_name(symbol->name, out);
}

static void name_address(struct reporter *reporter, struct module *module, uint64_t address,
                         struct buffer *out)
{
    struct binary *binary = module->binary;
    struct symbol symbol;
    const bool is_stub = binary_plt_stub(binary, address - module->bias, &symbol);
    const bool is_code = process_is_code(reporter->process, address);
    if (!is_stub && (!symbols_at(binary_symbols(binary), address - module->bias, &symbol) ||
                     (!symbol.size && !is_code)))
        return;
    buffer_string(out, " <");
    if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)
        name_code(reporter, module, &symbol, address, out);
    else
        append_symbol_name(symbol.name, out);
    buffer_string(out, is_stub ? "@plt" : "");
    if (address - module->bias != symbol.address)
        buffer_format(out, "+%" PRIu64, address - module->bias - symbol.address);
    buffer_byte(out, '>');
}

void append_address_name(struct reporter *reporter, uint64_t address, struct buffer *out)
{
    struct module *module = process_module_at(reporter->process, address);
    if (!reporter_index(reporter, module))
        return;
    char *name = map_get(&reporter->pointer_names, address).pointer;
    if (!name) {
        AUTO_BUFFER text = {0};
        name_address(reporter, module, address, &text);
        name = arena_text(&reporter->arena, buffer_span(&text));
        map_put_pointer(&reporter->pointer_names, address, name);
    }
    buffer_string(out, name);
}

static void print_address(struct printer *printer, uint64_t address)
{
    buffer_format(printer->out, "0x%" PRIx64, address);
    append_address_name(printer->view->reporter, address, printer->out);
}

void print_pointer(struct printer *printer, const struct value *value)
{
    const struct pool *pool = viewpoint_pool(printer->view);
    if (value->type.kind == TYPE_FUNCTION) {
        buffer_format(printer->out, "{%s} ", pool_string(pool, value->type.name) ?: "?");
        print_address(printer, value->address);
        return;
    }
    const uint64_t address = (uint64_t)value_bits(value);
    const struct type target = type_get(pool, value->type.target);
    print_address(printer, address);
    if (target.kind == TYPE_CHARACTER && address && !printer->is_rust) {
        buffer_byte(printer->out, ' ');
        print_string_at(printer, address, UINT64_MAX, &target);
    }
}

static const char *member_at(const struct printer *printer, const struct type *type, uint64_t place)
{
    struct cursor in = cursor_over(type->members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);)
        if ((uint64_t)member.number == place)
            return pool_string(viewpoint_pool(printer->view), member.name);
    return NULL;
}

/* A function's address, or its place in the virtual table marked by a low bit; and how far `this`
 * moves. In the ARM C++ ABI the bit is in the second word. */
static void print_method_pointer(struct printer *printer, const struct value *value)
{
    const struct arch *arch = printer->view->reporter->process->arch;
    const uint64_t function = span_element(value->bytes, 0, arch->word_size);
    const int64_t second =
        sign_extend(span_element(value->bytes, 1, arch->word_size), arch->word_size);
    const bool marks_second = arch->marks_method_adjustment;
    const bool is_virtual = (marks_second ? (uint64_t)second : function) & 1;
    const int64_t adjustment = second >> marks_second;
    const char *method =
        adjustment ? NULL : member_at(printer, &value->type, function / arch->word_size);
    if (!function && !is_virtual) {
        buffer_string(printer->out, "NULL");
        return;
    }
    if (is_virtual && method) {
        buffer_format(printer->out, "&virtual %s", method);
    } else if (is_virtual) {
        buffer_format(printer->out, "&virtual table offset %" PRIu64, function & ~UINT64_C(1));
    } else {
        buffer_format(printer->out, "(%s) ",
                      pool_string(viewpoint_pool(printer->view), value->type.name) ?: "?");
        print_address(printer, function);
    }
    if (adjustment)
        buffer_format(printer->out, ", this adjustment %" PRId64, adjustment);
}

void print_member_pointer(struct printer *printer, const struct value *value)
{
    const int64_t offset = sign_extend((uint64_t)value_bits(value), value->bytes.size);
    const char *member = member_at(printer, &value->type, (uint64_t)offset);
    if (value->type.kind == TYPE_METHOD_POINTER)
        print_method_pointer(printer, value);
    else if (member)
        buffer_format(printer->out, "&%s", member);
    else if (offset == -1)
        buffer_string(printer->out, "NULL");
    else
        buffer_format(printer->out, "%" PRId64, offset);
}
