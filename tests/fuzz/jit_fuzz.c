/* A process's memory from address 0, read as a descriptor with its list, and as one object. */
#include "cmd/engine/runtime/jit/registry.h"
#include "tests/fuzz/fuzz.h"

struct memory {
    struct target target;
    struct span bytes;
};

static enum read_status read_memory(struct target *target, uint64_t address, void *into,
                                    size_t size)
{
    const struct span bytes = span_slice(((struct memory *)target)->bytes, address, size);
    if (!size || bytes.size < size)
        return READ_ABSENT;
    memcpy(into, bytes.data, size);
    return READ_OK;
}

static void use_object(struct session *session, struct target *target, struct jit_object object)
{
    struct elf_file *elf = jit_object_open(target, &object);
    if (!elf)
        return;
    struct process process = {target, target->arch, .finder = &session->finder};
    struct binary *binary = finder_adopt(&session->finder, elf);
    process_add_generated(&process, binary);
    const uint64_t address = process.generated.items[0]->range.start;
    struct symbol symbol;
    struct cfi_row row;
    struct record record;
    symbols_at(binary_symbols(binary), address, &symbol);
    cfi_row_at(cfi_of(&session->cfi, binary), address, &row);
    index_find(session_index(session, binary, RECORD_ARGUMENTS), address, &record);
    process_deinit(&process);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct target_operations operations = {.read = read_memory};
    struct session *session = fuzz_start_session(NULL);
    struct memory memory = {
        {&operations, arch_find(EM_X86_64, 8), &session->diag, .name = "memory"}, {data, size}};
    array_push(&memory.target.regions, (struct region){0, size, .held_size = size});
    struct jit_registry registry = {.target = &memory.target};
    struct jit_object object;
    jit_registry_add(&registry, 0);
    if (jit_registry_find(&registry, ELF_PAGE_SIZE, &object) &&
        jit_registry_has(&registry, &object))
        use_object(session, &memory.target, object);
    use_object(session, &memory.target, (struct jit_object){.size = size});
    jit_registry_deinit(&registry);
    array_deinit(&memory.target.regions);
    session_release(session);
    return 0;
}
