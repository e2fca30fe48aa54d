/* The words of `info heap` and `info refs`. */
#include <inttypes.h>

#include "cmd/print/heap.h"
#include "core/base/plural.h"
#include "core/base/text.h"

void append_safely(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_printable_vformat(out, format, arguments);
    va_end(arguments);
}

static void append_block(const struct heap_block *block, struct buffer *out)
{
    buffer_string(out, block->state == BLOCK_IN_USE    ? "a live block"
                       : block->state == BLOCK_CACHED  ? "a freed block"
                       : block->state == BLOCK_FREE    ? "a free block"
                       : block->state == BLOCK_DAMAGED ? "a damaged block"
                                                       : "a block");
    if (block->size)
        buffer_format(out, " of %" PRIu64 " bytes", block->size);
    buffer_format(out, " at 0x%" PRIx64, block->start);
    if (block->class_name)
        append_safely(out, " (%s)", block->class_name);
}

static const char *remark_on(const struct heap_block *block)
{
    switch (block->state) {
    case BLOCK_UNPROVED:
        return " It may have been freed: malloc's lists could not all be read.";
    case BLOCK_FREE:
        return " It may have been merged or split since it was freed.";
    case BLOCK_DAMAGED:
        return " Its header is overwritten.";
    default:
        return block->is_mapped ? " It has a mapping of its own." : "";
    }
}

static void append_in_heap(const struct address_facts *facts, struct buffer *out)
{
    if (facts->block.state == BLOCK_UNKNOWN) {
        buffer_string(out, "in the heap, where no block's start could be proved.");
        return;
    }
    if (facts->block.state == BLOCK_TOP) {
        buffer_string(out, "in the free end of the heap: it was never allocated, or was freed.");
        return;
    }
    if (facts->offset > 0)
        buffer_format(out, "%" PRId64 " byte%s into ", facts->offset,
                      plural((uint64_t)facts->offset));
    else
        buffer_string(out, facts->offset ? "in the header of " : "the start of ");
    append_block(&facts->block, out);
    buffer_format(out, ".%s", remark_on(&facts->block));
    if (facts->block.state == BLOCK_DAMAGED && facts->before.start) {
        buffer_string(out, "\nBefore it lies ");
        append_block(&facts->before, out);
        buffer_byte(out, '.');
    }
}

static void append_on_stack(size_t thread, size_t level, const char *function, struct buffer *out)
{
    buffer_format(out, "the stack of thread %zu", thread + 1);
    if (level != NO_FRAME_LEVEL)
        append_safely(out, ", in frame %zu (%s)", level, function ?: "??");
}

static void append_outside_heap(const struct address_facts *facts, struct buffer *out)
{
    switch (facts->kind) {
    case ADDRESS_UNMAPPED:
        buffer_string(out, facts->address ? "not mapped" : "null");
        break;
    case ADDRESS_TEXT:
        append_safely(out, "not mapped; its bytes are the text \"%s\"", facts->text);
        break;
    case ADDRESS_POISON:
        buffer_format(out, "not mapped; it is %s", facts->poison);
        break;
    case ADDRESS_STACK:
        buffer_string(out, "on ");
        append_on_stack(facts->thread, facts->level, facts->function, out);
        buffer_string(out, facts->is_below_stack_pointer ? ", below its stack pointer" : "");
        break;
    case ADDRESS_THREAD_LOCAL:
        buffer_format(out, "in the thread-local storage of thread %zu", facts->thread + 1);
        break;
    case ADDRESS_CODE:
    case ADDRESS_GLOBAL:
        if (facts->symbol)
            append_safely(out, facts->offset ? "%s%+" PRId64 ", " : "%s, ", facts->symbol,
                          facts->offset);
        append_safely(out, "in the %s of %s", facts->kind == ADDRESS_CODE ? "code" : "data",
                      facts->path ?: "??");
        break;
    case ADDRESS_MAPPED:
        if (facts->path)
            append_safely(out, "in a mapping of %s", facts->path);
        else if (facts->allocator)
            append_safely(out, "in mapped memory. The process uses %s, whose blocks are not read",
                          facts->allocator);
        else
            buffer_string(out, "in mapped memory that is not malloc's");
        break;
    default:
        buffer_string(out, "in memory of which too little could be read to say what it is");
    }
}

void text_address_facts(const struct address_facts *facts, struct buffer *out)
{
    buffer_format(out, "0x%" PRIx64 " is ", facts->address);
    if (facts->kind == ADDRESS_HEAP) {
        append_in_heap(facts, out);
    } else {
        append_outside_heap(facts, out);
        buffer_byte(out, '.');
    }
    const bool is_said = facts->kind == ADDRESS_HEAP &&
                         (block_is_freed(&facts->block) || facts->block.state == BLOCK_TOP ||
                          (!facts->offset && facts->block.class_name));
    if (facts->class_name && !is_said)
        append_safely(out, " An object of class %s is there.", facts->class_name);
    buffer_byte(out, '\n');
}

static void append_holder(const struct referrer *referrer, struct buffer *out)
{
    const uint64_t offset = referrer->address - referrer->block.start;
    if (referrer->expression)
        append_safely(out, "%s, ", referrer->expression);
    if (referrer->member && !referrer->expression)
        append_safely(out, "member %s of ", referrer->member);
    else
        buffer_format(out, "at offset %" PRIu64 " of ", offset);
    append_block(&referrer->block, out);
}

void append_referrer(const struct referrer *referrer, struct buffer *out)
{
    switch (referrer->kind) {
    case REFERRER_GLOBAL:
        if (referrer->expression)
            append_safely(out, "%s", referrer->expression);
        else
            append_safely(out, "the data of %s", referrer->module ?: "??");
        break;
    case REFERRER_LOCAL:
        append_safely(out, "%s, in %s (thread %zu, frame %zu)", referrer->expression,
                      referrer->function ?: "??", referrer->thread + 1, referrer->level);
        break;
    case REFERRER_REGISTER:
        buffer_format(out, "%s of thread %zu", referrer->expression, referrer->thread + 1);
        break;
    case REFERRER_STACK:
        append_on_stack(referrer->thread, referrer->level, referrer->function, out);
        break;
    case REFERRER_THREAD_LOCAL:
        buffer_format(out, "the thread-local storage of thread %zu", referrer->thread + 1);
        break;
    case REFERRER_BLOCK:
        append_holder(referrer, out);
        break;
    default:
        append_safely(out, "%s", referrer->module ?: "other memory");
    }
}

void text_references(const struct references *references, uint64_t address, struct buffer *out)
{
    enum { ADDRESS_WIDTH = 16 };
    const uint64_t start = references->block.start ?: address;
    buffer_string(out, references->referrers.count ? "Pointers " : "No pointer was found ");
    if (references->block.start) {
        buffer_string(out, "into ");
        append_block(&references->block, out);
    } else {
        buffer_format(out, "to 0x%" PRIx64 ", which is in no known block", address);
    }
    buffer_string(out, references->referrers.count ? ":\n" : ".\n");
    array_each (referrer, &references->referrers) {
        buffer_format(out, referrer->address ? "  %#-*" PRIx64 : "  %-*.0" PRIx64, ADDRESS_WIDTH,
                      referrer->address);
        append_referrer(referrer, out);
        if (referrer->value != start)
            buffer_format(out, "; points %" PRIu64 " bytes in", referrer->value - start);
        buffer_byte(out, '\n');
    }
    if (references->left_out)
        buffer_format(out, "  and %" PRIu64 " more\n", references->left_out);
    if (references->unread_bytes)
        buffer_format(out, "%" PRIu64 " bytes of memory could not be read.\n",
                      references->unread_bytes);
}
