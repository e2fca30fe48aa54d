/* The process and its files: info auxv, files, proc, program and symbol. */
#include "cmd/gdb/debugger.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"

enum { LONGEST_AUXILIARY_STRING = 4096 };

#define TAG(name) name, #name

static const struct auxiliary_tag {
    uint64_t type;
    const char *name, *meaning;
    enum { AS_HEX, AS_DECIMAL, AS_STRING } form;
} auxiliary_tags[] = {
    {TAG(AT_NULL), "End of vector", AS_HEX},
    {TAG(AT_EXECFD), "File descriptor of program", AS_DECIMAL},
    {TAG(AT_PHDR), "Program headers for program", AS_HEX},
    {TAG(AT_PHENT), "Size of program header entry", AS_DECIMAL},
    {TAG(AT_PHNUM), "Number of program headers", AS_DECIMAL},
    {TAG(AT_PAGESZ), "System page size", AS_DECIMAL},
    {TAG(AT_BASE), "Base address of interpreter", AS_HEX},
    {TAG(AT_FLAGS), "Flags", AS_HEX},
    {TAG(AT_ENTRY), "Entry point of program", AS_HEX},
    {TAG(AT_UID), "Real user ID", AS_DECIMAL},
    {TAG(AT_EUID), "Effective user ID", AS_DECIMAL},
    {TAG(AT_GID), "Real group ID", AS_DECIMAL},
    {TAG(AT_EGID), "Effective group ID", AS_DECIMAL},
    {TAG(AT_PLATFORM), "String identifying platform", AS_STRING},
    {TAG(AT_HWCAP), "Machine-dependent CPU capability hints", AS_HEX},
    {TAG(AT_CLKTCK), "Frequency of times()", AS_DECIMAL},
    {TAG(AT_SECURE), "Boolean, was exec setuid-like?", AS_DECIMAL},
    {TAG(AT_RANDOM), "Address of 16 random bytes", AS_HEX},
    {TAG(AT_HWCAP2), "Extension of AT_HWCAP", AS_HEX},
    {TAG(AT_EXECFN), "File name of executable", AS_STRING},
    {TAG(AT_SYSINFO), "Special system info/entry points", AS_HEX},
    {TAG(AT_SYSINFO_EHDR), "System-supplied DSO's ELF header", AS_HEX},
    {TAG(AT_MINSIGSTKSZ), "Minimum stack size for signal delivery", AS_HEX},
};

static void print_auxiliary(struct debugger *debugger, uint64_t type, uint64_t value)
{
    struct auxiliary_tag tag = {type, "???", "", AS_HEX};
    AUTO_BUFFER text = {0};
    for (size_t i = 0; i < COUNT_OF(auxiliary_tags); i++)
        if (auxiliary_tags[i].type == type)
            tag = auxiliary_tags[i];
    buffer_format(&debugger->out, "%-4ju %-20s %-30s ", type, tag.name, tag.meaning);
    if (tag.form == AS_DECIMAL)
        debugger_print(debugger, "%ju", value);
    else if (tag.form == AS_HEX)
        debugger_print(debugger, "0x%jx", value);
    else if (process_read_string(&debugger->program.process, value, LONGEST_AUXILIARY_STRING,
                                 &text))
        debugger_print(debugger, "0x%jx \"%s\"%s", value, buffer_text(&text),
                       text.size == LONGEST_AUXILIARY_STRING ? "..." : "");
    else
        debugger_print(debugger, "0x%jx <error: Cannot access memory at address 0x%jx>", value,
                       value + text.size);
}

bool info_auxv_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    if (!debugger->is_loaded)
        return debugger_error(debugger, "The program has no auxiliary information now.");
    const struct target *target = debugger->program.target;
    const size_t word_size = target->arch->word_size;
    struct cursor in = cursor_over(target->auxiliary_vector);
    if (!cursor_left(&in))
        return debugger_error(debugger, "No auxiliary vector found, or failed reading it.");
    for (uint64_t type = AT_IGNORE; type != AT_NULL && cursor_left(&in) >= 2 * word_size;) {
        type = cursor_uint(&in, word_size);
        print_auxiliary(debugger, type, cursor_uint(&in, word_size));
    }
    return true;
}

bool info_inferiors_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    debugger_print(debugger, "  Num  %-17s %-20s %-17s ", "Description", "Connection",
                   "Executable");
    if (!debugger->is_loaded) {
        debugger_print(debugger, "* 1    %-17s %-20s %-17s ", "<null>", "", "");
        return true;
    }
    struct process *process = &debugger->program.process;
    const struct target *target = process->target;
    struct binary *binary =
        process->executable ? module_binary(process, process->executable) : NULL;
    debugger_print(debugger, "* 1    process %-9u %-20s %s ", target->outer_pid ?: target->pid,
                   target_is_running(target) ? "1 (native)" : "1 (core)",
                   binary ? elf_real_path(binary->elf) : "");
    return true;
}

bool info_program_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    struct frame frame;
    if (debugger->is_loaded && target_is_running(debugger->program.target) &&
        stack_frame(program_stack(debugger_program(debugger), debugger->thread - 1), 0, &frame))
        debugger_print(debugger, "Program stopped at 0x%jx.", frame.pc);
    else
        debugger_print(debugger, "The program being debugged is not being run.");
    return true;
}

static void print_mappings(struct debugger *debugger, const struct target *target)
{
    const int width = 2 * target->arch->word_size + 2;
    const char *indent = target->arch->word_size == 8 ? "  " : "\t";
    buffer_format(&debugger->out, "Mapped address spaces:\n\n%s%*s %*s %10s %10s objfile\n", indent,
                  width, "Start Addr", width, "End Addr", "Size", "Offset");
    array_each (mapping, &target->mappings) {
        AUTO_FREE char *offset = string_format("0x%jx", mapping->offset);
        buffer_string(&debugger->out, indent);
        debugger_print(debugger, "%#*jx %#*jx %#10jx %10s %s", width, mapping->range.start, width,
                       mapping->range.end, mapping->range.end - mapping->range.start, offset,
                       mapping->path);
    }
}

bool info_proc_command(struct debugger *debugger, const char *arguments)
{
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No current process: you must name one.");
    const struct target *target = debugger->program.target;
    const bool wants_all = take_keyword(&arguments, "a|ll"),
               wants_mappings = take_keyword(&arguments, "m|appings");
    if (!take_keyword(&arguments, "e|xe") && *arguments)
        return debugger_error(debugger,
                              "A core has only \"info proc exe\" and \"info proc mappings\".");
    const struct module *executable = debugger->program.process.executable;
    if (target_is_running(target))
        debugger_print(debugger, "process %u", target->outer_pid);
    if (target_is_running(target) && !wants_mappings) {
        debugger_print(debugger, "cmdline = '%.*s'", (int)target->command.size,
                       (const char *)target->command.data ?: "");
        debugger_print(debugger, "exe = '%s'", executable ? executable->path : "");
    } else if (!wants_mappings)
        debugger_print(debugger, "exe = '%.*s'", (int)target->command.size,
                       (const char *)target->command.data ?: "");
    if ((wants_all || wants_mappings) && !target->mappings.count)
        debugger_warn(debugger, "unable to find mappings in core file");
    else if (wants_all || wants_mappings)
        print_mappings(debugger, target);
    return true;
}

static void print_extent(struct debugger *debugger, uint64_t start, uint64_t size)
{
    const int digits = 2 * debugger->program.process.arch->word_size;
    buffer_format(&debugger->out, "\t0x%0*jx - 0x%0*jx is ", digits, start, digits, start + size);
}

static void print_sections(struct debugger *debugger, struct module *module)
{
    struct process *process = &debugger->program.process;
    const struct binary *binary = module_binary(process, module);
    if (!binary)
        return;
    array_each (section, &binary->elf->sections) {
        if (!(section->flags & SHF_ALLOC))
            continue;
        print_extent(debugger, section->address + module->bias, section->declared_size);
        if (module == process->executable)
            debugger_print(debugger, "%s", section->name);
        else if (module->is_vdso)
            debugger_print(debugger, "%s in system-supplied DSO at 0x%jx", section->name,
                           module->range.start);
        else
            debugger_print(debugger, "%s in %s", section->name, module->link_name ?: module->path);
    }
}

static void print_file_name(struct debugger *debugger, const char *heading, const char *path)
{
    buffer_format(&debugger->out, "Local %s file:\n\t", heading);
    debugger_print(debugger, "`%s', file type elf%d.", debugger_absolute_path(debugger, path),
                   8 * debugger->program.process.arch->word_size);
}

bool info_files_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    if (!debugger->is_loaded)
        return true;
    struct process *process = &debugger->program.process;
    struct module *executable = process->executable;
    const struct binary *binary = executable ? module_binary(process, executable) : NULL;
    if (binary)
        debugger_print(debugger, "Symbols from \"%s\".",
                       debugger_absolute_path(debugger, binary->elf->path));
    if (debugger->files.pid)
        debugger_print(debugger, "Native process:");
    else
        print_file_name(debugger, "core dump", debugger->files.core);
    array_each (region, &process->target->regions) {
        print_extent(debugger, region->address, region->size);
        debugger_print(debugger, "load%td", region - process->target->regions.items + 1);
    }
    if (binary) {
        print_file_name(debugger, "exec", binary->elf->path);
        buffer_format(&debugger->out, "\tEntry point: 0x%jx\n",
                      binary->elf->header.entry + executable->bias);
        print_sections(debugger, executable);
    }
    array_each (module, process->link_order.count ? &process->link_order : &process->modules)
        if (*module != executable)
            print_sections(debugger, *module);
    return true;
}

/* Among aliases, gdb takes the file's own before those of its separate debug file. */
static void prefer_exported(const struct binary *binary, struct symbol *symbol)
{
    uint32_t number = binary->exported.count;
    if (binary->debug &&
        symbol_table_previous(&binary->exported, symbol->address, symbol->address, &number))
        symbol->name = symbol_table_get(&binary->exported, number).name;
}

static bool print_symbol_at(struct debugger *debugger, uint64_t address)
{
    struct process *process = &debugger->program.process;
    struct module *module = debugger->is_loaded ? process_module_at(process, address) : NULL;
    struct binary *binary = module ? module_binary(process, module) : NULL;
    if (!binary)
        return false;
    address -= module->bias;
    const struct section *section = elf_section_at(binary->elf, address);
    struct symbol symbol;
    const bool is_stub = binary_plt_stub(binary, address, &symbol);
    if (!section || (!is_stub && !symbols_at(binary_symbols(binary), address, &symbol)))
        return false;
    AUTO_BUFFER text = {0};
    if (!is_stub)
        prefer_exported(binary, &symbol);
    append_symbol_name(symbol.name, &text);
    buffer_string(&text, is_stub ? "@plt" : "");
    if (address != symbol.address)
        buffer_format(&text, " + %ju", address - symbol.address);
    buffer_format(&text, " in section %s", section->name);
    if (module != process->executable)
        buffer_format(&text, " of %s", module->link_name ?: module->path);
    else if (process->modules.count > 1)
        buffer_format(&text, " of %s", elf_real_path(binary->elf));
    debugger_print(debugger, "%s", buffer_text(&text));
    return true;
}

bool info_symbol_command(struct debugger *debugger, const char *arguments)
{
    int64_t address;
    if (!*arguments)
        return debugger_error(debugger, "Argument required (address).");
    if (!debugger_evaluate_integer(debugger, arguments, &address))
        return false;
    if (!print_symbol_at(debugger, (uint64_t)address))
        debugger_print(debugger, "No symbol matches %s.", arguments);
    return true;
}
