/* Views of what lies side by side, or in the object itself. */
#include <inttypes.h>

#include "cmd/engine/view/printer.h"

void view_heading_count(struct view *view, const char *name, uint64_t count)
{
    view_heading(view, "%s with %" PRIu64 " element%s", name, count, count == 1 ? "" : "s");
}

void view_heading_capacity(struct view *view, const char *name, uint64_t length, uint64_t capacity)
{
    view_heading(view, "%s of length %" PRIu64 ", capacity %" PRIu64, name, length, capacity);
    view->capacity = capacity;
    view->has_capacity = true;
}

uint64_t view_distance(struct view *view, const struct type *element, uint64_t from, uint64_t to)
{
    const uint64_t size = type_size(element);
    if (!view_expect(view, size) ||
        !view_check(view, from <= to, "its pointers are out of order") ||
        !view_check(view, (to - from) % size == 0, "it ends inside an element"))
        return 0;
    return (to - from) / size;
}

bool view_check_memory(struct view *view, const struct type *element, uint64_t address,
                       uint64_t count)
{
    uint64_t size, end;
    uint8_t byte;
    const bool overflows = __builtin_mul_overflow(count, type_size(element), &size) ||
                           __builtin_add_overflow(address, size, &end);
    if (view_check(view, !overflows, "its length is impossible") && size &&
        !(context_read(view->context, address, &byte, 1) &&
          context_read(view->context, address + size - 1, &byte, 1)))
        view->problem = value_unreadable(view->context).error->message;
    return !view_failed(view);
}

void view_string(struct view *view, const struct type *unit, uint64_t address, uint64_t length)
{
    const uint64_t size = type_size(unit);
    view_expect(view, !type_is_aggregate(unit) && (size == 1 || size == 2 || size == 4));
    view_check_memory(view, unit, address, length);
    view->kind = VIEW_STRING;
    view->inner = value_at(unit, address);
    view->length = length;
}

static void set_indexed(struct view *view, enum view_kind kind, uint64_t length,
                        bool (*next)(struct view *view, struct view_child *out))
{
    view->kind = kind;
    view->length = length;
    view->is_indexed = true;
    view->next = next;
}

static bool next_in_array(struct view *view, struct view_child *out)
{
    const struct type *element = view->inner.type;
    return view_give(view, value_at(element, view->inner.address + view->at * type_size(element)),
                     out);
}

void view_array(struct view *view, const struct type *element, uint64_t address, uint64_t length)
{
    view_check_memory(view, element, address, length);
    view->role = ROLE_ELEMENTS;
    view->inner = value_at(element, address);
    set_indexed(view, VIEW_SEQUENCE, length, next_in_array);
}

void view_vector(struct view *view, const char *name, const struct type *element, uint64_t start,
                 uint64_t finish, uint64_t storage_end)
{
    const uint64_t length = view_distance(view, element, start, finish);
    const uint64_t spare = view_distance(view, element, finish, storage_end);
    view_check(view, start || !storage_end, "it has a capacity but no storage");
    view_heading_capacity(view, name, length, length + spare);
    view_array(view, element, start, length);
}

static bool next_in_ring(struct view *view, struct view_child *out)
{
    const struct ring *ring = view->state;
    const uint64_t before_end = ring->capacity - ring->head,
                   slot = view->at < before_end ? ring->head + view->at : view->at - before_end;
    out->value = value_at(ring->element, ring->address + slot * type_size(ring->element));
    return true;
}

void view_ring(struct view *view, struct ring ring)
{
    view->state = arena_copy(view->context->arena, &ring, sizeof ring);
    set_indexed(view, VIEW_SEQUENCE, ring.length, next_in_ring);
}

static const struct type byte_type = {TYPE_INTEGER, .size = 1, .name = "unsigned char",
                                      .target = &unknown_type, .owner = &unknown_type};
static const struct type bool_type = {TYPE_BOOLEAN, .size = 1, .name = "bool",
                                      .target = &unknown_type, .owner = &unknown_type};

static bool next_bit(struct view *view, struct view_child *out)
{
    const uint64_t byte =
        view_number(view, value_at(&byte_type, view->inner.address + view->at / 8));
    out->value = value_of_number(view->context, &bool_type, byte >> view->at % 8 & 1);
    return true;
}

void view_bits(struct view *view, uint64_t address, uint64_t length)
{
    view_check_memory(view, &byte_type, address, length / 8 + (length % 8 != 0));
    view->inner = value_at(&byte_type, address);
    set_indexed(view, VIEW_SEQUENCE, length, next_bit);
}

static bool next_set_bit(struct view *view, struct view_child *out)
{
    static const struct type number_type = {
        TYPE_INTEGER,        TYPE_IS_SIGNED,          8,
        .name = "long long", .target = &unknown_type, .owner = &unknown_type};
    const struct span bytes = view->inner.bytes;
    for (uint64_t *bit = view->state; *bit / 8 < bytes.size; ++*bit) {
        if (span_element(bytes, *bit / 8, 1) >> *bit % 8 & 1) {
            out->label = arena_format(view->context->arena, "[%" PRIu64 "]", (*bit)++);
            out->value = value_of_number(view->context, &number_type, 1);
            return true;
        }
    }
    return false;
}

void view_set_bits(struct view *view, struct value words)
{
    view->inner = value_fetch(view->context, words);
    view_expect(view, !view->inner.error && value_is_known(&view->inner));
    view->kind = VIEW_FIELDS;
    view->state = arena_new(view->context->arena, uint64_t);
    view->next = next_set_bit;
}

static bool next_child(struct view *view, struct view_child *out)
{
    *out = ((const struct view_child *)view->state)[view->at];
    return true;
}

void view_children(struct view *view, enum view_kind kind, const struct view_child *children,
                   size_t count)
{
    view->state =
        count ? arena_copy(view->context->arena, children, count * sizeof *children) : NULL;
    set_indexed(view, kind, count, next_child);
}

void view_holder(struct view *view, const char *label, struct value held)
{
    view_children(view, label ? VIEW_FIELDS : VIEW_SEQUENCE,
                  &(struct view_child){label, .value = held}, 1);
    view->role = ROLE_HOLDER;
    view->inner = held;
}

void view_pointer(struct view *view, struct value pointer)
{
    view_holder(view, "get()", pointer);
    view->role = ROLE_POINTER;
}

bool view_give(struct view *view, struct value element, struct view_child *out)
{
    if (view->kind == VIEW_MAP) {
        out->key = view_member(view, element, "first");
        element = view_member(view, element, "second");
    }
    out->value = element;
    return !view_failed(view);
}
