/* Stored reports, as triage splits and groups them. */
#include "cmd/triage/reports.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pile pile = {.lock = PTHREAD_MUTEX_INITIALIZER};
    FILE *stream = fopen(fuzz_file((struct span){data, size}), "re");
    pile_add_reports(&pile, stream, "input");
    fclose(stream);
    pile_sort(&pile);
    pile_deinit(&pile);
    return 0;
}
