/* A parsed expression. Names are looked up while parsing, because only that tells types from
 * values. */
#pragma once

#include "cmd/engine/expression/expression.h"

enum node_kind {
    NODE_VALUE,        /* a literal, a variable or a function */
    NODE_TYPE,         /* `type` */
    NODE_CLASS_MEMBER, /* type::name, which is not static */
    NODE_FUNCTION,     /* any of `overloads`; it has a `name` if & makes a pointer to a member */
    NODE_TYPEID,       /* of left, which may be a type */
    NODE_DOLLAR,       /* $name */
    NODE_UNARY,        /* operation left */
    NODE_BINARY,       /* left operation right */
    NODE_LOGICAL,      /* the same, for && and || */
    NODE_CONDITIONAL,  /* condition ? left : right */
    NODE_COMMA,
    NODE_ASSIGN,       /* left operation= right; also ++left */
    NODE_POSTFIX,      /* left++ */
    NODE_REPEAT,       /* left@right */
    NODE_ADDRESS,      /* &left */
    NODE_DEREFERENCE,  /* *left */
    NODE_MEMBER,       /* left.name, or left.type::name */
    NODE_ARROW,        /* left->name, likewise */
    NODE_POINTED_TO,   /* left.*right */
    NODE_INDEX,        /* left[right] */
    NODE_SLICE,        /* Rust's &condition[left..right]; either bound may be NULL */
    NODE_CALL,         /* left(right, right->next...) */
    NODE_ARRAY,        /* {right, right->next...} */
    NODE_COPIES,       /* Rust's [left; value] */
    NODE_CAST,         /* (type) left */
    NODE_REINTERPRET,  /* reinterpret_cast<type>(left) */
    NODE_DYNAMIC_CAST, /* likewise */
    NODE_AT_ADDRESS,   /* {type} left */
    NODE_SIZEOF,       /* of left, which may be a type */
    NODE_ALIGNOF,
    NODE_FORTRAN, /* see fortran/fortran.h */
};

/* An operator of one character is that character. */
enum {
    OP_NONE,
    OP_LEFT_SHIFT = 256,
    OP_RIGHT_SHIFT,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_AT_MOST,
    OP_AT_LEAST,
    OP_AND,
    OP_OR,
};

struct node {
    enum node_kind kind;
    int operation;
    const struct node *left, *right, *condition, *next;
    const struct type *type;
    const char *name;
    struct value value;
    struct values overloads;
    int depth;
};

struct parsed {
    const struct node *root;
    const struct error *error;
    const struct node *completed; /* the object of a member whose name reaches the text's end */
};

struct parsed parse_expression(const struct evaluator *evaluator, const char *text);
struct value evaluate(const struct evaluator *evaluator, const struct node *node);
/* Also of a node that is a type. */
struct value evaluate_type(const struct evaluator *evaluator, const struct node *node);
