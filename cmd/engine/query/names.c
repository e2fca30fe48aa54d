/* What names mean, and which there are. */
#include "cmd/engine/format/type_name.h"
#include "cmd/engine/lookup/definitions.h"
#include "cmd/engine/name.h"
#include "cmd/engine/query/question.h"
#include "core/base/brackets.h"

static enum storage storage_of(struct process *process, const struct value *value, bool is_local,
                               bool has_location)
{
    if (value->error)
        return STORAGE_UNKNOWN;
    if (!value->in_memory && value->in_register)
        return STORAGE_REGISTER;
    /* It may have a place elsewhere in its function. */
    if (!value->in_memory && value_is_absent(value))
        return has_location ? STORAGE_UNKNOWN : STORAGE_OPTIMIZED_OUT;
    if (!value->in_memory)
        return is_local ? STORAGE_COMPUTED : STORAGE_CONSTANT;
    if (!process_module_at(process, value->address))
        return is_local ? STORAGE_FRAME : STORAGE_THREAD;
    if (value->type->flags & TYPE_IS_OF_SYMBOL)
        return STORAGE_SYMBOL;
    return value->type->kind == TYPE_FUNCTION ? STORAGE_FUNCTION : STORAGE_STATIC;
}

static bool find_storage(const struct name_scope *scope, const char *name, struct name_storage *out)
{
    struct value value;
    const bool is_local = lookup_local(scope, name, &value);
    if (!is_local && lookup_member_of_this(scope, name, &value)) {
        *out = (struct name_storage){.storage = STORAGE_MEMBER_OF_THIS};
        return true;
    }
    if (!is_local && !lookup_value(scope, name, &value))
        return false;
    const bool has_location = is_local && local_has_location(scope, name);
    *out = (struct name_storage){
        storage_of(&scope->context->program->process, &value, is_local, has_location),
        value.address};
    return true;
}

bool name_find_storage(const struct expression_scope *scope, const char *name,
                       struct name_storage *out, struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    bool is_found;
    until_sound (scope->program)
        is_found = find_storage(&question_start(&question, scope)->scope, name, out);
    return question_succeeded(scope->program, NULL, error) &&
           (is_found ||
            error_format(error, ERROR_NOT_FOUND, "No symbol \"%s\" in current context.", name));
}

/* Only the parser of expressions sees through typedefs in a signature. */
static bool find_function(const struct evaluator *evaluator, const char *name, uint64_t *address)
{
    if (lookup_function(&evaluator->scope, name, address))
        return true;
    if (!strchr(name, '(') || strchr(name, '\''))
        return false;
    AUTO_FREE char *quoted = string_format("'%s'", name);
    const struct value function = expression_value(evaluator, quoted);
    *address = function.address;
    return !function.error && function.in_memory && function.type->kind == TYPE_FUNCTION;
}

bool name_find_function(const struct expression_scope *scope, const char *name, uint64_t *address,
                        struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    bool is_found;
    until_sound (scope->program)
        is_found = find_function(question_start(&question, scope), name, address);
    return question_succeeded(scope->program, NULL, error) &&
           (is_found || error_format(error, ERROR_NOT_FOUND, "Function \"%s\" not defined.", name));
}

struct member_search {
    const char *prefix;
    int bases_left; /* only damaged DWARF has a class with very many */
    struct arena *arena;
    string_array *out;
};

static void complete_members(const struct type *type, struct member_search *search)
{
    array_each (member, type_members(type)) {
        const bool is_data = member->kind == MEMBER_FIELD || member->kind == MEMBER_STATIC;
        if (member->name && is_data) {
            if (starts_with(member->name, search->prefix))
                array_push(search->out, arena_string(search->arena, member->name));
        } else if ((member_is_base(member) || member->kind == MEMBER_FIELD) &&
                   --search->bases_left > 0) {
            complete_members(member->type, search);
        }
    }
}

void name_complete(const struct expression_scope *scope, const char *text, const char *word,
                   struct arena *arena, string_array *out)
{
    if (!scope_is_current(scope, NULL))
        return;
    const bool is_member =
        word > text && (word[-1] == '.' || (word - text > 1 && starts_with(word - 2, "->")));
    AUTO_QUESTION question = {0};
    const size_t start = out->count;
    until_sound (scope->program) {
        const struct evaluator *evaluator = question_start(&question, scope);
        out->count = start;
        if (is_member)
            complete_members(expression_completed_class(evaluator, text) ?: &unknown_type,
                             &(struct member_search){word, MAX_PARTS_VISITED, arena, out});
        else
            lookup_completions(&evaluator->scope, word, arena, out);
    }
}

static void append_definition(const struct definition *found, struct buffer *out)
{
    const bool is_typedef = found->kind == NAME_TYPEDEF && found->type->kind == TYPE_TYPEDEF;
    const struct type_speller speller = {found->language, .strips_typedefs = is_typedef};
    if (found->is_static)
        buffer_string(out, "static ");
    else if (is_typedef)
        buffer_string(out, "typedef ");
    if (language_is_fortran(found->language) && (VALUE_KINDS >> found->kind & 1)) {
        append_fortran_declaration(found->type, found->name, out);
    } else if (language_is_fortran(found->language)) {
        append_fortran_type(found->type, false, out);
    } else if (is_typedef) {
        append_declaration(&speller, found->type->target, "", out);
        buffer_format(out, " %s", found->name);
    } else {
        append_declaration(&speller, found->type, VALUE_KINDS >> found->kind & 1 ? found->name : "",
                           out);
    }
}

/* A C++ function's are in its name, after any "(anonymous namespace)". NULL if it has none. */
static const char *parameters_in(const char *name)
{
    struct name_scanner scanner = name_scan(name, SIZE_MAX);
    const char *last = NULL;
    for (char mark; (mark = name_next_mark(&scanner));)
        if (mark == '(' && scanner.is_outside)
            last = name + scanner.offset;
    return last;
}

static void append_type_of(const struct definition *found, struct buffer *out)
{
    const char *parameters = found->kind == NAME_FUNCTION ? parameters_in(found->name) : NULL;
    if (found->type && language_is_fortran(found->language))
        append_fortran_type(found->type, false, out);
    else if (found->type)
        append_declaration(&(struct type_speller){.language = found->language}, found->type,
                           parameters ?: "", out);
}

void declaration_append_type(const struct declaration *declaration, struct buffer *out)
{
    append_type_of(declaration->definition, out);
}

static bool type_matches(const struct definition *found, struct pattern *pattern)
{
    AUTO_BUFFER text = {0};
    append_type_of(found, &text);
    return found->type && pattern_matches(pattern, buffer_text(&text));
}

bool name_list_definitions(const struct expression_scope *scope, enum definition_kind kind,
                           struct pattern *pattern, struct pattern *type_pattern,
                           void (*take)(void *context, const struct declaration *declaration),
                           void *context, struct error *error)
{
    static const uint32_t name_kinds[] = {[DEFINED_FUNCTIONS] = 1 << NAME_FUNCTION,
                                          [DEFINED_VARIABLES] = 1 << NAME_VARIABLE,
                                          [DEFINED_TYPES] = TYPE_KINDS};
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    definition_array all = {0};
    until_sound (scope->program) {
        all.count = 0;
        lookup_definitions(question_start(&question, scope)->scope.context, name_kinds[kind],
                           pattern, &all);
    }
    if (!pattern_check(pattern, error)) {
        array_deinit(&all);
        return false;
    }
    /* A type that has been read spells itself rightly, whatever has since befallen the cache. */
    AUTO_BUFFER text = {0};
    for (size_t i = 0; i < all.count && !program_is_cancelled(scope->program); i++) {
        const struct definition *found = &all.items[i];
        if (type_pattern && !type_matches(found, type_pattern))
            continue;
        text.size = 0;
        if (found->type)
            append_definition(found, &text);
        take(context, &(struct declaration){found->file, found->line, found->address,
                                            found->type ? buffer_text(&text) : found->name,
                                            found->kind == NAME_TYPEDEF && found->type &&
                                                found->type->kind != TYPE_TYPEDEF,
                                            found->name, found});
    }
    array_deinit(&all);
    return question_succeeded(scope->program, NULL, error) &&
           (!type_pattern || pattern_check(type_pattern, error));
}
