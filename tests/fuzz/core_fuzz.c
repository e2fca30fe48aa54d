/* A core: its headers, notes, link map and stacks. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session *session = fuzz_start_session(NULL);
    fuzz_report(session, fuzz_file((struct span){data, size}), NULL, false);
    session_release(session);
    return 0;
}
