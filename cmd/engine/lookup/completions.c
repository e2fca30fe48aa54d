/* The names that a prefix may be the start of. None of this searches all debug information. */
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/value/locals.h"
#include "core/elf/demangle.h"
#include "core/elf/symbol_search.h"

struct completions {
    const char *prefix;
    struct arena *arena;
    string_array *out;
    int budget;
    bool ignores_case;
    string_array clues;
};

static void offer(const struct completions *completions, const char *name)
{
    const char *prefix = completions->prefix;
    if (name &&
        (completions->ignores_case ? strncasecmp : strncmp)(name, prefix, strlen(prefix)) == 0)
        array_push(completions->out, arena_string(completions->arena, name));
}

static void offer_members(struct completions *completions, const struct type *type)
{
    if (completions->budget-- <= 0)
        return;
    array_each (member, type_members(type))
        if (member_is_base(member) || !member->name)
            offer_members(completions, member->type);
        else if (!(member->flags & MEMBER_IS_ARTIFICIAL))
            offer(completions, member->name);
}

static void offer_unit(const struct completions *completions, const struct name_query *query)
{
    const struct unit_names *names =
        names_of_unit(program_detailed_index(query->program, query->module), query->unit_offset);
    struct parents parents = {0};
    AUTO_BUFFER text = {0};
    struct die die;
    for (size_t i = 0; names && i < names->names.count; i++) {
        text.size = 0;
        if (unit_name_die(&names->names.items[i], &die) &&
            append_qualified_name(&parents, &die, &text))
            offer(completions, buffer_text(&text));
    }
    parents_deinit(&parents);
}

/* A mangled name may leave these out (Itanium C++ ABI, "Compression" and "Operator Encodings"). */
static bool may_be_abbreviated(struct span start)
{
    static const char *const names[] = {
        "std",           "allocator",     "string",         "basic_string",
        "basic_istream", "basic_ostream", "basic_iostream", "operator"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncmp(names[i], (const char *)start.data, start.size) == 0)
            return true;
    return false;
}

/* The identifiers that the symbol of a name must hold, if the name starts with the prefix. */
static void list_clues(const char *prefix, struct arena *arena, string_array *out)
{
    const struct span first = name_identifier(span_of_string(prefix));
    while (first.size && *prefix) {
        const struct span identifier = name_identifier(name_next_part(&prefix));
        if (identifier.size && !may_be_abbreviated(identifier))
            array_push(out, arena_text(arena, identifier));
    }
    if (first.size && !out->count)
        array_push(out, arena_text(arena, first));
}

static bool holds_all(const struct completions *completions, const char *symbol)
{
    array_each (clue, &completions->clues)
        if (!(completions->ignores_case ? strcasestr : strstr)(symbol, *clue))
            return false;
    return true;
}

static void offer_symbols(const struct completions *completions, const struct symbols *symbols)
{
    AUTO_BUFFER bare = {0};
    AUTO_BUFFER text = {0};
    u64_array numbers = {0};
    symbols_holding(
        symbols, span_of_string(completions->ignores_case ? "" : *array_last(&completions->clues)),
        &numbers);
    array_each (number, &numbers) {
        const struct symbol symbol = symbols_get(symbols, *number);
        if (!symbol_is_definition(&symbol) || !holds_all(completions, symbol.name))
            continue;
        bare.size = text.size = 0;
        buffer_append(&bare,
                      (struct span){(const uint8_t *)symbol.name, strcspn(symbol.name, "@.")});
        demangle(buffer_text(&bare), NAME_WITHOUT_PARAMETERS, &text);
        offer(completions, buffer_text(&text));
    }
    array_deinit(&numbers);
}

static void sort_once_each(string_array *names)
{
    size_t kept = 0;
    array_sort(names, compare_strings);
    array_each (name, names)
        if (!kept || strcmp(names->items[kept - 1], *name) != 0)
            names->items[kept++] = *name;
    names->count = kept;
}

void lookup_completions(const struct name_scope *scope, const char *prefix, struct arena *arena,
                        string_array *out)
{
    struct completions completions = {prefix, arena, out, MAX_PARTS_VISITED,
                                      .ignores_case = scope->ignores_case};
    local_array locals = {0};
    if (scope->frame)
        frame_locals(scope->frame, &locals);
    array_each (local, &locals)
        offer(&completions, local->name);
    array_deinit(&locals);
    struct value object;
    const struct type *class = find_this(scope, &object);
    if (class)
        offer_members(&completions, class);
    struct name_query query = query_from(scope, "", ALL_KINDS);
    if (*prefix && query.has_unit)
        offer_unit(&completions, &query);
    array_deinit(&query.keys);
    list_clues(prefix, arena, &completions.clues);
    array_each (module, &query.program->process.modules) {
        struct binary *binary =
            completions.clues.count ? module_binary(&query.program->process, *module) : NULL;
        if (binary && !program_is_cancelled(query.program))
            offer_symbols(&completions, binary_symbols(binary));
    }
    array_deinit(&completions.clues);
    sort_once_each(out);
}
