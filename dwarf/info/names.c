#include "dwarf/info/names.h"

#include <ctype.h>

#include "core/base/brackets.h"
#include "core/elf/demangle.h"

enum { MAX_NAME_SCOPES = 64, MOST_PREFIX_TEXT = 8 << 20 };

struct children {
    u64_array offsets;
    size_t last_below; /* what the last search found, which the next mostly finds again */
};

static void destroy_children(void *children)
{
    array_deinit(&((struct children *)children)->offsets);
    free(children);
}

void parents_deinit(struct parents *parents)
{
    map_destroy_values(&parents->children, destroy_children);
    map_deinit(&parents->prefixes);
    buffer_deinit(&parents->prefix_texts);
}

/* The child of `parent` that is, or holds, the DIE at `offset`; 0 if none. Children are listed
 * only as far as has been needed. */
static uint64_t child_towards(struct parents *parents, struct unit *unit, uint64_t parent,
                              uint64_t offset)
{
    struct children *known = map_get(&parents->children, unit->home->key_base + parent).pointer;
    struct die_outline outline;
    if (!known) {
        if (!die_outline(unit, parent, &outline) || !outline.has_children)
            return 0;
        known = allocate_zeroed(1, sizeof *known);
        array_push(&known->offsets, outline.next);
        map_put_pointer(&parents->children, unit->home->key_base + parent, known);
    }
    u64_array *children = &known->offsets;
    for (uint64_t last = *array_last(children);
         last < offset && die_outline(unit, last, &outline) && outline.tag;) {
        last = outline.sibling ?: outline.has_children ? die_skip(unit, last) : outline.next;
        array_push(children, last);
    }
    size_t below = known->last_below;
    if (!below || below >= children->count || offset < children->items[below - 1] ||
        offset >= children->items[below])
        below = known->last_below = array_count_up_to(children, offset);
    return below ? children->items[below - 1] : 0;
}

static void report_deep_name(const struct die *die)
{
    unit_damage(die->unit, die->offset,
                "a name's scopes form a cycle, or are nested deeper than the limit of 64",
                "left out the outer ones");
}

bool find_parent(struct parents *parents, const struct die *die, struct die *out)
{
    struct unit *unit = die->unit;
    uint64_t parent = unit->root_offset;
    for (int depth = 0; depth < MAX_NESTING; depth++) {
        const uint64_t child = child_towards(parents, unit, parent, die->offset);
        if (!child)
            return false;
        if (child == die->offset)
            return parent != unit->root_offset && die_read(unit, parent, out);
        parent = child;
    }
    report_deep_name(die);
    return false;
}

/* 0 if there is none. */
static uint64_t outermost_function_around(struct parents *parents, const struct die *die)
{
    struct unit *unit = die->unit;
    struct die_outline outline;
    uint64_t scope = child_towards(parents, unit, unit->root_offset, die->offset);
    for (int depth = 0; scope && scope != die->offset && depth < MAX_NESTING; depth++) {
        if (die_outline(unit, scope, &outline) && outline.tag == DW_TAG_subprogram)
            return scope;
        scope = child_towards(parents, unit, scope, die->offset);
    }
    return 0;
}

bool die_is_local(struct parents *parents, const struct die *die)
{
    return outermost_function_around(parents, die);
}

bool find_enclosing_function(struct parents *parents, const struct die *function, struct die *out)
{
    struct die storage;
    const struct die *declaration = die_inherit(function, AT_NAME, &storage);
    const uint64_t offset = declaration ? outermost_function_around(parents, declaration) : 0;
    return offset && die_read(declaration->unit, offset, out);
}

static bool is_word_character(char character)
{
    static const bool is_word[UINT8_MAX + 1] = {
        ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['_'] = true};
    return is_word[(uint8_t)character];
}

/* Consumes one character, or one of gcc's spellings of an integer type. */
static const char *append_respelled(const char *at, bool starts_word, struct buffer *out)
{
    static const char *const spellings[][2] = {
        {"long long unsigned int", "unsigned long long"}, {"long long int", "long long"},
        {"long unsigned int", "unsigned long"},           {"long int", "long"},
        {"short unsigned int", "unsigned short"},         {"short int", "short"},
    };
    for (size_t i = 0; starts_word && (*at == 'l' || *at == 's') && i < COUNT_OF(spellings); i++) {
        const size_t length = strlen(spellings[i][0]);
        if (strncmp(at, spellings[i][0], length) == 0 && !is_word_character(at[length])) {
            buffer_string(out, spellings[i][1]);
            return at + length;
        }
    }
    buffer_byte(out, (uint8_t)*at);
    return at + 1;
}

/* Whether a type's name ends here, and its declarator or the next argument begins. */
static bool ends_type_name(const char *at)
{
    at += *at == ' ';
    return strchr("*&,>)[", *at) || (*at == '(' && strncmp(at, "(anonymous ", 11) != 0);
}

/* Whether this parenthesis follows a return type directly: "void (int)", but not "void (*)(int)".
 */
static bool opens_function_type(const char *at)
{
    const char before = at[-1] == ' ' ? at[-2] : at[-1];
    const char *close = strchr(at, ')');
    const char *member = close ? memmem(at, (size_t)(close - at), "::*", 3) : NULL;
    return (is_word_character(before) || strchr(">*&", before)) && at[1] != '*' && at[1] != '&' &&
           !starts_with(at, "(anonymous ") && !(member && at[-1] == ' ');
}

/* Its parser gives up on lambdas, nameless classes, empty lists of arguments and function types.
 * Then it changes nothing. */
static bool is_parsed_by_gdb(const char *name)
{
    const char *arguments = strchr(name, '<');
    for (const char *at = arguments; at && (at = strchr(at + 1, '('));)
        if (opens_function_type(at) || starts_with(at, "(lambda") || starts_with(at, "(unnamed"))
            return false;
    for (const char *at = arguments; at; at = strchr(at + 1, '<'))
        if (at[1] == '>' || (at[1] == 'l' && starts_with(at, "<lambda")) ||
            (at[1] == 'u' && starts_with(at, "<unnamed")))
            return false;
    return true;
}

/* 3UL is written 3ul, and 'a' is (char)'a'. */
static const char *append_literal(const char *at, struct buffer *out)
{
    if (*at != '\'') {
        for (; is_word_character(*at); at++)
            buffer_byte(out, (uint8_t)(*at == 'U' || *at == 'L' ? tolower(*at) : *at));
        return at;
    }
    const char *close = at[1] && at[2] ? strchr(at + (at[1] == '\\' ? 3 : 2), '\'') : NULL;
    const int length = close ? (int)(close + 1 - at) : 1;
    buffer_format(out, "%s%.*s", close && strchr("< ", at[-1]) ? "(char)" : "", length, at);
    return at + length;
}

/* Stars and ampersands cling to the type before them: clang's "T *const" is "T* const". */
static const char *append_indirections(const char *at, struct buffer *out)
{
    const bool was_spaced = *at == ' ';
    for (at += was_spaced; *at == '*' || *at == '&'; at++)
        buffer_byte(out, (uint8_t)*at);
    if ((was_spaced && *at == '(') || (at[-1] == '*' && is_word_character(*at)))
        buffer_byte(out, ' ');
    return at;
}

/* Consumes a little of a template's arguments. */
static const char *append_in_arguments(const char *at, struct buffer *out)
{
    const bool starts_word = !is_word_character(at[-1]);
    if (*at == '\'' || (starts_word && isdigit((unsigned char)*at)))
        return append_literal(at, out);
    if (*at == '*' || (*at == ' ' && at[-1] != ',' && (at[1] == '*' || at[1] == '&')))
        return append_indirections(at, out);
    if (*at == '[' && at[-1] != ' ' && at[-1] != ']' && !starts_with(at, "[abi:"))
        buffer_byte(out, ' ');
    return append_respelled(at, starts_word, out);
}

/* Qualifiers that led a type, and are to follow it. Bit N is for the type N brackets further out.
 */
struct moved_qualifiers {
    uint64_t is_const, is_volatile;
};

static const char *take_qualifiers(const char *at, struct moved_qualifiers *moved)
{
    if (*at == 'c' && starts_with(at, "const ")) {
        moved->is_const |= 1;
        at += strlen("const ");
    }
    if (*at == 'v' && starts_with(at, "volatile ")) {
        moved->is_volatile |= 1;
        at += strlen("volatile ");
    }
    return at;
}

/* The scanner only catches up when a qualifier is waiting, which is rare. */
static void pass_bracket(struct name_scanner *scanner, const char *at,
                         struct moved_qualifiers *moved)
{
    if (!(moved->is_const | moved->is_volatile) || !strchr("<(>)", *at))
        return;
    const size_t offset = (size_t)(at - scanner->text);
    while (scanner->next <= offset && name_next_mark(scanner))
        continue;
    if (scanner->offset != offset)
        return;
    if (*at == '<' || *at == '(')
        *moved = (struct moved_qualifiers){moved->is_const << 1, moved->is_volatile << 1};
    else
        *moved = (struct moved_qualifiers){moved->is_const >> 1, moved->is_volatile >> 1};
}

/* Passes over identifiers and "::", which are most of a name and are never spelled otherwise. */
static const char *skip_plain(const char *at)
{
    for (;;) {
        while (*at == ':')
            at++;
        if (!is_word_character(*at) || (*at >= '0' && *at <= '9') ||
            (*at == 'l' && at[1] == 'o' && starts_with(at, "long ")) ||
            (*at == 's' && at[1] == 'h' && starts_with(at, "short ")))
            return at;
        while (is_word_character(*at))
            at++;
    }
}

void append_canonical(const char *name, struct buffer *out)
{
    if (!is_parsed_by_gdb(name)) {
        buffer_string(out, name);
        return;
    }
    const char *arguments = strchrnul(name, '<');
    struct moved_qualifiers moved = {0};
    struct name_scanner scanner = name_scan(name, SIZE_MAX);
    for (const char *at = name; *at;) {
        const char *plain_end = skip_plain(at);
        if (plain_end != at) {
            buffer_append(out, (struct span){(const uint8_t *)at, (size_t)(plain_end - at)});
            at = plain_end;
            continue;
        }
        if (((moved.is_const | moved.is_volatile) & 1) && ends_type_name(at)) {
            buffer_string(out, moved.is_const & 1 ? " const" : "");
            buffer_string(out, moved.is_volatile & 1 ? " volatile" : "");
            moved = (struct moved_qualifiers){moved.is_const & ~UINT64_C(1),
                                              moved.is_volatile & ~UINT64_C(1)};
            at += starts_with(at, " >");
        }
        const bool opens_type =
            *at == '<' || *at == '(' || (*at == ' ' && at > name && at[-1] == ',');
        pass_bracket(&scanner, at, &moved);
        at = at > arguments ? append_in_arguments(at, out)
                            : append_respelled(at, at == name || !is_word_character(at[-1]), out);
        at = opens_type ? take_qualifiers(at, &moved) : at;
    }
}

static bool append_name(struct parents *parents, const struct die *die, int budget,
                        struct buffer *out);

static void append_prefix(struct parents *parents, const struct die *die, int budget,
                          struct buffer *out);

static void append_prefix_within(struct parents *parents, const struct die *parent, int budget,
                                 struct buffer *out)
{
    const bool names_scope = parent->tag == DW_TAG_namespace || parent->tag == DW_TAG_class_type ||
                             parent->tag == DW_TAG_structure_type ||
                             parent->tag == DW_TAG_union_type || die_has(parent, AT_ENUM_CLASS);
    if (!names_scope)
        append_prefix(parents, parent, budget - 1, out);
    else if (append_name(parents, parent, budget - 1, out))
        buffer_string(out, "::");
}

/* A scope's members are named one after another. The texts that are kept are bounded, since a name
 * can be far longer than the entries that it is made from. */
static void append_remembered_prefix(struct parents *parents, const struct die *parent,
                                     struct buffer *out)
{
    const uint64_t known = map_get(&parents->prefixes, die_key(parent)).number;
    if (known) {
        struct cursor in = cursor_at(buffer_span(&parents->prefix_texts), known - 1);
        buffer_append(out, cursor_block(&in));
        return;
    }
    const size_t start = out->size;
    append_prefix_within(parents, parent, MAX_NAME_SCOPES, out);
    if (parents->prefix_texts.size > MOST_PREFIX_TEXT)
        return;
    map_put_number(&parents->prefixes, die_key(parent), parents->prefix_texts.size + 1);
    buffer_block(&parents->prefix_texts, span_slice(buffer_span(out), start, UINT64_MAX));
}

static void append_prefix(struct parents *parents, const struct die *die, int budget,
                          struct buffer *out)
{
    struct die declaration, parent;
    const struct die *specified = die_inherit(die, AT_SPECIFICATION, &declaration);
    if (die_follow_origin(specified ?: die, &declaration))
        die = &declaration;
    if (!find_parent(parents, die, &parent) || parent.tag == DW_TAG_subprogram)
        return;
    if (budget == MAX_NAME_SCOPES) {
        append_remembered_prefix(parents, &parent, out);
    } else if (budget) {
        append_prefix_within(parents, &parent, budget, out);
    } else {
        report_deep_name(die);
        buffer_string(out, "...::");
    }
}

/* g++ gives the class of "typedef struct {} T" only a mangled name, which is T's. */
static bool append_name_for_linkage(const struct die *die, struct buffer *out)
{
    const bool is_class = die->tag == DW_TAG_structure_type || die->tag == DW_TAG_class_type ||
                          die->tag == DW_TAG_union_type;
    const char *mangled = is_class ? die_string(die, AT_LINKAGE_NAME) : NULL;
    if (!mangled)
        return false;
    AUTO_FREE char *symbol = string_format("_Z%s", mangled);
    AUTO_BUFFER name = {0};
    demangle(symbol, NAME_AS_DEFINED, &name);
    if (strcmp(buffer_text(&name), symbol) == 0)
        return false;
    buffer_append(out, buffer_span(&name));
    return true;
}

static bool append_name(struct parents *parents, const struct die *die, int budget,
                        struct buffer *out)
{
    struct die definition;
    if (!die_has(die, AT_NAME) && die_follow(die, AT_SIGNATURE, &definition))
        die = &definition;
    const char *name = die_inherited_string(die, AT_NAME)
                           ?: die->tag == DW_TAG_namespace ? ANONYMOUS_SCOPE
                                                           : NULL;
    if (!name)
        return append_name_for_linkage(die, out);
    append_prefix(parents, die, budget, out);
    if (die->unit->language == DW_LANG_Rust)
        buffer_string(out, name);
    else
        append_canonical(name, out);
    return true;
}

void append_scope(struct parents *parents, const struct die *die, struct buffer *out)
{
    append_prefix(parents, die, MAX_NAME_SCOPES, out);
}

bool append_qualified_name(struct parents *parents, const struct die *die, struct buffer *out)
{
    return append_name(parents, die, MAX_NAME_SCOPES, out);
}

bool append_fortran_name(struct parents *parents, const struct die *die, struct buffer *out)
{
    struct die storage, parent;
    const struct die *named = die_inherit(die, AT_NAME, &storage);
    const char *name = named ? die_string(named, AT_NAME) : NULL;
    if (!name)
        return false;
    const char *scope =
        find_parent(parents, named, &parent) ? die_inherited_string(&parent, AT_NAME) : NULL;
    if (scope)
        buffer_format(out, "%s::", scope);
    buffer_string(out, name);
    return true;
}
