#include "cmd/engine/why/path.h"

#include <inttypes.h>

/* The classes of standard libraries whose own members the source does not write. */
struct wrapper {
    const char *class_name; /* without namespaces or arguments */
    const char *members;    /* that hold what it stands for, each between spaces */
    enum path_kind kind;
};

static const struct wrapper wrappers[] = {
    {"unique_ptr", " _M_head_impl __value_ __ptr_ ", PATH_PLAIN},
    {"shared_ptr", " _M_ptr __ptr_ ", PATH_PLAIN},
    {"reference_wrapper", " _M_data __f_ ", PATH_PLAIN},
    {"__normal_iterator", " _M_current ", PATH_PLAIN},
    {"__wrap_iter", " __i_ ", PATH_PLAIN},
    {"atomic", " _M_p _M_i __a_value ", PATH_PLAIN},
    {"array", " _M_elems __elems_ ", PATH_PLAIN},
    {"vector", " _M_start __begin_ ", PATH_DATA},
    {"basic_string", " _M_p ", PATH_DATA},
    {"basic_string_view", " _M_str __data_ ", PATH_DATA},
    {"span", " _M_ptr __data_ ", PATH_DATA},
    {"NonNull", " pointer ", PATH_PLAIN},
};

struct descent {
    struct path path;
    struct selection rest;
    bool follows_pointer; /* the text names a pointer to the object, not the object */
    const struct wrapper *wrapper;
    const char *last_member; /* inside that */
    unsigned depth;
};

bool path_is_reference(const struct path *path)
{
    return type_strip(path->type)->kind == TYPE_REFERENCE;
}

static bool is_of_library(const struct type *type)
{
    const struct span name = span_of_string(type->name ?: "");
    return span_starts_with(name, "std::") || span_starts_with(name, "__gnu_cxx::") ||
           span_starts_with(name, "core::");
}

static const struct wrapper *wrapper_of(const struct type *type)
{
    if (!is_of_library(type))
        return NULL;
    const char *end = strchrnul(type->name, '<');
    const char *start = (const char *)memrchr(type->name, ':', (size_t)(end - type->name)) + 1;
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (span_equal(span_of_string(wrappers[i].class_name),
                       (struct span){(const uint8_t *)start, (size_t)(end - start)}))
            return &wrappers[i];
    return NULL;
}

static void append_step(struct descent *descent, const char *opening, const char *name,
                        const char *closing)
{
    const char *text = descent->path.text;
    const bool needs_brackets = text[0] == '*';
    descent->path.text =
        arena_format(descent->rest.arena, "%s%s%s%s%s%s", needs_brackets ? "(" : "", text,
                     needs_brackets ? ")" : "", opening, name, closing);
    descent->path.has_steps = true;
    descent->follows_pointer = false;
}

static void settle_pointer(struct descent *descent)
{
    if (descent->follows_pointer)
        descent->path.text = arena_format(descent->rest.arena, "*%s", descent->path.text);
    descent->follows_pointer = false;
}

/* What a wrapper holds is named as the program's own again. */
static bool leave_wrapper(struct descent *descent)
{
    const struct wrapper *wrapper = descent->wrapper;
    if (!wrapper)
        return true;
    descent->wrapper = NULL;
    descent->path.kind = wrapper->kind;
    return strstr(wrapper->members,
                  arena_format(descent->rest.arena, " %s ", descent->last_member));
}

static struct subscript *subscript_of_stride(struct selection *rest, uint64_t stride)
{
    for (size_t i = 0; i < rest->subscript_count; i++)
        if ((uint64_t)rest->subscripts[i].stride == stride)
            return &rest->subscripts[i];
    return NULL;
}

/* `length` is 0 if it is not known. */
static bool take_element(struct descent *descent, const struct type *element, uint64_t length)
{
    struct selection *rest = &descent->rest;
    const uint64_t size = type_size(element);
    if (!size || rest->offset < 0)
        return false;
    const uint64_t constant = (uint64_t)rest->offset / size;
    struct subscript *subscript = subscript_of_stride(rest, size);
    if (subscript ? constant : length && constant >= length)
        return false;
    const char *index =
        !subscript ? arena_format(rest->arena, "%" PRIu64, constant) : subscript->name;
    if (subscript && !index && subscript->has_value) {
        index = arena_format(rest->arena, "%" PRId64, subscript->value);
        descent->path.has_run_data = true;
    }
    if (!index)
        return false;
    append_step(descent, "[", index, "]");
    if (subscript)
        *subscript = rest->subscripts[--rest->subscript_count];
    rest->offset = (int64_t)((uint64_t)rest->offset % size);
    descent->path.type = element;
    descent->path.kind = PATH_PLAIN;
    return true;
}

static size_t descend(struct descent descent, struct path *out);

static size_t enter_member(struct descent descent, const struct type *owner,
                           const struct member *member, struct path *out)
{
    const bool is_hidden = member->kind == MEMBER_BASE || !member->name;
    descent.rest.offset -= member->number / 8;
    descent.path.type = member->type;
    if (member_is_table_pointer(member)) {
        *out = descent.path;
        out->kind = PATH_TABLE;
        return !descent.rest.offset && !descent.rest.subscript_count &&
               descent.rest.wanted == WANT_POINTER;
    }
    if (!is_hidden && descent.wrapper)
        descent.last_member = member->name;
    else if (!is_hidden && is_of_library(owner) && member->name[0] == '_')
        return 0;
    else if (!is_hidden)
        append_step(&descent, descent.follows_pointer && !descent.rest.is_rust ? "->" : ".",
                    member->name, "");
    return descend(descent, out);
}

static size_t enter_members(struct descent descent, const struct type *type, struct path *out)
{
    if (!descent.wrapper && (descent.wrapper = wrapper_of(type))) {
        settle_pointer(&descent);
        descent.last_member = "";
    }
    size_t count = 0;
    array_each (member, type_members(type)) {
        const uint64_t inside = (uint64_t)descent.rest.offset - (uint64_t)(member->number / 8);
        if ((member->kind != MEMBER_FIELD && member->kind != MEMBER_BASE) || member->bit_size ||
            inside > INT32_MAX)
            continue;
        /* The size of a class that is only declared could cost a search. */
        const struct type *own = type_strip(member->type);
        const bool is_last = member + 1 == type_members(type)->items + type_members(type)->count;
        if (type->kind == TYPE_STRUCTURE && (own->flags & TYPE_IS_INCOMPLETE) && !is_last &&
            member[1].kind == MEMBER_FIELD && member[1].number / 8 <= descent.rest.offset)
            continue;
        if (inside < type_size(own) || (own->kind == TYPE_ARRAY && !own->number && is_last))
            count += enter_member(descent, type, member, out);
    }
    return count;
}

static bool is_wanted(const struct type *type, const struct selection *rest)
{
    if (rest->wanted == WANT_POINTER)
        return (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE) && rest->size == 8;
    return rest->wanted == WANT_INTEGER && type->size >= MIN(rest->size, 4) &&
           (type->kind == TYPE_INTEGER || type->kind == TYPE_CHARACTER ||
            type->kind == TYPE_ENUMERATION || type->kind == TYPE_BOOLEAN);
}

/* The number of parts that would do, as in a union. `out` is one of them. */
static size_t descend(struct descent descent, struct path *out)
{
    const struct type *type = type_resolve(descent.path.type);
    struct selection *rest = &descent.rest;
    if (++descent.depth > MAX_TYPE_DEPTH || (*rest->budget -= 16) <= 0)
        return 0;
    if (descent.wrapper && !type_kind_is_aggregate(type->kind) && !leave_wrapper(&descent))
        return 0;
    if (type->kind == TYPE_STRUCTURE || type->kind == TYPE_UNION)
        return enter_members(descent, type, out);
    settle_pointer(&descent);
    if (type->kind == TYPE_ARRAY) {
        const uint64_t size = type_size(type->target);
        if (!leave_wrapper(&descent))
            return 0;
        if (rest->wanted != WANT_ARRAY || !subscript_of_stride(rest, size))
            return take_element(&descent, type->target, type->number) ? descend(descent, out) : 0;
        if ((uint64_t)rest->offset >= size)
            return 0;
    } else if (rest->offset || rest->subscript_count || !is_wanted(type, rest)) {
        return 0;
    }
    *out = descent.path;
    return 1;
}

/* Puts the subscripts' values in their place. */
static bool make_constant(struct descent *descent)
{
    struct selection *rest = &descent->rest;
    if (!rest->subscript_count || rest->wanted == WANT_ARRAY)
        return false;
    for (const struct subscript *at = rest->subscripts; rest->subscript_count; at++) {
        if (!at->has_value)
            return false;
        rest->offset =
            (int64_t)((uint64_t)rest->offset + (uint64_t)at->stride * (uint64_t)at->value);
        rest->subscript_count--;
    }
    descent->path.has_run_data = true;
    return true;
}

bool path_into_object(const struct path *object, struct selection selection, struct path *out)
{
    struct descent descent = {*object, .rest = selection};
    return descend(descent, out) == 1 || (make_constant(&descent) && descend(descent, out) == 1);
}

/* An offset beyond a structure more often comes of a cast than of a constant subscript. */
static bool follow(struct descent descent, bool is_indexed, struct path *out)
{
    const struct type *pointer = type_strip(descent.path.type), *target = pointer->target;
    const uint64_t size = type_size(target);
    const bool is_element =
        descent.path.kind == PATH_DATA || subscript_of_stride(&descent.rest, size) ||
        ((uint64_t)descent.rest.offset >= size && (is_indexed || !type_is_aggregate(target)));
    descent.path.type = target;
    descent.path.has_steps = true;
    descent.follows_pointer = pointer->kind == TYPE_POINTER;
    if (is_element && pointer->kind == TYPE_POINTER && !take_element(&descent, target, 0))
        return false;
    return descend(descent, out) == 1;
}

bool path_through_pointer(const struct path *pointer, struct selection selection, struct path *out)
{
    struct descent descent = {*pointer, .rest = selection};
    return (pointer->kind == PATH_PLAIN || pointer->kind == PATH_DATA) &&
           (follow(descent, false, out) || (make_constant(&descent) && follow(descent, true, out)));
}
