/* What a function's blocks declare besides variables: types, enumerators, template parameters and
 * `using`. No record has these, so they are read from DWARF. */
#include "cmd/engine/lookup/call.h"
#include "cmd/engine/lookup/scopes.h"
#include "dwarf/info/unit_ranges.h"
#include "index/records/builder.h"

typedef ARRAY(struct die) die_array;

/* The frame's function, inlined or not, and then its blocks around the pc. */
static void list_blocks(struct builder *builder, const struct frame *frame, die_array *out)
{
    const uint64_t address = frame->info->address;
    size_t calls_left =
        frame->info->level_count - 1 - (size_t)(frame->function - frame->info->levels);
    struct die die;
    if (!read_function_at(builder, address, &die))
        return;
    array_push(out, die);
    while (out->count < MAX_NESTING && die_inner_scope(array_last(out), address, &die)) {
        if (die.tag == DW_TAG_inlined_subroutine) {
            if (!calls_left)
                break;
            calls_left--;
            out->count = 0;
        }
        array_push(out, die);
    }
}

/* A copy of a function leaves some to its abstract origin, and a method to its declaration. */
static void read_block(struct die block, bool enters_blocks, struct unit_names *out)
{
    int hops = 0;
    do
        unit_names_read_local(&block, enters_blocks, out);
    while (++hops < MAX_ORIGIN_HOPS && die_follow_origin(&block, &block));
}

/* A declaration in a block counts only from its own line on. */
static bool is_reached(const struct frame *frame, uint64_t line)
{
    return !frame->location->line || line <= frame->location->line;
}

/* gcc 12 gives each `using` the last line of its function, and lists a block's last first. */
static void mend_gcc_directives(directive_array *directives, size_t first)
{
    for (size_t low = first, high = directives->count; low < high; low++) {
        const struct directive early = directives->items[--high], late = directives->items[low];
        directives->items[low] = (struct directive){early.scope, early.used, 0};
        directives->items[high] = (struct directive){late.scope, late.used, 0};
    }
}

/* Innermost first. NULL if the frame has no DWARF. */
static struct builder *read_local_names(const struct name_scope *scope,
                                        const struct name_query *query, enum block_choice choice,
                                        struct unit_names *out)
{
    struct index *index =
        query->has_unit ? program_detailed_index(query->program, query->module) : NULL;
    struct unit *unit =
        index && index_dwarf(index) ? unit_at(&index->dwarf->main.info, query->unit_offset) : NULL;
    if (!unit || !scope->frame || !scope->frame->function)
        return NULL;
    struct builder *builder = index_builder(index, unit);
    die_array blocks = {0};
    list_blocks(builder, scope->frame, &blocks);
    for (size_t i = blocks.count; i--;) {
        const size_t first = out->directives.count;
        read_block(blocks.items[i], !i && choice == ALL_BLOCKS, out);
        if (builder->is_from_gcc)
            mend_gcc_directives(&out->directives, first);
    }
    array_deinit(&blocks);
    return builder;
}

bool frame_hides_names(const struct name_scope *scope)
{
    const struct frame *frame = scope->frame;
    return frame && frame->location->has_debug_information &&
           (pc_info_in_detail(scope->context->program, frame->info)->record.flags &
            RECORD_HIDES_NAMES);
}

void list_local_directives(const struct name_scope *scope, const struct name_query *query,
                           directive_array *out)
{
    struct unit_names names = {0};
    if (frame_hides_names(scope))
        read_local_names(scope, query, OPEN_BLOCKS, &names);
    array_each (directive, &names.directives)
        if (is_reached(scope->frame, directive->line))
            array_push(out, *directive);
    unit_names_deinit(&names);
}

enum declared { NOT_DECLARED, AS_VARIABLE, AS_OTHER };

static bool has_enumerator(const struct die *enumeration, const char *name)
{
    struct die child;
    die_each_child (&child, enumeration)
        if (is_named(&child, name))
            return true;
    return false;
}

/* C++ compilers put the enumerations of all blocks in the function, where they prove nothing. */
static bool declares_other_value(const struct call *call, const struct die *block,
                                 const struct die *die, const char *name)
{
    struct die used;
    const bool is_earlier = is_reached(&call->frame, die_number(die, AT_DECL_LINE));
    if (die->tag == DW_TAG_enumeration_type)
        return is_earlier && block->tag == DW_TAG_lexical_block && !die_has(die, AT_ENUM_CLASS) &&
               has_enumerator(die, name);
    return die->tag == DW_TAG_imported_declaration && (is_earlier || call->builder->is_from_gcc) &&
           !die_has(die, AT_NAME) && follow_alias(die, &used) && is_named(&used, name);
}

static enum declared how_block_declares(const struct call *call, struct die block, const char *name)
{
    struct die child;
    int hops = 0;
    do {
        die_each_child (&child, &block) {
            if ((child.tag == DW_TAG_variable || child.tag == DW_TAG_formal_parameter) &&
                is_named(&child, name))
                return AS_VARIABLE;
            if (declares_other_value(call, &block, &child, name))
                return AS_OTHER;
        }
    } while (++hops < MAX_ORIGIN_HOPS && die_follow_origin(&block, &block));
    return NOT_DECLARED;
}

bool block_hides_variable(const struct name_scope *scope, const char *name)
{
    struct call call;
    if (!frame_hides_names(scope) || !read_call(scope->frame, &call))
        return false;
    die_array blocks = {0};
    enum declared declared = NOT_DECLARED;
    list_blocks(call.builder, scope->frame, &blocks);
    for (size_t i = blocks.count; i-- && declared == NOT_DECLARED;)
        declared = how_block_declares(&call, blocks.items[i], name);
    array_deinit(&blocks);
    return declared == AS_OTHER;
}

/* Frees the names. `match` says where they are from. */
static bool take_local_name(const struct name_scope *scope, const struct name_query *query,
                            struct builder *builder, struct unit_names *names,
                            struct name_match match, struct meaning *out)
{
    const uint64_t key = name_key_in(LOCAL_SCOPE, name_part_hash(name_last_part(query->name)));
    array_each (name, &names->names)
        if (!match.entry.entity && name->key == key && (query->kinds >> name->kind & 1) &&
            (query->takes_tags || !(name->flags & NAME_IS_TAG)))
            match.entry = (struct name_entry){key, builder->unit->offset, entity_add(builder, name),
                                              name->kind, name->flags};
    unit_names_deinit(names);
    if (!match.entry.entity)
        return false;
    match.index = program_detailed_index(query->program, match.module);
    return take_match(scope, &match, out);
}

bool find_local_declaration(const struct name_scope *scope, const struct name_query *query,
                            enum block_choice choice, struct meaning *out)
{
    struct unit_names names = {0};
    struct builder *builder = read_local_names(scope, query, choice, &names);
    return builder && take_local_name(scope, query, builder, &names,
                                      (struct name_match){.module = query->module}, out);
}

bool find_declared_in_function(const struct name_scope *scope, const struct name_query *query,
                               uint64_t address, struct meaning *out)
{
    struct module *module = process_module_at(&query->program->process, address);
    struct index *index = program_detailed_index(query->program, module);
    struct unit *unit =
        index && index_dwarf(index)
            ? dwarf_unit_at(index->dwarf, address - module->bias, SEARCH_HINTED_UNITS)
            : NULL;
    struct builder *builder = unit ? index_builder(index, unit) : NULL;
    struct unit_names names = {0};
    struct die function;
    if (!builder || !read_function_at(builder, address - module->bias, &function))
        return false;
    read_block(function, true, &names);
    return take_local_name(scope, query, builder, &names, (struct name_match){.module = module},
                           out);
}
