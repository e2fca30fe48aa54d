/* Questions about the preprocessor's macros. */
#include "cmd/engine/macro.h"
#include "cmd/engine/macro/in_scope.h"
#include "cmd/engine/query/question.h"

#define NO_LINE UINT32_MAX

static const struct macro_site user_site = {"<user-defined>", -1, NULL};

static const struct macro_site *site_of(const struct macro_table *table, uint32_t number,
                                        int64_t line, struct arena *arena)
{
    const struct inclusion *inclusion = &table->inclusions.items[number];
    const struct macro_site site = {
        arena_string(arena, inclusion->path), line,
        number ? site_of(table, inclusion->parent, inclusion->line, arena) : NULL};
    return arena_copy(arena, &site, sizeof site);
}

static const struct macro_site *site_of_scope(const struct macro_scope *scope, struct arena *arena)
{
    if (!scope->table)
        return &user_site;
    return scope->positions.count ? site_of(scope->table, scope->positions.items[0].inclusion,
                                            scope->line.number, arena)
                                  : site_of(scope->table, 0, -1, arena);
}

static void add(const char *text, const struct macro_site *site, struct arena *arena,
                macro_array *out)
{
    struct macro macro = macro_of_text(arena_string(arena, text));
    macro.site = site;
    array_push(out, macro);
}

static bool find_one(const struct macro_scope *scope, struct span name, struct arena *arena,
                     macro_array *out, struct error *error)
{
    const struct macro_directive *found;
    if (!recorded_macro(scope, name, &found, error))
        return false;
    const char *builtin = builtin_macro(scope, name), *own = user_macro(scope, name);
    if (builtin)
        add(builtin, site_of(scope->table, 0, -1, arena), arena, out);
    else if (own)
        add(own, &user_site, arena, out);
    else if (found)
        add(found->text, site_of(scope->table, found->inclusion, found->line, arena), arena, out);
    return true;
}

static int by_name(const void *left, const void *right)
{
    const struct macro_directive *a = *(const struct macro_directive *const *)left,
                                 *b = *(const struct macro_directive *const *)right;
    const struct span first = macro_name(a->text), second = macro_name(b->text);
    return memcmp(first.data, second.data, MIN(first.size, second.size))
               ?: (first.size > second.size) - (first.size < second.size) ?: (a > b) - (a < b);
}

static void find_many(const struct macro_scope *scope, struct macro_query query,
                      struct arena *arena, macro_array *out)
{
    ARRAY(const struct macro_directive *) chosen = {0};
    struct map seen = {0};
    array_each (directive, &scope->table->directives) {
        if (directive->kind != DIRECTIVE_DEFINE)
            continue;
        const struct span name = macro_name(directive->text);
        const struct macro_directive *found = directive;
        if ((query.name && !span_equal(name, span_of_string(query.name))) ||
            map_get(&seen, hash_bytes(name)).number)
            continue;
        if (!query.is_anywhere)
            map_put_number(&seen, hash_bytes(name), 1);
        if (query.is_anywhere)
            array_push(&chosen, found);
        else if (recorded_macro(scope, name, &found, NULL))
            for (; found; found = macro_table_repeated(scope->table, found))
                array_push(&chosen, found);
    }
    struct macro_directive builtins[] = {
        {.text = builtin_macro(scope, span_of_string("__FILE__"))},
        {.text = builtin_macro(scope, span_of_string("__LINE__"))}};
    for (size_t i = 0; i < COUNT_OF(builtins) && !query.name; i++) {
        builtins[i].line = NO_LINE;
        array_push(&chosen, &builtins[i]);
    }
    if (chosen.count)
        qsort(chosen.items, chosen.count, sizeof(const struct macro_directive *), by_name);
    array_each (each, &chosen)
        add((*each)->text,
            site_of(scope->table, (*each)->inclusion,
                    (*each)->line == NO_LINE ? -1 : (int64_t)(*each)->line, arena),
            arena, out);
    array_deinit(&chosen);
    map_deinit(&seen);
}

bool macros_find(const struct expression_scope *scope, struct macro_query query,
                 struct arena *arena, macro_array *out, const struct macro_site **seen_from,
                 struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    const size_t count = out->count;
    bool is_sure = true;
    until_sound (scope->program) {
        AUTO_MACRO_SCOPE macros =
            macro_scope_of(&question_start(&question, scope)->scope, &scope->options);
        out->count = count;
        *seen_from = site_of_scope(&macros, arena);
        if (query.name && !query.is_anywhere)
            is_sure = find_one(&macros, span_of_string(query.name), arena, out, error);
        else if (macros.table)
            find_many(&macros, query, arena, out);
    }
    return question_succeeded(scope->program, NULL, error) && is_sure;
}

bool macros_expand(const struct expression_scope *scope, const char *text, struct buffer *out,
                   struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    const size_t size = out->size;
    bool is_expanded = false;
    until_sound (scope->program) {
        AUTO_MACRO_SCOPE macros =
            macro_scope_of(&question_start(&question, scope)->scope, &scope->options);
        out->size = size;
        is_expanded = macro_scope_expand(&macros, text, out, error);
    }
    return question_succeeded(scope->program, NULL, error) && is_expanded;
}

bool macros_are_recorded(struct program *program, uint64_t address)
{
    bool has_table = false;
    until_sound (program)
        has_table = program_macros(program, address);
    return has_table;
}
