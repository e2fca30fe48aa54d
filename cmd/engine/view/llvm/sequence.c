/* Containers that keep their elements in the order given. */
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/engine/view/llvm/llvm.h"

static void bit_vector(struct view *view, struct value object)
{
    const struct value words = view_member(view, object, "__begin_");
    const uint64_t length = view_number_at(view, object, "__size_");
    const uint64_t count = view_number(view, llvm_member(view, object, "__cap_", "__cap_alloc_"));
    uint64_t capacity;
    const bool overflows =
        __builtin_mul_overflow(count, 8 * type_size(view_target(view, words)), &capacity);
    view_check(view, !overflows && length <= capacity, "its length exceeds its capacity");
    view_heading_capacity(view, "std::vector<bool>", length, capacity);
    view_bits(view, view_number(view, words), length);
}

static void sized_vector(struct view *view, struct value start, uint64_t length, uint64_t capacity)
{
    const uint64_t address = view_number(view, start);
    view_check(view, length <= capacity, "its length exceeds its capacity");
    view_check(view, address || !capacity, "it has a capacity but no storage");
    view_heading_capacity(view, "std::vector", length, capacity);
    view_array(view, view_target(view, start), address, length);
}

void llvm_vector(struct view *view, struct value object)
{
    if (type_strip(view_type_argument(view, object.type, 0))->kind == TYPE_BOOLEAN) {
        bit_vector(view, object);
        return;
    }
    /* Since libc++ 23 the members lie in a __vector_layout, which has pointers or sizes. */
    const bool has_layout = view_find(view, object, "__layout_", &object);
    const struct value start = view_member(view, object, "__begin_");
    struct value size;
    if (has_layout && view_find(view, object, "__size_", &size)) {
        sized_vector(view, start, view_number(view, size),
                     view_number_at(view, object, "__capacity_"));
        return;
    }
    view_vector(view, "std::vector", view_target(view, start), view_number(view, start),
                view_number_at(view, object, "__end_"),
                view_number(view, llvm_member(view, object, has_layout ? "__capacity_" : "__cap_",
                                              "__end_cap_")));
}

void llvm_span(struct view *view, struct value object)
{
    const struct value data = llvm_renamed(view, object, "__data_", "__data");
    struct value size;
    const bool is_dynamic =
        view_find(view, object, "__size_", &size) || view_find(view, object, "__size", &size);
    const uint64_t length =
        is_dynamic ? view_number(view, size) : view_value_argument(view, object.type, 1);
    view_heading(view, "std::span of length %" PRIu64, length);
    view_array(view, view_target(view, data), view_number(view, data), length);
}

/* The last template argument of a deque's iterator, whose class may be only declared. It is 0 in
 * the unstable ABI. */
static uint64_t stated_block_length(const struct type *deque)
{
    array_each (member, type_declarations(deque))
        if (member->kind == MEMBER_TYPEDEF && strcmp(member->name ?: "", "iterator") == 0) {
            const char *comma = strrchr(type_strip(member->type)->name ?: "", ',');
            return comma ? strtoull(comma + 1, NULL, 10) : 0;
        }
    return 0;
}

/* __deque_block_size in <deque>, which _LIBCPP_ABI_USE_SMALL_DEQUE_BLOCK_SIZE makes smaller. Unless
 * it is stated, the elements must be too many for small blocks, or lie where the two agree. */
static uint64_t block_length(struct view *view, const struct type *deque, uint64_t size,
                             uint64_t blocks, unsigned __int128 places_used)
{
    const uint64_t stated = stated_block_length(deque);
    if (stated)
        return stated;
    const uint64_t small = size && size < 128 ? 512 / size : 4;
    view_expect(view, !view->length || places_used <= small ||
                          places_used > (unsigned __int128)blocks * small);
    return size && size < 256 ? 4096 / size : 16;
}

void llvm_deque(struct view *view, struct value object)
{
    const struct value map = view_member(view, object, "__map_"),
                       first = view_member(view, map, "__begin_");
    const struct type *element = view_type_argument(view, object.type, 0);
    struct block_shape shape = {element, view_number(view, first),
                                .skipped = view_number_at(view, object, "__start_")};
    struct value size;
    const uint64_t blocks = view_find(view, map, "__size_", &size)
                                ? view_number(view, size)
                                : view_distance(view, view_target(view, first), shape.blocks,
                                                view_number_at(view, map, "__end_"));
    view->length = view_number(view, llvm_member(view, object, "__size_", "__size_"));
    shape.block_length = block_length(view, object.type, type_size(element), blocks,
                                      (unsigned __int128)shape.skipped + view->length);
    const unsigned __int128 places = (unsigned __int128)blocks * shape.block_length;
    view_expect(view, type_size(element));
    view_check(view, shape.skipped <= places && view->length <= places - shape.skipped,
               "its length exceeds its capacity");
    view_heading_count(view, "std::deque", view->length);
    view_blocks(view, shape);
}

void llvm_list(struct view *view, struct value object)
{
    const struct value end = view_member(view, object, "__end_");
    struct list_shape shape = {&unknown_type,
                               .next = view_offset(view, end.type, "__next_"),
                               .previous = view_offset(view, end.type, "__prev_"),
                               .has_previous = true,
                               .first = view_number_at(view, end, "__next_"),
                               .end = llvm_address(view, end)};
    view->length = view_number(view, llvm_member(view, object, "__size_", "__size_alloc_"));
    view_check(view, view->length != UINT64_MAX, "its length is impossible");
    /* A program that adds no element may not describe the nodes. */
    if (shape.first != shape.end && llvm_check_node(view, shape.first)) {
        const struct value payload =
            llvm_payload(view, llvm_node_type(view, object, "__size_alloc_"));
        shape.element = payload.type;
        shape.payload = payload.address;
    }
    view->heading = view->length ? "std::list" : "empty std::list";
    view_list(view, VIEW_NUMBERED, shape);
}

void llvm_forward_list(struct view *view, struct value object)
{
    const struct value head = llvm_member(view, object, "__before_begin_", "__before_begin_"),
                       first = view_member(view, head, "__next_");
    struct list_shape shape = {&unknown_type, .next = view_offset(view, head.type, "__next_"),
                               .first = view_number(view, first)};
    if (shape.first && llvm_check_node(view, shape.first)) {
        const struct value payload = llvm_payload(view, view_target(view, first));
        shape.element = payload.type;
        shape.payload = payload.address;
    }
    view->heading = shape.first ? "std::forward_list" : "empty std::forward_list";
    view_list(view, VIEW_NUMBERED, shape);
}

void llvm_bitset(struct view *view, struct value object)
{
    view->heading = "std::bitset";
    if (view_value_argument(view, object.type, 0))
        view_set_bits(view, view_member(view, object, "__first_"));
}

void llvm_adaptor(struct view *view, struct value object)
{
    struct value container = view_member(view, object, "c");
    printer_function *open = llvm_printer(type_strip(container.type)->name ?: "");
    if (!view_expect(view, open == llvm_vector || open == llvm_deque || open == llvm_list))
        return;
    container.type = type_resolve(container.type);
    open(view, container);
    view_heading(view, "%s wrapping: %s", llvm_class_name(view, object.type), view->heading ?: "");
}
