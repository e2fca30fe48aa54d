/* Blocks. Local ones are the scopes of a detailed record, so an indexed program needs no DWARF. */
#include "cmd/engine/query/blocks.h"

#include "cmd/engine/lookup/call.h"
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/value/locals.h"
#include "dwarf/info/lists.h"
#include "dwarf/info/unit_ranges.h"
#include "index/records/builder.h"

/* The scopes of all its levels are one chain, from the outside in. */
static uint32_t depth_of(const struct pc_info *detailed, const struct inline_level *level)
{
    size_t depth = 0;
    for (const struct inline_level *outer = level + 1;
         outer < detailed->levels + detailed->level_count; outer++)
        depth += outer->scope_count;
    return (uint32_t)depth;
}

static bool find_scope(struct block *block, size_t depth)
{
    for (size_t i = block->detailed->level_count; i--;) {
        block->level = &block->detailed->levels[i];
        if (depth < block->level->scope_count) {
            block->scope = &block->level->scopes[depth];
            return true;
        }
        depth -= block->level->scope_count;
    }
    return false;
}

bool block_open(struct program *program, const struct block_id *id, struct block *out)
{
    struct module *module = module_of_id(program, id->module);
    *out = (struct block){program, module, program_detailed_index(program, module),
                          .unit_offset = id->unit_offset};
    if (!out->index || id->kind != BLOCK_LOCAL)
        return out->index;
    struct frame frame;
    if (!id->folded_in.epoch)
        out->info = pc_info_at(program, id->address + module->bias, false);
    else if (frame_is_current(program, id->folded_in, NULL) &&
             frame_of_id(program, id->folded_in, &frame))
        out->info = frame.info;
    else
        return false;
    out->detailed = pc_info_in_detail(program, out->info);
    return out->detailed->level_count == out->info->level_count && find_scope(out, id->depth);
}

bool block_was_found(const struct program *program, bool is_found, struct error *error)
{
    return question_succeeded(program, NULL, error) &&
           (is_found || error_set(error, ERROR_STALE, "The block is no longer valid."));
}

/* gdb makes no block of a compound statement that declares nothing. */
static uint32_t count_blocks(const struct inline_level *level, size_t scope_count)
{
    while (scope_count > 1 && !level->scopes[scope_count - 1].variables.size)
        scope_count--;
    return (uint32_t)scope_count;
}

static bool innermost_of(struct program *program, const struct pc_info *detailed,
                         const struct inline_level *level, struct block_id *out)
{
    if (!level || !level->scope_count || !level->scopes[0].origin)
        return false;
    *out = (struct block_id){id_of_module(program, detailed->module), BLOCK_LOCAL,
                             detailed->record.unit_offset, detailed->address,
                             .depth = depth_of(detailed, level) +
                                      count_blocks(level, level->scope_count) - 1};
    return out->module.file;
}

static bool innermost_at(struct program *program, uint64_t address, struct block_id *out)
{
    if (!program_gives(program, GIVES_RECORDS))
        return false;
    const struct pc_info *info = pc_info_at(program, address, false);
    const struct pc_info *detailed = info->has_record ? pc_info_in_detail(program, info) : NULL;
    return detailed && detailed->level_count &&
           innermost_of(program, detailed, detailed->levels, out);
}

bool block_of_function(struct program *program, uint64_t address, struct block_id *out)
{
    const bool is_found = innermost_at(program, address, out);
    out->depth = 0;
    return is_found;
}

static bool has_block(const struct program *program, bool is_found, struct error *error)
{
    return question_succeeded(program, NULL, error) &&
           (is_found || error_set(error, ERROR_NOT_FOUND, "No block has that address."));
}

bool block_at(struct program *program, uint64_t address, struct block_id *out, struct error *error)
{
    bool is_found;
    until_sound (program)
        is_found = innermost_at(program, address, out);
    return has_block(program, is_found, error);
}

static bool innermost_in_frame(struct program *program, struct frame_id id, struct block_id *out)
{
    struct frame frame;
    const struct pc_info *detailed = NULL;
    if (!program_gives(program, GIVES_RECORDS) || !frame_of_id(program, id, &frame))
        return false;
    const struct inline_level *level = frame_detailed_level(&frame, &detailed);
    if (!innermost_of(program, detailed, level, out))
        return false;
    if (frame.info->record.flags & RECORD_IS_FOLDED)
        out->folded_in = id;
    return true;
}

bool block_of_frame(struct program *program, struct frame_id frame, struct block_id *out,
                    struct error *error)
{
    if (!frame_is_current(program, frame, error))
        return false;
    bool is_found;
    until_sound (program)
        is_found = innermost_in_frame(program, frame, out);
    return has_block(program, is_found, error);
}

struct unit *block_unit(const struct block *block)
{
    struct dwarf *dwarf = index_dwarf(block->index);
    return dwarf ? unit_at(&dwarf->main.info, block->unit_offset) : NULL;
}

bool block_read_die(const struct block *block, uint32_t depth, struct die *out)
{
    /* DWARF is searched by address, which does not tell folded functions apart. */
    struct unit *unit = block->info->record.flags & RECORD_IS_FOLDED ? NULL : block_unit(block);
    const uint64_t address = block->info->address;
    bool is_found = unit && read_function_at(index_builder(block->index, unit), address, out);
    for (; is_found && depth; depth--)
        is_found = die_inner_scope(out, address, out);
    return is_found;
}

static void list_ranges(const struct block *block, range_array *out)
{
    struct unit *unit = block->scope ? NULL : block_unit(block);
    if (unit)
        array_each (range, unit_ranges(unit))
            array_push(out, *range);
    if (!block->scope)
        return;
    struct range range;
    for (struct cursor in = cursor_over(block->scope->ranges);
         cursor_left(&in) && scope_next_range(&block->detailed->record, &in, &range);)
        array_push(out, range);
}

bool block_holds(const struct block *block, uint64_t address)
{
    range_array ranges = {0};
    list_ranges(block, &ranges);
    ranges_normalize(&ranges);
    const bool holds = sorted_ranges_find(&ranges, address);
    array_deinit(&ranges);
    return holds;
}

static struct block_id block_around(const struct block *block, struct block_id id)
{
    if (id.kind == BLOCK_GLOBAL)
        return (struct block_id){0};
    if (!block->scope || !id.depth)
        return block_of_unit(&id, id.kind == BLOCK_STATIC ? BLOCK_GLOBAL : BLOCK_STATIC);
    const size_t number = (size_t)(block->scope - block->level->scopes);
    const struct inline_level *level = number ? block->level : block->level + 1;
    id.depth =
        depth_of(block->detailed, level) + count_blocks(level, number ?: level->scope_count) - 1;
    return id;
}

static bool describe_block(struct program *program, const struct block_id *id,
                           struct block_facts *out)
{
    struct block block;
    if (!block_open(program, id, &block))
        return false;
    *out = (struct block_facts){.is_function = block.scope && block.scope->origin,
                                .outer = block_around(&block, *id)};
    range_array ranges = {0};
    list_ranges(&block, &ranges);
    ranges_normalize(&ranges);
    if (ranges.count)
        out->range = (struct range){ranges.items[0].start + block.module->bias,
                                    array_last(&ranges)->end + block.module->bias};
    array_deinit(&ranges);
    return true;
}

bool block_describe(struct program *program, const struct block_id *block, struct block_facts *out,
                    struct error *error)
{
    bool is_found;
    until_sound (program)
        is_found = describe_block(program, block, out);
    return block_was_found(program, is_found, error);
}
