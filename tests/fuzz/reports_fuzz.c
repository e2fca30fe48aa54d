/* Stored reports, as triage splits, symbolizes and groups them. */
#include <locale.h>

#include "cmd/triage/cores.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct settings settings = {
        .sink = console(), .paths = {.no_system_debug_dir = true, .no_debuginfod = true}};
    setlocale(LC_CTYPE, "C.UTF-8");
    struct groups groups = {.sink = console(), .lock = PTHREAD_MUTEX_INITIALIZER};
    struct workers workers;
    workers_init(&workers, &settings);
    struct core_reader reader = {&groups, .workers = &workers};
    FILE *stream = fopen(fuzz_file((struct span){data, size}), "re");
    groups_add_reports(&reader, stream, "input");
    fclose(stream);
    groups_sort(&groups);
    groups_deinit(&groups);
    workers_finish(&workers);
    array_each (worker, &workers)
        session_release(worker->session);
    diag_deinit(&workers.diag);
    free(workers.items);
    return 0;
}
