/* C++'s iterators, each shown as the element that it is at. */
#include "cmd/engine/view/standard.h"

static void stand_for(struct view *view, struct value element)
{
    view->kind = VIEW_VALUE;
    view->role = ROLE_HOLDER;
    view->inner = element;
}

static bool is_null(struct view *view, uint64_t address, const char *container)
{
    if (!address)
        view_heading(view, "non-dereferenceable iterator for %s", container);
    return !address;
}

void view_iterator(struct view *view, const char *container, const struct type *element,
                   uint64_t address)
{
    if (!is_null(view, address, container) && view_check_memory(view, element, address, 1))
        stand_for(view, value_at(element, address));
}

void view_pointer_iterator(struct view *view, const char *container, struct value pointer)
{
    const struct type *element = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    view_iterator(view, container, element, address);
}

void view_bit_iterator(struct view *view, uint64_t address, uint64_t index)
{
    struct view bits = {.context = view->context};
    struct view_child bit;
    if (is_null(view, address, "std::vector<bool>") ||
        !view_check(view, index < UINT64_C(8) * view_word_size(view), "its bit is not in its word"))
        return;
    view_bits(&bits, address, index + 1);
    if (view_seek(&bits, index, &bit))
        stand_for(view, bit.value);
    view->problem = bits.problem;
}

void view_bit_reference(struct view *view, uint64_t address, uint64_t mask)
{
    if (!address) {
        view->heading = "invalid std::vector<bool>::reference";
        return;
    }
    view_bit_iterator(view, address,
                      __builtin_popcountll(mask) == 1 ? (uint64_t)__builtin_ctzll(mask)
                                                      : UINT64_MAX);
}
