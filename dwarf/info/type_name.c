/* Types in C++ syntax, as gdb prints them before a pointer to a method. */
#include "dwarf/info/names.h"

enum { MAX_TYPE_PARTS = 1000 };

struct speller {
    struct parents *parents;
    int parts_left;
    int depth;
};

static void spell(struct speller *speller, const struct die *typed, const char *declarator,
                  struct buffer *out);

static void spell_parameters(struct speller *speller, const struct die *function,
                             struct buffer *out)
{
    struct die child;
    const char *separator = "";
    buffer_byte(out, '(');
    die_each_child (&child, function) {
        if (child.tag != DW_TAG_formal_parameter && child.tag != DW_TAG_unspecified_parameters)
            continue;
        buffer_string(out, separator);
        if (child.tag == DW_TAG_unspecified_parameters)
            buffer_string(out, "...");
        else
            spell(speller, &child, die_has(&child, AT_ARTIFICIAL) ? " const" : "", out);
        separator = ", ";
    }
    buffer_string(out, *separator ? ")" : "void)");
}

static bool is_pointer(const struct die *typed)
{
    struct die type;
    return die_follow(typed, AT_TYPE, &type) &&
           (type.tag == DW_TAG_pointer_type || type.tag == DW_TAG_ptr_to_member_type);
}

/* Wraps the declarator in what `type` adds. False if `type` is a named one. */
static bool wrap(struct speller *speller, const struct die *type, const char *declarator,
                 struct buffer *wrapped, struct buffer *out)
{
    struct die part;
    const char *qualifier = type->tag == DW_TAG_const_type ? "const" : "volatile";
    switch (type->tag) {
    case DW_TAG_pointer_type:
        buffer_format(wrapped, "*%s", declarator);
        return true;
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        buffer_format(wrapped, "%s%s", type->tag == DW_TAG_reference_type ? "&" : "&&", declarator);
        return true;
    case DW_TAG_ptr_to_member_type:
        if (die_follow(type, AT_CONTAINING_TYPE, &part))
            append_qualified_name(speller->parents, &part, wrapped);
        buffer_format(wrapped, "::*%s", declarator);
        return true;
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
        if (!is_pointer(type))
            buffer_format(out, "%s ", qualifier);
        else if (strncmp(declarator, " const", 6) != 0)
            buffer_format(wrapped, " %s%s", qualifier, *declarator ? " " : "");
        buffer_string(wrapped, declarator);
        return true;
    case DW_TAG_subroutine_type:
    case DW_TAG_array_type:
        buffer_format(wrapped, *declarator ? "(%s)" : "%s", declarator);
        if (type->tag == DW_TAG_subroutine_type)
            spell_parameters(speller, type, wrapped);
        else
            die_each_child (&part, type)
                buffer_format(wrapped, "[%ju]",
                              die_number(&part, AT_COUNT) ?: die_number(&part, AT_UPPER_BOUND) + 1);
        return true;
    default:
        return false;
    }
}

static void spell(struct speller *speller, const struct die *typed, const char *declarator,
                  struct buffer *out)
{
    struct die type;
    AUTO_BUFFER wrapped = {0};
    const bool is_void = !die_follow(typed, AT_TYPE, &type);
    const bool within_limits = speller->parts_left-- > 0 && speller->depth < MAX_ORIGIN_HOPS;
    speller->depth++;
    if (!is_void && within_limits && wrap(speller, &type, declarator, &wrapped, out)) {
        spell(speller, &type, buffer_text(&wrapped), out);
    } else {
        if (is_void || !within_limits || !append_qualified_name(speller->parents, &type, out))
            buffer_string(out, is_void ? "void" : "{...}");
        buffer_format(out, "%s%s", *declarator ? " " : "", declarator);
    }
    speller->depth--;
}

void append_type_name(struct parents *parents, const struct die *typed, struct buffer *out)
{
    spell(&(struct speller){parents, .parts_left = MAX_TYPE_PARTS}, typed, "", out);
}
