#include "cmd/engine/cause/thread_groups.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/stack/prefetch.h"

bool program_thread_groups(struct program *program, uint32_t left_out, struct arena *arena,
                           struct thread_groups *out, struct error *error)
{
    until_sound (program) {
        program_unwind(program, all_threads(program));
        struct crash_facts facts = crash_facts_gather(program);
        crash_facts_add_activities(&facts);
        *out = group_threads(&facts, left_out, arena);
        crash_facts_deinit(&facts);
    }
    return question_succeeded(program, NULL, error);
}
