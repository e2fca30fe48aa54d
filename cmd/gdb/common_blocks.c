/* info common. */
#include "cmd/engine/common_block.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "core/base/text.h"

static void print_variable(struct debugger *debugger, const struct expression_scope *scope,
                           const char *name)
{
    AUTO_ERROR error = {0};
    AUTO_VALUE *value = value_evaluate(scope, name, &error);
    append_printable(span_of_string(name), &debugger->out);
    buffer_string(&debugger->out, " = ");
    if (value && value_append(scope, value, &debugger->print, STYLE_BARE, &debugger->out, &error))
        buffer_byte(&debugger->out, '\n');
    else
        debugger_print(debugger, "<error reading variable: %s>", error.message);
}

bool info_common_command(struct debugger *debugger, const char *arguments)
{
    struct frame_facts frame;
    if (!debugger->program)
        return debugger_error(debugger, "No frame selected.");
    if (!debugger_frame(debugger, &frame))
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    CLEANUP(arena_deinit) struct arena arena = {0};
    common_name_array names = {0};
    const char *block = NULL;
    names_in_common_blocks(&scope, &arena, &names);
    array_each (name, &names) {
        if (*arguments && strcasecmp(arguments, name->block) != 0)
            continue;
        if (name->block != block) {
            buffer_string(&debugger->out, block ? "\n" : "");
            if (strcmp(name->block, "__BLNK__") == 0)
                debugger_print(debugger, "Contents of blank COMMON block:");
            else
                debugger_print(debugger, "Contents of F77 COMMON block '%s':", name->block);
        }
        block = name->block;
        print_variable(debugger, &scope, name->variable);
    }
    array_deinit(&names);
    if (!frame.location->has_debug_information)
        debugger_print(debugger, "No symbol table info available.");
    else if (!block && *arguments)
        debugger_print(debugger, "No common block '%s'.", arguments);
    else if (!block)
        debugger_print(debugger, "No common blocks.");
    return true;
}
