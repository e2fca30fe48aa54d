/* owners CORE: lists the first thread's frames, each as its owner, the evidence and its function.
 */
#include "tests/client/client.h"

void list_owners(char *const *words)
{
    struct session *session = start_session(NULL, NULL);
    struct program *program = open_core(session, words[0], NULL);
    struct frame_facts frame;
    for (size_t level = 0; program_frame(program, 0, level, &frame, NULL); level++) {
        struct ownership owned;
        CHECK(frame_find_owner(program, frame.id, &owned, NULL));
        fprintf(findings, "%s %s %s\n", owner_names[owned.owner],
                owner_evidence[owned.evidence].name, frame.location->function ?: "??");
    }
    program_close(program);
    session_release(session);
}
