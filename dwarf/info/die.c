#include "dwarf/info/abbrev.h"

static inline struct attribute block_of(struct cursor *in, uint64_t form, uint64_t size)
{
    const struct span bytes = cursor_bytes(in, size > UINT32_MAX ? UINT64_MAX : size);
    return (struct attribute){.data = bytes.data, (uint32_t)bytes.size, (uint16_t)form};
}

struct attribute attribute_read(struct cursor *in, const struct unit *unit, uint64_t form)
{
    if (form == DW_FORM_indirect)
        form = cursor_uleb(in);
    struct attribute value = {.form = (uint16_t)form};
    switch (form) {
    case DW_FORM_exprloc:
    case DW_FORM_block:
        return block_of(in, form, cursor_uleb(in));
    case DW_FORM_block1:
        return block_of(in, form, cursor_u8(in));
    case DW_FORM_block2:
        return block_of(in, form, cursor_u16(in));
    case DW_FORM_block4:
        return block_of(in, form, cursor_u32(in));
    case DW_FORM_data16:
        return block_of(in, form, 16);
    case DW_FORM_string:
        value.data = (const uint8_t *)cursor_string(in);
        return value;
    case DW_FORM_sdata:
        value.number = (uint64_t)cursor_sleb(in);
        return value;
    case FORM_LLVM_ADDRX_OFFSET:
        value.number = cursor_uleb(in);
        value.size = cursor_u32(in);
        return value;
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        value.number = cursor_uleb(in);
        return value;
    default:
        /* An unknown form has size -1, which fails the cursor. */
        value.number = cursor_uint(in, (uint64_t)(int64_t)form_size(unit, form));
        return value;
    }
}

/* Eight bytes must be left. It has no branch, since the sizes of attributes are hard to foresee. */
static inline struct attribute peek_fixed(struct cursor in, struct attribute_spec spec)
{
    static const uint64_t masks[] = {0, 0xff, 0xffff, 0xffffff, 0xffffffff, [8] = UINT64_MAX};
    return (struct attribute){.number = (cursor_u64(&in) & masks[spec.size]) |
                                        (uint64_t)(int64_t)spec.constant,
                              .form = spec.form};
}

static struct attribute read_rare_spec(struct cursor *in, const struct unit *unit,
                                       struct attribute_spec spec)
{
    if (spec.form == DW_FORM_implicit_const) {
        struct cursor constant = cursor_at(unit->abbreviations->bytes, (uint64_t)spec.constant);
        return (struct attribute){.number = (uint64_t)cursor_sleb(&constant),
                                  .form = DW_FORM_sdata};
    }
    if (!spec.size)
        return (struct attribute){.number = (uint64_t)(int64_t)spec.constant, .form = spec.form};
    return attribute_read(in, unit, spec.form);
}

static inline __attribute__((always_inline)) struct attribute
read_spec(struct cursor *in, const struct unit *unit, struct attribute_spec spec)
{
    if (spec.size >= 0 && spec.form != DW_FORM_implicit_const && cursor_left(in) >= 8) {
        const struct attribute value = peek_fixed(*in, spec);
        in->at += spec.size;
        return value;
    }
    if (spec.form == DW_FORM_exprloc)
        return block_of(in, DW_FORM_exprloc, cursor_uleb(in));
    /* A cursor whose address is passed on would have to live in memory. */
    struct cursor copy = *in;
    const struct attribute value = read_rare_spec(&copy, unit, spec);
    *in = copy;
    return value;
}

static inline struct cursor die_cursor(struct unit *unit, uint64_t offset)
{
    const uint64_t size = unit->end - unit->offset;
    const struct span bytes =
        unit->loaded_size == size ? (struct span){unit->bytes, size} : unit_load(unit);
    return cursor_at(bytes, offset - unit->offset);
}

static inline uint64_t offset_of(const struct unit *unit, const struct cursor *in)
{
    return unit->offset + (uint64_t)(in->at - unit->bytes);
}

/* The null entry has a zeroed abbreviation. */
static inline const struct abbreviation *read_code(const struct unit *unit, struct cursor *in)
{
    static const struct abbreviation null_entry;
    const uint64_t code = cursor_uleb(in);
    const struct abbreviation *found =
        code ? abbreviation_find(unit->abbreviations, code) : &null_entry;
    if (!found)
        cursor_fail(in);
    return found ?: &null_entry;
}

static inline __attribute__((always_inline)) bool decode(struct unit *unit, struct cursor in,
                                                         uint64_t offset, struct die *out)
{
    const struct abbreviation *abbreviation = read_code(unit, &in);
    const struct attribute_spec *specs = unit->abbreviations->specs + abbreviation->first_spec;
    const struct attribute_spec *const end = specs + abbreviation->spec_count;
    const struct attribute_spec *spec = specs;
    /* One test of the bounds serves for all the leading attributes of fixed size. */
    if (cursor_left(&in) >= (uint64_t)abbreviation->size + 8)
        for (const struct attribute_spec *const fixed_end = specs + abbreviation->fixed_count;
             spec < fixed_end && (uint8_t)spec->size <= 8 && spec->form != DW_FORM_implicit_const;
             spec++) {
            const struct attribute_spec copy = *spec;
            out->at[copy.slot] = peek_fixed(cursor_over((struct span){in.at, 8}), copy);
            in.at += copy.size;
        }
    for (; spec < end; spec++)
        out->at[spec->slot] = read_spec(&in, unit, *spec);
    out->unit = unit;
    out->offset = offset;
    out->next = in.failed ? unit->end : offset_of(unit, &in);
    out->slots = in.failed ? 0 : abbreviation->slots;
    out->tag = in.failed ? 0 : abbreviation->tag;
    out->has_children = !in.failed && abbreviation->has_children;
    return !in.failed;
}

static bool malformed(const struct unit *unit, uint64_t offset)
{
    /* Some producers leave out the null entries that would end the unit. */
    if (offset != unit->end)
        unit_damage(unit, unit->offset, "a unit has a malformed entry",
                    "used the entries that can be reached");
    return false;
}

bool die_read(struct unit *unit, uint64_t offset, struct die *out)
{
    return decode(unit, die_cursor(unit, offset), offset, out) || malformed(unit, offset);
}

bool die_read_root(struct unit *unit, struct die *out)
{
    const struct span loaded = {unit->bytes, unit->loaded_size};
    const uint64_t root = unit->root_offset;
    return decode(unit, cursor_at(loaded, root - unit->offset), root, out) ||
           decode(unit, die_cursor(unit, root), root, out);
}

/* A walk by siblings goes forward in steps too uneven for the processor to foresee. */
static inline void fetch_ahead(const struct cursor *in)
{
    enum { DISTANCE = 1024, LINE = 64, LINES = 4 };
    if (cursor_left(in) >= DISTANCE + LINES * LINE)
        for (size_t i = 0; i < LINES; i++)
            __builtin_prefetch(in->at + DISTANCE + i * LINE);
}

/* Passes over a DIE's attributes, and returns its DW_AT_sibling or 0. */
static inline __attribute__((always_inline)) uint64_t
skip_attributes(const struct unit *unit, const struct abbreviation *abbreviation, struct cursor *in)
{
    const struct attribute_spec *specs = unit->abbreviations->specs + abbreviation->first_spec;
    uint64_t sibling = 0;
    if (abbreviation->fixed_count < abbreviation->spec_count) {
        /* Few producers put DW_AT_sibling first. */
        const bool may_jump =
            abbreviation->ends_in_sibling || !(abbreviation->slots >> AT_SIBLING & 1);
        cursor_skip(in, may_jump ? (uint64_t)abbreviation->size : 0);
        for (uint32_t i = may_jump ? abbreviation->fixed_count : 0; i < abbreviation->spec_count;
             i++) {
            const struct attribute value = read_spec(in, unit, specs[i]);
            if (specs[i].slot == AT_SIBLING && specs[i].form != DW_FORM_ref_addr)
                sibling = value.number;
        }
    } else {
        cursor_skip(in, (uint64_t)abbreviation->size - (abbreviation->ends_in_sibling ? 4 : 0));
        sibling = abbreviation->ends_in_sibling ? cursor_u32(in) : 0;
    }
    return sibling;
}

bool die_outline(struct unit *unit, uint64_t offset, struct die_outline *out)
{
    struct cursor in = die_cursor(unit, offset);
    fetch_ahead(&in);
    const struct abbreviation *abbreviation = read_code(unit, &in);
    uint64_t sibling = skip_attributes(unit, abbreviation, &in);
    if (in.failed)
        return malformed(unit, offset);
    const uint64_t next = offset_of(unit, &in);
    sibling += unit->offset;
    *out = (struct die_outline){next, sibling >= next && sibling <= unit->end ? sibling : 0,
                                abbreviation->slots, abbreviation->tag, abbreviation->has_children};
    return true;
}

static inline __attribute__((always_inline)) bool
seek(struct unit *unit, uint64_t *offset, uint16_t tag, uint64_t slots, bool follows_siblings)
{
    enum { FETCH_DISTANCE = 512 };
    struct cursor in = die_cursor(unit, *offset);
    for (uint64_t at = *offset;; at = offset_of(unit, &in)) {
        if (follows_siblings)
            fetch_ahead(&in);
        else if (cursor_left(&in) > FETCH_DISTANCE)
            __builtin_prefetch(in.at + FETCH_DISTANCE);
        const struct abbreviation *abbreviation = read_code(unit, &in);
        if (abbreviation->tag == tag && (abbreviation->slots & slots)) {
            *offset = at;
            return true;
        }
        if (follows_siblings) {
            const uint64_t sibling = skip_attributes(unit, abbreviation, &in);
            const uint64_t distance = sibling - ((uintptr_t)in.at - (uintptr_t)unit->bytes);
            cursor_skip(&in, distance <= cursor_left(&in) ? distance : 0);
        } else if (abbreviation->fixed_count == abbreviation->spec_count) {
            cursor_skip(&in, (uint64_t)abbreviation->size);
        } else {
            skip_attributes(unit, abbreviation, &in);
        }
        if (in.failed)
            return malformed(unit, at);
    }
}

bool die_seek(struct unit *unit, uint64_t *offset, uint16_t tag, uint64_t slots)
{
    return seek(unit, offset, tag, slots, false);
}

bool die_seek_outer(struct unit *unit, uint64_t *offset, uint16_t tag, uint64_t slots)
{
    return seek(unit, offset, tag, slots, true);
}

uint64_t die_skip(struct unit *unit, uint64_t offset)
{
    int64_t depth = 0;
    do {
        struct die_outline outline;
        if (!die_outline(unit, offset, &outline))
            return unit->end;
        offset = outline.sibling ?: outline.next;
        if (!outline.tag)
            depth--;
        if (outline.has_children && !outline.sibling)
            depth++;
    } while (depth > 0);
    return offset;
}

bool die_first_child(const struct die *parent, struct die *out)
{
    return parent->has_children && die_read(parent->unit, parent->next, out) && out->tag;
}

bool die_next_sibling(struct die *die)
{
    const uint64_t next = die->has_children ? die_skip(die->unit, die->offset) : die->next;
    return die_read(die->unit, next, die) && die->tag;
}
