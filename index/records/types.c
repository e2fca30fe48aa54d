/* From DWARF's types to the pool's. */
#include "core/arch/arch.h"
#include "index/records/builder.h"
#include "index/records/type.h"

enum { MAX_TYPE_DEPTH = 200, MAX_DIMENSIONS = 32 };

static char character_prefix(const char *name)
{
    static const struct {
        const char *name;
        char prefix;
    } wide[] = {{"wchar_t", 'L'}, {"char16_t", 'u'}, {"char32_t", 'U'}};
    for (size_t i = 0; name && i < COUNT_OF(wide); i++)
        if (strcmp(name, wide[i].name) == 0)
            return wide[i].prefix;
    return 0;
}

static bool is_transparent(const struct die *type)
{
    return type->tag == DW_TAG_typedef || type->tag == DW_TAG_const_type ||
           type->tag == DW_TAG_volatile_type || type->tag == DW_TAG_restrict_type ||
           type->tag == DW_TAG_atomic_type || die_has(type, AT_SIGNATURE);
}

static void report_deep_type(const struct die *die)
{
    unit_damage(die->unit, die->offset,
                "types form a cycle, or are nested deeper than the limit of 200",
                "took the inner ones as unknown");
}

bool follow_type(const struct die *typed, struct die *out, char *prefix)
{
    for (int hops = 0; hops < MAX_TYPE_DEPTH; hops++, typed = out) {
        if (!die_follow(typed, hops && die_has(typed, AT_SIGNATURE) ? AT_SIGNATURE : AT_TYPE, out))
            return false;
        /* In C, only a typedef's name tells a wide character from an integer. */
        if (prefix && !*prefix && (out->tag == DW_TAG_typedef || out->tag == DW_TAG_base_type))
            *prefix = character_prefix(die_string(out, AT_NAME));
        if (!is_transparent(out))
            return true;
    }
    report_deep_type(out);
    return false;
}

static void describe_base(const struct builder *builder, const struct die *die, char prefix,
                          struct type *out)
{
    const uint64_t encoding = die_number(die, AT_ENCODING);
    const bool is_integer = encoding >= DW_ATE_signed && encoding <= DW_ATE_unsigned_char;
    const bool is_text =
        (is_integer && (out->size == 1 || prefix) && builder->unit->language != DW_LANG_Rust) ||
        encoding == DW_ATE_UTF;
    out->kind = is_text                            ? TYPE_CHARACTER
                : is_integer                       ? TYPE_INTEGER
                : encoding == DW_ATE_boolean       ? TYPE_BOOLEAN
                : encoding == DW_ATE_float         ? TYPE_FLOAT
                : encoding == DW_ATE_complex_float ? TYPE_COMPLEX
                                                   : TYPE_UNKNOWN;
    out->number = is_text ? (uint8_t)prefix : 0;
    if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
        out->flags = TYPE_IS_SIGNED;
    if (out->kind != TYPE_FLOAT && out->kind != TYPE_COMPLEX)
        return;
    const char *name = die_string(die, AT_NAME) ?: "";
    if (strstr(name, "bf16") || strstr(name, "bfloat16"))
        out->flags = TYPE_IS_BRAIN_FLOAT;
    const struct elf_header *header = &die->unit->file->elf->header;
    const struct arch *arch = arch_find(header->machine, header->word_size);
    if ((arch && arch->long_double_is_quad) || strstr(name, "128"))
        out->flags |= TYPE_IS_QUAD;
}

static void describe_enumeration(struct builder *builder, const struct die *die,
                                 struct buffer *members, struct type *out)
{
    struct die base;
    bool is_signed = false;
    write_enumerators(builder, die, &is_signed, members);
    if (follow_type(die, &base, NULL)) {
        const uint64_t encoding = die_number(&base, AT_ENCODING);
        is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
        out->size = out->size ?: die_number(&base, AT_BYTE_SIZE);
    }
    AUTO_BUFFER prefix = {0};
    const uint16_t language = builder->unit->language;
    if (language_is_cxx(language) || language == DW_LANG_Rust) {
        if (!die_has(die, AT_ENUM_CLASS))
            append_scope(&builder->parents, die, &prefix);
        else if (append_qualified_name(&builder->parents, die, &prefix))
            buffer_string(&prefix, "::");
    }
    out->kind = TYPE_ENUMERATION;
    out->flags = is_signed ? TYPE_IS_SIGNED : 0;
    out->name = pool_add_string(builder->pool, buffer_text(&prefix));
}

static void describe_pointer(struct builder *builder, const struct die *die, struct type *out)
{
    struct die target;
    out->size = out->size ?: die->unit->address_size;
    out->kind = die->tag == DW_TAG_pointer_type ? TYPE_POINTER : TYPE_REFERENCE;
    if (follow_type(die, &target, NULL) &&
        (out->kind == TYPE_REFERENCE || target.tag == DW_TAG_base_type ||
         target.tag == DW_TAG_subroutine_type))
        out->target = builder_type(builder, die);
}

static void describe_member_pointer(struct builder *builder, const struct die *typed,
                                    const struct die *die, struct buffer *members, struct type *out)
{
    struct die part;
    const bool is_method = follow_type(die, &part, NULL) && part.tag == DW_TAG_subroutine_type;
    out->kind = is_method ? TYPE_METHOD_POINTER : TYPE_MEMBER_POINTER;
    out->size = (uint64_t)die->unit->address_size * (is_method ? 2 : 1);
    if (die_follow(die, AT_CONTAINING_TYPE, &part) &&
        (!die_has(&part, AT_SIGNATURE) || die_follow(&part, AT_SIGNATURE, &part)))
        write_pointable_members(builder, &part, is_method, members);
    AUTO_BUFFER name = {0};
    append_type_name(&builder->parents, typed, &name);
    out->name = pool_add_string(builder->pool, buffer_text(&name));
}

static void read_bound(struct builder *builder, const struct die *subrange, struct buffer *bound,
                       struct type *out)
{
    const enum slot slot = die_has(subrange, AT_COUNT) ? AT_COUNT : AT_UPPER_BOUND;
    struct die holder;
    bound->size = 0;
    out->number = die_number(subrange, slot);
    if (slot == AT_UPPER_BOUND && die_has(subrange, slot))
        out->number++; /* the bound is inclusive */
    if (die_is_block(subrange, slot) && decode_expression(builder, subrange, slot)) {
        array_push(&builder->operations, (struct operation){.code = DW_OP_stack_value});
        buffer_byte(bound, LOCATION_EXPRESSION);
        expression_pack(&builder->operations, bound);
    } else if (die_has(subrange, slot) && !die_is_constant(subrange, slot)) {
        /* A list is relative to the function's entry; only that function can use this type. */
        if (die_follow(subrange, slot, &holder) && die_has(&holder, AT_LOCATION))
            write_location(builder, &holder, AT_LOCATION, bound);
        else
            buffer_byte(bound, LOCATION_EXPRESSION);
    }
    out->bound = buffer_span(bound);
}

/* The last dimension is the innermost array. */
static pool_id add_array(struct builder *builder, const struct die *die)
{
    uint64_t subranges[MAX_DIMENSIONS];
    size_t count = 0;
    struct die child;
    die_each_child (&child, die) {
        if (count == MAX_DIMENSIONS) {
            unit_damage(die->unit, die->offset, "an array passes the limit of 32 dimensions",
                        "took its type as unknown");
            return 0;
        }
        if (child.tag == DW_TAG_subrange_type)
            subranges[count++] = child.offset;
    }
    AUTO_BUFFER bound = {0};
    pool_id id = count ? builder_type(builder, die) : 0;
    while (count-- && die_read(die->unit, subranges[count], &child)) {
        struct type array = {TYPE_ARRAY, die_has(die, AT_VECTOR) ? TYPE_IS_VECTOR : 0,
                             .target = id};
        read_bound(builder, &child, &bound, &array);
        id = type_add(builder->pool, &array);
    }
    return id;
}

static void describe_aggregate(struct builder *builder, const struct die *die,
                               struct buffer *members, struct type *out)
{
    out->kind = die->tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCTURE;
    out->flags = die_has(die, AT_DECLARATION) ? TYPE_IS_INCOMPLETE : 0;
    if (builder->detail != RECORD_LOCALS)
        return;
    AUTO_BUFFER name = {0};
    if (append_qualified_name(&builder->parents, die, &name))
        out->name = pool_add_string(builder->pool, buffer_text(&name));
    if (write_members(builder, die, members))
        out->kind = TYPE_VARIANTS;
}

static pool_id add_type(struct builder *builder, const struct die *typed)
{
    struct die die;
    char prefix = 0;
    if (!follow_type(typed, &die, NULL))
        return 0;
    AUTO_BUFFER members = {0};
    struct type type = {.size = die_number(&die, AT_BYTE_SIZE)};
    switch (die.tag) {
    case DW_TAG_base_type:
        if (type.size == 2 || type.size == 4)
            follow_type(typed, &die, &prefix);
        describe_base(builder, &die, prefix, &type);
        break;
    case DW_TAG_enumeration_type:
        describe_enumeration(builder, &die, &members, &type);
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        describe_pointer(builder, &die, &type);
        break;
    case DW_TAG_unspecified_type:
        type = (struct type){TYPE_INTEGER, .size = die.unit->address_size};
        break;
    case DW_TAG_ptr_to_member_type:
        describe_member_pointer(builder, typed, &die, &members, &type);
        break;
    case DW_TAG_subroutine_type: {
        AUTO_BUFFER name = {0};
        append_type_name(&builder->parents, typed, &name);
        type = (struct type){TYPE_FUNCTION,
                             .name = pool_add_string(builder->pool, buffer_text(&name))};
        break;
    }
    case DW_TAG_array_type:
        if (builder->detail == RECORD_LOCALS)
            return add_array(builder, &die);
        type.kind = TYPE_ARRAY;
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        describe_aggregate(builder, &die, &members, &type);
        break;
    default:
        return 0;
    }
    type.members = buffer_span(&members);
    return type_add(builder->pool, &type);
}

/* All typedefs of a type with members share one reading of them. */
static uint64_t shared_key(const struct die *typed, uint64_t own_key)
{
    struct die die;
    const bool has_members =
        follow_type(typed, &die, NULL) &&
        (die.tag == DW_TAG_enumeration_type || die.tag == DW_TAG_structure_type ||
         die.tag == DW_TAG_class_type || die.tag == DW_TAG_union_type);
    return has_members ? die_key(&die) : own_key;
}

pool_id builder_type(struct builder *builder, const struct die *typed)
{
    const uint64_t own_key = die_reference_key(typed, AT_TYPE);
    const uint64_t key =
        map_get(&builder->types, own_key).number ? own_key : shared_key(typed, own_key);
    const uint64_t known = map_get(&builder->types, key).number;
    if (known)
        return (pool_id)(known - 1);
    if (builder->type_depth >= MAX_TYPE_DEPTH) {
        report_deep_type(typed);
        return 0;
    }
    /* Until it is made, a type that contains itself finds the unknown type there. */
    map_put_number(&builder->types, key, 1);
    builder->type_depth++;
    const pool_id id = add_type(builder, typed);
    builder->type_depth--;
    map_put_number(&builder->types, key, (uint64_t)id + 1);
    map_put_number(&builder->types, own_key, (uint64_t)id + 1);
    return id;
}
