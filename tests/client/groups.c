/* groups PROGRAM CORE: what the threads of a crash do, apart from the one that failed. */
#include "cmd/engine/activity.h"
#include "tests/client/client.h"

void check_groups(char *const *words)
{
    struct session *session = start_session(NULL, NULL);
    struct program *program = open_core(session, words[1], words[0]);
    struct arena arena = {0};
    struct thread_groups groups;
    CHECK(program_thread_groups(program, 1, &arena, &groups, NULL));
    /* The groups outlive the program. */
    program_close(program);
    session_release(session);
    array_each (group, &groups)
        CHECK(group->thread_count && group->threads[0] > 1);
    fprintf(findings, "%s\n", thread_groups_sentence(groups, 2, &arena));
    arena_deinit(&arena);
}
