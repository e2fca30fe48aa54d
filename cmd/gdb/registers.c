/* info registers and info all-registers, in the selected frame. */
#include <dwarf.h>

#include "cmd/engine/type.h"
#include "cmd/gdb/values.h"

static void append_as(struct expression_scope scope, struct held_value *value, char letter,
                      struct buffer *out)
{
    struct format_options options = FORMAT_DEFAULTS;
    options.letter = letter;
    scope.language = DW_LANG_C;
    value_append(&scope, value, &options, STYLE_BARE, out, NULL);
}

static void append_raw(struct span bytes, struct buffer *out)
{
    enum { X87_SIZE = 10 };
    buffer_string(out, "(raw 0x");
    for (size_t i = MIN(bytes.size, X87_SIZE); i--;)
        buffer_format(out, "%02x", bytes.data[i]);
    buffer_byte(out, ')');
}

/* A number is shown in hexadecimal and then as its type has it; a float the other way round. */
static bool print_register(struct debugger *debugger, const struct expression_scope *scope,
                           const char *name)
{
    AUTO_ERROR error = {0};
    AUTO_VALUE *value = register_read(scope, name, &error);
    if (!value)
        return debugger_fail(debugger, &error);
    const struct value_facts facts = value_describe(value);
    if (!facts.is_known) {
        debugger_print(debugger, "%-14s <not saved>", name);
        return true;
    }
    AUTO_BUFFER first = {0};
    AUTO_BUFFER second = {0};
    append_as(*scope, value, facts.kind == TYPE_FLOAT ? 0 : 'x', &first);
    if (type_kind_is_aggregate(facts.kind)) {
        debugger_print(debugger, "%-14s %s", name, buffer_text(&first));
        return true;
    }
    if (facts.kind == TYPE_FLOAT)
        append_raw(facts.bytes, &second);
    else if (!register_append_flags(value, &second))
        append_as(*scope, value, 0, &second);
    debugger_print(debugger, "%-14s %-19s %s", name, buffer_text(&first), buffer_text(&second));
    return true;
}

static unsigned groups_named(const char *name)
{
    return strcmp(name, "all") == 0       ? REGISTERS_ALL
           : strcmp(name, "general") == 0 ? REGISTERS_GENERAL
           : strcmp(name, "float") == 0   ? REGISTERS_FLOAT
           : strcmp(name, "vector") == 0  ? REGISTERS_VECTOR
                                          : 0;
}

bool info_registers_command(struct debugger *debugger, const char *arguments)
{
    const struct expression_scope scope = debugger_scope(debugger);
    if (!scope.frame.epoch)
        return debugger_error(debugger, "The program has no registers now.");
    string_array names = {0};
    char *rest = arena_string(&debugger->scratch, *arguments ? arguments : "general");
    for (const char *word; (word = strtok_r(rest, " \t$", &rest));)
        if (groups_named(word))
            registers_list(&scope, groups_named(word), &debugger->scratch, &names);
        else
            array_push(&names, word);
    bool succeeded = true;
    array_each (name, &names)
        succeeded = succeeded && print_register(debugger, &scope, *name);
    array_deinit(&names);
    return succeeded;
}

bool info_all_registers_command(struct debugger *debugger, const char *arguments)
{
    return info_registers_command(debugger, *arguments ? arguments : "all");
}
