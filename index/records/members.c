/* The members of structures, unions and enumerations. */
#include "index/records/builder.h"

/* A constant too wide for a number is kept as its bytes. One in a form narrower than its type is
 * extended as the type says. */
static void read_constant(const struct die *die, bool is_signed, struct member_record *out)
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
        struct member_record member = {MEMBER_ENUMERATOR,
                                       .name = builder_string(builder, &child, AT_NAME)};
        /* Compilers give a negative enumerator a signed form. */
        read_constant(&child, false, &member);
        *has_negative |= member.number < 0 && child.at[AT_CONST_VALUE].form == DW_FORM_sdata;
        member_record_write(&member, out);
    }
}

/* False if it takes an expression to find the member. DWARF 2 has one even for a plain offset. */
static bool byte_offset(struct builder *builder, const struct die *member, uint64_t *out)
{
    *out = die_number(member, AT_MEMBER_LOCATION);
    if (!die_is_block(member, AT_MEMBER_LOCATION))
        return !die_has(member, AT_MEMBER_LOCATION) || die_is_constant(member, AT_MEMBER_LOCATION);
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

/* Compilers often leave out a static member's linkage name. Templates are not attempted. */
static pool_id static_symbol(struct builder *builder, const struct die *member)
{
    AUTO_BUFFER name = {0};
    AUTO_BUFFER symbol = {0};
    if (die_has(member, AT_LINKAGE_NAME))
        return builder_string(builder, member, AT_LINKAGE_NAME);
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

/* DWARF 2 made members public by default, and bases private. */
static uint32_t flags_of(const struct die *member, const struct die *owner)
{
    const bool is_private = member->unit->version == 2 ? member->tag == DW_TAG_inheritance
                                                       : owner->tag == DW_TAG_class_type;
    const uint64_t access = die_number(member, AT_ACCESSIBILITY)
                                ?: is_private ? DW_ACCESS_private
                                              : DW_ACCESS_public;
    return (access == DW_ACCESS_private ? MEMBER_IS_PRIVATE : 0) |
           (access == DW_ACCESS_protected ? MEMBER_IS_PROTECTED : 0) |
           (die_number(member, AT_ARTIFICIAL) ? MEMBER_IS_ARTIFICIAL : 0) |
           (die_number(member, AT_VIRTUALITY) ? MEMBER_IS_VIRTUAL : 0);
}

static struct member_record member_of(struct builder *builder, const struct die *die,
                                      const struct die *owner, enum member_kind kind)
{
    const bool is_a_type = kind >= MEMBER_METHOD;
    return (struct member_record){kind, flags_of(die, owner), builder_string(builder, die, AT_NAME),
                                  .type = is_a_type ? builder_whole_type(builder, die)
                                                    : builder_type(builder, die)};
}

static void write_static(struct builder *builder, const struct die *die, const struct die *owner,
                         struct buffer *out)
{
    AUTO_BUFFER location = {0};
    struct member_record member = member_of(builder, die, owner, MEMBER_STATIC);
    member.symbol = static_symbol(builder, die);
    write_value(builder, die, false, &location);
    member.location = buffer_span(&location);
    member_record_write(&member, out);
}

/* Whether what it says of its bits is constant, where it says anything. */
static bool has_plain_bits(const struct die *member)
{
    static const enum slot slots[] = {AT_BIT_SIZE, AT_BIT_OFFSET, AT_DATA_BIT_OFFSET};
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        if (die_has(member, slots[i]) && !die_is_constant(member, slots[i]))
            return false;
    return !die_has(member, AT_UNSUPPORTED) && !die_has(member, AT_ENDIANITY);
}

static void write_field(struct builder *builder, const struct die *die, const struct die *owner,
                        enum member_kind kind, bool is_big_endian, struct buffer *out)
{
    AUTO_BUFFER location = {0};
    struct member_record member = member_of(builder, die, owner, kind);
    member.bit_size = die_number(die, AT_BIT_SIZE);
    uint64_t bytes;
    if (is_big_endian)
        member.type = with_big_endian_enumerations(builder, member.type);
    if (byte_offset(builder, die, &bytes) && has_plain_bits(die)) {
        member.number = (int64_t)bit_offset(die, bytes);
    } else if (kind == MEMBER_BASE) {
        member.kind = MEMBER_VIRTUAL_BASE;
        write_expression(builder, die, AT_MEMBER_LOCATION, &location);
    } else {
        member.number = COMPUTED_OFFSET;
        /* gcc does not say where in its word a bit field with a computed offset is. */
        if (has_plain_bits(die) && !member.bit_size)
            write_expression(builder, die, AT_MEMBER_LOCATION, &location);
    }
    member.location = buffer_span(&location);
    member_record_write(&member, out);
}

/* As Rust's are: one value chooses each variant, which is one member that covers the object. */
static bool has_plain_variants(const struct die *part)
{
    struct die child, content;
    die_each_child (&child, part) {
        if (child.tag != DW_TAG_variant)
            continue;
        if (die_has(&child, AT_UNSUPPORTED) || !die_first_child(&child, &content) ||
            content.tag != DW_TAG_member || die_is_block(&content, AT_MEMBER_LOCATION) ||
            die_number(&content, AT_MEMBER_LOCATION) || die_has(&content, AT_BIT_SIZE) ||
            die_number(&content, AT_DATA_BIT_OFFSET) || die_next_sibling(&content))
            return false;
    }
    return true;
}

static void write_variants(struct builder *builder, const struct die *part, struct buffer *out)
{
    struct die child, content;
    bool is_signed = false;
    if (builder->unit->language != DW_LANG_Rust || !has_plain_variants(part)) {
        const pool_id name = pool_add_string(builder->pool, "<variant part>");
        member_record_write(&(struct member_record){MEMBER_FIELD, .name = name}, out);
        return;
    }
    if (die_follow(part, AT_DISCRIMINANT, &child)) {
        write_field(builder, &child, part, MEMBER_DISCRIMINANT, false, out);
        is_signed = follow_type(&child, &content, NULL) &&
                    die_number(&content, AT_ENCODING) == DW_ATE_signed;
    }
    die_each_child (&child, part) {
        if (child.tag != DW_TAG_variant || !die_first_child(&child, &content))
            continue;
        struct member_record variant =
            member_of(builder, &content, part,
                      has_constant(&child) ? MEMBER_VARIANT : MEMBER_DEFAULT_VARIANT);
        if (has_constant(&child))
            read_constant(&child, is_signed, &variant);
        member_record_write(&variant, out);
    }
}

static void write_argument(struct builder *builder, const struct die *die, uint32_t flags,
                           struct buffer *out)
{
    const bool is_type = die->tag == DW_TAG_template_type_parameter;
    if (!is_type && die->tag != DW_TAG_template_value_parameter)
        return;
    struct member_record argument =
        member_of(builder, die, die, is_type ? MEMBER_TYPE_ARGUMENT : MEMBER_VALUE_ARGUMENT);
    argument.flags = flags;
    AUTO_BUFFER location = {0};
    if (has_constant(die)) {
        read_constant(die, false, &argument);
    } else if (!is_type) {
        write_value(builder, die, false, &location);
        argument.flags |= MEMBER_IS_LOCATED;
        argument.location = buffer_span(&location);
    }
    member_record_write(&argument, out);
}

static void write_pack(struct builder *builder, const struct die *pack, struct buffer *out)
{
    struct die child;
    die_each_child (&child, pack)
        write_argument(builder, &child, MEMBER_IS_IN_PACK, out);
}

static void write_fields(struct builder *builder, const struct die *type, struct buffer *out)
{
    AUTO_BUFFER fields = {0};
    AUTO_BUFFER arguments = {0};
    const bool is_big_endian = has_big_endian_member(type);
    struct die child;
    die_each_child (&child, type) {
        if (child.tag == DW_TAG_inheritance)
            write_field(builder, &child, type, MEMBER_BASE, false, out);
        else if (child.tag == DW_TAG_variable ||
                 (child.tag == DW_TAG_member &&
                  (die_has(&child, AT_DECLARATION) || die_has(&child, AT_CONST_VALUE))))
            write_static(builder, &child, type, &fields);
        else if (child.tag == DW_TAG_member)
            write_field(builder, &child, type, MEMBER_FIELD, is_big_endian, &fields);
        else if (child.tag == DW_TAG_variant_part)
            write_variants(builder, &child, &fields);
        else if (child.tag != DW_TAG_GNU_template_parameter_pack)
            write_argument(builder, &child, 0, &arguments);
        else
            write_pack(builder, &child, &arguments);
    }
    buffer_append(out, buffer_span(&fields));
    buffer_append(out, buffer_span(&arguments));
}

static struct member_record method_of(struct builder *builder, const struct die *die,
                                      const struct die *owner)
{
    struct member_record method = member_of(builder, die, owner, MEMBER_METHOD);
    method.symbol = builder_string(builder, die, AT_LINKAGE_NAME);
    method.number = decode_expression(builder, die, AT_VTABLE_SLOT) && builder->operations.count
                        ? builder->operations.items[0].offset
                        : -1;
    return method;
}

static void write_declarations(struct builder *builder, const struct die *type, struct buffer *out)
{
    struct die child;
    die_each_child (&child, type) {
        struct member_record member;
        if (child.tag == DW_TAG_subprogram)
            member = method_of(builder, &child, type);
        else if (child.tag == DW_TAG_typedef)
            member = member_of(builder, &child, type, MEMBER_TYPEDEF);
        else if (child.tag == DW_TAG_structure_type || child.tag == DW_TAG_class_type ||
                 child.tag == DW_TAG_union_type || child.tag == DW_TAG_enumeration_type)
            member = member_of(builder, &child, type, MEMBER_NESTED_TYPE);
        else
            continue;
        member_record_write(&member, out);
    }
}

void write_definition(struct builder *builder, const struct die *aggregate,
                      enum definition_part part, struct buffer *out)
{
    if (part == DEFINITION_FIELDS)
        write_fields(builder, aggregate, out);
    else
        write_declarations(builder, aggregate, out);
}
