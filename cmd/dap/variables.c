/* Scopes, variables and the values of expressions, from the engine's tree. */
#include <dwarf.h>

#include "cmd/dap/server.h"
#include "cmd/engine/type_parts.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "cmd/print/json.h"

/* A page is what a client gets that asks for no number of children. */
enum { RUN_LENGTH = 100, PAGE_LENGTH = 1000, LONGEST_PAGE = 10000 };
/* How much of a value its line shows, if it can also be unfolded. */
enum { PREVIEW_DEPTH = 2, PREVIEW_ELEMENTS = 50 };

static struct tree_options tree_options_of(const struct dap_server *server)
{
    struct tree_options options = {
        .format = debugger_with_printers(server->debugger, server->debugger->print)};
    options.format.pretty = options.format.pretty_arrays = false;
    if (json_is_true(json_object_get(json_object_get(server->arguments, "format"), "hex")))
        options.format.integer_letter = 'x';
    return options;
}

static void make_room(struct dap_server *server)
{
    if (!references_are_full(&server->references))
        return;
    references_clear(&server->references);
    if (server->client.takes_invalidation)
        dap_send_later(server, "invalidated", json_pack("{s[s]}", "areas", "variables"));
}

static bool has_expired(struct dap_server *server)
{
    return debugger_error(server->debugger,
                          "That variable is unknown or out of date; select its frame again.");
}

static bool list_registers(struct debugger *debugger, struct expression_scope scope,
                           node_array *out)
{
    string_array names = {0};
    scope.language = DW_LANG_C;
    scope.options.refusal = NULL;
    registers_list(&scope, REGISTERS_GENERAL, &debugger->scratch, &names);
    array_each (name, &names) {
        struct variable_node *node =
            node_of_expression(&scope, arena_format(&debugger->scratch, "$%s", *name), NULL);
        if (node)
            array_push(out, node);
    }
    array_deinit(&names);
    return debugger_goes_on(debugger);
}

/* gdb lists an inlined function's variables twice, the second time without their places. */
static void drop_doubles(node_array *nodes)
{
    size_t kept = 0;
    array_each (node, nodes) {
        const struct node_facts facts = node_describe(*node);
        if (facts.role == NODE_IS_LOCAL && !facts.path && facts.storage == STORED_NOWHERE)
            node_destroy(*node);
        else
            nodes->items[kept++] = *node;
    }
    nodes->count = kept;
}

static bool list_scope(struct dap_server *server, const struct reference_run *run, node_array *out)
{
    struct debugger *debugger = server->debugger;
    if (!dap_select_frame(server, (int64_t)run->origin))
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    if (run->kind == REFERS_TO_REGISTERS)
        return list_registers(debugger, scope, out);
    const unsigned which =
        run->kind == REFERS_TO_LOCALS ? VARIABLES_LOCALS : VARIABLES_ARGUMENTS | VARIABLES_ON_ENTRY;
    AUTO_ERROR error = {0};
    if (!nodes_of_frame(&scope, which, out, &error))
        return debugger_fail(debugger, &error);
    drop_doubles(out);
    return true;
}

struct page {
    uint64_t first, count;
    node_array nodes;
    bool has_more;
};

static void page_deinit(struct page *page)
{
    nodes_deinit(&page->nodes);
}

/* The parent is a scope, or a node that is kept. */
static bool list_page(struct dap_server *server, uint64_t parent, struct page *page)
{
    struct variable_node *node = references_node(&server->references, parent);
    if (node) {
        const struct tree_options options = tree_options_of(server);
        AUTO_ERROR error = {0};
        return node_list_children(node, &options, page->first, page->count, &page->nodes,
                                  &page->has_more, &error) ||
               debugger_fail(server->debugger, &error);
    }
    struct reference_run run;
    AUTO_NODES all = {0};
    if (!references_find(&server->references, parent, &run) || run.kind > REFERS_TO_REGISTERS)
        return has_expired(server);
    if (!list_scope(server, &run, &all))
        return false;
    for (uint64_t i = page->first; i < MIN(all.count, page->first + page->count); i++) {
        array_push(&page->nodes, all.items[i]);
        all.items[i] = NULL;
    }
    page->has_more = page->first + page->count < all.count;
    return true;
}

static uint64_t hash_names(struct variable_node *const *nodes, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash, hash_bytes(span_of_string(node_describe(nodes[i]).name ?: "")));
    return hash;
}

static bool remake_child(struct dap_server *server, uint64_t reference)
{
    struct reference_run run;
    if (!references_find(&server->references, reference, &run))
        return has_expired(server);
    CLEANUP(page_deinit) struct page page = {.first = run.first, .count = run.count};
    if (!list_page(server, run.origin, &page))
        return false;
    const uint64_t index = reference - run.reference;
    if (!page.nodes.items || page.nodes.count != run.count ||
        hash_names(page.nodes.items, run.count) != run.names)
        return has_expired(server);
    struct variable_node **node = &page.nodes.items[index];
    references_keep(&server->references, reference, *node);
    *node = NULL;
    return true;
}

/* Makes its node again if need be, from the nearest ancestor that is kept. */
static bool revive(struct dap_server *server, uint64_t reference)
{
    const struct references *references = &server->references;
    u64_array missing = {0};
    for (struct reference_run run;
         references_find(references, reference, &run) && run.kind == REFERS_TO_CHILD &&
         !references_node(references, reference);
         reference = run.origin)
        array_push(&missing, reference);
    bool succeeded = true;
    while (succeeded && missing.count)
        succeeded = remake_child(server, missing.items[--missing.count]);
    array_deinit(&missing);
    return succeeded;
}

/* Clients page only through children that are called indexed, and only if they know how many. */
static bool is_paged(const struct node_shape *shape)
{
    return shape->has_children && shape->child_count <= INT32_MAX &&
           (shape->is_indexed || shape->has_printer);
}

/* Such a value cannot be read whole, but its parts can. */
static bool is_too_large(struct debugger *debugger, const struct variable_node *node)
{
    const struct held_value *value = node_describe(node).value;
    uint64_t size;
    return value && debugger->max_value_size &&
           type_measure(debugger_program(debugger), value_describe(value).type, &size, NULL) &&
           size > debugger->max_value_size;
}

static json_t *value_text(struct debugger *debugger, struct variable_node *node,
                          struct tree_options options, bool is_preview)
{
    if (is_preview) {
        options.format.max_depth = MIN(options.format.max_depth, PREVIEW_DEPTH);
        options.format.elements = MIN(options.format.elements ?: UINT64_MAX, PREVIEW_ELEMENTS);
        options.format.hide_static_members = true;
    }
    AUTO_BUFFER text = {0};
    AUTO_ERROR error = {0};
    const bool is_folded = is_preview && is_too_large(debugger, node);
    if (!node_append_value(node, &options, is_folded ? TEXT_FOLDED : TEXT_WHOLE, &text, &error))
        buffer_format(&text, "<error: %s>", error.message);
    return dap_text(buffer_span(&text));
}

/* Where a pointer points, and where anything else lies. */
static json_t *memory_reference(struct debugger *debugger, struct held_value *value)
{
    const struct value_facts facts = value_describe(value);
    if (facts.kind != TYPE_POINTER)
        return facts.in_memory ? json_address(facts.address) : NULL;
    const struct expression_scope scope = {debugger_program(debugger), .language = DW_LANG_C};
    int64_t address;
    return value_to_integer(&scope, value, &address, NULL) && address
               ? json_address(truncate_to((uint64_t)address, debugger_word_size(debugger)))
               : NULL;
}

static json_t *presentation_of(enum node_role role)
{
    json_t *hint = json_pack("{s[s]}", "attributes", "readOnly");
    if (role == NODE_IS_STATIC_MEMBER)
        json_array_append_new(json_object_get(hint, "attributes"), json_string("static"));
    if (role == NODE_IS_BASE)
        dap_set(hint, "kind", json_string("baseClass"));
    return hint;
}

/* All but its name, its value and its reference. Returns whether it can be unfolded. */
static bool describe(struct dap_server *server, struct variable_node *node,
                     const struct tree_options *options, json_t *object)
{
    struct node_shape shape;
    if (!node_find_shape(node, options, &shape, NULL))
        shape = (struct node_shape){0};
    const struct node_facts facts = node_describe(node);
    AUTO_BUFFER type = {0};
    if (node_append_type(node, &type, NULL) && type.size)
        dap_set(object, "type", dap_text(buffer_span(&type)));
    if (is_paged(&shape))
        dap_set(object, "indexedVariables", json_integer((json_int_t)shape.child_count));
    json_t *memory = facts.value ? memory_reference(server->debugger, facts.value) : NULL;
    const bool points_nowhere =
        !memory && facts.value && value_describe(facts.value).kind == TYPE_POINTER;
    dap_set(object, "memoryReference", memory);
    dap_set(object, "presentationHint", presentation_of(facts.role));
    return shape.has_children && (shape.has_printer || !points_nowhere);
}

static json_t *variable_object(struct dap_server *server, struct variable_node *node,
                               const struct tree_options *options, uint64_t reference)
{
    json_t *object = json_object();
    const bool unfolds = describe(server, node, options, object);
    const struct node_facts facts = node_describe(node);
    const bool is_hidden =
        !facts.path && (facts.role == NODE_IS_LOCAL || facts.role == NODE_IS_ARGUMENT);
    AUTO_FREE char *name =
        string_format(facts.role == NODE_IS_ELEMENT && *facts.name != '[' ? "[%s]%s" : "%s%s",
                      facts.name, is_hidden ? " (shadowed)" : "");
    dap_set(object, "name", json_printable(name));
    dap_set(object, "value", value_text(server->debugger, node, *options, unfolds));
    dap_set(object, "variablesReference", json_integer(unfolds ? (json_int_t)reference : 0));
    if (facts.path)
        dap_set(object, "evaluateName", json_printable(facts.path));
    return object;
}

static void add_page(struct dap_server *server, uint64_t parent, const struct page *page,
                     const struct tree_options *options, json_t *list)
{
    for (size_t at = 0; at < page->nodes.count && debugger_goes_on(server->debugger);) {
        const size_t count = MIN(page->nodes.count - at, RUN_LENGTH);
        const uint64_t first = references_add(
            &server->references,
            (struct reference_run){.kind = REFERS_TO_CHILD,
                                   .count = (uint32_t)count,
                                   .origin = parent,
                                   .first = page->first + at,
                                   .names = hash_names(page->nodes.items + at, count)});
        for (size_t i = 0; i < count; i++, at++)
            json_array_append_new(
                list, variable_object(server, page->nodes.items[at], options, first + i));
    }
}

static void add_rest(struct dap_server *server, uint64_t parent, uint64_t first, json_t *list)
{
    const uint64_t reference =
        references_add(&server->references,
                       (struct reference_run){
                           .kind = REFERS_TO_REST, .count = 1, .origin = parent, .first = first});
    json_array_append_new(list,
                          json_pack("{so ss sI s{ss}}", "name", json_sprintf("[%ju...]", first),
                                    "value", "", "variablesReference", (json_int_t)reference,
                                    "presentationHint", "kind", "virtual"));
}

/* A node's children are all named or all indexed. */
static bool passes_filter(struct dap_server *server, uint64_t reference,
                          const struct tree_options *options, const char *filter)
{
    struct variable_node *node = references_node(&server->references, reference);
    struct node_shape shape;
    const bool is_indexed =
        node && node_find_shape(node, options, &shape, NULL) && is_paged(&shape);
    return strcmp(filter, is_indexed ? "named" : "indexed") != 0;
}

bool dap_variables(struct dap_server *server)
{
    int64_t reference = 0, start = 0, count = 0;
    const char *filter = "";
    struct reference_run run;
    if (!dap_require(server, "variablesReference") ||
        !dap_integer(server, "variablesReference", 1, INT32_MAX, &reference) ||
        !dap_integer(server, "start", 0, UINT32_MAX, &start) ||
        !dap_integer(server, "count", 0, INT64_MAX, &count) ||
        !dap_string(server, "filter", &filter))
        return false;
    make_room(server);
    if (!references_find(&server->references, (uint64_t)reference, &run))
        return has_expired(server);
    const bool is_rest = run.kind == REFERS_TO_REST;
    const uint64_t parent = is_rest ? run.origin : (uint64_t)reference;
    struct tree_options options = tree_options_of(server);
    if (run.kind == REFERS_TO_REGISTERS)
        options.format.integer_letter = 'x';
    json_t *list = dap_list(server, "variables");
    if (!revive(server, parent))
        return false;
    if (!passes_filter(server, (uint64_t)reference, &options, filter))
        return true;
    CLEANUP(page_deinit)
    struct page page = {.first = (uint64_t)start + (is_rest ? run.first : 0),
                        .count = count ? (uint64_t)MIN(count, LONGEST_PAGE) : PAGE_LENGTH};
    if (!list_page(server, parent, &page))
        return false;
    add_page(server, parent, &page, &options, list);
    if (page.has_more && page.count != (uint64_t)count)
        add_rest(server, parent, page.first + page.nodes.count, list);
    return true;
}

bool dap_scopes(struct dap_server *server)
{
    /* Editors unfold the first. */
    static const struct {
        const char *name, *hint;
        enum reference_kind kind;
    } scopes[] = {{"Locals", "locals", REFERS_TO_LOCALS},
                  {"Arguments", "arguments", REFERS_TO_ARGUMENTS},
                  {"Registers", "registers", REFERS_TO_REGISTERS}};
    int64_t frame = 0;
    if (!dap_require(server, "frameId") || !dap_integer(server, "frameId", 1, INT64_MAX, &frame) ||
        !dap_select_frame(server, frame))
        return false;
    make_room(server);
    /* The user has chosen another frame, so the console follows the editor again. */
    if (frame != server->console.frame)
        server->console.frame = 0;
    json_t *list = dap_list(server, "scopes");
    if (dap_is_script_frame(server, frame) ||
        !program_can_give(debugger_program(server->debugger), GIVES_VALUES, NULL))
        return true;
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        const uint64_t reference = references_add(
            &server->references,
            (struct reference_run){.kind = scopes[i].kind, .count = 1, .origin = (uint64_t)frame});
        json_array_append_new(list,
                              json_pack("{ss ss sI sb}", "name", scopes[i].name, "presentationHint",
                                        scopes[i].hint, "variablesReference", (json_int_t)reference,
                                        "expensive", false));
    }
    return true;
}

bool dap_show_expression(struct dap_server *server, const char *text, bool is_whole)
{
    struct debugger *debugger = server->debugger;
    if (!debugger_can_answer(debugger, GIVES_VALUES))
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    struct tree_options options = tree_options_of(server);
    AUTO_ERROR error = {0};
    AUTO_NODE *node = node_of_expression(&scope, text, &error);
    if (!node)
        return debugger_fail(debugger, &error);
    if (node_describe(node).failure)
        return debugger_error(debugger, "%s", node_describe(node).failure);
    make_room(server);
    const bool unfolds = describe(server, node, &options, server->body);
    if (is_whole)
        options.format.elements = 0;
    dap_set(server->body, "result", value_text(debugger, node, options, unfolds && !is_whole));
    uint64_t reference = 0;
    if (unfolds) {
        reference = references_add_expression(&server->references, node);
        node = NULL;
    }
    dap_set(server->body, "variablesReference", json_integer((json_int_t)reference));
    return true;
}
