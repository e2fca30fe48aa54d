/* info heap and info refs. */
#include <dwarf.h>

#include "cmd/gdb/values.h"
#include "cmd/print/heap.h"

/* A C++ program that aborts is in a frame of C, where no container could be subscripted. */
static struct held_value *evaluate(struct debugger *debugger, const char *text)
{
    struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    struct held_value *value = value_evaluate(&scope, text, &error);
    if (!value && !debugger->language) {
        scope.language = DW_LANG_C_plus_plus;
        value = value_evaluate(&scope, text, NULL);
    }
    if (!value)
        debugger_fail(debugger, &error);
    return value;
}

/* A structure stands for its own address, as an array does. */
static bool take_address(struct debugger *debugger, const char *text, uint64_t *out)
{
    if (!*text)
        return debugger_error(debugger, "Argument required (address).");
    if (!debugger->program)
        return debugger_error(debugger, "No core file now.");
    AUTO_VALUE *value = evaluate(debugger, text);
    if (!value)
        return false;
    const struct value_facts facts = value_describe(value);
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    int64_t number = (int64_t)facts.address;
    const bool is_object = facts.in_memory && type_kind_is_aggregate(facts.kind);
    if (!is_object && !value_to_integer(&scope, value, &number, &error))
        return debugger_fail(debugger, &error);
    *out = (uint64_t)number & UINT64_MAX >> (64 - 8 * debugger_word_size(debugger));
    return true;
}

bool info_heap_command(struct debugger *debugger, const char *arguments)
{
    uint64_t address = 0;
    struct address_facts facts;
    AUTO_ERROR error = {0};
    if (!take_address(debugger, arguments, &address))
        return false;
    if (!program_describe_address(debugger->program, address, &debugger->scratch, &facts, &error))
        return debugger_fail(debugger, &error);
    text_address_facts(&facts, &debugger->out);
    return true;
}

bool info_refs_command(struct debugger *debugger, const char *arguments)
{
    uint64_t address = 0;
    struct references references;
    AUTO_ERROR error = {0};
    if (!take_address(debugger, arguments, &address))
        return false;
    if (!program_find_references(debugger->program, address, &debugger->scratch, &references,
                                 &error))
        return debugger_fail(debugger, &error);
    text_references(&references, address, &debugger->out);
    debugger->control.has_cut_text |= references.unread_bytes > 0;
    return true;
}
