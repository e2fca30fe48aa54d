/* Making and destroying nodes, and the questions about one. */
#include "cmd/engine/tree/node.h"

#include <inttypes.h>

#include "cmd/engine/format/printed.h"
#include "cmd/engine/value/held.h"
#include "core/base/text.h"

/* A path grows with each link of a list that is followed. */
enum { LONGEST_PATH = 16 << 10 };

static char *printable_copy(const char *text)
{
    struct buffer copy = {0};
    append_printable(span_of_string(text), &copy);
    char *result = string_format("%s", buffer_text(&copy));
    buffer_deinit(&copy);
    return result;
}

struct variable_node *node_create(const struct variable_node *parent, enum node_role role,
                                  const char *name)
{
    const bool is_within_parent =
        role != NODE_IS_STATIC_MEMBER && role != NODE_IS_PRINTED &&
        (role == NODE_IS_ACCESS || (parent->type && type_is_aggregate(parent->type)));
    struct variable_node *node = allocate_zeroed(1, sizeof *node);
    *node = (struct variable_node){
        {parent->scope.program, parent->scope.frame, .language = parent->scope.language},
        role,
        parent->storage,
        printable_copy(name),
        .is_beneath_printer = parent->is_beneath_printer || role == NODE_IS_PRINTED,
        .is_in_pieces = parent->is_in_pieces && is_within_parent,
    };
    program_hold(node->scope.program);
    return node;
}

static void release_value(struct variable_node *node)
{
    value_release(node->value);
    value_release(node->reference);
    if (node->type)
        type_release(node->type);
    free(node->failure);
    node->value = node->reference = NULL;
    node->type = NULL;
    node->failure = NULL;
}

void node_set_value(struct variable_node *node, struct frame_context *context,
                    const struct type *type, struct value value)
{
    struct variable_node old = *node; /* the new value may be made of its parts */
    /* A descriptor, or a static member's definition, gives the bounds that a declaration lacks. */
    const bool is_array = type && type_strip(type)->kind == TYPE_ARRAY;
    if (is_array && !value.error && (type_has_shape(type) || !type_has_known_size(type)))
        type = value.type;
    node->type = type;
    node->reference = NULL;
    if (type)
        type_hold(type);
    if (!value.error && type_strip(value.type)->kind == TYPE_REFERENCE) {
        node->reference = held_create(context->program, node->scope.frame, value);
        const struct value referent = value_dereference(context, value);
        const bool is_lost = referent.error && referent.error->code == ERROR_OPTIMIZED_OUT;
        value = is_lost ? (struct value){.type = type_strip(value.type)->target} : referent;
    }
    node->failure = value.error ? printable_copy(value.error->message) : NULL;
    node->value = value.error ? NULL : held_create(context->program, node->scope.frame, value);
    release_value(&old);
}

void node_set_path(struct variable_node *node, char *path)
{
    free(node->path);
    node->path = path && strlen(path) <= LONGEST_PATH ? printable_copy(path) : NULL;
    free(path);
}

void node_destroy(struct variable_node *node)
{
    if (!node)
        return;
    node_end_walk(node);
    release_value(node);
    program_release(node->scope.program);
    free(node->name);
    free(node->path);
    free(node->owner_path);
    free(node);
}

void nodes_truncate(node_array *nodes, size_t count)
{
    while (nodes->count > count)
        node_destroy(nodes->items[--nodes->count]);
}

void nodes_deinit(node_array *nodes)
{
    nodes_truncate(nodes, 0);
    array_deinit(nodes);
}

static struct expression_scope scope_of(const struct variable_node *node)
{
    struct expression_scope scope = node->scope;
    if (!scope_is_current(&scope, NULL))
        scope.frame = (struct frame_id){0};
    return scope;
}

struct frame_context *node_ask(const struct variable_node *node, struct question *question)
{
    const struct expression_scope scope = scope_of(node);
    return question_start(question, &scope)->scope.context;
}

struct value node_value(const struct variable_node *node, struct frame_context *context)
{
    return node->value ? held_in_frame(node->value, scope_of(node).frame)
                       : value_error(context, "%s", node->failure ?: "");
}

static bool is_assignable(const struct variable_node *node, struct frame_context *context)
{
    if (!node->value || !node->type || node->role == NODE_IS_ACCESS)
        return false;
    const struct value *value = &node->value->value;
    if (type_is_aggregate(value->type) || type_strip(value->type)->kind == TYPE_FUNCTION ||
        value_fetch(context, *value).error)
        return false;
    return value->in_memory || value->in_register || value->is_packed || node->is_in_pieces;
}

/* To Fortran, a string is one value. */
static bool type_is_simple(const struct type *type)
{
    return !type_is_aggregate(type) || type_strip(type)->dimension.is_string;
}

struct node_facts node_describe(const struct variable_node *node)
{
    const bool is_group = node->role == NODE_IS_ACCESS;
    return (struct node_facts){
        node->role,
        node->storage,
        node->name,
        node->path,
        is_group ? NULL : node->type,
        is_group || node->form.is_text ? NULL : node->value,
        is_group ? NULL : node->failure,
        node->scope.language,
        node->is_beneath_printer,
        is_group || !node->type || type_is_simple(node->type),
    };
}

static void take_dynamic_type(struct variable_node *node, struct frame_context *context)
{
    struct value whole;
    if (!node->value || node->role == NODE_IS_ACCESS)
        return;
    const struct value part = held_in_frame(node->reference ?: node->value, scope_of(node).frame);
    if (!value_dynamic_pointer(context, part, &whole) || !program_is_sound(context->program))
        return;
    const struct type *class = type_strip(type_strip(whole.type)->target);
    if (!class->name || class == type_resolve(type_strip(part.type)->target))
        return;
    node_end_walk(node);
    node_set_value(node, context, whole.type, whole);
    /* No cast leads down from a virtual base, so its members' paths start from its address. */
    free(node->owner_path);
    node->owner_path = string_format("%s(class %s*) 0x%" PRIx64, node->reference ? "*" : "",
                                     class->name, (uint64_t)value_bits(&whole));
}

bool node_find_shape(struct variable_node *node, const struct tree_options *options,
                     struct node_shape *out, struct error *error)
{
    AUTO_QUESTION question = {0};
    bool is_container;
    until_sound (node->scope.program) {
        struct frame_context *context = node_ask(node, &question);
        if (options->format.dynamic_types)
            take_dynamic_type(node, context);
        if (!shape_by_printer(node, context, options, out, &is_container))
            *out = shape_by_type(node, context, options);
        out->is_assignable = is_assignable(node, context);
    }
    return question_succeeded(node->scope.program, NULL, error);
}

bool node_list_children(struct variable_node *node, const struct tree_options *options,
                        uint64_t first, uint64_t count, node_array *out, bool *has_more,
                        struct error *error)
{
    AUTO_QUESTION question = {0};
    struct page page = {first, saturating_add(first, MIN(count, MOST_CHILDREN_AT_ONCE)),
                        .out = out};
    const size_t start = out->count;
    size_t attempts = 0;
    until_sound (node->scope.program) {
        nodes_truncate(out, start);
        page.has_more = false;
        if (attempts++)
            node_end_walk(node);
        if (!list_by_printer(node, options, &page))
            list_by_type(node, node_ask(node, &question), options, &page);
    }
    *has_more = page.has_more;
    if (question_succeeded(node->scope.program, NULL, error))
        return true;
    nodes_truncate(out, start);
    node_end_walk(node);
    return false;
}

/* False if it has a text of its own. */
static bool append_folded(const struct variable_node *node, struct frame_context *context,
                          const struct tree_options *options, struct buffer *out)
{
    struct node_shape shape;
    bool is_container;
    if (shape_by_printer(node, context, options, &shape, &is_container)) {
        buffer_string(out, is_container ? "{...}" : "");
        return is_container;
    }
    const bool refers_to_nothing = node->reference && value_is_absent(&node->reference->value);
    if (!node->type || node->form.is_string || refers_to_nothing)
        return false;
    const struct type *type = type_strip(type_referent(node->type));
    if (type_is_dimension(type))
        buffer_format(out, "[%" PRIu64 "]", shape_by_type(node, context, options).child_count);
    else if (!type_is_simple(type))
        buffer_string(out, "{...}");
    else
        return value_fetch(context, node_value(node, context)).error;
    return true;
}

static void append_value(const struct variable_node *node, struct frame_context *context,
                         const struct tree_options *options, enum node_text manner,
                         struct buffer *out)
{
    if (manner == TEXT_FOLDED && append_folded(node, context, options, out))
        return;
    struct formatter formatter = {context, &options->format, out, .language = node->scope.language};
    const struct value value = manner == TEXT_WHOLE && node->reference
                                   ? held_in_frame(node->reference, scope_of(node).frame)
                                   : node_value(node, context);
    if (node->form.is_text)
        buffer_append(out, value.bytes);
    else if (node->form.is_string)
        format_string_at(&formatter, value.address, node->form.length, type_strip(value.type));
    else if (value.is_unsaved)
        buffer_string(out, "<not saved>");
    else if (value.type->flag_names && !has_letter(&formatter) && value_is_known(&value))
        append_flags(value.type->flag_names, (uint64_t)value_bits(&value), out);
    else
        format_value(&formatter, value);
}

bool node_append_value(struct variable_node *node, const struct tree_options *options,
                       enum node_text manner, struct buffer *out, struct error *error)
{
    if (node->role == NODE_IS_ACCESS)
        return true;
    struct program *program = node->scope.program;
    AUTO_QUESTION question = {0};
    AUTO_BUFFER text = {0};
    const uint64_t later_reads = program->target->later_reads;
    until_sound (program) {
        text.size = 0;
        append_value(node, node_ask(node, &question), options, manner, &text);
    }
    if (program->target->later_reads != later_reads)
        buffer_string(&text, " " LATER_MARK);
    append_printable_lines(buffer_text(&text), out);
    return question_succeeded(program, NULL, error);
}

bool node_append_type(const struct variable_node *node, struct buffer *out, struct error *error)
{
    const struct type_options options = {node->scope.language, .is_raw = true};
    const struct type *type = node_describe(node).type;
    return !type || type_append_name(node->scope.program, type, &options, out, error);
}
