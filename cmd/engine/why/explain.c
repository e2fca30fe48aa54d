#include "cmd/engine/why/explain.h"

#include "cmd/engine/heap/address.h"
#include "cmd/engine/why/bad_value.h"
#include "cmd/engine/why/explain_heap.h"
#include "core/base/text.h"

enum { QUOTED_BYTES = 32, SHORTEST_TEXT = 4, LONGEST_RUN = 16 << 10 };

struct explainer {
    const struct crash_facts *facts;
    const struct summary *summary;
    bool shows_text;
    struct arena *arena;
    struct heap heap;
    why_array lines;
    bool has_met_unknown_memory;
};

static bool is_text(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\r' || byte == '\n';
}

static bool is_text_at(struct process *process, uint64_t address)
{
    uint8_t byte;
    return process_read(process, address, &byte, 1) == READ_OK && is_text(byte);
}

/* The first byte of the text that ends at `end`, looking no further back than `floor`. */
static uint64_t start_of_text(struct process *process, uint64_t end, uint64_t floor)
{
    uint64_t start = end;
    while (start > floor && end - start < LONGEST_RUN && is_text_at(process, start - 1))
        start--;
    return start;
}

/* The bytes are all text. */
static const char *escaped(struct span text, struct arena *arena)
{
    AUTO_BUFFER out = {0};
    for (size_t i = 0; i < text.size; i++) {
        static const char special[] = "\t\r\n\"\\", letters[] = "trn\"\\";
        const char *found = strchr(special, text.data[i]);
        if (found)
            buffer_byte(&out, '\\');
        buffer_byte(&out, found ? (uint8_t)letters[found - special] : text.data[i]);
    }
    return arena_printable(arena, buffer_span(&out));
}

/* NULL if there is too little text there, or it may not be shown. */
static const char *text_at(const struct explainer *explainer, uint64_t address, size_t most)
{
    uint8_t bytes[QUOTED_BYTES + 1];
    size_t size = 0;
    while (explainer->shows_text && size < MIN(most, sizeof bytes) &&
           process_read(explainer->facts->process, address + size, &bytes[size], 1) == READ_OK &&
           is_text(bytes[size]))
        size++;
    if (size < SHORTEST_TEXT)
        return NULL;
    const char *text = escaped((struct span){bytes, MIN(size, QUOTED_BYTES)}, explainer->arena);
    return size > QUOTED_BYTES ? arena_format(explainer->arena, "%s...", text) : text;
}

static struct why_block block_of(const struct heap_block *block, struct arena *arena)
{
    if (block->state == BLOCK_UNKNOWN || block->state == BLOCK_TOP || block->state == BLOCK_DAMAGED)
        return (struct why_block){0};
    return (struct why_block){block->start, block->size, block_is_freed(block),
                              block->state == BLOCK_FREE,
                              arena_printable_string(arena, block->class_name)};
}

static struct address_facts ask(struct explainer *explainer, uint64_t address)
{
    const struct address_facts facts = ask_about_address(&explainer->heap, address);
    explainer->has_met_unknown_memory |= facts.kind == ADDRESS_MAPPED;
    return facts;
}

static void set_region(const struct address_facts *target, struct arena *arena,
                       struct why_line *line)
{
    static const enum why_region regions[] = {[ADDRESS_UNMAPPED] = WHY_IN_UNMAPPED,
                                              [ADDRESS_TEXT] = WHY_IN_UNMAPPED,
                                              [ADDRESS_POISON] = WHY_IN_UNMAPPED,
                                              [ADDRESS_STACK] = WHY_IN_STACK,
                                              [ADDRESS_THREAD_LOCAL] = WHY_IN_THREAD_LOCAL,
                                              [ADDRESS_CODE] = WHY_IN_CODE,
                                              [ADDRESS_GLOBAL] = WHY_IN_GLOBAL,
                                              [ADDRESS_HEAP] = WHY_IN_HEAP,
                                              [ADDRESS_MAPPED] = WHY_IN_MAPPED};
    line->region = regions[target->kind];
    line->name = arena_printable_string(arena, target->poison ?: target->symbol ?: target->path);
    line->block = block_of(&target->block, arena);
}

/* Says what the line's value is, as an address. */
static void classify(struct explainer *explainer, struct why_line *line)
{
    line->has_value = true;
    if (!line->value) {
        line->kind = WHY_NULL;
        return;
    }
    const struct address_facts target = ask(explainer, line->value);
    line->kind = target.kind == ADDRESS_TEXT     ? WHY_TEXT
                 : target.kind == ADDRESS_POISON ? WHY_POISON
                                                 : WHY_POINTER;
    set_region(&target, explainer->arena, line);
    if (line->kind != WHY_TEXT)
        return;
    if (explainer->shows_text) {
        line->value_text = escaped(span_of_string(target.text), explainer->arena);
    } else {
        line->has_value = false;
        line->value = 0;
    }
}

/* An overrun is proved by text that is unbroken from inside the block before up to the value. */
static void add_text_before(const struct explainer *explainer, const struct address_facts *home,
                            struct why_line *line)
{
    const struct why_block before = block_of(&home->before, explainer->arena);
    const uint64_t start = start_of_text(explainer->facts->process, home->address, before.start);
    if (home->address - start >= LONGEST_RUN)
        return;
    if (before.start && start < before.start + before.size)
        line->neighbour = before;
    if (home->address - start >= SHORTEST_TEXT)
        line->nearby_text = text_at(explainer, start, SIZE_MAX);
}

static void add_damage(struct explainer *explainer, const struct heap_damage *damage)
{
    const uint8_t word_size = explainer->facts->process->arch->word_size;
    struct why_line line = {damage->kind == DAMAGE_LINK          ? WHY_BAD_LINK
                            : damage->kind == DAMAGE_FREED_TWICE ? WHY_FREED_TWICE
                                                                 : WHY_BAD_HEADER,
                            .block = block_of(&damage->block, explainer->arena)};
    line.block.start = damage->block.start;
    if (line.kind != WHY_FREED_TWICE) {
        /* As a number, the word may give text away. */
        line.has_value = explainer->shows_text;
        line.value = line.has_value ? damage->value : 0;
        line.value_text = text_at(explainer, damage->address, word_size);
    }
    /* Behind a sound header, a link was written through a pointer to the block itself. */
    if (line.kind == WHY_BAD_HEADER)
        line.neighbour = block_of(&damage->before, explainer->arena);
    if (line.neighbour.start)
        line.nearby_text = text_at(explainer, line.neighbour.start, SIZE_MAX);
    array_push(&explainer->lines, line);
}

static void add_damaged_home(struct explainer *explainer, const struct address_facts *home)
{
    struct process *process = explainer->facts->process;
    struct heap_damage damage = {DAMAGE_SIZE, home->block.start - process->arch->word_size,
                                 .block = home->block, .before = home->before};
    if (process_read_word(process, damage.address, &damage.value))
        add_damage(explainer, &damage);
}

/* A function that passes a name to itself is recursive, or was split by the compiler. */
static bool says_nothing_new(const struct passing *passing, const struct source_location *callee)
{
    return passing->value.expression && passing->parameter && callee->function &&
           strcmp(passing->value.expression, passing->parameter) == 0 &&
           strcmp(passing->location->function ?: "", callee->function) == 0;
}

/* Those outside the frame that has the value. */
static struct why_calls passings_of(const struct bad_value *bad, const struct named_value *value,
                                    struct arena *arena)
{
    struct why_call *calls = arena_allocate(arena, bad->passing_count * sizeof *calls);
    size_t count = 0;
    for (size_t i = 0; i < bad->passing_count; i++) {
        const struct passing *passing = &bad->passings[i];
        const struct source_location *caller = passing->location;
        if (passing->level > value->level &&
            !says_nothing_new(passing, i ? bad->passings[i - 1].location : bad->location))
            calls[count++] = (struct why_call){caller->function, caller->file, caller->line,
                                               passing->value.expression, passing->parameter};
    }
    return (struct why_calls){calls, count};
}

static struct why_line line_about(const struct explainer *explainer, const struct bad_value *bad,
                                  const struct named_value *value)
{
    const struct summary *summary = explainer->summary;
    return (struct why_line){.role = value->is_reference ? WHY_AS_REFERENCE : WHY_AS_POINTER,
                             .expression = value->expression,
                             .function = value->location->function,
                             .is_outside_place = !summary->place || value->level != summary->level,
                             .has_value = true,
                             .value = value->value,
                             .passed = passings_of(bad, value, explainer->arena)};
}

/* Of the pointers on the way, the first that dangles: all that was read through it is chance. */
static bool add_dangling_pointer(struct explainer *explainer, const struct bad_value *bad)
{
    for (size_t i = bad->pointer_count; i-- > 0;) {
        explainer->heap.needs_no_block_before = true;
        const struct address_facts target = ask(explainer, bad->pointers[i].value);
        explainer->heap.needs_no_block_before = false;
        if (!block_is_freed(&target.block) && target.block.state != BLOCK_TOP)
            continue;
        struct why_line line = line_about(explainer, bad, &bad->pointers[i]);
        line.kind = target.block.state == BLOCK_TOP ? WHY_UNALLOCATED : WHY_FREED;
        set_region(&target, explainer->arena, &line);
        array_push(&explainer->lines, line);
        return true;
    }
    return false;
}

/* Where a slim core left out a pointer's target, an index may be to blame instead. */
static bool may_be_sound(const struct crash_facts *facts, const struct why_line *line)
{
    return line->kind == WHY_POINTER && line->region == WHY_IN_UNKNOWN &&
           facts->signal.address - line->value >= ELF_PAGE_SIZE;
}

static void add_bad_value(struct explainer *explainer, const struct bad_value *bad)
{
    static const enum why_role roles[] = {[BAD_INDEX] = WHY_AS_INDEX,
                                          [BAD_CALLEE] = WHY_AS_CALLEE,
                                          [BAD_TABLE] = WHY_AS_VTABLE,
                                          [BAD_DIVISOR] = WHY_AS_DIVISOR};
    if (add_dangling_pointer(explainer, bad))
        return;
    struct why_line line = line_about(explainer, bad, &bad->value);
    if (bad->role != BAD_POINTER)
        line.role = roles[bad->role];
    line.origin = bad->origin;
    line.callee = bad->callee;
    if (bad->role == BAD_INDEX || bad->role == BAD_DIVISOR)
        line.kind = line.value ? WHY_NUMBER : WHY_ZERO;
    else
        classify(explainer, &line);
    if (may_be_sound(explainer->facts, &line))
        return;
    struct address_facts home = {0};
    if (bad->value.address)
        home = ask(explainer, bad->value.address);
    if (block_is_freed(&home.block))
        line.home = block_of(&home.block, explainer->arena);
    if (bad->value.address && line.kind == WHY_TEXT)
        add_text_before(explainer, &home, &line);
    array_push(&explainer->lines, line);
    if (home.block.state == BLOCK_DAMAGED && !line.neighbour.start)
        add_damaged_home(explainer, &home);
}

/* A jump whose target has no name, such as a return. */
static void add_jump(struct explainer *explainer)
{
    const struct crash_facts *facts = explainer->facts;
    if (!facts->interrupted)
        return;
    struct why_line line = {.role = WHY_AS_CALLEE, .value = facts->interrupted->pc};
    if (process_is_code(facts->process, line.value)) {
        const struct suspect suspect = instruction_at(facts, facts->interrupted);
        if (suspect.kind != SUSPECT_JUMP)
            return;
        line.value = suspect.operand;
    }
    classify(explainer, &line);
    if (line.kind == WHY_TEXT || line.kind == WHY_POISON)
        array_push(&explainer->lines, line);
}

static void add_allocator(struct explainer *explainer)
{
    const char *name = other_allocator(explainer->facts->program);
    const struct why_line line = {WHY_ALLOCATOR,
                                  .name = arena_printable_string(explainer->arena, name)};
    if (name)
        array_push(&explainer->lines, line);
}

static void explain_allocator_failure(struct explainer *explainer)
{
    struct heap_damage damage;
    add_allocator(explainer);
    if (!explainer->lines.count && ask_for_damage(&explainer->heap, &damage))
        add_damage(explainer, &damage);
}

static void explain_fault(struct explainer *explainer)
{
    struct bad_value bad;
    if (trace_bad_value(explainer->facts, &bad))
        add_bad_value(explainer, &bad);
    else if (explainer->summary->cause.kind == CAUSE_BAD_JUMP)
        add_jump(explainer);
    /* A null pointer is seldom a matter of the heap. */
    if (explainer->has_met_unknown_memory && explainer->summary->cause.kind != CAUSE_NULL_POINTER)
        add_allocator(explainer);
}

static void add_lines(struct explainer *explainer)
{
    const struct summary *summary = explainer->summary;
    if (summary->cause.kind == CAUSE_HEAP_CORRUPTION || summary->gap == GAP_IN_ALLOCATOR) {
        explain_allocator_failure(explainer);
        return;
    }
    switch (summary->cause.kind) {
    case CAUSE_SANITIZER:
        explain_asan_report(explainer->facts, &explainer->lines);
        return;
    case CAUSE_NULL_POINTER:
    case CAUSE_BAD_ADDRESS:
    case CAUSE_BAD_JUMP:
    case CAUSE_READ_ONLY:
    case CAUSE_DIVISION_BY_ZERO:
    case CAUSE_DIVISION_OVERFLOW:
        explain_fault(explainer);
        return;
    case CAUSE_SIGNAL: /* Without a siginfo, only the instruction tells of a fault. */
        if (!explainer->facts->signal.has_code)
            explain_fault(explainer);
        return;
    default:
        return;
    }
}

struct why_lines explain(const struct crash_facts *facts, const struct summary *summary,
                         enum disclosure disclosure)
{
    if (disclosure == DISCLOSE_NOTHING || !facts->has_memory)
        return (struct why_lines){0};
    struct arena *arena = &facts->program->arena;
    struct explainer explainer = {facts, summary, disclosure == DISCLOSE_ALL, arena,
                                  .heap = heap_of(facts->program, HEAP_QUICK)};
    if (facts->program->heap_answers)
        facts->program->heap_answers->size = 0; /* those of an earlier round were unsound */
    const uint64_t later_reads = facts->process->target->later_reads;
    add_lines(&explainer);
    /* Memory that a running process may have changed since confirms nothing. */
    if (facts->process->target->later_reads != later_reads)
        explainer.lines.count = 0;
    heap_deinit(&explainer.heap);
    const size_t count = explainer.lines.count;
    struct why_line *lines = arena_allocate(arena, count * sizeof *lines);
    for (size_t i = 0; i < count; i++) {
        lines[i] = explainer.lines.items[i];
        lines[i].sentence = why_sentence(&lines[i], arena);
    }
    array_deinit(&explainer.lines);
    return (struct why_lines){lines, count};
}
