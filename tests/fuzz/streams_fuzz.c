/* A compressed core, as far as its list of modules, with a second pass. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session session;
    struct program program;
    uint8_t byte;
    fuzz_start_session(&session, NULL);
    free(program_open(&program, &session, fuzz_file((struct span){data, size}), NULL));
    if (program.target) {
        array_each (region, &program.target->regions)
            target_read(program.target, region->address, &byte, 1);
        program_recover(&program);
    }
    program_deinit(&program);
    session_deinit(&session);
    return 0;
}
