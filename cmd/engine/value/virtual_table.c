#include "cmd/engine/value/virtual_table.h"

static bool has_virtual_table(const struct type *type, int depth, int *budget)
{
    if (type_resolve(type)->kind != TYPE_STRUCTURE || depth > MAX_TYPE_DEPTH || --*budget < 0)
        return false;
    array_each (member, type_members(type))
        if (member->kind == MEMBER_VIRTUAL_BASE || member_is_table_pointer(member) ||
            (member->kind == MEMBER_BASE && has_virtual_table(member->type, depth + 1, budget)))
            return true;
    return false;
}

bool type_has_virtual_table(const struct type *type)
{
    return has_virtual_table(type, 0, &(int){MAX_PARTS_VISITED});
}

const struct type *type_as_method(struct program *program, const struct type *function,
                                  const struct type *class)
{
    if (function->kind != TYPE_FUNCTION)
        return function;
    struct type method = *function;
    method.owner = class;
    return type_make_with(program, method, *type_members(function));
}

/* A low bit marks a virtual method. In the ARM C++ ABI it is in the second word. */
struct method_target method_target_of(const struct arch *arch, struct span pointer)
{
    const uint64_t first = span_element(pointer, 0, arch->word_size);
    const int64_t second = sign_extend(span_element(pointer, 1, arch->word_size), arch->word_size);
    const bool marks_second = arch->marks_method_adjustment;
    const bool is_virtual = (marks_second ? (uint64_t)second : first) & 1;
    return (struct method_target){is_virtual ? first & ~UINT64_C(1) : first, second >> marks_second,
                                  is_virtual};
}

static struct subobject *subobject_at(struct value object, subobject_array *all)
{
    array_each (known, all)
        if (known->address == object.address)
            return known;
    array_push(all, (struct subobject){object.address, .class = type_resolve(object.type)});
    return array_last(all);
}

static struct value add_subobjects(struct frame_context *context, struct value object, int depth,
                                   int *budget, subobject_array *out)
{
    if (object.error || depth > MAX_TYPE_DEPTH || --*budget < 0 ||
        !type_has_virtual_table(object.type))
        return object;
    if (!object.in_memory)
        return value_not_known(&object);
    struct subobject *own = subobject_at(object, out);
    array_each (method, type_declarations(object.type))
        if (method->kind == MEMBER_METHOD && method->number >= 0)
            own->slot_count = MAX(own->slot_count, (uint64_t)method->number + 1);
    array_each (member, type_members(object.type)) {
        const struct value base =
            member_is_base(member) ? add_subobjects(context, value_member(context, object, member),
                                                    depth + 1, budget, out)
                                   : object;
        if (base.error)
            return base;
    }
    return object;
}

struct value list_subobjects(struct frame_context *context, struct value object,
                             subobject_array *out)
{
    object = add_subobjects(context, object, 0, &(int){MAX_PARTS_VISITED}, out);
    array_sort_by_key(out);
    return object;
}
