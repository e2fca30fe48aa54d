#include "cmd/engine/lookup/call.h"

#include "cmd/engine/value/locals.h"

bool read_function_at(struct builder *builder, uint64_t address, struct die *out)
{
    struct range gap = {0, UINT64_MAX};
    const struct function_range *function = unit_function_at(&builder->functions, address, &gap);
    return function && die_read(builder->unit, function->die_offset, out);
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
    if (!read_function_at(out->builder, info->address, &out->concrete))
        return false;
    for (size_t depth = info->level_count - 1 - (size_t)(level - info->levels); depth;) {
        if (!die_inner_scope(&out->concrete, info->address, &out->concrete))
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
