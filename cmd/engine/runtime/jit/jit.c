#include "cmd/engine/runtime/jit/jit.h"

#include "cmd/engine/runtime/jit/perf_names.h"
#include "cmd/engine/runtime/jit/registry.h"

/* An object that was made a module. */
struct adopted {
    struct jit_object object;
    uint64_t digest;
};

/* Reading whole symbol tables is left until the exported descriptors have failed. */
enum search { SEARCH_EXPORTS, SEARCH_ALL_SYMBOLS, SEARCH_DONE };

struct jit {
    struct jit_registry registry;
    enum search next_search;
    struct map tried; /* by the address of the object */
    ARRAY(struct adopted) adopted;
    struct perf_names names;
};

/* A process that keeps replacing its code is reloaded for each sample, and its map may be huge. */
static void inherit_perf_map(struct program *program, struct jit *jit)
{
    struct jit *earlier =
        program->forgotten.count ? array_last(&program->forgotten)->runtime_states.generator : NULL;
    if (earlier && target_is_running(program->target)) {
        jit->names.map = earlier->names.map;
        earlier->names.map = (struct perf_map){0};
    }
}

static struct jit *jit_of(struct program *program)
{
    struct jit *jit = program->runtime_states.generator;
    if (!jit) {
        jit = allocate_zeroed(1, sizeof *jit);
        program->runtime_states.generator = jit;
        jit->registry.target = program->target;
        jit->names.program = program;
        inherit_perf_map(program, jit);
    }
    return jit;
}

static void forget(void *state)
{
    struct jit *jit = state;
    jit_registry_deinit(&jit->registry);
    map_deinit(&jit->tried);
    array_deinit(&jit->adopted);
    perf_names_deinit(&jit->names);
    free(jit);
}

static void add_descriptors(struct process *process, enum search search, struct jit_registry *out)
{
    static const char name[] = "__jit_debug_descriptor";
    array_each (module, &process->modules) {
        struct binary *binary = module_binary(process, *module);
        struct symbol symbol;
        if (binary &&
            (search == SEARCH_EXPORTS ? symbol_find_exported(&binary->exported, name, &symbol)
                                      : symbols_named(binary_symbols(binary), name, &symbol)))
            jit_registry_add(out, symbol.address + (*module)->bias);
    }
}

static bool find_object(struct program *program, uint64_t address, struct jit_object *out)
{
    struct jit *jit = jit_of(program);
    while (!jit_registry_find(&jit->registry, address, out)) {
        if (jit->next_search == SEARCH_DONE)
            return false;
        add_descriptors(&program->process, jit->next_search++, &jit->registry);
    }
    return true;
}

static void find_module(struct program *program, uint64_t address)
{
    struct jit *jit = jit_of(program);
    struct jit_object object;
    if (!find_object(program, address, &object)) {
        perf_names_meet(&jit->names, address);
        return;
    }
    if (map_get(&jit->tried, object.address).number)
        return;
    map_put_number(&jit->tried, object.address, 1);
    struct elf_file *elf = jit_object_open(program->target, &object);
    if (!elf)
        return;
    process_add_generated(&program->process, finder_adopt(&program->session->finder, elf));
    if (target_is_running(program->target))
        array_push(&jit->adopted,
                   (struct adopted){object, jit_object_digest(program->target, &object)});
}

static struct span name_code(struct program *program, uint64_t address)
{
    return perf_names_find(&jit_of(program)->names, address);
}

static bool catch_up(struct program *program)
{
    struct jit *jit = program->runtime_states.generator;
    if (!jit)
        return true;
    array_each (adopted, &jit->adopted)
        if (!jit_registry_has(&jit->registry, &adopted->object) ||
            jit_object_digest(program->target, &adopted->object) != adopted->digest)
            return false;
    jit_registry_rewind(&jit->registry);
    return perf_names_catch_up(&jit->names);
}

const struct code_generator jit_runtime = {
    .forget = forget, .find_module = find_module, .name_code = name_code, .catch_up = catch_up};
