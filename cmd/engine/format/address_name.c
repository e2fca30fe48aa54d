#include "cmd/engine/format/address_name.h"

#include <inttypes.h>

#include "cmd/engine/format/type_name.h"
#include "cmd/engine/stack/frame.h"
#include "core/elf/demangle.h"
#include "dwarf/info/names.h"
#include "index/names/names.h"

static bool has_aliases(struct binary *binary, uint64_t address)
{
    symbol_array symbols = {0};
    symbols_starting_at(binary_symbols(binary), address, &symbols);
    const bool several = symbols.count > 1;
    array_deinit(&symbols);
    return several;
}

/* The C runtime's start files have no DWARF, and learning so would take a search of all units.
 * Their functions have no sizes, but for the entry point. */
static bool is_of_start_files(const struct symbol *symbol)
{
    return !symbol->size || strcmp(symbol->name, "_start") == 0;
}

/* `main`, or an `extern "C"` function in a binary that handles C++'s exceptions. */
static bool may_be_unmangled_cxx(struct binary *binary, const char *name)
{
    return strcmp(name, "main") == 0 ||
           (!is_mangled_cxx(name) && symbol_is_dynamic(&binary->exported, "__gxx_personality_v0"));
}

/* gdb prefers DWARF's name for code. That takes a record, so it is read only where it can differ.
 */
static bool dwarf_name_may_differ(struct binary *binary, const struct symbol *symbol)
{
    const bool is_clone = strchr(symbol->name, '.');
    /* Rust's older mangling ends in a hash, "17h" and 16 digits; its newer one starts with _R. */
    const bool is_rust = strstr(symbol->name, "17h") || starts_with(symbol->name, "_R");
    const bool is_lambda = strstr(symbol->name, "Ul"); /* Itanium ABI, <closure-type-name> */
    const bool may_be_fortran = (*symbol->name && symbol->name[strlen(symbol->name) - 1] == '_') ||
                                strstr(symbol->name, "_MOD_");
    return is_clone || is_rust || may_be_fortran || is_lambda ||
           has_aliases(binary, symbol->address) ||
           (!is_of_start_files(symbol) && may_be_unmangled_cxx(binary, symbol->name));
}

/* gdb's name for a C++ function that has no linkage name: DWARF's, with the types of its
 * parameters. */
static bool append_signature(struct program *program, struct module *module,
                             const struct record *record, const char *name, struct buffer *out)
{
    struct index *index = program_detailed_index(program, module);
    const struct type *function =
        type_from(type_source_of(program, module, index),
                  names_function_type(index, record->entry, SEARCH_ALL_UNITS));
    if (function->kind != TYPE_FUNCTION)
        return false;
    buffer_string(out, name);
    append_parameter_list(function, record->language, strstr(name, "<lambda"), out);
    return true;
}

static void name_code(struct program *program, struct module *module, struct symbol *symbol,
                      uint64_t address, struct buffer *out)
{
    struct record record;
    if (dwarf_name_may_differ(module->binary, symbol) &&
        program_record(program, address, &module, &record)) {
        const struct origin origin = origin_get(record.pool, record_scope(&record).origin);
        if (origin.symbol &&
            (record.entry <= address - module->bias || symbol->address != address - module->bias)) {
            const bool is_built = origin.shown && !is_mangled_cxx(origin.symbol);
            const bool has_signature =
                is_built && (strstr(origin.shown, "<lambda") ||
                             (language_is_cxx(record.language) && !is_mangled_cxx(symbol->name)));
            symbol->address = record.entry;
            if ((record.language == DW_LANG_Rust || language_is_fortran(record.language)) &&
                origin.shown)
                buffer_string(out, origin.shown);
            else if (!has_signature ||
                     !append_signature(program, module, &record, origin.shown, out))
                demangle(is_built ? symbol->name : origin.symbol, NAME_AS_DEFINED, out);
            return;
        }
    }
    if (symbol->name[0] == '_' && binary_dwarf_file(module->binary))
        demangle(symbol->name, NAME_AS_DEFINED, out);
    else
        append_symbol_name(symbol->name, out);
}

static void append_line_of(struct program *program, uint64_t address, struct buffer *out)
{
    const struct source_location *location =
        &pc_info_at(program, address, false)->levels[0].location;
    if (location->file)
        buffer_format(out, " at %s:%u", location->file, location->line);
}

static void name_address(struct program *program, struct module *module, uint64_t address,
                         bool is_raw, struct label_options options, struct buffer *out)
{
    struct binary *binary = module->binary;
    struct symbol symbol;
    const bool is_stub = binary_plt_stub(binary, address - module->bias, &symbol);
    const bool is_code = process_is_code(&program->process, address);
    if (!is_stub && (!symbols_at(binary_symbols(binary), address - module->bias, &symbol) ||
                     (!symbol.size && (!is_code || symbol.type == STT_OBJECT))))
        return;
    if (symbol.is_thumb)
        address = without_thumb_bit(program->process.arch, address);
    if (options.max_offset && address - module->bias - symbol.address > options.max_offset)
        return;
    buffer_string(out, " <");
    /* A function of C keeps the name that DWARF gives it, without the suffix of a clone. */
    if (is_raw && (!is_code || is_mangled_cxx(symbol.name)))
        buffer_string(out, symbol.name);
    else if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)
        name_code(program, module, &symbol, address, out);
    else
        append_symbol_name(symbol.name, out);
    buffer_string(out, is_stub ? "@plt" : "");
    if (address - module->bias != symbol.address) /* A cold part may lie before the entry. */
        buffer_format(out, "%+" PRId64, (int64_t)(address - module->bias - symbol.address));
    if (options.shows_line && is_code)
        append_line_of(program, address, out);
    buffer_byte(out, '>');
}

void append_address_name(struct program *program, uint64_t address, struct buffer *out)
{
    address = without_tag(program->process.arch, address);
    struct module *module = process_module_at(&program->process, address);
    if (!program_index(program, module))
        return;
    char *name = map_get(&program->address_names, address).pointer;
    if (!name) {
        AUTO_BUFFER text = {0};
        name_address(program, module, address, false, (struct label_options){0}, &text);
        name = arena_text(&program->arena, buffer_span(&text));
        map_put_pointer(&program->address_names, address, name);
    }
    buffer_string(out, name);
}

void append_address_label(struct program *program, uint64_t address, bool is_raw,
                          struct buffer *out)
{
    if (!is_raw && !program->labels.max_offset && !program->labels.shows_line) {
        append_address_name(program, address, out);
        return;
    }
    address = without_tag(program->process.arch, address);
    struct module *module = process_module_at(&program->process, address);
    if (program_index(program, module))
        name_address(program, module, address, is_raw, program->labels, out);
}
