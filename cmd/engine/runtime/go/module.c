/* Finding a module's table of functions, and the runtime.moduledata that says where its text is. */
#include "cmd/engine/runtime/go/go.h"

enum { NEWEST_TESTED_GO = 27 };

/* Words of runtime.moduledata (runtime/symtab.go). The later ones move without a new format of the
 * table, so the function data is known by what it holds. */
enum { DATA_FUNCTION_COUNT = 17, DATA_LOWEST_PC = 20, DATA_HIGHEST_PC, DATA_TEXT, DATA_WORDS = 56 };
enum { DATA_TYPES_1_18 = 35, DATA_TYPES_1_20 = 37 };
enum { DATA_FUNCTION_DATA_1_18 = 38, DATA_FUNCTION_DATA_1_20 = 40, DATA_FUNCTION_DATA_1_27 = 43 };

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

/* A header, then the version and the modules (debug/buildinfo/buildinfo.go). */
static struct cursor build_information(const struct module *module)
{
    enum { HEADER_SIZE = 32 };
    return cursor_at(section_all(elf_section(module->binary->elf, ".go.buildinfo")), HEADER_SIZE);
}

struct span go_module_list(const struct module *module)
{
    enum { SENTINEL_SIZE = 16 };
    struct cursor in = build_information(module);
    cursor_block(&in);
    return span_slice(cursor_block(&in), SENTINEL_SIZE, UINT64_MAX);
}

/* The version is as in "go1.19.8". */
unsigned go_version_of(const struct module *module)
{
    struct cursor in = build_information(module);
    AUTO_BUFFER version = {0};
    buffer_append(&version, cursor_block(&in));
    const char *number = strstr(buffer_text(&version), "go1.");
    return number ? (unsigned)strtoul(number + strlen("go1."), NULL, 10) : 0;
}

bool go_is_untested(const struct module *module)
{
    const unsigned version = go_version_of(module);
    return !version || version > NEWEST_TESTED_GO;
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

/* Returns the word that points at it, or 0. */
static unsigned find_function_data(const struct module *module, struct span data,
                                   struct pclntab *table)
{
    for (unsigned i = DATA_FUNCTION_DATA_1_18; i < DATA_WORDS; i++) {
        table->function_data = elf_bytes_at(module->binary->elf,
                                            span_element(data, i, table->word_size) - module->bias);
        if (table->function_data.size && pclntab_fits_function_data(table))
            return i;
    }
    table->function_data = (struct span){0};
    return 0;
}

/* Nothing else points at the types, so they are taken only from a layout that is known. */
static uint64_t find_types(struct span data, unsigned function_data, uint8_t word)
{
    switch (function_data) {
    case DATA_FUNCTION_DATA_1_18:
        return span_element(data, DATA_TYPES_1_18, word);
    case DATA_FUNCTION_DATA_1_20:
    case DATA_FUNCTION_DATA_1_27:
        return span_element(data, DATA_TYPES_1_20, word);
    default:
        return 0;
    }
}

static bool take_module_data(const struct module *module, struct span data, uint64_t table_address,
                             struct go_module *out)
{
    const uint8_t word = out->table.word_size;
    const struct range code = pclntab_code(&out->table);
    out->text = span_element(data, DATA_TEXT, word);
    /* As in moduledataverify1, but a linker may have put more between the parts of a large text. */
    if (span_element(data, 0, word) != table_address + module->bias ||
        !range_holds(module->range, out->text) ||
        span_element(data, DATA_LOWEST_PC, word) != out->text + code.start ||
        span_element(data, DATA_HIGHEST_PC, word) < out->text + code.end)
        return false;
    out->types = find_types(data, find_function_data(module, data, &out->table), word);
    return true;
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
        buffer_append(&loaded,
                      span_slice(bytes, i * word + loaded.size, DATA_WORDS * word - loaded.size));
        if (take_module_data(module, buffer_span(&loaded), table_address, out))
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
    const bool is_found =
        table_address && find_module_data(&program->process, module, table_address, &go);
    if (!go.table.function_data.size) {
        go_state_of(program)->has_unknown_layout = true;
        if (is_found) /* its stacks look whole, but may lack the innermost calls */
            program->target->diag->has_doubt = true;
        diag_warn(program->target->diag,
                  "%s: Go's table of functions is damaged, or of an unknown version; %s",
                  binary->elf->path,
                  is_found ? "values are left out, and inlined calls may be missing"
                           : "Go's frames may be missing");
    }
    return is_found ? arena_copy(&program->arena, &go, sizeof go) : NULL;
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
