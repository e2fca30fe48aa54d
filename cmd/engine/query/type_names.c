/* Types by their names, and the arguments of templates, which a name may be all that tells of. */
#include "cmd/engine/expression/parser.h"
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/type_parts.h"
#include "core/base/brackets.h"

static const char *const tags[] = {
    [TAG_ANY] = "", [TAG_STRUCT] = "struct ", [TAG_UNION] = "union ", [TAG_ENUM] = "enum "};

static enum type_tag tag_of(const char *name)
{
    for (enum type_tag tag = TAG_STRUCT; tag <= TAG_ENUM; tag++)
        if (starts_with(name, tags[tag]))
            return tag;
    return TAG_ANY;
}

/* The name is taken whole, since those of other languages, such as Go's, do not parse as C++. */
static const struct type *find_global(const struct evaluator *evaluator, const char *name)
{
    const enum type_tag tag = tag_of(name);
    if (strchr("*&", name[strlen(name) - 1]) || (!tag && is_type_keyword(name)))
        return NULL;
    const char *rooted =
        arena_format(evaluator->scope.context->arena, "::%s", name + strlen(tags[tag]));
    if (tag)
        return lookup_type(&evaluator->scope, rooted, tag);
    struct meaning meaning;
    /* In C a typedef goes before a tag of its name. */
    const struct type *untagged = look_up_untagged_type(&evaluator->scope, rooted);
    if (untagged)
        return untagged;
    return look_up(&evaluator->scope, rooted, TYPE_KINDS, &meaning) ? meaning.type : NULL;
}

static struct value parse_as(struct evaluator evaluator, uint16_t language, const char *text,
                             bool *is_type)
{
    evaluator.language = language;
    evaluator.options = (struct expression_options){0};
    const struct value parsed = expression_type(&evaluator, text, is_type);
    if ((!parsed.error && *is_type) || !evaluator.scope.frame || !strpbrk(text, " *&[("))
        return parsed;
    evaluator.scope.frame = NULL; /* one of its variables may hide a part of the name */
    return expression_type(&evaluator, text, is_type);
}

static const struct type *find_named(const struct evaluator *evaluator, const char *name)
{
    const struct arch *arch = arch_of(evaluator);
    const struct type *type = speaks_rust(evaluator) ? builtin_rust_type(arch, name) : NULL;
    type = type ?: find_global(evaluator, name);
    if (type)
        return type;
    /* A script names the types of its library, whatever the language of the frame is. */
    const uint16_t languages[] = {DW_LANG_C_plus_plus, evaluator->language};
    const size_t count = speaks_rust(evaluator) || speaks_fortran(evaluator) ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        bool is_type;
        const struct value parsed = parse_as(*evaluator, languages[i], name, &is_type);
        if (!parsed.error && is_type)
            return parsed.type;
    }
    return NULL;
}

const struct type *type_by_name(const struct expression_scope *scope, const char *name,
                                struct error *error)
{
    if (!scope_is_current(scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    const struct type *type = NULL;
    until_sound (scope->program)
        type = *name ? find_named(question_start(&question, scope), name) : NULL;
    if (!question_succeeded(scope->program, NULL, error))
        return NULL;
    const char *tag = tags[tag_of(name)];
    if (!type)
        error_format(error, ERROR_NOT_FOUND, "No %stype named %s.", tag, name + strlen(tag));
    return type;
}

/* The text of an argument of a name's last part; NULL past the last. */
static const char *argument_text(struct arena *arena, const char *list, size_t index)
{
    for (const char *at = list; *at == '<' || *at == ','; index--) {
        at = skip_spaces(at + 1);
        size_t length = name_length_until(at, SIZE_MAX, ",>");
        if (index) {
            at += length;
            continue;
        }
        while (length && at[length - 1] == ' ')
            length--;
        return length ? arena_text(arena, (struct span){(const uint8_t *)at, length}) : NULL;
    }
    return NULL;
}

static struct value no_argument(const struct evaluator *evaluator, size_t index)
{
    return value_failure(evaluator->scope.context, ERROR_NOT_FOUND, "No argument %zu in template.",
                         index);
}

/* DWARF lists none for a class that is only declared, and gcc leaves out those without names. */
static struct value argument_by_name(const struct evaluator *evaluator, const char *name,
                                     size_t index, bool *is_type)
{
    struct frame_context *context = evaluator->scope.context;
    if (!name)
        return value_failure(context, ERROR_NOT_FOUND, "Null type name.");
    const char *last = name_last_scope_operator(name) ?: name;
    const char *list = last + name_length_until(last, SIZE_MAX, "<");
    if (!*list)
        return value_failure(context, ERROR_NOT_FOUND, "Type is not a template.");
    const char *text = argument_text(context->arena, list, index);
    if (!text)
        return no_argument(evaluator, index);
    const bool is_constant = is_digit(*text) || *text == '-' || *text == '\'' ||
                             is_token(text, "true") || is_token(text, "false") ||
                             (*text == '(' && !starts_with(text, ANONYMOUS_SCOPE));
    *is_type = !is_constant;
    if (is_constant) {
        struct evaluator plain = *evaluator;
        plain.language = DW_LANG_C_plus_plus;
        plain.options = (struct expression_options){0};
        return expression_value(&plain, text);
    }
    const struct type *type = find_named(evaluator, text);
    return type ? (struct value){.type = type} : failure(evaluator, "No type named %s.", text);
}

static struct value find_argument(const struct evaluator *evaluator, const struct type *type,
                                  size_t index, bool *is_type)
{
    type = type_resolve(type_referent(type));
    const struct members *arguments = type_arguments(type);
    if (!arguments->count)
        return argument_by_name(evaluator, type->name, index, is_type);
    if (index >= arguments->count)
        return no_argument(evaluator, index);
    const struct member *argument = &arguments->items[index];
    *is_type = argument->kind == MEMBER_TYPE_ARGUMENT;
    return *is_type ? (struct value){.type = argument->type}
                    : value_of_argument(evaluator->scope.context, type, argument);
}

struct held_value *type_template_argument(const struct expression_scope *scope,
                                          const struct type *type, size_t index, bool *is_type,
                                          struct error *error)
{
    if (!scope_is_current(scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    struct value argument;
    until_sound (scope->program)
        argument = find_argument(question_start(&question, scope), type, index, is_type);
    return question_answer(scope, argument, error);
}
