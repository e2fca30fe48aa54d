/* From what a trace says of its frames to addresses in a file, and whether the file bears them out.
 */
#include <signal.h>

#include "cmd/engine/trace/evidence.h"
#include "core/arch/fault.h"

#define NOT_IN_CODE "an address lies outside its code"
#define OTHER_SYMBOL "its symbols are not where the trace has them"
#define OTHER_MAPPING "its code is not of the size that was mapped"
#define NO_CALL "a return address follows no call"
#define NO_INSTRUCTION "an address lies inside an instruction"

/* Whether the text says that its frames are in it. */
static bool is_named(const struct trace_module *module)
{
    return (module->name || module->build_id.size) && !module->is_guessed;
}

static bool is_fixed(const struct binary *binary)
{
    return binary->elf->header.type == ET_EXEC;
}

/* Where the kernel's mapping of that size starts, with one of Linux's page sizes. */
static bool mapping_start(const struct segment *segment, uint64_t size, uint64_t *out)
{
    for (uint64_t page = ELF_PAGE_SIZE; page <= 64 << 10; page *= 4) {
        *out = segment->address / page * page;
        const uint64_t end = saturating_add(segment->address, segment->memory_size);
        if (roundup(end - *out, page) == size)
            return true;
    }
    return false;
}

static const char *place_in_segment(const struct elf_file *elf, struct placed_frame *frame)
{
    const struct trace_frame *text = frame->text;
    size_t count = 0;
    array_each (segment, &elf->segments) {
        uint64_t start = 0;
        if (segment->type != PT_LOAD || !(segment->flags & PF_X) ||
            (text->mapping_size && !mapping_start(segment, text->mapping_size, &start)))
            continue;
        if (text->base == ADDRESS_IN_MAPPING && text->mapping_size)
            frame->address = start + text->offset;
        else if (text->base == ADDRESS_IN_FILE && !elf->is_debug_only &&
                 text->offset - segment->offset < segment->file_size)
            frame->address = segment->address + (text->offset - segment->offset);
        else
            continue;
        count++;
    }
    frame->is_placed = count == 1;
    if (count || elf->is_debug_only)
        return NULL;
    return text->mapping_size ? OTHER_MAPPING : NOT_IN_CODE;
}

/* For a file that is not linked at 0, some count from its first byte and some from its bias. */
static uint64_t address_in_module(const struct binary *binary, const struct trace_frame *text)
{
    const uint64_t start = segments_extent(&binary->elf->segments).start;
    const bool counts_from_start =
        text->offset < start || (is_fixed(binary) && text->pc == start + text->offset);
    return counts_from_start ? start + text->offset : text->offset;
}

/* With a pc, a name that several symbols have is told apart by its place in a page. */
static void place_by_symbol(struct binary *binary, struct placed_frame *frame)
{
    const struct trace_frame *text = frame->text;
    struct symbol symbol;
    if (!text->symbol || (!symbol_find_exported(&binary->exported, text->symbol, &symbol) &&
                          !symbols_named(binary_symbols(binary), text->symbol, &symbol)))
        return;
    frame->address = symbol.address + text->offset;
    if (symbol.is_thumb && (!text->pc || (text->pc - frame->address) % 2))
        frame->address++;
    frame->is_placed = !text->pc || (text->pc - frame->address) % ELF_PAGE_SIZE == 0;
}

/* Each function that returns a string returns its objection to the file, or NULL. */
static const char *place_by_offset(struct binary *binary, struct placed_frame *frame)
{
    switch (frame->text->base) {
    case ADDRESS_IN_MODULE:
        frame->address = address_in_module(binary, frame->text);
        frame->is_placed = true;
        return NULL;
    case ADDRESS_IN_FILE:
    case ADDRESS_IN_MAPPING:
        return place_in_segment(binary->elf, frame);
    case ADDRESS_IN_SYMBOL:
        place_by_symbol(binary, frame);
        return frame->is_placed || frame->text->pc ? NULL : OTHER_SYMBOL;
    default:
        return NULL;
    }
}

static const char *place_by_offsets(struct trace_module *module, struct binary *binary)
{
    array_each (each, &module->frames) {
        struct placed_frame *frame = *each;
        const char *objection = place_by_offset(binary, frame);
        if (objection)
            return objection;
        if (!frame->is_placed || !frame->text->pc)
            continue;
        const uint64_t bias = frame->text->pc - frame->address;
        if (bias % ELF_PAGE_SIZE == 0 && (!module->has_bias || bias == module->bias)) {
            module->bias = bias;
            module->has_bias = true;
        } else if (!module->build_id.size) { /* a proved file may be loaded twice */
            return "its code does not lie as the trace's addresses do";
        }
    }
    return NULL;
}

static bool lacks_place(const struct trace_module *module)
{
    array_each (frame, &module->frames)
        if (!(*frame)->is_placed && (*frame)->text->pc)
            return true;
    return false;
}

static const char *place_by_pcs(struct trace_resolver *resolver, struct trace_module *module,
                                struct binary *binary)
{
    if (!module->has_bias && lacks_place(module))
        module->has_bias = find_load_base(resolver, module, binary, &module->bias);
    const struct range extent = segments_extent(&binary->elf->segments);
    array_each (each, &module->frames) {
        struct placed_frame *frame = *each;
        if (frame->is_placed || !frame->text->pc)
            continue;
        if (!module->has_bias && is_named(module) && frame->text->base == ADDRESS_IN_SYMBOL)
            return OTHER_SYMBOL;
        frame->address = frame->text->pc - module->bias;
        /* A frame that names no file may be a library's. */
        frame->is_placed =
            module->has_bias && (is_named(module) || range_holds(extent, frame->address));
    }
    return NULL;
}

static const char *check_code(struct trace_resolver *resolver, const struct trace_state *state,
                              struct binary *binary, const struct placed_frame *frame)
{
    const unsigned site = code_site_at(resolver, binary, frame->address + frame->step);
    const unsigned as_written = code_site_at(resolver, binary, frame->address);
    if (!(site & SITE_IN_CODE))
        return NOT_IN_CODE;
    if (binary->elf->is_debug_only)
        return NULL;
    if (frame->text->role != PC_INTERRUPTED &&
        site & (SITE_FOLLOWS_CALL | SITE_STARTS_STACK | SITE_IS_TRAMPOLINE))
        return NULL;
    if (frame->text->role != PC_INTERRUPTED && !may_be_running(state, frame))
        return NO_CALL;
    return (site | as_written) & SITE_STARTS_INSTRUCTION ? NULL : NO_INSTRUCTION;
}

/* What lay beyond the segment was not of this file, or not as the file has it. */
static bool has_other_code(const struct elf_file *elf, const struct placed_frame *frame)
{
    const struct trace_frame *text = frame->text;
    const struct segment *segment = elf_segment_at(elf, frame->address);
    if (!text->code.size || !segment)
        return false;
    const uint64_t before = MIN(text->code_before, frame->address - segment->address);
    const struct span seen = span_slice(text->code, text->code_before - before, UINT64_MAX);
    const struct span own = span_slice(elf_bytes_at(elf, frame->address - before), 0, seen.size);
    return !span_equal(own, span_slice(seen, 0, own.size));
}

/* The kernel's line has one frame, which says little of a file; but its fault is exact. */
static bool explains_fault(const struct trace_failure *failure, const struct binary *binary,
                           const struct placed_frame *frame)
{
    const struct trace_frame *text = frame->text;
    if (!text->mapping_size || frame->number || text->role != PC_INTERRUPTED || text->code.size)
        return true;
    struct reported_fault fault = {.address = failure->address, .pc = text->pc, .sp = failure->sp};
    if (failure->signal == SIGFPE && failure->code == FPE_INTDIV)
        fault.kind = REPORTED_DIVISION;
    else if (failure->signal == SIGSEGV && failure->code == SI_KERNEL)
        fault.kind = REPORTED_PROTECTION;
    else if (failure->access == FAULT_READ || failure->access == FAULT_WRITE)
        fault.kind = failure->access == FAULT_READ ? REPORTED_READ : REPORTED_WRITE;
    else
        return true;
    return instruction_may_fault(arch_of_binary(binary), elf_bytes_at(binary->elf, frame->address),
                                 &fault);
}

static const char *check_frames(struct trace_resolver *resolver, const struct trace_state *state,
                                const struct trace_module *module, struct binary *binary)
{
    array_each (each, &module->frames) {
        const struct placed_frame *frame = *each;
        if (!frame->is_placed)
            continue;
        if (compare_names(binary, frame->text, frame->address) == NAME_DIFFERS)
            return OTHER_SYMBOL;
        if (has_other_code(binary->elf, frame))
            return "its code is not what was in memory";
        const char *objection = check_code(resolver, state, binary, frame);
        if (objection)
            return objection;
        if (!explains_fault(&state->trace->failure, binary, frame))
            return "its instruction at that address cannot fault in that way";
    }
    return NULL;
}

static void unplace(struct trace_module *module)
{
    array_each (each, &module->frames)
        **each = (struct placed_frame){(*each)->text, (*each)->number, .module = module};
    module->binary = NULL;
    module->bias = 0;
    module->has_bias = false;
}

/* A process is known by its pid, and by where it had the module. 0 if the trace tells neither. */
static uint64_t refusal_key(const struct trace_state *state, const struct trace_module *module,
                            const struct binary *binary)
{
    uint64_t base = 0;
    array_each (frame, &module->frames)
        if ((*frame)->text->base == ADDRESS_IN_MODULE && (*frame)->text->pc && !is_fixed(binary))
            base = (*frame)->text->pc - (*frame)->text->offset;
    if (!base && !state->trace->pid)
        return 0;
    const uint64_t name = module_key(module->name, module->build_id);
    return hash_mix(hash_mix(hash_mix(name, (uintptr_t)binary), state->trace->pid), base);
}

/* A log may span an upgrade, so what one process showed says nothing of another's file. */
static void refuse(struct trace_resolver *resolver, const struct trace_state *state,
                   struct trace_module *module, const struct binary *binary, const char *objection)
{
    unplace(module);
    module->state = TRACE_FILE_REFUSED;
    const uint64_t key = refusal_key(state, module, binary);
    if (key)
        map_put_pointer(with_room(&resolver->refusals), key, (void *)objection);
    if (module->rejected)
        return;
    module->rejected = binary;
    module->objection = objection;
}

static const char *try_file(struct trace_resolver *resolver, const struct trace_state *state,
                            struct trace_module *module, struct binary *binary)
{
    const bool has_proof = module->build_id.size;
    if (has_proof && !span_equal(module->build_id, binary->elf->build_id))
        return "its build id differs";
    if (!arch_of_binary(binary))
        return "it is for a processor whose traces are not read";
    if (!has_proof && binary->elf->is_debug_only)
        return "it has no code to check the trace against";
    const char *earlier = map_get(&resolver->refusals, refusal_key(state, module, binary)).pointer;
    if (earlier && !has_proof)
        return earlier;
    module->has_bias = is_fixed(binary);
    /* A symbol of the executable's may also be a library's, so only pcs place such frames. */
    const bool has_offsets =
        is_named(module) || module->frames.items[0]->text->base == ADDRESS_IN_MODULE;
    const char *objection = has_offsets ? place_by_offsets(module, binary) : NULL;
    objection = objection ?: place_by_pcs(resolver, module, binary);
    if (objection)
        return objection;
    array_each (each, &module->frames) {
        struct placed_frame *frame = *each;
        if (!frame->is_placed)
            continue;
        frame->step = step_to_return(binary, frame->text, frame->address);
        frame->is_trampoline =
            frame->text->role != PC_INTERRUPTED &&
            code_site_at(resolver, binary, frame->address + frame->step) & SITE_IS_TRAMPOLINE;
        if (frame->is_trampoline && frame->text->is_after_interrupted)
            frame->is_placed = frame->is_trampoline = false;
    }
    return has_proof ? NULL : check_frames(resolver, state, module, binary);
}

static bool has_place(const struct trace_module *module)
{
    array_each (frame, &module->frames)
        if ((*frame)->is_placed)
            return true;
    return false;
}

static void offer(struct trace_resolver *resolver, const struct trace_state *state,
                  struct trace_module *module, struct binary *binary)
{
    const char *objection = try_file(resolver, state, module, binary);
    if (objection) {
        refuse(resolver, state, module, binary, objection);
    } else if (has_place(module)) {
        module->binary = binary;
        module->state = module->build_id.size ? TRACE_FILE_PROVED : TRACE_FILE_UNPROVED;
        module->rejected = NULL;
    } else {
        unplace(module);
        if (module->rejected)
            return;
        module->rejected = binary;
        module->objection = "the trace does not show where it was loaded";
    }
}

/* The user's executable may have had another name. But a log may have other programs' traces too,
 * and a single frame of theirs could fit it by chance. */
static bool may_be_renamed_executable(const struct trace_module *module)
{
    if (!is_named(module) || module->build_id.size || !may_name_executable(module->name))
        return false;
    array_each (frame, &module->frames)
        if (!is_same_place((*frame)->text, module->frames.items[0]->text))
            return true;
    return false;
}

void place_module(struct trace_resolver *resolver, struct trace_state *state,
                  struct trace_module *module)
{
    unplace(module);
    module->state = TRACE_FILE_MISSING;
    const binary_array *candidates = candidate_files(resolver, module);
    for (size_t i = 0; i < candidates->count && !module->binary; i++)
        offer(resolver, state, module, candidates->items[i]);
    if (!module->binary && resolver->executable && may_be_renamed_executable(module))
        offer(resolver, state, module, resolver->executable);
}

void check_modules_together(struct trace_resolver *resolver, struct trace_state *state)
{
    mark_named_trampolines(state);
    /* All are judged before any goes, since a frame beneath one without a place is hardly checked.
     */
    string_array objections = {0};
    array_each (each, &state->modules) {
        const struct trace_module *module = *each;
        array_push(&objections, module->state == TRACE_FILE_UNPROVED
                                    ? check_frames(resolver, state, module, module->binary)
                                    : NULL);
    }
    for (size_t i = 0; i < objections.count; i++)
        if (objections.items[i])
            refuse(resolver, state, state->modules.items[i], state->modules.items[i]->binary,
                   objections.items[i]);
    array_deinit(&objections);
}
