/* Where Rust's grammar is not C's: paths, types, arrays and parentheses. */
#include "cmd/engine/expression/parser.h"
#include "cmd/engine/format/type_name.h"

static struct node *type_node(struct parser *parser, const struct type *type)
{
    return new_node(parser, (struct node){NODE_TYPE, .type = type});
}

static struct node *find_spelled(struct parser *parser, const char *path)
{
    const struct name_scope *scope = &parser->evaluator->scope;
    const struct type *type = lookup_type(scope, path, TAG_ANY);
    struct value value;
    if (type)
        return type_node(parser, type);
    return lookup_value(scope, path, &value) ? value_node(parser, value) : NULL;
}

static struct node *find_path(struct parser *parser, const char *path);

/* DWARF names a generic's arguments by their whole paths. */
static const char *with_whole_arguments(struct parser *parser, const char *path)
{
    AUTO_BUFFER whole = {0};
    const char *at = path + strcspn(path, "<");
    buffer_format(&whole, "%.*s", (int)(at - path), path);
    while (*at) {
        const bool starts_path = identifier_length(at) || (is_token(at, "::") && at[-1] != '>');
        if (!starts_path || at[-1] == ':' || is_digit(at[-1])) {
            const size_t length = identifier_length(at) ?: 1;
            buffer_format(&whole, "%.*s", (int)length, at);
            at += length;
            continue;
        }
        struct parser inner = *parser;
        inner.at = at;
        const char *argument = take_name(&inner);
        const struct node *found = inner.result.error ? NULL : find_path(&inner, argument);
        if (inner.result.error)
            return path;
        buffer_string(&whole,
                      found && found->kind == NODE_TYPE ? found->type->name ?: argument : argument);
        buffer_string(&whole, inner.at[-1] == ' ' ? " " : "");
        at = inner.at;
    }
    return arena_text(parser->arena, buffer_span(&whole));
}

/* To gdb, as to Rust 2015, "::a" is in the crate; to later editions it is another crate. */
static struct node *find_path(struct parser *parser, const char *path)
{
    const struct type *builtin = builtin_rust_type(arch_of(parser->evaluator), path);
    if (builtin)
        return type_node(parser, builtin);
    if (strchr(path, '<') && parser_descend(parser)) {
        path = with_whole_arguments(parser, path);
        parser->depth--;
    }
    struct node *found = starts_with(path, "::")
                             ? find_spelled(parser, arena_format(parser->arena, "crate%s", path))
                             : NULL;
    return found ?: find_spelled(parser, path);
}

static struct node *parse_path(struct parser *parser)
{
    if (*parser->at == '\'')
        return parse_name(parser);
    const bool is_extern = take_token(parser, "extern");
    const char *path = take_name(parser);
    if (parser->result.error)
        return syntax_error(parser);
    const struct type *c_type = builtin_c_type(arch_of(parser->evaluator), path);
    return (is_extern ? find_spelled(parser, arena_format(parser->arena, "::%s", path))
                      : find_path(parser, path))
               ?: c_type ? type_node(parser, c_type)
                         : parser_fail_as(parser, ERROR_NOT_FOUND,
                                          "No symbol '%s' in current context", path);
}

/* Tuples and slices are structures that only DWARF knows the layout of. */
static const struct type *described(struct parser *parser, const char *name)
{
    const struct type *type =
        parser->result.error ? NULL : lookup_type(&parser->evaluator->scope, name, TAG_ANY);
    return type ?: parser_fail(parser, "could not find type '%s'", name)->value.type;
}

static const struct type *parse_tuple_type(struct parser *parser)
{
    if (take_token(parser, ")"))
        return rust_unit(parser->evaluator).type;
    AUTO_BUFFER name = {0};
    do {
        buffer_string(&name, name.size ? ", " : "(");
        append_rust_type_name(parse_rust_type(parser), &name);
    } while (take_token(parser, ",") && !is_token(parser->at, ")"));
    expect_token(parser, ")");
    buffer_byte(&name, ')');
    return described(parser, buffer_text(&name));
}

static const struct type *parse_function_type(struct parser *parser)
{
    ARRAY(struct member) parameters = {0};
    expect_token(parser, "(");
    while (*parser->at && !is_token(parser->at, ")")) {
        const struct type *type = parse_rust_type(parser);
        array_push(&parameters, (struct member){MEMBER_PARAMETER, .type = type});
        if (!take_token(parser, ","))
            break;
    }
    expect_token(parser, ")");
    const struct type *result = take_token(parser, "->") ? parse_rust_type(parser) : &builtin_void;
    const struct type *function =
        type_make_with(parser->program, (struct type){TYPE_FUNCTION, .size = 1, .target = result},
                       (struct members){parameters.items, parameters.count});
    array_deinit(&parameters);
    return type_pointer_to(parser->program, function);
}

static const struct type *parse_array_length(struct parser *parser, const struct type *element)
{
    expect_token(parser, ";");
    const struct type *type = array_of(parser, element, parse_assignment(parser));
    expect_token(parser, "]");
    return type;
}

static const struct type *parse_reference_type(struct parser *parser)
{
    const char *opening = take_token(parser, "mut") ? "&mut " : "&";
    if (take_token(parser, "str"))
        return described(parser, arena_format(parser->arena, "%sstr", opening));
    if (!take_token(parser, "["))
        return type_pointer_to(parser->program, parse_rust_type(parser));
    const struct type *element = parse_rust_type(parser);
    if (!take_token(parser, "]"))
        return type_pointer_to(parser->program, parse_array_length(parser, element));
    AUTO_BUFFER name = {0};
    append_rust_type_name(element, &name);
    return described(parser, arena_format(parser->arena, "%s[%s]", opening, buffer_text(&name)));
}

static const struct type *parse_any_type(struct parser *parser)
{
    if (take_token(parser, "&"))
        return parse_reference_type(parser);
    if (take_token(parser, "*")) {
        if (!take_token(parser, "mut"))
            take_token(parser, "const");
        return type_pointer_to(parser->program, parse_rust_type(parser));
    }
    if (take_token(parser, "["))
        return parse_array_length(parser, parse_rust_type(parser));
    if (take_token(parser, "("))
        return parse_tuple_type(parser);
    if (take_token(parser, "fn"))
        return parse_function_type(parser);
    const struct node *named = parse_path(parser);
    return named->kind == NODE_TYPE ? named->type
                                    : parser_fail(parser, "type expected")->value.type;
}

const struct type *parse_rust_type(struct parser *parser)
{
    const struct type *type = parser_descend(parser) ? parse_any_type(parser) : &unknown_type;
    parser->depth--;
    return type;
}

static struct node *parse_array(struct parser *parser)
{
    take_token(parser, "mut");
    struct node *first = parse_assignment(parser), *last = first;
    if (is_token(parser->at, ";") && first->kind == NODE_TYPE)
        return type_node(parser, parse_array_length(parser, first->type));
    if (is_token(parser->at, ";")) {
        const uint64_t length = parse_array_length(parser, &builtin_char)->number;
        return new_node(parser,
                        (struct node){NODE_COPIES, .left = first,
                                      .value = make_word(parser->evaluator, length, false)});
    }
    while (take_token(parser, ",") && !is_token(parser->at, "]")) {
        struct node *item = parse_assignment(parser);
        last->next = item;
        last = item;
    }
    if (!take_token(parser, "]"))
        return parser_fail(parser,
                           last == first ? "',', ';', or ']' expected" : "',' or ']' expected");
    return new_node(parser, (struct node){NODE_ARRAY, .right = first});
}

static struct node *parse_group(struct parser *parser)
{
    if (take_token(parser, ")"))
        return value_node(parser, rust_unit(parser->evaluator));
    struct node *inner = parse_assignment(parser);
    if (take_token(parser, ")"))
        return inner;
    return parser_fail(parser, *parser->at == ',' ? "Tuple expressions not supported yet"
                                                  : "',' or ')' expected");
}

struct node *parse_rust_primary(struct parser *parser)
{
    if (take_token(parser, "("))
        return parse_group(parser);
    if (take_token(parser, "["))
        return parse_array(parser);
    struct node *path = parse_path(parser);
    /* A structure is made in the process's memory. */
    return path->kind == NODE_TYPE && (*parser->at == '{' || *parser->at == '(')
               ? parser_fail_with(parser, refuse_call(parser->evaluator))
               : path;
}

struct node *parse_rust_pointer_type(struct parser *parser)
{
    const char *next = *parser->at ? skip_spaces(parser->at + 1) : "";
    const bool is_type = *parser->at == '*' ? is_token(next, "mut") || is_token(next, "const")
                                            : is_token(parser->at, "fn");
    return is_type ? type_node(parser, parse_rust_type(parser)) : NULL;
}
