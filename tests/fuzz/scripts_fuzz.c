/* The lines and blocks of a command file, read but not run. */
#include "cmd/gdb/script.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fopen(fuzz_file((struct span){data, size}), "re");
    struct file_input in = file_input_of(file, "script");
    struct debugger debugger = {
        .control = {.user_arguments = "a 'b c' \"d\\\" e\" \\", .silence = 1}};
    for (const char *problem = NULL; !problem && !feof(file);) {
        AUTO_BLOCK block = {0};
        AUTO_BUFFER text = {0};
        problem = block_read(&in.input, BLOCK_IF, &block);
        for (struct cursor lines = cursor_over(buffer_span(&block.body)); cursor_left(&lines);)
            substitute_arguments(&debugger, cursor_string(&lines), &text);
    }
    free(in.text);
    fclose(file);
    return 0;
}
