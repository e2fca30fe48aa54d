/* Stray writes to a real heap and its arenas. Each takes a place, an offset, a form and a value. */
#include "cmd/engine/heap/address.h"
#include "cmd/engine/heap/census_blocks.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_WRITES = 16, WORD = 8, ARENA_SIZE = 2304, PAGE = 4096 };

static struct program *program;
static const struct target_operations *own_operations;
static range_array places;
static struct stray_write {
    uint64_t address, value;
} writes[MOST_WRITES];
static size_t write_count;

static enum read_status read_harmed(struct target *target, uint64_t address, void *into,
                                    size_t size)
{
    const enum read_status status = own_operations->read(target, address, into, size);
    for (size_t i = 0; status == READ_OK && size >= WORD && i < write_count; i++)
        if (writes[i].address - address <= size - WORD)
            memcpy((uint8_t *)into + (writes[i].address - address), &writes[i].value, WORD);
    return status;
}

static void open_once(void)
{
    static struct target_operations operations;
    const struct program_request request = {.core = "heap/core", .executable = "heap/prog"};
    program = program_open(fuzz_start_session(NULL), &request, NULL);
    if (!program)
        abort();
    AUTO_HEAP heap = heap_of(program, HEAP_THOROUGH);
    if (!heap_find_arenas(&heap))
        abort();
    heap_find_mapped(&heap);
    array_each (segment, &heap.segments)
        array_push(&places,
                   (struct range){segment->range.start & -(uint64_t)PAGE, segment->top + PAGE});
    array_each (arena, &heap.arenas)
        array_push(&places, (struct range){arena->address, arena->address + ARENA_SIZE});
    array_each (chunk, &heap.mapped)
        array_push(&places, (struct range){chunk->range.start, chunk->block});
    own_operations = program->target->operations;
    operations = *own_operations;
    operations.read = read_harmed;
    operations.read_shared = NULL;
    program->target->operations = &operations;
}

static uint64_t take_address(struct cursor *in)
{
    const struct range place = places.items[cursor_u8(in) % places.count];
    return place.start + (uint64_t)cursor_u16(in) * WORD % (place.end - place.start);
}

static uint64_t take_value(struct cursor *in, uint64_t address)
{
    switch (cursor_u8(in) % 4) {
    case 0:
        return cursor_u16(in);
    case 1:
        return take_address(in);
    case 2:
        return take_address(in) ^ address >> 12;
    default:
        return cursor_u64(in);
    }
}

static void check_census(struct heap *heap, uint64_t asked)
{
    AUTO_BLOCK_TABLE table;
    struct range block;
    if (block_table_build(&table, heap, NULL) &&
        block_table_find(&table, asked, &block) == IN_LIVE_BLOCK && !range_holds(block, asked))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!program)
        open_once();
    struct cursor in = cursor_over((struct span){data, size});
    const enum heap_effort effort = cursor_u8(&in) % 2 ? HEAP_QUICK : HEAP_THOROUGH;
    const uint64_t asked = take_address(&in);
    for (write_count = 0; write_count < MOST_WRITES && cursor_left(&in); write_count++) {
        const uint64_t address = take_address(&in);
        writes[write_count] = (struct stray_write){address, take_value(&in, address)};
    }
    CLEANUP(arena_deinit) struct arena arena = {0};
    AUTO_HEAP heap = heap_of(program, effort);
    struct address_facts facts;
    struct heap_damage damage;
    heap_describe(&heap, asked, &arena, &facts);
    if (facts.block.state == BLOCK_IN_USE && facts.offset >= (int64_t)facts.block.size)
        abort();
    heap_find_damage(&heap, &arena, &damage);
    heap_find_cached(&heap);
    heap_find_mapped(&heap);
    const struct heap_segment *segment = heap_segment_at(&heap, asked);
    if (segment && heap_resume_after(&heap, segment, segment->range.start) > segment->range.end)
        abort();
    if (effort == HEAP_THOROUGH)
        check_census(&heap, asked);
    return 0;
}
