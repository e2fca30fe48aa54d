/* Whether a trace's frames are one stack: each caller's call must be able to lead to the frame
 * above. It cannot where the lines of two traces are mixed, or an address is damaged. */
#include "cmd/engine/trace/evidence.h"
#include "cmd/engine/trace/reach.h"

enum link {
    LINK_UNKNOWN, /* as for a call through a pointer */
    LINK_PROVED,
    /* It takes further calls, whose frames an unwinder by frame pointers may have missed. */
    LINK_GAP,
    LINK_BROKEN,
};

/* An address of a file. */
struct code_point {
    struct binary *binary;
    uint64_t address;
};

static bool calls_may_lead_to(struct trace_resolver *resolver, struct binary *binary,
                              const struct reach *from, struct code_point callee, int depth,
                              int *budget)
{
    bool leads = from->calls_through_pointer;
    for (size_t i = 0; !leads && i < from->calls.count; i++) {
        uint64_t target = from->calls.items[i];
        struct symbol stub, own;
        if (binary_plt_stub(binary, target, &stub)) {
            leads = callee.binary != binary;
            if (leads || !symbol_find_exported(&binary->exported, stub.name, &own))
                continue;
            target = own.address;
        }
        if (--*budget < 0)
            return true;
        AUTO_REACH next = reach_from(resolver, binary, target);
        leads =
            (callee.binary == binary && reach_holds(&next, callee.address)) ||
            (depth > 1 && calls_may_lead_to(resolver, binary, &next, callee, depth - 1, budget));
    }
    return leads;
}

/* Only the table of exceptions may lead to such a part of a function. */
static bool is_cold_part(struct code_point point)
{
    struct symbol symbol;
    return symbols_at(binary_symbols(point.binary), point.address, &symbol) &&
           strstr(symbol.name, ".cold");
}

static enum link read_link(struct trace_resolver *resolver, struct code_point target,
                           struct code_point callee)
{
    enum { MOST_MISSED_FRAMES = 2, MOST_FUNCTIONS_READ = 256 };
    struct symbol stub, bound;
    /* Another file may have had that name too, so a stub refutes nothing. */
    if (binary_plt_stub(target.binary, target.address, &stub)) {
        if (!symbol_find_exported(&callee.binary->exported, stub.name, &bound))
            return LINK_UNKNOWN;
        AUTO_REACH reach = reach_from(resolver, callee.binary, bound.address);
        return reach_holds(&reach, callee.address) ? LINK_PROVED : LINK_UNKNOWN;
    }
    struct range function;
    const bool is_same_file = callee.binary == target.binary;
    if (is_same_file && function_around(resolver, target.binary, target.address, &function) &&
        range_holds(function, callee.address))
        return LINK_PROVED;
    AUTO_REACH reach = reach_from(resolver, target.binary, target.address);
    if (is_same_file && reach_holds(&reach, callee.address))
        return LINK_PROVED;
    if (reach.is_open || reach.jumps_to_stub || (is_same_file && is_cold_part(callee)))
        return LINK_UNKNOWN;
    return calls_may_lead_to(resolver, target.binary, &reach, callee, MOST_MISSED_FRAMES,
                             &(int){MOST_FUNCTIONS_READ})
               ? LINK_GAP
               : LINK_BROKEN;
}

static enum link link_by_code(struct trace_resolver *resolver, const struct placed_frame *caller)
{
    const struct placed_frame *callee = caller - 1;
    if (!caller->is_placed || !callee->is_placed || caller->was_running || caller->is_ambiguous ||
        caller->is_trampoline || callee->is_trampoline || caller->text->is_after_interrupted)
        return LINK_UNKNOWN;
    struct binary *binary = caller->module->binary;
    const uint64_t address = caller->address + caller->step;
    const struct code_point inside = {callee->module->binary,
                                      callee->address + callee->step - !callee->was_running};
    const uint64_t key = hash_mix(hash_mix(hash_mix(0, (uintptr_t)binary), address),
                                  hash_mix((uintptr_t)inside.binary, inside.address));
    const uint64_t known = map_get(&resolver->links, key).number;
    if (known)
        return (enum link)(known - 1);
    const uint64_t target = code_site_at(resolver, binary, address) & SITE_FOLLOWS_CALL
                                ? target_of_call(binary, address)
                                : 0;
    const enum link link =
        target ? read_link(resolver, (struct code_point){binary, target}, inside) : LINK_UNKNOWN;
    map_put_number(with_room(&resolver->links), key, link + UINT64_C(1));
    return link;
}

bool may_be_several_traces(const struct trace *trace)
{
    if (!trace->is_unbroken)
        return false;
    CLEANUP(map_deinit) struct map seen = {0};
    bool first_recurs = false, other_recurs = false;
    array_each (frame, &trace->frames) {
        const uint64_t key = hash_mix(0, frame->pc);
        const bool recurs = map_get(&seen, key).number;
        if (frame->pc == trace->frames.items[0].pc)
            first_recurs |= recurs;
        else
            other_recurs |= recurs;
        map_put_number(&seen, key, 1);
    }
    return first_recurs && other_recurs;
}

/* The first of two frames in a row that are one: a handler has written the interrupted pc over the
 * trampoline's. SIZE_MAX if there is none. */
static size_t find_overwritten(const struct trace_state *state)
{
    for (size_t i = 0; !state->may_be_mixed && i + 1 < state->trace->frames.count; i++)
        if (state->frames[i].text->role == PC_UNTOLD &&
            is_same_place(state->frames[i].text, state->frames[i + 1].text) &&
            (i + 2 == state->trace->frames.count || !state->frames[i + 2].is_trampoline))
            return i;
    return SIZE_MAX;
}

/* Of a frame after the first to the one above it. */
static enum link link_of(struct trace_resolver *resolver, const struct trace_state *state,
                         const struct placed_frame *frame)
{
    const struct trace_frame *text = frame->text;
    if (is_same_place(text, frame[-1].text) && text->function && frame[-1].text->function &&
        !state->trace->is_unbroken)
        return LINK_PROVED; /* it may be inlined */
    const enum link link = link_by_code(resolver, frame);
    /* Each trace starts at one call, which only a recursion would meet again. */
    const bool starts_again = state->trace->is_unbroken && text->pc == state->frames[0].text->pc;
    if ((starts_again && link != LINK_PROVED) || (link == LINK_GAP && state->trace->is_unbroken))
        return LINK_BROKEN;
    return link;
}

void check_links(struct trace_resolver *resolver, struct trace_state *state)
{
    const size_t count = state->trace->frames.count, overwritten = find_overwritten(state);
    size_t proved = 1, last_break = 0;
    for (size_t i = 1; i < count; i++) {
        const enum link link = i == overwritten || i - 1 == overwritten
                                   ? LINK_UNKNOWN
                                   : link_of(resolver, state, &state->frames[i]);
        if (link == LINK_PROVED && proved == i)
            proved++;
        state->has_gap |= link == LINK_GAP;
        if (link == LINK_BROKEN)
            last_break = i;
    }
    if (!last_break)
        return;
    state->sound_count = proved;
    if (last_break == 1 && !state->may_be_mixed) {
        state->is_damaged = true;
        state->frames[0].is_placed = false;
    }
}
