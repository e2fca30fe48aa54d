/* The members of structures, unions and enumerations. */
#include "core/elf/demangle.h"
#include "index/records/builder.h"
#include "index/records/type.h"

/* A constant too wide for a number is kept as its bytes. One in a form narrower than its type is
 * extended as the type says. */
static void read_constant(const struct die *die, bool is_signed, struct member *out)
{
    const uint16_t form = die->at[AT_CONST_VALUE].form;
    const uint64_t size = form == DW_FORM_data1   ? 1
                          : form == DW_FORM_data2 ? 2
                          : form == DW_FORM_data4 ? 4
                                                  : 8;
    const uint64_t number = die_number(die, AT_CONST_VALUE);
    out->number = is_signed ? sign_extend(number, size) : (int64_t)number;
    out->location = die_block(die, AT_CONST_VALUE);
}

static bool has_constant(const struct die *die)
{
    return die_is_constant(die, AT_CONST_VALUE) || die_is_block(die, AT_CONST_VALUE);
}

void write_enumerators(struct builder *builder, const struct die *type, bool *has_negative,
                       struct buffer *out)
{
    struct die child;
    die_each_child (&child, type) {
        if (child.tag != DW_TAG_enumerator || !has_constant(&child))
            continue;
        struct member member = {.name =
                                    pool_add_string(builder->pool, die_string(&child, AT_NAME))};
        /* Compilers give a negative enumerator a signed form. */
        read_constant(&child, false, &member);
        *has_negative |= member.number < 0 && child.at[AT_CONST_VALUE].form == DW_FORM_sdata;
        member_write(&member, out);
    }
}

/* False if it takes an expression to find the member. DWARF 2 has one even for a plain offset. */
static bool byte_offset(struct builder *builder, const struct die *member, uint64_t *out)
{
    *out = die_number(member, AT_MEMBER_LOCATION);
    if (!die_is_block(member, AT_MEMBER_LOCATION))
        return true;
    const operation_array *operations = &builder->operations;
    if (!decode_expression(builder, member, AT_MEMBER_LOCATION) || operations->count != 1)
        return false;
    *out = operations->items[0].number;
    return operations->items[0].code == DW_OP_plus_uconst;
}

static uint64_t bit_offset(const struct die *member, uint64_t bytes)
{
    struct die type;
    if (!die_has(member, AT_BIT_OFFSET))
        return bytes * 8 + die_number(member, AT_DATA_BIT_OFFSET);
    /* DW_AT_bit_offset counts from the most significant bit of the storage unit. */
    const uint64_t unit_size = die_number(member, AT_BYTE_SIZE)
                                   ?: follow_type(member, &type, NULL)
                                      ? die_number(&type, AT_BYTE_SIZE)
                                      : 0;
    return (bytes + unit_size) * 8 - die_number(member, AT_BIT_OFFSET) -
           die_number(member, AT_BIT_SIZE);
}

/* A reference inside an object is shown as an address, so its target is left out. */
static pool_id member_type(struct builder *builder, const struct die *member)
{
    struct die type;
    if (follow_type(member, &type, NULL) &&
        (type.tag == DW_TAG_reference_type || type.tag == DW_TAG_rvalue_reference_type))
        return type_add(builder->pool,
                        &(struct type){TYPE_REFERENCE, .size = member->unit->address_size});
    return builder_type(builder, member);
}

/* Compilers often leave out a static member's linkage name. Templates are not attempted. */
static pool_id static_symbol(struct builder *builder, const struct die *member)
{
    AUTO_BUFFER name = {0};
    AUTO_BUFFER symbol = {0};
    if (die_has(member, AT_LINKAGE_NAME))
        return pool_add_string(builder->pool, die_string(member, AT_LINKAGE_NAME));
    if (!append_qualified_name(&builder->parents, member, &name) ||
        strpbrk(buffer_text(&name), "<("))
        return 0;
    buffer_string(&symbol, "_ZN");
    for (const char *part = buffer_text(&name); *part; part += strspn(part, ":")) {
        const int length = (int)strcspn(part, ":");
        buffer_format(&symbol, "%d%.*s", length, length, part);
        part += length;
    }
    buffer_byte(&symbol, 'E');
    return pool_add_string(builder->pool, buffer_text(&symbol));
}

/* A type cannot name itself in the pool, so 0 stands for the class that has the member. */
static pool_id static_type(struct builder *builder, const struct die *member,
                           const struct die *owner)
{
    struct die type;
    if (follow_type(member, &type, NULL) && die_key(&type) == die_key(owner))
        return 0;
    return member_type(builder, member)
               ?: type_add(builder->pool,
                           &(struct type){TYPE_STRUCTURE, .flags = TYPE_IS_INCOMPLETE});
}

static void write_static(struct builder *builder, const struct die *die, const struct die *owner,
                         struct buffer *out)
{
    AUTO_BUFFER location = {0};
    struct member member = {MEMBER_STATIC, pool_add_string(builder->pool, die_string(die, AT_NAME)),
                            static_type(builder, die, owner),
                            .number = static_symbol(builder, die)};
    write_value(builder, die, false, &location);
    member.location = buffer_span(&location);
    member_write(&member, out);
}

static void write_field(struct builder *builder, const struct die *die, enum member_kind kind,
                        struct buffer *out)
{
    AUTO_BUFFER location = {0};
    struct member member = {kind, pool_add_string(builder->pool, die_string(die, AT_NAME)),
                            member_type(builder, die), .bit_size = die_number(die, AT_BIT_SIZE)};
    uint64_t bytes;
    if (byte_offset(builder, die, &bytes)) {
        member.number = (int64_t)bit_offset(die, bytes);
    } else {
        member.kind = MEMBER_VIRTUAL_BASE;
        write_expression(builder, die, AT_MEMBER_LOCATION, &location);
    }
    member.location = buffer_span(&location);
    member_write(&member, out);
}

static void write_variants(struct builder *builder, const struct die *part, struct buffer *out)
{
    struct die child, content;
    bool is_signed = false;
    if (die_follow(part, AT_DISCRIMINANT, &child)) {
        write_field(builder, &child, MEMBER_DISCRIMINANT, out);
        is_signed = follow_type(&child, &content, NULL) &&
                    die_number(&content, AT_ENCODING) == DW_ATE_signed;
    }
    die_each_child (&child, part) {
        if (child.tag != DW_TAG_variant || !die_first_child(&child, &content))
            continue;
        struct member variant = {has_constant(&child) ? MEMBER_FIELD : MEMBER_DEFAULT_VARIANT,
                                 pool_add_string(builder->pool, die_string(&content, AT_NAME)),
                                 .type = builder_type(builder, &content)};
        if (has_constant(&child))
            read_constant(&child, is_signed, &variant);
        member_write(&variant, out);
    }
}

bool write_members(struct builder *builder, const struct die *type, struct buffer *out)
{
    bool has_variants = false;
    struct die child;
    die_each_child (&child, type)
        if (child.tag == DW_TAG_inheritance)
            write_field(builder, &child, MEMBER_BASE, out);
    die_each_child (&child, type) {
        const bool is_static = child.tag == DW_TAG_variable ||
                               (child.tag == DW_TAG_member && die_has(&child, AT_DECLARATION));
        if (is_static)
            write_static(builder, &child, type, out);
        else if (child.tag == DW_TAG_member)
            write_field(builder, &child, MEMBER_FIELD, out);
        if (child.tag == DW_TAG_variant_part)
            write_variants(builder, &child, out);
        has_variants |= child.tag == DW_TAG_variant_part;
    }
    return has_variants;
}

void write_pointable_members(struct builder *builder, const struct die *type, bool methods,
                             struct buffer *out)
{
    struct die child;
    die_each_child (&child, type) {
        AUTO_BUFFER name = {0};
        uint64_t place;
        if (methods && decode_expression(builder, &child, AT_VTABLE_SLOT) &&
            builder->operations.count) {
            place = (uint64_t)builder->operations.items[0].offset;
            demangle(symbol_of(&child) ?: "", NAME_WITH_PARAMETERS, &name);
        } else if (methods || child.tag != DW_TAG_member || die_has(&child, AT_DECLARATION) ||
                   !byte_offset(builder, &child, &place) ||
                   !append_qualified_name(&builder->parents, &child, &name)) {
            continue;
        }
        member_write(&(struct member){.name = pool_add_string(builder->pool, buffer_text(&name)),
                                      .number = (int64_t)place},
                     out);
    }
}
