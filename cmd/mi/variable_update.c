/* -var-update. A core does not change, but an object does when it follows the selected frame, names
 * a convenience variable, or outlives its program. So each root is evaluated afresh, and each of
 * its descendants is taken again from its parent. */
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "cmd/mi/variables.h"

struct update {
    struct mi_server *server;
    enum print_values values;
};

/* The call that a root was made in must still be at the same place of the same thread. */
static bool select_frame_of(struct debugger *debugger, const struct object_frame *bound)
{
    struct frame_facts frame;
    if (bound->id.thread >= debugger_thread_count(debugger))
        return false;
    debugger->thread = (uint32_t)bound->id.thread + 1;
    debugger->level = bound->id.level;
    return debugger_frame_at(debugger, debugger->level, &frame) && frame.cfa == bound->cfa &&
           frame.code_address == bound->code_address;
}

static struct variable_node *evaluate_root(struct debugger *debugger,
                                           const struct variable_object *root)
{
    const uint32_t thread = debugger->thread;
    const size_t level = debugger->level;
    struct variable_node *node = NULL;
    bool has_scope = !root->frame.id.epoch || select_frame_of(debugger, &root->frame);
    if (!has_scope && node_describe(root->node).storage == STORED_GLOBALLY) {
        debugger->thread = thread;
        debugger->level = level;
        has_scope = true;
    }
    if (has_scope) {
        const struct expression_scope scope = debugger_scope(debugger);
        node = node_of_expression(&scope, root->expression, NULL);
    }
    debugger->thread = thread;
    debugger->level = level;
    return node;
}

/* NULL if it no longer exists. */
static struct variable_node *fresh_node(struct mi_server *server,
                                        const struct variable_object *object)
{
    if (object->expression)
        return evaluate_root(server->debugger, object);
    const struct tree_options options = mi_object_options(server, object->parent);
    AUTO_NODES nodes = {0};
    bool has_more;
    node_list_children(object->parent->node, &options, object->index, 1, &nodes, &has_more, NULL);
    return nodes.count ? nodes.items[--nodes.count] : NULL;
}

/* What a client has been told of a node. */
struct shown {
    struct buffer type, value;
    struct node_shape shape;
};

static void shown_deinit(struct shown *shown)
{
    buffer_deinit(&shown->type);
    buffer_deinit(&shown->value);
}
#define AUTO_SHOWN CLEANUP(shown_deinit) struct shown

static struct shown show(struct variable_node *node, const struct tree_options *options)
{
    struct shown shown = {0};
    node_find_shape(node, options, &shown.shape, NULL);
    node_append_type(node, &shown.type, NULL);
    node_append_value(node, options, TEXT_FOLDED, &shown.value, NULL);
    return shown;
}

static void report_lost(struct mi_record *reply, const struct variable_object *object)
{
    mi_open_tuple(reply, NULL);
    mi_string(reply, "name", object->name);
    mi_string(reply, "in_scope", "false");
    mi_string(reply, "type_changed", "false");
    mi_number(reply, "has_more", 0);
    mi_close_tuple(reply);
}

static void report_change(const struct update *update, const struct variable_object *object,
                          const struct shown *now, bool has_new_type, bool has_new_children)
{
    struct mi_record *reply = &update->server->reply;
    const struct node_shape *shape = &now->shape;
    const bool is_simple = shape->has_printer || node_describe(object->node).is_simple;
    mi_open_tuple(reply, NULL);
    mi_string(reply, "name", object->name);
    if (update->values == ALL_VALUES || (update->values == SIMPLE_VALUES && is_simple))
        mi_bytes(reply, "value", buffer_span(&now->value));
    mi_string(reply, "in_scope", "true");
    mi_string(reply, "type_changed", has_new_type ? "true" : "false");
    if (has_new_type)
        mi_bytes(reply, "new_type", buffer_span(&now->type));
    if (has_new_children)
        mi_number(reply, "new_num_children", shape->has_printer ? 0 : shape->child_count);
    mi_write_printer(reply, shape);
    mi_number(reply, "has_more",
              shape->has_printer && shape->has_children &&
                  object->listed_count < shape->child_count);
    mi_close_tuple(reply);
}

/* False if its children are not to be looked at. */
static bool update_object(const struct update *update, struct variable_object *object)
{
    struct mi_server *server = update->server;
    struct variable_node *node = fresh_node(server, object);
    if (!node && !debugger_goes_on(server->debugger))
        return false;
    const bool was_out_of_scope = object->is_out_of_scope;
    object->is_out_of_scope = !node;
    if (!node) {
        if (!was_out_of_scope)
            report_lost(&server->reply, object);
        return false;
    }
    const struct tree_options options = mi_object_options(server, object);
    AUTO_SHOWN before = show(object->node, &options), now = show(node, &options);
    if (!debugger_goes_on(server->debugger)) {
        node_destroy(node);
        return false;
    }
    node_destroy(object->node);
    object->node = node;
    const bool has_new_type = !span_equal(buffer_span(&before.type), buffer_span(&now.type));
    const bool has_new_children = has_new_type || before.shape.child_count != now.shape.child_count;
    if (has_new_children)
        object_delete_children(&server->variables, object);
    if (has_new_children || was_out_of_scope ||
        !span_equal(buffer_span(&before.value), buffer_span(&now.value)))
        report_change(update, object, &now, has_new_type, has_new_children);
    return true;
}

/* What is frozen changes only when it is asked for by name. */
static void update_tree(const struct update *update, struct variable_object *top,
                        const struct variable_object *named)
{
    for (struct variable_object *at = top; at && debugger_goes_on(update->server->debugger);) {
        const bool enters = (!at->is_frozen || at == named) && update_object(update, at);
        at = object_after(at, top, enters);
    }
}

bool mi_var_update(struct mi_server *server)
{
    static const char usage[] = "[PRINT_VALUES] NAME|*|@";
    struct mi_request *request = &server->request;
    struct update update = {server, NO_VALUES};
    if (mi_words_left(request) > 1 &&
        (!mi_take_print_values(request, &update.values) || mi_words_left(request) > 1))
        return mi_usage(server, usage);
    const bool only_floating = mi_take_option(request, "@");
    const bool is_for_all = only_floating || mi_take_option(request, "*");
    struct variable_object *named = is_for_all ? NULL : mi_take_object(server, usage);
    if (!is_for_all && !named)
        return false;
    mi_open_list(&server->reply, "changelist");
    if (named)
        update_tree(&update, named, named);
    for (struct variable_object *root = server->variables.top.last_child; is_for_all && root;
         root = root->previous)
        if (root->frame.is_floating || !only_floating)
            update_tree(&update, root, NULL);
    mi_close_list(&server->reply);
    return debugger_goes_on(server->debugger);
}
