/* What an attribute's value means, by its form (DWARF 5, sections 7.5.5 and 7.5.6). */
#include "dwarf/info/die.h"

static bool indexed_offset(const struct unit *unit, uint64_t index, uint64_t *out)
{
    const uint8_t size = unit->str_offset_size;
    struct cursor in =
        section_cursor(unit->file->str_offsets, unit->str_offsets_base + index * size, size);
    *out = cursor_uint(&in, size);
    return !in.failed;
}

/* The file in whose .debug_str the attribute has an offset, or NULL. */
static const struct dwarf_file *locate_string(const struct unit *unit, struct attribute attribute,
                                              uint64_t *offset)
{
    *offset = attribute.number;
    switch (attribute.form) {
    case DW_FORM_strp:
        return unit->file;
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return &unit->file->dwarf->alt;
    case DW_FORM_strx:
    case DW_FORM_strx1 ... DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return indexed_offset(unit, attribute.number, offset) ? unit->file : NULL;
    default:
        return NULL;
    }
}

const char *attribute_string(const struct unit *unit, struct attribute attribute)
{
    if (attribute.form == DW_FORM_string)
        return (const char *)attribute.data;
    if (attribute.form == DW_FORM_line_strp)
        return section_string(unit->file->line_str, attribute.number);
    uint64_t offset;
    const struct dwarf_file *file = locate_string(unit, attribute, &offset);
    return file ? section_string(file->str, offset) : NULL;
}

uint64_t die_string_key(const struct die *die, enum slot slot)
{
    uint64_t offset;
    const struct dwarf_file *file =
        die_has(die, slot) ? locate_string(die->unit, die->at[slot], &offset) : NULL;
    if (!file || !file->str || offset >= file->str->size)
        return 0;
    return ((file->is_split ? file->info.key_base : 0) + offset + 1) << 1 |
           (file == &file->dwarf->alt);
}

const char *die_string(const struct die *die, enum slot slot)
{
    return die_has(die, slot) ? attribute_string(die->unit, die->at[slot]) : NULL;
}

static uint16_t form_of(const struct die *die, enum slot slot)
{
    return die_has(die, slot) ? die->at[slot].form : 0;
}

bool die_is_constant(const struct die *die, enum slot slot)
{
    const uint16_t form = form_of(die, slot);
    return (form >= DW_FORM_data2 && form <= DW_FORM_data8) || form == DW_FORM_data1 ||
           form == DW_FORM_sdata || form == DW_FORM_udata;
}

bool die_is_block(const struct die *die, enum slot slot)
{
    const uint16_t form = form_of(die, slot);
    return form == DW_FORM_exprloc || form == DW_FORM_block || form == DW_FORM_block1 ||
           form == DW_FORM_block2 || form == DW_FORM_block4 || form == DW_FORM_data16;
}

uint64_t die_number(const struct die *die, enum slot slot)
{
    const uint16_t form = form_of(die, slot);
    return die_is_constant(die, slot) || form == DW_FORM_flag || form == DW_FORM_sec_offset
               ? die->at[slot].number
               : 0;
}

struct span die_block(const struct die *die, enum slot slot)
{
    return die_is_block(die, slot) ? (struct span){die->at[slot].data, die->at[slot].size}
                                   : (struct span){0};
}

bool unit_indexed_address(const struct unit *unit, uint64_t index, uint64_t *out)
{
    const struct unit *skeleton = unit->skeleton;
    struct cursor in = section_cursor(
        skeleton->file->addr, skeleton->addr_base + index * unit->address_size, unit->address_size);
    *out = cursor_uint(&in, unit->address_size);
    return !in.failed;
}

static bool address_with_offset(const struct unit *unit, uint64_t index, uint64_t offset,
                                uint64_t *out)
{
    const bool found = unit_indexed_address(unit, index, out);
    *out += offset;
    return found;
}

/* clang's -minimize-addr-in-v5=Expressions: DW_OP_addrx, then perhaps DW_OP_const4u, DW_OP_plus. */
static bool computed_address(const struct unit *unit, struct span expression, uint64_t *out)
{
    struct cursor in = cursor_over(expression);
    const uint8_t code = cursor_u8(&in);
    const uint64_t index = cursor_uleb(&in);
    uint64_t offset = 0;
    if (cursor_left(&in)) {
        if (cursor_u8(&in) != DW_OP_const4u)
            return false;
        offset = cursor_u32(&in);
        if (cursor_u8(&in) != DW_OP_plus)
            return false;
    }
    return (code == DW_OP_addrx || code == DW_OP_GNU_addr_index) && !in.failed &&
           !cursor_left(&in) && address_with_offset(unit, index, offset, out);
}

bool die_address(const struct die *die, enum slot slot, uint64_t *out)
{
    switch (form_of(die, slot)) {
    case DW_FORM_addr:
        *out = die->at[slot].number;
        return true;
    case DW_FORM_addrx:
    case DW_FORM_addrx1 ... DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        return unit_indexed_address(die->unit, die->at[slot].number, out);
    case FORM_LLVM_ADDRX_OFFSET:
        return address_with_offset(die->unit, die->at[slot].number, die->at[slot].size, out);
    case DW_FORM_exprloc:
        return computed_address(die->unit, die_block(die, slot), out);
    default:
        return false;
    }
}

static struct unit_section *resolve_far(const struct die *die, enum slot slot, uint64_t *offset)
{
    const struct unit *unit = die->unit;
    const uint16_t form = form_of(die, slot);
    *offset = form ? die->at[slot].number : 0;
    switch (form) {
    case DW_FORM_ref_addr:
        return &unit->file->info;
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        return &unit->file->dwarf->alt.info;
    case DW_FORM_ref_sig8:
        unit = unit_with_signature(unit->file, *offset);
        *offset = unit ? unit->type_offset : 0;
        return unit ? unit->home : NULL;
    default:
        return NULL;
    }
}

/* The section that a reference leads into, or NULL. */
static inline struct unit_section *resolve(const struct die *die, enum slot slot, uint64_t *offset)
{
    const uint16_t form = form_of(die, slot);
    if (form < DW_FORM_ref1 || form > DW_FORM_ref_udata)
        return resolve_far(die, slot, offset);
    *offset = die->unit->offset + die->at[slot].number;
    return die->unit->home;
}

uint64_t die_reference_key(const struct die *die, enum slot slot)
{
    uint64_t offset;
    const struct unit_section *home = resolve(die, slot, &offset);
    return home ? home->key_base + offset : 0;
}

bool die_follow(const struct die *die, enum slot slot, struct die *out)
{
    uint64_t offset;
    struct unit_section *home = resolve(die, slot, &offset);
    struct unit *unit = die->unit;
    if (home != unit->home || offset < unit->offset || offset >= unit->end)
        unit = home ? unit_containing(home, offset) : NULL;
    return unit && offset >= unit->root_offset && die_read(unit, offset, out) && out->tag;
}

bool die_follow_origin(const struct die *die, struct die *out)
{
    return die_follow(die, die_has(die, AT_SPECIFICATION) ? AT_SPECIFICATION : AT_ORIGIN, out);
}

const struct die *die_inherit(const struct die *die, enum slot slot, struct die *storage)
{
    const struct unit *unit = die->unit;
    const uint64_t offset = die->offset;
    for (int hops = 0; !die_has(die, slot); die = storage) {
        if (!die_follow_origin(die, storage))
            return NULL;
        if (++hops > MAX_ORIGIN_HOPS) {
            unit_damage(unit, offset, "references form a cycle, or pass the limit of 32",
                        "left out what they lead to");
            return NULL;
        }
    }
    return die;
}

const char *die_inherited_string(const struct die *die, enum slot slot)
{
    struct die storage;
    const struct die *holder = die_inherit(die, slot, &storage);
    return holder ? die_string(holder, slot) : NULL;
}

bool die_static_address(const struct die *variable, uint64_t *out)
{
    struct cursor in = cursor_over(die_block(variable, AT_LOCATION));
    const uint8_t code = cursor_u8(&in);
    if (code == DW_OP_addr)
        *out = cursor_uint(&in, variable->unit->address_size);
    else if ((code != DW_OP_addrx && code != DW_OP_GNU_addr_index) ||
             !unit_indexed_address(variable->unit, cursor_uleb(&in), out))
        return false;
    return !in.failed && !cursor_left(&in);
}
