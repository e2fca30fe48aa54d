/* The type or the value that a global name stands for. */
#include <dwarf.h>

#include "cmd/engine/value/globals.h"
#include "core/process/linking.h"
#include "dwarf/expr/operations.h"
#include "dwarf/info/names.h"

static const struct type *type_in(struct program *program, const struct name_match *match,
                                  pool_id id)
{
    return type_from(type_source_of(program, match->module, match->index), id);
}

const struct type *match_type(struct program *program, const struct name_match *match)
{
    return type_in(program, match, names_entity(match->index, &match->entry).type);
}

struct value match_symbol_as(struct frame_context *context, const struct name_match *match,
                             const struct type *type)
{
    if (match->symbol.type != STT_TLS)
        return value_at(type, match->symbol.address +
                                  (match->symbol.section == SHN_ABS ? 0 : match->module->bias));
    struct operation operations[] = {
        {.code = DW_OP_consts, .offset = (int64_t)match->symbol.address},
        {.code = DW_OP_form_tls_address}};
    AUTO_BUFFER location = {0};
    buffer_byte(&location, LOCATION_EXPRESSION);
    expression_pack(&(operation_array){.items = operations, .count = COUNT_OF(operations)},
                    &location);
    struct frame_context outside = context_in_module(context, match->module);
    return value_located(&outside, buffer_span(&location), type);
}

static bool is_code(const struct module *module, uint64_t address)
{
    const struct section *section =
        module->binary ? elf_section_at(module->binary->elf, address) : NULL;
    return section && (section->flags & SHF_EXECINSTR);
}

/* The names are gdb's. C says what `errno` is. */
static const struct type *type_of_symbol(struct program *program, const struct name_match *match)
{
    const struct symbol *symbol = &match->symbol;
    struct type type = {TYPE_UNKNOWN, .size = 1, .name = "<data variable, no debug info>"};
    if (symbol->type == STT_TLS &&
        span_equal(name_identifier(span_of_string(symbol->name)), span_of_string("errno")))
        type = (struct type){TYPE_INTEGER, TYPE_IS_SIGNED, .size = 4, .name = "int"};
    else if (symbol->type == STT_TLS)
        type.name = "<thread local variable, no debug info>";
    else if (symbol->type == STT_FUNC ||
             (symbol->type == STT_NOTYPE && symbol->section != SHN_ABS &&
              is_code(match->module, symbol->address)))
        type = (struct type){TYPE_FUNCTION, .size = 1, .name = "<text variable, no debug info>"};
    else if (symbol->type == STT_GNU_IFUNC)
        type = (struct type){TYPE_FUNCTION, .size = 1,
                             .name = "<text gnu-indirect-function variable, no debug info>"};
    if (type.kind == TYPE_FUNCTION)
        type.target = type_make(program, (struct type){.size = 1, .name = "<unknown return type>"});
    if (type.kind != TYPE_INTEGER)
        type.flags |= TYPE_IS_OF_SYMBOL;
    return type_make(program, type);
}

/* A library's variable is the copy that the dynamic linker bound its name to. */
static struct value as_linked(struct frame_context *context, struct module *module,
                              const char *name, struct value value)
{
    struct name_match bound = {0};
    if (!name || value.error || (!value.in_memory && value.is_located))
        return value;
    if (!process_bind_variable(&context->program->process, module, name, &bound.module,
                               &bound.symbol))
        return value_error(context,
                           "Several libraries define %s, and fastbt cannot tell which "
                           "of them %s uses.",
                           name, module->path);
    return bound.module == module ? value : match_symbol_as(context, &bound, value.type);
}

struct value local_as_linked(struct frame_context *context, uint16_t language, struct value value)
{
    struct module *module = context_pc_info(context)->module;
    if (!value.in_memory || !language_is_cxx(language) || !module || !module->binary ||
        module == context->program->process.executable ||
        !range_holds(module->range, value.address))
        return value;
    symbol_array symbols = {0};
    symbols_starting_at(binary_symbols(module->binary), value.address - module->bias, &symbols);
    const char *name = NULL;
    array_each (symbol, &symbols)
        if (starts_with(symbol->name, "_ZZ")) /* a local name (Itanium C++ ABI, 5.1.6) */
            name = symbol->name;
    array_deinit(&symbols);
    return as_linked(context, module, name, value);
}

/* The type of the function that a symbol is another name for; NULL if DWARF has none there. */
static const struct type *type_of_alias(struct program *program, struct name_match match)
{
    match.index =
        match.symbol.type == STT_FUNC ? program_detailed_index(program, match.module) : NULL;
    const pool_id id =
        match.index ? names_function_type(match.index, match.symbol.address, SEARCH_HINTED_UNITS)
                    : 0;
    return id ? type_in(program, &match, id) : NULL;
}

struct value match_value(struct frame_context *context, const struct name_match *match)
{
    struct program *program = context->program;
    if (!match->index)
        return match_symbol_as(context, match,
                               type_of_alias(program, *match) ?: type_of_symbol(program, match));
    const struct entity entity = names_entity(match->index, &match->entry);
    const struct type *type = type_in(program, match, entity.type);
    if (match->entry.kind == NAME_FUNCTION && !entity.address && !is_code(match->module, 0))
        return (struct value){.type = type}; /* all its ranges were discarded */
    if (match->entry.kind == NAME_FUNCTION)
        return value_at(type, entity.address + match->module->bias);
    struct frame_context outside = context_in_module(context, match->module);
    const struct value value =
        as_linked(context, match->module, pool_string(&match->index->pool, entity.symbol),
                  value_unsettled(&outside, entity.location, type));
    return value.in_memory ? value_settle(&outside, value)
                           : value_located(&outside, entity.location, type);
}

static struct name_match symbol_named(struct process *process, struct module *module,
                                      const char *name)
{
    struct name_match match = {0};
    struct binary *own = module_binary(process, module);
    if (own && !symbol_is_dynamic(&own->exported, name) &&
        symbols_named(binary_symbols(own), name, &match.symbol))
        match.module = module;
    for (size_t i = 0; !match.module && i < process->link_order.count; i++) {
        const struct binary *binary = module_binary(process, process->link_order.items[i]);
        if (binary && symbol_find_exported(&binary->exported, name, &match.symbol))
            match.module = process->link_order.items[i];
    }
    struct name_match bound = {0};
    if (match.module != module && own && symbol_find_exported(&own->exported, name, &bound.symbol))
        return process_bind_variable(process, module, name, &bound.module, &bound.symbol)
                   ? bound
                   : (struct name_match){0};
    return match;
}

bool global_static_member(struct frame_context *context, struct module *module, const char *owner,
                          const struct member *member, struct value *out)
{
    AUTO_FREE char *name = string_format("%s::%s", owner, member->name);
    uint64_t key = name_key(name);
    const struct name_query query = {
        context->program, name, {&key, 1, 1}, 1 << NAME_VARIABLE, .module = module};
    const struct type *type = type_strip(member->type);
    const bool lacks_length = type->kind == TYPE_ARRAY && (type->flags & TYPE_IS_INCOMPLETE);
    struct name_match match = member->symbol
                                  ? symbol_named(&context->program->process, module, member->symbol)
                                  : global_find_symbol(&query);
    if (!match.module)
        return false;
    const uint64_t element_size = lacks_length ? type_size(type->target) : 0;
    *out = match_symbol_as(context, &match,
                           element_size ? type_array_of(context->program, type->target,
                                                        match.symbol.size / element_size)
                                        : member->type);
    return true;
}
