#include "cmd/engine/libdw/dwfl.h"

struct owner {
    struct process *process;
    struct module *module;
};

static int descriptor_of(const struct binary *binary, const struct elf_file *elf, char **name)
{
    int descriptor;
    struct stat status;
    if (!elf || !file_open(finder_resolver(binary->finder), elf->path, &descriptor, &status, NULL))
        return -1;
    *name = string_format("%s", elf->path);
    return descriptor;
}

/* libelf writes to an image that it is given. */
static Elf *elf_of_copy(struct span bytes)
{
    return libdw()->elf_memory(memcpy(allocate_zeroed(bytes.size, 1), bytes.data, bytes.size),
                               bytes.size);
}

static struct binary *binary_of(void **data)
{
    const struct owner *owner = *data;
    return module_binary(owner->process, owner->module);
}

static int find_elf(Dwfl_Module *module, void **data, const char *module_name, Dwarf_Addr base,
                    char **name, Elf **out)
{
    (void)module, (void)module_name, (void)base;
    const struct binary *binary = binary_of(data);
    if (!binary)
        return -1;
    if (binary->elf->bytes.data == binary->elf->mapping.bytes.data)
        return descriptor_of(binary, binary->elf, name);
    *out = elf_of_copy(binary->elf->bytes);
    return -1;
}

/* It is asked for dwz's file too, once the module's DWARF is open. */
static int find_debuginfo(Dwfl_Module *module, void **data, const char *module_name,
                          Dwarf_Addr base, const char *file, const char *link, GElf_Word crc,
                          char **name)
{
    (void)module_name, (void)base, (void)file, (void)crc;
    struct binary *binary = binary_of(data);
    if (!binary)
        return -1;
    binary_dwarf_file(binary);
    Dwarf_Addr bias;
    libdw()->dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
    return descriptor_of(binary, link && bias != (Dwarf_Addr)-1 ? binary->alt : binary->debug,
                         name);
}

/* libdwfl takes a module to start at its first segment, rounded down to that one's alignment. */
static uint64_t start_of(const struct module *module)
{
    const struct segment *first = segments_find(&module->segments, PT_LOAD);
    return first ? module->bias + (first->address & -first->alignment) : module->range.start;
}

Dwfl *dwfl_of_process(struct process *process)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_elf,
                                             .find_debuginfo = find_debuginfo};
    Dwfl *dwfl = libdw()->dwfl_begin(&callbacks);
    if (!dwfl)
        memory_failed();
    array_each (each, &process->modules) {
        struct module *module = *each;
        if (module->range.start >= module->range.end)
            continue;
        if (!module->segments.count)
            module_binary(process, module);
        Dwfl_Module *reported =
            libdw()->dwfl_report_module(dwfl, module->path, start_of(module), module->range.end);
        void **data;
        if (reported &&
            libdw()->dwfl_module_info(reported, &data, NULL, NULL, NULL, NULL, NULL, NULL))
            *data =
                arena_copy(&process->arena, &(struct owner){process, module}, sizeof(struct owner));
    }
    libdw()->dwfl_report_end(dwfl, NULL, NULL);
    return dwfl;
}

Dwfl_Module *dwfl_module_at(Dwfl *dwfl, struct process *process, uint64_t address)
{
    struct module *ours = process_module_at(process, address);
    Dwfl_Module *module =
        ours && module_binary(process, ours) ? libdw()->dwfl_addrmodule(dwfl, address) : NULL;
    void **data;
    return module && libdw()->dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL) &&
                   ((const struct owner *)*data)->module == ours
               ? module
               : NULL;
}

Elf *elf_of_arch(const struct arch *arch)
{
    const bool is_big = arch->is_big_endian;
    AUTO_BUFFER header = {0};
    buffer_string(&header, ELFMAG);
    buffer_byte(&header, arch->word_size == 8 ? ELFCLASS64 : ELFCLASS32);
    buffer_byte(&header, is_big ? ELFDATA2MSB : ELFDATA2LSB);
    buffer_byte(&header, EV_CURRENT);
    buffer_zeros(&header, EI_NIDENT - header.size);
    buffer_uint(&header, in_byte_order(ET_CORE, 2, is_big), 2);
    buffer_uint(&header, in_byte_order(arch->machine, 2, is_big), 2);
    buffer_uint(&header, in_byte_order(EV_CURRENT, 4, is_big), 4);
    buffer_zeros(&header, ELF_HEADER_SIZE - header.size);
    return elf_of_copy(buffer_span(&header));
}
