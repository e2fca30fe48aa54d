/* Choosing among the functions of one name. */
#include "cmd/engine/expression/classes.h"
#include "index/names/key.h"

enum { OBJECT_QUALIFIERS = TYPE_IS_CONST | TYPE_IS_VOLATILE };

static uint32_t qualifiers_of(const struct type *type)
{
    uint32_t flags = 0;
    for (; type->kind == TYPE_TYPEDEF || type->kind == TYPE_QUALIFIED; type = type->target)
        flags |= type->kind == TYPE_QUALIFIED ? type->flags : 0;
    return flags & OBJECT_QUALIFIERS;
}

/* Without `this` and the like, which come first. */
static struct members written_parameters(const struct type *function)
{
    struct members parameters = *type_members(function);
    while (parameters.count && (parameters.items->flags & MEMBER_IS_ARTIFICIAL))
        parameters = (struct members){parameters.items + 1, parameters.count - 1};
    return parameters;
}

static bool compare_types(const struct type *a, const struct type *b, int *budget);

static bool compare_parameters(const struct type *a, const struct type *b, int *budget)
{
    const struct members first = written_parameters(a), second = written_parameters(b);
    if (first.count != second.count || ((a->flags ^ b->flags) & TYPE_IS_VARIADIC))
        return false;
    for (size_t i = 0; i < first.count; i++)
        if (!compare_types(type_strip(first.items[i].type), type_strip(second.items[i].type),
                           budget))
            return false;
    return true;
}

static bool compare_types(const struct type *a, const struct type *b, int *budget)
{
    if (--*budget < 0 || qualifiers_of(a) != qualifiers_of(b))
        return false;
    a = type_strip(a);
    b = type_strip(b);
    if (a == b || (a->name && b->name))
        return a == b || name_key(a->name) == name_key(b->name);
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_VOID:
        return true;
    case TYPE_FUNCTION:
        return compare_parameters(a, b, budget) && compare_types(a->target, b->target, budget);
    case TYPE_MEMBER_POINTER:
    case TYPE_METHOD_POINTER:
        return compare_types(a->owner, b->owner, budget) &&
               compare_types(a->target, b->target, budget);
    case TYPE_POINTER:
    case TYPE_REFERENCE:
    case TYPE_ARRAY:
        return a->number == b->number && !((a->flags ^ b->flags) & TYPE_IS_RVALUE) &&
               compare_types(a->target, b->target, budget);
    default:
        return false;
    }
}

bool is_same_type(const struct type *a, const struct type *b)
{
    return compare_types(a, b, &(int){MAX_PARTS_VISITED});
}

const struct type *class_of_method(const struct type *function)
{
    const struct members *parameters = type_members(function);
    return kind_of(function) == TYPE_FUNCTION && parameters->count &&
                   (parameters->items->flags & MEMBER_IS_ARTIFICIAL) &&
                   kind_of(parameters->items->type) == TYPE_POINTER
               ? type_strip(parameters->items->type)->target
               : NULL;
}

static uint32_t object_qualifiers(const struct type *function)
{
    return qualifiers_of(class_of_method(function) ?: &unknown_type);
}

struct value only_overload(const struct evaluator *evaluator, struct values functions,
                           const char *name)
{
    if (functions.count == 1)
        return functions.items[0];
    array_each (function, &functions)
        if (class_of_method(function->type))
            return failure(evaluator, "non-unique member `%s' requires type instantiation",
                           (const char *)name_last_part(name).data);
    return failure(evaluator, "%zu functions are named %s; add the types of its parameters.",
                   functions.count, name);
}

struct value overload_by_signature(const struct evaluator *evaluator, struct values functions,
                                   const struct type *signature, uint32_t qualifiers)
{
    const struct value *chosen = NULL, *exact = NULL;
    size_t count = 0, exact_count = 0;
    array_each (function, &functions) {
        if ((function->type->flags & TYPE_IS_OF_SYMBOL) ||
            !compare_parameters(function->type, signature, &(int){MAX_PARTS_VISITED}))
            continue;
        if (object_qualifiers(function->type) == qualifiers) {
            exact = function;
            exact_count++;
        }
        chosen = function;
        count++;
    }
    /* If DWARF describes two alike, only their symbols tell them apart. */
    if (exact_count == 1)
        return *exact;
    /* `const` may be left out where it tells nothing apart. */
    return count == 1 && !qualifiers
               ? *chosen
               : failure(evaluator, "no member function matches that type instantiation");
}

static bool needs_no_conversion(const struct type *parameter, const struct type *argument)
{
    parameter = type_strip(type_referent(parameter));
    argument = type_strip(type_referent(argument));
    if (parameter->kind == TYPE_POINTER &&
        (argument->kind == TYPE_POINTER || argument->kind == TYPE_ARRAY))
        return is_same_type(type_strip(parameter->target), type_strip(argument->target));
    return is_same_type(parameter, argument);
}

static bool takes_exactly(const struct type *function, struct values arguments)
{
    const struct members parameters = written_parameters(function);
    for (size_t i = 0; i < MIN(parameters.count, arguments.count); i++)
        if (!needs_no_conversion(parameters.items[i].type, arguments.items[i].type))
            return false;
    return parameters.count == arguments.count;
}

/* NULL unless all that are considered return the same. */
static const struct type *common_result(struct values functions, const struct values *arguments)
{
    const struct type *result = NULL;
    array_each (function, &functions) {
        const struct type *type = type_strip(function->type);
        if (arguments && !takes_exactly(type, *arguments))
            continue;
        if (result && !is_same_type(result, type->target))
            return NULL;
        result = result ?: type->target;
    }
    return result;
}

/* Conversions are not ranked, so a call that needs one has a type only if they all agree. */
struct value result_of_call(const struct evaluator *evaluator, struct values functions,
                            struct values arguments)
{
    const struct type *result =
        common_result(functions, &arguments) ?: common_result(functions, NULL);
    return result ? (struct value){.type = result}
                  : failure(evaluator, "Cannot tell which overload the call means.");
}

typedef ARRAY(struct value) method_array;

static void list_methods(const struct type *class, const char *name, int depth, int *budget,
                         method_array *out)
{
    const uint64_t hash = name_part_hash(span_of_string(name));
    if (--*budget < 0 || depth > MAX_TYPE_DEPTH)
        return;
    const size_t inherited = out->count;
    array_each (member, type_declarations(class))
        if (member->kind == MEMBER_METHOD && member->name &&
            name_part_hash(span_of_string(member->name)) == hash)
            array_push(out, (struct value){.type = member->type});
    if (out->count > inherited)
        return;
    array_each (member, type_members(class))
        if (member_is_base(member))
            list_methods(member->type, name, depth + 1, budget, out);
}

bool result_of_method(const struct evaluator *evaluator, const struct type *class, const char *name,
                      struct values arguments, struct value *out)
{
    method_array methods = {0};
    list_methods(class, name, 0, &(int){MAX_PARTS_VISITED}, &methods);
    /* The object's qualifiers choose between the two of a pair. */
    size_t fitting = 0;
    array_each (method, &methods) {
        const bool fits = object_qualifiers(method->type) == qualifiers_of(class);
        if (fits && takes_exactly(method->type, arguments))
            methods.items[fitting++] = *method;
    }
    const struct values candidates = {methods.items, fitting ?: methods.count};
    if (candidates.count)
        *out = result_of_call(evaluator, candidates, arguments);
    array_deinit(&methods);
    return candidates.count;
}
