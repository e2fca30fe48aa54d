/* Machine code, as a function of both processors: its effects, its graph, and its definitions. */
#include "cmd/engine/why/flow_graph.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_BYTES = 16 << 10, PIECE = 256, BUDGET = 1 << 16 };

static void read_function(const struct arch *arch, const struct module *module,
                          struct code_part part)
{
    static const uint64_t registers[MAX_REGISTERS];
    for (uint64_t offset = 0; offset < part.bytes.size; offset++) {
        const struct effects effects =
            read_effects(arch, span_slice(part.bytes, offset, UINT64_MAX), part.address + offset);
        for (size_t i = 0; i < effects.count; i++)
            register_sum_value(&effects.items[i].sum, registers);
    }
    CLEANUP(arena_deinit) struct arena arena = {0};
    int64_t budget = BUDGET;
    struct flow_graph graph = {.budget = &budget};
    if (!flow_graph_build(arch, module, &(code_part_array){&part, 1, 1}, part.address, &arena,
                          &graph))
        return;
    for (uint32_t i = 0; i < graph.count; i++)
        flow_graph_definition(&graph, &(struct writers){.registers = register_bit(i % 16)}, i);
}

/* Code can be decoded only as far as its last whole instruction. */
static struct span whole_instructions(const struct arch *arch, struct span code)
{
    struct prologue unused = {0};
    uint64_t size = 0;
    while (size < code.size) {
        const struct flow flow = arch->run_instruction(span_slice(code, size, UINT64_MAX), &unused);
        if (flow.kind == FLOW_UNKNOWN)
            break;
        size += flow.length;
    }
    return span_slice(code, 0, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct arch *const processors[] = {&arch_x86_64, &arch_aarch64};
    range_array ranges = {0};
    struct session *session = fuzz_start_session(NULL);
    const struct module module = {.range = {0, UINT64_MAX},
                                  .binary = fuzz_binary(session, (struct span){data, size})};
    if (module.binary)
        elf_code_ranges(module.binary->elf, &ranges);
    for (size_t i = 0; i < MIN(ranges.count, 4); i++) {
        const struct range range = ranges.items[i];
        for (uint64_t at = 0; at < MIN(range.end - range.start, MOST_BYTES); at += PIECE) {
            const struct span code =
                span_slice(elf_bytes_at(module.binary->elf, range.start), at, PIECE);
            for (size_t j = 0; j < COUNT_OF(processors); j++)
                read_function(
                    processors[j], &module,
                    (struct code_part){range.start + at, whole_instructions(processors[j], code)});
        }
    }
    array_deinit(&ranges);
    session_release(session);
    return 0;
}
