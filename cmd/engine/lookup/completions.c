/* The names that a prefix may be the start of. None of this searches all debug information. */
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/value/locals.h"
#include "core/elf/demangle.h"

struct completions {
    const char *prefix;
    struct arena *arena;
    string_array *out;
    int budget;
    bool ignores_case;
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

static void offer_symbols(const struct completions *completions, const struct symbols *symbols)
{
    const struct span first = name_identifier(span_of_string(completions->prefix));
    AUTO_FREE char *wanted =
        string_format("%.*s", (int)first.size, first.size ? (const char *)first.data : "");
    AUTO_BUFFER bare = {0};
    AUTO_BUFFER text = {0};
    for (uint32_t number = 1; first.size && number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        const struct span name = {(const uint8_t *)symbol.name, strcspn(symbol.name, "@.")};
        if (!symbol_is_definition(&symbol) ||
            !(completions->ignores_case ? strcasestr : strstr)(symbol.name, wanted))
            continue;
        bare.size = text.size = 0;
        buffer_append(&bare, name);
        demangle(buffer_text(&bare), NAME_WITHOUT_PARAMETERS, &text);
        offer(completions, buffer_text(&text));
    }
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
    struct completions completions = {prefix, arena, out, MAX_PARTS_VISITED, scope->ignores_case};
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
    array_each (module, &query.program->process.modules) {
        struct binary *binary = *prefix ? module_binary(&query.program->process, *module) : NULL;
        if (binary && !program_is_cancelled(query.program))
            offer_symbols(&completions, binary_symbols(binary));
    }
    sort_once_each(out);
}
