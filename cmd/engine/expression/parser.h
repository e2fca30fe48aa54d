/* What the parts of the parser share. It descends recursively, and reads tokens as it needs them.
 *
 * The first error is kept, and moves the parser to the end of the text. Nodes and types are never
 * NULL after one, so callers need not check. */
#pragma once

#include "cmd/engine/expression/operations.h"
#include "cmd/engine/expression/tree.h"
#include "core/base/brackets.h"

struct parser {
    const struct evaluator *evaluator;
    struct arena *arena;
    struct program *program;
    const char *at;              /* the next token */
    const char *after_ampersand; /* where the operand of the last unary & starts */
    int depth;
    bool is_in_quotes; /* the text is that of a quoted name */
    struct parsed result;
};

/* lexer.c */
void parser_move(struct parser *parser, const char *to);
/* Each of these two returns a node to go on with. */
struct node *parser_fail_with(struct parser *parser, struct value failure);
#define parser_fail_as(parser, code, ...)                                                          \
    parser_fail_with(parser, value_failure((parser)->evaluator->scope.context, code, __VA_ARGS__))
#define parser_fail(parser, ...) parser_fail_as(parser, ERROR_EXPRESSION, __VA_ARGS__)
struct node *syntax_error(struct parser *parser);
size_t identifier_length(const char *text);
/* Of identifiers with :: between them. */
size_t path_length(const char *text);
const char *skip_spaces(const char *text);
/* Whether the text opens with that whole word or punctuator. */
bool is_token(const char *text, const char *token);
bool take_token(struct parser *parser, const char *token);
void expect_token(struct parser *parser, const char *token);
/* Consumes `length` bytes, and returns a copy. */
const char *take_text(struct parser *parser, size_t length);

/* quoted.c: NULL unless a character or a string is next. */
struct node *parse_quoted(struct parser *parser);
/* Consumes one character. */
uint32_t take_utf8(const char **at);

/* literal.c */
/* Of a hexadecimal digit; UINT8_MAX for any other character. */
unsigned digit_value(char c);
/* NULL unless a number, a character or a string is next. */
struct node *parse_literal(struct parser *parser);
/* In a radix above ten, a name that means nothing else may be a number. NULL if it is none. */
struct node *parse_name_as_number(struct parser *parser, const char *name);

/* parse.c */
struct node *new_node(struct parser *parser, struct node model);
struct node *value_node(struct parser *parser, struct value value);
/* Counts a level of recursion, until `parser->depth--`. False past the limit. */
bool parser_descend(struct parser *parser);
struct node *parse_comma(struct parser *parser);
struct node *parse_assignment(struct parser *parser);
/* A name that opens with $. */
struct node *parse_dollar(struct parser *parser);

/* parse_name.c */
/* Consumes a name with its scopes and template arguments. */
const char *take_name(struct parser *parser);
/* Whether a keyword is next which, in the program's own language or dialect, is one of its names.
 */
bool opens_name_like_keyword(const struct parser *parser);
/* A value, or a type without its declarator. */
struct node *parse_name(struct parser *parser);
/* NULL if there is none. */
const struct type *find_type(const struct parser *parser, const char *name);
const struct type *named_type(struct parser *parser, const char *name);

/* parse_function.c */
/* Consumes the name of an operator, from its keyword on. */
void append_operator_name(struct parser *parser, struct buffer *name);
/* What may follow the name of a function: its signature, and then `::variable`. */
struct node *parse_function(struct parser *parser, const char *name, bool is_quoted,
                            struct value function);

/* parse_type.c */
/* A type that opens with a keyword, without its declarator. NULL if none is next. */
const struct type *parse_specifiers(struct parser *parser);
/* The rest of a type; or of a cast in the form of a call. */
struct node *parse_after_specifiers(struct parser *parser, const struct type *type);
/* A function's type, from just after its opening parenthesis. */
const struct type *parse_parameters(struct parser *parser, const struct type *result);
bool is_type_keyword(const char *text);
/* Whether "Class::*" is next. */
bool opens_member_pointer(const char *text);
/* Whether types follow an opening parenthesis, rather than values. */
bool opens_parameters(const struct parser *parser);
uint32_t take_qualifiers(struct parser *parser);
const struct type *parse_type(struct parser *parser);
/* `length` is NULL for "[]". */
const struct type *array_of(struct parser *parser, const struct type *element,
                            const struct node *length);

/* parse_rust.c */
const struct type *parse_rust_type(struct parser *parser);
/* NULL unless a type that opens with "*mut", "*const" or "fn" is next. */
struct node *parse_rust_pointer_type(struct parser *parser);
/* A path, an array, or what is in parentheses. */
struct node *parse_rust_primary(struct parser *parser);

/* rust_literal.c. NULL unless a character or a string is next. */
struct node *parse_rust_text(struct parser *parser);
