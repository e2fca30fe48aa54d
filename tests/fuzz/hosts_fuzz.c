/* The section .debug_gdb_scripts. */
#include "cmd/engine/script_hosts.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    section_script_array scripts = {0};
    section_scripts_read((struct span){data, size}, &arena, &scripts);
    array_deinit(&scripts);
    arena_deinit(&arena);
    return 0;
}
