/* The names in a .gdb_index or a .debug_names section, a name's key, and the names after
 * `using` in source text. */
#include "cmd/engine/lookup/written_using.h"
#include "index/names/hints.h"
#include "tests/fuzz/fuzz.h"

static void scan_source(struct span text)
{
    struct arena arena = {0};
    written_using_array usings = {0};
    list_written_usings(text, &arena, &usings);
    array_each (using, &usings)
        using_ends_in(using, "main");
    array_deinit(&usings);
    arena_deinit(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span bytes = {data, size};
    static struct mapped_file file;
    if (!file.bytes.size && !file_map(NULL, "strings", &file, NULL))
        abort();
    struct section strings = {.stored = file.bytes, .size = file.bytes.size};
    u64_array units = {0};
    units_in_gdb_index(bytes, "main", &units);
    units_in_debug_names(bytes, &strings, span_of_string("main"), &units);
    array_deinit(&units);
    AUTO_BUFFER name = {0};
    buffer_append(&name, bytes);
    name_key(buffer_text(&name));
    scan_source(bytes);
    return 0;
}
