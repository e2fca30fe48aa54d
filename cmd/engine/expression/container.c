/* The methods of containers and strings. An element that is not there is an error. */
#include "cmd/engine/expression/library.h"

/* A view keeps its place, so each walk takes a new one. */
static struct library_object rewound(const struct library_object *object)
{
    struct library_object fresh;
    library_object_of(object->evaluator, object->value, &fresh);
    return fresh;
}

static bool is_interrupted(const struct library_object *object)
{
    return object->evaluator->scope.context->program->is_interrupted;
}

/* `result`, unless the walk ended early. */
static struct value after_walk(const struct library_object *walk, struct value result)
{
    return is_interrupted(walk) ? failure(walk->evaluator, "Quit")
           : walk->view.problem ? library_damage(walk)
                                : result;
}

static struct value length_of(const struct library_object *object)
{
    if (object->view.length != UINT64_MAX)
        return make_word(object->evaluator, object->view.length, false);
    struct library_object walk = rewound(object);
    uint64_t count = 0;
    for (struct view_child child; view_next(&walk.view, &child);)
        count++;
    return after_walk(&walk, make_word(object->evaluator, count, false));
}

static bool is_contiguous(const struct view *view)
{
    return view->kind == VIEW_STRING || view->role == ROLE_ELEMENTS;
}

static struct value element_at(const struct library_object *object, __int128 position,
                               bool from_end)
{
    const struct evaluator *evaluator = object->evaluator;
    if (evaluator->wants_only_type)
        return library_placeholder(object, 0);
    const struct value length = length_of(object);
    if (length.error)
        return length;
    if (!integer_of(&length))
        return failure(evaluator, "The container is empty.");
    position += from_end ? integer_of(&length) : 0;
    if (position < 0 || position >= integer_of(&length))
        return failure(evaluator, "Index %jd is out of range: the size is %ju.", (intmax_t)position,
                       (uintmax_t)integer_of(&length));
    const struct value first = object->view.inner;
    if (is_contiguous(&object->view))
        return first.in_memory ? value_at(first.type, first.address + (uint64_t)position *
                                                                          type_size(first.type))
                               : failure(evaluator, "The elements are not in memory.");
    struct library_object walk = rewound(object);
    struct view_child child;
    const bool found = view_seek(&walk.view, (uint64_t)position, &child);
    return after_walk(&walk, found ? child.value : library_damage(&walk));
}

static struct value indexed(const struct library_object *object, struct value index)
{
    index = expression_integer(object->evaluator, index);
    return index.error ? index : element_at(object, integer_of(&index), false);
}

static struct value data_of(const struct library_object *object)
{
    return address_of(object->evaluator, is_contiguous(&object->view)
                                             ? object->view.inner
                                             : element_at(object, 0, false));
}

/* The program's own order and hash cannot be run, so every key is compared. */
static struct value find_key(const struct library_object *object, struct value key, bool counts)
{
    const struct evaluator *evaluator = object->evaluator;
    if (evaluator->wants_only_type)
        return counts ? make_word(evaluator, 0, false) : library_placeholder(object, 1);
    struct library_object walk = rewound(object);
    uint64_t count = 0;
    for (struct view_child child; view_next(&walk.view, &child);) {
        const struct value same = apply_binary(
            evaluator, OP_EQUAL, object->traits & IS_SET ? child.value : child.key, key);
        if (same.error || (value_bits(&same) && !counts))
            return same.error ? same : child.value;
        count += value_bits(&same) != 0;
    }
    return after_walk(&walk, counts ? make_word(evaluator, count, false)
                                    : failure(evaluator, "The map has no such key."));
}

static bool call_with_argument(const struct library_object *object, const char *name,
                               struct value argument, struct value *out)
{
    const bool is_subscript = strcmp(name, "operator[]") == 0 || strcmp(name, "at") == 0;
    const bool has_keys = object->traits & (HAS_KEYS | IS_SET);
    if (is_subscript && (object->traits & IS_INDEXED))
        *out = indexed(object, argument);
    else if (is_subscript && (object->traits & IS_MAP))
        *out = find_key(object, argument, false);
    else if (has_keys && strcmp(name, "count") == 0)
        *out = find_key(object, argument, true);
    else if (has_keys && strcmp(name, "contains") == 0)
        *out = truth_of(object->evaluator, find_key(object, argument, true));
    else
        return false;
    return true;
}

bool call_on_container(const struct library_object *object, const char *name,
                       struct values arguments, struct value *out)
{
    const unsigned traits = object->traits;
    const bool is_top = strcmp(name, "top") == 0;
    if (arguments.count)
        return arguments.count == 1 && call_with_argument(object, name, arguments.items[0], out);
    if (strcmp(name, "size") == 0 || ((traits & IS_TEXT) && strcmp(name, "length") == 0))
        *out = length_of(object);
    else if (strcmp(name, "empty") == 0)
        *out = apply_binary(object->evaluator, OP_EQUAL, length_of(object),
                            make_word(object->evaluator, 0, false));
    else if (is_top ? traits & HAS_TOP_FIRST : (traits & IS_ORDERED) && strcmp(name, "front") == 0)
        *out = element_at(object, 0, false);
    else if (is_top ? traits & HAS_TOP_LAST : (traits & IS_ORDERED) && strcmp(name, "back") == 0)
        *out = element_at(object, -1, true);
    else if (((traits & IS_CONTIGUOUS) && strcmp(name, "data") == 0) ||
             ((traits & IS_TEXT) && strcmp(name, "c_str") == 0))
        *out = data_of(object);
    else
        return false;
    return true;
}
