/* The methods of containers and strings. An element that is not there is an error. */
#include "cmd/engine/expression/element_table.h"

/* A view keeps its place, so each walk takes a new one. */
static struct library_object rewound(const struct library_object *object)
{
    struct library_object fresh;
    library_object_of(object->evaluator, object->value, &fresh);
    return fresh;
}

static bool is_interrupted(const struct library_object *object)
{
    return program_is_cancelled(object->evaluator->scope.context->program);
}

/* `result`, unless the walk ended early. */
static struct value after_walk(const struct library_object *walk, struct value result)
{
    return is_interrupted(walk) ? value_cancelled()
           : walk->view.problem ? library_damage(walk)
                                : result;
}

static struct value make_size(const struct library_object *object, uint64_t size)
{
    const struct evaluator *evaluator = object->evaluator;
    const struct type *type =
        rust_traits(type_strip(object->value.type)->name)
            ? builtin_rust_type(arch_of(evaluator), "usize")
            : type_make(
                  evaluator->scope.context->program,
                  (struct type){TYPE_TYPEDEF, .name = "std::size_t",
                                .target = builtin_c_type(arch_of(evaluator), "unsigned long")});
    return make_number(evaluator, type, size);
}

static struct value length_of(const struct library_object *object)
{
    if (object->view.length != UINT64_MAX)
        return make_size(object, object->view.length);
    const struct element_table *table = element_table_of(object);
    if (table)
        return make_size(object, element_table_length(table));
    struct library_object walk = rewound(object);
    uint64_t count = 0;
    for (struct view_child child; view_next(&walk.view, &child);)
        count++;
    return after_walk(&walk, make_size(object, count));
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
    const struct element_table *table =
        position && !object->view.is_indexed ? element_table_of(object) : NULL;
    if (table && position < element_table_length(table))
        return element_table_child(table, (uint64_t)position).value;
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

enum key_query { KEY_ELEMENT, KEY_COUNT, KEY_PRESENCE };

/* The key as a parameter of the key's type receives it. */
static struct value converted_key(const struct evaluator *evaluator, struct value key,
                                  const struct type *type)
{
    key = without_reference(evaluator, key);
    const bool converts = (is_arithmetic(type) && is_arithmetic(key.type)) ||
                          (kind_of(type) == TYPE_POINTER && kind_of(key.type) == TYPE_POINTER);
    return converts ? cast(evaluator, NODE_CAST, type, key) : key;
}

/* The program's order and hash cannot be run, so every key is compared by ==. To a comparison of
 * the program's own, an equal key is the same key; but an unequal one may be too. */
static struct value find_key(const struct library_object *object, struct value key,
                             enum key_query query)
{
    const struct evaluator *evaluator = object->evaluator;
    if (evaluator->wants_only_type)
        return query == KEY_ELEMENT ? library_placeholder(object, 1)
                                    : make_word(evaluator, 0, false);
    const bool is_rust = rust_traits(type_strip(object->value.type)->name);
    const char *comparison = is_rust ? "" : library_comparison(object);
    /* A transparent comparison takes a key as it is, except in a subscript. */
    if (!is_rust && (query == KEY_ELEMENT || !strstr(comparison ?: "", "<void>")))
        key = converted_key(evaluator, key, library_placeholder(object, 0).type);
    struct library_object walk = rewound(object);
    uint64_t count = 0;
    struct element_search search;
    const bool is_narrowed =
        element_table_search(element_table_of(object), evaluator, key, &search);
    for (struct view_child child;
         is_narrowed ? element_search_next(&search, &child) : view_next(&walk.view, &child);) {
        const struct value same = apply_binary(
            evaluator, OP_EQUAL, object->traits & IS_SET ? child.value : child.key, key);
        if (same.error)
            return same;
        count += value_bits(&same) != 0;
        if (count && (query != KEY_COUNT || !(object->traits & IS_MULTIPLE)))
            return query == KEY_ELEMENT ? child.value : make_word(evaluator, 1, false);
    }
    if (!comparison && (is_narrowed ? element_table_length(search.table) : walk.view.at) > count)
        return after_walk(
            &walk,
            failure(evaluator,
                    "That takes the container's own comparison of keys, which fastbt cannot run."));
    return after_walk(&walk, query == KEY_ELEMENT ? failure(evaluator, "The map has no such key.")
                                                  : make_word(evaluator, count, false));
}

static bool call_with_argument(const struct library_object *object, const char *name,
                               struct value argument, struct value *out)
{
    const bool is_subscript = strcmp(name, "operator[]") == 0 || strcmp(name, "at") == 0;
    const bool has_keys = object->traits & (HAS_KEYS | IS_SET);
    if (is_subscript && (object->traits & IS_INDEXED))
        *out = indexed(object, argument);
    else if (is_subscript && (object->traits & IS_MAP))
        *out = find_key(object, argument, KEY_ELEMENT);
    else if (has_keys && strcmp(name, "count") == 0)
        *out = find_key(object, argument, KEY_COUNT);
    else if (has_keys && strcmp(name, "contains") == 0)
        *out = truth_of(object->evaluator, find_key(object, argument, KEY_PRESENCE));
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
    else if (strcmp(name, "capacity") == 0 &&
             (object->view.has_capacity || object->evaluator->wants_only_type))
        *out = make_size(object, object->view.capacity);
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
