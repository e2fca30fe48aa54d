/* A compressed core, as far as its list of modules, with a second pass. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session session;
    struct crash crash;
    uint8_t byte;
    fuzz_start_session(&session, NULL);
    free(crash_open(&crash, &session, fuzz_file((struct span){data, size}), NULL));
    if (crash.target) {
        array_each (region, &crash.target->regions)
            target_read(crash.target, region->address, &byte, 1);
        crash_fetch_missed(&crash);
    }
    crash_close(&crash);
    session_deinit(&session);
    return 0;
}
