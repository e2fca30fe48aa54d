#include "dwarf/info/bookmark.h"

enum home { IN_INFO, IN_TYPES, IN_ALT_INFO, IN_ALT_TYPES, IN_SPLIT_UNIT, IN_SPLIT_TYPE_UNIT };

static enum home home_of(const struct unit *unit)
{
    const struct dwarf_file *file = unit->file;
    if (file->is_split)
        return unit->type_offset ? IN_SPLIT_TYPE_UNIT : IN_SPLIT_UNIT;
    if (file == &file->dwarf->alt)
        return unit->home == &file->types ? IN_ALT_TYPES : IN_ALT_INFO;
    return unit->home == &file->types ? IN_TYPES : IN_INFO;
}

void bookmark_write(const struct unit *from, const struct die *die, struct buffer *out)
{
    const enum home home = home_of(die->unit);
    buffer_uleb(out, from->skeleton->offset);
    buffer_byte(out, (uint8_t)home);
    buffer_uleb(out, home == IN_SPLIT_TYPE_UNIT ? die->unit->id : die->unit->offset);
    buffer_uleb(out, die->offset - die->unit->offset);
}

static struct unit *unit_in(struct unit *from, enum home home, uint64_t number)
{
    struct dwarf *dwarf = from->file->dwarf;
    switch (home) {
    case IN_INFO:
        return unit_at(&dwarf->main.info, number);
    case IN_TYPES:
        return unit_at(&dwarf->main.types, number);
    case IN_ALT_INFO:
        return unit_at(&dwarf->alt.info, number);
    case IN_ALT_TYPES:
        return unit_at(&dwarf->alt.types, number);
    case IN_SPLIT_UNIT:
        return unit_contents(from)->file->is_split ? unit_contents(from) : NULL;
    case IN_SPLIT_TYPE_UNIT:
        return unit_with_signature(unit_contents(from)->file, number);
    }
    return NULL;
}

struct unit *bookmark_follow(struct dwarf *dwarf, struct span bookmark, struct die *out)
{
    struct cursor in = cursor_over(bookmark);
    const uint64_t from_offset = cursor_uleb(&in);
    const enum home home = cursor_u8(&in);
    const uint64_t number = cursor_uleb(&in), offset = cursor_uleb(&in);
    struct unit *from = in.failed ? NULL : unit_at(&dwarf->main.info, from_offset);
    struct unit *unit = from ? unit_in(from, home, number) : NULL;
    return unit && offset < unit->end - unit->offset &&
                   unit->offset + offset >= unit->root_offset &&
                   die_read(unit, unit->offset + offset, out)
               ? from
               : NULL;
}
