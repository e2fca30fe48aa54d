/* llvm-symbolizer: an ELF file that is asked about its symbols, or else lines of requests. */
#include "cmd/cli/llvm/requests.h"
#include "core/base/lines.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_VISITED = 40 };

static void ask_about_file(struct session *session, struct binary *binary)
{
    struct object *object = object_create(session, binary);
    const struct symbol_table *table = &binary_symbols(binary)->tables[0];
    code_frame_array frames = {0};
    local_array locals = {0};
    for (uint32_t i = 0; i < MIN(table->count, MOST_VISITED); i++) {
        const struct symbol symbol = symbol_table_get(table, table->count - 1 - i);
        const uint64_t address = symbol.address + symbol.size / 2;
        object_code_at(object, address, &frames);
        object_data_at(object, address);
        object_locals_at(object, address, &locals);
    }
    array_deinit(&frames);
    array_deinit(&locals);
    object_destroy(object);
}

/* The file is fixed, so that no request names another. */
static void ask_requests(struct session *session, struct span text)
{
    struct symbolizer symbolizer = {
        session, "prog",
        .writer = {text.size % (STYLE_JSON + 1), FUNCTIONS_LINKAGE, .has_inlines = true}};
    struct line_reader reader = {0};
    string_array lines = {0};
    for (struct span line; line_next(&reader, text, true, &line);)
        array_push(&lines, arena_text(&symbolizer.arena, line));
    symbolizer_answer(&symbolizer, &lines, false);
    array_deinit(&lines);
    symbolizer_deinit(&symbolizer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session *session = fuzz_start_session(NULL);
    struct binary *binary = fuzz_binary(session, (struct span){data, size});
    if (binary)
        ask_about_file(session, binary);
    else
        ask_requests(session, (struct span){data, size});
    session_release(session);
    return 0;
}
