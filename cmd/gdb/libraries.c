/* info sharedlibrary */
#include "cmd/gdb/process_info.h"
#include "core/base/text.h"

/* Returns whether it lacks debug information. */
static bool print_library(struct debugger *debugger, const struct module_facts *library, int width)
{
    const bool is_read = library->text.start != 0;
    const bool is_bare = is_read && !library->has_dwarf;
    const int digits = 2 * debugger_word_size(debugger);
    if (is_read)
        buffer_format(&debugger->out, "0x%0*jx  0x%0*jx  ", digits, library->text.start, digits,
                      library->text.end);
    else
        buffer_format(&debugger->out, "%*s", 2 * width, "");
    buffer_format(&debugger->out, "%-12s", !is_read ? "No" : is_bare ? "Yes (*)" : "Yes");
    append_printable(span_of_string(library->name), &debugger->out);
    buffer_byte(&debugger->out, '\n');
    return is_bare;
}

bool info_libraries_command(struct debugger *debugger, const char *arguments)
{
    struct module_list libraries = {0};
    if (debugger->program)
        libraries = program_libraries(debugger->program, arguments, &debugger->scratch);
    const int width = 2 * debugger_word_size(debugger) + 4;
    bool has_heading = false, any_is_bare = false;
    array_each (library, &libraries) {
        if (library->is_vdso)
            continue;
        if (!has_heading)
            buffer_format(&debugger->out, "%-*s%-*sSyms Read   Shared Object Library\n", width,
                          "From", width, "To");
        has_heading = true;
        any_is_bare |= print_library(debugger, library, width);
    }
    if (!has_heading)
        buffer_string(&debugger->out, *arguments ? "No shared libraries matched.\n"
                                                 : "No shared libraries loaded at this time.\n");
    if (any_is_bare)
        buffer_string(&debugger->out, "(*): Shared library is missing debugging information.\n");
    return true;
}
