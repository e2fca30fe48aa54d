#include "core/process/glibc.h"

#include <stdlib.h>

enum { NEWEST_TESTED_MINOR = 43 };

/* A field is described by three 32-bit words (nptl_db/db_info.c), and a structure by its size. */
enum { FIELD_BITS = 0, FIELD_OFFSET = 2, STRUCTURE_SIZE = 0 };

struct module *glibc_module(const struct process *process)
{
    const module_array *order = process_load_order(process);
    array_each (each, order) {
        const char *name = path_basename((*each)->path);
        if (strstr((*each)->link_name ?: "", "libc.so.6") || strstr(name, "libc.so.6") ||
            starts_with(name, "libc-2."))
            return *each;
    }
    return NULL;
}

/* Only the library's own file is opened, or else that of the program, which may have it inside. */
static uint64_t own_symbol(struct process *process, const char *name)
{
    struct module *library = glibc_module(process);
    struct module *module = library ?: process->executable;
    struct binary *binary = module_binary(process, module);
    struct symbol symbol;
    return binary && (symbol_find_exported(&binary->exported, name, &symbol) ||
                      (!library && symbols_named(binary_symbols(binary), name, &symbol)))
               ? symbol.address + module->bias
               : 0;
}

enum glibc_age glibc_age(struct process *process)
{
    enum { LONGEST_VERSION = 16 };
    const uint64_t address = own_symbol(process, "__nptl_version");
    AUTO_BUFFER text = {0};
    if (!address || !process_read_string(process, address, LONGEST_VERSION, &text))
        return GLIBC_UNKNOWN;
    return span_starts_with(buffer_span(&text), "2.") &&
                   strtoul(buffer_text(&text) + strlen("2."), NULL, 10) <= NEWEST_TESTED_MINOR
               ? GLIBC_TESTED
               : GLIBC_NEWER;
}

static uint64_t described(struct process *process, const char *prefix, const char *name,
                          uint64_t index, uint64_t usual)
{
    AUTO_FREE char *symbol = string_format("_thread_db_%s%s", prefix, name);
    const uint64_t address = own_symbol(process, symbol);
    uint64_t value;
    return address && process_read_uint(process, address + 4 * index, 4, &value) ? value : usual;
}

uint64_t glibc_offset(struct process *process, const char *field, uint64_t usual)
{
    return described(process, "", field, FIELD_OFFSET, usual);
}

uint64_t glibc_element_size(struct process *process, const char *field, uint64_t usual)
{
    return described(process, "", field, FIELD_BITS, 8 * usual) / 8;
}

uint64_t glibc_size(struct process *process, const char *structure, uint64_t usual)
{
    return described(process, "sizeof_", structure, STRUCTURE_SIZE, usual);
}
