/* A regular expression in each syntax; after a NUL, the text that it is matched with. */
#include "core/base/pattern.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER input = {0};
    buffer_append(&input, (struct span){data, size});
    const char *source = buffer_text(&input);
    for (enum pattern_syntax syntax = PATTERN_BASIC; syntax <= PATTERN_PYTHON; syntax++) {
        AUTO_PATTERN *pattern = pattern_compile(source, syntax, NULL);
        if (pattern)
            pattern_matches(pattern, source + MIN(strlen(source) + 1, size));
    }
    return 0;
}
