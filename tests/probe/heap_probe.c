/* Prints what the heap reader says, in the words of tests/programs/known_blocks.c.
 *
 * heap_probe quick|thorough CORE|PID PROGRAM, with a question to a line on standard input: an
 * address, "damage", or "totals". The rest of a line is ignored. */
#include <inttypes.h>
#include <stdio.h>

#include "cmd/engine/heap/address.h"
#include "cmd/engine/program/soundness.h"

static const char *const states[] = {
    [BLOCK_UNKNOWN] = "unknown", [BLOCK_IN_USE] = "live", [BLOCK_UNPROVED] = "unproved",
    [BLOCK_CACHED] = "free",     [BLOCK_FREE] = "free",   [BLOCK_TOP] = "free",
    [BLOCK_DAMAGED] = "damaged"};

static const char *words_for(const struct address_facts *facts, struct arena *arena)
{
    const struct heap_block *block = &facts->block;
    switch (facts->kind) {
    case ADDRESS_HEAP:
        if (block->state != BLOCK_IN_USE)
            return states[block->state];
        return arena_format(arena, "live %" PRId64 " of %" PRIu64 "%s%s", facts->offset,
                            block->size, block->class_name ? " " : "", block->class_name ?: "");
    case ADDRESS_STACK:
        return arena_format(arena, "stack %s",
                            facts->is_below_stack_pointer ? "below" : facts->function ?: "outside");
    case ADDRESS_CODE:
    case ADDRESS_GLOBAL:
        return arena_format(arena, "%s %s+%" PRId64,
                            facts->kind == ADDRESS_CODE ? "code" : "global", facts->symbol ?: "",
                            facts->offset);
    case ADDRESS_TEXT:
        return arena_format(arena, "text %s", facts->text);
    case ADDRESS_POISON:
        return arena_format(arena, "poison %" PRId64, facts->offset);
    case ADDRESS_MAPPED:
        return arena_format(arena, "mapped %s", facts->allocator ?: "memory");
    case ADDRESS_THREAD_LOCAL:
        return "thread-local";
    case ADDRESS_UNMAPPED:
        return "unmapped";
    default:
        return "unknown";
    }
}

static const char *answer(struct heap *heap, const char *question, struct arena *arena)
{
    static const char *const kinds[] = {"size", "previous-size", "link", "twice"};
    if (strncmp(question, "totals", strlen("totals")) == 0) {
        heap_find_cached(heap);
        heap_find_mapped(heap);
        return arena_format(arena, "totals %zu mapped, %zu broken, %" PRIu64 " unlocated",
                            heap->mapped.count, heap->broken_lists, heap->unlocated_bytes);
    }
    if (strncmp(question, "damage", strlen("damage")) == 0) {
        struct heap_damage damage;
        if (!heap_find_damage(heap, arena, &damage))
            return "damage none";
        return arena_format(arena, "damage %s of %" PRIx64 " after %" PRIx64, kinds[damage.kind],
                            damage.block.start, damage.before.start);
    }
    struct address_facts facts;
    heap_describe(heap, strtoull(question, NULL, 16), arena, &facts);
    return arena_format(arena, "%" PRIx64 " %s", facts.address, words_for(&facts, arena));
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    struct session *session = session_create(&(struct session_options){
        .paths = {
            .no_system_debug_dir = true, .no_debuginfod = true, .sysroot = getenv("SYSROOT")}});
    const uint32_t pid = (uint32_t)strtoul(words[2], NULL, 10);
    const struct program_request request = {pid ? NULL : words[2], pid, words[3], .holds = pid};
    struct program *program = program_open(session, &request, NULL);
    const enum heap_effort effort = strcmp(words[1], "quick") == 0 ? HEAP_QUICK : HEAP_THOROUGH;
    char line[256];
    while (program && fgets(line, sizeof line, stdin)) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        const char *text = "";
        target_defer_misses(program->target);
        until_sound (program) {
            AUTO_HEAP heap = heap_of(program, effort);
            text = answer(&heap, line, &arena);
        }
        puts(text);
    }
    const int status = !program;
    program_close(program);
    session_release(session);
    return status;
}
