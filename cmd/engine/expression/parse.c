/* The grammar of operators, from the tightest to the loosest. */
#include "cmd/engine/expression/fortran/fortran.h"
#include "cmd/engine/expression/parser.h"
#include "cmd/engine/macro/in_scope.h"
#include "core/base/brackets.h"

static struct node *parse_unary(struct parser *parser);

static struct node *too_deep(struct parser *parser)
{
    return parser_fail(parser, "The expression is nested deeper than the limit of %d.",
                       MAX_EXPRESSION_DEPTH);
}

bool parser_descend(struct parser *parser)
{
    if (++parser->depth > MAX_EXPRESSION_DEPTH)
        too_deep(parser);
    return !parser->result.error;
}

struct node *new_node(struct parser *parser, struct node model)
{
    const struct node *const children[] = {model.left, model.right, model.condition};
    for (size_t i = 0; i < COUNT_OF(children); i++)
        for (const struct node *child = children[i]; child; child = child->next)
            model.depth = MAX(model.depth, child->depth + 1);
    return model.depth > MAX_EXPRESSION_DEPTH ? too_deep(parser)
                                              : arena_copy(parser->arena, &model, sizeof model);
}

struct node *value_node(struct parser *parser, struct value value)
{
    return new_node(parser, (struct node){NODE_VALUE, .value = value});
}

struct node *parse_dollar(struct parser *parser)
{
    const char *word = take_text(parser, identifier_length(parser->at));
    return new_node(parser, (struct node){NODE_DOLLAR, .name = word + 1});
}

/* Expressions with commas between, up to and with the closing token. NULL if there are none. */
static struct node *parse_list(struct parser *parser, const char *closing)
{
    if (take_token(parser, closing))
        return NULL;
    struct node *first = parse_assignment(parser);
    for (struct node *last = first, *item; take_token(parser, ","); last = item)
        last->next = item = parse_assignment(parser);
    expect_token(parser, closing);
    return first;
}

static struct node *apply_type(struct parser *parser, enum node_kind kind, const struct type *type)
{
    return new_node(parser, (struct node){kind, .type = type, .left = parse_unary(parser)});
}

static struct node *parse_named_cast(struct parser *parser, enum node_kind kind)
{
    expect_token(parser, "<");
    const struct type *type = parse_type(parser);
    expect_token(parser, ">");
    expect_token(parser, "(");
    const struct node *operand = parse_comma(parser);
    expect_token(parser, ")");
    return new_node(parser, (struct node){kind, .type = type, .left = operand});
}

static struct node *parse_parenthesized(struct parser *parser)
{
    struct node *inner = parse_comma(parser);
    expect_token(parser, ")");
    return inner->kind == NODE_TYPE && *parser->at ? apply_type(parser, NODE_CAST, inner->type)
                                                   : inner;
}

static struct node *parse_braced(struct parser *parser)
{
    const struct node *items = parse_list(parser, "}");
    if (!items)
        return syntax_error(parser);
    return items->kind == NODE_TYPE && !items->next
               ? apply_type(parser, NODE_AT_ADDRESS, items->type)
               : new_node(parser, (struct node){NODE_ARRAY, .right = items});
}

static struct node *parse_typeid(struct parser *parser)
{
    expect_token(parser, "(");
    const struct node *operand = parse_comma(parser);
    expect_token(parser, ")");
    return new_node(parser, (struct node){NODE_TYPEID, .left = operand});
}

static struct node *parse_keyword(struct parser *parser)
{
    const struct evaluator *evaluator = parser->evaluator;
    const bool is_true = is_token(parser->at, "true");
    if (!speaks_c(evaluator) && take_token(parser, is_true ? "true" : "false"))
        return value_node(parser, make_truth(evaluator, is_true));
    if (!speaks_cxx(evaluator))
        return NULL;
    if (take_token(parser, "typeid"))
        return parse_typeid(parser);
    if (take_token(parser, "nullptr"))
        return value_node(parser, make_pointer(evaluator, &builtin_void, 0));
    if (take_token(parser, "static_cast") || take_token(parser, "const_cast"))
        return parse_named_cast(parser, NODE_CAST);
    if (take_token(parser, "reinterpret_cast"))
        return parse_named_cast(parser, NODE_REINTERPRET);
    return take_token(parser, "dynamic_cast") ? parse_named_cast(parser, NODE_DYNAMIC_CAST) : NULL;
}

static struct node *parse_named(struct parser *parser)
{
    struct node *node = parse_name(parser);
    return node->kind == NODE_TYPE ? parse_after_specifiers(parser, node->type) : node;
}

static struct node *parse_primary(struct parser *parser)
{
    struct node *node = parse_literal(parser) ?: parse_keyword(parser);
    if (node)
        return node;
    if (*parser->at == '$')
        return parse_dollar(parser);
    if (speaks_rust(parser->evaluator))
        return parse_rust_primary(parser);
    if (!starts_with(parser->at, ANONYMOUS_SCOPE) && take_token(parser, "("))
        return parse_parenthesized(parser);
    if (take_token(parser, "{"))
        return parse_braced(parser);
    const struct type *type = parse_specifiers(parser);
    return type ? parse_after_specifiers(parser, type) : parse_named(parser);
}

static struct node *parse_member(struct parser *parser, enum node_kind kind,
                                 const struct node *object)
{
    struct node member = {kind, .left = object};
    if (!parser->at[identifier_length(parser->at)] && !parser->result.error)
        parser->result.completed = object;
    if (speaks_rust(parser->evaluator) && is_digit(*parser->at)) {
        member.name = take_text(parser, strspn(parser->at, "0123456789"));
        return new_node(parser, member);
    }
    member.name = take_name(parser);
    const char *scope = name_last_scope_operator(member.name);
    if (scope) {
        member.type = named_type(
            parser, arena_format(parser->arena, "%.*s", (int)(scope - member.name), member.name));
        member.name = scope + 2;
    }
    return new_node(parser, member);
}

static struct node *one(struct parser *parser)
{
    return value_node(parser, make_number(parser->evaluator, &builtin_int, 1));
}

static struct node *parse_subscript(struct parser *parser, const struct node *object)
{
    const bool is_rust = speaks_rust(parser->evaluator);
    const struct node *first =
        is_rust && starts_with(parser->at, "..") ? NULL : parse_comma(parser);
    struct node node = {NODE_INDEX, .left = object, .right = first};
    const bool is_inclusive = is_rust && take_token(parser, "..=");
    if (is_inclusive || (is_rust && take_token(parser, ".."))) {
        node = (struct node){NODE_SLICE, .condition = object, .left = first};
        if (is_inclusive || !is_token(parser->at, "]"))
            node.right = parse_comma(parser);
        if (is_inclusive)
            node.right =
                new_node(parser, (struct node){NODE_BINARY, '+', node.right, .right = one(parser)});
    }
    expect_token(parser, "]");
    return new_node(parser, node);
}

static struct node *parse_suffixes(struct parser *parser, struct node *node)
{
    for (;;) {
        const char sign = *parser->at;
        if (take_token(parser, "."))
            node = parse_member(parser, NODE_MEMBER, node);
        else if (take_token(parser, "->"))
            node = parse_member(parser, NODE_ARROW, node);
        else if (take_token(parser, "["))
            node = parse_subscript(parser, node);
        else if (take_token(parser, "("))
            node = new_node(
                parser, (struct node){NODE_CALL, .left = node, .right = parse_list(parser, ")")});
        else if (take_token(parser, "++") || take_token(parser, "--"))
            node = new_node(parser, (struct node){NODE_POSTFIX, sign, node, .right = one(parser)});
        else
            return node;
    }
}

/* In "sizeof (int) * 2" the parentheses are no cast. */
static struct node *parse_measured(struct parser *parser, enum node_kind kind)
{
    if (!take_token(parser, "("))
        return new_node(parser, (struct node){kind, .left = parse_unary(parser)});
    struct node *operand = parse_comma(parser);
    expect_token(parser, ")");
    if (operand->kind != NODE_TYPE)
        operand = parse_suffixes(parser, operand);
    return new_node(parser, (struct node){kind, .left = operand});
}

static struct node *parse_prefixed(struct parser *parser)
{
    if (opens_name_like_keyword(parser))
        return parse_suffixes(parser, parse_named(parser));
    const char sign = is_token(parser->at, "not")     ? '!'
                      : is_token(parser->at, "compl") ? '~'
                                                      : *parser->at;
    struct node *type = speaks_rust(parser->evaluator) ? parse_rust_pointer_type(parser) : NULL;
    if (type)
        return type;
    if (take_token(parser, "-") || take_token(parser, "+") || take_token(parser, "!") ||
        take_token(parser, "~"))
        return new_node(parser, (struct node){NODE_UNARY, sign, .left = parse_unary(parser)});
    if (take_token(parser, "*"))
        return new_node(parser, (struct node){NODE_DEREFERENCE, .left = parse_unary(parser)});
    if (take_token(parser, "&")) {
        if (speaks_rust(parser->evaluator))
            take_token(parser, "mut");
        parser->after_ampersand = parser->at;
        return new_node(parser, (struct node){NODE_ADDRESS, .left = parse_unary(parser)});
    }
    if (take_token(parser, "++") || take_token(parser, "--"))
        return new_node(
            parser, (struct node){NODE_ASSIGN, sign, parse_unary(parser), .right = one(parser)});
    if (take_token(parser, "sizeof"))
        return parse_measured(parser, NODE_SIZEOF);
    if (take_token(parser, "_Alignof") || take_token(parser, "__alignof__") ||
        (speaks_cxx(parser->evaluator) && take_token(parser, "alignof")))
        return parse_measured(parser, NODE_ALIGNOF);
    return parse_suffixes(parser, parse_primary(parser));
}

static struct node *parse_unary(struct parser *parser)
{
    struct node *node = parser_descend(parser) ? parse_prefixed(parser) : syntax_error(parser);
    parser->depth--;
    return node;
}

static const struct infix {
    const char *token;
    uint8_t precedence, rust_precedence;
    enum node_kind kind;
    int operation;
} infixes[] = {
    {"||", 1, 1, NODE_LOGICAL, OP_OR},
    {"&&", 2, 2, NODE_LOGICAL, OP_AND},
    {"|", 3, 4, NODE_BINARY, '|'},
    {"^", 4, 5, NODE_BINARY, '^'},
    {"&", 5, 6, NODE_BINARY, '&'},
    {"==", 6, 3, NODE_BINARY, OP_EQUAL},
    {"!=", 6, 3, NODE_BINARY, OP_UNEQUAL},
    {"<", 7, 3, NODE_BINARY, '<'},
    {">", 7, 3, NODE_BINARY, '>'},
    {"<=", 7, 3, NODE_BINARY, OP_AT_MOST},
    {">=", 7, 3, NODE_BINARY, OP_AT_LEAST},
    {"<<", 8, 8, NODE_BINARY, OP_LEFT_SHIFT},
    {">>", 8, 8, NODE_BINARY, OP_RIGHT_SHIFT},
    {"@", 9, 9, NODE_REPEAT, OP_NONE},
    {"+", 10, 10, NODE_BINARY, '+'},
    {"-", 10, 10, NODE_BINARY, '-'},
    {"*", 11, 11, NODE_BINARY, '*'},
    {"/", 11, 11, NODE_BINARY, '/'},
    {"%", 11, 11, NODE_BINARY, '%'},
    {".*", 12, 12, NODE_POINTED_TO, OP_NONE},
    {"->*", 12, 12, NODE_POINTED_TO, OP_NONE},
};

static struct node *parse_binary(struct parser *parser, int least)
{
    const bool is_rust = speaks_rust(parser->evaluator);
    struct node *left = parse_unary(parser);
    while (is_rust && take_token(parser, "as"))
        left = new_node(parser,
                        (struct node){NODE_CAST, .left = left, .type = parse_rust_type(parser)});
    for (size_t i = 0; i < COUNT_OF(infixes);) {
        const struct infix *infix = &infixes[i++];
        const int precedence = is_rust ? infix->rust_precedence : infix->precedence;
        if (precedence < least || !take_token(parser, infix->token))
            continue;
        left = new_node(parser, (struct node){infix->kind, infix->operation, left,
                                              .right = parse_binary(parser, precedence + 1)});
        i = 0;
    }
    return left;
}

static bool take_assignment(struct parser *parser, int *operation)
{
    static const char *const tokens[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        const char first = *tokens[i];
        *operation = first == '='   ? OP_NONE
                     : first == '<' ? OP_LEFT_SHIFT
                     : first == '>' ? OP_RIGHT_SHIFT
                                    : first;
        if (take_token(parser, tokens[i]))
            return true;
    }
    return false;
}

struct node *parse_assignment(struct parser *parser)
{
    struct node *first = parse_binary(parser, 0);
    struct node node = {NODE_ASSIGN, .left = first};
    const bool is_conditional = take_token(parser, "?");
    if (!is_conditional && !take_assignment(parser, &node.operation))
        return first;
    if (parser_descend(parser) && is_conditional) {
        node = (struct node){NODE_CONDITIONAL, .condition = first, .left = parse_comma(parser)};
        expect_token(parser, ":");
    }
    node.right = parser->result.error ? first : parse_assignment(parser);
    parser->depth--;
    return new_node(parser, node);
}

struct node *parse_comma(struct parser *parser)
{
    struct node *left = parse_assignment(parser);
    while (!speaks_rust(parser->evaluator) && take_token(parser, ","))
        left = new_node(parser,
                        (struct node){NODE_COMMA, .left = left, .right = parse_assignment(parser)});
    return left;
}

struct parsed parse_expression(const struct evaluator *evaluator, const char *text)
{
    const struct frame_context *context = evaluator->scope.context;
    struct parser parser = {evaluator, context->arena, context->program, .at = ""};
    if (speaks_c(evaluator) || speaks_cxx(evaluator))
        text = preprocess(&evaluator->scope, &evaluator->options, text, &parser.result.error);
    parser_move(&parser, text);
    const char *refusal = evaluator->options.refusal;
    const struct node *root = refusal                     ? parser_fail(&parser, "%s", refusal)
                              : speaks_fortran(evaluator) ? parse_fortran(&parser)
                                                          : parse_comma(&parser);
    if (*parser.at == ')')
        parser_fail(&parser, "Junk after end of expression.");
    else if (*parser.at)
        syntax_error(&parser);
    parser.result.root = root;
    return parser.result;
}
