/* The children that a printer gives a node, be it built in or a script's. */
#include <inttypes.h>

#include "cmd/engine/expression/operations.h"
#include "cmd/engine/format/format.h"
#include "cmd/engine/tree/node.h"

/* An open view, and the child that it gave last. It stays open between pages, because a list, a
 * tree or a script's generator can only be walked from its start. */
struct view_walk {
    struct question question;
    struct view view;
    struct view_child last;
};

static bool open_view(struct frame_context *context, const struct tree_options *options,
                      struct value value, struct view *out)
{
    const struct format_options *format = &options->format;
    if (format->raw || value.error)
        return false;
    return (format->printers && user_view_open(context, format, value, out)) ||
           (!format->no_builtin_views && view_of(context, value, out));
}

static void close_view(struct view *view)
{
    if (view->is_users)
        user_view_close(view);
}

static bool open_view_of_node(const struct variable_node *node, struct frame_context *context,
                              const struct tree_options *options, struct view *out)
{
    return node->role != NODE_IS_ACCESS && !node->form.is_text && !node->form.is_string &&
           open_view(context, options, node_value(node, context), out);
}

bool value_has_printer(struct frame_context *context, const struct tree_options *options,
                       struct value value)
{
    struct view view;
    if (!open_view(context, options, value, &view))
        return false;
    close_view(&view);
    return true;
}

/* gdb gives no way into what an iterator or a script's heading stands for. */
static bool unfolds_inner(const struct view *view, const struct tree_options *options)
{
    return !options->as_gdb && view->kind == VIEW_VALUE && !view->next &&
           (type_is_aggregate(view->inner.type) ||
            type_strip(view->inner.type)->kind == TYPE_POINTER);
}

static uint64_t children_per_entry(const struct view *view, const struct tree_options *options)
{
    return view->kind == VIEW_MAP && options->as_gdb ? 2 : 1;
}

static enum view_hint hint_of(const struct view *view)
{
    if (view->kind == VIEW_STRING || view->inner_form.is_quoted)
        return HINT_STRING;
    return view->kind == VIEW_MAP ? HINT_MAP : view->kind == VIEW_SEQUENCE ? HINT_ARRAY : HINT_NONE;
}

bool shape_by_printer(const struct variable_node *node, struct frame_context *context,
                      const struct tree_options *options, struct node_shape *out,
                      bool *is_container)
{
    struct view view;
    struct view_child first;
    if (!open_view_of_node(node, context, options, &view))
        return false;
    *out = (struct node_shape){.has_printer = true, .hint = hint_of(&view)};
    out->is_indexed = view.kind == VIEW_SEQUENCE || view.kind == VIEW_NUMBERED;
    const bool was_sound = !view.problem;
    out->has_children = view_next(&view, &first) || (was_sound && view.problem);
    if (out->has_children)
        out->child_count = view.length > UNCOUNTED / 2
                               ? UNCOUNTED
                               : view.length * children_per_entry(&view, options);
    if (unfolds_inner(&view, options))
        *out = (struct node_shape){1, .has_children = true, .has_printer = true};
    *is_container = view.is_users ? was_sound && user_view_is_container(&view) : view.next != NULL;
    close_view(&view);
    return true;
}

static struct variable_node *printed_node(const struct variable_node *parent,
                                          struct frame_context *context, const char *name,
                                          struct value value, struct view_form form)
{
    struct variable_node *child = node_create(parent, NODE_IS_PRINTED, name);
    child->form = form;
    const struct type *type = form.is_string ? type_pointer_to(context->program, value.type)
                              : form.is_text ? NULL
                                             : value.type;
    node_set_value(child, context, type, value);
    return child;
}

static struct variable_node *text_node(const struct variable_node *parent,
                                       struct frame_context *context, const char *name,
                                       const char *text)
{
    return printed_node(parent, context, name, value_of_bytes(&unknown_type, span_of_string(text)),
                        (struct view_form){.is_text = true});
}

static void append_key(const struct variable_node *parent, struct view_walk *walk,
                       const struct tree_options *options, struct buffer *out)
{
    AUTO_NODE *key =
        printed_node(parent, walk->view.context, "", walk->last.key, walk->last.key_form);
    buffer_byte(out, '[');
    node_append_value(key, options, TEXT_WHOLE, out, NULL);
    buffer_byte(out, ']');
}

static struct variable_node *child_node(const struct variable_node *parent, struct view_walk *walk,
                                        const struct tree_options *options, uint64_t index)
{
    const struct view *view = &walk->view;
    const struct view_child *last = &walk->last;
    const bool is_key = children_per_entry(view, options) == 2 && index % 2 == 0;
    AUTO_BUFFER name = {0};
    if (view->kind == VIEW_MAP && !options->as_gdb)
        append_key(parent, walk, options, &name);
    else if (last->label && view->kind != VIEW_MAP)
        buffer_string(&name, last->label);
    else if (view->role == ROLE_HOLDER)
        buffer_string(&name, "[contained value]");
    else
        buffer_format(&name, "[%" PRIu64 "]", index);
    if (is_key)
        return printed_node(parent, view->context, buffer_text(&name), last->key, last->key_form);
    if (last->text)
        return text_node(parent, view->context, buffer_text(&name), last->text);
    struct variable_node *child =
        printed_node(parent, view->context, buffer_text(&name), last->value, last->form);
    if (parent->path && view->role == ROLE_ELEMENTS)
        node_set_path(child, string_format("(%s)[%" PRIu64 "]", parent->path, index));
    return child;
}

/* False past the last entry, and where the container proves damaged. */
static bool walk_to(struct view_walk *walk, uint64_t entry)
{
    return (entry < walk->view.at && !walk->view.problem) ||
           view_seek(&walk->view, entry, &walk->last);
}

static void list_entries(const struct variable_node *node, struct view_walk *walk,
                         const struct tree_options *options, struct page *page)
{
    struct view *view = &walk->view;
    const uint64_t each = children_per_entry(view, options);
    if (view->problem)
        return; /* its own text says so */
    uint64_t index = page->first;
    for (; index < page->end && walk_to(walk, index / each); index++)
        array_push(page->out, child_node(node, walk, options, index));
    if (index == page->end)
        page->has_more = walk_to(walk, index / each) || (view->problem && view->at == index / each);
    else if (view->problem && view->at * each == index)
        array_push(page->out, text_node(node, view->context, "<invalid>", view->problem));
}

void node_end_walk(struct variable_node *node)
{
    if (!node->walk)
        return;
    close_view(&node->walk->view);
    question_deinit(&node->walk->question);
    free(node->walk);
    node->walk = NULL;
}

/* A walk outlives the question, so it does without the frame, which could go stale. */
static bool start_walk(struct variable_node *node, const struct tree_options *options)
{
    node_end_walk(node);
    struct view_walk *walk = node->walk = allocate_zeroed(1, sizeof *walk);
    const struct expression_scope scope = {node->scope.program, .language = node->scope.language};
    return open_view_of_node(node, question_start(&walk->question, &scope)->scope.context, options,
                             &walk->view);
}

/* False if the page begins before the place where the last one left the walk. */
static bool resume_walk(struct view_walk *walk, const struct tree_options *options, uint64_t first)
{
    const struct format_options *format = &options->format;
    if (!walk || format->raw ||
        (walk->view.is_users ? !format->printers : format->no_builtin_views) ||
        first / children_per_entry(&walk->view, options) < walk->view.at - 1)
        return false;
    program_lend_types(walk->view.context->program);
    if (walk->view.is_users)
        user_view_resume(&walk->view, format);
    return true;
}

bool list_by_printer(struct variable_node *node, const struct tree_options *options,
                     struct page *page)
{
    if (!resume_walk(node->walk, options, page->first) && !start_walk(node, options)) {
        node_end_walk(node);
        return false;
    }
    struct view *view = &node->walk->view;
    if (!unfolds_inner(view, options))
        list_entries(node, node->walk, options, page);
    else if (page->first == 0 && page->end > 0)
        array_push(page->out,
                   printed_node(node, view->context, "[value]", view->inner, view->inner_form));
    if (!page->has_more || view->is_indexed || view->problem)
        node_end_walk(node);
    else if (view->is_users)
        user_view_pause(view);
    return true;
}
