/* The commands that list frames' variables, and the one that evaluates an expression. */
#include "cmd/engine/value_parts.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "cmd/mi/variables.h"

struct listing_request {
    enum print_values values;
    unsigned which; /* enum frame_variables */
    bool skips_unavailable;
};

static bool take_listing_request(struct mi_request *request, struct listing_request *out)
{
    for (;;) {
        if (mi_take_option(request, "--skip-unavailable"))
            out->skips_unavailable = true;
        else if (!mi_take_option(request, "--no-frame-filters"))
            return mi_take_print_values(request, &out->values);
    }
}

static bool is_unavailable(struct variable_node *node, const struct tree_options *options)
{
    AUTO_BUFFER text = {0};
    return node_append_value(node, options, TEXT_FOLDED, &text, NULL) &&
           strcmp(buffer_text(&text), "<unavailable>") == 0;
}

static bool write_variable(struct mi_server *server, const struct listing_request *listing,
                           const struct tree_options *options, struct variable_node *node)
{
    struct mi_record *reply = &server->reply;
    const struct node_facts facts = node_describe(node);
    const bool has_both_kinds =
        (listing->which & VARIABLES_ARGUMENTS) && (listing->which & VARIABLES_LOCALS);
    const bool is_tuple = listing->values != NO_VALUES || has_both_kinds;
    const bool shows_value =
        listing->values == ALL_VALUES || (listing->values == SIMPLE_VALUES && facts.is_simple);
    if ((facts.role == NODE_IS_ENTRY_VALUE && !shows_value) ||
        (listing->skips_unavailable && is_unavailable(node, options)))
        return true;
    if (is_tuple)
        mi_open_tuple(reply, NULL);
    mi_string(reply, "name", facts.name);
    mi_string(reply, "arg", has_both_kinds && facts.role != NODE_IS_LOCAL ? "1" : NULL);
    if ((listing->values == SIMPLE_VALUES && !mi_write_type(server, "type", node)) ||
        (shows_value && !mi_write_value(server, node, options, TEXT_WHOLE)))
        return false;
    if (is_tuple)
        mi_close_tuple(reply);
    return true;
}

/* Those of the selected frame. */
static bool write_variables(struct mi_server *server, const char *field,
                            const struct listing_request *listing)
{
    struct debugger *debugger = server->debugger;
    const struct expression_scope scope = debugger_scope(debugger);
    const struct tree_options options = mi_tree_options(server);
    const bool wants_entry_values =
        listing->values != NO_VALUES && debugger->frame_style.entry_values != ENTRY_NO;
    AUTO_NODES nodes = {0};
    AUTO_ERROR error = {0};
    if (!nodes_of_frame(&scope,
                        listing->which | VARIABLES_ONLY_PLACED |
                            (wants_entry_values ? VARIABLES_ON_ENTRY : 0),
                        &nodes, &error))
        return debugger_fail(debugger, &error);
    mi_open_list(&server->reply, field);
    array_each (node, &nodes)
        if (!write_variable(server, listing, &options, *node))
            return false;
    mi_close_list(&server->reply);
    return true;
}

static bool list_in_frame(struct mi_server *server, const char *field, unsigned which)
{
    struct listing_request listing = {.which = which};
    struct frame_facts frame;
    if (!take_listing_request(&server->request, &listing) || mi_words_left(&server->request))
        return mi_usage(server, "[--no-frame-filters] [--skip-unavailable] PRINT_VALUES");
    return debugger_frame(server->debugger, &frame) && write_variables(server, field, &listing);
}

static bool stack_list_locals(struct mi_server *server)
{
    return list_in_frame(server, "locals", VARIABLES_LOCALS);
}

static bool stack_list_variables(struct mi_server *server)
{
    return list_in_frame(server, "variables", VARIABLES_ARGUMENTS | VARIABLES_LOCALS);
}

/* Editors ask this of every frame of every thread, so it must not wait for whole types. */
static bool write_argument_names(struct mi_server *server, const struct frame_facts *frame)
{
    string_array names = {0};
    AUTO_ERROR error = {0};
    const bool succeeded = frame_argument_names(server->debugger->program, frame->id,
                                                &server->request.arena, &names, &error);
    mi_open_list(&server->reply, "args");
    array_each (name, &names)
        mi_string(&server->reply, "name", *name);
    mi_close_list(&server->reply);
    array_deinit(&names);
    return succeeded || debugger_fail(server->debugger, &error);
}

static bool write_frames(struct mi_server *server, const struct listing_request *listing,
                         size_t low, size_t high)
{
    struct debugger *debugger = server->debugger;
    struct mi_record *reply = &server->reply;
    struct frame_facts frame;
    if (!debugger_frame_at(debugger, low, &frame))
        return debugger_error(debugger, "-stack-list-arguments: Not enough frames in stack.");
    mi_open_list(reply, "stack-args");
    for (size_t level = low; level <= high && debugger_frame_at(debugger, level, &frame); level++) {
        debugger->level = level;
        mi_open_tuple(reply, "frame");
        mi_number(reply, "level", level);
        if (!(listing->values == NO_VALUES ? write_argument_names(server, &frame)
                                           : write_variables(server, "args", listing)))
            return false;
        mi_close_tuple(reply);
    }
    mi_close_list(reply);
    return true;
}

static bool stack_list_arguments(struct mi_server *server)
{
    struct mi_request *request = &server->request;
    struct debugger *debugger = server->debugger;
    struct listing_request listing = {.which = VARIABLES_ARGUMENTS};
    struct frame_facts frame;
    int64_t low = 0, high = -1;
    if (!take_listing_request(request, &listing) ||
        (mi_words_left(request) && !(mi_take_integer(request, &low) &&
                                     mi_take_integer(request, &high) && !mi_words_left(request))))
        return mi_usage(server, "[--no-frame-filters] [--skip-unavailable] PRINT_VALUES "
                                "[FRAME_LOW FRAME_HIGH]");
    if (!debugger_frame(debugger, &frame))
        return false;
    const size_t selected = debugger->level;
    const bool succeeded =
        write_frames(server, &listing, (size_t)MAX(low, 0), high < 0 ? SIZE_MAX : (size_t)high);
    debugger->level = selected;
    return succeeded;
}

static bool data_evaluate_expression(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    if (mi_words_left(&server->request) != 1)
        return mi_usage(server, "EXPRESSION");
    AUTO_VALUE *value = debugger_read(debugger, mi_take_word(&server->request));
    if (!value)
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    const struct format_options options = debugger_with_printers(debugger, debugger->print);
    AUTO_BUFFER text = {0};
    AUTO_ERROR error = {0};
    if (!register_append_flags(value, &text) &&
        !value_append_bare(&scope, value, &options, (struct bare_text){0}, &text, &error))
        return debugger_fail(debugger, &error);
    mi_bytes(&server->reply, "value", buffer_span(&text));
    return true;
}

const struct mi_command mi_frame_variable_commands[] = {
    {"data-evaluate-expression", data_evaluate_expression, .needs = GIVES_VALUES},
    {"stack-list-arguments", stack_list_arguments, .needs = GIVES_VALUES},
    {"stack-list-locals", stack_list_locals, .needs = GIVES_VALUES},
    {"stack-list-variables", stack_list_variables, .needs = GIVES_VALUES},
    {0},
};
