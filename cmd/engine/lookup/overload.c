/* C++ functions that share a name. Their symbols tell them apart, and have the parameters in one
 * text. */
#include "cmd/engine/lookup/scopes.h"
#include "core/base/brackets.h"
#include "core/elf/demangle.h"
#include "dwarf/info/unit_ranges.h"

static bool has_parameters(struct span part)
{
    return (name_identifier(part).size || span_starts_with(part, "~")) &&
           name_length_until((const char *)part.data, part.size, "(") < part.size;
}

/* People write std::ostream as well as what it stands for. */
static bool is_named(const struct name_query *query, const char *symbol)
{
    static const enum name_style styles[] = {NAME_AS_DEFINED, NAME_WITH_PARAMETERS};
    AUTO_FREE char *bare = symbol_without_version(symbol);
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        AUTO_BUFFER text = {0};
        demangle(bare, styles[i], &text);
        const uint64_t own = name_key(buffer_text(&text));
        array_each (key, &query->keys)
            if (*key == own)
                return true;
    }
    return false;
}

/* The destructor that also frees the object (Itanium C++ ABI, 5.1.4.3). */
static bool is_secondary(const char *symbol)
{
    return strstr(symbol, "D0Ev");
}

struct name_match find_overload(const struct name_query *query)
{
    struct name_match match = {0};
    struct module *module;
    if (!(query->kinds & 1 << NAME_FUNCTION) || !has_parameters(name_last_part(query->name)))
        return match;
    for (size_t i = 0; !match.module && (module = global_next_module(query, &i));) {
        struct binary *binary = module_binary(&query->program->process, module);
        if (!binary)
            continue;
        array_each (each, symbols_for(query, binary)) {
            const struct symbol symbol = symbols_get(binary_symbols(binary), each->number);
            if (symbol.type == STT_FUNC && (!match.module || is_secondary(match.symbol.name)) &&
                is_named(query, symbol.name))
                match = (struct name_match){module, .symbol = symbol};
        }
    }
    return match;
}

static bool has_internal_linkage(const char *symbol)
{
    return starts_with(symbol, "_ZL") || strstr(symbol, "_GLOBAL__N");
}

/* Static functions of two units only share a name. */
static bool is_seen_with(const struct name_match *match, const struct symbol *symbol)
{
    if (!match->index ||
        ((match->entry.flags & NAME_IS_EXTERNAL) && !has_internal_linkage(symbol->name)))
        return !has_internal_linkage(symbol->name);
    const struct unit *unit =
        index_dwarf(match->index)
            ? dwarf_unit_at(match->index->dwarf, symbol->address, SEARCH_HINTED_UNITS)
            : NULL;
    return unit && unit->offset == match->entry.unit_offset;
}

struct overload {
    uint64_t signature;
    struct symbol symbol;
};
typedef ARRAY(struct overload) overload_array;

/* A constructor or a destructor has several symbols for one signature, as a versioned name has. */
static void add_overload(overload_array *overloads, const struct symbol *symbol)
{
    AUTO_FREE char *bare = symbol_without_version(symbol->name);
    AUTO_BUFFER text = {0};
    demangle(bare, NAME_WITH_PARAMETERS, &text);
    const struct overload overload = {hash_bytes(buffer_span(&text)), *symbol};
    if (!strchr(buffer_text(&text), '(') || strchr(bare, '.'))
        return;
    array_each (known, overloads) {
        if (known->signature != overload.signature)
            continue;
        if (is_secondary(known->symbol.name))
            *known = overload;
        return;
    }
    array_push(overloads, overload);
}

static struct values overloads_of(const struct name_scope *scope, const struct name_query *query,
                                  const struct meaning *meaning)
{
    struct frame_context *context = scope->context;
    const struct name_match *match = &meaning->match;
    if (!meaning->is_value || meaning->value.error || meaning->value.type->kind != TYPE_FUNCTION)
        return (struct values){0};
    struct binary *binary = match->module ? match->module->binary : NULL;
    overload_array overloads = {0};
    struct symbol own;
    if (binary &&
        symbols_at(binary_symbols(binary), meaning->value.address - match->module->bias, &own) &&
        is_mangled_cxx(own.name)) {
        array_each (each, symbols_for(query, binary)) {
            const struct symbol symbol = symbols_get(binary_symbols(binary), each->number);
            if (each->key == match->entry.key && symbol.type == STT_FUNC &&
                is_seen_with(match, &symbol))
                add_overload(&overloads, &symbol);
        }
    }
    const size_t count = MAX(overloads.count, 1);
    struct value *functions = arena_allocate(context->arena, count * sizeof *functions);
    functions[0] = meaning->value;
    for (size_t i = 0; i < overloads.count; i++)
        if (count > 1 || span_starts_with(name_last_part(query->name), "~"))
            functions[i] = match_value(
                context, &(struct name_match){match->module, .symbol = overloads.items[i].symbol});
    array_deinit(&overloads);
    return (struct values){functions, count};
}

struct values lookup_overloads(const struct name_scope *scope, const char *name)
{
    const struct name_query query = {scope->context->program, name, .kinds = VALUE_KINDS};
    struct meaning meaning;
    return look_up(scope, name, ALL_KINDS, &meaning) ? overloads_of(scope, &query, &meaning)
                                                     : (struct values){0};
}

struct values lookup_methods(const struct name_scope *scope, const struct type *class,
                             const char *name)
{
    struct name_query query = query_from(scope, name, 1 << NAME_FUNCTION);
    struct meaning meaning;
    const struct values methods = find_in_type(scope, class, &query, &meaning)
                                      ? overloads_of(scope, &query, &meaning)
                                      : (struct values){0};
    array_deinit(&query.keys);
    return methods;
}
