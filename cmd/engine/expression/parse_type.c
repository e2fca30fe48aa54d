/* Types as they are written in casts. */
#include "cmd/engine/expression/parser.h"
#include "core/base/brackets.h"

uint32_t take_qualifiers(struct parser *parser)
{
    for (uint32_t flags = 0;;) {
        if (take_token(parser, "const"))
            flags |= TYPE_IS_CONST;
        else if (take_token(parser, "volatile"))
            flags |= TYPE_IS_VOLATILE;
        else if (take_token(parser, "__restrict__") || take_token(parser, "__restrict") ||
                 (speaks_c(parser->evaluator) && take_token(parser, "restrict")))
            flags |= TYPE_IS_RESTRICT;
        else if (take_token(parser, "_Atomic"))
            flags |= TYPE_IS_ATOMIC;
        else
            return flags;
    }
}

/* gcc's own name for a complex type has the word without its underscore, which is no keyword. */
static bool take_complex(struct parser *parser)
{
    if (!is_token(parser->at, "complex"))
        return take_token(parser, "_Complex") || take_token(parser, "__complex__");
    const char *next = skip_spaces(parser->at + strlen("complex"));
    return (is_token(next, "float") || is_token(next, "double") || is_token(next, "long") ||
            is_token(next, "int")) &&
           take_token(parser, "complex");
}

/* The words of an arithmetic type come in any order. NULL if none is next. */
static const struct type *parse_arithmetic(struct parser *parser, uint32_t *qualifiers)
{
    static const char *const bases[] = {"char", "short", "float", "double", "void", "__int128"};
    const char *start = parser->at, *base = NULL, *sign = "";
    int longs = 0;
    bool has_complex = false;
    for (const char *before = NULL; before != parser->at && *parser->at;) {
        before = parser->at;
        longs += take_token(parser, "long");
        take_token(parser, "int");
        has_complex |= take_complex(parser);
        sign = take_token(parser, "unsigned") ? "unsigned "
               : take_token(parser, "signed") ? "signed "
                                              : sign;
        for (size_t i = 0; !base && i < COUNT_OF(bases); i++)
            base = take_token(parser, bases[i]) ? bases[i] : NULL;
        *qualifiers |= take_qualifiers(parser);
    }
    if (parser->at == start)
        return NULL;
    if (*sign == 's' && base != bases[0])
        sign = "";
    if (longs > 2 || (longs && base && base != bases[3]))
        return syntax_error(parser)->value.type;
    const char *name = arena_format(parser->arena, "%s%s%s", sign, longs > !base ? "long " : "",
                                    base
                                        ?: longs ? "long"
                                                 : "int");
    const struct type *type = builtin_c_type(parser->program->process.arch, name);
    if (!type || (has_complex && type->kind != TYPE_FLOAT && type->kind != TYPE_INTEGER))
        return syntax_error(parser)->value.type;
    return has_complex ? complex_type(parser->program, type) : type;
}

/* What follows a tag is a type, so even in C a < there opens a template's arguments. */
static const char *take_tag_name(struct parser *parser)
{
    const struct evaluator *own = parser->evaluator;
    struct evaluator wider = *own;
    if (speaks_c(own) && !is_token(parser->at, "operator"))
        wider.language = DW_LANG_C_plus_plus;
    parser->evaluator = &wider;
    const char *name = take_name(parser);
    parser->evaluator = own;
    return name;
}

static const struct type *parse_tagged(struct parser *parser)
{
    static const struct {
        const char *keyword;
        enum type_tag tag;
    } tags[] = {
        {"struct", TAG_STRUCT}, {"union", TAG_UNION}, {"enum", TAG_ENUM}, {"class", TAG_STRUCT}};
    /* In C, `class` may be a variable, which no name can follow. */
    if (!speaks_cxx(parser->evaluator) && is_token(parser->at, "class") &&
        !identifier_length(skip_spaces(parser->at + strlen("class"))))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (!take_token(parser, tags[i].keyword))
            continue;
        const char *name = take_tag_name(parser);
        return (parser->result.error ? NULL
                                     : lookup_type(&parser->evaluator->scope, name, tags[i].tag))
                   ?: parser_fail(parser, "No %s type named %s.", tags[i].keyword, name)
                          ->value.type;
    }
    return NULL;
}

static const struct type *parse_typeof(struct parser *parser)
{
    const bool is_decltype = speaks_cxx(parser->evaluator) &&
                             (take_token(parser, "decltype") || take_token(parser, "__decltype"));
    if (!is_decltype && !take_token(parser, "typeof") && !take_token(parser, "__typeof__") &&
        !take_token(parser, "__typeof"))
        return NULL;
    expect_token(parser, "(");
    const struct node *operand = parse_comma(parser);
    expect_token(parser, ")");
    if (parser->result.error)
        return &unknown_type;
    const struct value value = evaluate_type(parser->evaluator, operand);
    if (value.error)
        return parser_fail_with(parser, value)->value.type;
    /* An object that is reached, and not named, is a reference ([dcl.type.decltype]). */
    const bool is_reached = operand->kind == NODE_DEREFERENCE || operand->kind == NODE_INDEX ||
                            operand->kind == NODE_POINTED_TO;
    if (!is_decltype || !is_reached || !value.in_memory || kind_of(value.type) == TYPE_REFERENCE)
        return value.type;
    return type_reference_to(parser->program, value.type, false);
}

const struct type *parse_specifiers(struct parser *parser)
{
    uint32_t qualifiers = take_qualifiers(parser);
    const struct type *type =
        parse_tagged(parser) ?: parse_typeof(parser) ?: parse_arithmetic(parser, &qualifiers);
    if (!type && speaks_cxx(parser->evaluator) && take_token(parser, "bool"))
        type = &builtin_bool;
    if (!type && qualifiers)
        type = named_type(parser, take_name(parser));
    return type ? type_qualified(parser->program, type, qualifiers) : NULL;
}

/* The length of an array is a constant. */
const struct type *array_of(struct parser *parser, const struct type *element,
                            const struct node *length)
{
    const struct evaluator *evaluator = parser->evaluator;
    if (parser->result.error)
        return element;
    if (!length)
        return type_make(parser->program,
                         (struct type){TYPE_ARRAY, TYPE_IS_INCOMPLETE, .target = element});
    const struct value given = evaluate(evaluator, length);
    if (!given.error && kind_of(given.type) == TYPE_FLOAT)
        return parser_fail(parser, "integer expected")->value.type;
    const struct value count = expression_integer(evaluator, given);
    if (count.error)
        return parser_fail_with(parser, count)->value.type;
    if (integer_of(&count) < 0)
        return parser_fail(parser, "The length of an array is negative.")->value.type;
    return type_array_of(parser->program, element, (uint64_t)integer_of(&count));
}

const struct type *parse_parameters(struct parser *parser, const struct type *result)
{
    ARRAY(struct member) members = {0};
    uint32_t flags = is_token(parser->at, ")") ? 0 : TYPE_IS_PROTOTYPED;
    for (bool has_more = flags; has_more; has_more = take_token(parser, ",")) {
        if (take_token(parser, "...")) {
            flags |= TYPE_IS_VARIADIC;
            break;
        }
        const struct node *parameter = parse_assignment(parser);
        if (parameter->kind != NODE_TYPE)
            syntax_error(parser);
        else if (parameter->type->kind != TYPE_VOID)
            array_push(&members, (struct member){MEMBER_PARAMETER, .type = parameter->type});
        else if (members.count || is_token(parser->at, ","))
            parser_fail(parser, members.count ? "'void' invalid as parameter type"
                                              : "parameter types following 'void'");
    }
    expect_token(parser, ")");
    const struct type *type =
        type_make_with(parser->program, (struct type){TYPE_FUNCTION, flags, 1, .target = result},
                       (struct members){members.items, members.count});
    array_deinit(&members);
    return type;
}

/* As gdb prints a vector, the number is that of its elements. */
static const struct type *parse_vector_size(struct parser *parser, const struct type *element)
{
    static const char *const opening[] = {"(", "(", "vector_size", "("};
    for (size_t i = 0; i < COUNT_OF(opening); i++)
        expect_token(parser, opening[i]);
    const struct type *array = array_of(parser, element, parse_assignment(parser));
    for (int i = 0; i < 3; i++)
        expect_token(parser, ")");
    return type_make(parser->program, (struct type){TYPE_ARRAY, TYPE_IS_VECTOR,
                                                    .number = array->number, .target = element});
}

static const struct type *parse_dimensions(struct parser *parser, const struct type *type)
{
    if (take_token(parser, "__attribute__"))
        return parse_vector_size(parser, type);
    if (take_token(parser, "("))
        return parse_parameters(parser, type);
    if (!take_token(parser, "["))
        return type;
    const struct node *length = is_token(parser->at, "]") ? NULL : parse_assignment(parser);
    expect_token(parser, "]");
    if (parser_descend(parser))
        type = array_of(parser, parse_dimensions(parser, type), length);
    parser->depth--;
    return type;
}

bool opens_member_pointer(const char *text)
{
    const size_t star = strcspn(text, "*()");
    return identifier_length(text) && star > 2 && starts_with(text + star - 2, "::*");
}

static bool opens_inner_declarator(const char *text)
{
    const char *inner = text + strspn(text, "( ");
    return *text == '(' && (opens_member_pointer(inner) ||
                            (*inner && strchr("*&[", *inner) && !identifier_length(inner + 1)));
}

/* NULL if no *, & or Class::* is next. */
static const struct type *parse_indirection(struct parser *parser, const struct type *target)
{
    const bool is_rvalue = take_token(parser, "&&");
    if (is_rvalue || take_token(parser, "&"))
        return type_reference_to(parser->program, target, is_rvalue);
    if (take_token(parser, "*"))
        return type_pointer_to(parser->program, target);
    if (!opens_member_pointer(parser->at))
        return NULL;
    const struct type *owner = named_type(parser, take_name(parser));
    expect_token(parser, "::");
    expect_token(parser, "*");
    return member_pointer_type(parser->program, owner, target);
}

static const char *skip_parentheses(const char *text)
{
    return text + (name_bracketed_length(text) ?: strlen(text));
}

/* In "int (*)[3]" the dimension applies first, so the parentheses are read after it. */
static const struct type *parse_declarator(struct parser *parser, const struct type *type)
{
    const int depth = parser->depth;
    type = type_qualified(parser->program, type, take_qualifiers(parser));
    for (const struct type *outer;
         parser_descend(parser) && (outer = parse_indirection(parser, type));)
        type = type_qualified(parser->program, outer, take_qualifiers(parser));
    const char *inner = opens_inner_declarator(parser->at) ? parser->at : NULL;
    if (inner)
        parser_move(parser, skip_parentheses(inner));
    type = parse_dimensions(parser, type);
    if (inner) {
        const char *end = parser->at;
        parser_move(parser, inner + 1);
        type = parse_declarator(parser, type);
        expect_token(parser, ")");
        parser_move(parser, end);
    }
    parser->depth = depth;
    return type;
}

bool is_type_keyword(const char *text)
{
    static const char *const keywords[] = {"const", "volatile", "struct",  "class",  "union",
                                           "enum",  "unsigned", "signed",  "long",   "short",
                                           "int",   "char",     "float",   "double", "void",
                                           "bool",  "_Complex", "__int128"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (is_token(text, keywords[i]))
            return true;
    return false;
}

/* Only the first name is tried, so that nested calls are not parsed twice at each level. */
bool opens_parameters(const struct parser *parser)
{
    if (is_token(parser->at, ")") || is_token(parser->at, "..."))
        return true;
    if (is_type_keyword(parser->at)) {
        const char *next = skip_spaces(parser->at + identifier_length(parser->at));
        return *next != '(' || opens_inner_declarator(next);
    }
    struct parser trial = *parser;
    if (!identifier_length(trial.at) && !is_token(trial.at, "::") &&
        !starts_with(trial.at, ANONYMOUS_SCOPE))
        return false;
    const char *name = take_name(&trial);
    return !trial.result.error && *name != '$' && find_type(parser, name) &&
           (*trial.at != '(' || opens_inner_declarator(trial.at));
}

struct node *parse_after_specifiers(struct parser *parser, const struct type *type)
{
    if (opens_inner_declarator(parser->at) || !take_token(parser, "("))
        return new_node(parser, (struct node){NODE_TYPE, .type = parse_declarator(parser, type)});
    if (opens_parameters(parser))
        return new_node(parser, (struct node){NODE_TYPE, .type = parse_parameters(parser, type)});
    const struct node *operand = parse_assignment(parser);
    expect_token(parser, ")");
    return new_node(parser, (struct node){NODE_CAST, .type = type, .left = operand});
}

const struct type *parse_type(struct parser *parser)
{
    return parse_declarator(parser,
                            parse_specifiers(parser) ?: named_type(parser, take_name(parser)));
}
