/* Attributes that change how a type's bytes are read (DWARF 5, sections 2.21, 2.24 and 5.1.1). */
#include "index/records/builder.h"

static bool is_number(enum type_kind kind)
{
    return kind >= TYPE_INTEGER && kind <= TYPE_ENUMERATION;
}

/* Each is false if we cannot read such a type. */
static bool describe_byte_order(const struct die *die, struct type_record *out)
{
    struct die base;
    if (out->kind == TYPE_ENUMERATION && !die_has(die, AT_ENDIANITY) &&
        follow_type(die, &base, NULL))
        die = &base;
    const uint64_t order = die_number(die, AT_ENDIANITY);
    if (order == DW_END_default || order == DW_END_little)
        return true;
    out->storage.flags |= STORAGE_IS_BIG_ENDIAN;
    /* Wide text is decoded in our own order, so these units are shown as numbers. */
    if (out->kind == TYPE_CHARACTER && out->size > 1) {
        out->kind = TYPE_INTEGER;
        out->number = 0;
    }
    return order == DW_END_big && is_number(out->kind) &&
           out->size <= (out->kind == TYPE_COMPLEX ? 32 : 16);
}

static bool describe_bits(const struct die *die, struct type_record *out)
{
    if (!die_has(die, AT_BIT_SIZE) || !is_number(out->kind))
        return true;
    const uint64_t size = die_number(die, AT_BIT_SIZE);
    out->size = out->size ?: (size + 7) / 8;
    if (size == 8 * out->size)
        return true;
    /* DW_AT_bit_offset counts from the highest bit. */
    const uint64_t offset = die_has(die, AT_BIT_OFFSET)
                                ? 8 * out->size - size - die_number(die, AT_BIT_OFFSET)
                                : die_number(die, AT_DATA_BIT_OFFSET);
    if (out->kind == TYPE_FLOAT || out->kind == TYPE_COMPLEX || out->size > 16 || !size ||
        size > 8 * out->size || offset > 8 * out->size - size ||
        (die_has(die, AT_DATA_BIT_OFFSET) && (out->storage.flags & STORAGE_IS_BIG_ENDIAN)))
        return false;
    out->storage.bit_size = (uint8_t)size;
    out->storage.bit_offset = (uint8_t)offset;
    return true;
}

/* Ada and Pascal index arrays by enumerations, and pack their elements into bits. */
static bool is_plain_array(const struct die *array)
{
    struct die child;
    die_each_child (&child, array)
        if (child.tag == DW_TAG_enumeration_type || die_has(&child, AT_UNSUPPORTED))
            return false;
    return die_number(array, AT_BIT_SIZE) % 8 == 0;
}

static bool is_void(const struct die *die, const struct type_record *type)
{
    return die->tag == DW_TAG_base_type && !type->size && !die_has(die, AT_BIT_SIZE) &&
           strcmp(die_string(die, AT_NAME) ?: "", "void") == 0;
}

void describe_storage(const struct die *die, struct type_record *out)
{
    if (is_void(die, out))
        *out = (struct type_record){TYPE_VOID, .size = 1, .name = out->name};
    if (!describe_byte_order(die, out) || !describe_bits(die, out) ||
        die_has(die, AT_UNSUPPORTED) || die_has(die, AT_DATA_LOCATION) ||
        (die->tag == DW_TAG_array_type && !is_plain_array(die))) {
        *out = (struct type_record){TYPE_UNKNOWN, .size = out->size, .name = out->name};
        return;
    }
    const uint64_t alignment = die_number(die, AT_ALIGNMENT);
    if (__builtin_popcountll(alignment) == 1)
        out->storage.alignment_order = (uint8_t)(1 + __builtin_ctzll(alignment));
    if (out->bookmark.size && die->has_children && !die_is_constant(die, AT_BYTE_SIZE))
        out->storage.flags |= STORAGE_HAS_VARIABLE_SIZE;
}

/* gcc 12 marks the integers and floats of a structure with scalar_storage_order, but not its
 * enumerations, which it stores in the same order. Only C has the attribute. */
bool has_big_endian_member(const struct die *structure)
{
    if (language_is_cxx(structure->unit->language) || structure->unit->language == DW_LANG_Rust)
        return false;
    struct die member, type;
    die_each_child (&member, structure) {
        bool has_type = member.tag == DW_TAG_member && follow_type(&member, &type, NULL);
        for (int depth = 0; has_type && type.tag == DW_TAG_array_type; depth++)
            has_type = depth < MAX_TYPE_DEPTH && follow_type(&type, &type, NULL);
        if (has_type && die_number(&type, AT_ENDIANITY) == DW_END_big)
            return true;
    }
    return false;
}

static pool_id reverse(struct pool *pool, pool_id id, int depth)
{
    struct type_record type = type_record_get(pool, id);
    if (type.kind == TYPE_ENUMERATION && type.size <= 16)
        type.storage.flags |= STORAGE_IS_BIG_ENDIAN;
    else if (depth < MAX_TYPE_DEPTH &&
             (type.kind == TYPE_TYPEDEF || type.kind == TYPE_QUALIFIED || type.kind == TYPE_ARRAY))
        type.target = reverse(pool, type.target, depth + 1);
    else
        return id;
    return type_record_add(pool, &type);
}

pool_id with_big_endian_enumerations(struct builder *builder, pool_id id)
{
    return reverse(builder->pool, id, 0);
}
