#include "cmd/engine/why/explain_heap.h"

#include "cmd/engine/heap/address.h"

/* No block lies there, so the damage can be kept under this address. */
enum { DAMAGE_KEY = 1 };

static void write_block(const struct heap_block *block, struct buffer *out)
{
    buffer_byte(out, block->state);
    buffer_uleb(out, block->start);
    buffer_uleb(out, block->size);
    buffer_block(out, span_of_string(block->class_name ?: ""));
}

static struct heap_block read_block(struct cursor *in, struct arena *arena)
{
    const uint8_t state = cursor_u8(in);
    struct heap_block block = {.state = state <= BLOCK_DAMAGED ? state : BLOCK_UNKNOWN};
    block.start = cursor_uleb(in);
    block.size = cursor_uleb(in);
    const struct span name = cursor_block(in);
    block.class_name = name.size ? arena_text(arena, name) : NULL;
    return block;
}

static void keep(struct program *program, uint64_t key, enum address_kind kind,
                 const struct heap_damage *answer)
{
    if (!program->heap_answers)
        return;
    AUTO_BUFFER bytes = {0};
    buffer_byte(&bytes, kind);
    write_block(&answer->block, &bytes);
    write_block(&answer->before, &bytes);
    buffer_byte(&bytes, answer->kind);
    buffer_uleb(&bytes, answer->address);
    buffer_uleb(&bytes, answer->value);
    excerpt_write((struct excerpt){key, buffer_span(&bytes)}, program->heap_answers);
}

static bool recall(struct program *program, uint64_t key, enum address_kind *where,
                   struct heap_damage *out)
{
    const struct excerpt excerpt = excerpt_near(&program->target->excerpts[EXCERPT_HEAP], key);
    struct cursor in = cursor_over(excerpt.bytes);
    const uint8_t stored = cursor_u8(&in);
    *where = stored <= ADDRESS_MAPPED ? stored : ADDRESS_UNKNOWN;
    out->block = read_block(&in, &program->arena);
    out->before = read_block(&in, &program->arena);
    const uint8_t kind = cursor_u8(&in);
    out->kind = kind <= DAMAGE_FREED_TWICE ? kind : DAMAGE_SIZE;
    out->address = cursor_uleb(&in);
    out->value = cursor_uleb(&in);
    return excerpt.address == key && !in.failed;
}

/* Whether all that the probe read was of one moment. */
static bool end_probe(struct target *target, struct probe probe)
{
    const bool is_consistent = target->later_reads == probe.later_reads;
    target_end_probe(target, probe);
    return is_consistent;
}

static struct address_facts describe(struct heap *heap, uint64_t address)
{
    struct program *program = heap->program;
    struct address_facts facts;
    const struct probe probe = target_start_probe(program->target);
    heap_describe(heap, address, &program->arena, &facts);
    if (end_probe(program->target, probe))
        return facts;
    heap_deinit(heap); /* what it has learnt is as doubtful */
    *heap = heap_of(program, HEAP_QUICK);
    return (struct address_facts){ADDRESS_UNKNOWN, .address = address};
}

struct address_facts ask_about_address(struct heap *heap, uint64_t address)
{
    struct program *program = heap->program;
    struct address_facts facts = describe(heap, address);
    enum address_kind kind;
    struct heap_damage kept;
    if (address != DAMAGE_KEY && recall(program, address, &kind, &kept)) {
        if (facts.kind != kind)
            facts = (struct address_facts){kind, .address = address};
        facts.block = kept.block;
        facts.before = kept.before;
    } else if (program->target->is_slim && facts.kind == ADDRESS_UNMAPPED) {
        facts.kind = ADDRESS_UNKNOWN; /* it may only have been left out */
    }
    if (address != DAMAGE_KEY)
        keep(program, address, facts.kind,
             &(struct heap_damage){.block = facts.block, .before = facts.before});
    return facts;
}

bool ask_for_damage(struct heap *heap, struct heap_damage *out)
{
    struct program *program = heap->program;
    enum address_kind kind;
    if (!recall(program, DAMAGE_KEY, &kind, out)) {
        const struct probe probe = target_start_probe(program->target);
        const bool is_found = heap_find_damage(heap, &program->arena, out);
        if (!end_probe(program->target, probe) || !is_found)
            return false;
    }
    keep(program, DAMAGE_KEY, ADDRESS_HEAP, out);
    return true;
}
