/* Classes that hold a few values in themselves: pair, tuple, optional, variant and any. */
#include "cmd/engine/view/gnu/gnu.h"

static size_t base_count(struct value object)
{
    size_t count = 0;
    array_each (member, type_members(object.error ? &unknown_type : object.type))
        count += member_is_base(member);
    return count;
}

/* This hides an empty base. */
void gnu_pair(struct view *view, struct value object)
{
    const struct view_child children[] = {{"first", .value = view_member(view, object, "first")},
                                          {"second", .value = view_member(view, object, "second")}};
    view_children(view, VIEW_FIELDS, children, COUNT_OF(children));
}

/* A _Tuple_impl derives from that of the later elements, if any, and then from a _Head_base. That
 * has the element as a member; or in older versions, if it is empty, as a base. */
static struct value head_of(struct view *view, struct value impl)
{
    const struct value head = view_base(view, impl, base_count(impl) - 1);
    return base_count(head) ? view_base(view, head, 0) : view_member(view, head, "_M_head_impl");
}

struct value gnu_first_in_tuple(struct view *view, struct value tuple)
{
    return head_of(view, view_base(view, tuple, 0));
}

void gnu_tuple(struct view *view, struct value object)
{
    ARRAY(struct view_child) children = {0};
    bool has_more = base_count(object);
    view_expect(view, has_more || strstr(object.type->name, "<>"));
    while (has_more && view_expect(view, children.count < MAX_CHAIN)) {
        object = view_base(view, object, 0);
        const struct view_child child = {

            .value = head_of(view, object)};
        array_push(&children, child);
        has_more = base_count(object) > 1;
    }
    view_tuple(view, children.items, children.count);
    array_deinit(&children);
}

void gnu_optional(struct view *view, struct value object)
{
    view_optional(view, "std::optional", view_type_argument(view, object.type, 0),
                  view_number_at(view, object, "_M_payload._M_engaged"),
                  view_member(view, object, "_M_payload._M_payload"));
}

void gnu_experimental_optional(struct view *view, struct value object)
{
    view_optional(view, "std::experimental::optional", view_type_argument(view, object.type, 0),
                  view_number_at(view, object, "_M_engaged"),
                  view_member(view, object, "_M_payload"));
}

void gnu_variant(struct view *view, struct value object)
{
    view_variant(view, view_member(view, object, "_M_u"), view_member(view, object, "_M_index"),
                 (struct variant_shape){"_M_first", "_M_rest", .type_argument = 0});
}

void gnu_any(struct view *view, struct value object)
{
    const char *own =
        strstr(object.type->name, "experimental") ? "std::experimental::any" : "std::any";
    const struct type *manager = view_any_manager(
        view, own, object.type, view_number_at(view, object, "_M_manager"), "::_S_manage(");
    if (!manager)
        return;
    const struct type *type = view_type_argument(view, manager, 0);
    view_any(view, strstr(gnu_class_name(view, manager), "_Manager_internal")
                       ? value_part(view_member(view, object, "_M_storage"), type, 0)
                       : value_at(type, view_number_at(view, object, "_M_storage._M_ptr")));
}
