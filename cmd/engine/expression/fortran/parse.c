/* Fortran's grammar. Its words have no case, and its keywords are not reserved. */
#include <ctype.h>

#include "cmd/engine/expression/fortran/fortran.h"

enum { NOT_PRECEDENCE = 4, SIGN_PRECEDENCE = 13 };

static struct node *parse_operators(struct parser *parser, int least);

static bool take(struct parser *parser, const char *token)
{
    const size_t length = strlen(token);
    if (strncasecmp(parser->at, token, length) != 0 ||
        (isalpha((unsigned char)*token) && identifier_length(parser->at) != length))
        return false;
    parser_move(parser, parser->at + length);
    return true;
}

static void expect(struct parser *parser, const char *token)
{
    if (!take(parser, token))
        syntax_error(parser);
}

static const char *in_lower_case(struct parser *parser, const char *name)
{
    char *lower = arena_format(parser->arena, "%s", name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

static struct node *fortran_node(struct parser *parser, enum fortran_operation operation,
                                 const struct node *left, const struct node *right)
{
    return new_node(parser, (struct node){NODE_FORTRAN, (int)operation, left, .right = right});
}

/* The dot of "1.eq.2" is the operator's. */
static bool starts_dot_operator(const char *text)
{
    size_t length = 1;
    while (*text == '.' && isalpha((unsigned char)text[length]))
        length++;
    return length > 1 && text[length] == '.';
}

/* 0 if the number is an integer. */
static size_t real_length(const char *text)
{
    const char *const digits = "0123456789";
    const size_t whole = strspn(text, digits);
    size_t length = whole;
    if (text[length] == '.' && !starts_dot_operator(text + length))
        length += 1 + strspn(text + length + 1, digits);
    if (text[length] && strchr("eEdDqQ", text[length])) {
        const size_t sign = text[length + 1] == '+' || text[length + 1] == '-';
        const size_t exponent = strspn(text + length + 1 + sign, digits);
        length += exponent ? 1 + sign + exponent : 0;
    }
    return length > whole ? length : 0;
}

static const struct type *of_kind(struct parser *parser, const char *base, const char *usual)
{
    const char *kind = take_text(parser, strspn(parser->at, "0123456789"));
    if (!*kind)
        return syntax_error(parser)->value.type;
    return fortran_type(parser->program, base, strtoll(kind, NULL, 10))
               ?: parser_fail(parser, "unsupported kind %s for type %s", kind, usual)->value.type;
}

static struct node *parse_number(struct parser *parser)
{
    const struct evaluator *evaluator = parser->evaluator;
    const size_t length = real_length(parser->at);
    if (length) {
        char *text = arena_format(parser->arena, "%.*s", (int)length, parser->at);
        for (char *at = text; (at = strpbrk(at, "dDqQ"));)
            *at = 'e';
        parser_move(parser, parser->at + length);
        const struct type *type = take(parser, "_") ? of_kind(parser, "real", "real*4")
                                                    : fortran_type(parser->program, "real", 8);
        return value_node(parser, value_of_real(evaluator, type, real_from_text(text, NULL)));
    }
    size_t size = 0;
    while (isalnum((unsigned char)parser->at[size]))
        size++;
    struct parser alone = *parser;
    alone.at = take_text(parser, size);
    struct node *integer = parse_literal(&alone) ?: syntax_error(&alone);
    if (alone.result.error)
        return parser_fail_with(parser, (struct value){.error = alone.result.error});
    return take(parser, "_")
               ? new_node(parser, (struct node){NODE_CAST, .left = integer,
                                                .type = of_kind(parser, "integer", "integer*4")})
               : integer;
}

/* A doubled quote stands for one. */
static struct node *parse_string(struct parser *parser)
{
    const char quote = *parser->at;
    const char *at = parser->at + 1;
    AUTO_BUFFER text = {0};
    for (; *at && (*at != quote || at[1] == quote); at += *at == quote ? 2 : 1)
        buffer_byte(&text, (uint8_t)*at);
    if (!*at)
        return parser_fail(parser, "Unterminated string in expression.");
    parser_move(parser, at + 1);
    const struct type literal = {TYPE_ARRAY, .number = text.size,
                                 .target = fortran_type(parser->program, "character", 1),
                                 .dimension = {.lower = 1, .is_string = true, .is_literal = true}};
    return value_node(parser,
                      value_of_copy(parser->evaluator->scope.context,
                                    type_make(parser->program, literal), buffer_span(&text)));
}

static struct node *parse_subscript(struct parser *parser)
{
    struct node *first = *parser->at == ':' ? NULL : parse_operators(parser, 0);
    if (first && *parser->at != ':')
        return first;
    struct node range = {NODE_FORTRAN, FORTRAN_RANGE, .left = first};
    expect(parser, ":");
    if (!strchr(":,)", *parser->at))
        range.right = parse_operators(parser, 0);
    if (take(parser, ":"))
        range.condition = parse_operators(parser, 0);
    return new_node(parser, range);
}

/* After the opening parenthesis. */
static struct node *parse_arguments(struct parser *parser)
{
    if (take(parser, ")"))
        return NULL;
    struct node *first = parse_subscript(parser);
    for (struct node *last = first, *item; take(parser, ","); last = item)
        last->next = item = parse_subscript(parser);
    expect(parser, ")");
    return first;
}

/* `word` has been taken. NULL if it does not start a type. */
static const struct type *parse_intrinsic_type(struct parser *parser, const char *word)
{
    struct program *program = parser->program;
    const bool is_double = strcmp(word, "double") == 0;
    if (is_double || strcmp(word, "single") == 0)
        return take(parser, "precision") ? fortran_type(program, "real", is_double ? 8 : 4)
               : take(parser, "complex") ? fortran_type(program, "complex", is_double ? 8 : 4)
                                         : NULL;
    if (strcmp(word, "void") == 0 || strcmp(word, "int") == 0)
        return *word == 'v' ? &builtin_void : fortran_type(program, "integer", 4);
    const char *mark = strchr(word, '_');
    if (mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")])
        return fortran_type(program, arena_format(parser->arena, "%.*s", (int)(mark - word), word),
                            strtoll(mark + 1, NULL, 10));
    const struct type *usual = fortran_type(program, word, 4) ?: fortran_type(program, word, 1);
    if (usual && *parser->at == '*' && is_digit(*skip_spaces(parser->at + 1)) && take(parser, "*"))
        return of_kind(parser, word, usual->name);
    if (!usual || !take(parser, "("))
        return usual;
    expect(parser, "kind");
    expect(parser, "=");
    const struct type *type = of_kind(parser, word, usual->name);
    expect(parser, ")");
    return type;
}

static struct node *type_node(struct parser *parser, const struct type *type)
{
    for (int count = 0; count < MAX_TYPE_DEPTH && take(parser, "*"); count++)
        type = type_pointer_to(parser->program, type);
    return new_node(parser, (struct node){NODE_TYPE, .type = type});
}

static bool find_variable(struct parser *parser, const char *name, struct value *out)
{
    const struct name_scope *scope = &parser->evaluator->scope;
    return lookup_in_fortran(scope, name, out) ||
           lookup_in_fortran(scope, in_lower_case(parser, name), out);
}

static struct node *parse_word(struct parser *parser)
{
    const struct name_scope *scope = &parser->evaluator->scope;
    /* A name may have its module or its procedure before it. But in "a(i::2)" the colons are a
     * range's. */
    const char *start = parser->at;
    const char *name = take_text(parser, path_length(start)), *lower = in_lower_case(parser, name);
    struct value value;
    if (find_variable(parser, name, &value))
        return value_node(parser, value);
    const size_t first = identifier_length(start);
    if (name[first] &&
        find_variable(parser, arena_format(parser->arena, "%.*s", (int)first, name), &value) &&
        is_integral(value.type)) {
        parser_move(parser, start + first);
        return value_node(parser, value);
    }
    const bool is_sizeof = strcmp(lower, "sizeof") == 0;
    if (is_fortran_intrinsic(lower) && (is_sizeof || *parser->at == '('))
        return new_node(parser,
                        (struct node){NODE_FORTRAN, FORTRAN_INTRINSIC, .name = lower,
                                      .right = take(parser, "(")
                                                   ? parse_arguments(parser)
                                                   : parse_operators(parser, SIGN_PRECEDENCE)});
    const struct type *type = parse_intrinsic_type(parser, lower);
    if (type)
        return type_node(parser, type);
    /* Only what is global is left: C++'s rules for scopes would find names that a `use` hides. */
    if (lookup_value(scope, arena_format(parser->arena, "::%s", lower), &value) ||
        lookup_value(scope, arena_format(parser->arena, "::%s", name), &value))
        return value_node(parser, value);
    type = lookup_type(scope, lower, TAG_STRUCT) ?: lookup_type(scope, name, TAG_STRUCT)
               ?: lookup_type(scope, name, TAG_ANY) ?: lookup_module(scope, lower);
    return type ? type_node(parser, type)
                : parser_fail_as(parser, ERROR_NOT_FOUND, "No symbol \"%s\" in current context.",
                                 name);
}

static struct node *parse_parenthesized(struct parser *parser)
{
    struct node *inner = parse_operators(parser, 0);
    if (take(parser, ","))
        inner = fortran_node(parser, FORTRAN_COMPLEX, inner, parse_operators(parser, 0));
    expect(parser, ")");
    if (inner->kind != NODE_TYPE || !*parser->at || *parser->at == ')')
        return inner;
    return new_node(parser, (struct node){NODE_CAST, .type = inner->type,
                                          .left = parse_operators(parser, SIGN_PRECEDENCE)});
}

static struct node *parse_primary(struct parser *parser)
{
    const char first = *parser->at;
    if (is_digit(first) || (first == '.' && is_digit(parser->at[1])))
        return parse_number(parser);
    if (first == '\'' || first == '"')
        return parse_string(parser);
    const bool is_true = take(parser, ".true.");
    if (is_true || take(parser, ".false."))
        return value_node(parser, make_truth(parser->evaluator, is_true));
    if (first == '$')
        return parse_dollar(parser);
    if (take(parser, "("))
        return parse_parenthesized(parser);
    return identifier_length(parser->at) ? parse_word(parser) : syntax_error(parser);
}

static struct node *parse_designator(struct parser *parser)
{
    struct node *node = parse_primary(parser);
    for (;;) {
        if (take(parser, "(")) {
            node = fortran_node(parser, FORTRAN_SUBSCRIPT, node, parse_arguments(parser));
        } else if (take(parser, "%")) {
            const size_t length = identifier_length(parser->at);
            if (!parser->at[length])
                parser->result.completed = node;
            if (!length)
                return syntax_error(parser);
            node = new_node(parser, (struct node){NODE_FORTRAN, FORTRAN_COMPONENT, node,
                                                  .name = take_text(parser, length)});
        } else {
            return node;
        }
    }
}

static struct node *parse_prefixed(struct parser *parser)
{
    const char sign = *parser->at;
    if (take(parser, ".not."))
        return new_node(parser, (struct node){NODE_UNARY, '!',
                                              .left = parse_operators(parser, NOT_PRECEDENCE)});
    if (!sign || !strchr("-+~&*", sign))
        return parse_designator(parser);
    parser_move(parser, parser->at + 1);
    /* A sign binds more weakly than a power: -2**2 is -4. */
    const struct node *operand =
        parse_operators(parser, sign == '&' || sign == '*' ? SIGN_PRECEDENCE + 1 : SIGN_PRECEDENCE);
    if (sign == '*')
        return fortran_node(parser, FORTRAN_DEREFERENCE, operand, NULL);
    return new_node(parser,
                    (struct node){sign == '&' ? NODE_ADDRESS : NODE_UNARY, sign, .left = operand});
}

/* A token comes before those that it starts with. */
static const struct infix {
    const char *token;
    int precedence;
    enum node_kind kind;
    int operation;
} infixes[] = {
    {"**", SIGN_PRECEDENCE, NODE_FORTRAN, FORTRAN_POWER},
    {"*", 12, NODE_BINARY, '*'},
    {"/=", 8, NODE_BINARY, OP_UNEQUAL},
    {"/", 12, NODE_BINARY, '/'},
    {"+", 11, NODE_BINARY, '+'},
    {"-", 11, NODE_BINARY, '-'},
    {"@", 10, NODE_FORTRAN, FORTRAN_REPEAT},
    {"<<", 9, NODE_BINARY, OP_LEFT_SHIFT},
    {">>", 9, NODE_BINARY, OP_RIGHT_SHIFT},
    {"==", 8, NODE_BINARY, OP_EQUAL},
    {"<=", 8, NODE_BINARY, OP_AT_MOST},
    {">=", 8, NODE_BINARY, OP_AT_LEAST},
    {"<", 8, NODE_BINARY, '<'},
    {">", 8, NODE_BINARY, '>'},
    {".eq.", 8, NODE_BINARY, OP_EQUAL},
    {".ne.", 8, NODE_BINARY, OP_UNEQUAL},
    {".le.", 8, NODE_BINARY, OP_AT_MOST},
    {".ge.", 8, NODE_BINARY, OP_AT_LEAST},
    {".lt.", 8, NODE_BINARY, '<'},
    {".gt.", 8, NODE_BINARY, '>'},
    {"&", 7, NODE_BINARY, '&'},
    {"^", 6, NODE_BINARY, '^'},
    {"|", 5, NODE_BINARY, '|'},
    {".and.", 3, NODE_LOGICAL, OP_AND},
    {".or.", 2, NODE_LOGICAL, OP_OR},
    {".eqv.", 1, NODE_BINARY, OP_EQUAL},
    {".neqv.", 1, NODE_BINARY, OP_UNEQUAL},
    {".xor.", 1, NODE_BINARY, OP_UNEQUAL},
    {"=", 0, NODE_ASSIGN, OP_NONE},
};

static const struct infix *next_infix(const struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (strncasecmp(parser->at, infixes[i].token, strlen(infixes[i].token)) == 0)
            return &infixes[i];
    return NULL;
}

static struct node *parse_operators(struct parser *parser, int least)
{
    struct node *left = parser_descend(parser) ? parse_prefixed(parser) : syntax_error(parser);
    for (const struct infix *infix; (infix = next_infix(parser)) && infix->precedence >= least;) {
        take(parser, infix->token);
        const bool groups_left = infix->precedence && infix->precedence != SIGN_PRECEDENCE;
        const struct node *right = parse_operators(parser, infix->precedence + groups_left);
        left = new_node(parser, (struct node){infix->kind, infix->operation, left, .right = right});
        if (infix->kind == NODE_BINARY)
            left = fortran_node(parser, FORTRAN_BINARY, left, NULL);
    }
    parser->depth--;
    return left;
}

struct node *parse_fortran(struct parser *parser)
{
    return parse_operators(parser, 0);
}
