#include "cmd/engine/lookup/call.h"

#include "cmd/engine/value/locals.h"

static bool holds_address(struct builder *builder, const struct die *die, uint64_t address)
{
    die_ranges(die, &builder->ranges);
    array_each (range, &builder->ranges)
        if (range_holds(*range, address))
            return true;
    return false;
}

/* Moves `die` to the inlined call or the block in it that holds the address. */
static bool enter_scope(struct builder *builder, struct die *die, uint64_t address)
{
    struct die child;
    die_each_child (&child, die)
        if ((child.tag == DW_TAG_lexical_block || child.tag == DW_TAG_inlined_subroutine) &&
            holds_address(builder, &child, address)) {
            *die = child;
            return true;
        }
    return false;
}

bool read_call(const struct frame *frame, struct call *out)
{
    const struct pc_info *info;
    const struct inline_level *level = frame_detailed_level(frame, &info);
    struct dwarf *dwarf = level ? index_dwarf(info->index) : NULL;
    struct unit *unit = dwarf ? unit_at(&dwarf->main.info, info->record.unit_offset) : NULL;
    if (!unit)
        return false;
    out->frame = *frame;
    out->index = info->index;
    out->builder = index_builder(info->index, unit);
    struct range gap = {0, UINT64_MAX};
    const struct function_range *function =
        unit_function_at(&out->builder->functions, info->address, &gap);
    if (!function || !die_read(out->builder->unit, function->die_offset, &out->concrete))
        return false;
    for (size_t depth = info->level_count - 1 - (size_t)(level - info->levels); depth;) {
        if (!enter_scope(out->builder, &out->concrete, info->address))
            return false;
        depth -= out->concrete.tag == DW_TAG_inlined_subroutine;
    }
    return true;
}

struct die original_of(struct die die)
{
    struct die origin;
    for (int hops = 0; hops < MAX_ORIGIN_HOPS && die_follow(&die, AT_ORIGIN, &origin); hops++)
        die = origin;
    return die;
}

bool is_named(const struct die *die, const char *name)
{
    return strcmp(die_inherited_string(die, AT_NAME) ?: "", name) == 0;
}
