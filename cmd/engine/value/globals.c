#include "cmd/engine/value/globals.h"

#include "core/base/brackets.h"
#include "core/elf/demangle.h"

static bool is_value(const struct name_entry *entry)
{
    return VALUE_KINDS >> entry->kind & 1;
}

static bool is_wanted(const struct name_query *query, const struct name_entry *entry)
{
    return (query->kinds >> entry->kind & 1) &&
           (query->takes_tags || !(entry->flags & NAME_IS_TAG));
}

/* A definition beats a declaration, a value hides a type, and then the first unit wins. */
static bool is_better(const struct name_entry *entry, const struct name_entry *rival)
{
    const int64_t differences[] = {
        (entry->flags & NAME_IS_DEFINED) - (rival->flags & NAME_IS_DEFINED),
        is_value(entry) - is_value(rival), (entry->flags & NAME_RANK) - (rival->flags & NAME_RANK),
        (int64_t)(rival->unit_offset - entry->unit_offset), rival->kind - entry->kind};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] > 0;
    return false;
}

/* Frees the entries. */
static struct name_match best_of(const struct name_query *query, struct module *module,
                                 struct index *index, name_entry_array *entries)
{
    struct name_match best = {0};
    array_each (entry, entries)
        if (is_wanted(query, entry) && (!best.module || is_better(entry, &best.entry)))
            best = (struct name_match){module, index, .entry = *entry};
    array_deinit(entries);
    return best;
}

static struct index *index_of(const struct name_query *query, struct module *module)
{
    struct binary *binary = module_binary(&query->program->process, module);
    return binary && binary_dwarf_file(binary) ? program_detailed_index(query->program, module)
                                               : NULL;
}

struct module *global_next_module(const struct name_query *query, size_t *place)
{
    const struct process *process = &query->program->process;
    struct module *first = query->module ?: process->executable;
    const size_t linked = process->link_order.count;
    if (!*place) {
        *place = 1;
        if (first)
            return first;
    }
    while (*place <= linked + process->modules.count) {
        const size_t at = (*place)++ - 1;
        struct module *module =
            at < linked ? process->link_order.items[at] : process->modules.items[at - linked];
        if (module != first && (at < linked || !module->link_entry))
            return module;
    }
    return NULL;
}

static struct name_match in_table(const struct name_query *query, struct module *module,
                                  struct index *index, uint64_t key)
{
    name_entry_array entries = {0};
    names_in_table(index, key, &entries);
    return best_of(query, module, index, &entries);
}

/* Reads units, lowest first, until one has a meaning with all of `flags`. Frees the list. */
static struct name_match in_units(const struct name_query *query, struct module *module,
                                  struct index *index, uint64_t key, u64_array *units,
                                  uint8_t flags)
{
    struct name_match match = {0};
    array_sort_by_key(units);
    for (size_t i = 0; !match.module && i < units->count && !program_is_cancelled(query->program);
         i++) {
        name_entry_array entries = {0};
        names_in_unit(index, units->items[i], key, &entries);
        match = best_of(query, module, index, &entries);
        match = (match.entry.flags & flags) == flags ? match : (struct name_match){0};
    }
    array_deinit(units);
    return match;
}

/* Whether a meaning that several units share, and that the table lists under the first, answers
 * for the asker's unit too. If that unit lacks it, a wider search must come to the same. */
static bool is_only_meaning(const struct name_query *query, const struct name_match *match,
                            size_t meanings)
{
    if (meanings > 1 || !match_is_defined(match) || (match->entry.flags & NAME_IS_TAG))
        return false;
    if (match->entry.kind == NAME_TYPEDEF && query->keys.count == 1)
        return false; /* perhaps C's, of which each unit may have its own */
    const struct name_match wider = global_find(query, REACH_SYMBOLS);
    return !wider.module || wider.module == match->module;
}

/* False if the unit itself must be read. */
static bool unit_by_table(const struct name_query *query, struct index *index,
                          struct name_match *out)
{
    name_entry_array entries = {0}, own = {0};
    array_each (key, &query->keys)
        names_in_table(index, *key, &entries);
    const struct name_entry *shared = NULL;
    size_t meanings = 0;
    array_each (entry, &entries) {
        if (!is_wanted(query, entry))
            continue;
        if (own.count && entry->key != own.items[0].key)
            break;
        meanings += (entry->flags & NAME_IS_DEFINED) || is_value(entry);
        if (entry->unit_offset == query->unit_offset)
            array_push(&own, *entry);
        else if ((entry->flags & NAME_IS_SHARED) && entry->unit_offset < query->unit_offset &&
                 (!shared || (entry->flags & NAME_IS_DEFINED)))
            shared = entry;
    }
    *out = best_of(query, query->module, index, &own);
    bool is_settled = !shared || (match_is_defined(out) && shared->key == out->entry.key);
    if (!is_settled) {
        *out = (struct name_match){query->module, index, .entry = *shared};
        is_settled = is_only_meaning(query, out, meanings);
    }
    array_deinit(&entries);
    return is_settled;
}

static struct name_match in_own_unit(const struct name_query *query)
{
    struct index *index = query->has_unit ? index_of(query, query->module) : NULL;
    struct name_match match = {0};
    if (!index || (names_have_table(index) && unit_by_table(query, index, &match)))
        return match;
    match = (struct name_match){0};
    for (size_t i = 0; !match.module && i < query->keys.count; i++) {
        name_entry_array entries = {0};
        names_in_unit(index, query->unit_offset, query->keys.items[i], &entries);
        match = best_of(query, query->module, index, &entries);
    }
    return match;
}

/* A template's instance is often defined beside its arguments, which were looked for before. Any
 * unit's will do, unless an argument is anonymous or local, and so a unit's own. */
static struct name_match instance_at_hand(const struct name_query *query, struct module *module,
                                          struct index *index, uint64_t key, uint8_t flags)
{
    u64_array units = {0};
    if (!(query->kinds & ~CLASS_KINDS) && strchr(query->name, '<') && !strpbrk(query->name, "({"))
        units_already_read(index, &units);
    return in_units(query, module, index, key, &units, flags);
}

/* By the linker's or the compiler's table of names, and failing that by making our own. */
static struct name_match in_module(const struct name_query *query, struct module *module,
                                   struct index *index, uint64_t key, uint8_t flags)
{
    struct dwarf *dwarf = names_have_table(index) ? NULL : index_dwarf(index);
    const struct name_match at_hand =
        dwarf ? instance_at_hand(query, module, index, key, flags) : (struct name_match){0};
    if (at_hand.module)
        return at_hand;
    u64_array units = {0};
    if (dwarf && key == name_key(query->name))
        units_in_gdb_index(section_all(elf_section(dwarf->main.elf, ".gdb_index")), query->name,
                           &units);
    if (dwarf)
        units_in_debug_names(section_all(elf_section(dwarf->main.elf, ".debug_names")),
                             dwarf->main.str, name_last_part(query->name), &units);
    /* Of types the first unit's wins, unless a value in a later one may hide it. */
    if (dwarf && !units.count && !(query->kinds & VALUE_KINDS)) {
        /* A C++ class is the same in every unit that defines it. */
        if (key == name_key(query->name) && !(query->kinds & ~CLASS_KINDS))
            units_that_use_type(dwarf, query->name, &units);
        units_with_common_types(dwarf, &units);
    }
    const struct name_match hinted = in_units(query, module, index, key, &units, flags);
    if (hinted.module)
        return hinted;
    names_search_all(index, program_cancel(query->program));
    return in_table(query, module, index, key);
}

const keyed_symbol_array *symbols_for(const struct name_query *query, struct binary *binary)
{
    struct program *program = query->program;
    const struct span last = name_last_part(query->name);
    const uint64_t slot = hash_mix(
        hash_bytes(name_identifier(last).size ? name_identifier(last) : last), (uintptr_t)binary);
    keyed_symbol_array *known = map_get(&program->names, slot).pointer;
    if (!known) {
        keyed_symbol_array found = {0};
        symbols_ending_in(binary, last, &found);
        known = arena_new(&program->arena, keyed_symbol_array);
        known->items = arena_copy(&program->arena, found.items, found.count * sizeof *found.items);
        known->count = found.count;
        array_deinit(&found);
        map_put_pointer(&program->names, slot, known);
    }
    return known;
}

/* Whether the executable has a library's variable only by a copy relocation. */
static bool is_copied(const struct name_query *query, const struct module *module,
                      const struct symbol *symbol)
{
    struct process *process = &query->program->process;
    if (module != process->executable || symbol->type != STT_OBJECT || symbol->binding == STB_LOCAL)
        return false;
    AUTO_FREE char *name = symbol_without_version(symbol->name);
    struct symbol original;
    array_each (library, &process->link_order) {
        const struct binary *binary = *library == module ? NULL : module_binary(process, *library);
        if (binary && symbol_find_exported(&binary->exported, name, &original))
            return true;
    }
    return false;
}

/* A function's static variable, a guard or a class's table (Itanium C++ ABI, 5.1.4 and 5.1.6).
 * No search of the units would find it. */
static bool has_no_global_name(const struct symbol *symbol)
{
    return symbol->type == STT_OBJECT && strncmp(symbol->name, "_Z", 2) == 0 && symbol->name[2] &&
           strchr("ZGT", symbol->name[2]);
}

static u64_array units_of_methods(struct index *index, uint64_t key, const char *class_name)
{
    u64_array methods = {0}, units = {0};
    symbols_of_class(index->binary, key, name_last_part(class_name), &methods);
    array_each (method, &methods)
        if (index_dwarf(index))
            units_of_symbol(index->dwarf, *method, &units);
    array_deinit(&methods);
    return units;
}

/* A class's static member is mostly defined beside its methods. */
static struct name_match beside_methods(const struct name_query *query, struct module *module,
                                        struct index *index, uint64_t key)
{
    const char *end = name_last_scope_operator(query->name);
    if (!end || end == query->name || key != name_key(query->name))
        return (struct name_match){0};
    AUTO_FREE char *owner = string_format("%.*s", (int)(end - query->name), query->name);
    u64_array units = units_of_methods(index, name_key(owner), owner);
    return in_units(query, module, index, key, &units,
                    NAME_IS_DEFINED | NAME_HAS_ADDRESS | NAME_IS_EXTERNAL);
}

static struct name_match value_by_symbol(const struct name_query *query, struct module *module,
                                         struct index *index, uint64_t key)
{
    u64_array units = {0};
    uint8_t flags = NAME_IS_DEFINED | NAME_HAS_ADDRESS;
    bool is_own = false;
    array_each (each, symbols_for(query, index->binary)) {
        if (each->key != key || !index_dwarf(index))
            continue;
        const struct symbol symbol = symbols_get(binary_symbols(index->binary), each->number);
        if (has_no_global_name(&symbol))
            continue;
        const size_t count = units.count;
        /* Of several files' static variables the first counts, even if its hints fail. */
        if (symbol.type == STT_OBJECT && symbol.binding == STB_LOCAL && count)
            continue;
        units_of_symbol(index->dwarf, each->number, &units);
        /* A function that no unit covers has no DWARF. */
        is_own |= symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC
                      ? units.count > count && name_key(symbol.name) != key
                      : !is_copied(query, module, &symbol);
        flags |= symbol.binding == STB_LOCAL ? 0 : NAME_IS_EXTERNAL;
    }
    struct name_match match = in_units(query, module, index, key, &units, flags);
    if (!match.module && is_own)
        match = beside_methods(query, module, index, key);
    return match.module || !is_own ? match : in_module(query, module, index, key, flags);
}

static struct name_match class_by_methods(const struct name_query *query, struct module *module,
                                          struct index *index, uint64_t key)
{
    const uint64_t question = hash_mix(key, (uint64_t)query->kinds << 1 | query->takes_tags);
    name_entry_array known = {0};
    if (names_recall(index, question, key, &known))
        return best_of(query, module, index, &known);
    u64_array units = units_of_methods(index, key, query->name);
    const struct name_match match = in_units(query, module, index, key, &units, NAME_IS_DEFINED);
    if (!program_is_cancelled(query->program))
        names_remember(index, question, match.module ? &match.entry : NULL);
    return match;
}

static struct name_match by_symbol_in(const struct name_query *query, struct module *module,
                                      uint64_t key)
{
    struct index *index = index_of(query, module);
    struct name_match match = {0};
    if (index && names_have_table(index))
        match = in_table(query, module, index, key);
    else if (index && (query->kinds & VALUE_KINDS))
        match = value_by_symbol(query, module, index, key);
    if (index && !match.module && !names_have_table(index) && (query->kinds & CLASS_KINDS))
        match = class_by_methods(query, module, index, key);
    const bool is_class = (CLASS_KINDS >> match.entry.kind & 1) && match_is_defined(&match) &&
                          !(match.entry.flags & NAME_IS_TAG);
    return is_class || (match.entry.flags & NAME_HAS_ADDRESS) ? match : (struct name_match){0};
}

/* As in gdb, a global of the executable, or one that a library exports, goes before another unit's
 * static. */
static struct name_match exported_or(const struct name_query *query, struct name_match local)
{
    struct module *module;
    struct symbol symbol;
    for (size_t i = 0; (module = global_next_module(query, &i));) {
        const struct binary *binary = module_binary(&query->program->process, module);
        if (!binary || (module != query->program->process.executable &&
                        !symbol_find_exported(&binary->exported, query->name, &symbol)))
            continue;
        const struct name_match match = by_symbol_in(query, module, local.entry.key);
        if (match.entry.flags & NAME_IS_EXTERNAL)
            return match;
    }
    return local;
}

static struct name_match by_symbols(const struct name_query *query)
{
    struct module *module;
    for (size_t i = 0; (module = global_next_module(query, &i));) {
        array_each (key, &query->keys) {
            const struct name_match match = by_symbol_in(query, module, *key);
            if (match.module && is_value(&match.entry) && !(match.entry.flags & NAME_IS_EXTERNAL))
                return exported_or(query, match);
            if (match.module)
                return match;
        }
    }
    return (struct name_match){0};
}

static struct name_match everywhere(const struct name_query *query)
{
    struct name_match declared = {0};
    struct module *module;
    for (size_t i = 0; (module = global_next_module(query, &i));) {
        struct index *index = index_of(query, module);
        for (size_t j = 0; index && j < query->keys.count; j++) {
            const struct name_match match =
                in_module(query, module, index, query->keys.items[j], NAME_IS_DEFINED);
            if (match_is_defined(&match))
                return match;
            declared = declared.module ? declared : match;
        }
    }
    return declared;
}

struct name_match global_find(const struct name_query *query, enum reach reach)
{
    struct program *program = query->program;
    if (reach == REACH_UNIT)
        return in_own_unit(query);
    uint64_t slot = hash_mix(hash_mix(0, (uintptr_t)query->module),
                             (uint64_t)query->kinds << 8 | reach << 1 | query->takes_tags);
    array_each (key, &query->keys)
        slot = hash_mix(slot, *key);
    const struct name_match *known = map_get(&program->names, slot).pointer;
    if (known)
        return *known;
    const struct name_match match = reach == REACH_SYMBOLS ? by_symbols(query) : everywhere(query);
    if (program_is_cancelled(program))
        return (struct name_match){0};
    map_put_pointer(&program->names, slot, arena_copy(&program->arena, &match, sizeof match));
    return match;
}

/* A default version beats an old one, and a global symbol a local one. */
static int precedence(const struct symbol *symbol)
{
    return 2 * (symbol->binding != STB_LOCAL) +
           (!strchr(symbol->name, '@') || strstr(symbol->name, "@@"));
}

struct name_match global_find_symbol(const struct name_query *query)
{
    struct name_query from_start = *query;
    struct name_match best = {0};
    struct module *module;
    from_start.module = NULL;
    for (size_t i = 0; (module = global_next_module(&from_start, &i));) {
        struct binary *binary = module_binary(&query->program->process, module);
        if (!binary)
            continue;
        array_each (key, &query->keys)
            array_each (each, symbols_for(query, binary)) {
                const struct symbol symbol = symbols_get(binary_symbols(binary), each->number);
                if (each->key == *key &&
                    (!best.module || precedence(&symbol) > precedence(&best.symbol)))
                    best = (struct name_match){module, .entry.key = *key, .symbol = symbol};
            }
        if (best.module && best.symbol.binding != STB_LOCAL)
            break;
    }
    return best;
}
