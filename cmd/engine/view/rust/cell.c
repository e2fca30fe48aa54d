/* Rust's holders of one value: Rc, Arc, the cells, their guards, and NonZero. */
#include <inttypes.h>

#include "cmd/engine/view/rust/rust.h"

/* The first field is what is held. */
static void show_fields(struct view *view, const struct view_child *fields, size_t count)
{
    view_children(view, VIEW_FIELDS, fields, count);
    view->role = ROLE_HOLDER;
    view->inner = fields[0].value;
}

static struct value follow(struct view *view, struct value non_null)
{
    const struct value pointer = rust_unwrap(view, non_null);
    const struct type *target = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    view_check(view, address, "it is null");
    return value_at(target, address);
}

/* DWARF gives a str or a slice the type of one element. Its length is in the owner's NonNull, and
 * its name is the owner's first parameter. */
static struct value with_length(struct view *view, struct value owner, struct value non_null,
                                struct value held)
{
    const char *parameters = strchr(owner.type->name, '<');
    struct value length;
    if (!view_find(view, non_null, "pointer.length", &length) || !view_expect(view, parameters))
        return held;
    struct arena *arena = view->context->arena;
    const char *name =
        parameters[1] == '['
            ? arena_format(arena, "&[%s]", held.type->name ?: "_")
            : arena_format(arena, "&%.*s", (int)strcspn(parameters + 1, ",>"), parameters + 1);
    view_expect(view, class_may_have_printer(name));
    return rust_make_slice(view->context, name, held, view_number(view, length));
}

static void show_counted(struct view *view, const char *name, struct value object,
                         const char *field)
{
    const struct value pointer = view_member(view, object, "ptr"), box = follow(view, pointer),
                       strong = rust_unwrap(view, view_member(view, box, "strong")),
                       held = with_length(view, object, pointer, view_member(view, box, field));
    /* The owners hold one weak reference between them. */
    const uint64_t owners = view_number(view, strong), weak = rust_number(view, box, "weak") - 1;
    if (!view_check(view, owners && weak != UINT64_MAX, "its value has been dropped"))
        return;
    const struct view_child fields[] = {
        {"value", .value = held},
        {"strong", .value = strong},
        {"weak", .value = value_of_number(view->context, strong.type, weak)},
    };
    view_heading(view, "%s(strong=%" PRIu64 ", weak=%" PRIu64 ")", name, owners, weak);
    show_fields(view, fields, COUNT_OF(fields));
}

void rust_rc(struct view *view, struct value object)
{
    show_counted(view, "Rc", object, "value");
}

void rust_arc(struct view *view, struct value object)
{
    show_counted(view, "Arc", object, "data");
}

void rust_cell(struct view *view, struct value object)
{
    view->heading = "Cell";
    view_holder(view, "value", view_member(view, object, "value.value"));
}

/* The flag counts readers upwards, and writers downwards. */
static void show_borrowed(struct view *view, const char *name, struct value held, struct value flag)
{
    const struct view_child fields[] = {{"value", .value = held},
                                        {"borrow", .value = rust_unwrap(view, flag)}};
    const uint64_t word = view_word_size(view);
    const uint64_t count = view_number(view, fields[1].value);
    const bool is_mutable = count >> (8 * word - 1);
    view_heading(view, "%s(borrow%s=%" PRIu64 ")", name, is_mutable ? "_mut" : "",
                 is_mutable ? truncate_to(-count, word) : count);
    show_fields(view, fields, COUNT_OF(fields));
}

void rust_ref_cell(struct view *view, struct value object)
{
    show_borrowed(view, "RefCell", view_member(view, object, "value.value"),
                  view_member(view, object, "borrow"));
}

void rust_guard(struct view *view, struct value object)
{
    const struct value pointer = view_member(view, object, "value"),
                       held = with_length(view, object, pointer, follow(view, pointer));
    show_borrowed(view, "Ref", held, follow(view, view_member(view, object, "borrow")));
}

void rust_nonzero(struct view *view, struct value object)
{
    view->kind = VIEW_VALUE;
    view->role = ROLE_HOLDER;
    view->inner = rust_unwrap(view, object);
    if (view_expect(view, !type_is_aggregate(view->inner.type) && value_is_known(&view->inner)))
        view_check(view, value_bits(&view->inner), "it is zero");
}
