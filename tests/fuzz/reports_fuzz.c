/* Stored reports, as triage splits, symbolizes and groups them. */
#include "cmd/triage/cores.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pile pile = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct session session;
    fuzz_start_session(&session, NULL);
    struct core_reader reader = {&pile, &session, PTHREAD_MUTEX_INITIALIZER};
    FILE *stream = fopen(fuzz_file((struct span){data, size}), "re");
    pile_add_reports(&reader, stream, "input");
    fclose(stream);
    pile_sort(&pile);
    pile_deinit(&pile);
    session_deinit(&session);
    return 0;
}
