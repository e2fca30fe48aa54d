/* Names: their scopes and template arguments, and whether they are values or types. */
#include "cmd/engine/expression/parser.h"
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/value/spelling.h"
#include "core/base/brackets.h"
#include "index/names/key.h"

/* Past the > that closes the < at `text`. NULL if they look more like comparisons. */
static const char *skip_arguments(const char *text)
{
    const size_t length = text[1] == '<' ? 0 : name_bracketed_length(text);
    if (!length)
        return NULL;
    struct name_scanner scanner = name_scan(text, length);
    for (char mark; (mark = name_next_mark(&scanner));)
        if (strchr("|=?", mark))
            return NULL;
    const char *next = skip_spaces(text + length);
    const bool ends_type =
        strchr(":*&()[,>}", *next) || is_token(next, "const") || opens_member_pointer(next);
    return ends_type ? text + length : NULL;
}

static size_t component_length(const char *text)
{
    if (starts_with(text, ANONYMOUS_SCOPE))
        return strlen(ANONYMOUS_SCOPE);
    return (*text == '~') + identifier_length(text + (*text == '~'));
}

static void append_component(struct parser *parser, struct buffer *name)
{
    const bool is_rust = speaks_rust(parser->evaluator);
    const char *quote = *parser->at == '\'' ? strchr(parser->at + 1, '\'') : NULL;
    if (quote) {
        buffer_format(name, "%.*s", (int)(quote - parser->at - 1), parser->at + 1);
        parser_move(parser, quote + 1);
        return;
    }
    if (is_rust && starts_with(parser->at, "r#") && identifier_length(parser->at + 2))
        parser->at += 2;
    if (!component_length(parser->at)) {
        if (*parser->at == '\'')
            parser_fail(parser, "Unmatched single quote.");
        else
            syntax_error(parser);
        return;
    }
    if (speaks_cxx(parser->evaluator) && is_token(parser->at, "operator"))
        append_operator_name(parser, name);
    else
        buffer_string(name, take_text(parser, component_length(parser->at)));
    const char *start = parser->at + (is_rust && starts_with(parser->at, "::<") ? 2 : 0);
    const char *end = *start == '<' ? skip_arguments(start) : NULL;
    /* C has no templates, but its frames show the types of C++, and `::` tells of one. */
    if (end && speaks_c(parser->evaluator) && !strstr(buffer_text(name), "::") &&
        !is_token(end, "::"))
        end = NULL;
    if (end) {
        const char *arguments = arena_format(parser->arena, "%.*s", (int)(end - start), start);
        if (is_rust)
            buffer_string(name, arguments);
        else
            append_canonical(arguments, name);
        parser_move(parser, end);
    }
}

/* "::*" belongs to a pointer to a member. */
static bool take_scope_operator(struct parser *parser)
{
    return is_token(parser->at, "::") && *skip_spaces(parser->at + 2) != '*' &&
           take_token(parser, "::");
}

const char *take_name(struct parser *parser)
{
    AUTO_BUFFER name = {0};
    if (take_scope_operator(parser))
        buffer_string(&name, "::");
    for (;; buffer_string(&name, "::")) {
        append_component(parser, &name);
        if (!take_scope_operator(parser))
            break;
    }
    return arena_text(parser->arena, buffer_span(&name));
}

static const struct type *find_builtin(const struct parser *parser, const char *name)
{
    return (speaks_rust(parser->evaluator) ? builtin_rust_type
                                           : builtin_c_type)(parser->program->process.arch, name);
}

/* A template's instance is named by what its arguments' typedefs stand for. NULL if it has none.
 * take_name has put `const` after what it qualifies, so the text can simply be replaced. */
static const char *without_typedefs(const struct parser *parser, const char *name)
{
    const char *at = speaks_cxx(parser->evaluator) ? strchr(name, '<') : NULL;
    if (!at || parser->result.error)
        return NULL;
    AUTO_BUFFER text = {0};
    buffer_format(&text, "%.*s", (int)(at - name), name);
    for (size_t length; *at; at += length) {
        length = path_length(at) ?: 1;
        const char *word = arena_format(parser->arena, "%.*s", (int)length, at);
        const bool is_argument =
            path_length(at) && strchr("<, (", at[-1]) && at[length] != '<' && !is_type_keyword(at);
        const struct type *type =
            is_argument ? lookup_type(&parser->evaluator->scope, word, TAG_ANY) : NULL;
        if (type && type->kind == TYPE_TYPEDEF)
            append_declaration(&(struct type_speller){DW_LANG_C_plus_plus, .strips_typedefs = true},
                               type, "", &text);
        else
            buffer_string(&text, word);
    }
    return strcmp(buffer_text(&text), name) == 0 ? NULL
                                                 : arena_text(parser->arena, buffer_span(&text));
}

const struct type *find_type(const struct parser *parser, const char *name)
{
    return (speaks_rust(parser->evaluator) ? find_builtin(parser, name) : NULL)
        ?: lookup_type(&parser->evaluator->scope, name, TAG_ANY) ?: find_builtin(parser, name);
}

static struct node *no_symbol(struct parser *parser, const char *name)
{
    const char quote = speaks_rust(parser->evaluator) ? '\'' : '"';
    return parser_fail_as(parser, ERROR_NOT_FOUND, "No symbol %c%s%c in current context%s", quote,
                          name, quote, quote == '"' ? "." : "");
}

const struct type *named_type(struct parser *parser, const char *name)
{
    const struct type *type = parser->result.error ? NULL : find_type(parser, name);
    const char *respelled = type ? NULL : without_typedefs(parser, name);
    type = respelled ? find_type(parser, respelled) : type;
    return type ?: no_symbol(parser, name)->value.type;
}

/* What is neither a variable nor a type may yet be a field of a class. */
static struct node *parse_class_member(struct parser *parser, const char *scope, const char *name)
{
    const struct type *type = find_type(parser, scope);
    struct value member;
    if (!type || !type_is_aggregate(type))
        return parser_fail_as(parser, ERROR_NOT_FOUND, "No symbol \"%s\" in %s \"%s\".", name,
                              type && !(type->flags & TYPE_IS_NAMESPACE) ? "type" : "namespace",
                              scope);
    if (!value_find_member(parser->evaluator->scope.context, (struct value){.type = type}, name,
                           &member))
        return parser_fail(parser, "There is no field named %s", name);
    return new_node(parser, (struct node){NODE_CLASS_MEMBER, .type = type, .name = name});
}

static bool is_field(const struct parser *parser, const char *scope, const char *name)
{
    const struct type *type = speaks_cxx(parser->evaluator) ? find_type(parser, scope) : NULL;
    struct value member;
    return type &&
           value_find_member(parser->evaluator->scope.context, (struct value){.type = type}, name,
                             &member) &&
           !member.error && !member.is_located;
}

/* In a method, Class::field is that of `this`; but &Class::field is a pointer to a member. */
static bool names_field(const struct parser *parser, const char *scope, const char *name)
{
    return !strchr(".[(", *parser->at ?: ' ') && !is_token(parser->at, "->") &&
           is_field(parser, scope, name);
}

static bool is_named_function(const struct parser *parser, const char *name, struct value value)
{
    const char *last = (const char *)name_last_part(name).data;
    return !value.error && value.type->kind == TYPE_FUNCTION && !speaks_rust(parser->evaluator) &&
           !last[name_length_until(last, SIZE_MAX, "(")];
}

/* A symbol has neither typedefs nor `(void)`, so a quoted name with them is read as C++. */
static struct node *parse_quoted_signature(const struct parser *parser, const char *name)
{
    struct evaluator evaluator = *parser->evaluator;
    evaluator.language = DW_LANG_C_plus_plus;
    struct parser inner = {&evaluator, parser->arena,          parser->program,
                           name,       .depth = parser->depth, .is_in_quotes = true};
    if (parser->is_in_quotes || !strchr(name, '(') || speaks_rust(parser->evaluator))
        return NULL;
    struct node *node = parse_name(&inner);
    return !inner.result.error && !*inner.at && !node->value.error ? node : NULL;
}

/* 'file.c'::name, where the name may be function::variable. */
static struct node *parse_in_file(struct parser *parser, const char *whole)
{
    const struct name_scope *names = &parser->evaluator->scope;
    const char *name = strstr(whole, "::") + 2, *last = name_last_scope_operator(name);
    const char *file = arena_format(parser->arena, "%.*s", (int)(name - 2 - whole), whole);
    const char *outer = last ? arena_format(parser->arena, "%.*s", (int)(last - name), name) : NULL;
    struct value value;
    const bool is_in_function = outer && lookup_value_in_file(names, file, outer, &value) &&
                                kind_of(value.type) == TYPE_FUNCTION;
    if (is_in_function ? lookup_in_function(names, value.address, last + 2, &value)
                       : lookup_value_in_file(names, file, name, &value))
        return value_node(parser, value);
    return parser_fail_as(parser, ERROR_NOT_FOUND, "No symbol \"%s\" in specified context.",
                          last ? last + 2 : name);
}

bool opens_name_like_keyword(const struct parser *parser)
{
    const struct name_scope *scope = &parser->evaluator->scope;
    const uint16_t language = scope->frame ? scope->frame->info->record.language : 0;
    const bool is_since_cxx11 = language_is_cxx(language) && language != DW_LANG_C_plus_plus &&
                                language != DW_LANG_C_plus_plus_03;
    const char *at = parser->at;
    if (speaks_rust(parser->evaluator) || !identifier_length(at))
        return false;
    const char *word = arena_format(parser->arena, "%.*s", (int)identifier_length(at), at);
    /* Go is read as C, but does not share its keywords. */
    if (language == DW_LANG_Go && (is_type_keyword(at) || is_token(at, "sizeof")))
        return lookup_local(scope, word, &(struct value){0});
    if (is_token(at, "decltype") || is_token(at, "alignof") || is_token(at, "nullptr"))
        return !is_since_cxx11 && is_declared_nearby(scope, word);
    /* Of GNU's dialects and of C99; and those that -fno-operator-names frees. */
    return (is_token(at, "typeof") || is_token(at, "restrict") || is_token(at, "not") ||
            is_token(at, "compl") || is_token(at, "bitand")) &&
           is_declared_nearby(scope, word);
}

static bool is_known(const struct parser *parser, const char *name)
{
    struct value value;
    return lookup_type(&parser->evaluator->scope, name, TAG_ANY) ||
           lookup_value(&parser->evaluator->scope, name, &value);
}

struct node *parse_name(struct parser *parser)
{
    const struct name_scope *names = &parser->evaluator->scope;
    const bool is_quoted = *parser->at == '\'',
               is_addressed = parser->at == parser->after_ampersand;
    const char *name = take_name(parser);
    if (strchr(name, '<') && !parser->result.error && !is_known(parser, name))
        name = without_typedefs(parser, name) ?: name;
    const char *last = name_last_scope_operator(name);
    if (parser->result.error)
        return syntax_error(parser);
    const char *scope =
        last && last > name ? arena_format(parser->arena, "%.*s", (int)(last - name), name) : NULL;
    if (scope && is_quoted && strpbrk(scope, "./") && !strpbrk(scope, "<("))
        return parse_in_file(parser, name);
    if (scope && is_addressed && names_field(parser, scope, last + 2))
        return parse_class_member(parser, scope, last + 2);
    const struct meaning meaning = look_up_type_or_value(names, name);
    const struct type *type = meaning.type;
    const struct value value = meaning.value;
    const bool is_value = !type && meaning.is_value;
    if (is_value && value.error && scope && is_field(parser, scope, last + 2))
        return parse_class_member(parser, scope, last + 2);
    if (is_value)
        return is_named_function(parser, name, value)
                   ? parse_function(parser, name, is_quoted, value)
                   : value_node(parser, value);
    struct node *unquoted = is_quoted && !type ? parse_quoted_signature(parser, name) : NULL;
    if (unquoted)
        return unquoted;
    type = type ?: find_builtin(parser, name);
    if (type)
        return new_node(parser, (struct node){NODE_TYPE, .type = type});
    struct node *number = is_quoted ? NULL : parse_name_as_number(parser, name);
    if (number)
        return number;
    return scope && !speaks_rust(parser->evaluator) ? parse_class_member(parser, scope, last + 2)
                                                    : no_symbol(parser, name);
}
