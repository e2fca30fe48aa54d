/* What points into a block: all writable memory is searched, and each hit is then named. */
#include <stdatomic.h>

#include "cmd/engine/heap/address.h"
#include "cmd/engine/heap/references_roots.h"
#include "core/base/parallel.h"
#include "core/process/bulk.h"

enum { MOST_LISTED = 200 };

struct hit {
    uint64_t address, value;
};

struct searched_piece {
    struct range range;
    ARRAY(struct hit) hits;
    uint64_t left_out, unread_bytes;
};

struct reference_search {
    struct program *program;
    const struct block_table *table;
    struct range wanted;
    struct bulk_reader reader;
    ARRAY(struct searched_piece) pieces;
    atomic_size_t next_piece;

    struct arena *arena;
    const struct roots *roots;
    struct map named; /* the addresses of pointers that are listed as variables */
    ARRAY(struct referrer) found;
    struct references *out;
};

static void note_hit(const struct reference_search *search, struct searched_piece *piece,
                     struct hit hit)
{
    struct range block;
    if (range_holds(search->wanted, hit.address) ||
        block_table_find(search->table, hit.address, &block) == IN_UNUSED_MEMORY ||
        is_in_arena(search->table->heap, hit.address))
        return;
    if (piece->hits.count < MOST_LISTED)
        array_push(&piece->hits, hit);
    else
        piece->left_out++;
}

static void search_pieces(void *context, size_t worker)
{
    (void)worker;
    struct reference_search *search = context;
    const uint8_t word = search->program->process.arch->word_size;
    const uint64_t start = search->wanted.start, size = search->wanted.end - start;
    AUTO_FREE uint8_t *buffer = reallocate(NULL, HEAP_PIECE_SIZE, 1);
    for (size_t number; (number = search->next_piece++) < search->pieces.count &&
                        !program_is_cancelled(search->program);) {
        struct searched_piece *piece = &search->pieces.items[number];
        const size_t wanted = piece->range.end - piece->range.start;
        const size_t got = bulk_read(&search->reader, piece->range.start, buffer, wanted);
        piece->unread_bytes = wanted - got;
        for (struct cursor in = cursor_over((struct span){buffer, got});
             cursor_left(&in) >= word;) {
            const uint64_t value = word == 8 ? cursor_uint(&in, 8) : cursor_uint(&in, 4);
            if (value - start < size)
                note_hit(search, piece,
                         (struct hit){piece->range.start + got - cursor_left(&in) - word, value});
        }
    }
}

static bool search_memory(struct reference_search *search, struct error *error)
{
    uint64_t total = 0;
    array_each (region, &search->program->target->regions) {
        const uint64_t size = region->flags & PF_W ? region->held_size : 0;
        total = saturating_add(total, size);
        if (total > MOST_BYTES_SEARCHED)
            return error_set(error, ERROR_LIMIT, "there is more than 1 TiB of writable memory");
        for (uint64_t at = 0; at < size; at += HEAP_PIECE_SIZE)
            array_push(&search->pieces,
                       (struct searched_piece){
                           .range = {region->address + at,
                                     region->address + MIN(size, at + HEAP_PIECE_SIZE)}});
    }
    parallel_for(MIN(processor_count(), search->pieces.count), search_pieces, search);
    return true;
}

/* Counts a referrer that there is no room for. */
static bool has_room(struct reference_search *search)
{
    search->out->left_out += search->found.count == MOST_LISTED;
    return search->found.count < MOST_LISTED;
}

static void list_variables(struct reference_search *search)
{
    array_each (root, &search->roots->list) {
        if (search->found.count == MOST_LISTED || !range_holds(search->wanted, root->value))
            continue;
        const struct type *type;
        const struct referrer referrer =
            root_describe(search->roots, root, false, search->arena, &type);
        map_put_number(&search->named, referrer.address, 1);
        array_push(&search->found, referrer);
    }
}

static void list_registers(struct reference_search *search)
{
    const struct target *target = search->program->target;
    const struct arch *arch = target->arch;
    for (size_t thread = 0; thread < target->threads.count; thread++)
        for (uint8_t slot = 0; slot < arch->slot_count; slot++) {
            const uint64_t value =
                span_element(target->threads.items[thread].registers, slot, arch->word_size);
            if (arch->slots[slot].number >= 0 && range_holds(search->wanted, value) &&
                has_room(search))
                array_push(&search->found,
                           (struct referrer){REFERRER_REGISTER, .value = value,
                                             .expression = arena_format(search->arena, "$%s",
                                                                        arch->slots[slot].name),
                                             .thread = thread, .level = NO_FRAME_LEVEL});
        }
}

/* Without its first dot; NULL if no member is there. */
static const char *member_of(const struct type *type, uint64_t offset, struct arena *arena)
{
    AUTO_BUFFER path = {0};
    if (offset < type_size(type))
        append_member_path(type, offset, false, &path);
    return buffer_text(&path)[0] == '.' ? arena_string(arena, buffer_text(&path) + 1) : NULL;
}

/* A variable that points at the start of a block tells its type. */
static const char *expression_through_variable(const struct reference_search *search,
                                               uint64_t block, uint64_t offset)
{
    enum { MOST_TRIED = 8 };
    size_t tried = 0;
    array_each (root, &search->roots->list) {
        if (root->value != block || tried++ >= MOST_TRIED)
            continue;
        const struct type *type;
        const struct referrer variable =
            root_describe(search->roots, root, false, search->arena, &type);
        if (type->kind != TYPE_POINTER && type->kind != TYPE_REFERENCE)
            continue;
        const char *member = member_of(type->target, offset, search->arena);
        if (member)
            return arena_format(search->arena, "%s%s%s", variable.expression,
                                type->kind == TYPE_POINTER ? "->" : ".", member);
    }
    return NULL;
}

static struct referrer describe_holder(const struct reference_search *search, struct hit hit,
                                       struct range block)
{
    struct program *program = search->program;
    struct referrer referrer = {
        REFERRER_BLOCK, hit.address, hit.value,
        .block = {BLOCK_IN_USE, block.start, .size = block.end - block.start}};
    const uint64_t offset = hit.address - block.start;
    uint64_t table;
    if (process_read_word(&program->process, block.start, &table))
        referrer.block.class_name = class_of_virtual_table(program, table, search->arena);
    struct module *module =
        referrer.block.class_name ? process_module_at(&program->process, table - 1) : NULL;
    struct index *index = program_detailed_index(program, module);
    const struct type *type = module && index && binary_dwarf_file(module->binary)
                                  ? type_find_class(program, type_source_of(program, module, index),
                                                    referrer.block.class_name)
                                  : NULL;
    referrer.member = type ? member_of(type, offset, search->arena) : NULL;
    referrer.expression = expression_through_variable(search, block.start, offset);
    return referrer;
}

static void list_hit(struct reference_search *search, struct hit hit)
{
    struct range block;
    if (map_get(&search->named, hit.address).number || !has_room(search))
        return;
    if (block_table_find(search->table, hit.address, &block) == IN_LIVE_BLOCK) {
        const struct referrer holder = describe_holder(search, hit, block);
        array_push(&search->found, holder);
        return;
    }
    struct address_facts facts;
    heap_describe(search->table->heap, hit.address, search->arena, &facts);
    if (facts.kind == ADDRESS_STACK && facts.is_below_stack_pointer)
        return;
    const enum referrer_kind kind = facts.kind == ADDRESS_STACK          ? REFERRER_STACK
                                    : facts.kind == ADDRESS_THREAD_LOCAL ? REFERRER_THREAD_LOCAL
                                    : facts.kind == ADDRESS_GLOBAL       ? REFERRER_GLOBAL
                                                                         : REFERRER_OTHER;
    array_push(&search->found,
               (struct referrer){kind, hit.address, hit.value, facts.symbol, facts.path,
                                 facts.thread,
                                 kind == REFERRER_STACK ? facts.level : NO_FRAME_LEVEL,
                                 .function = facts.function});
}

static void list_referrers(struct reference_search *search)
{
    list_variables(search);
    array_each (piece, &search->pieces) {
        array_each (hit, &piece->hits)
            list_hit(search, *hit);
        search->out->left_out += piece->left_out;
        search->out->unread_bytes += piece->unread_bytes;
    }
    list_registers(search);
    search->out->referrers.count = search->found.count;
    if (search->found.count)
        search->out->referrers.items = arena_copy(
            search->arena, search->found.items, search->found.count * sizeof *search->found.items);
}

static bool find_references(struct program *program, uint64_t address, struct arena *arena,
                            struct references *out, struct error *error)
{
    AUTO_HEAP heap = heap_of(program, HEAP_THOROUGH);
    AUTO_BLOCK_TABLE table;
    if (!block_table_build(&table, &heap, error))
        return false;
    struct address_facts facts;
    heap_describe(&heap, address, arena, &facts);
    *out = (struct references){0};
    struct reference_search search = {
        program,        &table,    {address, address + 1}, BULK_READER_OF(program->target),
        .arena = arena, .out = out};
    if (facts.kind == ADDRESS_HEAP && facts.block.size && facts.block.state != BLOCK_TOP) {
        out->block = facts.block;
        search.wanted = (struct range){facts.block.start, facts.block.start + facts.block.size};
    }
    const bool is_searched = search_memory(&search, error);
    if (is_searched) {
        AUTO_ROOTS roots = roots_find(&table, search.wanted, arena);
        search.roots = &roots;
        list_referrers(&search);
    }
    array_each (piece, &search.pieces)
        array_deinit(&piece->hits);
    array_deinit(&search.pieces);
    array_deinit(&search.found);
    map_deinit(&search.named);
    return is_searched;
}

bool program_find_references(struct program *program, uint64_t address, struct arena *arena,
                             struct references *out, struct error *error)
{
    if (!program_can_give(program, GIVES_VALUES, error))
        return false;
    if (!address)
        return error_set(error, ERROR_EXPRESSION, "The address is null.");
    bool is_found = false;
    until_sound (program)
        is_found = find_references(program, address, arena, out, error);
    return program_is_cancelled(program) ? error_cancelled(error) : is_found;
}
