/* Which line each index of a suspension point stands for. DWARF does not say, so this finds where
 * the resume function stores each index in its frame. */
#include "cmd/engine/runtime/coroutine/coroutine.h"
#include "cmd/engine/runtime/coroutine/holders.h"

enum { LARGEST_FUNCTION = 1 << 20, MOST_STEPS = 1 << 22, MOST_INSTRUCTIONS_TO_SUSPEND = 256 };
enum { GCC_INITIAL_INDEX = 2 };

struct resume_code {
    struct program *program;
    const struct arch *arch;
    struct coroutine_function *function;
    struct flow_graph graph;
    const uint64_t *holders; /* as from find_handle_holders */
};

static const struct pc_info *info_of(const struct resume_code *code, uint32_t instruction)
{
    return pc_info_at(code->program, code->graph.instructions[instruction].address, false);
}

/* clang's function starts with a switch on the index, before any line of the body. */
static void find_index_by_switch(const struct resume_code *code)
{
    const struct flow_graph *graph = &code->graph;
    const struct basic_block *first = &graph->blocks[graph->block_of[graph->entry]];
    const uint32_t opening = outermost_location(code->function->resume)->line;
    for (uint32_t i = graph->entry; i < first->end && !graph->instructions[i].is_call; i++) {
        const struct effect *load = graph->effects[i].items;
        if (graph->effects[i].count && load->kind == EFFECT_LOAD && load->size == 1 &&
            load->sum.base.factor == 1 && !load->sum.index.factor &&
            (code->holders[i] & register_bit((uint64_t)load->sum.base.regno)) &&
            info_of(code, i)->level_count == 1 &&
            outermost_location(info_of(code, i))->line <= opening) {
            code->function->index_offset = load->sum.offset;
            code->function->index_size = 1;
            return;
        }
    }
}

static const struct effect *store_of_index(const struct resume_code *code, uint32_t instruction)
{
    const struct kept_effects *effects = &code->graph.effects[instruction];
    const struct effect *store = effects->items;
    const uint64_t handles = code->holders[instruction];
    if (!effects->count || store->kind != EFFECT_STORE || store->sum.base.factor != 1 ||
        store->sum.index.factor || store->sum.offset != code->function->index_offset ||
        store->size != code->function->index_size || is_based_on(store, code->arch->sp))
        return NULL;
    if (handles & register_bit((uint64_t)store->sum.base.regno))
        return store;
    /* Unoptimized code loads the handle each time. An inlined store is to another's frame. */
    return !(handles & code->arch->callee_saved) && info_of(code, instruction)->level_count == 1
               ? store
               : NULL;
}

static struct span bytes_of(const struct resume_code *code, uint32_t at)
{
    const struct module *module = code->function->resume->module;
    return elf_bytes_at(module->binary->elf, code->graph.instructions[at].address - module->bias);
}

static bool stored_constant(struct resume_code *code, uint32_t at, const struct effect *store,
                            uint64_t *out)
{
    if (store->regno < 0)
        return read_stored_immediate(code->arch, bytes_of(code, at), store->size, out);
    const struct writers writers = {.registers = register_bit((uint64_t)store->regno)};
    const struct definition definition = flow_graph_definition(&code->graph, &writers, at);
    const struct effect *set =
        definition.kind == DEFINED_BY
            ? flow_graph_effect(&code->graph, definition.instruction, store->regno)
            : NULL;
    if (!set || set->kind != EFFECT_SET || set->sum.base.factor || set->sum.index.factor)
        return false;
    *out = truncate_to(set->sum.offset, store->size);
    return true;
}

/* Whether it calls await_suspend, or is part of such a call that was inlined. */
static bool is_await_suspend(const struct resume_code *code, uint32_t at)
{
    const struct instruction *instruction = &code->graph.instructions[at];
    const struct pc_info *info = info_of(code, at);
    const char *name = NULL;
    if (info->level_count > 1)
        name = info->levels[info->level_count - 2].location.function;
    else if (instruction->is_call && instruction->target)
        name = outermost_location(pc_info_at(code->program, instruction->target, false))->function;
    return name && strstr(name, "await_suspend");
}

/* gcc may give the store the line of either brace, but the awaiter's call in the same block has
 * that of the co_await. */
static bool find_await_suspend(const struct resume_code *code, uint32_t store, uint32_t *out)
{
    const struct basic_block *block = &code->graph.blocks[code->graph.block_of[store]];
    for (*out = store + 1; *out < code->graph.count; ++*out) {
        const struct instruction *instruction = &code->graph.instructions[*out];
        if (*out - store > MOST_INSTRUCTIONS_TO_SUSPEND || store_of_index(code, *out) ||
            (*out >= block->end && !instruction[-1].is_call))
            return false;
        if (code->graph.block_of[*out] != code->graph.block_of[*out - 1])
            block = &code->graph.blocks[code->graph.block_of[*out]];
        if (is_await_suspend(code, *out))
            return true;
    }
    return false;
}

/* gcc's function loads the index at the line of the closing brace, which it also gives to much
 * else that the source does not spell out. */
static uint32_t closing_line(const struct resume_code *code)
{
    for (uint32_t i = code->graph.entry; code->function->is_gcc && i < code->graph.count; i++) {
        const struct effect *effect = code->graph.effects[i].items;
        if (code->graph.effects[i].count && effect->kind == EFFECT_LOAD &&
            effect->sum.offset == code->function->index_offset)
            return outermost_location(info_of(code, i))->line;
    }
    return 0;
}

static struct suspension suspension_at(const struct resume_code *code, uint32_t at, uint64_t index,
                                       uint32_t closing)
{
    const struct source_location *start = outermost_location(code->function->resume);
    if (code->function->is_gcc && !find_await_suspend(code, at, &at))
        return (struct suspension){.index = index};
    const struct source_location *place = outermost_location(info_of(code, at));
    /* What is at a brace's line may be the compiler's own, unless the whole body is there. */
    const bool is_exact =
        code->function->is_gcc ? closing == start->line : code->function->slot.code != 0;
    const bool is_made_up = !is_exact && (place->line == closing || place->line == start->line);
    /* gcc can give a call the line of the awaiter's own code. */
    const bool is_outside = place->line < start->line || (closing && place->line > closing);
    if (!place->line || is_made_up || is_outside ||
        strcmp(place->file ?: "", start->file ?: "") != 0)
        return (struct suspension){.index = index};
    return (struct suspension){index, code->graph.instructions[at].address, place->line};
}

static void list_suspensions(struct resume_code *code)
{
    struct coroutine_function *function = code->function;
    ARRAY(struct suspension) all = {0};
    const uint32_t closing = closing_line(code);
    for (uint32_t i = 0; i < code->graph.count; i++) {
        const struct effect *store = store_of_index(code, i);
        uint64_t index;
        if (store && stored_constant(code, i, store, &index) &&
            !(function->is_gcc && index <= GCC_INITIAL_INDEX))
            array_push(&all, suspension_at(code, i, index, closing));
    }
    array_sort_by_key(&all);
    size_t count = 0;
    array_each (one, &all) {
        struct suspension *last = count ? &all.items[count - 1] : NULL;
        if (!last || last->index != one->index)
            all.items[count++] = *one;
        else if (last->line != one->line)
            *last = (struct suspension){.index = one->index};
    }
    function->suspensions.items =
        arena_copy(&code->program->arena, all.items, count * sizeof *all.items);
    function->suspensions.count = *code->graph.budget > 0 ? count : 0;
    array_deinit(&all);
}

static void keep_holders(const struct resume_code *code)
{
    ARRAY(struct handle_holders) changes = {0};
    for (uint32_t i = 0; i < code->graph.count; i++)
        if (!i || code->holders[i] != code->holders[i - 1])
            array_push(&changes, (struct handle_holders){code->graph.instructions[i].address,
                                                         code->holders[i]});
    code->function->holders.items =
        arena_copy(&code->program->arena, changes.items, changes.count * sizeof *changes.items);
    code->function->holders.count = changes.count;
    array_deinit(&changes);
}

void read_resume_code(struct program *program, struct coroutine_function *function)
{
    const struct pc_info *info = function->resume;
    int64_t budget = MOST_STEPS;
    struct resume_code code = {program, program->process.arch, function, .graph.budget = &budget};
    if (!has_effects(code.arch))
        return;
    struct arena arena = {0};
    code_part_array parts = {0};
    code_parts_of_record(info->module, &info->record, &parts);
    if (code_parts_sort(&parts) <= LARGEST_FUNCTION &&
        flow_graph_build(code.arch, info->module, &parts, info->entry, &arena, &code.graph)) {
        code.holders = find_handle_holders(code.arch, &code.graph, &arena);
        keep_holders(&code);
        if (!function->index_size && !function->is_gcc)
            find_index_by_switch(&code);
        if (function->index_size)
            list_suspensions(&code);
    }
    array_deinit(&parts);
    arena_deinit(&arena);
}
