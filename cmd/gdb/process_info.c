/* The process and its files: info auxv, files, proc, program and symbol. */
#include "cmd/gdb/process_info.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/inferior.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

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
    else if (program_read_string(debugger->program, value, LONGEST_AUXILIARY_STRING, &text, NULL))
        debugger_print(debugger, "0x%jx \"%s\"%s", value, buffer_text(&text),
                       text.size == LONGEST_AUXILIARY_STRING ? "..." : "");
    else
        debugger_print(debugger, "0x%jx <error: Cannot access memory at address 0x%jx>", value,
                       value + text.size);
}

bool info_auxv_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    if (!debugger->program)
        return debugger_error(debugger, "The program has no auxiliary information now.");
    const struct target *target = debugger_target(debugger);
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

/* It has no file if the program has no executable. */
static struct module_facts executable_of(struct debugger *debugger)
{
    struct module_facts executable = {.path = ""};
    program_executable(debugger_program(debugger), &debugger->scratch, &executable);
    return executable;
}

bool info_inferiors_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    debugger_print(debugger, "  Num  %-17s %-20s %-17s ", "Description", "Connection",
                   "Executable");
    if (!debugger->program) {
        debugger_print(debugger, "* 1    %-17s %-20s %-17s ", "<null>", "",
                       executable_of(debugger).real_file ?: "");
        return true;
    }
    const struct target *target = debugger_target(debugger);
    const struct module_facts executable = executable_of(debugger);
    debugger_print(debugger, "* 1    process %-9u %-20s %s ", target->outer_pid ?: target->pid,
                   target_is_running(target) ? "1 (native)" : "1 (core)",
                   executable.real_file ?: "");
    return true;
}

bool info_program_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    struct frame_facts frame;
    if (debugger->program && target_is_running(debugger_target(debugger)) &&
        debugger_frame_at(debugger, 0, &frame))
        debugger_print(debugger, "Program stopped at 0x%jx.", frame.pc);
    else
        debugger_print(debugger, "The program being debugged is not being run.");
    if (debugger->inferior)
        debugger_print(debugger, "It stopped with signal %s.",
                       signal_in_words(debugger, debugger->inferior->halt.signal.si_signo));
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
    if (!debugger->program)
        return debugger_error(debugger, "No current process: you must name one.");
    const struct target *target = debugger_target(debugger);
    const bool wants_all = take_keyword(&arguments, "a|ll"),
               wants_mappings = take_keyword(&arguments, "m|appings");
    if (!take_keyword(&arguments, "e|xe") && *arguments)
        return debugger_error(debugger,
                              "A core has only \"info proc exe\" and \"info proc mappings\".");
    if (target_is_running(target))
        debugger_print(debugger, "process %u", target->outer_pid);
    if (target_is_running(target) && !wants_mappings) {
        debugger_print(debugger, "cmdline = '%.*s'", (int)target->command.size,
                       (const char *)target->command.data ?: "");
        debugger_print(debugger, "exe = '%s'", executable_of(debugger).path);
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
    const int digits = 2 * debugger_word_size(debugger);
    buffer_format(&debugger->out, "\t0x%0*jx - 0x%0*jx is ", digits, start, digits, start + size);
}

static void print_sections(struct debugger *debugger, const struct module_facts *module,
                           bool is_executable)
{
    array_each (section, &module->sections) {
        print_extent(debugger, section->range.start, section->range.end - section->range.start);
        if (is_executable)
            debugger_print(debugger, "%s", section->name);
        else if (module->is_vdso)
            debugger_print(debugger, "%s in system-supplied DSO at 0x%jx", section->name,
                           module->start);
        else
            debugger_print(debugger, "%s in %s", section->name, module->name);
    }
}

static void print_file_name(struct debugger *debugger, const char *heading, const char *path)
{
    buffer_format(&debugger->out, "Local %s file:\n\t", heading);
    debugger_print(debugger, "`%s', file type elf%d.", debugger_absolute_path(debugger, path),
                   8 * debugger_word_size(debugger));
}

static void print_regions(struct debugger *debugger)
{
    if (debugger->files.pid)
        debugger_print(debugger, "Native process:");
    else
        print_file_name(debugger, "core dump", debugger->files.core);
    const region_array *regions = &debugger_target(debugger)->regions;
    array_each (region, regions) {
        print_extent(debugger, region->address, region->size);
        debugger_print(debugger, "load%td", region - regions->items + 1);
    }
}

bool info_files_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    const struct module_facts executable = executable_of(debugger);
    if (executable.file)
        debugger_print(debugger, "Symbols from \"%s\".",
                       debugger_absolute_path(debugger, executable.file));
    if (debugger->program)
        print_regions(debugger);
    if (executable.file) {
        print_file_name(debugger, "exec", executable.file);
        buffer_format(&debugger->out, "\tEntry point: 0x%jx\n", executable.entry);
        print_sections(debugger, &executable, true);
    }
    const struct module_list libraries =
        program_libraries(debugger_program(debugger), "", &debugger->scratch);
    array_each (library, &libraries)
        print_sections(debugger, library, false);
    return true;
}

static void print_symbol(struct debugger *debugger, const struct symbol_facts *symbol)
{
    AUTO_BUFFER text = {0};
    buffer_string(&text, symbol->name);
    if (symbol->offset)
        buffer_format(&text, " + %ju", symbol->offset);
    buffer_format(&text, " in section %s", symbol->section);
    if (symbol->module)
        buffer_format(&text, " of %s", symbol->module);
    debugger_print(debugger, "%s", buffer_text(&text));
}

bool info_symbol_command(struct debugger *debugger, const char *arguments)
{
    int64_t address;
    if (!*arguments)
        return debugger_error(debugger, "Argument required (address).");
    if (!debugger_evaluate_integer(debugger, arguments, &address))
        return false;
    struct symbol_facts symbol;
    if (program_symbol_at(debugger_program(debugger), (uint64_t)address, &debugger->scratch,
                          &symbol, NULL))
        print_symbol(debugger, &symbol);
    else if (debugger_goes_on(debugger))
        debugger_print(debugger, "No symbol matches %s.", arguments);
    return debugger_goes_on(debugger);
}
