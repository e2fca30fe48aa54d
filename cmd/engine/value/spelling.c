#include "cmd/engine/value/spelling.h"

#include <inttypes.h>

#include "dwarf/info/names.h"

struct spelling {
    const struct type_speller *speller;
    int *parts_left;
    struct buffer declarator; /* what stands to the right of the innermost type */
    uint32_t qualifiers;      /* that are yet to be placed */
    bool is_indirect;         /* the declarator starts with * or &, which bind weakly */
};

static void spell(const struct type_speller *speller, int *parts_left, const struct type *type,
                  const char *name, struct buffer *out);

static void append_qualifiers(struct spelling *spelling, const char *before, const char *after,
                              struct buffer *out)
{
    const char *const words[] = {
        "const", "volatile",
        language_is_cxx(spelling->speller->language) ? "__restrict__" : "restrict", "_Atomic"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (spelling->qualifiers & (uint32_t)TYPE_IS_CONST << i)
            buffer_format(out, "%s%s%s", before, words[i], after);
    spelling->qualifiers = 0;
}

void append_type_qualifiers(const struct type *type, uint16_t language, const char *before,
                            const char *after, struct buffer *out)
{
    struct spelling spelling = {.speller = &(struct type_speller){.language = language}};
    for (; type->kind == TYPE_QUALIFIED; type = type->target)
        spelling.qualifiers |= type->flags;
    append_qualifiers(&spelling, before, after, out);
}

static void add_indirection(struct spelling *spelling, const struct type *type)
{
    if (type->kind == TYPE_REFERENCE) /* each is constant, so gdb does not say so */
        spelling->qualifiers &= ~(uint32_t)TYPE_IS_CONST;
    struct buffer wrapped = {0};
    const char *inner = buffer_text(&spelling->declarator);
    const bool needs_space = spelling->qualifiers && *inner && !strchr("[&", *inner) &&
                             (*inner != '(' || spelling->is_indirect);
    if (type->kind == TYPE_REFERENCE)
        buffer_string(&wrapped, type->flags & TYPE_IS_RVALUE ? "&&" : "&");
    else if (type->kind == TYPE_POINTER)
        buffer_byte(&wrapped, '*');
    else
        buffer_format(&wrapped, "%s::*", type_strip(type->owner)->name ?: "?");
    append_qualifiers(spelling, " ", "", &wrapped);
    buffer_string(&wrapped, needs_space ? " " : "");
    buffer_string(&wrapped, inner);
    buffer_deinit(&spelling->declarator);
    spelling->declarator = wrapped;
    spelling->is_indirect = true;
}

static void parenthesize(struct spelling *spelling)
{
    if (!spelling->is_indirect)
        return;
    struct buffer wrapped = {0};
    buffer_format(&wrapped, "(%s)", buffer_text(&spelling->declarator));
    buffer_deinit(&spelling->declarator);
    spelling->declarator = wrapped;
    spelling->is_indirect = false;
}

static void add_parameters(struct spelling *spelling, const struct type *function)
{
    struct buffer *out = &spelling->declarator;
    struct type_speller plain = *spelling->speller;
    plain.strips_typedefs = false;
    plain.append_innermost = plain.append_in_parameter;
    const char *separator = "";
    buffer_byte(out, '(');
    array_each (parameter, type_members(function)) {
        /* gdb takes `this` for const, whatever the compiler says. */
        const bool is_this = !*separator && (parameter->flags & MEMBER_IS_ARTIFICIAL) &&
                             parameter->type->kind == TYPE_POINTER;
        const struct type constant = {TYPE_QUALIFIED, TYPE_IS_CONST, .target = parameter->type};
        buffer_string(out, separator);
        spell(&plain, spelling->parts_left, is_this ? &constant : parameter->type, "", out);
        separator = ", ";
    }
    if (*separator && (function->flags & TYPE_IS_VARIADIC))
        buffer_string(out, ", ...");
    else if (!*separator &&
             ((function->flags & TYPE_IS_PROTOTYPED) || language_is_cxx(plain.language)))
        buffer_string(out, function->flags & TYPE_IS_VARIADIC ? "..." : "void");
    buffer_byte(out, ')');
    spelling->qualifiers = 0;
}

static void add_dimension(const struct type *array, struct buffer *out)
{
    if (array->flags & TYPE_IS_VECTOR)
        buffer_format(out, "%s__attribute__ ((vector_size(%" PRIu64 ")))", out->size ? " " : "",
                      array->number);
    else if (array->bound.size || array->dimension.presence != PRESENT)
        buffer_string(out, "[variable length]");
    else if (array->flags & (TYPE_IS_INCOMPLETE | TYPE_HAS_LOST_BOUND))
        buffer_string(out, "[]");
    else
        buffer_format(out, "[%" PRIu64 "]", array->number);
}

/* Adds what the type puts around its target. False if it has a name of its own. */
static bool wrap(struct spelling *spelling, const struct type *type)
{
    /* A function's type has a name only where nothing is known of it but its symbol. */
    const bool is_alias = type->kind == TYPE_TYPEDEF || type->kind == TYPE_FUNCTION;
    if (type->name && !(is_alias && spelling->speller->strips_typedefs))
        return false;
    switch (type->kind) {
    case TYPE_TYPEDEF:
        return true;
    case TYPE_QUALIFIED:
        spelling->qualifiers |= type->flags;
        return true;
    case TYPE_POINTER:
    case TYPE_REFERENCE:
    case TYPE_MEMBER_POINTER:
    case TYPE_METHOD_POINTER:
        add_indirection(spelling, type);
        return true;
    case TYPE_FUNCTION:
        parenthesize(spelling);
        add_parameters(spelling, type);
        return true;
    case TYPE_ARRAY:
        parenthesize(spelling);
        add_dimension(type, &spelling->declarator);
        return true;
    default:
        return false;
    }
}

static void append_name(const struct type *type, uint16_t language, struct buffer *out)
{
    const char *keyword = type->kind == TYPE_UNION         ? "union"
                          : type->kind == TYPE_ENUMERATION ? "enum"
                          : type->kind != TYPE_STRUCTURE   ? NULL
                          : type->flags & TYPE_IS_CLASS    ? "class"
                                                           : "struct";
    if (keyword && (!type->name || !(language_is_cxx(language) || language == DW_LANG_Rust)))
        buffer_format(out, "%s ", keyword);
    buffer_string(out, type->name
                           ?: keyword               ? "{...}"
                          : type->kind == TYPE_VOID ? "void"
                                                    : "<unknown type>");
}

static void spell(const struct type_speller *speller, int *parts_left, const struct type *type,
                  const char *name, struct buffer *out)
{
    const char *alias = speller->find_alias ? speller->find_alias(speller->context, type) : NULL;
    if (alias) {
        append_type_qualifiers(type, speller->language, "", " ", out);
        buffer_format(out, "%s%s%s", alias, *name ? " " : "", name);
        return;
    }
    struct spelling spelling = {speller, parts_left, .declarator = {0}};
    buffer_string(&spelling.declarator, name);
    while (--*parts_left > 0 && wrap(&spelling, type))
        type = type->target;
    append_qualifiers(&spelling, "", " ", out);
    if (*parts_left <= 0)
        buffer_string(out, "{...}");
    else if (speller->append_innermost)
        speller->append_innermost(speller->context, type, out);
    else
        append_name(type, speller->language, out);
    if (spelling.declarator.size)
        buffer_byte(out, ' ');
    buffer_append(out, buffer_span(&spelling.declarator));
    buffer_deinit(&spelling.declarator);
}

void append_declaration(const struct type_speller *speller, const struct type *type,
                        const char *name, struct buffer *out)
{
    int parts_left = MAX_TYPE_PARTS;
    spell(speller, &parts_left, type, name, out);
    if (parts_left <= 0)
        note_long_type_name(type);
}

void note_long_type_name(const struct type *type)
{
    if (type->details)
        program_note_cut(type->details->home, "a type's name was cut at the limit of 1000 parts");
}
