/* The dynamic linker's list of what it loaded: the order of symbol look-up, the names that gdb
 * prints, and the only trace of libraries in a core without the mapped-files note. */
#include <limits.h>

#include "core/dump/modules.h"

enum { LINK_BIAS, LINK_NAME, LINK_DYNAMIC, LINK_NEXT, LINK_WORDS };

/* The first node, through the r_debug that an executable's DT_DEBUG points at. */
static uint64_t first_entry(struct process *process, struct module *module)
{
    const struct segment *dynamic = segments_find(&module->segments, PT_DYNAMIC);
    if (!dynamic)
        return 0;
    const uint8_t word = process->arch->word_size;
    AUTO_BUFFER bytes = {0};
    core_read_prefix(process->core, dynamic->address + module->bias, dynamic->file_size, &bytes);
    const uint64_t debug = elf_dynamic_value(buffer_span(&bytes), word, DT_DEBUG);
    uint64_t entry;
    return debug && process_read_word(process, debug + word, &entry) ? entry : 0;
}

static uint64_t find_link_map(struct process *process)
{
    struct module *started = process->executable;
    if (started && !started->segments.count)
        module_binary(process, started);
    uint64_t entry = started ? first_entry(process, started) : 0;
    for (size_t i = 0; !entry && i < process->modules.count; i++) {
        entry = first_entry(process, process->modules.items[i]);
        if (entry)
            process->executable = process->modules.items[i];
    }
    return entry;
}

static void note_entry(struct process *process, uint64_t entry, const uint64_t *fields)
{
    AUTO_BUFFER text = {0};
    if (!process_read_string(process, fields[LINK_NAME], PATH_MAX, &text))
        text.size = 0;
    const char *name = arena_text(&process->arena, buffer_span(&text));
    struct module *module = process_module_at(process, fields[LINK_DYNAMIC])
                                ?: add_module_by_header(process, fields[LINK_BIAS], name);
    if (!module && strchr(name, '/') && core_segment_at(process->core, fields[LINK_DYNAMIC]))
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

static bool read_entry(struct process *process, uint64_t entry, uint64_t *fields)
{
    for (size_t i = 0; i < LINK_WORDS; i++)
        if (!process_read_word(process, entry + i * process->arch->word_size, &fields[i]))
            return false;
    return true;
}

void read_link_map(struct process *process)
{
    struct map visited = {0};
    uint64_t fields[LINK_WORDS];
    for (uint64_t entry = find_link_map(process); entry && read_entry(process, entry, fields);
         entry = fields[LINK_NEXT]) {
        if (map_get(&visited, entry).number) {
            core_file_damage(process->core, "link map", entry, "the list of libraries has a cycle",
                             "used each library once");
            break;
        }
        map_put_number(&visited, entry, 1);
        note_entry(process, entry, fields);
    }
    map_deinit(&visited);
}
