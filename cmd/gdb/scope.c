/* info scope. */
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "core/base/text.h"

/* Of several sites, gdb takes one. */
static bool find_address(struct debugger *debugger, const char *text, uint64_t *out)
{
    AUTO_SITES sites = {0};
    if (!linespec_find(debugger, text, LINESPEC_FOR_CODE, NULL, &sites))
        return false;
    const struct site *site = array_last(&sites);
    *out = site->kind == SITE_FUNCTION
               ? code_after_prologue(debugger_program(debugger), site->address)
               : site->address;
    if (site->kind != SITE_LINE)
        return true;
    line_code_array codes = {0};
    const bool is_read = find_code_of_lines(debugger, &sites, &codes), is_found = codes.count;
    if (is_found)
        *out = codes.items[0].range.start;
    else if (is_read && strchr(text, ':'))
        debugger_error(debugger, "No line %u in file \"%s\".", site->location.line,
                       site->location.file);
    else if (is_read)
        debugger_error(debugger, "No line %u in the current file.", site->location.line);
    array_deinit(&codes);
    return is_read && is_found;
}

bool info_scope_command(struct debugger *debugger, const char *arguments)
{
    uint64_t address;
    if (!*arguments)
        return debugger_error(debugger,
                              "requires an argument (function, line or *addr) to define a scope");
    if (!find_address(debugger, arguments, &address))
        return false;
    scoped_name_array names = {0};
    AUTO_ERROR error = {0};
    if (!code_list_scope(debugger_program(debugger), address, &debugger->scratch, &names, &error)) {
        array_deinit(&names);
        return debugger_fail(debugger, &error);
    }
    debugger_print(debugger, "Scope for %s%s", arguments,
                   names.count ? ":" : " contains no locals or arguments.");
    array_each (name, &names) {
        buffer_string(&debugger->out, "Symbol ");
        append_printable(span_of_string(name->name), &debugger->out);
        buffer_format(&debugger->out, " is %s", name->location ?: "optimized out");
        if (name->location && name->size)
            buffer_format(&debugger->out, ", length %ju", name->size);
        buffer_string(&debugger->out, ".\n");
    }
    array_deinit(&names);
    return true;
}
