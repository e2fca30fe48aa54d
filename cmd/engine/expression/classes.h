/* What only C++ has: overloaded functions, methods as values, pointers to members, and typeid. */
#pragma once

#include "cmd/engine/expression/operations.h"

/* overloads.c */
/* Whether C++ takes them for one type, whichever units they are from. */
bool is_same_type(const struct type *a, const struct type *b);
/* The type of `this` in a method's type; NULL for any other function. */
const struct type *class_of_method(const struct type *function);
/* The only function of the set, or else an error that says how to choose. */
struct value only_overload(const struct evaluator *evaluator, struct values functions,
                           const char *name);
/* The one with the parameters of `signature`, and with those qualifiers on its object. */
struct value overload_by_signature(const struct evaluator *evaluator, struct values functions,
                                   const struct type *signature, uint32_t qualifiers);
/* A value that has only the type of a call's result. */
struct value result_of_call(const struct evaluator *evaluator, struct values functions,
                            struct values arguments);
/* The same for a method. False if the class and its bases have none of that name. */
bool result_of_method(const struct evaluator *evaluator, const struct type *class, const char *name,
                      struct values arguments, struct value *out);

/* member_pointer.c */
/* `&Class::method`; of any other function, its address. */
struct value method_pointer(const struct evaluator *evaluator, struct value method,
                            const char *name);
/* Between two pointers to members. */
struct value cast_member_pointer(const struct evaluator *evaluator, const struct type *type,
                                 struct value pointer);

/* type_info.c */
struct value evaluate_typeid(const struct evaluator *evaluator, const struct node *node);
