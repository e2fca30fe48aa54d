/* Containers that keep their elements in the order given. */
#include <inttypes.h>

#include "cmd/engine/view/gnu/gnu.h"

static void open_bit_vector(struct view *view, struct value object, struct value words)
{
    const struct type *word = view_target(view, words);
    const uint64_t start = view_number(view, words), bits = 8 * type_size(word);
    const uint64_t finish = view_number_at(view, object, "_M_impl._M_finish._M_p"),
                   extra = view_number_at(view, object, "_M_impl._M_finish._M_offset"),
                   storage_end = view_number_at(view, object, "_M_impl._M_end_of_storage");
    const uint64_t length = view_distance(view, word, start, finish) * bits + extra,
                   capacity = view_distance(view, word, start, storage_end) * bits;
    view_check(view, extra < bits && length <= capacity, "its length exceeds its capacity");
    view_heading_capacity(
        view, arena_format(view->context->arena, "%s<bool>", gnu_class_name(view, object.type)),
        length, capacity);
    view_bits(view, start, length);
}

void gnu_vector(struct view *view, struct value object)
{
    const struct value start = view_member(view, object, "_M_impl._M_start");
    struct value words;
    if (view_find(view, start, "_M_p", &words)) {
        open_bit_vector(view, object, words);
        return;
    }
    const struct type *element = view_target(view, start);
    view_vector(view, gnu_class_name(view, object.type), element, view_number(view, start),
                view_number_at(view, object, "_M_impl._M_finish"),
                view_number_at(view, object, "_M_impl._M_end_of_storage"));
}

/* libc++'s is outside its inline namespace, and so has this name too. */
void gnu_initializer_list(struct view *view, struct value object)
{
    struct value data;
    const bool is_llvm = view_find(view, object, "__begin_", &data);
    data = is_llvm ? data : view_member(view, object, "_M_array");
    const uint64_t length = view_number_at(view, object, is_llvm ? "__size_" : "_M_len");
    view_heading(view, "std::initializer_list of length %" PRIu64, length);
    view_array(view, view_target(view, data), view_number(view, data), length);
}

void gnu_span(struct view *view, struct value object)
{
    const struct value data = view_member(view, object, "_M_ptr");
    struct value extent;
    const uint64_t length = view_find(view, object, "_M_extent._M_extent_value", &extent)
                                ? view_number(view, extent)
                                : view_value_argument(view, object.type, 1);
    view_heading(view, "std::span of length %" PRIu64, length);
    view_array(view, view_target(view, data), view_number(view, data), length);
}

/* Where one end of a deque is. */
struct deque_end {
    uint64_t slot; /* of its block, in the array of blocks */
    uint64_t index, block_length;
};

static struct deque_end deque_end(struct view *view, struct value iterator,
                                  const struct type *element)
{
    const uint64_t slot = view_number_at(view, iterator, "_M_node"),
                   first = view_number_at(view, iterator, "_M_first");
    view_check(view, view_word(view, slot) == first, "an end is not in its block");
    const struct deque_end end = {
        slot, view_distance(view, element, first, view_number_at(view, iterator, "_M_cur")),
        view_distance(view, element, first, view_number_at(view, iterator, "_M_last"))};
    view_check(view, end.index < end.block_length, "an end is not in its block");
    return end;
}

void gnu_deque(struct view *view, struct value object)
{
    const struct value cursor = view_member(view, object, "_M_impl._M_start._M_cur");
    const struct type *element = view_target(view, cursor);
    const struct deque_end start = deque_end(view, view_member(view, object, "_M_impl._M_start"),
                                             element),
                           finish = deque_end(view, view_member(view, object, "_M_impl._M_finish"),
                                              element);
    if (view_failed(view))
        return;
    const uint64_t end =
        view_distance(view, cursor.type, start.slot, finish.slot) * start.block_length +
        finish.index;
    view_check(view, start.block_length == finish.block_length, "its blocks differ in size");
    view_check(view, start.index <= end, "its pointers are out of order");
    view->length = end - start.index;
    view_heading_count(view, gnu_class_name(view, object.type), view->length);
    view_blocks(view, (struct block_shape){element, start.slot, start.block_length, start.index});
}

static struct list_shape list_shape(struct view *view, struct value object, const char *first_path,
                                    const char *node_name)
{
    const struct value first = view_member(view, object, first_path);
    const struct type *links = view_target(view, first),
                      *element = view_type_argument(view, object.type, 0);
    struct value impl = object; /* an slist has its allocator as a base */
    view_find(view, object, "_M_impl", &impl);
    return (struct list_shape){element, gnu_payload(view, impl.type, node_name, links, element),
                               view_offset(view, links, "_M_next"),
                               .first = view_number(view, first)};
}

static void open_list(struct view *view, const struct type *type, struct list_shape shape)
{
    view_heading(view, "%s%s", shape.first == shape.end ? "empty " : "",
                 gnu_class_name(view, type));
    view_list(view, VIEW_NUMBERED, shape);
}

void gnu_list(struct view *view, struct value object)
{
    struct list_shape shape = list_shape(view, object, "_M_impl._M_node._M_next", "::_List_node<");
    const struct value header = view_member(view, object, "_M_impl._M_node");
    struct value size;
    view_expect(view, header.in_memory);
    shape.has_previous = true;
    shape.previous = view_offset(view, header.type, "_M_prev");
    shape.end = header.address;
    if (view_find(view, header, "_M_size", &size)) /* the old ABI has none */
        view->length = view_number(view, size);
    open_list(view, object.type, shape);
}

void gnu_forward_list(struct view *view, struct value object)
{
    open_list(view, object.type,
              list_shape(view, object, "_M_impl._M_head._M_next", "::_Fwd_list_node<"));
}

void gnu_slist(struct view *view, struct value object)
{
    open_list(view, object.type, list_shape(view, object, "_M_head._M_next", "::_Slist_node<"));
}

void gnu_bitset(struct view *view, struct value object)
{
    struct value words;
    view->heading = gnu_class_name(view, object.type);
    if (view_find(view, object, "_M_w", &words))
        view_set_bits(view, words);
    else
        view_expect(view, strstr(object.type->name, "<0"));
}

/* It is its container's view, under a longer heading. */
void gnu_adaptor(struct view *view, struct value object)
{
    struct value container = view_member(view, object, "c");
    printer_function *open = gnu_printer(type_strip(container.type)->name ?: "");
    if (!view_expect(view, open == gnu_vector || open == gnu_deque || open == gnu_list))
        return;
    container.type = type_resolve(container.type);
    open(view, container);
    view_heading(view, "%s wrapping: %s", gnu_class_name(view, object.type), view->heading ?: "");
}
