#include "cmd/engine/heap/references_roots.h"

#include <inttypes.h>

#include "cmd/engine/value/globals.h"
#include "cmd/engine/value/locals.h"
#include "core/elf/demangle.h"
#include "core/process/bulk.h"

enum { MOST_ROOTS = 1 << 20, MOST_FRAMES = 512, LARGEST_LOCAL = 64 << 10 };

struct root_search {
    const struct block_table *table;
    struct range also;
    struct arena *arena;
    struct roots roots;
};

static bool is_root(const struct root_search *search, uint64_t value)
{
    struct range block;
    return value && search->roots.list.count < MOST_ROOTS &&
           (range_holds(search->also, value) ||
            block_table_find(search->table, value, &block) == IN_LIVE_BLOCK);
}

/* Without a version, an ABI tag, or a compiler's suffix such as ".0" or ".lto_priv". */
static const char *name_in_source(const char *symbol, struct arena *arena)
{
    AUTO_BUFFER name = {0};
    AUTO_FREE char *bare = string_format("%.*s", (int)strcspn(symbol, "@."), symbol);
    append_symbol_name(*bare && !strchr(symbol, '$') ? bare : symbol, &name);
    const char *text = buffer_text(&name), *tag = strrchr(text, '[');
    const bool has_tag = tag && strncmp(tag, "[abi:", 5) == 0 && !strstr(tag, "::");
    return arena_text(
        arena, span_slice(buffer_span(&name), 0, has_tag ? (size_t)(tag - text) : name.size));
}

/* Adds the variable at an address, and returns where it ends. */
static uint64_t add_global(struct root_search *search, struct module *module, uint64_t address)
{
    struct root_variable variable = {
        {REFERRER_GLOBAL, .module = module->path}, NULL, module, address};
    uint64_t size = 1;
    struct symbol symbol;
    if (program_index(search->roots.program, module) &&
        symbols_at(binary_symbols(module->binary), address - module->bias, &symbol) &&
        address - module->bias - symbol.address < symbol.size) {
        variable.referrer.expression = name_in_source(symbol.name, search->arena);
        variable.address = symbol.address + module->bias;
        size = symbol.size;
    }
    array_push(&search->roots.variables, variable);
    return saturating_add(variable.address, size);
}

static void add_data(struct root_search *search, struct module *module, struct range range)
{
    struct program *program = search->roots.program;
    struct bulk_reader reader = BULK_READER_OF(program->target);
    const uint8_t word = program->process.arch->word_size;
    AUTO_FREE uint8_t *buffer = reallocate(NULL, HEAP_PIECE_SIZE, 1);
    uint64_t variable_end = 0;
    for (uint64_t at = range.start; at < range.end && !program_is_cancelled(program);) {
        const struct span bytes = {
            buffer, bulk_read(&reader, at, buffer, MIN(range.end - at, HEAP_PIECE_SIZE))};
        if (bytes.size < word)
            return;
        for (size_t i = 0; i < bytes.size / word; i++, at += word) {
            const uint64_t value = span_element(bytes, i, word);
            if (!is_root(search, value) || is_in_arena(search->table->heap, at))
                continue;
            if (at >= variable_end)
                variable_end = add_global(search, module, at);
            array_push(&search->roots.list,
                       (struct root){value, search->roots.variables.count - 1,
                                     at - array_last(&search->roots.variables)->address});
        }
    }
}

/* A core may lack the part of a segment that was never written, so each region is tried. */
static void add_globals(struct root_search *search, struct module *module)
{
    const struct target *target = search->roots.program->target;
    const uint8_t word = target->arch->word_size;
    if (!module->segments.count)
        module_binary(&search->roots.program->process, module);
    range_array data = {0};
    array_each (segment, &module->segments) {
        const uint64_t start = segment->address + module->bias;
        if (segment->type == PT_LOAD && segment->flags & PF_W)
            array_push(&data, (struct range){start / word * word,
                                             saturating_add(start, segment->memory_size)});
    }
    ranges_normalize(&data);
    array_each (range, &data)
        for (size_t i = MAX(array_count_up_to(&target->regions, range->start), 1) - 1;
             i < target->regions.count && target->regions.items[i].address < range->end; i++) {
            const struct region *region = &target->regions.items[i];
            add_data(search, module,
                     (struct range){MAX(range->start, region->address),
                                    MIN(range->end, region->address + region->held_size)});
        }
    array_deinit(&data);
}

/* A number or a buffer on a stack often holds only what earlier calls left there. */
static bool may_be_pointer(const struct type *type, uint64_t offset)
{
    AUTO_BUFFER path = {0};
    const enum type_kind kind = append_member_path(type, offset, true, &path)->kind;
    return kind == TYPE_POINTER || kind == TYPE_REFERENCE || type_kind_is_aggregate(kind);
}

static void add_local(struct root_search *search, struct frame_context *context,
                      struct referrer referrer, struct value value)
{
    const uint8_t word = context->program->process.arch->word_size;
    if (value.error ||
        (value.in_memory && process_module_at(&context->program->process, value.address)))
        return;
    AUTO_BUFFER copy = {0};
    if (value.in_memory)
        target_read_prefix(context->program->target, value.address,
                           MIN(type_size(value.type), LARGEST_LOCAL), &copy);
    const struct span bytes = value.in_memory ? buffer_span(&copy) : value.bytes;
    const size_t count_before = search->roots.list.count;
    for (size_t i = 0; i < bytes.size / word; i++) {
        const bool is_known =
            !value.known || span_element((struct span){value.known, bytes.size}, i, word) ==
                                UINT64_MAX >> (64 - 8 * word);
        const struct root root = {span_element(bytes, i, word), search->roots.variables.count,
                                  i * word};
        if (is_known && is_root(search, root.value) && may_be_pointer(value.type, root.offset))
            array_push(&search->roots.list, root);
    }
    if (search->roots.list.count > count_before)
        array_push(&search->roots.variables,
                   (struct root_variable){referrer, value.type,
                                          .address = value.in_memory ? value.address : 0});
}

/* Its variables own none of the program's blocks, and its DWARF is slow to read. */
static bool is_in_c_library(const struct root_search *search, const struct frame *frame)
{
    return frame->info->module == search->table->heap->library &&
           frame->info->module != search->roots.program->process.executable;
}

static void add_locals(struct root_search *search, size_t thread)
{
    struct call_stack *stack = program_stack(search->roots.program, thread);
    local_array locals = {0};
    struct frame frame;
    /* Outer frames come first, as they own what inner ones borrow. */
    for (size_t level = stack_depth(stack, MOST_FRAMES);
         level-- && stack_frame(stack, level, &frame);) {
        if (!frame.location->has_debug_information || frame.machine->found_by == FOUND_BY_SCAN ||
            is_in_c_library(search, &frame))
            continue;
        CLEANUP(arena_deinit) struct arena arena = {0};
        struct frame_context context = context_of(&frame, &arena);
        frame_locals(&frame, &locals);
        array_each (local, &locals)
            if (local->name)
                add_local(search, &context,
                          (struct referrer){REFERRER_LOCAL, .expression = local->name,
                                            .thread = thread, .level = level,
                                            .function = frame.location->function},
                          value_located(&context, local->location, local->type));
    }
    array_deinit(&locals);
}

struct roots roots_find(const struct block_table *table, struct range also, struct arena *arena)
{
    struct program *program = table->heap->program;
    struct root_search search = {table, also, arena, {.program = program}};
    if (program->process.executable)
        add_globals(&search, program->process.executable);
    /* To look for each class that is only declared would read all of the program's DWARF. */
    const bool left_declarations = program->leaves_declarations;
    program->leaves_declarations = true;
    for (size_t i = 0; i < program->target->threads.count && !program_is_cancelled(program); i++)
        add_locals(&search, i);
    program->leaves_declarations = left_declarations;
    /* The dynamic linker's tables have spare room, in which stale words lead anywhere. */
    const struct module *linker =
        process_module_at(&program->process, target_auxiliary(program->target, AT_BASE));
    array_each (module, &program->process.modules)
        if (*module != program->process.executable && *module != linker)
            add_globals(&search, *module);
    return search.roots;
}

void roots_deinit(struct roots *roots)
{
    array_deinit(&roots->variables);
    array_deinit(&roots->list);
}

static uint64_t member_offset(const struct member *member)
{
    return (uint64_t)member->number / 8;
}

static const struct member *member_at(const struct type *type, uint64_t offset)
{
    array_each (member, type_members(type))
        if ((member->kind == MEMBER_FIELD || member->kind == MEMBER_BASE) && !member->bit_size &&
            type_size(member->type) > 1 && /* an empty base shares its place */
            offset - member_offset(member) < type_size(member->type))
            return member;
    return NULL;
}

const struct type *append_member_path(const struct type *type, uint64_t offset, bool hides_indexes,
                                      struct buffer *out)
{
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        type = type_resolve(type);
        const uint64_t stride = type->kind == TYPE_ARRAY ? type_size(type->target) : 0;
        if (stride) {
            if (hides_indexes)
                buffer_string(out, "[]");
            else
                buffer_format(out, "[%" PRIu64 "]", offset / stride);
            offset %= stride;
            type = type->target;
            continue;
        }
        const struct member *member =
            type->kind == TYPE_STRUCTURE && !type_is_of_standard_library(type)
                ? member_at(type, offset)
                : NULL;
        if (!member)
            break;
        if (member->name && !member_is_base(member))
            buffer_format(out, ".%s", member->name);
        offset -= member_offset(member);
        type = member->type;
    }
    return type;
}

/* Another variable may have the name, so the address must agree. */
static const struct type *type_of_global(struct program *program,
                                         const struct root_variable *variable)
{
    const char *name = variable->referrer.expression;
    uint64_t key = name_key(name);
    const struct name_query query = {
        program, name, {&key, 1, 1}, 1 << NAME_VARIABLE, .module = variable->module};
    if (!binary_dwarf_file(variable->module->binary))
        return &unknown_type;
    const struct name_match match = global_find(&query, REACH_SYMBOLS);
    if (!match_is_defined(&match))
        return &unknown_type;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct frame_context context =
        context_in_module(&(struct frame_context){program, .arena = &arena}, NULL);
    const struct value value = match_value(&context, &match);
    return !value.error && value.in_memory && value.address == variable->address ? value.type
                                                                                 : &unknown_type;
}

struct referrer root_describe(const struct roots *roots, const struct root *root,
                              bool hides_indexes, struct arena *arena, const struct type **type)
{
    const struct root_variable *variable = &roots->variables.items[root->variable];
    struct referrer referrer = variable->referrer;
    referrer.address = variable->address ? variable->address + root->offset : 0;
    referrer.value = root->value;
    *type = &unknown_type;
    if (!referrer.expression)
        return referrer;
    AUTO_BUFFER text = {0};
    buffer_string(&text, referrer.expression);
    const bool left_declarations = roots->program->leaves_declarations;
    roots->program->leaves_declarations = true;
    *type = append_member_path(variable->type ?: type_of_global(roots->program, variable),
                               root->offset, hides_indexes, &text);
    roots->program->leaves_declarations = left_declarations;
    referrer.expression = arena_text(arena, buffer_span(&text));
    return referrer;
}
