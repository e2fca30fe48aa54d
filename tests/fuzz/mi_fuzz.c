/* The lines that a client of GDB/MI sends. */
#include <fcntl.h>
#include <unistd.h>

#include "cmd/gdb/gdb.h"
#include "cmd/mi/mi.h"
#include "cmd/mi/request.h"
#include "core/base/lines.h"
#include "tests/fuzz/fuzz.h"

/* Console commands have a target of their own. They, and these, could write files, leave the
 * folder or open something else. */
static bool is_safe(struct span line)
{
    static const char *const unsafe[] = {"interpreter-exec", "gdb-set",    "environment-cd",
                                         "target-",          "file-exec-", "file-symbol-"};
    struct mi_request request = {0};
    bool is_harmless = true;
    if (mi_request_parse(line, &request, NULL)) {
        is_harmless = request.command != NULL;
        for (size_t i = 0; is_harmless && i < COUNT_OF(unsafe); i++)
            is_harmless = !span_starts_with(span_of_string(request.command), unsafe[i]);
    }
    mi_request_deinit(&request);
    return is_harmless;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span text = {data, size};
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, text, true, &line);)
        if (!is_safe(line))
            return 0;
    const int requests = open(fuzz_file(text), O_RDONLY);
    if (requests < 0 || dup2(requests, STDIN_FILENO) < 0)
        abort();
    close(requests);
    AUTO_SETTINGS settings = {
        .sink = console(),
        .paths = {.no_system_debug_dir = true, .no_debuginfod = true},
        .report = {.arguments = ARGUMENTS_SCALARS, .format = FORMAT_DEFAULTS}};
    const struct gdb_request request = {
        {"core", .executable = "prog"}, .front_end = mi_create(3), .forbids_shell = true};
    session_release(gdb_run(&settings, &request).session);
    mi_destroy(request.front_end);
    return 0;
}
