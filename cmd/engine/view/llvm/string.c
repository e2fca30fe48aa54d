/* Strings. A short one lies in the object, over the members of a long one. */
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
    view_string(view, unit, header.is_long ? view_number(view, data) : llvm_address(view, inside),
                length);
}

void llvm_string_view(struct view *view, struct value object)
{
    const struct value data = llvm_renamed(view, object, "__data_", "__data");
    view_string(view, view_target(view, data), view_number(view, data),
                view_number(view, llvm_renamed(view, object, "__size_", "__size")));
}
