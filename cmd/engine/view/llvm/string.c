/* Strings and paths. A short string lies in the object, over the members of a long one. */
#include <inttypes.h>

#include "cmd/engine/view/llvm/llvm.h"

struct string_header {
    bool is_long;
    uint64_t short_length, capacity;
};

/* The flag is the lowest bit of the object, or in the alternate layout the highest. Up to libc++ 14
 * it is no member of its own. */
static struct string_header read_header(struct view *view, struct value storage)
{
    const bool is_alternate = view_offset(view, storage.type, "__l.__data_") == 0;
    const struct value stored = view_member(view, storage, "__l.__cap_");
    const uint64_t size = view_number_at(view, storage, "__s.__size_"),
                   capacity = view_number(view, stored);
    struct value flag;
    if (view_find(view, storage, "__s.__is_long_", &flag))
        return (struct string_header){view_number(view, flag), size,
                                      is_alternate ? capacity : 2 * capacity};
    if (is_alternate)
        return (struct string_header){
            size & 0x80, size, capacity & (type_size(stored.type) == 4 ? INT32_MAX : INT64_MAX)};
    return (struct string_header){size & 1, size / 2, capacity - 1};
}

/* A short string that the optimizer keeps in registers or as constants. clang can describe the
 * pieces wrongly, so the terminator must be in its place. */
static void scattered_string(struct view *view, struct value inside, const struct type *unit,
                             uint64_t length)
{
    if (view_failed(view))
        return;
    view->kind = VIEW_VALUE;
    view->inner = value_part(inside, type_array_of(view->context->program, unit, length + 1), 0);
    view_expect(view, value_is_known(&view->inner) &&
                          !view_number(view, value_part(inside, unit, length * type_size(unit))));
}

void llvm_string(struct view *view, struct value object)
{
    const struct value storage = llvm_member(view, object, "__rep_", "__r_"),
                       data = view_member(view, storage, "__l.__data_"),
                       inside = view_member(view, storage, "__s.__data_");
    const struct type *unit = view_target(view, data);
    const struct string_header header = read_header(view, storage);
    const uint64_t length =
        header.is_long ? view_number_at(view, storage, "__l.__size_") : header.short_length;
    view_check(
        view, header.is_long ? length <= header.capacity : length < type_strip(inside.type)->number,
        "its length exceeds its capacity");
    if (header.is_long || inside.in_memory)
        view_string(view, unit, header.is_long ? view_number(view, data) : inside.address, length);
    else
        scattered_string(view, inside, unit, length);
}

void llvm_string_view(struct view *view, struct value object)
{
    const struct value data = llvm_renamed(view, object, "__data_", "__data");
    view_string(view, view_target(view, data), view_number(view, data),
                view_number(view, llvm_renamed(view, object, "__size_", "__size")));
}

struct path_walk {
    struct value first; /* character */
    uint64_t length, at;
};

static bool is_slash(struct view *view, const struct path_walk *walk, uint64_t at)
{
    return view_number(view, value_at(walk->first.type, walk->first.address + at)) == '/';
}

/* Where the slashes, or the other characters, that start at an index end. */
static uint64_t run_end(struct view *view, const struct path_walk *walk, uint64_t at, bool slashes)
{
    while (at < walk->length && !view_failed(view) && is_slash(view, walk, at) == slashes)
        at++;
    return at;
}

/* A slash at the end is followed by an empty component. */
static bool next_component(struct view *view, struct view_child *out)
{
    struct path_walk *walk = view->state;
    if (walk->at == walk->length)
        return false;
    const bool is_root = !view->at && is_slash(view, walk, 0);
    const uint64_t start = is_root ? 0 : run_end(view, walk, walk->at, true);
    walk->at = is_root ? 1 : run_end(view, walk, start, false);
    out->label = is_root ? "[root-directory]"
                         : arena_format(view->context->arena, "[%" PRIu64 "]", view->at);
    /* An array of no characters would be shown as an address. */
    const uint64_t length = walk->at - start ?: 1;
    out->value = value_at(type_array_of(view->context->program, walk->first.type, length),
                          walk->first.address + start);
    return true;
}

/* libc++ keeps only the text, so the components are found in it. */
void llvm_path(struct view *view, struct value object)
{
    const struct value text = view_member(view, object, "__pn_");
    llvm_string(view, text);
    const struct path_walk walk = {view->inner, .length = view->length};
    if (!view_expect(view, view->kind == VIEW_STRING && type_size(walk.first.type) == 1))
        return;
    view->kind = VIEW_FIELDS;
    view->heading = "filesystem::path ";
    view->inner = text;
    view->shows_inner = true;
    view->length = UINT64_MAX;
    if (walk.length && run_end(view, &walk, 0, true) == walk.length) {
        view->trailer = " [root-directory]";
    } else if (run_end(view, &walk, 0, false) < walk.length) {
        view->state = arena_copy(view->context->arena, &walk, sizeof walk);
        view->next = next_component;
    }
}
