/* Strings, string streams and paths. */
#include <inttypes.h>

#include "cmd/engine/view/gnu/gnu.h"

static const char too_long[] = "its length exceeds its capacity";

/* A short string lies in the object itself. Optimized code may have lost the capacity. */
static void check_capacity(struct view *view, struct value object, uint64_t data, uint64_t length,
                           const struct type *unit)
{
    const struct value local = view_member(view, object, "_M_local_buf");
    __int128 capacity;
    if (view_failed(view) || !local.in_memory)
        return;
    if (data == local.address)
        view_check(view, length < type_size(local.type) / (type_size(unit) ?: 1), too_long);
    else if (value_number(view->context, view_member(view, object, "_M_allocated_capacity"),
                          &capacity))
        view_check(view, length <= capacity, too_long);
}

/* In the old ABI, three words come before the text: length, capacity and a count of references
 * (_Rep_base in bits/cow_string.h). Most programs have no DWARF for them, and they are frozen. */
static uint64_t counted_length(struct view *view, uint64_t data)
{
    const uint64_t word = view_word_size(view), length = view_word(view, data - 3 * word);
    view_check(view, length <= view_word(view, data - 2 * word), too_long);
    return length;
}

void gnu_string(struct view *view, struct value object)
{
    const struct value pointer = view_member(view, object, "_M_dataplus._M_p");
    const struct type *unit = view_target(view, pointer);
    const uint64_t data = view_number(view, pointer);
    view_check(view, data, "its pointer is null");
    if (!strstr(gnu_class_name(view, object.type), "__cxx11")) {
        view_string(view, unit, data, counted_length(view, data));
        return;
    }
    const uint64_t length = view_number_at(view, object, "_M_string_length");
    check_capacity(view, object, data, length, unit);
    view_string(view, unit, data, length);
}

void gnu_string_view(struct view *view, struct value object)
{
    const struct value data = view_member(view, object, "_M_str");
    view_string(view, view_target(view, data), view_number(view, data),
                view_number_at(view, object, "_M_len"));
}

/* What str() gives: up to the furthest place that was written or can be read (C++20,
 * [stringbuf.members]). A buffer that cannot be written has that in its string. */
void gnu_string_buffer(struct view *view, struct value object)
{
    view_expect(view, !gnu_predates_gcc_13(view->context->program));
    const struct value start = view_member(view, object, "_M_out_beg");
    const uint64_t written = view_number_at(view, object, "_M_out_cur");
    if (!written) {
        struct value string = view_member(view, object, "_M_string");
        string.type = type_resolve(string.type);
        if (view_expect(view, string.type->name))
            gnu_string(view, string);
        return;
    }
    const struct type *unit = view_target(view, start);
    const uint64_t data = view_number(view, start),
                   end = MAX(written, view_number_at(view, object, "_M_in_end"));
    view_check(view, end <= view_number_at(view, object, "_M_out_end"), too_long);
    view_string(view, unit, data, view_distance(view, unit, data, end));
}

/* One that was redirected to another buffer is shown by its members. */
void gnu_string_stream(struct view *view, struct value object)
{
    const struct value buffer = view_member(view, object, "_M_stringbuf");
    if (view_expect(view, !gnu_predates_gcc_13(view->context->program) && buffer.in_memory) &&
        view_expect(view, view_number_at(view, object, "_M_streambuf") == buffer.address))
        gnu_string_buffer(view, buffer);
}

/* path::_Type, which is kept in the low bits of the pointer to the components. */
enum { PATH_SEVERAL, PATH_ROOT_NAME, PATH_ROOT_DIRECTORY, PATH_FILE_NAME, PATH_KIND_MASK = 3 };

static uint64_t tagged_components(struct view *view, struct value path)
{
    return view_number(
        view, gnu_first_in_tuple(view, view_member(view, path, "_M_cmpts._M_impl._M_t._M_t")));
}

static const char *root_label(uint64_t tagged)
{
    const uint64_t kind = tagged & PATH_KIND_MASK;
    return kind == PATH_ROOT_NAME        ? "[root-name]"
           : kind == PATH_ROOT_DIRECTORY ? "[root-directory]"
                                         : NULL;
}

/* A component is a path and its position. */
static bool next_component(struct view *view, struct view_child *out)
{
    const struct value *first = view->state;
    const struct value component = value_at(
        first->type, first->address + view->at * (type_size(first->type) + view_word_size(view)));
    const uint64_t kind = tagged_components(view, component);
    if (!view_check(view, kind != PATH_SEVERAL && kind <= PATH_KIND_MASK,
                    "a component is of no known kind"))
        return false;
    out->label = root_label(kind) ?: arena_format(view->context->arena, "[%" PRIu64 "]", view->at);
    out->value = view_member(view, component, "_M_pathname");
    return true;
}

/* Only the library has DWARF for the list: an int each for size and capacity, then the components
 * (path::_List::_Impl in src/c++17/fs_path.cc). */
static void list_components(struct view *view, const struct type *path, uint64_t list)
{
    const struct value first = value_at(path, list + 2 * sizeof(uint32_t));
    view->length = (uint32_t)view_word(view, list);
    view_check(view, view->length <= (uint32_t)view_word(view, list + sizeof(uint32_t)), too_long);
    view->state = arena_copy(view->context->arena, &first, sizeof first);
    view->is_indexed = true;
    view->next = next_component;
}

void gnu_path(struct view *view, struct value object)
{
    /* clang may only declare the class of the list. */
    struct value list;
    const uint64_t tagged =
        view_find(view, object, "_M_cmpts._M_impl", &list) ? tagged_components(view, object) : 0;
    view->kind = VIEW_FIELDS;
    view->heading = "filesystem::path ";
    view->inner = view_member(view, object, "_M_pathname");
    view->shows_inner = true;
    if (root_label(tagged))
        view->trailer = arena_format(view->context->arena, " %s", root_label(tagged));
    else if (tagged && (tagged & PATH_KIND_MASK) == PATH_SEVERAL)
        list_components(view, object.type, tagged);
}

/* The technical specification's path has a vector of components, and its kind in a member. */
static bool next_listed_component(struct view *view, struct view_child *out)
{
    const struct value *first = view->state;
    const struct value component =
        value_at(first->type, first->address + view->at * type_size(first->type));
    out->label = root_label(view_number_at(view, component, "_M_type"))
                     ?: arena_format(view->context->arena, "[%" PRIu64 "]", view->at);
    out->value = view_member(view, component, "_M_pathname");
    return true;
}

void gnu_experimental_path(struct view *view, struct value object)
{
    const struct value start = view_member(view, object, "_M_cmpts._M_impl._M_start"),
                       first = value_at(view_target(view, start), view_number(view, start));
    const char *root = root_label(view_number_at(view, object, "_M_type"));
    view->kind = VIEW_FIELDS;
    view->heading = "experimental::filesystem::path ";
    view->inner = view_member(view, object, "_M_pathname");
    view->shows_inner = true;
    view->trailer = root ? arena_format(view->context->arena, " %s", root) : NULL;
    view->length = view_distance(view, first.type, first.address,
                                 view_number_at(view, object, "_M_cmpts._M_impl._M_finish"));
    view->state = arena_copy(view->context->arena, &first, sizeof first);
    view->is_indexed = true;
    view->next = next_listed_component;
}
