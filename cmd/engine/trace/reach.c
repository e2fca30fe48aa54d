#include "cmd/engine/trace/reach.h"

#include "cmd/engine/trace/evidence.h"
#include "core/arch/code.h"

enum { MOST_FUNCTIONS = 32 };

void reach_deinit(struct reach *reach)
{
    array_deinit(&reach->functions);
    array_deinit(&reach->calls);
}

bool reach_holds(const struct reach *reach, uint64_t address)
{
    array_each (function, &reach->functions)
        if (range_holds(*function, address))
            return true;
    return false;
}

static void add_function(struct trace_resolver *resolver, struct binary *binary, uint64_t address,
                         struct reach *reach)
{
    struct range function;
    if (reach_holds(reach, address))
        return;
    if (binary_plt_at(binary, address)) {
        reach->jumps_to_stub = true;
        array_push(&reach->calls, address);
    } else if (reach->functions.count < MOST_FUNCTIONS &&
               function_around(resolver, binary, address, &function) &&
               function.end - function.start <= LONGEST_DECODED) {
        array_push(&reach->functions, function);
    } else {
        reach->is_open = true;
    }
}

static void read_function(struct trace_resolver *resolver, struct binary *binary,
                          struct range function, struct reach *reach)
{
    const struct arch *arch = arch_of_binary(binary);
    const struct span code =
        span_slice(elf_bytes_at(binary->elf, function.start), 0, function.end - function.start);
    u64_array jumps = {0};
    instruction_array instructions = {0};
    reach->is_open = !code_list_jumps(arch, code, function.start, &jumps) ||
                     !code_list_instructions(arch, code, function.start, &instructions);
    array_each (jump, &jumps)
        add_function(resolver, binary, truncate_to(*jump, arch->word_size), reach);
    array_each (instruction, &instructions) {
        const uint64_t target = truncate_to(instruction->target, arch->word_size);
        const bool runs_on = instruction->end == function.end && !instruction->is_call &&
                             !instruction->may_leave && !target;
        /* A retpoline calls into itself, and then returns to any address. */
        const bool calls_inside =
            instruction->is_call && target != function.start && range_holds(function, target);
        reach->is_open |= runs_on || calls_inside;
        reach->calls_through_pointer |= instruction->is_call && !target;
        if (instruction->is_call && target)
            array_push(&reach->calls, target);
    }
    array_deinit(&jumps);
    array_deinit(&instructions);
}

struct reach reach_from(struct trace_resolver *resolver, struct binary *binary, uint64_t address)
{
    struct reach reach = {0};
    add_function(resolver, binary, address, &reach);
    reach.is_open |= arch_of_binary(binary)->thumb != NULL;
    for (size_t i = 0; i < reach.functions.count && !reach.is_open; i++)
        read_function(resolver, binary, reach.functions.items[i], &reach);
    return reach;
}

bool call_stays_in_file(struct trace_resolver *resolver, struct binary *binary, uint64_t address)
{
    const uint64_t target = target_of_call(binary, address);
    if (!target)
        return false;
    AUTO_REACH reach = reach_from(resolver, binary, target);
    return !reach.is_open && !reach.jumps_to_stub && reach.functions.count == 1 &&
           reach.functions.items[0].start == target;
}

/* What a handler needs to write a trace. */
static bool is_known_to_return(const char *name)
{
    static const char *const starts[] = {
        "backtrace", "write",         "fwrite",         "fput",          "put",    "fflush",
        "printf",    "fprintf",       "dprintf",        "snprintf",      "syslog", "strlen",
        "mem",       "malloc",        "free",           "getpid",        "gettid", "fileno",
        "time",      "clock_gettime", "errno_location", "stack_chk_fail"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(name + strspn(name, "_"), starts[i]))
            return true;
    return false;
}

bool function_only_returns(struct trace_resolver *resolver, struct binary *binary, uint64_t address)
{
    u64_array pending = {0};
    array_push(&pending, address);
    bool returns = true;
    for (size_t i = 0; returns && i < pending.count; i++) {
        AUTO_REACH reach = reach_from(resolver, binary, pending.items[i]);
        returns = i < MOST_FUNCTIONS && !reach.is_open && !reach.calls_through_pointer;
        array_each (call, &reach.calls) {
            struct symbol stub;
            if (!binary_plt_at(binary, *call))
                array_push(&pending, *call);
            else
                returns &= binary_plt_stub(binary, *call, &stub) && is_known_to_return(stub.name);
        }
    }
    array_deinit(&pending);
    return returns;
}
