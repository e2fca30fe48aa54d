/* What a function's blocks declare besides variables: types, enumerators, template parameters and
 * `using`. No record has these, so they are read from DWARF. */
#include "cmd/engine/lookup/call.h"
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/lookup/written_using.h"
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

/* 0 if it is unknown. */
static uint64_t first_line_of(const struct die *function)
{
    struct die storage;
    const struct die *holder = die_inherit(function, AT_DECL_LINE, &storage);
    return holder ? die_number(holder, AT_DECL_LINE) : 0;
}

/* gcc 12 gives each `using` the last line of its function. Takes the true one from the source, if
 * all that may be it lie on one side of the frame's line. */
static bool place_by_source(const struct name_scope *scope, const struct die *function,
                            struct directive *directive)
{
    const uint64_t first = first_line_of(function);
    uint32_t earliest = 0, latest = 0;
    array_each (using, usings_in_source(scope)) {
        if (using->line < first || using->line > directive->line || !directive->last_part ||
            !using_ends_in(using, directive->last_part))
            continue;
        earliest = earliest ?: using->line;
        latest = using->line;
    }
    if (!latest || is_reached(scope->frame, earliest) != is_reached(scope->frame, latest))
        return false;
    directive->line = latest;
    return true;
}

/* Leaves those of one block's directives, from `first` on, that may be in force, in the order of
 * the source. gcc lists the last first. */
static void keep_those_in_force(const struct name_scope *scope, const struct die *function,
                                bool is_from_gcc, directive_array *directives, size_t first)
{
    directive_array kept = {0};
    bool takes_unplaced = !scope->last_using;
    for (size_t i = first; i < directives->count; i++) {
        struct directive *directive = &directives->items[i];
        const bool is_placed = !is_from_gcc || is_reached(scope->frame, directive->line) ||
                               place_by_source(scope, function, directive);
        takes_unplaced |= directive->die_key == scope->last_using;
        if (is_placed ? is_reached(scope->frame, directive->line) : takes_unplaced)
            array_push(&kept, *directive);
    }
    directives->count = first;
    for (size_t i = 0; i < kept.count; i++)
        array_push(directives, kept.items[is_from_gcc ? kept.count - 1 - i : i]);
    array_deinit(&kept);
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
        keep_those_in_force(scope, blocks.items, builder->is_from_gcc, &out->directives, first);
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
        array_push(out, *directive);
    unit_names_deinit(&names);
}

static directive_array directives_of_frame(const struct name_scope *scope)
{
    directive_array directives = {0};
    if (!frame_hides_names(scope))
        return directives;
    struct name_query query = query_from(scope, "::", ALL_KINDS);
    list_local_directives(scope, &query, &directives);
    array_deinit(&query.keys);
    return directives;
}

void list_unplaced_usings(const struct name_scope *scope, u64_array *out)
{
    directive_array directives = directives_of_frame(scope);
    array_each (directive, &directives)
        if (!is_reached(scope->frame, directive->line))
            array_push(out, directive->die_key);
    array_deinit(&directives);
}

const char *find_unrecorded_using(const struct name_scope *scope, const char *name)
{
    const struct frame *frame = scope->frame;
    if (!frame || !language_is_cxx(frame->info->record.language) ||
        !strchr(frame->location->function ?: "", '<'))
        return NULL;
    const struct written_using *last = NULL;
    array_each (using, usings_in_source(scope))
        if (!using->is_directive && using->line <= frame->location->line &&
            using_ends_in(using, name))
            last = using;
    struct call call;
    if (!last || !read_call(frame, &call) || !call.builder->is_from_gcc)
        return NULL;
    die_array blocks = {0};
    list_blocks(call.builder, frame, &blocks);
    const uint64_t first = blocks.count ? first_line_of(blocks.items) : 0;
    array_deinit(&blocks);
    return first && last->line >= first ? last->name : NULL;
}

static bool is_in_force(const struct name_scope *scope, const struct die *using)
{
    directive_array directives = directives_of_frame(scope);
    bool is_listed = false;
    array_each (directive, &directives)
        is_listed |= directive->die_key == die_key(using);
    array_deinit(&directives);
    return is_listed;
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
static bool declares_other_value(const struct name_scope *scope, const struct die *block,
                                 const struct die *die, const char *name)
{
    struct die used;
    if (die->tag == DW_TAG_enumeration_type)
        return is_reached(scope->frame, die_number(die, AT_DECL_LINE)) &&
               block->tag == DW_TAG_lexical_block && !die_has(die, AT_ENUM_CLASS) &&
               has_enumerator(die, name);
    return die->tag == DW_TAG_imported_declaration && !die_has(die, AT_NAME) &&
           follow_alias(die, &used) && is_named(&used, name) && is_in_force(scope, die);
}

static enum declared how_block_declares(const struct name_scope *scope, struct die block,
                                        const char *name)
{
    struct die child;
    int hops = 0;
    do {
        die_each_child (&child, &block) {
            if ((child.tag == DW_TAG_variable || child.tag == DW_TAG_formal_parameter) &&
                is_named(&child, name))
                return AS_VARIABLE;
            if (declares_other_value(scope, &block, &child, name))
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
        declared = how_block_declares(scope, blocks.items[i], name);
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
