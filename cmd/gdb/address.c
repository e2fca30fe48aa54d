/* info address and demangle. */
#include "cmd/gdb/debugger.h"
#include "core/elf/demangle.h"

static bool lacks_dwarf(const struct type *type)
{
    return !type->source && type->name && strstr(type->name, "no debug info");
}

/* What follows `Symbol "NAME" is `. */
static char *describe(struct process *process, const struct value *value, bool is_local)
{
    if (value->error)
        return string_format("a variable whose place is not known here");
    if (!value->in_memory)
        return string_format(value_is_absent(value) ? "optimized out"
                             : value->in_register   ? "a variable in a register"
                             : is_local             ? "a variable without an address"
                                                    : "constant");
    const uintmax_t address = value->address;
    if (!process_module_at(process, value->address))
        return string_format("a %svariable at address %#jx in this %s",
                             is_local ? "" : "thread-local ", address,
                             is_local ? "frame" : "thread");
    if (lacks_dwarf(value->type))
        return string_format("at %#jx in a file compiled without debugging", address);
    return string_format("%s at address %#jx",
                         value->type->kind == TYPE_FUNCTION ? "a function" : "static storage",
                         address);
}

bool info_address_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments)
        return debugger_error(debugger, "Argument required.");
    const struct name_scope scope = debugger_evaluator(debugger).scope;
    struct value value;
    const bool is_local = lookup_local(&scope, arguments, &value);
    if (!is_local && lookup_member_of_this(&scope, arguments, &value)) {
        debugger_print(debugger, "Symbol \"%s\" is a field of the local class variable `this'",
                       arguments);
        return true;
    }
    if (!is_local && !lookup_value(&scope, arguments, &value))
        return debugger_error(debugger, "No symbol \"%s\" in current context.", arguments);
    AUTO_FREE char *text = describe(&scope.context->program->process, &value, is_local);
    debugger_print(debugger, "Symbol \"%s\" is %s.", arguments, text);
    return true;
}

bool demangle_command(struct debugger *debugger, const char *arguments)
{
    AUTO_BUFFER text = {0};
    if (take_keyword(&arguments, "-l") && !take_keyword(&arguments, "c++"))
        take_keyword(&arguments, "rust");
    take_keyword(&arguments, "--");
    demangle(arguments, NAME_AS_SYMBOL, &text);
    if (strcmp(arguments, buffer_text(&text)) == 0)
        return debugger_error(debugger, "Can't demangle \"%s\"", arguments);
    debugger_print(debugger, "%s", buffer_text(&text));
    return true;
}
