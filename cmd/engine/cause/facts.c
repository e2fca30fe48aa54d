#include "cmd/engine/cause/facts.h"

#include <inttypes.h>

#include "cmd/engine/cause/activity.h"
#include "cmd/engine/cause/failed_thread.h"
#include "cmd/engine/cause/holders.h"
#include "cmd/engine/cause/kept_calls.h"
#include "cmd/engine/cause/watchdog.h"
#include "cmd/engine/format/address_name.h"

struct crash_facts crash_facts_gather(struct program *program)
{
    struct crash_facts facts = {program,
                                &program->process,
                                .has_memory = program_gives(program, GIVES_MEMORY),
                                .replay = arena_new(&program->arena, struct call_replay),
                                .crashed = thread_frames_of(program, 0),
                                .signal = program->target->signal};
    facts.replay->calls =
        kept_calls_read(&program->target->excerpts[EXCERPT_CALL], &program->arena);
    if (!facts.has_memory) {
        pass_handlers_by_names(&facts);
        return facts;
    }
    find_original_signal(&facts);
    program->runtimes.language->find_failure(&facts);
    return facts;
}

static void add_wait_graph(struct crash_facts *facts)
{
    if (facts->has_memory && !facts->waits.waits)
        facts->waits = wait_graph_of(facts->program, crashed_thread_number(facts),
                                     facts->was_handled ? facts->interrupted : NULL);
}

void crash_facts_add_waits(struct crash_facts *facts)
{
    if (!facts->has_memory || facts->waits.waits)
        return;
    add_wait_graph(facts);
    const bool is_from_outside = is_seen_from_outside(facts);
    facts->watchdog = is_from_outside ? NULL : watchdog_function(facts);
    facts->watchdog_thread = facts->watchdog ? crashed_thread_number(facts) : 0;
    if (is_from_outside || facts->watchdog)
        crash_facts_add_activities(facts);
}

void crash_facts_add_activities(struct crash_facts *facts)
{
    add_wait_graph(facts);
    facts->activities = activities_of(facts);
    if (facts->has_memory)
        add_waits_from_stacks(facts);
}

void crash_facts_take_frames(struct crash_facts *facts, size_t thread)
{
    if (thread + 1 == crashed_thread_number(facts))
        return;
    array_deinit(&facts->crashed.frames);
    facts->crashed = thread_frames_of(facts->program, thread);
    facts->runtime_failure = NULL;
}

void crash_facts_deinit(struct crash_facts *facts)
{
    array_deinit(&facts->crashed.frames);
    wait_graph_deinit(&facts->waits);
    free(facts->activities);
}

size_t crashed_thread_number(const struct crash_facts *facts)
{
    return (size_t)(facts->crashed.stack - facts->program->stacks) + 1;
}

bool signal_is_from_outside(const struct crash_facts *facts)
{
    const struct signal_info *signal = &facts->signal;
    return signal_was_sent(signal) && signal->sender_pid != facts->process->target->pid;
}

uint64_t word_at(const struct crash_facts *facts, uint64_t address, int64_t index)
{
    return process_word_at(facts->process, address, index);
}

struct suspect instruction_at(const struct crash_facts *facts, const struct machine_frame *frame)
{
    const struct arch *arch = facts->process->arch;
    uint8_t code[16];
    struct suspect suspect = {0};
    if (process_read(facts->process, frame->pc, code, sizeof code) == READ_OK)
        suspect = arch->read_suspect((struct span){code, sizeof code}, frame->pc, frame->registers);
    if (suspect.is_in_memory &&
        !process_read_uint(facts->process, suspect.operand, suspect.size, &suspect.operand))
        return (struct suspect){0};
    return suspect;
}

void append_data_name(const struct crash_facts *facts, uint64_t address, struct buffer *out)
{
    AUTO_BUFFER name = {0};
    append_address_name(facts->program, address, &name);
    if (name.size)
        buffer_append(out, span_slice(buffer_span(&name), strlen(" <"), name.size - strlen(" <>")));
    else
        buffer_format(out, "0x%" PRIx64, address);
}
