/* The name of a file in the spool. */
#include "cmd/spool/sample.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = string_format("%.*s", (int)size, size ? (const char *)data : "");
    struct sample_name parsed;
    /* Only what parses is ever removed. */
    if (sample_name_parse(name, &parsed) && name[parsed.stem_size] != '.')
        abort();
    return 0;
}
