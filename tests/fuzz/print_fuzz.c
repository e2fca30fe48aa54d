/* An expression, in each language, for its value and for its type; and the same text as printf's.
 */
#include "cmd/gdb/gdb.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const languages[] = {"c", "c++", "rust"};
    static const char *const commands[] = {"print", "printf", "whatis"};
    struct sink nowhere = SINK_OF(NULL, NULL);
    AUTO_SETTINGS settings = {.sink = &nowhere,
                              .paths = {.no_system_debug_dir = true, .no_debuginfod = true},
                              .report.format = FORMAT_DEFAULTS};
    struct arena *arena = &settings.arena;
    const char *text = arena_text(arena, (struct span){data, size});
    struct gdb_request request = {.is_batch = true, .forbids_shell = true};
    if (size % 2)
        request.files = (struct crash_files){"core", .executable = "prog"};
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        array_push(
            &request.commands,
            (struct gdb_command){.text = arena_format(arena, "set language %s", languages[i])});
        for (size_t j = 0; j < COUNT_OF(commands); j++)
            array_push(
                &request.commands,
                (struct gdb_command){.text = arena_format(arena, "%s %s", commands[j], text)});
    }
    session_release(gdb_run(&settings, &request).session);
    array_deinit(&request.commands);
    return 0;
}
