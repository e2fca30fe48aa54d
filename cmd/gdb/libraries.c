/* info sharedlibrary */
#include "cmd/gdb/debugger.h"
#include "core/base/text.h"

/* Returns whether it lacks debug information. */
static bool print_library(struct debugger *debugger, struct module *module, int width)
{
    struct process *process = &debugger->program.process;
    struct binary *binary = module_binary(process, module);
    const struct section *text = elf_section(binary ? binary->elf : NULL, ".text");
    const bool is_bare = text && !binary_dwarf_file(binary);
    const int digits = 2 * process->arch->word_size;
    if (text)
        buffer_format(&debugger->out, "0x%0*jx  0x%0*jx  ", digits, text->address + module->bias,
                      digits, text->address + text->size + module->bias);
    else
        buffer_format(&debugger->out, "%*s", 2 * width, "");
    buffer_format(&debugger->out, "%-12s", !text ? "No" : is_bare ? "Yes (*)" : "Yes");
    append_printable(span_of_string(module->link_name ?: module->path), &debugger->out);
    buffer_byte(&debugger->out, '\n');
    return is_bare;
}

bool info_libraries_command(struct debugger *debugger, const char *arguments)
{
    const struct process *process = &debugger->program.process;
    const module_array none = {0};
    const module_array *modules = !debugger->is_loaded        ? &none
                                  : process->link_order.count ? &process->link_order
                                                              : &process->modules;
    bool has_heading = false, any_is_bare = false;
    array_each (module, modules) {
        const int width = 2 * process->arch->word_size + 4;
        if (*module == process->executable || (*module)->is_vdso ||
            !strstr((*module)->link_name ?: (*module)->path, arguments))
            continue;
        if (!has_heading)
            buffer_format(&debugger->out, "%-*s%-*sSyms Read   Shared Object Library\n", width,
                          "From", width, "To");
        has_heading = true;
        any_is_bare |= print_library(debugger, *module, width);
    }
    if (!has_heading)
        buffer_string(&debugger->out, *arguments ? "No shared libraries matched.\n"
                                                 : "No shared libraries loaded at this time.\n");
    if (any_is_bare)
        buffer_string(&debugger->out, "(*): Shared library is missing debugging information.\n");
    return true;
}
