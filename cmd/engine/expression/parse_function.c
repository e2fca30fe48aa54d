/* Functions by the name of an operator, or by their signature; and their variables. */
#include "cmd/engine/expression/classes.h"
#include "cmd/engine/expression/parser.h"
#include "cmd/engine/value/spelling.h"
#include "core/base/brackets.h"

static bool take_pair(struct parser *parser, const char *pair, struct buffer *name)
{
    const char *second = *parser->at == pair[0] ? skip_spaces(parser->at + 1) : "";
    if (*second != pair[1])
        return false;
    buffer_string(name, pair);
    parser_move(parser, second + 1);
    return true;
}

/* A conversion's type has no parentheses, which would be taken for its parameters. */
static void append_conversion(struct parser *parser, struct buffer *name)
{
    const char *start = parser->at;
    if (!parse_specifiers(parser))
        take_name(parser);
    while (take_token(parser, "*") || take_token(parser, "&") || take_token(parser, "&&") ||
           take_qualifiers(parser))
        continue;
    if (!parser->result.error)
        buffer_format(name, " %.*s", (int)(parser->at - start), start);
}

void append_operator_name(struct parser *parser, struct buffer *name)
{
    static const char *const symbols[] = {
        "->*", "<<=", ">>=", "<=>", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
        "&&",  "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "+",  "-",  "*",
        "/",   "%",   "^",   "&",   "|",  "~",  "!",  "=",  "<",  ">",  ","};
    buffer_string(name, take_text(parser, strlen("operator")));
    if (take_pair(parser, "()", name) || take_pair(parser, "[]", name))
        return;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (strncmp(parser->at, symbols[i], strlen(symbols[i])) == 0) {
            buffer_string(name, take_text(parser, strlen(symbols[i])));
            return;
        }
    }
    if (is_token(parser->at, "new") || is_token(parser->at, "delete")) {
        buffer_format(name, " %s", take_text(parser, identifier_length(parser->at)));
        take_pair(parser, "[]", name);
    } else if (parser_descend(parser)) {
        append_conversion(parser, name);
        parser->depth--;
    }
}

/* "f()" is a call, unless a qualifier or a variable follows. */
static bool opens_signature(const struct parser *parser)
{
    if (*parser->at != '(')
        return false;
    struct parser trial = *parser;
    take_token(&trial, "(");
    if (take_token(&trial, ")"))
        return take_qualifiers(&trial) || is_token(trial.at, "::") || parser->is_in_quotes;
    return opens_parameters(&trial);
}

static struct value parse_signature(struct parser *parser, const char *name,
                                    struct values overloads)
{
    const char *start = parser->at;
    expect_token(parser, "(");
    const struct type *signature = parse_parameters(parser, &builtin_void);
    const uint32_t qualifiers = take_qualifiers(parser);
    const struct value chosen =
        overload_by_signature(parser->evaluator, overloads, signature, qualifiers);
    /* A function without DWARF has its parameters only in its symbol. */
    struct value by_symbol;
    return chosen.error && !parser->result.error &&
                   lookup_value(&parser->evaluator->scope,
                                arena_format(parser->arena, "%s%.*s", name,
                                             (int)(parser->at - start), start),
                                &by_symbol)
               ? by_symbol
               : chosen;
}

static struct node *parse_variable_of(struct parser *parser, struct value function)
{
    if (function.error)
        return parser_fail_with(parser, function);
    const char *name = take_name(parser);
    struct value variable;
    return function.in_memory &&
                   lookup_in_function(&parser->evaluator->scope, function.address, name, &variable)
               ? value_node(parser, variable)
               : parser_fail_as(parser, ERROR_NOT_FOUND, "No symbol \"%s\" in specified context.",
                                name);
}

struct node *parse_function(struct parser *parser, const char *name, bool is_quoted,
                            struct value function)
{
    struct values overloads = lookup_overloads(&parser->evaluator->scope, name);
    if (!overloads.count || overloads.items->type->kind != TYPE_FUNCTION)
        overloads = (struct values){arena_copy(parser->arena, &function, sizeof function), 1};
    if (opens_signature(parser)) {
        function = parse_signature(parser, name, overloads);
        return take_token(parser, "::") ? parse_variable_of(parser, function)
                                        : value_node(parser, function);
    }
    const bool is_member = !is_quoted && name_last_scope_operator(name);
    return new_node(parser,
                    (struct node){NODE_FUNCTION, .name = is_member ? name : NULL,
                                  .value = only_overload(parser->evaluator, overloads, name),
                                  .overloads = overloads});
}
