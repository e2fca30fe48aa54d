/* Where a position-independent file was loaded, when a trace has only addresses.
 *
 * A load base is a multiple of the page size, so each page of the code is one way to place a frame.
 * A base is believed if every frame that it puts in the file fits there, that is too much to be
 * chance, and no other base does as well. Frames of libraries are mixed in, and fit some by chance.
 */
#include "cmd/engine/trace/evidence.h"

/* Evidence is counted in bits: the logarithm of the odds against a fit by chance. */
enum {
    BITS_OF_X86_CALL = 4,   /* about 1 byte in 40 ends a call, and more in some programs */
    BITS_OF_OTHER_CALL = 3, /* about 1 instruction in 12 is one */
    BITS_OF_NAME = 10,
    BITS_OF_TRAMPOLINE = 12,
    BITS_OF_MARGIN = 7,
    BITS_OF_LIBRARY = 4, /* more, since many libraries are tried */

    MOST_PCS = 64,
};

struct base_search {
    struct trace_resolver *resolver;
    struct binary *binary;
    struct range extent, code;
    unsigned margin;
    bool may_have_trampoline;
    ARRAY(const struct trace_frame *) frames; /* with distinct pcs */
};

static void gather_frames(struct base_search *search, const struct trace_module *module)
{
    array_each (each, &module->frames) {
        const struct trace_frame *text = (*each)->text;
        bool is_new = text->pc && search->frames.count < MOST_PCS;
        array_each (known, &search->frames)
            is_new &= (*known)->pc != text->pc;
        if (is_new)
            array_push(&search->frames, text);
    }
}

static struct range code_extent(const struct elf_file *elf)
{
    struct range code = {UINT64_MAX, 0};
    array_each (segment, &elf->segments) {
        if (segment->type != PT_LOAD || !(segment->flags & PF_X))
            continue;
        code.start = MIN(code.start, segment->address);
        code.end = MAX(code.end, saturating_add(segment->address, segment->file_size));
    }
    /* A damaged header must not make the search longer than the file. */
    code.end = MIN(code.end, saturating_add(code.start, elf->bytes.size));
    return code;
}

static bool returns_there(const struct base_search *search, const struct trace_frame *frame,
                          uint64_t address)
{
    return frame->role != PC_INTERRUPTED && range_holds(search->code, address - 1) &&
           seems_to_follow_call(search->binary,
                                address + step_to_return(search->binary, frame, address));
}

/* One frame may follow no call: the one that a signal interrupted. */
static bool is_worth_weighing(const struct base_search *search, size_t anchor, uint64_t bias)
{
    size_t misses = 0;
    for (size_t i = 0; i < search->frames.count && misses < 2; i++) {
        const struct trace_frame *frame = search->frames.items[i];
        const uint64_t address = frame->pc - bias;
        if (!range_holds(search->extent, address) || frame->role == PC_INTERRUPTED)
            continue;
        const bool returns = returns_there(search, frame, address);
        if (returns && i < anchor)
            return false; /* that frame has led to this base already */
        misses += !returns && !has_trampoline_at(search->binary, address);
    }
    return misses < 2;
}

static unsigned bits_of_call(const struct binary *binary)
{
    return calls_push_return_address(arch_of_binary(binary)) ? BITS_OF_X86_CALL
                                                             : BITS_OF_OTHER_CALL;
}

/* The most that a base can weigh in which this is the first frame to follow a call. */
static unsigned most_bits(const struct base_search *search, size_t anchor)
{
    const uint64_t pc = search->frames.items[anchor]->pc;
    unsigned bits = search->may_have_trampoline ? BITS_OF_TRAMPOLINE : 0;
    for (size_t i = 0; i < search->frames.count; i++) {
        const struct trace_frame *frame = search->frames.items[i];
        if (MAX(pc, frame->pc) - MIN(pc, frame->pc) > search->code.end - search->code.start)
            continue;
        bits += frame->symbol || frame->function ? BITS_OF_NAME : 0;
        bits += i >= anchor ? bits_of_call(search->binary) : 0;
    }
    return bits;
}

/* 0 if a frame contradicts the base. */
static unsigned weigh(const struct base_search *search, uint64_t bias, bool decodes)
{
    struct binary *binary = search->binary;

    unsigned bits = 0;
    array_each (each, &search->frames) {
        const struct trace_frame *frame = *each;
        const uint64_t address = frame->pc - bias;
        if (!range_holds(search->extent, address))
            continue;
        const enum name_evidence name = compare_names(binary, frame, address);
        if (name == NAME_DIFFERS)
            return 0;
        bits += name == NAME_AGREES ? BITS_OF_NAME : 0;
        const bool returns = returns_there(search, frame, address);
        const uint64_t pc = address + (returns ? step_to_return(binary, frame, address) : 0);
        const unsigned site = decodes ? code_site_at(search->resolver, binary, pc) : ~0U;
        if (has_trampoline_at(binary, address))
            bits += BITS_OF_TRAMPOLINE;
        else if (returns && site & SITE_FOLLOWS_CALL)
            bits += bits_of_call(binary);
        else if (!(site & SITE_STARTS_INSTRUCTION) && frame->role != PC_IN_CALL)
            return 0;
    }
    return bits;
}

static uint64_t page_count(const struct base_search *search)
{
    return (search->code.end - search->code.start) / ELF_PAGE_SIZE + 1;
}

static unsigned bits_needed(const struct base_search *search)
{
    return (unsigned)(63 - __builtin_clzll(page_count(search))) + search->margin;
}

static size_t count_bases(const struct base_search *search, uint64_t *found)
{
    const uint64_t pages = page_count(search);
    const unsigned needed = bits_needed(search);
    size_t count = 0;
    for (size_t anchor = 0; anchor < search->frames.count && count < 2; anchor++) {
        const struct trace_frame *frame = search->frames.items[anchor];
        if (most_bits(search, anchor) < needed)
            continue;
        const uint64_t first =
            search->code.start / ELF_PAGE_SIZE * ELF_PAGE_SIZE + frame->pc % ELF_PAGE_SIZE;
        for (uint64_t page = 0; page <= pages && count < 2; page++) {
            const uint64_t address = first + page * ELF_PAGE_SIZE, bias = frame->pc - address;
            if (address > frame->pc || !returns_there(search, frame, address) ||
                !is_worth_weighing(search, anchor, bias) || weigh(search, bias, false) < needed ||
                weigh(search, bias, true) < needed)
                continue;
            *found = bias;
            count++;
        }
    }
    return count;
}

/* The same stack in another process differs only in whole pages. */
static uint64_t key_of(const struct base_search *search)
{
    uint64_t key = hash_mix(search->margin, (uintptr_t)search->binary);
    array_each (each, &search->frames) {
        const struct trace_frame *frame = *each;
        key = hash_mix(hash_mix(key, frame->pc % ELF_PAGE_SIZE), frame->role);
        key = hash_mix(key, hash_bytes(span_of_string(frame->symbol ?: frame->function ?: "")));
    }
    return key;
}

/* The cache has NO_BASE; or a frame's number and its address in the file, packed and added to that.
 */
enum { NO_BASE = 1 };

static bool search_once(const struct base_search *search, uint64_t *bias)
{
    const uint64_t key = key_of(search), known = map_get(&search->resolver->bases, key).number;
    if (known == NO_BASE)
        return false;
    if (known && (known - NO_BASE) % MOST_PCS < search->frames.count) {
        *bias =
            search->frames.items[(known - NO_BASE) % MOST_PCS]->pc - (known - NO_BASE) / MOST_PCS;
        if (weigh(search, *bias, true) >= bits_needed(search))
            return true;
    }
    const bool is_found = count_bases(search, bias) == 1;
    uint64_t packed = 0;
    for (size_t i = 0; is_found && i < search->frames.count; i++)
        if (range_holds(search->code, search->frames.items[i]->pc - *bias))
            packed = (search->frames.items[i]->pc - *bias) * MOST_PCS + i;
    map_put_number(with_room(&search->resolver->bases), key, NO_BASE + packed);
    return is_found;
}

bool find_load_base(struct trace_resolver *resolver, const struct trace_module *module,
                    struct binary *binary, uint64_t *bias)
{
    struct base_search search = {
        resolver, binary, segments_extent(&binary->elf->segments), code_extent(binary->elf),
        .margin = BITS_OF_MARGIN + (module->is_guessed ? BITS_OF_LIBRARY : 0)};
    struct symbol unused;
    /* A program has the C library's code if it is linked statically. */
    search.may_have_trampoline =
        symbol_find_exported(&binary->exported, "sigaction", &unused) ||
        (!module->is_guessed && !segments_find(&binary->elf->segments, PT_INTERP));
    gather_frames(&search, module);
    const bool is_found = search.code.start < search.code.end && search_once(&search, bias);
    array_deinit(&search.frames);
    return is_found;
}
