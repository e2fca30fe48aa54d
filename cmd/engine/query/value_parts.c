/* From one held value to another: members, elements, casts and operators. */
#include "cmd/engine/value_parts.h"

#include "cmd/engine/expression/unpromoted.h"
#include "cmd/engine/query/step.h"

/* The operand whose core and frame count. `right` may be NULL. */
static const struct held_value *leading(const struct held_value *left,
                                        const struct held_value *right)
{
    return right && !left->value.origin ? right : left;
}

static struct held_value *derive(const struct expression_scope *asked, step_function *step,
                                 const struct held_value *left, const struct held_value *right,
                                 const void *detail, struct error *error)
{
    const struct held_value *lead = leading(left, right);
    const struct expression_scope scope = step_scope(asked, lead);
    AUTO_QUESTION question = {0};
    const struct value result = step_ask(&question, &scope, step, left, right, detail);
    if (!question_succeeded(scope.program, result.error, error))
        return NULL;
    return held_create(scope.program, lead->frame, result);
}

bool value_is_lazy(const struct held_value *held)
{
    return held->value.is_lazy;
}

bool value_is_optimized_out(const struct held_value *held)
{
    const struct value *value = &held->value;
    if (value->is_lazy || value->is_unavailable || kind_of(value->type) == TYPE_VOID)
        return false;
    if (!value->is_located)
        return true;
    for (size_t i = 0; value->known && i < value->bytes.size; i++)
        if (value->known[i] != UINT8_MAX && !(value->synthetic && value->synthetic[i]))
            return true;
    return false;
}

static struct value class_object(const struct evaluator *evaluator, struct value value)
{
    const struct value object = object_of(evaluator, value);
    if (object.error || type_is_class(object.type))
        return object;
    if (kind_of(object.type) == TYPE_VOID && kind_of(value.type) == TYPE_POINTER)
        return dereference(evaluator, value); /* which refuses it */
    return failure(evaluator,
                   "Attempt to extract a component of a value that is not a struct/class/union.");
}

/* Methods are not looked for: scripts probe for members often, and can call nothing. */
static struct value get_member(const struct evaluator *evaluator, const struct operands *operands)
{
    struct frame_context *context = evaluator->scope.context;
    const char *name = operands->detail;
    const struct value object = class_object(evaluator, operands->left);
    struct value member;
    if (value_find_member(context, object, name, &member))
        return member;
    const struct member *variant =
        type_has_variants(object.type) ? value_variant(context, object) : NULL;
    if (variant && variant->name && strcmp(variant->name, name) == 0)
        return value_member(context, object, variant);
    return failure(evaluator, "There is no member named %s.", name);
}

struct held_value *value_get_member(const struct expression_scope *scope, struct held_value *object,
                                    const char *name, struct error *error)
{
    return derive(scope, get_member, object, NULL, name, error);
}

static struct value get_field(const struct evaluator *evaluator, const struct operands *operands)
{
    const size_t index = *(const size_t *)operands->detail;
    const struct value object = class_object(evaluator, operands->left);
    if (object.error)
        return object;
    const struct members *members = type_members(object.type);
    return index < members->count
               ? value_member(evaluator->scope.context, object, &members->items[index])
               : failure(evaluator, "There is no field number %zu.", index);
}

struct held_value *value_get_field(const struct expression_scope *scope, struct held_value *object,
                                   size_t index, struct error *error)
{
    return derive(scope, get_field, object, NULL, &index, error);
}

static struct value find_variant(const struct evaluator *evaluator, const struct operands *operands)
{
    const struct value object = operands->left;
    const struct member *variant =
        type_has_variants(object.type) ? value_variant(evaluator->scope.context, object) : NULL;
    if (!variant)
        return value_not_known(&object);
    return make_word(evaluator, (uint64_t)(variant - type_members(object.type)->items), false);
}

bool value_held_variant(const struct expression_scope *asked, struct held_value *object,
                        size_t *index)
{
    /* No enum is only declared, and a class that is can take long to find. */
    const struct type *type = type_strip(object->value.type);
    if (type->kind != TYPE_STRUCTURE || (type->flags & TYPE_IS_INCOMPLETE))
        return false;
    const struct expression_scope scope = step_scope(asked, object);
    AUTO_QUESTION question = {0};
    const struct value found = step_ask(&question, &scope, find_variant, object, NULL, NULL);
    *index = (size_t)value_bits(&found);
    return !found.error;
}

static struct value get_element(const struct evaluator *evaluator, const struct operands *operands)
{
    const struct value array = without_reference(evaluator, operands->left);
    if (!array.error && kind_of(array.type) != TYPE_ARRAY && kind_of(array.type) != TYPE_POINTER)
        return failure(evaluator, "Cannot subscript requested type.");
    return element_of(evaluator, array, operands->right);
}

struct held_value *value_get_element(const struct expression_scope *scope, struct held_value *array,
                                     struct held_value *index, struct error *error)
{
    return derive(scope, get_element, array, index, NULL, error);
}

static struct value get_target(const struct evaluator *evaluator, const struct operands *operands)
{
    const enum type_kind kind = kind_of(operands->left.type);
    if (kind != TYPE_POINTER && kind != TYPE_REFERENCE && kind != TYPE_ARRAY &&
        kind != TYPE_FUNCTION)
        return failure(evaluator, "Attempt to take contents of a non-pointer value.");
    return dereference(evaluator, operands->left);
}

struct held_value *value_get_target(const struct expression_scope *scope,
                                    struct held_value *pointer, struct error *error)
{
    return derive(scope, get_target, pointer, NULL, NULL, error);
}

static struct value get_address(const struct evaluator *evaluator, const struct operands *operands)
{
    return address_of(evaluator, without_reference(evaluator, operands->left));
}

struct held_value *value_get_address(const struct expression_scope *scope, struct held_value *value,
                                     struct error *error)
{
    return derive(scope, get_address, value, NULL, NULL, error);
}

struct conversion_request {
    enum conversion conversion;
    const struct type *type;
};

static struct value convert(const struct evaluator *evaluator, const struct operands *operands)
{
    static const enum node_kind casts[] = {[CONVERT_AS_IN_C] = NODE_CAST,
                                           [CONVERT_REINTERPRETING] = NODE_REINTERPRET,
                                           [CONVERT_DYNAMICALLY] = NODE_DYNAMIC_CAST};
    const struct conversion_request *request = operands->detail;
    struct value value = operands->left;
    /* What is cast to its own type stays where it is, and need not be known. */
    if (request->conversion != CONVERT_TYPE_ONLY &&
        type_strip(request->type) != type_strip(value.type))
        return cast(evaluator, casts[request->conversion], request->type, value);
    value.type = request->type;
    return value;
}

struct held_value *value_convert(const struct expression_scope *scope, struct held_value *value,
                                 enum conversion conversion, const struct type *type,
                                 struct error *error)
{
    return derive(scope, convert, value, NULL, &(struct conversion_request){conversion, type},
                  error);
}

static struct value compute(const struct evaluator *evaluator, const struct operands *operands)
{
    static const int operations[] = {
        [OPERATOR_ADD] = '+',
        [OPERATOR_SUBTRACT] = '-',
        [OPERATOR_MULTIPLY] = '*',
        [OPERATOR_DIVIDE] = '/',
        [OPERATOR_REMAINDER] = '%',
        [OPERATOR_POWER] = OP_POWER,
        [OPERATOR_SHIFT_LEFT] = OP_LEFT_SHIFT,
        [OPERATOR_SHIFT_RIGHT] = OP_RIGHT_SHIFT,
        [OPERATOR_AND] = '&',
        [OPERATOR_OR] = '|',
        [OPERATOR_XOR] = '^',
        [OPERATOR_NEGATE] = '-',
        [OPERATOR_COMPLEMENT] = '~',
        [OPERATOR_LESS] = '<',
        [OPERATOR_AT_MOST] = OP_AT_MOST,
        [OPERATOR_EQUAL] = OP_EQUAL,
        [OPERATOR_UNEQUAL] = OP_UNEQUAL,
        [OPERATOR_GREATER] = '>',
        [OPERATOR_AT_LEAST] = OP_AT_LEAST,
    };
    const enum value_operator operation = *(const enum value_operator *)operands->detail;
    if (operation == OPERATOR_NEGATE || operation == OPERATOR_COMPLEMENT)
        return apply_unpromoted_unary(evaluator, operations[operation], operands->left);
    return apply_unpromoted(evaluator, operations[operation], operands->left, operands->right);
}

struct held_value *value_compute(const struct expression_scope *scope,
                                 enum value_operator operation, struct held_value *left,
                                 struct held_value *right, struct error *error)
{
    return derive(scope, compute, left, right, &operation, error);
}

bool value_compare(const struct expression_scope *scope, enum value_operator operation,
                   struct held_value *left, struct held_value *right, bool *out,
                   struct error *error)
{
    const struct expression_scope own = step_scope(scope, leading(left, right));
    AUTO_QUESTION question = {0};
    const struct value truth = step_ask(&question, &own, compute, left, right, &operation);
    *out = value_bits(&truth);
    return question_succeeded(own.program, truth.error, error);
}

static struct value get_number(const struct evaluator *evaluator, const struct operands *operands)
{
    const struct value number = operand(evaluator, operands->left);
    if (!number.error && (is_integral(number.type) || is_address(number.type)))
        return number;
    return expression_integer(evaluator, number);
}

bool value_to_bits(const struct expression_scope *asked, struct held_value *value,
                   unsigned __int128 *bits, bool *is_negative, struct error *error)
{
    const struct expression_scope scope = step_scope(asked, value);
    AUTO_QUESTION question = {0};
    const struct value number = step_ask(&question, &scope, get_number, value, NULL, NULL);
    if (!question_succeeded(scope.program, number.error, error))
        return false;
    *bits = (unsigned __int128)integer_of(&number);
    *is_negative = is_signed(number.type) && integer_of(&number) < 0;
    return true;
}

static struct value get_real(const struct evaluator *evaluator, const struct operands *operands)
{
    const struct value number = operand(evaluator, operands->left);
    return is_arithmetic(number.type) ? number : get_number(evaluator, operands);
}

bool value_to_real(const struct expression_scope *asked, struct held_value *value, long double *out,
                   struct error *error)
{
    const struct expression_scope scope = step_scope(asked, value);
    AUTO_QUESTION question = {0};
    const struct value number = step_ask(&question, &scope, get_real, value, NULL, NULL);
    if (!question_succeeded(scope.program, number.error, error))
        return false;
    *out = (long double)real_of(&number);
    return true;
}
