/* A file of gdb's commands. */
#include "cmd/gdb/gdb.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_SETTINGS settings = {
        .paths = {.no_system_debug_dir = true, .no_debuginfod = true},
        .report = {.arguments = ARGUMENTS_SCALARS, .format.elements = DEFAULT_ELEMENTS}};
    struct gdb_command file = {fuzz_file((struct span){data, size}), .is_file = true};
    struct session session;
    settings_start_session(&settings, &session);
    gdb_run(&settings, &session, (struct crash_files){"core", "prog"},
            &(gdb_command_array){&file, 1, 1}, true);
    session_deinit(&session);
    return 0;
}
