/* From DWARF's arrays and strings to shapes, and back from the pool's bytes. */
#include "index/records/shape.h"

#include "index/records/builder.h"

static struct property read_property(struct cursor *in)
{
    struct property property = {.kind = cursor_u8(in)};
    if (property.kind != PROPERTY_ABSENT) {
        property.number = cursor_sleb(in);
        property.code = cursor_block(in);
    }
    return property;
}

bool shape_read(struct span bound, struct shape *out)
{
    struct cursor in = cursor_over(span_slice(bound, 1, UINT64_MAX));
    out->is_string = cursor_u8(&in);
    out->data = read_property(&in);
    out->allocated = read_property(&in);
    out->associated = read_property(&in);
    out->rank = read_property(&in);
    out->stride = read_property(&in);
    for (out->count = 0; cursor_left(&in) && out->count < MAX_RANK; out->count++) {
        struct subrange *subrange = &out->subranges[out->count];
        subrange->lower = read_property(&in);
        subrange->upper = read_property(&in);
        subrange->count = read_property(&in);
        subrange->stride = read_property(&in);
    }
    return !in.failed && !cursor_left(&in) && out->count;
}

static void write_property(struct property property, struct buffer *out)
{
    buffer_byte(out, (uint8_t)property.kind);
    if (property.kind == PROPERTY_ABSENT)
        return;
    buffer_sleb(out, property.number);
    buffer_block(out, property.code);
}

static void write_number(uint64_t number, struct buffer *out)
{
    write_property((struct property){PROPERTY_CONSTANT, .number = (int64_t)number}, out);
}

/* `slot` is the location of the number. A type belongs to no function, so has no entry point. */
static void write_stored(struct builder *builder, const struct die *die, enum slot slot,
                         uint64_t size, struct buffer *out)
{
    AUTO_BUFFER location = {0};
    const uint64_t entry = builder->entry;
    builder->entry = 0;
    if (slot == AT_LOCATION)
        write_value(builder, die, false, &location);
    else
        write_location(builder, die, slot, &location);
    builder->entry = entry;
    write_property((struct property){PROPERTY_STORED, (int64_t)(size ?: die->unit->address_size),
                                     buffer_span(&location)},
                   out);
}

static void write_attribute(struct builder *builder, const struct die *die, enum slot slot,
                            struct buffer *out)
{
    AUTO_BUFFER code = {0};
    struct die holder, type;
    if (!die_has(die, slot)) {
        write_property((struct property){.kind = PROPERTY_ABSENT}, out);
    } else if (die_is_constant(die, slot)) {
        write_number(die_number(die, slot), out);
    } else if (die_is_block(die, slot)) {
        write_expression(builder, die, slot, &code);
        write_property((struct property){PROPERTY_COMPUTED, .code = buffer_span(&code)}, out);
    } else if (die_follow(die, slot, &holder)) {
        write_stored(builder, &holder, AT_LOCATION,
                     follow_type(&holder, &type, NULL) ? die_number(&type, AT_BYTE_SIZE) : 0, out);
    } else {
        write_property((struct property){.kind = PROPERTY_LOST}, out);
    }
}

static void write_head(struct builder *builder, const struct die *die, struct buffer *out)
{
    static const enum slot slots[] = {AT_DATA_LOCATION, AT_ALLOCATED, AT_ASSOCIATED, AT_RANK,
                                      AT_BYTE_STRIDE};
    buffer_byte(out, SHAPE_MARK);
    buffer_byte(out, die->tag == DW_TAG_string_type);
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        write_attribute(builder, die, slots[i], out);
}

/* DWARF 5, table 7.17 */
static uint64_t default_lower_bound(uint16_t language)
{
    return language_is_fortran(language) || language_is_ada(language) ||
           language == DW_LANG_Pascal83 || language == DW_LANG_Modula2 ||
           language == DW_LANG_Modula3 || language == DW_LANG_Cobol74 ||
           language == DW_LANG_Cobol85 || language == DW_LANG_Julia;
}

static void write_subrange(struct builder *builder, const struct die *die, struct buffer *out)
{
    if (die_has(die, AT_LOWER_BOUND))
        write_attribute(builder, die, AT_LOWER_BOUND, out);
    else
        write_number(default_lower_bound(builder->unit->language), out);
    write_attribute(builder, die, AT_UPPER_BOUND, out);
    write_attribute(builder, die, AT_COUNT, out);
    write_attribute(builder, die, AT_BYTE_STRIDE, out);
}

/* A string's length is in bytes. Beside it, DW_AT_byte_size is the size of that number. */
static void write_length(struct builder *builder, const struct die *die, struct buffer *out)
{
    const struct property absent = {.kind = PROPERTY_ABSENT};
    struct die holder;
    write_number(1, out);
    write_property(absent, out);
    if (!die_has(die, AT_STRING_LENGTH))
        write_attribute(builder, die, AT_BYTE_SIZE, out);
    else if (die_is_constant(die, AT_STRING_LENGTH) || die_follow(die, AT_STRING_LENGTH, &holder))
        write_attribute(builder, die, AT_STRING_LENGTH, out);
    else
        write_stored(builder, die, AT_STRING_LENGTH,
                     die_number(die, AT_STRING_LENGTH_SIZE) ?: die_number(die, AT_BYTE_SIZE), out);
    write_property(absent, out);
}

static bool is_subrange(const struct die *die)
{
    return die->tag == DW_TAG_subrange_type || die->tag == DW_TAG_generic_subrange;
}

/* False if there are none or too many. */
static bool write_subranges(struct builder *builder, const struct die *array, struct buffer *out)
{
    uint64_t offsets[MAX_RANK];
    size_t count = 0;
    struct die child;
    die_each_child (&child, array) {
        if (count == MAX_RANK || !is_subrange(&child) || die_has(&child, AT_BIT_STRIDE))
            return false;
        offsets[count++] = child.offset;
    }
    const bool is_by_columns = die_has(array, AT_ORDERING)
                                   ? die_number(array, AT_ORDERING) == DW_ORD_col_major
                                   : language_is_fortran(builder->unit->language);
    for (size_t i = 0; i < count; i++) {
        if (!die_read(array->unit, offsets[is_by_columns ? i : count - 1 - i], &child))
            return false;
        write_subrange(builder, &child, out);
    }
    return count && !die_has(array, AT_BIT_STRIDE);
}

bool needs_shape(const struct builder *builder, const struct die *die)
{
    if (die->tag != DW_TAG_array_type)
        return die->tag == DW_TAG_string_type;
    if (default_lower_bound(builder->unit->language) || die_has(die, AT_DATA_LOCATION) ||
        die_has(die, AT_ALLOCATED) || die_has(die, AT_ASSOCIATED) || die_has(die, AT_RANK) ||
        die_has(die, AT_BYTE_STRIDE) || die_has(die, AT_BIT_STRIDE) || die_number(die, AT_ORDERING))
        return true;
    struct die child;
    die_each_child (&child, die)
        if (die_has(&child, AT_BYTE_STRIDE) || die_has(&child, AT_BIT_STRIDE) ||
            (die_has(&child, AT_LOWER_BOUND) &&
             (!die_is_constant(&child, AT_LOWER_BOUND) || die_number(&child, AT_LOWER_BOUND))))
            return true;
    return false;
}

static pool_id element_type(struct builder *builder, const struct die *die)
{
    if (die_has(die, AT_TYPE))
        return builder_type(builder, die);
    const struct type_record character = {TYPE_CHARACTER, .size = 1,
                                          .name = pool_add_string(builder->pool, "character")};
    return die->tag == DW_TAG_string_type ? type_record_add(builder->pool, &character) : 0;
}

pool_id add_shaped(struct builder *builder, const struct die *die)
{
    AUTO_BUFFER shape = {0};
    write_head(builder, die, &shape);
    if (die->tag == DW_TAG_string_type)
        write_length(builder, die, &shape);
    else if (!write_subranges(builder, die, &shape))
        return 0;
    /* A backtrace shows only whether an array is there. */
    const struct type_record type = {
        TYPE_ARRAY, .target = builder->detail == RECORD_LOCALS ? element_type(builder, die) : 0,
        .bound = buffer_span(&shape)};
    return type_record_add(builder->pool, &type);
}
