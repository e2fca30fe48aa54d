/* What a Fortran procedure sees besides its own variables: its namelists, the procedures that it
 * contains, and what it has by use association; and then the same of its host. */
#include "cmd/engine/lookup/call.h"
#include "cmd/engine/lookup/scopes.h"

struct search {
    const struct name_scope *scope;
    struct builder *builder;
    const char *name;
    int modules_left; /* that may yet be entered; only by damage do they form a cycle */
};

enum { MAX_MODULES_SEARCHED = 1000 };

/* The DIE of the frame's procedure; of an inlined one, that which its copies share. */
static struct builder *find_procedure(const struct name_scope *scope, struct die *out)
{
    struct call call;
    if (!scope->frame || !scope->frame->function ||
        !language_is_fortran(scope->frame->info->record.language) ||
        !read_call(scope->frame, &call))
        return NULL;
    *out = original_of(call.concrete);
    return call.builder;
}

static bool find_qualified(const struct search *search, const char *owner, const char *name,
                           struct value *out)
{
    AUTO_FREE char *qualified = string_format("::%s::%s", owner, name);
    return lookup_value(search->scope, qualified, out);
}

static bool find_declared(const struct search *search, const struct die *die, struct value *out)
{
    AUTO_BUFFER name = {0};
    buffer_string(&name, "::");
    return append_fortran_name(&search->builder->parents, die, &name) &&
           lookup_value(search->scope, buffer_text(&name), out);
}

static bool find_used(struct search *search, const struct die *user, struct value *out);

/* `use module, new => old` has the renamings as children, and hides the old names. */
static bool find_in_used_module(struct search *search, const struct die *use, struct value *out)
{
    struct die child, used;
    bool is_hidden = false;
    die_each_child (&child, use) {
        if (!die_follow(&child, AT_IMPORT, &used))
            continue;
        if (is_named(&child, search->name))
            return find_declared(search, &used, out);
        is_hidden |= is_named(&used, search->name);
    }
    return !is_hidden && search->modules_left-- > 0 && die_follow(use, AT_IMPORT, &used) &&
           (find_qualified(search, die_string(&used, AT_NAME) ?: "", search->name, out) ||
            find_used(search, &used, out));
}

static bool find_used(struct search *search, const struct die *user, struct value *out)
{
    struct die child, used;
    die_each_child (&child, user)
        if (child.tag == DW_TAG_imported_declaration && die_follow(&child, AT_IMPORT, &used) &&
            is_named(die_has(&child, AT_NAME) ? &child : &used, search->name))
            return find_declared(search, &used, out);
    die_each_child (&child, user)
        if (child.tag == DW_TAG_imported_module && find_in_used_module(search, &child, out))
            return true;
    return false;
}

/* As a derived type with a copy of each of its variables. */
static struct value read_namelist(const struct search *search, const struct die *namelist)
{
    struct frame_context *context = search->scope->context;
    ARRAY(struct member) members = {0};
    AUTO_BUFFER bytes = {0};
    struct value item = {.type = &unknown_type};
    struct die child, variable;
    die_each_child (&child, namelist) {
        const char *name =
            die_follow(&child, AT_NAMELIST_ITEM, &variable) ? die_string(&variable, AT_NAME) : NULL;
        if (!name ||
            !(lookup_local(search->scope, name, &item) || find_declared(search, &variable, &item)))
            item = (struct value){.type = &unknown_type};
        item = value_fetch(context, item);
        if (!item.error && (!value_is_known(&item) || type_is_strided(item.type)))
            item = value_not_known(&item);
        if (item.error)
            break;
        array_push(&members, (struct member){MEMBER_FIELD, .name = name, .type = item.type,
                                             .number = (int64_t)(8 * bytes.size)});
        buffer_append(&bytes, item.bytes);
    }
    const struct type model = {TYPE_STRUCTURE, .size = bytes.size, .name = search->name};
    if (!item.error)
        item = value_of_copy(
            context,
            type_make_with(context->program, model, (struct members){members.items, members.count}),
            buffer_span(&bytes));
    array_deinit(&members);
    return item;
}

static bool declares_variable(const struct die *scope, const char *name)
{
    struct die child;
    die_each_child (&child, scope) {
        if ((child.tag == DW_TAG_variable || child.tag == DW_TAG_formal_parameter ||
             child.tag == DW_TAG_constant) &&
            (!die_has(&child, AT_DECLARATION) || die_has(&child, AT_LOCATION)) &&
            is_named(&child, name))
            return true;
        if (child.tag == DW_TAG_common_block && scope->tag != child.tag &&
            declares_variable(&child, name))
            return true;
    }
    return false;
}

static bool find_in_procedure(struct search *search, const struct die *procedure, struct value *out)
{
    struct value host;
    struct die child;
    if (declares_variable(procedure, search->name)) {
        if (!find_declared(search, procedure, &host) || !host.in_memory ||
            !lookup_in_function(search->scope, host.address, search->name, out))
            *out = value_not_known(&(struct value){0});
        return true;
    }
    die_each_child (&child, procedure) {
        if (child.tag == DW_TAG_subprogram && is_named(&child, search->name))
            return find_declared(search, &child, out);
        if (child.tag == DW_TAG_namelist && is_named(&child, search->name)) {
            *out = read_namelist(search, &child);
            return true;
        }
    }
    return false;
}

bool lookup_in_fortran(const struct name_scope *scope, const char *name, struct value *out)
{
    if (lookup_local(scope, name, out))
        return true;
    struct die die;
    struct search search = {scope, find_procedure(scope, &die), name, MAX_MODULES_SEARCHED};
    if (!search.builder || strchr(name, ':'))
        return false;
    for (struct die host;; die = host) {
        if ((die.tag == DW_TAG_module
                 ? find_qualified(&search, die_string(&die, AT_NAME) ?: "", name, out)
                 : find_in_procedure(&search, &die, out)) ||
            find_used(&search, &die, out))
            return true;
        if (!find_parent(&search.builder->parents, &die, &host))
            return false;
    }
}

const struct type *lookup_module(const struct name_scope *scope, const char *name)
{
    struct name_query query = query_from(scope, name, 1 << NAME_NAMESPACE);
    const bool is_found = global_find(&query, REACH_EVERYWHERE).module;
    array_deinit(&query.keys);
    return is_found ? type_make(query.program, (struct type){TYPE_VOID, .name = name}) : NULL;
}

static void list_common_block(const struct die *block, struct arena *arena, common_name_array *out)
{
    struct die child;
    const char *name = arena_string(arena, die_string(block, AT_NAME) ?: "");
    die_each_child (&child, block)
        if (die_string(&child, AT_NAME))
            array_push(
                out, (struct common_name){name, arena_string(arena, die_string(&child, AT_NAME))});
}

void lookup_common_blocks(const struct name_scope *scope, struct arena *arena,
                          common_name_array *out)
{
    struct die procedure, child;
    if (find_procedure(scope, &procedure))
        die_each_child (&child, &procedure)
            if (child.tag == DW_TAG_common_block)
                list_common_block(&child, arena, out);
}
