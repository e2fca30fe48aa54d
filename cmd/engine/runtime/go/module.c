/* Finding a module's table of functions, and the runtime.moduledata that says where its text is. */
#include "cmd/engine/runtime/go/go.h"

/* Words of runtime.moduledata (runtime/symtab.go). Go 1.20 put two more before the types. */
enum { DATA_FUNCTION_COUNT = 17, DATA_TEXT = 22, DATA_TYPES = 35, DATA_FUNCTION_DATA = 38 };
enum { ADDED_IN_1_20 = 2, DATA_WORDS = DATA_FUNCTION_DATA + ADDED_IN_1_20 + 1 };

static const char absent;

struct go_state *go_state_of(struct program *program)
{
    if (!program->runtime_states.language)
        program->runtime_states.language = allocate_zeroed(1, sizeof(struct go_state));
    return program->runtime_states.language;
}

void go_forget(void *state)
{
    struct go_state *go = state;
    map_deinit(&go->modules);
    map_deinit(&go->code);
    map_deinit(&go->bodies);
    map_deinit(&go->slots);
    free(go);
}

bool go_was_seen(const struct program *program)
{
    const struct go_state *state = program->runtime_states.language;
    return state && state->was_seen;
}

/* Returns its address in the file, or 0. An external linker merges a PIE's into other data. */
static uint64_t find_table(const struct elf_file *elf, struct pclntab *out)
{
    struct section *section = elf_section(elf, ".gopclntab")
                                  ?: elf_section(elf, ".data.rel.ro.gopclntab")
                                  ?: elf_section(elf, ".data.rel.ro");
    const struct span bytes = section_all(section);
    for (uint64_t at = 0; at < bytes.size; at += elf->header.word_size)
        if (bytes.data[at] >= 0xf0 && pclntab_parse(span_slice(bytes, at, UINT64_MAX), out) &&
            out->word_size == elf->header.word_size)
            return section->address + at;
    return 0;
}

static bool take_module_data(const struct module *module, struct span data, uint64_t table_address,
                             struct go_module *out)
{
    const uint8_t word = out->table.word_size;
    const unsigned added = out->table.is_since_1_20 ? ADDED_IN_1_20 : 0;
    if (span_element(data, 0, word) != table_address + module->bias)
        return false;
    out->text = span_element(data, DATA_TEXT, word);
    out->types = span_element(data, DATA_TYPES + added, word);
    out->table.function_data = elf_bytes_at(
        module->binary->elf, span_element(data, DATA_FUNCTION_DATA + added, word) - module->bias);
    return range_holds(module->range, out->text);
}

/* The file is searched, for a length that needs no relocation, so that a slim core need keep only
 * the page that has the rest. */
static bool find_module_data(struct process *process, const struct module *module,
                             uint64_t table_address, struct go_module *out)
{
    const struct elf_file *elf = module->binary->elf;
    struct section *section = elf_section(elf, ".go.module") ?: elf_section(elf, ".noptrdata");
    const struct span bytes = section_all(section);
    const uint64_t word = out->table.word_size;
    for (uint64_t i = 0; i < bytes.size / word; i++) {
        if (span_element(bytes, i + DATA_FUNCTION_COUNT, word) != out->table.function_count + 1)
            continue;
        AUTO_BUFFER loaded = {0};
        target_read_prefix(process->target, section->address + module->bias + i * word,
                           DATA_WORDS * word, &loaded);
        if (take_module_data(module,
                             loaded.size == DATA_WORDS * word
                                 ? buffer_span(&loaded)
                                 : span_slice(bytes, i * word, UINT64_MAX),
                             table_address, out))
            return true;
    }
    return false;
}

static struct go_module *read_module(struct program *program, struct module *module)
{
    const struct binary *binary = module_binary(&program->process, module);
    if (!binary || !elf_section(binary->elf, ".noptrdata"))
        return NULL;
    struct go_module go = {0};
    const uint64_t table_address = find_table(binary->elf, &go.table);
    if (table_address && find_module_data(&program->process, module, table_address, &go))
        return arena_copy(&program->arena, &go, sizeof go);
    diag_warn(program->target->diag,
              "%s: Go's table of functions is damaged, or of an unknown version; Go's frames may "
              "be missing",
              binary->elf->path);
    return NULL;
}

const struct go_module *go_module_of(struct program *program, struct module *module)
{
    if (!module)
        return NULL;
    struct go_state *state = go_state_of(program);
    void *known = map_get(&state->modules, (uintptr_t)module).pointer;
    if (!known) {
        known = read_module(program, module);
        state->was_seen |= known != NULL;
        map_put_pointer(&state->modules, (uintptr_t)module, known ?: (void *)&absent);
    }
    return known == &absent ? NULL : known;
}

static struct go_code *read_code(struct program *program, const struct go_module *module,
                                 uint64_t address)
{
    struct go_code code = {module, .pc = address - module->text};
    if (!pclntab_function_at(&module->table, code.pc, &code.function))
        return NULL;
    pclntab_frame_size(&module->table, &code.function, code.pc, &code.frame_size);
    code.entry = module->text + code.function.code.start;
    return arena_copy(&program->arena, &code, sizeof code);
}

const struct go_code *go_code_at(struct program *program, uint64_t address)
{
    const struct go_module *module =
        go_module_of(program, process_module_at(&program->process, address));
    if (!module)
        return NULL;
    struct map *codes = &go_state_of(program)->code;
    void *known = map_get(codes, address).pointer;
    if (!known) {
        known = read_code(program, module, address);
        map_put_pointer(codes, address, known ?: (void *)&absent);
    }
    return known == &absent ? NULL : known;
}
