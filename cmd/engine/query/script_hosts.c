#include "cmd/engine/script_hosts.h"

#include "cmd/engine/program/program.h"

/* The first byte of an entry: gdb's manual, "The .debug_gdb_scripts section". */
enum { PYTHON_FILE = 1, SCHEME_FILE = 3, PYTHON_TEXT = 4, SCHEME_TEXT = 6 };
enum { MAX_SECTION_SIZE = 64 << 20 };

/* Each unit that includes a header repeats its entry, unless the linker merges them. */
void section_scripts_read(struct span bytes, struct arena *arena, section_script_array *out)
{
    struct map seen = {0};
    struct cursor in = cursor_over(bytes);
    while (cursor_left(&in)) {
        const uint64_t offset = bytes.size - cursor_left(&in);
        const uint8_t kind = cursor_u8(&in);
        if (!kind)
            continue; /* padding */
        const char *entry = cursor_string(&in);
        if (in.failed || !entry)
            break;
        if (kind == SCHEME_FILE || kind == SCHEME_TEXT)
            continue;
        if (kind != PYTHON_FILE && kind != PYTHON_TEXT)
            break;
        const size_t length = kind == PYTHON_TEXT ? strcspn(entry, "\n") : strlen(entry);
        const struct span name = {(const uint8_t *)entry, length};
        if (!length || (kind == PYTHON_TEXT && !entry[length]) ||
            map_get(&seen, hash_bytes(name)).number)
            continue;
        map_put_number(&seen, hash_bytes(name), 1);
        const char *text = kind == PYTHON_TEXT ? arena_string(arena, entry + length + 1) : NULL;
        array_push(out, (struct section_script){arena_text(arena, name), text, offset});
    }
    map_deinit(&seen);
}

/* A container's file can have the path of another of this machine. */
static const char *path_on_this_machine(struct elf_file *elf, struct arena *arena)
{
    struct stat status;
    const bool is_same = stat(elf_real_path(elf), &status) == 0 &&
                         status.st_dev == elf->mapping.status.st_dev &&
                         status.st_ino == elf->mapping.status.st_ino;
    return is_same ? arena_string(arena, elf_real_path(elf)) : NULL;
}

static void add_host(struct process *process, struct module *module, struct arena *arena,
                     script_host_array *out)
{
    struct binary *binary = module_binary(process, module);
    if (!binary || !binary->elf->mapping.bytes.size)
        return;
    binary_dwarf_file(binary);
    struct script_host host = {
        .name = arena_string(arena, module_loaded_name(module)),
        .file = arena_string(arena, elf_real_path(binary->elf)),
        .debug_file = binary->debug ? arena_string(arena, elf_real_path(binary->debug)) : NULL};
    struct section *section = elf_section(binary->elf, ".debug_gdb_scripts")
                                  ?: elf_section(binary->debug, ".debug_gdb_scripts");
    if (section) {
        section_script_array scripts = {0};
        section_scripts_read(section_bytes(section, 0, MAX_SECTION_SIZE), arena, &scripts);
        host.section_file = path_on_this_machine(section->elf, arena);
        host.scripts.items =
            arena_copy(arena, scripts.items, scripts.count * sizeof *scripts.items);
        host.scripts.count = scripts.count;
        array_deinit(&scripts);
    }
    array_push(out, host);
}

void program_script_hosts(struct program *program, library_filter *passes, void *context,
                          struct arena *arena, script_host_array *out)
{
    struct process *process = &program->process;
    if (process->executable)
        add_host(process, process->executable, arena, out);
    array_each (module, process_load_order(process))
        if (*module != process->executable && !(*module)->is_vdso &&
            passes(context, (*module)->path))
            add_host(process, *module, arena, out);
}
