#include "cmd/engine/macro/in_scope.h"

#include "cmd/engine/macro/expand.h"
#include "dwarf/info/unit_ranges.h"

static void table_destroy(void *table)
{
    macro_table_deinit(table);
    free(table);
}

const struct macro_table *program_macros(struct program *program, uint64_t address)
{
    struct module *module = process_module_at(&program->process, address);
    struct index *index = program_index(program, module);
    struct dwarf *dwarf =
        index && elf_has_macros(binary_dwarf_file(index->binary)) ? index_dwarf(index) : NULL;
    struct unit *unit =
        dwarf ? dwarf_unit_at(dwarf, address - module->bias, SEARCH_ALL_UNITS) : NULL;
    if (!unit)
        return NULL;
    struct owned_answers *known = &program->unit_macros;
    struct macro_table *table = map_get(&known->map, (uintptr_t)unit).pointer;
    if (!table) {
        table = allocate_zeroed(1, sizeof *table);
        macro_table_init(table, unit);
        known->destroy = table_destroy;
        map_put_pointer(&known->map, (uintptr_t)unit, table);
    }
    return table->inclusions.count ? table : NULL;
}

struct macro_scope macro_scope_of(const struct name_scope *names,
                                  const struct expression_options *options)
{
    const struct frame *frame = names->frame;
    struct macro_scope scope = {.user_macros = options->user_macros,
                                .line = options->listed,
                                .arena = names->context->arena};
    if (frame)
        scope.line = (struct source_line){frame->location->full_path, frame->location->line,
                                          frame_code_address(frame)};
    if (scope.line.path)
        scope.table = program_macros(names->context->program, scope.line.address);
    if (scope.table)
        macro_table_locate(scope.table, scope.line.path, scope.line.number, &scope.positions);
    return scope;
}

void macro_scope_deinit(struct macro_scope *scope)
{
    array_deinit(&scope->positions);
}

const char *user_macro(const struct macro_scope *scope, struct span name)
{
    for (size_t i = 0; scope->user_macros && i < scope->user_macros->count; i++)
        if (span_equal(macro_name(scope->user_macros->items[i]), name))
            return scope->user_macros->items[i];
    return NULL;
}

const char *builtin_macro(const struct macro_scope *scope, struct span name)
{
    if (scope->table && span_equal(name, span_of_string("__LINE__")))
        return arena_format(scope->arena, "__LINE__ %u", scope->line.number);
    if (!scope->table || !span_equal(name, span_of_string("__FILE__")))
        return NULL;
    AUTO_BUFFER path = {0};
    for (const char *at = scope->line.path; *at; at++)
        buffer_format(&path, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    return arena_format(scope->arena, "__FILE__ \"%s\"", buffer_text(&path));
}

bool recorded_macro(const struct macro_scope *scope, struct span name,
                    const struct macro_directive **out, struct error *error)
{
    *out = NULL;
    return !scope->table || macro_table_find(scope->table, &scope->positions, name, out) ||
           error_format(error, ERROR_EXPRESSION,
                        "The macro `%.*s' differs between the places where this line may have been "
                        "included; see \"info macro -a\".",
                        (int)name.size, name.data);
}

static bool find_definition(void *context, struct span name, const char **definition,
                            struct error *error)
{
    const struct macro_scope *scope = context;
    const struct macro_directive *directive;
    *definition = user_macro(scope, name) ?: builtin_macro(scope, name);
    if (*definition || (scope->keeps_errno && span_equal(name, span_of_string("errno"))))
        return true;
    if (!recorded_macro(scope, name, &directive, error))
        return false;
    *definition = directive ? directive->text : NULL;
    return true;
}

bool macro_scope_expand(struct macro_scope *scope, const char *text, struct buffer *out,
                        struct error *error)
{
    return expand_macros(text, find_definition, scope, out, error);
}

const char *preprocess(const struct name_scope *names, const struct expression_options *options,
                       const char *text, const struct error **failure)
{
    AUTO_MACRO_SCOPE scope = macro_scope_of(names, options);
    if (!scope.table && !(scope.user_macros && scope.user_macros->count))
        return text;
    AUTO_BUFFER expanded = {0};
    AUTO_ERROR error = {0};
    scope.keeps_errno = true;
    if (macro_scope_expand(&scope, text, &expanded, &error))
        return arena_text(scope.arena, buffer_span(&expanded));
    *failure = error_in_arena(scope.arena, &error);
    return NULL;
}
