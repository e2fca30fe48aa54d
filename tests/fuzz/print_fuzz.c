/* An expression, in each language, for its value and for its type; and the same text as printf's.
 */
#include "cmd/gdb/debugger.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint16_t languages[] = {DW_LANG_C, DW_LANG_C_plus_plus, DW_LANG_Rust};
    AUTO_SETTINGS settings = {.sink = console(),
                              .paths = {.no_system_debug_dir = true, .no_debuginfod = true}};
    struct session session;
    settings_start_session(&settings, &session);
    struct debugger debugger = {&settings,
                                &session,
                                {"core", .executable = "prog"},
                                .print = FORMAT_DEFAULTS,
                                .max_value_size = DEFAULT_MAX_VALUE_SIZE,
                                .silence = 1};
    const char *text = arena_text(&settings.arena, (struct span){data, size});
    if (size % 2)
        debugger_load(&debugger);
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const struct type *type;
        bool is_type_name;
        debugger.language = languages[i];
        print_command(&debugger, text);
        printf_command(&debugger, text);
        debugger_evaluate_type(&debugger, text, &type, &is_type_name);
        debugger.out.size = 0;
    }
    debugger_deinit(&debugger);
    session_deinit(&session);
    return 0;
}
