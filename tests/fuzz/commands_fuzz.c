/* A file of gdb's commands. */
#include "cmd/gdb/gdb.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* These would write files, leave the folder, read other files, fill memory or never end. The
     * last three could join two parts of such a word. */
    static const char *const unsafe[] = {"log",  "cd", "so",    "cor",  "while", "du",
                                         "appe", "ev", "max-v", "$arg", "\\\n",  "\\\r"};
    for (size_t i = 0; i < COUNT_OF(unsafe); i++)
        if (memmem(data, size, unsafe[i], strlen(unsafe[i])))
            return 0;
    AUTO_SETTINGS settings = {
        .sink = console(),
        .paths = {.no_system_debug_dir = true, .no_debuginfod = true},
        .report = {.arguments = ARGUMENTS_SCALARS, .format = FORMAT_DEFAULTS}};
    struct gdb_command file = {fuzz_file((struct span){data, size}), .is_file = true};
    const struct gdb_request request = {
        {"core", .executable = "prog"}, {&file, 1, 1}, .is_batch = true, .forbids_shell = true};
    session_release(gdb_run(&settings, &request).session);
    return 0;
}
