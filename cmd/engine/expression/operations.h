/* What operators do to values. Each passes on an operand's error, and makes one of an operand that
 * is not known. */
#pragma once

#include "cmd/engine/expression/builtin.h"
#include "cmd/engine/expression/tree.h"
#include "cmd/engine/value/real.h"
#include "dwarf/info/names.h"

#define failure(evaluator, ...) value_error((evaluator)->scope.context, __VA_ARGS__)
#define NOT_A_NUMBER "Argument to arithmetic operation not a number or boolean."

/* operand.c */
struct value make_number(const struct evaluator *evaluator, const struct type *type,
                         unsigned __int128 number);
struct value make_pointer(const struct evaluator *evaluator, const struct type *target,
                          uint64_t address);
struct value make_truth(const struct evaluator *evaluator, bool truth);
/* A `long` or an `unsigned long`. */
struct value make_word(const struct evaluator *evaluator, uint64_t number, bool is_signed);
/* What a reference refers to; any other value as it is. */
struct value without_reference(const struct evaluator *evaluator, struct value value);
/* Also makes a pointer of an array or a function in memory, and fetches a scalar or a vector, which
 * must be known. */
struct value operand(const struct evaluator *evaluator, struct value value);
/* In C and C++, the pointer that an array or a function in memory stands for. */
struct value decayed(const struct evaluator *evaluator, struct value value);
/* Of an operand that is an integer or a pointer. */
__int128 integer_of(const struct value *value);

/* real.c: floating point, computed in IEEE's widest format. */
/* Of an operand that is a number of any kind. */
real real_of(const struct value *value);
struct value value_of_real(const struct evaluator *evaluator, const struct type *type, real number);

/* decimal_float.c. These take operands that are integers or floating-point numbers. */
struct value cast_to_decimal(const struct evaluator *evaluator, const struct type *type,
                             struct value number);
struct value cast_decimal_to_integer(const struct evaluator *evaluator, const struct type *type,
                                     struct value value);
real real_of_decimal(const struct value *value);
struct value apply_to_decimals(const struct evaluator *evaluator, int operation, struct value left,
                               struct value right);

/* arithmetic.c */
bool is_comparison(int operation);
/* `order` is negative, zero or positive. */
bool comparison_holds(int comparison, int order);
/* C's usual conversions, by size alone. */
const struct type *common_integer(const struct evaluator *evaluator, const struct type *a,
                                  const struct type *b);
/* That of an operation on two numbers, of which at least one is floating-point. */
const struct type *wider_real_type(const struct type *a, const struct type *b);
struct value apply_unary(const struct evaluator *evaluator, int operation, struct value value);
struct value apply_binary(const struct evaluator *evaluator, int operation, struct value left,
                          struct value right);
/* Whether it is not zero, as make_truth gives that. */
struct value truth_of(const struct evaluator *evaluator, struct value value);

/* complex.c. These take operands. */
const struct type *complex_type(struct program *program, const struct type *part);
/* Any other type is its own part. */
const struct type *complex_part_type(struct program *program, const struct type *type);
struct value make_complex(const struct evaluator *evaluator, const struct type *type,
                          struct value real_part, struct value imaginary_part);
/* Of a number of any kind. */
struct value complex_part(const struct evaluator *evaluator, struct value number,
                          bool is_imaginary);
struct value apply_to_complex(const struct evaluator *evaluator, int operation, struct value left,
                              struct value right);

/* vector.c. These take operands, of which at least one is a GNU vector. */
struct value apply_to_vector(const struct evaluator *evaluator, int operation, struct value vector);
struct value apply_to_vectors(const struct evaluator *evaluator, int operation, struct value left,
                              struct value right);
/* To or from a vector. */
struct value cast_vector(const struct evaluator *evaluator, const struct type *type,
                         struct value value);

/* access.c */
struct value address_of(const struct evaluator *evaluator, struct value value);
struct value dereference(const struct evaluator *evaluator, struct value pointer);
/* The object, through any pointers and references. */
struct value object_of(const struct evaluator *evaluator, struct value value);
/* The first that the class itself declares, or NULL. */
const struct member *find_method(const struct type *type, const char *name);
/* `base` may be NULL, or the class whose member is meant. */
struct value member_of(const struct evaluator *evaluator, struct value object,
                       const struct type *base, const char *name, bool is_arrow);
struct value element_of(const struct evaluator *evaluator, struct value array, struct value index);
struct value repeat(const struct evaluator *evaluator, struct value first, struct value count);
const struct type *member_pointer_type(struct program *program, const struct type *owner,
                                       const struct type *target);
struct value member_pointer(const struct evaluator *evaluator, const struct type *owner,
                            const char *name);
struct value member_pointed_to(const struct evaluator *evaluator, struct value object,
                               struct value pointer);

/* cast.c. `kind` is NODE_CAST, NODE_REINTERPRET or NODE_DYNAMIC_CAST. */
struct value cast(const struct evaluator *evaluator, enum node_kind kind, const struct type *type,
                  struct value value);
/* The object itself, or its base, of that class. False if it has none. */
bool find_base(const struct evaluator *evaluator, struct value object, const struct type *base,
               struct value *out);

/* rust.c */
struct value rust_unit(const struct evaluator *evaluator);
/* [element; count] */
struct value rust_copies(const struct evaluator *evaluator, struct value element, uint64_t count);
struct value rust_field(const struct evaluator *evaluator, struct value object, const char *name);
struct value rust_element(const struct evaluator *evaluator, struct value sequence,
                          struct value index);
/* An array; or a slice, a Vec or a String as the array of its elements. */
struct value rust_as_array(const struct evaluator *evaluator, struct value value);
/* Either bound may be NULL. */
struct value rust_slice(const struct evaluator *evaluator, struct value sequence,
                        const struct value *low, const struct value *high);

/* call.c */
/* A method or an operator of a class: "size", "operator[]", "operator*" or "operator->". */
struct value call_method(const struct evaluator *evaluator, struct value object, const char *name,
                         struct values arguments);
struct value refuse_call(const struct evaluator *evaluator);

/* function.c: $_strlen and its like. */
bool is_convenience_function(const char *name);
struct value call_convenience_function(const struct evaluator *evaluator, const char *name,
                                       struct values arguments);

/* rust_library.c */
/* What an Rc, an Arc, a cell or a guard holds. False for any other value. */
bool rust_held(const struct evaluator *evaluator, struct value holder, struct value *out);
/* The object, through all of those and any pointers. */
struct value rust_innermost(const struct evaluator *evaluator, struct value value);
struct value rust_method(const struct evaluator *evaluator, struct value object, const char *name,
                         struct values arguments);

/* kept.c. The name is without its first $. */
struct value dollar_value(const struct evaluator *evaluator, const char *name);
struct value dollar_assign(const struct evaluator *evaluator, const char *name, struct value value);
/* `part` was taken from the variable's present value. */
struct value dollar_assign_part(const struct evaluator *evaluator, const char *name,
                                struct value part, struct value value);

static inline const struct arch *arch_of(const struct evaluator *evaluator)
{
    return evaluator->scope.context->program->process.arch;
}

static inline struct evaluator in_mode(const struct evaluator *evaluator, bool wants_only_type)
{
    struct evaluator changed = *evaluator;
    changed.wants_only_type = wants_only_type;
    return changed;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool speaks_rust(const struct evaluator *evaluator)
{
    return evaluator->language == DW_LANG_Rust;
}

static inline bool speaks_fortran(const struct evaluator *evaluator)
{
    return language_is_fortran(evaluator->language);
}

static inline bool speaks_cxx(const struct evaluator *evaluator)
{
    return language_is_cxx(evaluator->language);
}

/* Any other language is read as C. */
static inline bool speaks_c(const struct evaluator *evaluator)
{
    return !speaks_cxx(evaluator) && !speaks_rust(evaluator);
}

static inline enum type_kind kind_of(const struct type *type)
{
    return type_strip(type)->kind;
}

static inline bool is_signed(const struct type *type)
{
    return type_strip(type)->flags & TYPE_IS_SIGNED;
}

static inline bool is_integral(const struct type *type)
{
    const enum type_kind kind = kind_of(type);
    return kind == TYPE_INTEGER || kind == TYPE_BOOLEAN || kind == TYPE_CHARACTER ||
           kind == TYPE_ENUMERATION;
}

static inline bool is_arithmetic(const struct type *type)
{
    return is_integral(type) || kind_of(type) == TYPE_FLOAT;
}

static inline bool is_decimal(const struct type *type)
{
    return type_strip(type)->flags & TYPE_IS_DECIMAL;
}

static inline bool is_complex(const struct type *type)
{
    return kind_of(type) == TYPE_COMPLEX;
}

static inline bool is_number(const struct type *type)
{
    return is_arithmetic(type) || is_complex(type);
}

static inline bool is_address(const struct type *type)
{
    return kind_of(type) == TYPE_POINTER || kind_of(type) == TYPE_MEMBER_POINTER;
}

/* Whether operators on it are its class's. The C++ library's classes have them in C too, since the
 * frames of an abort are C's. */
static inline bool has_operators(const struct evaluator *evaluator, const struct type *type)
{
    return type_is_class(type) &&
           (speaks_cxx(evaluator) ||
            (speaks_c(evaluator) && type_is_of_standard_library(type_strip(type))));
}

static inline bool is_vector(const struct type *type)
{
    return kind_of(type) == TYPE_ARRAY && (type_strip(type)->flags & TYPE_IS_VECTOR);
}

/* Void and functions count as one byte, as in GNU C. */
static inline uint64_t size_of(const struct type *type)
{
    return kind_of(type) == TYPE_VOID || kind_of(type) == TYPE_FUNCTION ? 1 : type_size(type);
}
