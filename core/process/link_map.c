/* The dynamic linker's list of what it loaded: the order of symbol look-up, the names that gdb
 * prints, and the only trace of libraries in a core without the mapped-files note. */
#include <limits.h>

#include "core/process/modules.h"

enum { LINK_BIAS, LINK_NAME, LINK_DYNAMIC, LINK_NEXT, LINK_WORDS };
enum { DEBUG_MAP = 1, DEBUG_NEXT = 5 }; /* words of r_debug_extended */

/* The r_debug that an executable's DT_DEBUG points at. */
static uint64_t debug_record(struct process *process, struct module *module)
{
    const struct segment *dynamic = segments_find(&module->segments, PT_DYNAMIC);
    if (!dynamic)
        return 0;
    const uint8_t word = process->arch->word_size;
    AUTO_BUFFER bytes = {0};
    target_read_prefix(process->target, dynamic->address + module->bias, dynamic->file_size,
                       &bytes);
    return elf_dynamic_value(buffer_span(&bytes), word, process->arch->is_big_endian, DT_DEBUG);
}

static bool read_entry(struct process *process, uint64_t entry, uint64_t *fields)
{
    for (size_t i = 0; i < LINK_WORDS; i++)
        if (!process_read_word(process, entry + i * process->arch->word_size, &fields[i]))
            return false;
    return true;
}

/* If the dynamic linker was run as a command, it exports the record, and lists the program first.
 */
static uint64_t linker_record(struct process *process, struct module *linker)
{
    const struct binary *binary = module_binary(process, linker);
    struct symbol symbol;
    uint64_t fields[LINK_WORDS];
    if (!binary || !symbol_find_exported(&binary->exported, "_r_debug", &symbol))
        return 0;
    const uint64_t record = symbol.address + linker->bias;
    if (!read_entry(process, process_word_at(process, record, DEBUG_MAP), fields))
        return 0;
    struct module *program = process_module_at(process, fields[LINK_DYNAMIC]);
    if (!program && given_was_started_by_linker(process))
        program = add_module_by_file(process, fields[LINK_BIAS], process->given->elf->path);
    process->given_is_library = binary == process->given;
    process->executable = program ?: linker;
    return record;
}

static uint64_t find_debug_record(struct process *process)
{
    struct module *started = process->executable;
    if (started && !started->segments.count)
        module_binary(process, started);
    uint64_t record = started ? debug_record(process, started) : 0;
    for (size_t i = 0; !record && i < process->modules.count; i++) {
        record = debug_record(process, process->modules.items[i]);
        if (record)
            process->executable = process->modules.items[i];
    }
    return record || !started ? record : linker_record(process, started);
}

static void note_entry(struct process *process, uint64_t entry, const uint64_t *fields)
{
    AUTO_BUFFER text = {0};
    if (!process_read_string(process, fields[LINK_NAME], PATH_MAX, &text))
        text.size = 0;
    const char *name = arena_text(&process->arena, buffer_span(&text));
    struct module *module = process_module_at(process, fields[LINK_DYNAMIC])
                                ?: add_module_by_header(process, fields[LINK_BIAS], name);
    if (!module && strchr(name, '/') && target_region_at(process->target, fields[LINK_DYNAMIC]))
        module = add_module_by_file(process, fields[LINK_BIAS], name);
    if (!module || module->link_entry)
        return;
    module->link_entry = entry;
    module->link_dynamic = fields[LINK_DYNAMIC];
    module->link_name = name[0] ? name : NULL;
    if (!module->path[0])
        module->path = name;
    array_push(&process->link_order, module);
}

static bool is_first_visit(struct process *process, struct map *visited, uint64_t node)
{
    if (map_get(visited, node).number) {
        target_damage(process->target, "link map", node, "the list of libraries has a cycle",
                      "used each library once");
        return false;
    }
    map_put_number(visited, node, 1);
    return true;
}

/* Since glibc 2.35, each of dlmopen's namespaces has a record in a chain. */
static uint64_t next_namespace(struct process *process, uint64_t record)
{
    uint64_t version;
    return process_read_uint(process, record, 4, &version) && version == 2
               ? process_word_at(process, record, DEBUG_NEXT)
               : 0;
}

void read_link_map(struct process *process)
{
    struct map visited = {0};
    uint64_t fields[LINK_WORDS];
    for (uint64_t record = find_debug_record(process);
         record && is_first_visit(process, &visited, record);
         record = next_namespace(process, record))
        for (uint64_t entry = process_word_at(process, record, DEBUG_MAP);
             entry && read_entry(process, entry, fields) &&
             is_first_visit(process, &visited, entry);
             entry = fields[LINK_NEXT])
            note_entry(process, entry, fields);
    map_deinit(&visited);
}
