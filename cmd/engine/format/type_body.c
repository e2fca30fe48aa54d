/* The bodies of C's and C++'s structures, unions and enumerations. */
#include "cmd/engine/format/type_alias.h"
#include "cmd/engine/format/type_layout.h"
#include "cmd/engine/format/user_type_name.h"
#include "cmd/engine/view/gnu/short_name.h"
#include "core/base/brackets.h"
#include "core/base/text.h"
#include "dwarf/info/names.h"

enum { ACCESS_FLAGS = MEMBER_IS_PRIVATE | MEMBER_IS_PROTECTED, NO_SECTION = -1 };

/* Where in the output a type is being written. */
struct position {
    struct program *program;
    struct type_options options;
    struct aliases *aliases;
    /* Above 0, typedefs and names are opened; at 0, only types without a name; below, none. */
    int detail;
    int columns;
    struct layout layout;
};

/* A structure whose members are being written. */
struct body {
    struct position position;
    const struct type *type;
    bool has_labels;
    int section; /* the access flags of the last label */
    struct buffer *out;
};

static void append_typed(struct position position, const struct type *type, const char *name,
                         struct buffer *out);

static bool is_cut_short(const struct program *program, const struct buffer *out)
{
    return program_is_cancelled(program) || out->size > MAX_BODY_TEXT;
}

/* For what is not a field: it has no margin, and is never opened. */
static struct position in_brief(struct position position, int detail)
{
    position.options.shows_offsets = false;
    position.detail = detail;
    return position;
}

static void append_name(const struct position *position, const struct type *type, const char *name,
                        struct buffer *out)
{
    if (append_user_type_name(position->options.printers, type, out))
        return;
    AUTO_BUFFER renamed = {0};
    AUTO_BUFFER aliased = {0};
    append_with_user_arguments(position->options.printers, type, name, &renamed);
    name = buffer_text(&renamed);
    if (!position->options.shortens_names) {
        append_aliased_name(position->aliases, name, out);
    } else if (!append_known_name(name, out)) {
        append_aliased_name(position->aliases, name, &aliased);
        append_short_name(buffer_text(&aliased), out);
    }
}

/* gdb shows a static member even if the compiler made it, as clang does `_vtable$`. */
static bool is_hidden(const struct member *member)
{
    return member->kind == MEMBER_FIELD && (member->flags & MEMBER_IS_ARTIFICIAL);
}

static int access_of(const struct member *member)
{
    return is_hidden(member) ? MEMBER_IS_PRIVATE : (int)(member->flags & ACCESS_FLAGS);
}

static const char *access_name(int access)
{
    return access & MEMBER_IS_PRIVATE ? "private" : access ? "protected" : "public";
}

static bool has_other_access(const struct members *members, int usual)
{
    array_each (member, members)
        if (!member_is_base(member) && member->kind != MEMBER_NESTED_TYPE &&
            access_of(member) != usual)
            return true;
    return false;
}

static size_t count_kind(const struct members *members, enum member_kind kind, uint32_t without)
{
    size_t count = 0;
    array_each (member, members)
        count += member->kind == kind && !(member->flags & without);
    return count;
}

static void start_line(const struct body *body)
{
    layout_indent(&body->position.options, body->position.columns + 4, body->out);
}

static void append_label(struct body *body, const struct member *member)
{
    if (body->section == access_of(member))
        return;
    body->section = access_of(member);
    layout_indent(&body->position.options, body->position.columns + 2, body->out);
    buffer_format(body->out, "%s:\n", access_name(body->section));
}

static void append_parameters(const struct body *body)
{
    const char *separator = "[with ";
    array_each (argument, type_arguments(body->type)) {
        if (argument->kind != MEMBER_TYPE_ARGUMENT || !argument->name ||
            (argument->flags & MEMBER_IS_IN_PACK))
            continue;
        buffer_format(body->out, "%s%s = ", separator, argument->name);
        append_typed(in_brief(body->position, -1), argument->type, "", body->out);
        separator = ", ";
    }
    buffer_string(body->out, *separator == ',' ? "] " : "");
}

static void append_bases(const struct body *body)
{
    const char *separator = ": ";
    array_each (base, type_members(body->type)) {
        if (!member_is_base(base))
            continue;
        buffer_format(body->out, "%s%s %s", separator, access_name(access_of(base)),
                      base->flags & MEMBER_IS_VIRTUAL ? "virtual " : "");
        append_name(&body->position, type_strip(base->type),
                    base->type->name ?: type_strip(base->type)->name ?: "(null)", body->out);
        separator = ", ";
    }
    buffer_string(body->out, *separator == ',' ? " " : "");
}

static void append_field(struct body *body, const struct member *field)
{
    struct position *outer = &body->position, inner = *outer;
    const enum type_kind kind = type_unqualified(field->type)->kind;
    if (body->has_labels)
        append_label(body, field);
    inner.columns += 4;
    inner.layout =
        layout_field(&outer->options, &outer->layout, body->type, field, inner.columns, body->out);
    if (!outer->options.shows_offsets || field->kind == MEMBER_STATIC ||
        (kind != TYPE_STRUCTURE && kind != TYPE_UNION)) {
        inner.detail--;
        inner.layout = (struct layout){0};
    }
    buffer_string(body->out, field->kind == MEMBER_STATIC ? "static " : "");
    append_typed(inner, field->type, field->name ?: "", body->out);
    if (field->bit_size)
        buffer_format(body->out, " : %ju", field->bit_size);
    buffer_string(body->out, ";\n");
}

/* Whether the name is the class's own, without its scopes and template arguments. */
static bool is_constructor(const struct type *type, const char *name)
{
    const char *qualified = type->name ?: "", *scope = name_last_scope_operator(qualified);
    const char *own = scope ? scope + 2 : qualified;
    const size_t length = strlen(name);
    return strncmp(own, name, length) == 0 && (!own[length] || own[length] == '<');
}

static bool is_conversion(const char *name)
{
    static const char opening[] = "operator ";
    if (!starts_with(name, opening))
        return false;
    name += strlen(opening);
    const size_t length = strcspn(name, " [");
    return !(length == 3 && starts_with(name, "new")) &&
           !(length == 6 && starts_with(name, "delete"));
}

static void append_signature(const struct body *body, const struct type *function,
                             const struct type *this)
{
    const struct members *parameters = type_members(function);
    const char *separator = "";
    buffer_byte(body->out, '(');
    array_each (parameter, parameters) {
        if (parameter->flags & MEMBER_IS_ARTIFICIAL)
            continue;
        buffer_string(body->out, separator);
        append_typed(in_brief(body->position, 0), parameter->type, "", body->out);
        separator = ", ";
    }
    if (function->flags & TYPE_IS_VARIADIC)
        buffer_format(body->out, "%s...", separator);
    else if (!*separator)
        buffer_string(body->out, "void");
    buffer_byte(body->out, ')');
    if (this)
        append_type_qualifiers(type_strip(this)->target, DW_LANG_C_plus_plus, " ", "", body->out);
}

static void append_method(struct body *body, const struct member *method)
{
    const struct members *parameters = type_members(method->type);
    const bool has_this = parameters->count && (parameters->items[0].flags & MEMBER_IS_ARTIFICIAL);
    append_label(body, method);
    start_line(body);
    /* gdb goes by the slot in the virtual table, which gcc does not give for a destructor. */
    buffer_string(body->out, method->number >= 0 ? "virtual " : has_this ? "" : "static ");
    if (method->name[0] != '~' && !is_constructor(body->type, method->name) &&
        !is_conversion(method->name)) {
        append_typed(in_brief(body->position, -1), method->type->target, "", body->out);
        buffer_byte(body->out, ' ');
    }
    buffer_string(body->out, method->name);
    append_signature(body, method->type, has_this ? parameters->items[0].type : NULL);
    buffer_string(body->out, ";\n");
}

static bool is_overload(const struct member *member, const char *name)
{
    return member->kind == MEMBER_METHOD && member->name && strcmp(member->name, name) == 0;
}

/* Overloads come together, where the first of them was declared. */
static void append_methods(struct body *body)
{
    const struct members *all = type_declarations(body->type);
    struct map seen = {0};
    if (count_kind(all, MEMBER_METHOD, MEMBER_IS_ARTIFICIAL) && body->section != NO_SECTION)
        buffer_byte(body->out, '\n');
    array_each (first, all) {
        const uint64_t key = hash_bytes(span_of_string(first->name ?: ""));
        if (first->kind != MEMBER_METHOD || !first->name || map_get(&seen, key).number ||
            is_cut_short(body->position.program, body->out))
            continue;
        map_put_number(&seen, key, 1);
        for (const struct member *method = first; method < all->items + all->count; method++)
            if (is_overload(method, first->name) && !(method->flags & MEMBER_IS_ARTIFICIAL))
                append_method(body, method);
    }
    map_deinit(&seen);
}

static void append_typedefs(struct body *body)
{
    array_each (member, type_declarations(body->type)) {
        if (member->kind != MEMBER_TYPEDEF)
            continue;
        if (body->has_labels)
            append_label(body, member);
        start_line(body);
        buffer_string(body->out, "typedef ");
        struct position inner = in_brief(body->position, body->position.detail - 1);
        inner.columns += 4;
        append_typed(inner, member->type->target, member->name ?: "", body->out);
        buffer_string(body->out, ";\n");
    }
}

static void append_nested_types(struct body *body)
{
    struct position inner = in_brief(body->position, body->position.detail);
    inner.columns += 4;
    inner.options.nested_limit--;
    array_each (member, type_declarations(body->type)) {
        if (member->kind != MEMBER_NESTED_TYPE || !member->type->name ||
            is_cut_short(inner.program, body->out))
            continue;
        start_line(body);
        append_typed(inner, member->type, "", body->out);
        buffer_string(body->out, ";\n");
    }
}

static void append_members(struct body *body, size_t parameter_aliases)
{
    const struct type_options *options = &body->position.options;
    const struct members *fields = type_members(body->type), *rest = type_declarations(body->type);
    const bool has_typedefs = count_kind(rest, MEMBER_TYPEDEF, 0);
    const bool has_others = count_kind(fields, MEMBER_FIELD, 0) ||
                            count_kind(fields, MEMBER_STATIC, 0) ||
                            count_kind(rest, MEMBER_METHOD, 0);
    const int usual = body->type->flags & TYPE_IS_CLASS ? MEMBER_IS_PRIVATE : 0;
    body->has_labels = has_other_access(fields, usual) || has_other_access(rest, usual);
    if (!has_others && !has_typedefs) {
        start_line(body);
        buffer_string(body->out, body->type->flags & TYPE_IS_INCOMPLETE ? "<incomplete type>\n"
                                                                        : "<no data fields>\n");
    }
    array_each (field, fields)
        if (!member_is_base(field) && !is_hidden(field) &&
            !is_cut_short(body->position.program, body->out))
            append_field(body, field);
    if (!options->hides_methods)
        append_methods(body);
    if (options->nested_limit && count_kind(rest, MEMBER_NESTED_TYPE, 0)) {
        buffer_string(body->out, has_others ? "\n" : "");
        append_nested_types(body);
    }
    if (has_typedefs && !options->hides_typedefs) {
        buffer_string(body->out, has_others ? "\n" : "");
        body->position.aliases->visible = parameter_aliases;
        append_typedefs(body);
    }
}

static void append_structure(struct position position, const struct type *type, struct buffer *out)
{
    struct aliases aliases = {0};
    for (size_t i = 0; i < position.aliases->visible; i++)
        array_push(&aliases.members, position.aliases->members.items[i]);
    aliases.visible = aliases.members.count;
    struct body body = {position, type, .section = NO_SECTION, .out = out};
    body.position.aliases = &aliases;
    buffer_string(out, type->kind == TYPE_UNION      ? "union "
                       : type->flags & TYPE_IS_CLASS ? "class "
                                                     : "struct ");
    if (type->name) {
        append_name(&body.position, type, type->name, out);
        buffer_byte(out, ' ');
    }
    if (!position.options.is_raw) {
        append_parameters(&body);
        aliases_add_parameters(&aliases, type);
    }
    append_bases(&body);
    const size_t parameter_aliases = aliases.visible;
    if (!position.options.is_raw)
        aliases_add_typedefs(&aliases, type);
    buffer_string(out, "{\n");
    append_members(&body, parameter_aliases);
    if (position.detail > 0)
        layout_finish(&position.options, &body.position.layout, type, position.columns, out);
    layout_close(&position.options, position.columns, out);
    buffer_byte(out, '}');
    array_deinit(&aliases.members);
}

static void append_enumeration(const struct type *type, uint16_t language, struct buffer *out)
{
    const char *underlying = type_strip(type->target)->name, *separator = "";
    uint64_t next = 0;
    buffer_format(out, "enum %s%s%s", type->flags & TYPE_IS_CLASS ? "class " : "", type->name ?: "",
                  type->name ? " " : "");
    if (underlying && language_is_cxx(language))
        buffer_format(out, ": %s ", underlying);
    buffer_byte(out, '{');
    array_each (member, type_members(type)) {
        buffer_format(out, "%s%s%s", separator, type->prefix ?: "", member->name ?: "?");
        if ((uint64_t)member->number != next)
            buffer_format(out, " = %jd", member->number);
        next = (uint64_t)member->number + 1;
        separator = ", ";
    }
    buffer_byte(out, '}');
}

static void append_flag_names(const struct type *type, struct buffer *out)
{
    buffer_format(out, "flag %s {\n", type->name);
    for (unsigned bit = 0; bit < 32; bit++)
        if (type->flag_names[bit])
            buffer_format(out, "    bool %s%s@%u;\n", type->flag_names[bit],
                          *type->flag_names[bit] ? " " : "", bit);
    buffer_byte(out, '}');
}

static void append_innermost(void *context, const struct type *type, struct buffer *out)
{
    const struct position *position = context;
    const bool is_open = (position->detail > 0 || (!position->detail && !type->name)) &&
                         position->columns < 4 * MAX_TYPE_DEPTH;
    const char *alias = type->name ? alias_of(position->aliases, type) : NULL;
    AUTO_BUFFER name = {0};
    if (is_open && (type->kind == TYPE_STRUCTURE || type->kind == TYPE_UNION)) {
        append_structure(*position, type_resolve(type), out);
    } else if (is_open && type->kind == TYPE_ENUMERATION) {
        append_enumeration(type_resolve(type), position->options.language, out);
    } else if (is_open && (type->flags & TYPE_IS_NAMESPACE)) {
        buffer_format(out, "namespace %s", type->name ?: "");
    } else if (is_open && type->flag_names) {
        append_flag_names(type, out);
    } else if (alias) {
        buffer_string(out, alias);
    } else {
        append_type_name(type, position->options.language, &name);
        append_name(position, type, buffer_text(&name), out);
    }
}

static const char *find_alias(void *context, const struct type *type)
{
    return alias_of(((const struct position *)context)->aliases, type);
}

static void append_parameter_name(void *context, const struct type *type, struct buffer *out)
{
    struct position position = in_brief(*(const struct position *)context, -1);
    append_innermost(&position, type, out);
}

static void append_typed(struct position position, const struct type *type, const char *name,
                         struct buffer *out)
{
    const struct type_speller speller = {position.options.language, position.detail > 0,
                                         append_innermost,          &position,
                                         append_parameter_name,     find_alias};
    append_declaration(&speller, type, name, out);
}

/* gdb does not open a class that has one. */
static bool has_short_name(const struct type_options *options, const struct type *type)
{
    AUTO_BUFFER name = {0};
    return append_user_type_name(options->printers, type_strip(type), &name) ||
           (options->shortens_names && append_known_name(type_strip(type)->name ?: "", &name));
}

bool append_type_body(struct program *program, const struct type_options *options,
                      const struct type *type, struct buffer *out)
{
    AUTO_BUFFER text = {0};
    if (options->language == DW_LANG_Rust)
        append_rust_body(options, type, &text);
    else if (language_is_fortran(options->language))
        append_fortran_type(type, true, &text);
    else if (has_short_name(options, type))
        append_shown_type_name(type_strip(type), *options, &text);
    else
        append_typed(
            (struct position){program, *options, &(struct aliases){.visible = 0}, .detail = 1},
            type, "", &text);
    append_printable_lines(buffer_text(&text), out);
    return !is_cut_short(program, &text);
}
