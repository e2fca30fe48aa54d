/* The roots of the tree: expressions, and a frame's variables. */
#include <dwarf.h>

#include "cmd/engine/expression/parser.h"
#include "cmd/engine/tree/node.h"
#include "cmd/engine/value/held.h"
#include "cmd/engine/value/locals.h"
#include "core/base/text.h"

/* A record has DW_AT_const_value as one of two operations that compilers do not start with. */
static enum node_storage storage_of(const struct local *local)
{
    struct cursor in = cursor_over(local->location);
    if (!cursor_left(&in))
        return STORED_NOWHERE;
    if (cursor_u8(&in) == LOCATION_LIST)
        return STORED_IN_FRAME;
    switch (cursor_u8(&in)) {
    case DW_OP_consts:
    case DW_OP_implicit_value:
        return STORED_AS_CONSTANT;
    case DW_OP_addr:
    case DW_OP_constu: /* the offset of a thread's variable */
        return STORED_GLOBALLY;
    default:
        return STORED_IN_FRAME;
    }
}

static bool is_wanted(const struct local *local, unsigned which)
{
    const enum node_storage storage = storage_of(local);
    if ((which & VARIABLES_ONLY_PLACED) &&
        (storage == STORED_NOWHERE || storage == STORED_AS_CONSTANT))
        return false;
    return which & (local->is_parameter ? VARIABLES_ARGUMENTS : VARIABLES_LOCALS);
}

static bool is_in_pieces(struct frame_context *context, const struct local *local)
{
    const struct span expression =
        context_choose_location(context, &context_pc_info(context)->record, local->location);
    piece_array pieces = {0};
    const bool is_split = expression.size && context_locate(context, expression, &pieces) &&
                          pieces.count &&
                          (pieces.items[0].bit_size || pieces.items[0].kind == PIECE_SYNTHETIC);
    array_deinit(&pieces);
    return is_split;
}

static const struct local *find_local(const local_array *locals, const char *name)
{
    array_each (local, locals)
        if (strcmp(local->name, name) == 0)
            return local;
    return NULL;
}

/* By its words: it is the frame's if one is a register, or names what only the frame has. */
static void find_storage(struct variable_node *node, const struct evaluator *evaluator,
                         const char *text)
{
    struct frame_context *context = evaluator->scope.context;
    local_array locals = {0};
    struct value unused;
    node->storage = STORED_GLOBALLY;
    if (!evaluator->scope.frame)
        return;
    frame_locals(evaluator->scope.frame, &locals);
    for (const char *at = text; *at && node->storage != STORED_IN_FRAME;) {
        const size_t length = identifier_length(at);
        const bool is_member = at > text && strchr(".:", at[-1]);
        const bool is_pointed_at = at > text + 1 && at[-2] == '-' && at[-1] == '>';
        if (length && !is_member && !is_pointed_at) {
            AUTO_FREE char *name = string_format("%.*s", (int)length, at);
            const struct local *local = find_local(&locals, name);
            if (local)
                node->storage = storage_of(local);
            else if (*name == '$' ? register_value(evaluator, name + 1, &unused)
                                  : lookup_member_of_this(&evaluator->scope, name, &unused))
                node->storage = STORED_IN_FRAME;
            node->is_in_pieces = local && !strcmp(name, text) && is_in_pieces(context, local);
        }
        at += length ?: 1;
    }
    array_deinit(&locals);
}

static bool could_have_type(const struct error *failure)
{
    return failure->code == ERROR_FAULT || failure->code == ERROR_OPTIMIZED_OUT ||
           failure->code == ERROR_UNAVAILABLE || failure->code == ERROR_LIMIT;
}

struct variable_node *node_of_expression(const struct expression_scope *scope, const char *text,
                                         struct error *error)
{
    AUTO_ERROR failure = {0};
    bool is_type_name = false;
    AUTO_VALUE *value = value_evaluate(scope, text, &failure);
    if (!value && could_have_type(&failure))
        value = value_evaluate_type(scope, text, &is_type_name, NULL);
    if (!value || is_type_name) {
        error_copy(error, &failure);
        return NULL;
    }
    struct variable_node root = {.scope = *scope};
    root.scope.program = program_of_value(scope->program, value);
    if (root.scope.program != scope->program)
        root.scope.frame = (struct frame_id){0};
    struct variable_node *node = node_create(&root, NODE_IS_EXPRESSION, text);
    node_set_path(node, string_format("%s", text));
    AUTO_QUESTION question = {0};
    until_sound (node->scope.program) {
        struct frame_context *context = node_ask(node, &question);
        node_set_value(node, context, value->value.type,
                       failure.code ? (struct value){&unknown_type, .error = &failure}
                                    : held_in_frame(value, node->scope.frame));
        find_storage(node, &question.evaluator, text);
    }
    if (question_succeeded(node->scope.program, NULL, error))
        return node;
    node_destroy(node);
    return NULL;
}

static void add_entry_value(const struct variable_node *argument, struct frame_context *context,
                            const struct local *local, node_array *out)
{
    const struct type *type = type_strip(local->type);
    unsigned __int128 number;
    /* What a reference led to on entry may have changed since. */
    if (type->kind == TYPE_REFERENCE || !type->size || type->size > sizeof number ||
        !context_value_on_entry(context, local->location, false, &number))
        return;
    AUTO_FREE char *name = string_format("%s@entry", local->name);
    struct variable_node *node = node_create(argument, NODE_IS_ENTRY_VALUE, name);
    node_set_value(node, context, local->type, value_of_number(context, local->type, number));
    if (argument->path)
        node_set_path(node, string_format("%s", name));
    array_push(out, node);
}

static void list_variables(const struct expression_scope *scope, struct question *question,
                           unsigned which, node_array *out)
{
    const struct name_scope *names = &question_start(question, scope)->scope;
    struct frame_context *context = names->context;
    local_array locals = {0};
    struct map seen = {0};
    if (names->frame)
        frame_locals(names->frame, &locals);
    array_each (local, &locals) {
        const uint64_t key = hash_bytes(span_of_string(local->name));
        const bool is_hidden = map_get(&seen, key).number;
        map_put_number(&seen, key, 1);
        if (!is_wanted(local, which))
            continue;
        const struct variable_node root = {*scope, .storage = storage_of(local)};
        struct variable_node *node =
            node_create(&root, local->is_parameter ? NODE_IS_ARGUMENT : NODE_IS_LOCAL, local->name);
        const struct value value = value_located(context, local->location, local->type);
        node_set_value(node, context, value.error ? local->type : value.type, value);
        if (!is_hidden)
            node_set_path(node, string_format("%s", local->name));
        array_push(out, node);
        if (local->is_parameter && (which & VARIABLES_ON_ENTRY))
            add_entry_value(node, context, local, out);
    }
    map_deinit(&seen);
    array_deinit(&locals);
}

bool nodes_of_frame(const struct expression_scope *scope, unsigned which, node_array *out,
                    struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    const size_t start = out->count;
    until_sound (scope->program) {
        nodes_truncate(out, start);
        list_variables(scope, &question, which, out);
    }
    return question_succeeded(scope->program, NULL, error);
}

bool frame_argument_names(struct program *program, struct frame_id id, struct arena *arena,
                          string_array *out, struct error *error)
{
    if (!frame_is_current(program, id, error))
        return false;
    local_array parameters = {0};
    struct frame frame;
    until_sound (program) {
        parameters.count = 0;
        if (frame_of_id(program, id, &frame))
            frame_parameters(&frame, &parameters);
    }
    array_each (parameter, &parameters)
        if (is_wanted(parameter, VARIABLES_ARGUMENTS | VARIABLES_ONLY_PLACED))
            array_push(out, arena_printable_string(arena, parameter->name));
    array_deinit(&parameters);
    return question_succeeded(program, NULL, error);
}
