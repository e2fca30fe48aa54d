/* A compressed core, as far as its list of modules, with a second pass. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session *session = fuzz_start_session(NULL);
    const struct program_request request = {.core = fuzz_file((struct span){data, size})};
    struct program *program = program_open(session, &request, NULL);
    uint8_t byte;
    if (program)
        until_sound (program)
            array_each (region, &program->target->regions)
                target_read(program->target, region->address, &byte, 1);
    program_close(program);
    session_release(session);
    return 0;
}
