/* A compressed core, as far as its list of modules, with a second pass. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session session;
    struct crash crash;
    uint8_t byte;
    fuzz_start_session(&session, NULL);
    free(crash_open(&crash, &session, fuzz_file((struct span){data, size}), NULL));
    array_each (segment, &crash.core.segments)
        core_read(&crash.core, segment->address, &byte, 1);
    crash_fetch_missed(&crash);
    crash_close(&crash);
    session_deinit(&session);
    return 0;
}
