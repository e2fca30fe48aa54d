/* What libc++'s versions lay out differently. */
#include "cmd/engine/view/llvm/llvm.h"

static bool is_named(const struct type *type, const char *part)
{
    const char *name = type_strip(type)->name ?: "", *found = strstr(name, part);
    return found && found < name + strcspn(name, "<");
}

struct value llvm_member(struct view *view, struct value object, const char *name, const char *pair)
{
    struct value member;
    if (view_find(view, object, pair, &member) && is_named(member.type, "::__compressed_pair<"))
        return view_member(view, view_base(view, member, 0), "__value_");
    return view_member(view, object, name);
}

struct value llvm_renamed(struct view *view, struct value object, const char *name,
                          const char *former)
{
    struct value member;
    return view_find(view, object, name, &member) ? member : view_member(view, object, former);
}

const struct type *llvm_node_type(struct view *view, struct value object, const char *pair)
{
    struct value member;
    const struct type *allocator =
        view_find(view, object, "__node_alloc_", &member)
            ? member.type
            : view_type_argument(view, view_member(view, object, pair).type, 1);
    array_each (argument, type_arguments(allocator))
        if (argument->kind == MEMBER_TYPE_ARGUMENT && is_named(argument->type, "_node<"))
            return argument->type;
    view_expect(view, false);
    return &unknown_type;
}

struct value llvm_payload(struct view *view, const struct type *node)
{
    const struct value payload = view_member(view, value_at(node, 0), "__value_");
    if (is_named(payload.type, "::__value_type<") || is_named(payload.type, "::__hash_value_type<"))
        return llvm_renamed(view, payload, "__cc_", "__cc");
    return payload;
}

uint64_t llvm_address(struct view *view, struct value object)
{
    view_expect(view, object.in_memory);
    return object.address;
}

bool llvm_check_node(struct view *view, uint64_t node)
{
    view_word(view, node);
    return !view_failed(view);
}
