/* An object's class, by its virtual table (Itanium C++ ABI, 2.5.2 and 2.9.5). The two words before
 * where an object points are its offset in the complete object, and its type_info. */
#include "cmd/engine/heap/address.h"
#include "core/elf/demangle.h"

/* What the demangler says after `opening`, or NULL. */
static const char *demangled_after(const char *mangled, const char *opening, struct arena *arena)
{
    AUTO_BUFFER text = {0};
    demangle(mangled, NAME_IN_FULL, &text);
    return span_starts_with(buffer_span(&text), opening)
               ? arena_string(arena, buffer_text(&text) + strlen(opening))
               : NULL;
}

static bool read_type_name(struct process *process, uint64_t table, struct buffer *out)
{
    const uint64_t word = process->arch->word_size;
    uint64_t info, name;
    return process_read_word(process, table - word, &info) && process_module_at(process, info) &&
           process_read_word(process, info + word, &name) && process_module_at(process, name) &&
           process_read_string(process, name, MAX_MANGLED_SIZE, out);
}

/* This needs no symbols. A type_info is known by being of one of the ABI's classes itself. */
static const char *class_by_type_info(struct process *process, uint64_t table, struct arena *arena)
{
    AUTO_BUFFER name = {0};
    AUTO_BUFFER kind = {0};
    uint64_t info, info_table;
    if (!read_type_name(process, table, &name) ||
        !process_read_word(process, table - process->arch->word_size, &info) ||
        !process_read_word(process, info, &info_table) ||
        !read_type_name(process, info_table, &kind) ||
        !span_starts_with(buffer_span(&kind), "N10__cxxabiv1"))
        return NULL;
    /* gcc marks the name of a class that is local to its file. */
    const char *text = buffer_text(&name);
    AUTO_BUFFER type = {0};
    return demangle_type(text + (text[0] == '*'), &type) ? arena_text(arena, buffer_span(&type))
                                                         : NULL;
}

const char *class_of_virtual_table(struct program *program, uint64_t table, struct arena *arena)
{
    struct process *process = &program->process;
    const uint64_t word = process->arch->word_size;
    /* The address point of a class with no virtual methods is just past its table's end. */
    struct module *module = table % word ? NULL : process_module_at(process, table - 1);
    uint64_t offset_to_top;
    if (!module || !process_read_word(process, table - 2 * word, &offset_to_top) || offset_to_top)
        return NULL;
    const char *name = class_by_type_info(process, table, arena);
    struct binary *binary = name ? NULL : module_binary(process, module);
    struct symbol symbol;
    if (!binary || !symbols_at(binary_symbols(binary), table - 1 - module->bias, &symbol) ||
        table - module->bias - symbol.address < 2 * word)
        return name;
    AUTO_FREE char *mangled = symbol_without_version(symbol.name);
    return demangled_after(mangled, "vtable for ", arena);
}
