/* Types reduced to what a backtrace needs, and the scalar types, which are the same either way. */
#include "core/arch/arch.h"
#include "index/records/builder.h"

char character_prefix(const char *name)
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

void report_deep_type(const struct die *die)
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

void describe_base(const struct builder *builder, const struct die *die, char prefix,
                   struct type_record *out)
{
    const uint64_t encoding = die_number(die, AT_ENCODING);
    const bool is_integer = encoding >= DW_ATE_signed && encoding <= DW_ATE_unsigned_char;
    const bool is_fortran = language_is_fortran(builder->unit->language);
    const bool is_text = is_fortran ? strncasecmp(die_string(die, AT_NAME) ?: "", "char", 4) == 0
                                    : (is_integer && (out->size == 1 || prefix) &&
                                       builder->unit->language != DW_LANG_Rust) ||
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
    const struct elf_header *header = &die->unit->file->elf->header;
    const struct arch *arch = arch_find(header->machine, header->word_size);
    /* POWER and s390, which are no `arch`, pack the digits in another way. */
    if (encoding == DW_ATE_decimal_float && arch &&
        (out->size == 4 || out->size == 8 || out->size == 16)) {
        out->kind = TYPE_FLOAT;
        out->flags |= TYPE_IS_DECIMAL;
        return;
    }
    if (out->kind != TYPE_FLOAT && out->kind != TYPE_COMPLEX)
        return;
    const char *name = die_string(die, AT_NAME) ?: "";
    if (strstr(name, "bf16") || strstr(name, "bfloat16"))
        out->flags = TYPE_IS_BRAIN_FLOAT;
    if ((arch && arch->long_double == LONG_DOUBLE_QUAD) || strstr(name, "128") ||
        (is_fortran && !strstr(name, "10") && !strstr(name, "20")))
        out->flags |= TYPE_IS_QUAD;
}

void describe_enumeration(struct builder *builder, const struct die *die, struct buffer *members,
                          struct type_record *out)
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
    out->prefix = pool_add_string(builder->pool, buffer_text(&prefix));
    out->members = buffer_span(members);
}

static void describe_pointer(struct builder *builder, const struct die *die,
                             struct type_record *out)
{
    struct die target;
    out->size = out->size ?: die->unit->address_size;
    out->kind = die->tag == DW_TAG_pointer_type ? TYPE_POINTER : TYPE_REFERENCE;
    if (follow_type(die, &target, NULL) &&
        (out->kind == TYPE_REFERENCE || target.tag == DW_TAG_base_type))
        out->target = builder_type(builder, die);
}

/* A printer may know a class of a standard library, and tells so by its name. Those of C++ lose
 * their template arguments, which are long. */
static bool append_library_name(struct builder *builder, const struct die *die, struct buffer *out)
{
    const uint16_t language = builder->unit->language;
    const char *own = die_string(die, AT_NAME);
    if (!own || die_has(die, AT_DECLARATION) ||
        !(language_is_cxx(language) || language == DW_LANG_Rust))
        return false;
    append_scope(&builder->parents, die, out);
    const char *scope = buffer_text(out);
    const size_t length = strcspn(own, "<");
    if (language == DW_LANG_Rust)
        buffer_string(out, own);
    else if (strncmp(scope, "std::", 5) == 0 || strncmp(scope, "__gnu_", 6) == 0)
        buffer_format(out, "%.*s%s", (int)length, own, own[length] ? "<>" : "");
    else
        return false;
    return true;
}

static void describe_aggregate(struct builder *builder, const struct die *die,
                               struct type_record *out)
{
    AUTO_BUFFER name = {0};
    out->kind = TYPE_STRUCTURE;
    if (!append_library_name(builder, die, &name))
        return;
    out->name = pool_add_string(builder->pool, buffer_text(&name));
    if (builder->for_whole_types && builder->for_whole_types->has_printer(buffer_text(&name)))
        out->owner = builder_whole_type(builder->for_whole_types, die);
}

uint32_t go_flags(const struct die *type)
{
    /* As reflect.Kind numbers them. */
    enum { CHANNEL = 18, INTERFACE = 20, MAP = 21, SLICE = 23, STRING = 24 };
    const uint64_t kind = die_number(type, AT_GO_KIND);
    return kind == CHANNEL || kind == INTERFACE || kind == MAP || kind == SLICE || kind == STRING
               ? TYPE_IS_GO_BUILT_IN
               : 0;
}

/* A typedef that only repeats the name may come before the DIE that has the kind. */
static void describe_go_built_in(struct builder *builder, const struct die *typed,
                                 struct type_record *out)
{
    struct die type;
    if (!die_follow(typed, AT_TYPE, &type) ||
        (!die_has(&type, AT_GO_KIND) &&
         (type.tag != DW_TAG_typedef || !die_follow(&type, AT_TYPE, &type))) ||
        !go_flags(&type))
        return;
    out->flags |= TYPE_IS_GO_BUILT_IN;
    if (builder->for_whole_types)
        out->owner = builder_whole_type(builder->for_whole_types, &type);
}

pool_id add_summary(struct builder *builder, const struct die *typed)
{
    struct die die;
    char prefix = 0;
    if (!follow_type(typed, &die, NULL))
        return 0;
    if (needs_shape(builder, &die))
        return add_shaped(builder, &die);
    AUTO_BUFFER members = {0};
    struct type_record type = {.size = die_number(&die, AT_BYTE_SIZE)};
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
        type = (struct type_record){TYPE_INTEGER, .size = die.unit->address_size};
        break;
    case DW_TAG_ptr_to_member_type:
    case DW_TAG_subroutine_type:
        type.flags = TYPE_NEEDS_DETAIL;
        type.owner = builder->for_whole_types ? builder_type(builder->for_whole_types, typed) : 0;
        break;
    case DW_TAG_array_type:
        type.kind = TYPE_ARRAY;
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        describe_aggregate(builder, &die, &type);
        break;
    default:
        return 0;
    }
    if (builder->unit->language == DW_LANG_Go)
        describe_go_built_in(builder, typed, &type);
    describe_storage(&die, &type);
    return type_record_add(builder->pool, &type);
}
