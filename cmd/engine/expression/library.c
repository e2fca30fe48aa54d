/* The methods of the C++ library's classes, answered from their views.
 *
 * The standard fixes the names of the classes and of their template arguments, so nothing here
 * depends on whose library it is. */
#include "cmd/engine/expression/library.h"

#include "core/base/brackets.h"

static const struct {
    const char *name;
    unsigned traits;
} classes[] = {
    {"array", IS_SIZED | IS_ORDERED | IS_INDEXED | IS_CONTIGUOUS},
    {"vector", IS_SIZED | IS_ORDERED | IS_INDEXED | IS_CONTIGUOUS},
    {"span", IS_SIZED | IS_ORDERED | IS_INDEXED | IS_CONTIGUOUS},
    {"initializer_list", IS_SIZED | IS_ORDERED | IS_INDEXED | IS_CONTIGUOUS},
    {"basic_string", IS_SIZED | IS_ORDERED | IS_INDEXED | IS_CONTIGUOUS | IS_TEXT},
    {"basic_string_view", IS_SIZED | IS_ORDERED | IS_INDEXED | IS_CONTIGUOUS | IS_TEXT},
    {"deque", IS_SIZED | IS_ORDERED | IS_INDEXED},
    {"list", IS_SIZED | IS_ORDERED},
    {"forward_list", IS_SIZED | IS_ORDERED},
    {"queue", IS_SIZED | IS_ORDERED},
    {"stack", IS_SIZED | HAS_TOP_LAST},
    {"priority_queue", IS_SIZED | HAS_TOP_FIRST},
    {"map", IS_SIZED | HAS_KEYS | IS_MAP},
    {"unordered_map", IS_SIZED | HAS_KEYS | IS_MAP | IS_HASHED},
    {"multimap", IS_SIZED | HAS_KEYS | IS_MULTIPLE},
    {"unordered_multimap", IS_SIZED | HAS_KEYS | IS_MULTIPLE | IS_HASHED},
    {"set", IS_SIZED | IS_SET},
    {"unordered_set", IS_SIZED | IS_SET | IS_HASHED},
    {"multiset", IS_SIZED | IS_SET | IS_MULTIPLE},
    {"unordered_multiset", IS_SIZED | IS_SET | IS_MULTIPLE | IS_HASHED},
    {"unique_ptr", IS_POINTER},
    {"shared_ptr", IS_POINTER | HAS_USE_COUNT},
    {"optional", IS_OPTIONAL},
    {"atomic", IS_ATOMIC},
};

/* "vector" of "std::__1::vector<int>". Empty for a class outside the library, or inside another. */
static struct span template_name(const char *name)
{
    const char *end = name + strcspn(name, "<"), *start = end;
    if ((!starts_with(name, "std::") && !starts_with(name, "__gnu_cxx::")) || !*end ||
        end[name_bracketed_length(end)])
        return (struct span){0};
    while (start[-1] != ':')
        start--;
    return (struct span){(const uint8_t *)start, (size_t)(end - start)};
}

static unsigned traits_of(const struct type *type)
{
    const struct span name = template_name(type_strip(type)->name ?: "");
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (span_equal(name, span_of_string(classes[i].name)))
            return classes[i].traits;
    return name.size && memmem(name.data, name.size, "_iter", 5)
               ? IS_ITERATOR
               : rust_traits(type_strip(type)->name ?: "");
}

/* An array has no printer, since its one member shows well enough. */
static bool view_of_array(struct frame_context *context, struct value object, struct view *out)
{
    array_each (member, type_members(object.type)) {
        const struct type *type = type_strip(member->type);
        if (member->kind != MEMBER_FIELD || type->kind != TYPE_ARRAY)
            continue;
        *out = (struct view){
            VIEW_SEQUENCE, ROLE_ELEMENTS, context, .length = type->number,
            .inner = value_part(value_member(context, object, member), type->target, 0)};
        return true;
    }
    *out = (struct view){VIEW_SEQUENCE, .context = context, .inner = {.type = &unknown_type}};
    /* Only an array of no elements may lack that member. */
    return starts_with(strrchr(type_strip(object.type)->name, ',') ?: "", ", 0");
}

bool library_object_of(const struct evaluator *evaluator, struct value value,
                       struct library_object *out)
{
    struct frame_context *context = evaluator->scope.context;
    *out = (struct library_object){evaluator, value, .traits = traits_of(value.type)};
    if (value.error || !type_is_class(value.type) || !out->traits)
        return false;
    if (evaluator->wants_only_type && !(out->traits & IS_ITERATOR))
        return true;
    return span_equal(template_name(type_strip(value.type)->name), span_of_string("array"))
               ? view_of_array(context, value, &out->view)
               : view_of(context, value, &out->view);
}

struct value library_damage(const struct library_object *object)
{
    return failure(object->evaluator, "The object is invalid: %s.",
                   object->view.problem ?: "its members disagree");
}

struct value library_placeholder(const struct library_object *object, size_t argument)
{
    const struct members *arguments = type_arguments(object->value.type);
    return argument < arguments->count && arguments->items[argument].kind == MEMBER_TYPE_ARGUMENT
               ? value_at(arguments->items[argument].type, 0)
               : failure(object->evaluator, "The type of the elements is not known.");
}

const char *library_comparison(const struct library_object *object)
{
    static const char *const standard[] = {"less", "greater", "equal_to"};
    const size_t place = (object->traits & IS_SET ? 1 : 2) + !!(object->traits & IS_HASHED);
    const char *name = type_strip(library_placeholder(object, place).type)->name ?: "";
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (span_equal(template_name(name), span_of_string(standard[i])))
            return name;
    return NULL;
}

static struct value held_pointer(const struct library_object *object)
{
    if (object->evaluator->wants_only_type) {
        const struct value target = library_placeholder(object, 0);
        return address_of(object->evaluator, kind_of(target.type) == TYPE_ARRAY
                                                 ? dereference(object->evaluator, target)
                                                 : target);
    }
    return object->view.role == ROLE_POINTER ? object->view.inner : refuse_call(object->evaluator);
}

static bool holds_value(const struct view *view)
{
    return view->role == ROLE_HOLDER && view->inner.type != &unknown_type;
}

static struct value held_value(const struct library_object *object)
{
    if (object->traits & IS_POINTER)
        return dereference(object->evaluator, held_pointer(object));
    if (object->evaluator->wants_only_type && !(object->traits & IS_ITERATOR))
        return library_placeholder(object, 0);
    if (holds_value(&object->view))
        return object->view.inner;
    return object->traits & IS_OPTIONAL ? failure(object->evaluator, "The optional has no value.")
           : object->traits & IS_ITERATOR
               ? failure(object->evaluator, "The iterator has no element.")
               : refuse_call(object->evaluator);
}

static bool call_on_holder(const struct library_object *object, const char *name,
                           struct values arguments, struct value *out)
{
    const struct evaluator *evaluator = object->evaluator;
    const bool is_pointer = object->traits & IS_POINTER, is_optional = object->traits & IS_OPTIONAL;
    const bool is_subscript = is_pointer && strcmp(name, "operator[]") == 0;
    if (arguments.count != is_subscript)
        return false;
    if (is_subscript)
        *out = element_of(evaluator, held_pointer(object), arguments.items[0]);
    else if (object->traits & IS_ATOMIC)
        *out = strcmp(name, "load") == 0 ? held_value(object) : refuse_call(evaluator);
    else if ((object->traits & HAS_USE_COUNT) && strcmp(name, "use_count") == 0)
        *out = make_word(evaluator, object->view.use_count, true);
    else if ((object->traits & HAS_USE_COUNT) && strcmp(name, "unique") == 0)
        *out = make_truth(evaluator, object->view.use_count == 1);
    else if (strcmp(name, "operator*") == 0 || (is_optional && strcmp(name, "value") == 0))
        *out = held_value(object);
    else if (is_pointer && (strcmp(name, "operator->") == 0 || strcmp(name, "get") == 0))
        *out = held_pointer(object);
    else if (strcmp(name, "operator->") == 0)
        *out = address_of(evaluator, held_value(object));
    else if (is_pointer && strcmp(name, "operator bool") == 0)
        *out = truth_of(evaluator, held_pointer(object));
    else if (is_optional && (strcmp(name, "operator bool") == 0 || strcmp(name, "has_value") == 0))
        *out = make_truth(evaluator, holds_value(&object->view));
    else
        return false;
    return true;
}

struct value library_unreadable(const struct evaluator *evaluator, struct value value)
{
    if (type_resolve(value.type)->flags & TYPE_IS_INCOMPLETE)
        return failure(evaluator, "The debug information only declares the object's class.");
    value = value_fetch(evaluator->scope.context, value);
    return value.error              ? value
           : value_is_known(&value) ? failure(evaluator, "The object's layout is not known.")
                                    : value_not_known(&value);
}

/* A class with one base has that base's methods, unless it declares its own of that name. */
static bool call_inherited(const struct evaluator *evaluator, struct value value, const char *name,
                           struct values arguments, struct value *out)
{
    const struct member *base = NULL;
    size_t count = 0;
    array_each (member, type_members(value.type))
        if (member_is_base(member) && !count++)
            base = member;
    if (count != 1 || !traits_of(base->type) || find_method(value.type, name))
        return false;
    value = value_member(evaluator->scope.context, value, base);
    return call_library_method(evaluator, value, name, arguments, out);
}

bool call_library_method(const struct evaluator *evaluator, struct value value, const char *name,
                         struct values arguments, struct value *out)
{
    struct library_object object;
    if (value.error || !type_is_class(value.type))
        return false;
    if (!traits_of(value.type))
        return call_inherited(evaluator, value, name, arguments, out);
    if (!library_object_of(evaluator, value, &object)) {
        *out = library_unreadable(evaluator, value);
        return true;
    }
    if (object.view.kind != VIEW_INVALID)
        return (object.traits & IS_SIZED ? call_on_container : call_on_holder)(&object, name,
                                                                               arguments, out);
    *out = library_damage(&object);
    return true;
}

static struct value pointer_or_same(const struct evaluator *evaluator, struct value value)
{
    struct value pointer;
    return (traits_of(value.type) & IS_POINTER) &&
                   call_library_method(evaluator, value, "get", (struct values){0}, &pointer)
               ? pointer
               : value;
}

struct value compare_library_objects(const struct evaluator *evaluator, struct value left,
                                     struct value right)
{
    if ((traits_of(left.type) | traits_of(right.type)) & IS_TEXT)
        return compare_texts(evaluator, left, right);
    left = pointer_or_same(evaluator, left);
    right = pointer_or_same(evaluator, right);
    if (left.error || right.error)
        return left.error ? left : right;
    return type_is_class(left.type) || type_is_class(right.type)
               ? refuse_call(evaluator)
               : apply_binary(evaluator, OP_EQUAL, left, right);
}

bool has_library_equality(const struct type *type)
{
    return type_is_class(type) && (traits_of(type) & (IS_TEXT | IS_POINTER));
}
