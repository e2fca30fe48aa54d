/* The process: its memory, its modules and their symbols. */
#include "cmd/engine/query/blocks.h"
#include "cmd/engine/value/globals.h"
#include "core/elf/demangle.h"

/* The cache never has a small library's records. If it lacks the executable's, it is no guide to
 * what the next crash will need. */
bool program_was_cached(const struct program *program)
{
    array_each (module, &program->process.modules) {
        const struct index *index = session_existing_index(program->session, (*module)->binary);
        if (index && index->dwarf &&
            (*module == program->process.executable || index_has_costly_dwarf(index)))
            return false;
    }
    return true;
}

void program_visit_modules(struct program *program,
                           void (*take)(void *context, const struct module *module), void *context)
{
    array_each (module, &program->process.modules) {
        module_binary(&program->process, *module);
        take(context, *module);
    }
}

bool program_read(struct program *program, uint64_t address, void *into, size_t size,
                  struct error *error)
{
    struct arena arena = {0};
    struct frame_context context = {program, .arena = &arena};
    const bool is_read = context_read(&context, address, into, size);
    const bool succeeded =
        question_succeeded(program, is_read ? NULL : value_unreadable(&context).error, error);
    arena_deinit(&arena);
    return succeeded;
}

bool program_read_string(struct program *program, uint64_t address, size_t limit,
                         struct buffer *out, struct error *error)
{
    const size_t start = out->size;
    return process_read_string(&program->process, address, limit, out) ||
           error_fault(error, address + (out->size - start));
}

static struct module_facts describe_module(struct process *process, struct module *module,
                                           struct arena *arena)
{
    struct module_facts facts = {.name = module_loaded_name(module),
                                 .path = module->path,
                                 .start = module->range.start,
                                 .is_vdso = module->is_vdso};
    struct binary *binary = module_binary(process, module);
    if (!binary)
        return facts;
    facts.file = binary->elf->path;
    facts.real_file = elf_real_path(binary->elf);
    facts.has_dwarf = binary_dwarf_file(binary) != NULL;
    facts.entry = binary->elf->header.entry + module->bias;
    const struct section *text = elf_section(binary->elf, ".text");
    if (text)
        facts.text =
            (struct range){text->address + module->bias, text->address + text->size + module->bias};
    struct section_facts *sections =
        arena_allocate(arena, binary->elf->sections.count * sizeof *sections);
    facts.sections.items = sections;
    array_each (section, &binary->elf->sections) {
        const uint64_t start = section->address + module->bias;
        if (section->flags & SHF_ALLOC)
            sections[facts.sections.count++] =
                (struct section_facts){section->name, {start, start + section->declared_size}};
    }
    return facts;
}

bool program_executable(struct program *program, struct arena *arena, struct module_facts *out)
{
    struct process *process = &program->process;
    if (process->executable)
        *out = describe_module(process, process->executable, arena);
    return process->executable != NULL;
}

void program_list_library_names(struct program *program, string_array *out)
{
    array_each (module, process_load_order(&program->process))
        if (*module != program->process.executable && !(*module)->is_vdso)
            array_push(out, module_loaded_name(*module));
}

struct module_list program_libraries(struct program *program, const char *part, struct arena *arena)
{
    struct process *process = &program->process;
    const module_array *modules = process_load_order(process);
    struct module_facts *items = arena_allocate(arena, modules->count * sizeof *items);
    size_t count = 0;
    array_each (module, modules)
        if (*module != process->executable && strstr(module_loaded_name(*module), part))
            items[count++] = describe_module(process, *module, arena);
    return (struct module_list){items, count};
}

struct module_id id_of_module(struct program *program, struct module *module)
{
    const struct binary *binary = module_binary(&program->process, module);
    if (!binary)
        return (struct module_id){0};
    const struct elf_file *elf = binary->elf;
    const uint64_t file =
        elf->build_id.size ? hash_bytes(elf->build_id) : file_identity(&elf->mapping.status);
    return (struct module_id){file | 1, module->range.start};
}

struct module *module_of_id(struct program *program, struct module_id id)
{
    if (!id.file)
        return NULL;
    struct module *module = process_module_at(&program->process, id.start);
    const struct name_query order = {.program = program};
    for (size_t i = 0; id_of_module(program, module).file != id.file;) {
        module = global_next_module(&order, &i);
        if (!module)
            break;
    }
    return module;
}

bool module_id_at(struct program *program, uint64_t address, struct module_id *out,
                  struct error *error)
{
    *out = id_of_module(program, process_module_at(&program->process, address));
    return out->file || error_set(error, ERROR_NOT_FOUND, "No module has that address.");
}

bool module_describe(struct program *program, struct module_id id, struct arena *arena,
                     struct module_files *out, struct error *error)
{
    struct module *module = module_of_id(program, id);
    if (!module)
        return error_set(error, ERROR_NOT_FOUND, "The module is no longer loaded.");
    *out = (struct module_files){
        id_of_module(program, module), describe_module(&program->process, module, arena),
        module == program->process.executable, .build_id = module->binary->elf->build_id};
    if (module->binary->debug)
        out->debug_file = module->binary->debug->path;
    return true;
}

void program_list_modules(struct program *program, module_id_array *out)
{
    const struct name_query order = {.program = program};
    struct module *module;
    for (size_t i = 0; (module = global_next_module(&order, &i));)
        if (module_binary(&program->process, module))
            array_push(out, id_of_module(program, module));
}

/* Among aliases, gdb takes the file's own before those of its separate debug file. */
static void prefer_exported(const struct binary *binary, struct symbol *symbol)
{
    uint32_t number = binary->exported.count;
    if (binary->debug &&
        symbol_table_previous(&binary->exported, symbol->address, symbol->address, &number))
        symbol->name = symbol_table_get(&binary->exported, number).name;
}

static bool find_symbol(struct process *process, uint64_t address, struct arena *arena,
                        struct symbol_facts *out)
{
    struct module *module = process_module_at(process, address);
    struct binary *binary = module_binary(process, module);
    if (!binary)
        return false;
    address -= module->bias;
    const struct section *section = elf_section_at(binary->elf, address);
    struct symbol symbol;
    const bool is_stub = binary_plt_stub(binary, address, &symbol);
    if (!section || (!is_stub && !symbols_at(binary_symbols(binary), address, &symbol)))
        return false;
    if (!is_stub)
        prefer_exported(binary, &symbol);
    AUTO_BUFFER name = {0};
    append_symbol_name(symbol.name, &name);
    buffer_string(&name, is_stub ? "@plt" : "");
    *out = (struct symbol_facts){.name = arena_text(arena, buffer_span(&name)),
                                 .offset = address - symbol.address,
                                 .section = section->name};
    if (module != process->executable)
        out->module = module_loaded_name(module);
    else if (process->modules.count > 1)
        out->module = elf_real_path(binary->elf);
    return true;
}

bool program_symbol_at(struct program *program, uint64_t address, struct arena *arena,
                       struct symbol_facts *out, struct error *error)
{
    bool is_found;
    until_sound (program)
        is_found = find_symbol(&program->process, address, arena, out);
    return question_succeeded(program, NULL, error) &&
           (is_found || error_set(error, ERROR_NOT_FOUND, "No symbol has that address."));
}
