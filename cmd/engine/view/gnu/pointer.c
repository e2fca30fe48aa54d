/* Smart pointers, and atomics, which can be such. */
#include "cmd/engine/view/gnu/gnu.h"

void gnu_unique_ptr(struct view *view, struct value object)
{
    struct value tuple = view_member(view, object, "_M_t");
    view_find(view, tuple, "_M_t", &tuple); /* one level deeper since GCC 7 */
    view_heading(view, "std::unique_ptr<%s>",
                 view_type_name(view, view_type_argument(view, object.type, 0)));
    view_pointer(view, gnu_first_in_tuple(view, tuple));
}

static const char *describe_counts(struct view *view, const struct type *type, uint64_t address)
{
    if (!address)
        return "empty";
    const int32_t uses = (int32_t)view_number_at(view, value_at(type, address), "_M_use_count"),
                  weak = (int32_t)view_number_at(view, value_at(type, address), "_M_weak_count");
    return view_counts(view, uses, weak);
}

static const char *pointer_name(struct view *view, const struct type *type)
{
    const struct type *target = view_type_argument(view, type, 0);
    return view_failed(view) || !type->name
               ? ""
               : arena_format(view->context->arena, "%s<%s>", gnu_class_name(view, type),
                              view_type_name(view, target));
}

void gnu_shared_ptr(struct view *view, struct value object)
{
    const struct value counts = view_member(view, object, "_M_refcount._M_pi");
    const struct type *type = view_target(view, counts);
    view_heading(view, "%s (%s)", pointer_name(view, object.type),
                 describe_counts(view, type, view_number(view, counts)));
    view_pointer(view, view_member(view, object, "_M_ptr"));
}

/* The pointer to the counts is kept as an integer, whose low bit is a lock. */
static void open_atomic_pointer(struct view *view, const struct type *type, struct value impl)
{
    struct value word = view_member(view, impl, "_M_refcount._M_val");
    view_find(view, word, "_M_i", &word);
    const uint64_t address = view_number(view, word) & ~UINT64_C(1);
    const struct type *counts =
        type_find_class(view->context->program, type->source,
                        "std::_Sp_counted_base<(__gnu_cxx::_Lock_policy)2>")
            ?: type_find_class(view->context->program, type->source,
                               "std::_Sp_counted_base<__gnu_cxx::_S_atomic>");
    view_heading(view, "std::atomic<%s> (%s)",
                 pointer_name(view, type_resolve(view_type_argument(view, type, 0))),
                 describe_counts(view, counts ?: &unknown_type, address));
    view_pointer(view, view_member(view, impl, "_M_ptr"));
}

void gnu_atomic(struct view *view, struct value object)
{
    static const char *const paths[] = {"_M_i", "_M_base._M_i", "_M_b._M_p", "_M_fp"};
    struct value impl;
    bool is_found = false;
    if (view_find(view, object, "_M_impl", &impl)) {
        open_atomic_pointer(view, object.type, impl);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(paths) && !is_found; i++)
        is_found = view_find(view, object, paths[i], &view->inner);
    view_expect(view, is_found);
    view_atomic(view, view->inner);
}
