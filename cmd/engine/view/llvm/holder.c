/* Classes that hold a few values in themselves, or point at one. */
#include "cmd/engine/view/llvm/llvm.h"

/* Each element has a base of its own, of which an empty element is the base. */
void llvm_tuple(struct view *view, struct value object)
{
    ARRAY(struct view_child) children = {0};
    struct value leaves = {.type = &unknown_type};
    view_expect(view,
                view_find(view, object, "__base_", &leaves) || strstr(object.type->name, "<>"));
    array_each (member, type_members(leaves.type)) {
        if (!member_is_base(member))
            continue;
        const struct value leaf = value_member(view->context, leaves, member);
        const struct view_child child = {

            .value = value_part(leaf, view_type_argument(view, leaf.type, 1), 0)};
        array_push(&children, child);
    }
    view_tuple(view, children.items, children.count);
    array_deinit(&children);
}

void llvm_optional(struct view *view, struct value object)
{
    view_optional(view, "std::optional", view_type_argument(view, object.type, 0),
                  view_number_at(view, object, "__engaged_"), view_member(view, object, "__val_"));
}

void llvm_variant(struct view *view, struct value object)
{
    const struct value impl = llvm_renamed(view, object, "__impl_", "__impl");
    view_variant(view, view_member(view, impl, "__data"), view_member(view, impl, "__index"),
                 (struct variant_shape){"__head", "__tail", .type_argument = 1});
}

/* Its handler is a function of a class that is named for the type, and for where that lies. */
void llvm_any(struct view *view, struct value object)
{
    const struct value storage = llvm_renamed(view, object, "__s_", "__s");
    const struct type *handler = view_any_manager(
        view, "std::any", object.type, view_number(view, llvm_renamed(view, object, "__h_", "__h")),
        "::__handle");
    if (!handler)
        return;
    const struct type *type = view_type_argument(view, handler, 0);
    view_any(view, strncmp(llvm_unqualified(handler->name) ?: "", "__any_imp::_Small", 17) == 0
                       ? value_part(storage, type, 0)
                       : value_at(type, view_number_at(view, storage, "__ptr")));
}

void llvm_atomic(struct view *view, struct value object)
{
    view_atomic(view, value_part(view_member(view, object, "__a_.__a_value"),
                                 view_type_argument(view, object.type, 0), 0));
}

void llvm_unique_ptr(struct view *view, struct value object)
{
    view_heading(view, "std::unique_ptr<%s>",
                 view_type_name(view, view_type_argument(view, object.type, 0)));
    view_pointer(view, llvm_member(view, object, "__ptr_", "__ptr_"));
}

/* Only the library has DWARF for __shared_weak_count, whose layout it exports and so cannot change:
 * a virtual table, then a long each for the owners and the weak references. Both count from -1. */
static int64_t shared_count(struct view *view, uint64_t counts, uint64_t index)
{
    const uint64_t word = view_word_size(view);
    return sign_extend(view_word(view, counts + (1 + index) * word) + 1, word);
}

void llvm_shared_ptr(struct view *view, struct value object)
{
    const uint64_t counts = view_number_at(view, object, "__cntrl_");
    view_heading(
        view, "%s<%s> (%s)", llvm_class_name(view, object.type),
        view_type_name(view, view_type_argument(view, object.type, 0)),
        counts ? view_counts(view, shared_count(view, counts, 0), shared_count(view, counts, 1))
               : "empty");
    view_pointer(view, view_member(view, object, "__ptr_"));
}

void llvm_error_code(struct view *view, struct value object)
{
    view_error_code(view, llvm_class_name(view, object.type),
                    (int32_t)view_number_at(view, object, "__val_"),
                    view_member(view, object, "__cat_"));
}

void llvm_duration(struct view *view, struct value object)
{
    view_duration(view, object.type, view_member(view, object, "__rep_"));
}

void llvm_time_point(struct view *view, struct value object)
{
    const struct value duration = view_member(view, object, "__d_");
    view_time_point(view, object.type, duration, view_member(view, duration, "__rep_"));
}
