/* Stored reports, as triage splits, symbolizes and groups them. */
#include <locale.h>

#include "cmd/triage/cores.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct settings settings = {
        .sink = console(), .paths = {.no_system_debug_dir = true, .no_debuginfod = true}};
    setlocale(LC_CTYPE, "C.UTF-8");
    struct pile pile = {.sink = console(), .lock = PTHREAD_MUTEX_INITIALIZER};
    struct lanes lanes;
    lanes_init(&lanes, &settings);
    struct core_reader reader = {&pile, .lanes = &lanes};
    FILE *stream = fopen(fuzz_file((struct span){data, size}), "re");
    pile_add_reports(&reader, stream, "input");
    fclose(stream);
    pile_sort(&pile);
    pile_deinit(&pile);
    lanes_finish(&lanes);
    array_each (lane, &lanes)
        session_release(lane->session);
    diag_deinit(&lanes.diag);
    free(lanes.items);
    return 0;
}
