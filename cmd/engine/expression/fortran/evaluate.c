/* The nodes that only Fortran has, but for subscripts and intrinsic functions. */
#include "cmd/engine/expression/fortran/fortran.h"
#include "cmd/engine/expression/unpromoted.h"

/* What a pointer leads to. If only a type is wanted, one that cannot be followed still has that. */
static struct value target_of(const struct evaluator *evaluator, struct value pointer)
{
    const struct evaluator reader = in_mode(evaluator, false);
    const struct value target = dereference(&reader, pointer);
    if (!target.error || !evaluator->wants_only_type)
        return target;
    const struct value typed = dereference(evaluator, pointer);
    return typed.error ? typed : (struct value){.type = typed.type};
}

struct value fortran_object(const struct evaluator *evaluator, const struct node *node)
{
    const struct value value = evaluate(evaluator, node);
    return kind_of(value.type) == TYPE_REFERENCE ? target_of(evaluator, value) : value;
}

static const char *declared_spelling(const struct type *type, const char *name)
{
    array_each (member, type_members(type))
        if (member->name && strcasecmp(member->name, name) == 0)
            return member->name;
    return name;
}

/* gfortran makes the parent of an extended type its first component, with the parent's name. */
static const struct member *parent_component(const struct type *type)
{
    const struct members *members = type_members(type);
    const struct member *first = members->count ? members->items : NULL;
    const char *name = first && type_is_class(first->type) ? type_strip(first->type)->name : NULL;
    return name && first->name && strcmp(name, first->name) == 0 ? first : NULL;
}

static struct value component_of(const struct evaluator *evaluator, struct value object,
                                 const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    while (!object.error && kind_of(object.type) == TYPE_POINTER)
        object = target_of(evaluator, object);
    if (object.error)
        return object;
    if (!type_is_class(object.type))
        return failure(evaluator,
                       "Attempt to extract a component of a value that is not a structure.");
    struct value found;
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        const char *spelling = declared_spelling(object.type, name);
        if (value_find_member(context, object, spelling, &found)) {
            if (found.error && evaluator->wants_only_type)
                value_find_member(context, (struct value){.type = object.type}, spelling, &found);
            return found;
        }
        const struct member *parent = parent_component(object.type);
        if (!parent)
            break;
        object = value_member(context, object, parent);
    }
    return failure(evaluator, "There is no member named %s.", name);
}

static struct value subscript(const struct evaluator *evaluator, const struct node *node)
{
    struct node call = *node;
    call.kind = NODE_CALL;
    if (node->left->kind == NODE_DOLLAR && *node->left->name == '_' && node->left->name[1])
        return evaluate(evaluator, &call);
    struct value object = fortran_object(evaluator, node->left);
    const enum type_kind target = kind_of(type_strip(object.type)->target);
    if (kind_of(object.type) == TYPE_POINTER && (target == TYPE_ARRAY || target == TYPE_FUNCTION))
        object = target_of(evaluator, object);
    if (object.error)
        return object;
    if (kind_of(object.type) == TYPE_ARRAY)
        return fortran_section(evaluator, object, node->right);
    if (kind_of(object.type) != TYPE_FUNCTION)
        return failure(evaluator, "Cannot perform substring on this type");
    return evaluator->wants_only_type ? (struct value){.type = type_strip(object.type)->target}
                                      : refuse_call(evaluator);
}

static bool is_string(const struct value *value)
{
    return type_strip(value->type)->dimension.is_string;
}

/* The shorter string counts as padded with blanks. */
static struct value compare_padded(const struct evaluator *evaluator, int operation,
                                   struct value left, struct value right)
{
    left = value_fetch(evaluator->scope.context, left);
    right = value_fetch(evaluator->scope.context, right);
    if (left.error || right.error)
        return left.error ? left : right;
    if (!value_is_known(&left) || !value_is_known(&right))
        return value_not_known(&left);
    int order = 0;
    for (size_t i = 0; !order && i < MAX(left.bytes.size, right.bytes.size); i++)
        order = (i < left.bytes.size ? left.bytes.data[i] : ' ') -
                (i < right.bytes.size ? right.bytes.data[i] : ' ');
    return apply_binary(evaluator, operation,
                        make_number(evaluator, &builtin_int, (unsigned __int128)order),
                        make_number(evaluator, &builtin_int, 0));
}

/* Outside C, gdb computes integers as `long`. Any logical that is not 0 is true. */
static struct value promoted(const struct evaluator *evaluator, struct value value)
{
    if (kind_of(value.type) == TYPE_BOOLEAN)
        return truth_of(evaluator, value);
    return is_integral(value.type) && type_size(value.type) < 8
               ? expression_integer(evaluator, value)
               : value;
}

static struct value binary(const struct evaluator *evaluator, int operation, struct value left,
                           struct value right)
{
    if (left.error || right.error)
        return left.error ? left : right;
    if (is_comparison(operation) && is_string(&left) && is_string(&right) &&
        type_size(type_strip(left.type)->target) == 1 &&
        type_size(type_strip(right.type)->target) == 1)
        return compare_padded(evaluator, operation, left, right);
    /* C would take an array for its address. */
    if (kind_of(left.type) == TYPE_ARRAY || kind_of(right.type) == TYPE_ARRAY)
        return failure(evaluator, "fastbt does not compute with whole arrays.");
    return apply_binary(evaluator, operation, promoted(evaluator, left),
                        promoted(evaluator, right));
}

static struct value repeat_from_one(const struct evaluator *evaluator, const struct node *node)
{
    const struct evaluator reader = in_mode(evaluator, false);
    struct value array =
        repeat(&reader, fortran_object(evaluator, node->left), evaluate(&reader, node->right));
    if (!array.error)
        array.type =
            fortran_array_of(program_of(evaluator), array.type->target, array.type->number);
    return array;
}

struct value evaluate_fortran(const struct evaluator *evaluator, const struct node *node)
{
    switch (node->operation) {
    case FORTRAN_SUBSCRIPT:
        return subscript(evaluator, node);
    case FORTRAN_COMPONENT:
        return component_of(evaluator, fortran_object(evaluator, node->left), node->name);
    case FORTRAN_DEREFERENCE:
        return target_of(evaluator, fortran_object(evaluator, node->left));
    case FORTRAN_INTRINSIC:
        return fortran_intrinsic(evaluator, node);
    case FORTRAN_REPEAT:
        return repeat_from_one(evaluator, node);
    case FORTRAN_POWER:
        return raise_to_power(evaluator, fortran_object(evaluator, node->left),
                              fortran_object(evaluator, node->right));
    case FORTRAN_COMPLEX:
        return make_complex(evaluator, fortran_type(program_of(evaluator), "complex", 16),
                            fortran_object(evaluator, node->left),
                            fortran_object(evaluator, node->right));
    case FORTRAN_BINARY:
        node = node->left;
        const struct value left = fortran_object(evaluator, node->left);
        return left.error ? left
                          : binary(evaluator, node->operation, left,
                                   fortran_object(evaluator, node->right));
    default:
        return failure(evaluator, "':' operator invalid in this context");
    }
}
