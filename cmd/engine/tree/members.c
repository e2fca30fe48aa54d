/* The children that a node has by its type: members, elements, or a pointer's target. Their names
 * and paths are those of gdb's variable objects. */
#include <inttypes.h>
#include <stdio.h>

#include "cmd/engine/tree/node.h"
#include "cmd/engine/type_parts.h"
#include "cmd/engine/value/held.h"
#include "dwarf/info/names.h"

enum { ACCESS_FLAGS = MEMBER_IS_PRIVATE | MEMBER_IS_PROTECTED };

static const struct {
    const char *name;
    uint32_t flags;
} accesses[] = {{"public", 0}, {"private", MEMBER_IS_PRIVATE}, {"protected", MEMBER_IS_PROTECTED}};

/* What a node's children are parts of. */
struct whole {
    const struct variable_node *node;
    struct frame_context *context;
    const struct type *type; /* resolved */
    struct value value;      /* may be a failure */
    bool is_pointed_at;      /* a pointer to a class has that class's members */
    bool is_cxx;
    bool has_groups, as_gdb;
    const char *path;
};

static struct whole whole_of(const struct variable_node *node, struct frame_context *context,
                             const struct tree_options *options)
{
    struct whole whole = {node,
                          context,
                          node->type ?: &unknown_type,
                          node_value(node, context),
                          .is_cxx = language_is_cxx(node->scope.language),
                          .path = node->owner_path ?: node->path};
    whole.has_groups = whole.is_cxx && options->as_gdb;
    whole.as_gdb = options->as_gdb;
    if (node->form.is_string)
        whole.type = &unknown_type;
    else if (node->value)
        whole.type = whole.value.type; /* which has the bounds that this object has */
    else
        whole.type = type_referent(whole.type);
    whole.type = type_resolve(whole.type);
    if (whole.type->kind != TYPE_POINTER || !type_is_class(whole.type->target))
        return whole;
    const struct value object = value_dereference(context, whole.value);
    if (!options->as_gdb && value_has_printer(context, options, object))
        return whole;
    whole.type = type_resolve(object.error ? whole.type->target : object.type);
    whole.value = object;
    whole.is_pointed_at = true;
    return whole;
}

static bool is_data(const struct whole *whole, const struct member *member)
{
    return (member->kind == MEMBER_FIELD || member->kind == MEMBER_STATIC) &&
           !(whole->is_cxx && member_is_table_pointer(member));
}

static char *base_path(const struct whole *whole, const char *name)
{
    const char *star = whole->is_pointed_at ? "*" : "";
    return whole->is_cxx ? string_format("(%s(class %s%s) %s)", star, name, star, whole->path)
                         : NULL;
}

static char *member_path(const struct whole *whole, const char *name)
{
    const uint16_t language = whole->node->scope.language;
    const char *join = whole->is_pointed_at && language != DW_LANG_Rust ? "->" : ".";
    if (language_is_fortran(language))
        return string_format("%s%%%s", whole->path, name);
    return string_format(whole->is_cxx ? "((%s)%s%s)" : "(%s)%s%s", whole->path, join, name);
}

/* Fortran takes all of an element's subscripts at once, so a row has no path. */
static char *element_path(const struct whole *whole, int64_t number)
{
    if (!language_is_fortran(whole->node->scope.language))
        return string_format("(%s)[%" PRId64 "]", whole->path, number);
    return type_is_dimension(type_strip(whole->type->target))
               ? NULL
               : string_format("%s(%" PRId64 ")", whole->path, number);
}

static struct variable_node *member_node(const struct whole *whole, const struct member *member)
{
    const bool is_base = member_is_base(member);
    const char *nameless =
        type_strip(member->type)->kind == TYPE_UNION ? "<anonymous union>" : "<anonymous struct>";
    const char *name = is_base ? type_unqualified(member->type)->name : member->name;
    const enum node_role role = !name                           ? NODE_IS_NAMELESS_MEMBER
                                : is_base                       ? NODE_IS_BASE
                                : member->kind == MEMBER_STATIC ? NODE_IS_STATIC_MEMBER
                                                                : NODE_IS_MEMBER;
    struct variable_node *child = node_create(whole->node, role, name ?: nameless);
    struct value object = whole->value;
    if (member->kind == MEMBER_STATIC && object.error)
        object = (struct value){.type = whole->type};
    node_set_value(child, whole->context, member->type,
                   value_member(whole->context, object, member));
    if (!whole->path)
        return child;
    /* A nameless member's fields are its owner's, and a variant's are its enum's. */
    if (name && (is_base || is_data(whole, member)))
        node_set_path(child, is_base ? base_path(whole, name) : member_path(whole, name));
    else
        child->owner_path = string_format("%s", whole->path);
    return child;
}

static struct variable_node *access_node(const struct whole *whole, size_t index)
{
    const struct variable_node *owner = whole->node;
    struct variable_node *child = node_create(owner, NODE_IS_ACCESS, accesses[index].name);
    child->access = accesses[index].flags;
    node_set_value(child, whole->context, owner->type, node_value(owner, whole->context));
    if (whole->path)
        child->owner_path = string_format("%s", whole->path);
    return child;
}

/* Counts one more child, and says whether the page, which may be NULL, wants it. */
static bool wants_next(const struct page *page, uint64_t *count)
{
    const uint64_t index = (*count)++;
    return page && index >= page->first && index < page->end;
}

static bool has_access(const struct whole *whole, uint32_t flags)
{
    array_each (member, type_members(whole->type))
        if (is_data(whole, member) && (member->flags & ACCESS_FLAGS) == flags)
            return true;
    return false;
}

static bool is_listed(const struct whole *whole, const struct member *member)
{
    if (whole->node->role == NODE_IS_ACCESS)
        return is_data(whole, member) && (member->flags & ACCESS_FLAGS) == whole->node->access;
    return member_is_base(member) || (!whole->has_groups && is_data(whole, member));
}

static uint64_t visit_members(const struct whole *whole, struct page *page)
{
    uint64_t count = 0;
    if (type_has_variants(whole->type)) {
        const struct member *variant =
            whole->value.error ? NULL : value_variant(whole->context, whole->value);
        if (variant && wants_next(page, &count))
            array_push(page->out, member_node(whole, variant));
        return count;
    }
    array_each (member, type_members(whole->type))
        if (is_listed(whole, member) && wants_next(page, &count))
            array_push(page->out, member_node(whole, member));
    if (whole->has_groups && whole->node->role != NODE_IS_ACCESS)
        for (size_t i = 0; i < COUNT_OF(accesses); i++)
            if (has_access(whole, accesses[i].flags) && wants_next(page, &count))
                array_push(page->out, access_node(whole, i));
    return count;
}

static struct variable_node *element_node(const struct whole *whole, uint64_t index)
{
    char name[sizeof "[-9223372036854775808]"];
    const int64_t number = (int64_t)((uint64_t)whole->type->dimension.lower + index);
    snprintf(name, sizeof name, whole->as_gdb ? "%" PRId64 : "[%" PRId64 "]", number);
    struct variable_node *child = node_create(whole->node, NODE_IS_ELEMENT, name);
    const struct type *type = whole->type->target;
    if (whole->as_gdb && !whole->value.in_memory)
        type = type_without_typedefs(whole->context->program, type);
    node_set_value(child, whole->context, type,
                   whole->value.error ? whole->value : value_element(whole->value, index));
    if (whole->path)
        node_set_path(child, element_path(whole, number));
    return child;
}

static uint64_t visit_elements(const struct whole *whole, struct page *page)
{
    const uint64_t count = type_has_known_size(whole->type) && !whole->type->dimension.presence
                               ? MIN(whole->type->number, UNCOUNTED - 1)
                               : 0;
    for (uint64_t i = page ? page->first : count;
         i < count && i < page->end && !program_is_cancelled(whole->context->program); i++)
        array_push(page->out, element_node(whole, i));
    return count;
}

static uint64_t visit_target(const struct whole *whole, struct page *page)
{
    const enum type_kind kind = type_strip(whole->type->target)->kind;
    uint64_t count = 0;
    if (kind == TYPE_VOID || kind == TYPE_FUNCTION || kind == TYPE_UNKNOWN ||
        !wants_next(page, &count))
        return count;
    AUTO_FREE char *name = string_format("*%s", whole->node->name);
    struct variable_node *child = node_create(whole->node, NODE_IS_TARGET, name);
    node_set_value(child, whole->context, whole->type->target,
                   value_dereference(whole->context, whole->value));
    if (whole->path && !language_is_fortran(whole->node->scope.language))
        node_set_path(child, string_format("*(%s)", whole->path));
    array_push(page->out, child);
    return count;
}

/* Returns how many children there are, and makes those that the page wants. */
static uint64_t visit_children(const struct whole *whole, struct page *page)
{
    if (type_is_class(whole->type))
        return visit_members(whole, page);
    if (type_is_dimension(whole->type))
        return visit_elements(whole, page);
    return whole->type->kind == TYPE_POINTER ? visit_target(whole, page) : 0;
}

static bool points_at_declaration(const struct variable_node *node)
{
    const struct type *type = type_strip(node->value ? node->value->value.type : &unknown_type);
    return type->kind == TYPE_POINTER && type_is_class(type->target) &&
           (type_strip(type->target)->flags & TYPE_IS_INCOMPLETE);
}

struct node_shape shape_by_type(const struct variable_node *node, struct frame_context *context,
                                const struct tree_options *options)
{
    /* The search for its definition can take seconds, and most pointers are never unfolded. */
    if (!options->as_gdb && points_at_declaration(node))
        return (struct node_shape){UNCOUNTED, .has_children = true};
    const struct whole whole = whole_of(node, context, options);
    const uint64_t count = visit_children(&whole, NULL);
    return (struct node_shape){count, count > 0, .is_indexed = type_is_dimension(whole.type)};
}

void list_by_type(const struct variable_node *node, struct frame_context *context,
                  const struct tree_options *options, struct page *page)
{
    const struct whole whole = whole_of(node, context, options);
    page->has_more = visit_children(&whole, page) > page->end;
}
