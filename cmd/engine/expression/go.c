#include "cmd/engine/expression/go.h"

#include "cmd/engine/view/go/go.h"

bool go_held(const struct evaluator *evaluator, struct value interface, struct value *out)
{
    struct view view = {.context = evaluator->scope.context};
    return !interface.error && go_printer(interface.type) == go_interface &&
           go_interface_value(&view, interface, out);
}

/* `literal` is an array of characters, with its NUL. */
static struct value equals_literal(const struct evaluator *evaluator, struct value string,
                                   struct value literal)
{
    struct frame_context *context = evaluator->scope.context;
    struct view view;
    if (!view_of(context, string, &view) || view.problem)
        return failure(evaluator, "A key of the map cannot be read.");
    bool is_equal = view.length == literal.bytes.size - 1;
    for (uint64_t i = 0; is_equal && i < view.length; i++) {
        uint8_t byte;
        if (!context_read(context, view.inner.address + i, &byte, 1))
            return value_unreadable(context);
        is_equal = byte == span_element(literal.bytes, i, 1);
    }
    return value_of_number(context, &builtin_int, is_equal);
}

static struct value equals_key(const struct evaluator *evaluator, struct value key,
                               struct value wanted)
{
    struct frame_context *context = evaluator->scope.context;
    const enum type_kind kind = kind_of(key.type);
    __int128 number;
    if (go_printer(key.type) == go_string && kind_of(wanted.type) == TYPE_ARRAY &&
        !wanted.in_memory && wanted.bytes.size && type_size(type_strip(wanted.type)->target) == 1)
        return equals_literal(evaluator, key, wanted);
    if (kind != TYPE_INTEGER && kind != TYPE_CHARACTER)
        return failure(evaluator, "Only an integer or a literal string can be looked up in a map.");
    wanted = expression_integer(evaluator, wanted);
    if (wanted.error)
        return wanted;
    return value_number(context, key, &number)
               ? value_of_number(context, &builtin_int, number == integer_of(&wanted))
               : value_unreadable(context);
}

static struct value look_up(const struct evaluator *evaluator, struct view *map, struct value key)
{
    for (struct view_child entry; view_next(map, &entry);) {
        const struct value is_equal = equals_key(evaluator, entry.key, key);
        if (is_equal.error || value_bits(&is_equal))
            return is_equal.error ? is_equal : entry.value;
    }
    if (program_is_cancelled(map->context->program))
        return value_cancelled();
    return map->problem ? failure(evaluator, "The object is invalid: %s.", map->problem)
                        : failure(evaluator, "The map has no such key.");
}

static struct value element_at(const struct evaluator *evaluator, const struct view *view,
                               struct value index)
{
    if (view->problem)
        return failure(evaluator, "The object is invalid: %s.", view->problem);
    index = expression_integer(evaluator, index);
    if (index.error)
        return index;
    const __int128 place = integer_of(&index);
    if (place < 0 || place >= view->length)
        return failure(evaluator, "The index is out of range.");
    const struct type *element = view->inner.type;
    return value_at(element, view->inner.address + (uint64_t)place * type_size(element));
}

bool go_element(const struct evaluator *evaluator, struct value container, struct value index,
                struct value *out)
{
    go_held(evaluator, container, &container);
    printer_function *printer = go_printer(container.type);
    const bool is_map = printer == go_bucket_map || printer == go_swiss_map;
    struct view view;
    if (!is_map && printer != go_slice && printer != go_string)
        return false;
    if (!view_of(evaluator->scope.context, container, &view))
        *out = failure(evaluator, "The elements cannot be read.");
    else
        *out = is_map ? look_up(evaluator, &view, index) : element_at(evaluator, &view, index);
    return true;
}
