/* The names in a .gdb_index or a .debug_names section, and a name's key. */
#include "index/names/hints.h"
#include "tests/fuzz/fuzz.h"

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
    return 0;
}
