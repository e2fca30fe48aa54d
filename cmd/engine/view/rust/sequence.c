/* Rust's strings, slices, Vec and VecDeque: elements in one buffer. */
#include "cmd/engine/view/rust/rust.h"

/* gdb's max-value-size. */
enum { MAX_ARRAY_SIZE = 65536 };

static const struct type text_unit = {TYPE_CHARACTER, .size = 1, .name = "u8",
                                      .target = &unknown_type, .owner = &unknown_type};

static uint64_t isize_max(const struct view *view)
{
    return truncate_to(UINT64_MAX, view_word_size(view)) / 2;
}

/* Even an empty buffer is not at null, and none is larger than isize::MAX (std::ptr). */
static struct ring checked(struct view *view, struct ring ring)
{
    const uint64_t size = type_size(ring.element);
    view_check(view, ring.length <= ring.capacity, "its length exceeds its capacity");
    view_check(view, !ring.head || ring.head < ring.capacity, "it starts outside its buffer");
    view_check(view, !size || ring.capacity <= isize_max(view) / size, "its size is impossible");
    view_check(view, ring.address, "its buffer is null");
    return ring;
}

static struct ring read_slice(struct view *view, struct value slice)
{
    struct ring ring = {.element = view_target(view, view_member(view, slice, "data_ptr"))};
    ring.address = view_number_at(view, slice, "data_ptr");
    ring.capacity = ring.length = view_number_at(view, slice, "length");
    return checked(view, ring);
}

/* Newer versions keep a RawVec's fields in `inner`, without the type of the elements. */
static struct value raw_vec(struct view *view, struct value owner)
{
    struct value buffer = view_member(view, owner, "buf");
    view_find(view, buffer, "inner", &buffer);
    return buffer;
}

/* The capacity that is stored means nothing if the elements need no room. */
static struct ring read_vec(struct view *view, struct value vec)
{
    const struct value buffer = raw_vec(view, vec);
    struct ring ring = {.element = view_type_argument(view, vec.type, 0)};
    ring.address = rust_number(view, buffer, "ptr");
    ring.length = view_number_at(view, vec, "len");
    ring.capacity =
        type_size(ring.element) ? rust_number_or(view, buffer, "cap", ring.length) : ring.length;
    return checked(view, ring);
}

static void show_text(struct view *view, struct ring ring)
{
    view_string(view, &text_unit, ring.address, ring.length);
}

static void show_elements(struct view *view, const char *name, struct ring ring)
{
    rust_heading(view, name, ring.length);
    view_array(view, ring.element, ring.address, ring.length);
}

void rust_str(struct view *view, struct value object)
{
    show_text(view, read_slice(view, object));
}

void rust_string(struct view *view, struct value object)
{
    show_text(view, read_vec(view, view_member(view, object, "vec")));
}

void rust_os_string(struct view *view, struct value object)
{
    show_text(view, read_vec(view, view_member(view, object, "inner.inner")));
}

void rust_borrowed_slice(struct view *view, struct value object)
{
    show_elements(view, object.type->name, read_slice(view, object));
}

/* gdb writes this one itself, as its type and an array. One too large for that is like a slice. */
void rust_boxed_slice(struct view *view, struct value object)
{
    rust_borrowed_slice(view, object);
    if (view_failed(view) || view->length * type_size(view->inner.type) > MAX_ARRAY_SIZE)
        return;
    view_heading(view, "%s ", object.type->name);
    view->kind = VIEW_VALUE;
    view->next = NULL;
    view->role = ROLE_HOLDER;
    view->inner.type = type_array_of(view->context->program, view->inner.type, view->length);
}

/* A raw pointer may dangle without being damaged, and then its members say most. */
void rust_raw_slice(struct view *view, struct value object)
{
    rust_boxed_slice(view, object);
    view->is_unknown = view_failed(view);
    view->problem = NULL;
}

void rust_vec(struct view *view, struct value object)
{
    show_elements(view, "Vec", read_vec(view, object));
}

/* Older versions' elements run from `tail` to `head`, and the capacity is a power of two. */
static void read_old_ends(struct view *view, struct value deque, struct ring *ring)
{
    const uint64_t end = view_number_at(view, deque, "head");
    if (!type_size(ring->element))
        ring->capacity = isize_max(view) + 1;
    ring->head = view_number_at(view, deque, "tail");
    ring->length = (end - ring->head) & (ring->capacity - 1);
    view_check(view, end < ring->capacity, "it ends outside its buffer");
    view_check(view, !(ring->capacity & (ring->capacity - 1)),
               "its capacity is not a power of two");
}

void rust_vec_deque(struct view *view, struct value object)
{
    const struct value buffer = raw_vec(view, object);
    struct ring ring = {.element = view_type_argument(view, object.type, 0)};
    ring.address = rust_number(view, buffer, "ptr");
    ring.capacity = type_size(ring.element) ? rust_number(view, buffer, "cap") : UINT64_MAX;
    if (rust_field_type(object.type, "tail") != &unknown_type) {
        read_old_ends(view, object, &ring);
    } else {
        ring.head = rust_number(view, object, "head");
        ring.length = view_number_at(view, object, "len");
    }
    ring = checked(view, ring);
    view_check_memory(view, ring.element, ring.address + ring.head * type_size(ring.element),
                      MIN(ring.length, ring.capacity - ring.head));
    rust_heading(view, "VecDeque", ring.length);
    view_ring(view, ring);
}
