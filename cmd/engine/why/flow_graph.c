#include "cmd/engine/why/flow_graph.h"

#include "cmd/engine/why/jump_tables.h"

void code_parts_add(const struct module *module, struct range range, code_part_array *parts)
{
    const struct span bytes = elf_bytes_at(module->binary->elf, range.start);
    array_push(parts, (struct code_part){range.start + module->bias,
                                         span_slice(bytes, 0, range.end - range.start)});
}

void code_parts_of_record(const struct module *module, const struct record *record,
                          code_part_array *parts)
{
    struct cursor ranges = cursor_over(record_scope(record).ranges);
    for (struct range range; cursor_left(&ranges) && scope_next_range(record, &ranges, &range);)
        code_parts_add(module, range, parts);
}

uint64_t code_parts_sort(code_part_array *parts)
{
    uint64_t size = 0;
    array_sort_by_key(parts);
    array_each (part, parts)
        size += part->bytes.size;
    return size;
}

bool flow_graph_find(const struct flow_graph *graph, uint64_t address, uint32_t *out)
{
    const size_t below =
        address < graph->instructions[graph->count - 1].end
            ? count_up_to(graph->instructions, graph->count, sizeof *graph->instructions, address)
            : 0;
    *out = (uint32_t)below - 1;
    return below && address < graph->instructions[below - 1].end;
}

const struct effect *flow_graph_effect(const struct flow_graph *graph, uint32_t instruction,
                                       int regno)
{
    const struct kept_effects *effects = &graph->effects[instruction];
    for (size_t i = 0; i < effects->count; i++)
        if (effects->items[i].kind != EFFECT_STORE && effects->items[i].regno == regno)
            return &effects->items[i];
    return NULL;
}

static bool find_target(const struct flow_graph *graph, uint32_t jump, uint32_t *out)
{
    const struct instruction *instruction = &graph->instructions[jump];
    return !instruction->is_call && instruction->target &&
           flow_graph_find(graph, instruction->target, out);
}

static bool list_instructions(const struct arch *arch, const code_part_array *parts,
                              struct arena *arena, struct flow_graph *graph)
{
    instruction_array all = {0};
    bool is_listed = true;
    array_each (part, parts)
        is_listed = is_listed && (!all.count || array_last(&all)->end <= part->address) &&
                    code_list_instructions(arch, part->bytes, part->address, &all);
    graph->count = is_listed ? (uint32_t)all.count : 0;
    graph->instructions = arena_copy(arena, all.items, graph->count * sizeof *all.items);
    array_deinit(&all);
    return graph->count;
}

static struct span code_from(const code_part_array *parts, uint64_t address)
{
    const struct code_part *part = &parts->items[MAX(array_count_up_to(parts, address), 1) - 1];
    return span_slice(part->bytes, address - part->address, UINT64_MAX);
}

static void list_effects(const struct arch *arch, const code_part_array *parts, struct arena *arena,
                         struct flow_graph *graph)
{
    static const struct effect none;
    graph->effects = arena_allocate(arena, graph->count * sizeof *graph->effects);
    for (uint32_t i = 0; i < graph->count; i++) {
        const uint64_t address = graph->instructions[i].address;
        const struct effects read = read_effects(arch, code_from(parts, address), address);
        graph->effects[i] = (struct kept_effects){
            read.written,
            read.count ? arena_copy(arena, read.items, read.count * sizeof *read.items) : &none,
            read.count, read.is_padding};
        if (graph->instructions[i].is_call)
            graph->effects[i].written |=
                RESULT_REGISTERS | MAKES_A_CALL | register_bit((uint64_t)arch->link_register);
    }
}

static void split_into_blocks(const bool *is_case, struct arena *arena, struct flow_graph *graph)
{
    uint32_t *starts = graph->block_of = arena_allocate(arena, graph->count * sizeof *starts);
    uint32_t count = 1;
    starts[graph->entry] = 1;
    for (uint32_t i = 0, target; i < graph->count; i++) {
        starts[i] |= graph->instructions[i].starts_block || is_case[i];
        if (find_target(graph, i, &target))
            starts[target] = 1;
    }
    for (uint32_t i = 0; i < graph->count; i++)
        count += starts[i];
    graph->blocks = arena_allocate(arena, count * sizeof *graph->blocks);
    graph->block_count = 1;
    for (uint32_t i = 0; i < graph->count; i++) {
        if (starts[i])
            graph->blocks[graph->block_count++] = (struct basic_block){i, .is_case = is_case[i]};
        graph->block_of[i] = graph->block_count - 1;
        graph->blocks[graph->block_count - 1].end = i + 1;
        graph->blocks[graph->block_count - 1].written |= graph->effects[i].written;
    }
}

static bool falls_through(const struct flow_graph *graph, uint32_t last)
{
    const struct instruction *instruction = &graph->instructions[last];
    return instruction->may_go_on && last + 1 < graph->count &&
           instruction[1].address == instruction->end;
}

static bool is_padding(const struct flow_graph *graph, const struct basic_block *block)
{
    for (uint32_t i = block->first; i < block->end; i++)
        if (!graph->effects[i].is_padding)
            return false;
    return true;
}

static void add_edge(struct flow_graph *graph, uint32_t *edge_count, uint32_t from, uint32_t to)
{
    graph->edges[++*edge_count] = (struct flow_edge){from, graph->blocks[to].first_edge};
    graph->blocks[to].first_edge = *edge_count;
}

/* Numbers the blocks breadth first, from the entry and then from each that is still not reached.
 * The tree of that search is the first guess at the dominators. */
static uint32_t link_blocks(struct flow_graph *graph)
{
    uint32_t count = 0, done = 0, edge_count = 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const uint32_t root = i ?: graph->block_of[graph->entry];
        if (graph->blocks[root].order && graph->blocks[root].is_case && i)
            add_edge(graph, &edge_count, 0, root);
        if (graph->blocks[root].order ||
            (i && !graph->blocks[root].is_case && is_padding(graph, &graph->blocks[root])))
            continue;
        add_edge(graph, &edge_count, 0, root);
        graph->queue[count++] = root;
        for (graph->blocks[root].order = count; done < count; done++) {
            const uint32_t from = graph->queue[done];
            for (size_t j = 0; j < COUNT_OF(graph->blocks->successors); j++) {
                const uint32_t to = graph->blocks[from].successors[j];
                if (to)
                    add_edge(graph, &edge_count, from, to);
                if (!to || graph->blocks[to].order)
                    continue;
                graph->queue[count++] = to;
                graph->blocks[to].order = count;
                graph->blocks[to].dominator = from;
            }
        }
    }
    return count;
}

/* As in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
static void find_dominators(struct flow_graph *graph, uint32_t count)
{
    struct basic_block *blocks = graph->blocks;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; *graph->budget > 0 && i < count; i++) {
            struct basic_block *block = &blocks[graph->queue[i]];
            uint32_t common = block->dominator;
            for (uint32_t edge = block->first_edge; edge && common; edge = graph->edges[edge].next)
                for (uint32_t other = graph->edges[edge].from; other != common; --*graph->budget) {
                    if (blocks[other].order > blocks[common].order)
                        other = blocks[other].dominator;
                    else
                        common = blocks[common].dominator;
                }
            has_changed |= common != block->dominator;
            block->dominator = common;
        }
    }
}

bool flow_graph_build(const struct arch *arch, const struct module *module,
                      const code_part_array *parts, uint64_t entry, struct arena *arena,
                      struct flow_graph *out)
{
    if (!list_instructions(arch, parts, arena, out) || !flow_graph_find(out, entry, &out->entry))
        return false;
    *out->budget -= out->count;
    list_effects(arch, parts, arena, out);
    bool *is_case = arena_allocate(arena, out->count * sizeof *is_case);
    mark_cases(out, module, is_case);
    split_into_blocks(is_case, arena, out);
    for (uint32_t i = 1, target; i < out->block_count; i++) {
        struct basic_block *block = &out->blocks[i];
        if (falls_through(out, block->end - 1))
            block->successors[0] = i + 1;
        if (find_target(out, block->end - 1, &target))
            block->successors[1] = out->block_of[target];
    }
    out->edges = arena_allocate(arena, 4 * (size_t)out->block_count * sizeof *out->edges);
    out->queue = arena_allocate(arena, (out->block_count + 1) * sizeof *out->queue);
    find_dominators(out, link_blocks(out));
    return true;
}

static bool find_last_writer(const struct flow_graph *graph, const struct writers *writers,
                             const struct basic_block *block, uint32_t before, uint32_t *out)
{
    --*graph->budget;
    if (writers->registers && !(block->written & writers->registers))
        return false;
    for (*out = before; (*out)-- > block->first; --*graph->budget)
        if (writers->registers ? graph->effects[*out].written & writers->registers
                               : writers->includes(writers->context, *out))
            return true;
    return false;
}

/* Whether a writer lies on some path to the block from its dominator. */
static bool has_writer_on_the_way(struct flow_graph *graph, const struct writers *writers,
                                  uint32_t goal)
{
    uint32_t count = 0, unused;
    graph->blocks[graph->blocks[goal].dominator].visit = ++graph->visit;
    graph->queue[count++] = goal;
    while (count) {
        for (uint32_t edge = graph->blocks[graph->queue[--count]].first_edge; edge;
             edge = graph->edges[edge].next) {
            struct basic_block *block = &graph->blocks[graph->edges[edge].from];
            if (block->visit == graph->visit)
                continue;
            if (find_last_writer(graph, writers, block, block->end, &unused))
                return true;
            block->visit = graph->visit;
            graph->queue[count++] = graph->edges[edge].from;
        }
    }
    return false;
}

struct definition flow_graph_definition(struct flow_graph *graph, const struct writers *writers,
                                        uint32_t before)
{
    for (uint32_t at = graph->block_of[before], writer;;) {
        const struct basic_block *block = &graph->blocks[at];
        if (find_last_writer(graph, writers, block, before, &writer))
            return (struct definition){DEFINED_BY, writer};
        if (*graph->budget <= 0 || (!block->dominator && block->first != graph->entry) ||
            has_writer_on_the_way(graph, writers, at))
            return (struct definition){DEFINED_AT_JOIN, block->first};
        if (!block->dominator)
            return (struct definition){DEFINED_ON_ENTRY, graph->entry};
        at = block->dominator;
        before = graph->blocks[at].end;
    }
}
