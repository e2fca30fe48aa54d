/* The -var-* commands, by which a client unfolds the tree of variables. */
#include "cmd/mi/variables.h"

#include <ctype.h>
#include <inttypes.h>

#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

static const struct {
    const char *name;
    char letter;
} formats[] = {{"natural", 0},       {"binary", 't'}, {"decimal", 'd'},
               {"hexadecimal", 'x'}, {"octal", 'o'},  {"zero-hexadecimal", 'z'}};

bool mi_take_print_values(struct mi_request *request, enum print_values *out)
{
    static const char *const words[][2] = {[NO_VALUES] = {"0", "--no-values"},
                                           [ALL_VALUES] = {"1", "--all-values"},
                                           [SIMPLE_VALUES] = {"2", "--simple-values"}};
    for (enum print_values each = NO_VALUES; each <= SIMPLE_VALUES; each++) {
        if (mi_take_option(request, words[each][0]) || mi_take_option(request, words[each][1])) {
            *out = each;
            return true;
        }
    }
    return false;
}

struct tree_options mi_tree_options(const struct mi_server *server)
{
    const struct debugger *debugger = server->debugger;
    struct tree_options options = {debugger_with_printers(debugger, debugger->print),
                                   .as_gdb = true};
    options.format.pretty = options.format.pretty_arrays = false;
    return options;
}

struct tree_options mi_object_options(const struct mi_server *server,
                                      const struct variable_object *object)
{
    struct tree_options options = mi_tree_options(server);
    options.format.letter = object->letter;
    options.format.raw = object->is_raw;
    return options;
}

struct variable_object *mi_take_object(struct mi_server *server, const char *usage)
{
    const char *name = mi_take_word(&server->request);
    struct variable_object *object = name ? object_named(&server->variables, name) : NULL;
    if (!name)
        mi_usage(server, usage);
    else if (!object)
        debugger_error(server->debugger, "Variable object not found");
    return object;
}

/* For a command that takes nothing else. */
static struct variable_object *take_only_object(struct mi_server *server)
{
    if (mi_words_left(&server->request) == 1)
        return mi_take_object(server, "NAME");
    mi_usage(server, "NAME");
    return NULL;
}

bool mi_write_value(struct mi_server *server, struct variable_node *node,
                    const struct tree_options *options, enum node_text manner)
{
    AUTO_BUFFER text = {0};
    AUTO_ERROR error = {0};
    if (!node_append_value(node, options, manner, &text, &error))
        return debugger_fail(server->debugger, &error);
    mi_bytes(&server->reply, "value", buffer_span(&text));
    return true;
}

static bool write_folded(struct mi_server *server, const struct variable_object *object)
{
    const struct tree_options options = mi_object_options(server, object);
    return mi_write_value(server, object->node, &options, TEXT_FOLDED);
}

static bool is_c_or_cxx(uint16_t language)
{
    const char *name = language_name(language);
    return strcmp(name, "c") == 0 || strcmp(name, "c++") == 0;
}

bool mi_write_type(struct mi_server *server, const char *field, const struct variable_node *node)
{
    const struct node_facts facts = node_describe(node);
    const struct expression_scope scope = debugger_scope(server->debugger);
    /* gdb words a type in the language of the selected frame. Only C and C++ can share theirs. */
    const bool are_akin = is_c_or_cxx(facts.language) && is_c_or_cxx(scope.language);
    const struct type_options options = {are_akin ? scope.language : facts.language,
                                         .is_raw = true};
    AUTO_BUFFER text = {0};
    AUTO_ERROR error = {0};
    if (facts.type && !type_append_name(scope.program, facts.type, &options, &text, &error))
        return debugger_fail(server->debugger, &error);
    mi_bytes(&server->reply, field, buffer_span(&text));
    return true;
}

static bool mi_find_shape(struct mi_server *server, const struct variable_object *object,
                          struct node_shape *out)
{
    const struct tree_options options = mi_object_options(server, object);
    AUTO_ERROR error = {0};
    return node_find_shape(object->node, &options, out, &error) ||
           debugger_fail(server->debugger, &error);
}

static void write_hint(struct mi_record *reply, const struct node_shape *shape)
{
    static const char *const hints[] = {
        [HINT_ARRAY] = "array", [HINT_MAP] = "map", [HINT_STRING] = "string"};
    mi_string(reply, "displayhint", hints[shape->hint]);
}

void mi_write_printer(struct mi_record *reply, const struct node_shape *shape)
{
    write_hint(reply, shape);
    mi_string(reply, "dynamic", shape->has_printer ? "1" : NULL);
}

/* By the protocol, a printer's children count only once they have been listed. */
static uint64_t known_child_count(const struct mi_server *server,
                                  const struct variable_object *object,
                                  const struct node_shape *shape)
{
    if (shape->has_printer && !server->variables.counts_children)
        return object->listed_count;
    return shape->child_count == UNCOUNTED ? MAX(object->listed_count, shape->has_children)
                                           : shape->child_count;
}

/* Our own, for clients that heed only numchild, and so never unfold a container. */
static bool enable_child_counts(struct mi_server *server)
{
    server->variables.counts_children = true;
    return true;
}

static bool write_object(struct mi_server *server, const struct variable_object *object,
                         enum print_values values, struct node_shape *shape)
{
    struct mi_record *reply = &server->reply;
    if (!mi_find_shape(server, object, shape))
        return false;
    const struct node_facts facts = node_describe(object->node);
    mi_string(reply, "name", object->name);
    mi_string(reply, "exp", object->expression ? NULL : facts.name);
    mi_number(reply, "numchild", known_child_count(server, object, shape));
    const bool shows_value =
        values == SIMPLE_VALUES ? shape->has_printer || facts.is_simple : values == ALL_VALUES;
    if ((shows_value && !write_folded(server, object)) ||
        (facts.type && !mi_write_type(server, "type", object->node)))
        return false;
    if (object->frame.thread_number)
        mi_number(reply, "thread-id", object->frame.thread_number);
    mi_string(reply, "frozen", object->is_frozen ? "1" : NULL);
    mi_write_printer(reply, shape);
    return true;
}

/* A root is evaluated again in the frame that it was made in, unless it floats. */
static void note_frame(struct mi_server *server, struct variable_object *root)
{
    struct debugger *debugger = server->debugger;
    struct frame_facts frame;
    if (root->frame.is_floating || !debugger->program ||
        !debugger_frame_at(debugger, debugger->level, &frame))
        return;
    root->frame = (struct object_frame){frame.id, frame.code_address, .cfa = frame.cfa};
    if (node_describe(root->node).storage == STORED_IN_FRAME)
        root->frame.thread_number = debugger_thread_number(debugger, debugger->thread);
}

static bool select_frame_at(struct debugger *debugger, const char *address)
{
    const uint64_t wanted = strtoull(address, NULL, 0);
    struct frame_facts frame;
    struct frame_layout layout;
    for (size_t level = 0; debugger->program && debugger_frame_at(debugger, level, &frame);
         level++) {
        if (wanted && (frame.cfa == wanted ||
                       (frame_find_layout(debugger->program, frame.id, &layout, NULL) &&
                        layout.has_base && layout.base == wanted))) {
            debugger->level = level;
            return true;
        }
    }
    return debugger_error(debugger, "Failed to find the specified frame");
}

static bool create_root(struct mi_server *server, const char *name, const char *expression,
                        bool is_floating)
{
    struct variable_objects *objects = &server->variables;
    const struct expression_scope scope = debugger_scope(server->debugger);
    AUTO_ERROR error = {0};
    struct variable_node *node = node_of_expression(&scope, expression, &error);
    if (!node)
        return debugger_fail(server->debugger, &error);
    if (object_named(objects, name)) {
        node_destroy(node);
        return debugger_error(server->debugger, "Duplicate variable object name");
    }
    struct variable_object *root = object_add(objects, &objects->top, name, node);
    root->expression = string_format("%s", expression);
    root->frame.is_floating = is_floating;
    note_frame(server, root);
    struct node_shape shape;
    if (!write_object(server, root, ALL_VALUES, &shape)) {
        object_delete(objects, root);
        return false;
    }
    mi_number(&server->reply, "has_more", shape.has_printer && shape.has_children);
    return true;
}

static bool var_create(struct mi_server *server)
{
    struct mi_request *request = &server->request;
    struct debugger *debugger = server->debugger;
    if (mi_words_left(request) != 3)
        return mi_usage(server, "NAME FRAME EXPRESSION");
    const char *name = mi_take_word(request);
    const char *frame = mi_take_word(request);
    const char *expression = mi_take_word(request);
    if (strcmp(name, "-") == 0)
        name = arena_format(&request->arena, "var%" PRIu64, ++server->variables.last_number);
    else if (!isalpha((unsigned char)*name))
        return debugger_error(debugger, "-var-create: name of object must begin with a letter");
    const size_t level = debugger->level;
    const bool is_floating = strcmp(frame, "@") == 0;
    const bool succeeded =
        (is_floating || strcmp(frame, "*") == 0 || select_frame_at(debugger, frame)) &&
        create_root(server, name, expression, is_floating);
    debugger->level = level;
    return succeeded;
}

static bool var_delete(struct mi_server *server)
{
    const bool only_children = mi_take_option(&server->request, "-c");
    struct variable_object *object = take_only_object(server);
    if (object)
        mi_number(
            &server->reply, "ndeleted",
            (only_children ? object_delete_children : object_delete)(&server->variables, object));
    return object;
}

static bool write_children(struct mi_server *server, struct variable_object *parent, uint64_t first,
                           node_array *nodes, enum print_values values)
{
    struct mi_record *reply = &server->reply;
    mi_open_list(reply, "children");
    for (size_t i = 0; i < nodes->count; i++) {
        struct variable_object *child =
            object_add_child(&server->variables, parent, first + i, nodes->items[i]);
        struct node_shape shape;
        nodes->items[i] = NULL;
        mi_open_tuple(reply, "child");
        if (!write_object(server, child, values, &shape))
            return false;
        mi_close_tuple(reply);
    }
    mi_close_list(reply);
    parent->listed_count = MAX(parent->listed_count, first + nodes->count);
    return true;
}

static bool var_list_children(struct mi_server *server)
{
    static const char usage[] = "[PRINT_VALUES] NAME [FROM TO]";
    struct mi_request *request = &server->request;
    enum print_values values = NO_VALUES;
    int64_t from = -1, to = -1;
    if (mi_words_left(request) % 2 == 0 && !mi_take_print_values(request, &values))
        return mi_usage(server, usage);
    struct variable_object *parent = mi_take_object(server, usage);
    struct node_shape shape;
    if (!parent || !mi_find_shape(server, parent, &shape))
        return false;
    if (mi_words_left(request) && !(mi_take_integer(request, &from) &&
                                    mi_take_integer(request, &to) && !mi_words_left(request)))
        return mi_usage(server, usage);
    const bool wants_all = from < 0 || to < 0;
    const uint64_t first = wants_all ? 0 : (uint64_t)MIN(from, to);
    const struct tree_options options = mi_object_options(server, parent);
    AUTO_NODES nodes = {0};
    AUTO_ERROR error = {0};
    bool has_more;
    if (!node_list_children(parent->node, &options, first,
                            wants_all ? UINT64_MAX : (uint64_t)to - first, &nodes, &has_more,
                            &error))
        return debugger_fail(server->debugger, &error);
    mi_number(&server->reply, "numchild", nodes.count);
    write_hint(&server->reply, &shape);
    if (nodes.count && !write_children(server, parent, first, &nodes, values))
        return false;
    mi_number(&server->reply, "has_more", has_more);
    return true;
}

/* Takes any beginning of a format's name. */
static bool parse_format(struct mi_server *server, const char *word, char *letter)
{
    for (size_t i = 0; word && *word && i < COUNT_OF(formats); i++) {
        if (strncmp(formats[i].name, word, strlen(word)) == 0) {
            *letter = formats[i].letter;
            return true;
        }
    }
    return debugger_error(server->debugger, "The format must be natural, binary, decimal, "
                                            "hexadecimal, octal or zero-hexadecimal.");
}

static void write_format(struct mi_server *server, const struct variable_object *object)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].letter == object->letter)
            mi_string(&server->reply, "format", formats[i].name);
}

static bool var_set_format(struct mi_server *server)
{
    struct variable_object *object = mi_take_object(server, "NAME FORMAT");
    if (!object || !parse_format(server, mi_take_word(&server->request), &object->letter))
        return false;
    write_format(server, object);
    return write_folded(server, object);
}

static bool var_show_format(struct mi_server *server)
{
    const struct variable_object *object = take_only_object(server);
    if (object)
        write_format(server, object);
    return object;
}

static bool var_evaluate_expression(struct mi_server *server)
{
    const char *format = NULL;
    mi_take_value(&server->request, "-f", &format);
    const struct variable_object *object = take_only_object(server);
    if (!object)
        return false;
    struct tree_options options = mi_object_options(server, object);
    return (!format || parse_format(server, format, &options.format.letter)) &&
           mi_write_value(server, object->node, &options, TEXT_FOLDED);
}

static bool var_info_num_children(struct mi_server *server)
{
    const struct variable_object *object = take_only_object(server);
    struct node_shape shape;
    if (!object || !mi_find_shape(server, object, &shape))
        return false;
    mi_number(&server->reply, "numchild", known_child_count(server, object, &shape));
    return true;
}

static bool var_info_type(struct mi_server *server)
{
    const struct variable_object *object = take_only_object(server);
    return object && mi_write_type(server, "type", object->node);
}

static bool var_info_expression(struct mi_server *server)
{
    const struct variable_object *object = take_only_object(server);
    if (!object)
        return false;
    const struct node_facts facts = node_describe(object->node);
    const char *name = language_name(facts.language);
    mi_format(&server->reply, "lang", "%c%s", toupper((unsigned char)*name), name + 1);
    mi_string(&server->reply, "exp", facts.name);
    return true;
}

static bool var_info_path_expression(struct mi_server *server)
{
    const struct variable_object *object = take_only_object(server);
    if (!object)
        return false;
    const struct node_facts facts = node_describe(object->node);
    const bool is_only_group =
        facts.role == NODE_IS_ACCESS || facts.role == NODE_IS_NAMELESS_MEMBER;
    if (facts.is_beneath_printer || (!facts.path && !is_only_group))
        return debugger_error(server->debugger, "No expression leads to that variable object.");
    mi_string(&server->reply, "path_expr", facts.path ?: "");
    return true;
}

static bool var_show_attributes(struct mi_server *server)
{
    const struct variable_object *object = take_only_object(server);
    struct node_shape shape;
    if (!object || !mi_find_shape(server, object, &shape))
        return false;
    mi_string(&server->reply, "attr", shape.is_assignable ? "editable" : "noneditable");
    return true;
}

static bool var_assign(struct mi_server *server)
{
    return mi_take_object(server, "NAME EXPRESSION") &&
           debugger_error(server->debugger, "fastbt only reads: it cannot change a variable.");
}

static bool var_set_frozen(struct mi_server *server)
{
    static const char usage[] = "NAME 0|1";
    struct variable_object *object = mi_take_object(server, usage);
    int64_t flag;
    if (!object)
        return false;
    if (!mi_take_integer(&server->request, &flag) || flag < 0 || flag > 1)
        return mi_usage(server, usage);
    object->is_frozen = flag;
    return true;
}

/* An update looks only at the children that have been listed, so the range has nothing to spare. */
static bool var_set_update_range(struct mi_server *server)
{
    static const char usage[] = "NAME FROM TO";
    return mi_words_left(&server->request) == 3 ? mi_take_object(server, usage) != NULL
                                                : mi_usage(server, usage);
}

static bool var_set_visualizer(struct mi_server *server)
{
    struct variable_object *object = mi_take_object(server, "NAME VISUALIZER");
    if (!object)
        return false;
    const bool is_none = mi_take_option(&server->request, "None");
    if (!is_none && !mi_take_option(&server->request, "gdb.default_visualizer"))
        return debugger_error(server->debugger,
                              "The visualizer must be None or gdb.default_visualizer.");
    object->is_raw = is_none;
    object_delete_children(&server->variables, object);
    return true;
}

static bool enable_pretty_printing(struct mi_server *server)
{
    server->variables.uses_printers = true;
    return true;
}

const struct mi_command mi_variable_commands[] = {
    {"enable-child-counts", .run = enable_child_counts},
    {"enable-pretty-printing", .run = enable_pretty_printing},
    {"var-assign", .run = var_assign},
    {"var-create", var_create, .needs = GIVES_VALUES},
    {"var-delete", .run = var_delete},
    {"var-evaluate-expression", .run = var_evaluate_expression},
    {"var-info-expression", .run = var_info_expression},
    {"var-info-num-children", .run = var_info_num_children},
    {"var-info-path-expression", .run = var_info_path_expression},
    {"var-info-type", .run = var_info_type},
    {"var-list-children", .run = var_list_children},
    {"var-set-format", .run = var_set_format},
    {"var-set-frozen", .run = var_set_frozen},
    {"var-set-update-range", .run = var_set_update_range},
    {"var-set-visualizer", .run = var_set_visualizer},
    {"var-show-attributes", .run = var_show_attributes},
    {"var-show-format", .run = var_show_format},
    {"var-update", .run = mi_var_update},
    {0},
};
