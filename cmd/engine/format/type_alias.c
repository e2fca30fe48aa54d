#include "cmd/engine/format/type_alias.h"

#include "core/base/brackets.h"

enum { MAX_PARTS_COMPARED = 1000 };

static void add_all(struct aliases *aliases, const struct members *members, enum member_kind kind)
{
    array_each (member, members)
        if (member->kind == kind && member->name && !(member->flags & MEMBER_IS_IN_PACK))
            array_push(&aliases->members, member);
    aliases->visible = aliases->members.count;
}

void aliases_add_parameters(struct aliases *aliases, const struct type *type)
{
    add_all(aliases, type_arguments(type), MEMBER_TYPE_ARGUMENT);
}

static void add_typedefs(struct aliases *aliases, const struct type *type, int depth, int *budget)
{
    add_all(aliases, type_declarations(type), MEMBER_TYPEDEF);
    array_each (member, type_members(type))
        if (member_is_base(member) && depth < MAX_TYPE_DEPTH && --*budget > 0)
            add_typedefs(aliases, member->type, depth + 1, budget);
}

void aliases_add_typedefs(struct aliases *aliases, const struct type *type)
{
    add_typedefs(aliases, type, 0, &(int){MAX_PARTS_VISITED});
}

static bool is_same(const struct type *a, const struct type *b, int *budget)
{
    a = type_strip(a);
    b = type_strip(b);
    if (a == b)
        return a != &unknown_type;
    if (a->kind != b->kind || --*budget < 0)
        return false;
    if (a->kind == TYPE_POINTER || a->kind == TYPE_REFERENCE)
        return a->flags == b->flags && is_same(a->target, b->target, budget);
    if (a->kind != TYPE_FUNCTION)
        return a->kind == TYPE_VOID || (a->name && b->name && strcmp(a->name, b->name) == 0);
    const struct members *left = type_members(a), *right = type_members(b);
    bool same = a->flags == b->flags && left->count == right->count &&
                is_same(a->target, b->target, budget);
    for (size_t i = 0; same && i < left->count; i++)
        same = is_same(left->items[i].type, right->items[i].type, budget);
    return same;
}

/* A typedef stands only for itself, and a template parameter for all else of its type. */
const char *alias_of(const struct aliases *aliases, const struct type *type)
{
    const struct type *plain = type_unqualified(type);
    const char *parameter = NULL;
    for (size_t i = 0; i < aliases->visible; i++) {
        const struct member *alias = aliases->members.items[i];
        if (alias->kind != MEMBER_TYPEDEF) {
            if (!parameter && is_same(alias->type, type, &(int){MAX_PARTS_COMPARED}))
                parameter = alias->name;
        } else if (plain->kind == TYPE_TYPEDEF && plain->name && alias->type->name &&
                   strcmp(plain->name, alias->type->name) == 0) {
            return alias->name;
        }
    }
    return parameter;
}

static const char *alias_of_name(const struct aliases *aliases, struct span name)
{
    for (size_t i = 0; i < aliases->visible; i++) {
        const char *own = type_strip(aliases->members.items[i]->type)->name;
        if (own && aliases->members.items[i]->kind != MEMBER_TYPEDEF &&
            span_equal(span_of_string(own), name))
            return aliases->members.items[i]->name;
    }
    return NULL;
}

/* The length of the name that opens the text, with its scopes and template arguments. */
static size_t name_length(const char *text)
{
    struct name_scanner scanner = name_scan(text, SIZE_MAX);
    for (char mark; (mark = name_next_mark(&scanner));) {
        const char *at = text + scanner.offset;
        if (!scanner.is_outside || starts_with(at, ANONYMOUS_SCOPE))
            continue;
        if (strchr(",>*&()[", mark) || starts_with(at, " const") || starts_with(at, " volatile") ||
            (mark == ' ' && strchr(">([", at[1])))
            break;
    }
    return scanner.offset;
}

void append_aliased_name(const struct aliases *aliases, const char *name, struct buffer *out)
{
    /* gdb leaves alone the names that it cannot parse. */
    const bool is_plain = !aliases->visible || strstr(name, "<lambda") || strstr(name, "<unnamed");
    for (const char *at = name; *at;) {
        const bool starts_name = at == name || at[-1] == '<' || at[-1] == '(' ||
                                 (at[-1] == ' ' && at - name > 1 && at[-2] == ',');
        const size_t length = starts_name && !is_plain ? name_length(at) : 0;
        const char *alias =
            length ? alias_of_name(aliases, (struct span){(const uint8_t *)at, length}) : NULL;
        if (alias) {
            buffer_string(out, alias);
            at += length + starts_with(at + length, " >");
        } else {
            buffer_byte(out, (uint8_t)*at++);
        }
    }
}
