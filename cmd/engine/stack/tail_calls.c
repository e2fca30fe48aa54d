#include "cmd/engine/stack/tail_calls.h"

#include "core/process/linking.h"

enum { MAX_TAIL_CALL_DEPTH = 100, MAX_TAIL_CALL_STEPS = 10000 };

static uint64_t call_target(struct program *program, struct module *module,
                            const struct record *record, const struct call_site *call)
{
    if (call->flags & CALL_TO_ADDRESS)
        return call->target_address + module->bias;
    const char *name =
        call->flags & CALL_BY_NAME ? pool_string(record->pool, call->target_name) : NULL;
    if (!name)
        return 0;
    const uint64_t key = hash_mix(hash_bytes(span_of_string(name)), (uintptr_t)module);
    /* Kept plus one, so that an unknown target is remembered too. */
    uint64_t known = map_get(&program->call_targets, key).number;
    if (!known) {
        known = process_resolve(&program->process, module, name) + 1;
        map_put_number(&program->call_targets, key, known);
    }
    return known - 1;
}

struct tail_call {
    uint64_t return_address, target;
    bool target_is_split;
};
typedef ARRAY(struct tail_call) tail_call_array;

/* False unless a function that has a record starts there. */
static bool list_tail_calls(struct program *program, uint64_t entry, tail_call_array *out)
{
    struct module *module;
    struct record record;
    if (!entry || !program_record(program, entry, &module, &record) ||
        record.entry + module->bias != entry || !record_scope(&record).origin)
        return false;
    struct cursor sites = cursor_over(record.call_sites);
    for (struct call_site call;
         (record.flags & RECORD_LISTS_TAIL_CALLS) && record_next_call_site(&record, &sites, &call);)
        if (call.flags & CALL_IS_TAIL)
            array_push(out, (struct tail_call){call.return_address + module->bias,
                                               call_target(program, module, &record, &call),
                                               call.flags & CALL_TO_SPLIT});
    return true;
}

static bool is_past_limits(const struct program *program, size_t depth, size_t steps)
{
    if (depth < MAX_TAIL_CALL_DEPTH && steps < MAX_TAIL_CALL_STEPS)
        return false;
    diag_warn(program->target->diag,
              "tail calls passed the limit of %d in a row or %d in one search; the frames and "
              "values on entry that depend on them are left out",
              MAX_TAIL_CALL_DEPTH, MAX_TAIL_CALL_STEPS);
    return true;
}

struct search {
    struct program *program;
    uint64_t goal;
    size_t steps, depth;
    uint64_t route[MAX_TAIL_CALL_DEPTH];

    bool found;
    size_t length, shared_start, shared_end;
    uint64_t first_route[MAX_TAIL_CALL_DEPTH];
};

static bool note_route(struct search *search)
{
    if (!search->found) {
        search->found = true;
        search->length = search->shared_start = search->shared_end = search->depth;
        memcpy(search->first_route, search->route, sizeof search->route);
        return search->depth;
    }
    size_t start = 0, end = 0;
    while (start < MIN(search->shared_start, search->depth) &&
           search->route[start] == search->first_route[start])
        start++;
    while (end < MIN(search->shared_end, search->depth) &&
           search->route[search->depth - 1 - end] == search->first_route[search->length - 1 - end])
        end++;
    search->shared_start = start;
    search->shared_end = end;
    return start || end;
}

static bool is_on_route(const struct search *search, uint64_t return_address)
{
    for (size_t i = 0; i < search->depth; i++)
        if (search->route[i] == return_address)
            return true;
    return false;
}

/* False once nothing can be certain. */
static bool follow(struct search *search, uint64_t target)
{
    if (target == search->goal)
        return note_route(search);
    tail_call_array calls = {0};
    bool certain = !is_past_limits(search->program, search->depth, ++search->steps) &&
                   list_tail_calls(search->program, target, &calls);
    /* Before any other function's record is made for nothing. */
    array_each (call, &calls)
        certain &= call->target != 0;
    for (size_t i = calls.count; certain && i--;) {
        if (is_on_route(search, calls.items[i].return_address))
            continue;
        search->route[search->depth++] = calls.items[i].return_address;
        certain = follow(search, calls.items[i].target);
        search->depth--;
    }
    array_deinit(&calls);
    return certain;
}

static uint64_t *search_routes(struct program *program, uint64_t target, uint64_t goal)
{
    struct search search = {program, goal, .steps = 0};
    if (!follow(&search, target))
        search.length = search.shared_start = search.shared_end = 0;
    uint64_t *chain = arena_allocate(&program->arena, (search.length + 1) * sizeof *chain),
             *next = chain;
    for (size_t i = search.length; i--;)
        if (i < search.shared_start || i >= search.length - search.shared_end)
            *next++ = search.first_route[i];
    return chain;
}

static bool names_callee(const struct pc_info *caller, const struct pc_info *callee)
{
    const char *called = pool_string(caller->record.pool, caller->call.target_name);
    const char *own =
        callee->has_record
            ? origin_get(callee->record.pool, record_scope(&callee->record).origin).symbol
            : NULL;
    return called && own && strcmp(called, own) == 0;
}

/* A slot stays as it was bound, so a running process need not stop again for it. */
static bool read_slot(struct process *process, uint64_t address, uint64_t *out)
{
    if (!target_is_running(process->target))
        return process_read_word(process, address, out);
    const struct probe probe = target_start_probe(process->target);
    const bool is_read = process_read_word(process, address, out);
    target_end_probe(process->target, probe);
    return is_read;
}

/* A call that was made through the PLT has left its slot bound to the right module. To find that by
 * the name alone would open every library that was loaded before it. 0 for any other call. */
static uint64_t bound_target(struct program *program, const struct pc_info *caller)
{
    struct process *process = &program->process;
    const struct module *from = caller->module;
    const uint64_t stub =
        unwinder_call_target(&program->unwinder, caller->call.return_address + from->bias);
    const uint64_t slot = stub ? binary_plt_slot(from->binary, stub - from->bias) : 0;
    uint64_t bound;
    struct module *to = slot && read_slot(process, slot + from->bias, &bound)
                            ? process_module_at(process, bound)
                            : NULL;
    const struct binary *binary =
        to && to != from && !to->is_vdso ? module_binary(process, to) : NULL;
    const char *name = pool_string(caller->record.pool, caller->call.target_name);
    struct symbol symbol;
    return binary && name && symbol_find_exported(&binary->exported, name, &symbol)
               ? symbol.address + to->bias
               : 0;
}

uint64_t call_target_of(struct program *program, const struct pc_info *caller,
                        const struct pc_info *callee)
{
    /* The usual case needs no search by name. */
    if ((caller->call.flags & CALL_BY_NAME) && caller->module == callee->module &&
        names_callee(caller, callee))
        return callee->entry;
    const uint64_t bound = caller->call.flags & CALL_BY_NAME ? bound_target(program, caller) : 0;
    return bound ?: call_target(program, caller->module, &caller->record, &caller->call);
}

const uint64_t *tail_calls_between(struct program *program, const struct pc_info *callee,
                                   const struct pc_info *caller)
{
    static const uint64_t none;
    if (!caller->has_call || !callee->entry)
        return &none;
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)caller), callee->entry);
    uint64_t *chain = map_get(&program->tail_call_chains, key).pointer;
    if (!chain) {
        chain = search_routes(program, call_target_of(program, caller, callee), callee->entry);
        map_put_pointer(&program->tail_call_chains, key, chain);
    }
    return chain;
}

static bool can_return_to(struct program *program, uint64_t entry)
{
    tail_call_array pending = {0};
    struct map seen = {0};
    bool can = !list_tail_calls(program, entry, &pending);
    for (size_t checked = 0, next = 0; !can && next < pending.count; next++) {
        for (; checked < pending.count; checked++)
            can |= !pending.items[checked].target || pending.items[checked].target == entry ||
                   pending.items[checked].target_is_split;
        const uint64_t target = pending.items[next].target;
        if (!can && !map_get(&seen, target).number)
            can = is_past_limits(program, 0, seen.count) ||
                  !list_tail_calls(program, target, &pending);
        map_put_number(&seen, target, 1);
    }
    array_deinit(&pending);
    map_deinit(&seen);
    return can;
}

bool may_tail_call_itself(struct program *program, const struct pc_info *info)
{
    enum { NO = 1, YES };
    uint64_t answer = map_get(&program->self_calls, info->entry).number;
    if (!answer) {
        answer = can_return_to(program, info->entry) ? YES : NO;
        map_put_number(&program->self_calls, info->entry, answer);
    }
    return answer == YES;
}
