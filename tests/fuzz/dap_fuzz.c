/* The bytes that a client of the Debug Adapter Protocol sends. */
#include <fcntl.h>

#include "cmd/dap/dap.h"
#include "cmd/gdb/gdb.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Console commands have a target of their own. They could write files, and the next three would
     * open something else. An escape could spell any of these. */
    static const char *const unsafe[] = {"repl",    "initCommands", "coreFile",
                                         "program", "pid",          "\\u00"};
    for (size_t i = 0; i < COUNT_OF(unsafe); i++)
        if (memmem(data, size, unsafe[i], strlen(unsafe[i])))
            return 0;
    const struct client_descriptors client = {open(fuzz_file((struct span){data, size}), O_RDONLY),
                                              open("/dev/null", O_WRONLY), .stray_output = -1};
    AUTO_SETTINGS settings = {
        .sink = console(),
        .paths = {.no_system_debug_dir = true, .no_debuginfod = true},
        .report = {.arguments = ARGUMENTS_SCALARS, .format = FORMAT_DEFAULTS}};
    const struct gdb_request request = {
        {"core", .executable = "prog"}, .front_end = dap_create(client), .forbids_shell = true};
    session_release(gdb_run(&settings, &request).session);
    dap_destroy(request.front_end);
    return 0;
}
