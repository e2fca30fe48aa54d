/* Operations on held values. Each is a step of the evaluator's, on operands that need no parsing.
 */
#include "cmd/engine/value_parts.h"

#include "cmd/engine/expression/unpromoted.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/value/held.h"

/* What a step is given. */
struct operands {
    struct value left, right; /* the same, if there is only one */
    const void *detail;
};

typedef struct value step_function(const struct evaluator *evaluator,
                                   const struct operands *operands);

/* A synthetic pointer's target is located in its frame, and so are an array's variable bounds. */
static bool needs_frame(const struct value *value)
{
    const struct type *type = type_strip(value->type);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        type = type_strip(type->target);
    return value->referent.size || (type_is_aggregate(type) && !type_has_known_size(type));
}

/* The language is C, in which a class has no operators and a pointer is only that. */
static struct expression_scope own_scope(const struct expression_scope *asked,
                                         const struct held_value *held)
{
    struct expression_scope scope = {program_of_value(asked->program, held), .language = DW_LANG_C};
    if (needs_frame(&held->value) && frame_is_current(scope.program, held->frame, NULL))
        scope.frame = held->frame;
    return scope;
}

/* The result lies in the question's arena. */
static struct value ask(struct question *question, const struct expression_scope *scope,
                        step_function *step, const struct held_value *left,
                        const struct held_value *right, const void *detail)
{
    const struct operands operands = {held_in_frame(left, scope->frame),
                                      held_in_frame(right ?: left, scope->frame), detail};
    struct value result;
    until_sound (scope->program)
        result = step(question_start(question, scope), &operands);
    return result;
}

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
    const struct expression_scope scope = own_scope(asked, lead);
    AUTO_QUESTION question = {0};
    const struct value result = ask(&question, &scope, step, left, right, detail);
    if (!question_succeeded(scope.program, result.error, error))
        return NULL;
    return held_create(scope.program, lead->frame, result);
}

static struct held_value *hold_number(const struct type *type, uint64_t bits)
{
    const uint64_t bytes = htole64(bits);
    return held_create(NULL, (struct frame_id){0},
                       value_of_bytes(type, (struct span){(const uint8_t *)&bytes, type->size}));
}

struct held_value *value_of_long(const struct expression_scope *scope, uint64_t bits,
                                 bool is_signed)
{
    const char *name = is_signed ? "long long" : "unsigned long long";
    return hold_number(builtin_c_type(scope->program->process.arch, name), bits);
}

struct held_value *value_of_truth(const struct expression_scope *scope, bool truth)
{
    const struct evaluator evaluator = {.language = scope->language};
    return hold_number(speaks_c(&evaluator) ? &builtin_int : &builtin_bool, truth);
}

struct held_value *value_of_double(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return hold_number(&builtin_double, bits);
}

struct held_value *value_of_characters(const struct expression_scope *scope, struct span text)
{
    return value_of_contents(scope, type_array_of(scope->program, &builtin_char, text.size), text);
}

struct held_value *value_of_contents(const struct expression_scope *scope, const struct type *type,
                                     struct span bytes)
{
    return held_create(scope->program, (struct frame_id){0}, value_of_bytes(type, bytes));
}

struct held_value *value_of_absent(const struct expression_scope *scope, const struct type *type)
{
    return held_create(scope->program, (struct frame_id){0}, (struct value){.type = type});
}

struct held_value *value_beside(const struct expression_scope *scope, const struct held_value *near,
                                const struct type *type, uint64_t address)
{
    return held_create(program_of_value(scope->program, near), (struct frame_id){0},
                       value_at(type, address));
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
    const struct expression_scope scope = own_scope(asked, object);
    AUTO_QUESTION question = {0};
    const struct value found = ask(&question, &scope, find_variant, object, NULL, NULL);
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
    const struct expression_scope own = own_scope(scope, leading(left, right));
    AUTO_QUESTION question = {0};
    const struct value truth = ask(&question, &own, compute, left, right, &operation);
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
    const struct expression_scope scope = own_scope(asked, value);
    AUTO_QUESTION question = {0};
    const struct value number = ask(&question, &scope, get_number, value, NULL, NULL);
    if (!question_succeeded(scope.program, number.error, error))
        return false;
    *bits = (unsigned __int128)integer_of(&number);
    *is_negative = is_signed(number.type) && integer_of(&number) < 0;
    return true;
}

struct text_reading {
    uint64_t length, width;
    struct buffer *out;
    size_t start; /* of the text in `out` */
};

/* Drops the first null character from `from` on, and what follows it. False if there is none. */
static bool cut_at_null(const struct text_reading *text, size_t from)
{
    const struct span units = span_slice(buffer_span(text->out), from, UINT64_MAX);
    for (size_t i = 0; i < units.size / text->width; i++)
        if (!span_element(units, i, text->width)) {
            text->out->size = from + i * text->width;
            return true;
        }
    return false;
}

/* A block at a time, so that a wild length costs no more than the memory that is there. */
static struct value read_from_memory(const struct evaluator *evaluator,
                                     const struct text_reading *text, uint64_t address,
                                     uint64_t most)
{
    struct frame_context *context = evaluator->scope.context;
    uint64_t block = READ_BLOCK_SIZE;
    for (uint64_t done = 0; done < most && !program_is_cancelled(context->program);) {
        const uint64_t at = address + done * text->width;
        const uint64_t count = MIN(most - done, (block - at % block) / text->width ?: 1);
        const size_t size = count * text->width, from = text->out->size;
        if (done * text->width >= LARGEST_VALUE_SIZE)
            return value_failure(context, ERROR_LIMIT, "The string is longer than 256 MB.");
        if (!context_read(context, at, buffer_room(text->out, size), size)) {
            if (count == 1)
                return value_unreadable(context);
            block = 1; /* the text may end before the fault */
            continue;
        }
        text->out->size += size;
        if (text->length == UNTIL_NULL && cut_at_null(text, from))
            break;
        done += count;
    }
    return void_value();
}

static struct value read_characters(const struct evaluator *evaluator,
                                    const struct operands *operands)
{
    const struct text_reading *text = operands->detail;
    const struct value value = without_reference(evaluator, operands->left);
    const struct type *type = type_strip(value.type);
    const bool is_bounded = type->kind == TYPE_ARRAY && type_has_known_size(type) && type->number;
    const uint64_t most = text->length == UNTIL_NULL && is_bounded ? type->number : text->length;
    text->out->size = text->start;
    if (type->kind != TYPE_ARRAY || value.in_memory) {
        const struct value pointer = operand(evaluator, value);
        return pointer.error
                   ? pointer
                   : read_from_memory(evaluator, text, (uint64_t)value_bits(&pointer), most);
    }
    if (!value_is_known(&value))
        return value_not_known(&value);
    if (text->length != UNTIL_NULL && text->length > type->number)
        return failure(evaluator, "Attempt to take address of value not located in memory.");
    buffer_append(text->out, span_slice(value.bytes, 0, MIN(most, type->number) * text->width));
    if (text->length == UNTIL_NULL)
        cut_at_null(text, text->start);
    return void_value();
}

/* 0 if the type is no string. */
static uint64_t character_width(const struct type *type)
{
    type = type_strip(type_referent(type));
    const struct type *unit = type_strip(type->target);
    const bool is_text =
        (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) &&
        (unit->kind == TYPE_CHARACTER || (unit->kind == TYPE_INTEGER && unit->size == 1));
    return is_text && (unit->size == 1 || unit->size == 2 || unit->size == 4) ? unit->size : 0;
}

bool value_read_characters(const struct expression_scope *asked, struct held_value *value,
                           uint64_t length, struct buffer *out, uint64_t *width,
                           struct error *error)
{
    *width = character_width(value->value.type);
    if (!*width) {
        AUTO_BUFFER name = {0};
        return type_append_name(asked->program, value->value.type,
                                &(struct type_options){.language = asked->language}, &name,
                                error) &&
               error_format(error, ERROR_EXPRESSION,
                            "Trying to read string with inappropriate type `%s'.",
                            buffer_text(&name));
    }
    const struct expression_scope scope = own_scope(asked, value);
    const struct text_reading text = {length, *width, out, out->size};
    AUTO_QUESTION question = {0};
    const struct value read = ask(&question, &scope, read_characters, value, NULL, &text);
    return question_succeeded(scope.program, read.error, error);
}
