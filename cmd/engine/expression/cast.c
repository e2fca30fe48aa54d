/* Conversions between types, and between a class and its bases. */
#include "cmd/engine/expression/classes.h"

/* Each unit has its own description of a class. */
static bool is_same_class(const struct type *a, const struct type *b)
{
    a = type_strip(a);
    b = type_strip(b);
    return a == b || (a->name && b->name && strcmp(a->name, b->name) == 0);
}

struct base_search {
    const struct evaluator *evaluator;
    const struct type *base;
    int budget;
    size_t found;
    struct value value;
    uint64_t path;
};

/* Where only a type is wanted there are no addresses, so the way to a base tells it from others of
 * its class. All ways to a virtual base are one. */
static uint64_t path_to(uint64_t path, const struct member *base)
{
    const uint64_t name = hash_bytes(span_of_string(type_strip(base->type)->name ?: ""));
    return hash_mix(base->flags & MEMBER_IS_VIRTUAL ? 0 : path, name);
}

static void search_bases(struct base_search *search, struct value object, const struct type *type,
                         uint64_t path, int depth)
{
    if (is_same_class(type, search->base)) {
        search->found += !search->found || object.address != search->value.address ||
                         (search->evaluator->wants_only_type && path != search->path);
        search->path = path;
        search->value = object;
    } else if (search->budget-- > 0 && depth < MAX_TYPE_DEPTH) {
        array_each (member, type_members(type))
            if (member_is_base(member))
                search_bases(search,
                             search->evaluator->wants_only_type
                                 ? value_at(member->type, 0)
                                 : value_member(search->evaluator->scope.context, object, member),
                             member->type, path_to(path, member), depth + 1);
    }
}

bool find_base(const struct evaluator *evaluator, struct value object, const struct type *base,
               struct value *out)
{
    struct base_search search = {evaluator, base, .budget = MAX_PARTS_VISITED};
    search_bases(&search, object, object.type, 1, 0);
    if (search.found)
        *out = search.found == 1
                   ? search.value
                   : failure(evaluator, "base class '%s' is ambiguous in type '%s'",
                             type_strip(base)->name ?: "?", type_strip(object.type)->name ?: "?");
    return search.found;
}

static struct value retyped(const struct type *type, struct value value)
{
    value.type = value.error ? value.type : type;
    return value;
}

/* Up or down a hierarchy. False if the classes are not related. */
static bool convert_class(const struct evaluator *evaluator, const struct type *type,
                          struct value object, struct value *out)
{
    struct value whole, part;
    if (find_base(evaluator, object, type, &part)) {
        *out = retyped(type, part);
        return true;
    }
    if (!object.in_memory || !find_base(evaluator, value_at(type, 0), object.type, &part))
        return false;
    if (!part.error)
        *out = value_at(type, object.address - part.address);
    else /* Only the object knows where its virtual base is. */
        *out = value_dynamic(evaluator->scope.context, object, &whole) &&
                       find_base(evaluator, whole, type, &whole)
                   ? retyped(type, whole)
                   : failure(evaluator, "Invalid cast.");
    return true;
}

static struct value cast_pointer(const struct evaluator *evaluator, const struct type *type,
                                 struct value pointer)
{
    const struct type *to = type_strip(type)->target, *from = type_strip(pointer.type)->target;
    struct value object = value_at(from, (uint64_t)integer_of(&pointer));
    if (object.address && type_is_class(to) && type_is_class(from) && !speaks_rust(evaluator))
        convert_class(evaluator, to, object, &object);
    return object.error ? object : make_number(evaluator, type, object.address);
}

static struct value cast_dynamically(const struct evaluator *evaluator, const struct type *type,
                                     struct value pointer)
{
    const struct type *to = type_strip(type)->target, *from = type_strip(pointer.type)->target;
    if (kind_of(type) != TYPE_POINTER)
        return failure(evaluator, "Argument to dynamic_cast must be a pointer or reference type");
    if (!type_is_class(to) && kind_of(to) != TYPE_VOID)
        return failure(evaluator, "Argument to dynamic_cast must be pointer to class or `void *'");
    if (kind_of(pointer.type) != TYPE_POINTER || !type_is_class(from))
        return failure(evaluator, "Argument to dynamic_cast does not have pointer to class type");
    struct value object = value_at(from, (uint64_t)integer_of(&pointer));
    if (object.address && !evaluator->wants_only_type &&
        !find_base(evaluator, object, to, &object)) {
        if (!value_dynamic(evaluator->scope.context, object, &object))
            return failure(evaluator,
                           "Couldn't determine value's most derived type for dynamic_cast");
        if (type_is_class(to) && !find_base(evaluator, object, to, &object))
            object.address = 0;
    }
    return object.error ? object : make_number(evaluator, type, object.address);
}

static struct value cast_reference(const struct evaluator *evaluator, enum node_kind kind,
                                   const struct type *type, struct value value)
{
    if (!value.error && class_of_method(value.type))
        return failure(evaluator, "Invalid cast.");
    const struct type *pointer =
        type_pointer_to(evaluator->scope.context->program, type_strip(type)->target);
    value = cast(evaluator, kind, pointer, address_of(evaluator, value));
    if (!value.error && kind == NODE_DYNAMIC_CAST && !evaluator->wants_only_type &&
        !value_bits(&value))
        return failure(evaluator, "dynamic_cast failed");
    return retyped(type, value);
}

static struct value cast_aggregate(const struct evaluator *evaluator, const struct type *type,
                                   struct value value)
{
    const struct type *to = type_strip(type);
    if (type_is_class(to) && type_is_class(value.type) &&
        convert_class(evaluator, type, value, &value))
        return value;
    const bool is_unknown = kind_of(value.type) == TYPE_UNKNOWN;
    if (is_unknown && evaluator->wants_only_type)
        return value_at(type, 0);
    if (to->kind == TYPE_ARRAY && (to->flags & TYPE_IS_INCOMPLETE) && type_size(to->target) &&
        !is_unknown)
        type = type_array_of(evaluator->scope.context->program, to->target,
                             type_size(value.type) / type_size(to->target));
    if (value.in_memory)
        return value_at(type, value.address);
    if (kind_of(value.type) == TYPE_ARRAY && !type_is_aggregate(type))
        return refuse_call(evaluator); /* which would give it an address */
    return type_size(type) == type_size(value.type) ? retyped(type, value)
                                                    : failure(evaluator, "Invalid cast.");
}

/* C leaves a number that does not fit undefined; gdb takes the nearest. */
static unsigned __int128 truncated(real number, uint64_t size)
{
    const real limit = (real)((unsigned __int128)1 << (size > 8 ? 127 : 63));
    if (number > -limit && number < limit)
        return (unsigned __int128)(__int128)number;
    return number < 0 ? -(unsigned __int128)limit : (unsigned __int128)limit - 1;
}

/* It keeps the bits, so it takes only pointers, integers and pointers to members. */
static bool can_reinterpret(const struct type *to, const struct type *from)
{
    const enum type_kind kind = kind_of(from);
    const bool is_pointer = is_address(from) || kind == TYPE_ARRAY || kind == TYPE_FUNCTION;
    return (is_address(to) || is_integral(to) || kind_of(to) == TYPE_METHOD_POINTER) &&
           (is_pointer || is_integral(from) || kind == TYPE_METHOD_POINTER || kind == TYPE_UNKNOWN);
}

/* An array or a function stands for its address, which is no real number. */
static bool decays(const struct type *type)
{
    return kind_of(type) == TYPE_FUNCTION || (kind_of(type) == TYPE_ARRAY && !is_vector(type));
}

/* A method is no plain function, and a pointer's own bytes are not the code that it points to. */
static bool may_be_taken_for_function(const struct type *type)
{
    const enum type_kind kind = kind_of(type);
    return !class_of_method(type) && kind != TYPE_METHOD_POINTER && kind != TYPE_MEMBER_POINTER &&
           kind != TYPE_POINTER;
}

struct value cast(const struct evaluator *evaluator, enum node_kind kind, const struct type *type,
                  struct value value)
{
    const enum type_kind to = kind_of(type);
    if (to == TYPE_REFERENCE)
        return cast_reference(evaluator, kind, type, value);
    value = without_reference(evaluator, value);
    if (value.error)
        return value;
    if (kind == NODE_REINTERPRET && !can_reinterpret(type, value.type))
        return failure(evaluator, "Invalid reinterpret_cast");
    if (kind == NODE_DYNAMIC_CAST) {
        value = operand(evaluator, value);
        return value.error ? value : cast_dynamically(evaluator, type, value);
    }
    if ((to == TYPE_FLOAT && decays(value.type)) ||
        (to == TYPE_FUNCTION && !may_be_taken_for_function(value.type)) ||
        (type_is_class(type) && kind_of(value.type) == TYPE_FUNCTION))
        return failure(evaluator, "Invalid cast.");
    if (to == TYPE_FUNCTION && kind_of(value.type) == TYPE_FUNCTION)
        return retyped(type, value);
    if (to == TYPE_VOID)
        return make_number(evaluator, type, 0);
    if (is_vector(type) ? !type_is_aggregate(value.type) || is_vector(value.type)
                        : is_vector(value.type) && !type_is_aggregate(type))
        return cast_vector(evaluator, type, operand(evaluator, value));
    if (type_is_aggregate(type) || type_is_class(value.type) || kind_of(value.type) == TYPE_UNKNOWN)
        return cast_aggregate(evaluator, type, value);
    value = operand(evaluator, value);
    if (value.error)
        return value;
    if (kind == NODE_CAST && to == TYPE_POINTER && kind_of(value.type) == TYPE_POINTER)
        return cast_pointer(evaluator, type, value);
    if (kind == NODE_CAST && to == kind_of(value.type) &&
        (to == TYPE_MEMBER_POINTER || to == TYPE_METHOD_POINTER))
        return cast_member_pointer(evaluator, type, value);
    if (to == TYPE_METHOD_POINTER && is_integral(value.type) && !integer_of(&value))
        return make_number(evaluator, type, 0);
    if (to == TYPE_COMPLEX && !is_number(value.type))
        return failure(evaluator, "cannot cast non-number to complex");
    if (to == TYPE_COMPLEX)
        return make_complex(evaluator, type, complex_part(evaluator, value, false),
                            complex_part(evaluator, value, true));
    if (is_arithmetic(type) && is_complex(value.type))
        return cast(evaluator, kind, type,
                    to == TYPE_BOOLEAN ? truth_of(evaluator, value)
                                       : complex_part(evaluator, value, false));
    if (!(is_arithmetic(type) || is_address(type)) ||
        !(is_arithmetic(value.type) || is_address(value.type)))
        return cast_aggregate(evaluator, type, value);
    if (to == TYPE_BOOLEAN) {
        value = truth_of(evaluator, value);
        return make_number(evaluator, type, value_bits(&value));
    }
    if (is_decimal(type))
        return cast_to_decimal(evaluator, type, value);
    if (is_decimal(value.type) && to != TYPE_FLOAT)
        return cast_decimal_to_integer(evaluator, type, value);
    if (to == TYPE_FLOAT)
        return value_of_real(evaluator, type, real_of(&value));
    if (to == TYPE_MEMBER_POINTER && is_integral(value.type) && !integer_of(&value))
        return make_number(evaluator, type, UINT64_MAX); /* the null one (Itanium C++ ABI, 2.3) */
    return make_number(evaluator, type,
                       kind_of(value.type) == TYPE_FLOAT
                           ? truncated(real_of(&value), type_size(type))
                           : (unsigned __int128)integer_of(&value));
}
