/* The walk over an expression's tree. */
#include "cmd/engine/expression/classes.h"
#include "cmd/engine/expression/fortran/fortran.h"
#include "cmd/engine/expression/user_call.h"

struct value evaluate_type(const struct evaluator *evaluator, const struct node *node)
{
    const struct evaluator unread = in_mode(evaluator, true);
    return node->kind == NODE_TYPE ? (struct value){.type = node->type} : evaluate(&unread, node);
}

/* Returns the first error, or else any value. */
static struct value evaluate_list(const struct evaluator *evaluator, const struct node *first,
                                  struct values *out)
{
    size_t count = 0;
    for (const struct node *node = first; node; node = node->next)
        count++;
    struct value *items = arena_allocate(evaluator->scope.context->arena, count * sizeof *items);
    *out = (struct values){items, count};
    for (; first; first = first->next, items++)
        if ((*items = evaluate(evaluator, first)).error)
            return *items;
    return (struct value){.type = &builtin_void};
}

static struct value evaluate_array(const struct evaluator *evaluator, const struct node *node)
{
    struct frame_context *context = evaluator->scope.context;
    struct values items;
    struct value item = evaluate_list(evaluator, node->right, &items);
    if (item.error)
        return item;
    const struct type *element =
        decayed(evaluator, without_reference(evaluator, items.items[0])).type;
    const struct type *type = type_array_of(context->program, element, items.count);
    if (evaluator->wants_only_type)
        return (struct value){.type = type};
    AUTO_BUFFER bytes = {0};
    array_each (each, &items) {
        item = value_fetch(context, decayed(evaluator, without_reference(evaluator, *each)));
        if (item.error || !value_is_known(&item))
            return item.error ? item : value_not_known(&item);
        if (item.bytes.size != type_size(element))
            return failure(evaluator, "array elements must all be the same size");
        if (bytes.size + item.bytes.size > context->program->max_value_size)
            return failure(evaluator, "value requires %ju bytes, which is more than max-value-size",
                           (uintmax_t)type_size(type));
        if (is_arithmetic(element) && is_arithmetic(item.type))
            item = cast(evaluator, NODE_CAST, element, item);
        buffer_append(&bytes, item.bytes);
    }
    return value_of_copy(context, type, buffer_span(&bytes));
}

static struct value evaluate_call(const struct evaluator *evaluator, const struct node *node)
{
    const struct node *callee = node->left;
    struct values arguments;
    const struct value listed = evaluate_list(evaluator, node->right, &arguments);
    if (listed.error)
        return listed;
    const struct user_function *defined =
        callee->kind == NODE_DOLLAR ? find_user_function(evaluator->kept, callee->name) : NULL;
    if (defined)
        return call_user_function(evaluator, defined, arguments);
    if (callee->kind == NODE_DOLLAR && *callee->name == '_')
        return call_convenience_function(evaluator, callee->name, arguments);
    const bool is_member = callee->kind == NODE_MEMBER || callee->kind == NODE_ARROW;
    struct value object = is_member ? evaluate(evaluator, callee->left) : void_value();
    if (is_member &&
        (!speaks_c(evaluator) || has_operators(evaluator, object_of(evaluator, object).type))) {
        object = without_reference(evaluator, object);
        if (callee->kind == NODE_ARROW && type_is_class(object.type))
            object = call_method(evaluator, object, "operator->", (struct values){0});
        return (speaks_rust(evaluator) ? rust_method : call_method)(
            evaluator, object_of(evaluator, object), callee->name, arguments);
    }
    if (callee->kind == NODE_FUNCTION && callee->overloads.count > 1)
        return evaluator->wants_only_type ? result_of_call(evaluator, callee->overloads, arguments)
                                          : refuse_call(evaluator);
    const struct value function =
        object_of(evaluator, is_member ? member_of(evaluator, object, callee->type, callee->name,
                                                   callee->kind == NODE_ARROW)
                                       : evaluate(evaluator, callee));
    if (!function.error && type_is_class(function.type) && speaks_cxx(evaluator))
        return call_method(evaluator, function, "operator()", arguments);
    if (evaluator->wants_only_type && kind_of(function.type) == TYPE_FUNCTION)
        return (struct value){.type = type_strip(function.type)->target};
    return function.error ? function : refuse_call(evaluator);
}

static struct value evaluate_assignment(const struct evaluator *evaluator, const struct node *node)
{
    const struct value old = evaluate(evaluator, node->left);
    struct value value = old.error ? old : evaluate(evaluator, node->right);
    if (node->operation)
        value = apply_binary(evaluator, node->operation, old, value);
    if (value.error)
        return value;
    if (node->left->kind == NODE_DOLLAR) {
        value = dollar_assign(evaluator, node->left->name, decayed(evaluator, value));
        if (speaks_rust(evaluator) && !value.error)
            return rust_unit(evaluator);
        return node->kind == NODE_POSTFIX && !value.error ? old : value;
    }
    if (evaluator->wants_only_type)
        return old;
    const struct node *whole = node->left;
    while (whole->kind == NODE_MEMBER || whole->kind == NODE_INDEX)
        whole = whole->left;
    if (whole->kind == NODE_DOLLAR) {
        value = dollar_assign_part(evaluator, whole->name, old, value);
        return node->kind == NODE_POSTFIX && !value.error ? old : value;
    }
    return failure(evaluator, old.in_memory || old.in_register || node->left->kind != NODE_VALUE
                                  ? "fastbt only reads cores, and cannot assign to the program."
                                  : "Left operand of assignment is not an lvalue.");
}

/* These evaluate an operand only if they need it. */
static struct value evaluate_choice(const struct evaluator *evaluator, const struct node *node)
{
    const struct value truth =
        truth_of(evaluator, evaluate(evaluator, node->condition ?: node->left));
    if (truth.error)
        return truth;
    const bool is_true = value_bits(&truth);
    if (node->kind == NODE_CONDITIONAL)
        return evaluate(evaluator, is_true ? node->left : node->right);
    return is_true == (node->operation == OP_OR)
               ? truth
               : truth_of(evaluator, evaluate(evaluator, node->right));
}

static struct value evaluate_measure(const struct evaluator *evaluator, const struct node *node)
{
    const struct value value = evaluate_type(evaluator, node->left);
    if (value.error)
        return value;
    const struct type *named = type_in_context(evaluator->scope.context, type_referent(value.type));
    const struct type *type = type_resolve(named);
    /* Only a member without a bound takes no room. Any other such array has a length, unknown. */
    const bool is_flexible = type->kind == TYPE_ARRAY && (type->flags & TYPE_IS_INCOMPLETE) &&
                             (node->left->kind == NODE_MEMBER || node->left->kind == NODE_ARROW);
    if (node->kind != NODE_SIZEOF && !type_alignment(arch_of(evaluator), named))
        return failure(evaluator, "The debug information does not give that type's alignment.");
    if (type->kind == TYPE_UNKNOWN ||
        (node->kind == NODE_SIZEOF && !is_flexible && !type_has_known_size(type)) ||
        (type_is_class(type) && (type->flags & TYPE_IS_INCOMPLETE)))
        return failure(evaluator, "The size of an incomplete type is not known.");
    return node->kind == NODE_SIZEOF
               ? make_word(evaluator, size_of(type), false)
               : make_number(evaluator, &builtin_int, type_alignment(arch_of(evaluator), named));
}

static struct value evaluate_class_member(const struct evaluator *evaluator,
                                          const struct node *node)
{
    struct value object = value_at(node->type, 0);
    if (!evaluator->wants_only_type &&
        !(lookup_value(&evaluator->scope, "this", &object) &&
          find_base(evaluator, object_of(evaluator, object), node->type, &object)))
        return failure(evaluator, "Cannot reference non-static field \"%s\"", node->name);
    return member_of(evaluator, object, NULL, node->name, false);
}

static struct value evaluate_address(const struct evaluator *evaluator, const struct node *node)
{
    if (node->kind == NODE_CLASS_MEMBER)
        return member_pointer(evaluator, node->type, node->name);
    if (node->kind == NODE_FUNCTION && node->name)
        return method_pointer(evaluator, node->value, node->name);
    if (node->kind != NODE_SLICE)
        return address_of(evaluator, evaluate(evaluator, node));
    const struct value sequence = evaluate(evaluator, node->condition);
    const struct value low = node->left ? evaluate(evaluator, node->left) : sequence;
    const struct value high = node->right ? evaluate(evaluator, node->right) : sequence;
    return rust_slice(evaluator, sequence, node->left ? &low : NULL, node->right ? &high : NULL);
}

static struct value evaluate_with_one(const struct evaluator *evaluator, const struct node *node,
                                      struct value value)
{
    switch (node->kind) {
    case NODE_UNARY:
        return apply_unary(evaluator, node->operation, value);
    case NODE_DEREFERENCE:
        return dereference(evaluator, without_reference(evaluator, value));
    case NODE_MEMBER:
    case NODE_ARROW:
        return speaks_rust(evaluator)
                   ? rust_field(evaluator, value, node->name)
                   : member_of(evaluator, value, node->type, node->name, node->kind == NODE_ARROW);
    case NODE_COPIES:
        return rust_copies(evaluator, value, (uint64_t)integer_of(&node->value));
    case NODE_AT_ADDRESS:
        value = expression_integer(evaluator, value);
        return value.error ? value : value_at(node->type, (uint64_t)integer_of(&value));
    default:
        return cast(evaluator, node->kind, node->type, value);
    }
}

/* As in gdb, what a pointer leads to is repeated with the size of its dynamic type. */
static struct value complete_object(const struct evaluator *evaluator, struct value object)
{
    struct value whole;
    return !evaluator->wants_only_type && type_is_class(object.type) &&
                   value_dynamic(evaluator->scope.context, object, &whole)
               ? whole
               : object;
}

static struct value evaluate_with_two(const struct evaluator *evaluator, const struct node *node,
                                      struct value left)
{
    /* The count of @ is part of the type. */
    const struct evaluator second =
        in_mode(evaluator, evaluator->wants_only_type && node->kind != NODE_REPEAT);
    const struct value right = evaluate(&second, node->right);
    switch (node->kind) {
    case NODE_BINARY:
        return apply_binary(evaluator, node->operation, left, right);
    case NODE_REPEAT:
        if (node->left->kind == NODE_DEREFERENCE || node->left->kind == NODE_INDEX)
            left = complete_object(evaluator, left);
        if (!right.error && kind_of(right.type) == TYPE_FLOAT)
            return failure(evaluator, "Non-integral right operand for \"@\" operator.");
        return repeat(&second, without_reference(evaluator, left), right);
    case NODE_POINTED_TO:
        return member_pointed_to(evaluator, left, right);
    case NODE_INDEX:
        return (speaks_rust(evaluator) ? rust_element : element_of)(evaluator, left, right);
    default:
        return right;
    }
}

struct value evaluate(const struct evaluator *evaluator, const struct node *node)
{
    switch (node->kind) {
    case NODE_VALUE:
    case NODE_FUNCTION:
        return node->value;
    case NODE_TYPEID:
        return evaluate_typeid(evaluator, node->left);
    case NODE_TYPE:
        return failure(evaluator, "Attempt to use a type name as an expression");
    case NODE_SLICE:
        return failure(evaluator, "Can't take slice of array without '&'");
    case NODE_CLASS_MEMBER:
        return evaluate_class_member(evaluator, node);
    case NODE_FORTRAN:
        return evaluate_fortran(evaluator, node);
    case NODE_DOLLAR:
        return dollar_value(evaluator, node->name);
    case NODE_LOGICAL:
    case NODE_CONDITIONAL:
        return evaluate_choice(evaluator, node);
    case NODE_ASSIGN:
    case NODE_POSTFIX:
        return evaluate_assignment(evaluator, node);
    case NODE_ADDRESS:
        return evaluate_address(evaluator, node->left);
    case NODE_CALL:
        return evaluate_call(evaluator, node);
    case NODE_ARRAY:
        return evaluate_array(evaluator, node);
    case NODE_SIZEOF:
    case NODE_ALIGNOF:
        return evaluate_measure(evaluator, node);
    default:
        break;
    }
    const struct value left = evaluate(evaluator, node->left);
    return left.error
               ? left
               : (node->right ? evaluate_with_two : evaluate_with_one)(evaluator, node, left);
}

struct value expression_value(const struct evaluator *evaluator, const char *text)
{
    const struct parsed parsed = parse_expression(evaluator, text);
    return parsed.error ? (struct value){&unknown_type, .error = parsed.error}
                        : evaluate(evaluator, parsed.root);
}

struct value expression_type(const struct evaluator *evaluator, const char *text,
                             bool *is_type_name)
{
    const struct parsed parsed = parse_expression(evaluator, text);
    *is_type_name = parsed.root->kind == NODE_TYPE;
    if (parsed.error)
        return (struct value){&unknown_type, .error = parsed.error};
    struct value value = evaluate_type(evaluator, parsed.root);
    if (speaks_fortran(evaluator))
        value.type = fortran_type_of_object(evaluator, value);
    return value;
}

const struct type *expression_completed_class(const struct evaluator *evaluator, const char *text)
{
    const struct evaluator unread = in_mode(evaluator, true);
    const struct node *object = parse_expression(&unread, text).completed;
    const struct type *type =
        object ? object_of(&unread, evaluate(&unread, object)).type : &unknown_type;
    return type_is_class(type) ? type : NULL;
}
