/* Where a node keeps its element. A container's links point only at the base of its nodes. */
#include "cmd/engine/view/gnu/gnu.h"

enum { MAX_TYPES_SEARCHED = 200 };

static bool is_node(const struct type *type, const char *node_name, const struct type *element)
{
    const char *name = type->name ?: "", *own = type_strip(element)->name;
    const char *found = strstr(name, node_name);
    if (!found || strchr(name, '<') != found + strlen(node_name) - 1)
        return false;
    return !own || strncmp(found + strlen(node_name), own, strlen(own)) == 0;
}

/* A container has an allocator of nodes among its bases, or their arguments. */
static const struct type *node_in_bases(const struct type *type, const char *node_name,
                                        const struct type *element, int *budget)
{
    type = type_strip(type);
    if (is_node(type, node_name, element))
        return type;
    if (type->kind != TYPE_STRUCTURE || (type->flags & TYPE_IS_INCOMPLETE) || --*budget < 0)
        return NULL;
    const struct type *node = NULL;
    array_each (argument, type_arguments(type))
        if (!node && strstr(type_strip(argument->type)->name ?: "", node_name))
            node = node_in_bases(argument->type, node_name, element, budget);
    array_each (member, type_members(type))
        if (!node && member_is_base(member))
            node = node_in_bases(member->type, node_name, element, budget);
    return node;
}

/* An iterator has a typedef for the node, or for a pointer to it. */
static const struct type *node_in_typedefs(const struct type *type, const char *node_name,
                                           const struct type *element)
{
    array_each (member, type_declarations(type)) {
        const struct type *named = type_strip(member->type);
        named = named->kind == TYPE_POINTER ? type_strip(named->target) : named;
        if (member->kind == MEMBER_TYPEDEF && is_node(named, node_name, element))
            return named;
    }
    return NULL;
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

uint64_t gnu_payload(struct view *view, const struct type *user, const char *node_name,
                     const struct type *links, const struct type *element)
{
    if (view_failed(view))
        return 0;
    /* An alignment divides the size. That mostly settles it, without the node's class. */
    const uint64_t start = type_size(links), size = type_size(element);
    if (!view_expect(view, start && size) || round_up(start, size & -size) == start)
        return start;
    const struct type *node = node_in_bases(user, node_name, element, &(int){MAX_TYPES_SEARCHED})
                                  ?: node_in_typedefs(user, node_name, element);
    struct value storage;
    if (node && (view_find(view, value_at(node, 0), "_M_storage", &storage) ||
                 view_find(view, value_at(node, 0), "_M_data", &storage)))
        return storage.address;
    return round_up(start, type_alignment(view->context->program->process.arch, element));
}
