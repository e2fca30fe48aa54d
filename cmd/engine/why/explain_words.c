/* The one place where a `Why:` line becomes words. */
#include <inttypes.h>

#include "cmd/engine/why.h"
#include "core/base/buffer.h"

const char *const why_kind_names[WHY_KIND_COUNT] = {
    "null",        "zero",      "number",       "text",       "poison",
    "pointer",     "freed",     "unallocated",  "bad-header", "bad-link",
    "freed-twice", "allocator", "allocated-by", "freed-by"};
const char *const why_role_names[WHY_ROLE_COUNT] = {"none",   "pointer", "reference", "index",
                                                    "callee", "vtable",  "divisor"};
const char *const why_region_names[WHY_REGION_COUNT] = {
    "unknown", "unmapped", "stack", "thread-local", "code", "global", "heap", "mapped"};

static void append_subject(const struct why_line *line, struct buffer *out)
{
    if (line->is_outside_place && line->function)
        buffer_format(out, "in %s, ", line->function);
    if (!line->expression)
        buffer_string(out, line->role == WHY_AS_CALLEE ? "the jump's target" : "the pointer");
    else if (line->role == WHY_AS_REFERENCE)
        buffer_format(out, "the address of %s", line->expression);
    else if (line->role == WHY_AS_VTABLE)
        buffer_format(out, "%s points to an object whose vtable pointer", line->expression);
    else if (line->role == WHY_AS_INDEX)
        buffer_format(out, "the index %s", line->expression);
    else
        buffer_string(out, line->expression);
}

static void append_block(const struct why_block *block, struct buffer *out)
{
    buffer_string(out, block->is_merged  ? "freed memory, in a free block"
                       : block->is_freed ? "a freed block"
                                         : "a block");
    if (block->size)
        buffer_format(out, " of %" PRIu64 " bytes", block->size);
    if (block->class_name)
        buffer_format(out, " (%s)", block->class_name);
}

static void append_pointing(const struct why_line *line, struct buffer *out)
{
    if (line->value > line->block.start && !line->block.is_merged)
        buffer_format(out, "points %" PRIu64 " bytes into ", line->value - line->block.start);
    else
        buffer_string(out, "points to ");
    append_block(&line->block, out);
}

static void append_region(const struct why_line *line, struct buffer *out)
{
    static const char *const words[WHY_REGION_COUNT] = {
        "",          ", which is not mapped", ", on a stack",  ", in thread-local storage",
        ", in code", ", in a module's data",  ", in the heap", ", in mapped memory"};
    if (line->block.start) {
        buffer_string(out, ", which ");
        append_pointing(line, out);
        return;
    }
    buffer_string(out, words[line->region]);
    if (line->name)
        buffer_format(out, " (%s)", line->name);
}

static void append_neighbour(const struct why_block *block, struct buffer *out)
{
    buffer_format(out, "the %s%" PRIu64 "-byte block before it", block->is_freed ? "freed " : "",
                  block->size);
    if (block->class_name)
        buffer_format(out, " (%s)", block->class_name);
}

static void append_text(const struct why_line *line, struct buffer *out)
{
    if (line->value_text)
        buffer_format(out, " is the text \"%s\"", line->value_text);
    else
        buffer_string(out, " is text");
    if (line->neighbour.start) {
        buffer_string(out, ", which runs on from ");
        append_neighbour(&line->neighbour, out);
    }
    if (line->nearby_text)
        buffer_format(out, line->neighbour.start ? ": \"%s\"" : ", within \"%s\"",
                      line->nearby_text);
}

static void append_damage_of_block(const struct why_line *line, struct buffer *out)
{
    const bool is_header = line->kind == WHY_BAD_HEADER;
    buffer_string(out, is_header ? "the header of the block" : "the freed block");
    if (line->block.size && !is_header)
        buffer_format(out, " of %" PRIu64 " bytes", line->block.size);
    buffer_format(out, " at 0x%" PRIx64, line->block.start);
    if (line->kind == WHY_FREED_TWICE) {
        buffer_string(out, " was freed twice");
        return;
    }
    buffer_string(out, is_header ? " is damaged" : " has a damaged link");
    if (line->value_text)
        buffer_format(out, ": it holds the text \"%s\"", line->value_text);
    else if (line->has_value)
        buffer_format(out, ": it holds 0x%" PRIx64, line->value);
    if (!line->neighbour.start)
        return;
    buffer_string(out, "; see ");
    append_neighbour(&line->neighbour, out);
    buffer_format(out, ", at 0x%" PRIx64, line->neighbour.start);
    if (line->nearby_text)
        buffer_format(out, ": \"%s\"", line->nearby_text);
}

static void append_position(const struct why_call *call, struct buffer *out)
{
    if (call->file)
        buffer_format(out, " at %s:%" PRIu32, call->file, call->line);
}

static void append_stack(const struct why_line *line, struct buffer *out)
{
    buffer_string(out, "the block");
    if (line->block.size)
        buffer_format(out, " of %" PRIu64 " bytes", line->block.size);
    buffer_format(out, " was %s by thread %s", line->kind == WHY_FREED_BY ? "freed" : "allocated",
                  line->name ?: "?");
    array_each (call, &line->stack) {
        buffer_format(out, "%s %s", call == line->stack.items ? " in" : ", from",
                      call->function ?: "??");
        append_position(call, out);
    }
}

static void append_origin(const struct why_line *line, struct buffer *out)
{
    if (line->origin)
        buffer_format(out, "; it came from %s", line->origin);
    if (line->home.start) {
        buffer_string(out, "; it was read from ");
        append_block(&line->home, out);
    }
    if (line->callee)
        buffer_format(out, "; it was given to %s", line->callee);
    array_each (call, &line->passed) {
        const char *parameter = call->parameter ?: "it";
        buffer_format(out, "; %s passed %s", call->function ?: "??", call->expression ?: parameter);
        if (call->expression && call->parameter && strcmp(call->expression, parameter) != 0)
            buffer_format(out, " as %s", parameter);
        append_position(call, out);
    }
}

static void append_predicate(const struct why_line *line, struct buffer *out)
{
    switch (line->kind) {
    case WHY_NULL:
        buffer_string(out, " is null");
        break;
    case WHY_ZERO:
        buffer_string(out, " is zero");
        break;
    case WHY_NUMBER:
        buffer_format(out, " is %" PRId64, (int64_t)line->value);
        break;
    case WHY_TEXT:
        append_text(line, out);
        break;
    case WHY_POISON:
        buffer_format(out, " is 0x%" PRIx64 ", %s", line->value, line->name ?: "poison");
        break;
    case WHY_FREED:
        buffer_byte(out, ' ');
        append_pointing(line, out);
        break;
    case WHY_UNALLOCATED:
        buffer_string(out, " points to a part of the heap that is not allocated");
        break;
    default:
        buffer_format(out, " is 0x%" PRIx64, line->value);
        append_region(line, out);
    }
}

const char *why_sentence(const struct why_line *line, struct arena *arena)
{
    AUTO_BUFFER text = {0};
    switch (line->kind) {
    case WHY_BAD_HEADER:
    case WHY_BAD_LINK:
    case WHY_FREED_TWICE:
        append_damage_of_block(line, &text);
        break;
    case WHY_ALLOCATOR:
        buffer_format(&text, "the heap belongs to %s, whose blocks are not read",
                      line->name ?: "another allocator");
        break;
    case WHY_ALLOCATED_BY:
    case WHY_FREED_BY:
        append_stack(line, &text);
        break;
    default:
        append_subject(line, &text);
        append_predicate(line, &text);
        append_origin(line, &text);
    }
    return arena_text(arena, buffer_span(&text));
}
