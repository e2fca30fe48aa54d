/* A perf map, which must read the same whole as in two parts. */
#include "cmd/engine/runtime/jit/perf_map.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span text = {data, size};
    struct perf_map whole = {0}, grown = {0};
    buffer_append(&whole.text, text);
    perf_map_parse(&whole, true);
    buffer_append(&grown.text, span_slice(text, 0, size / 2));
    perf_map_parse(&grown, false);
    buffer_append(&grown.text, span_slice(text, size / 2, size));
    perf_map_parse(&grown, true);
    if (whole.symbols.count != grown.symbols.count || whole.first_bad_line != grown.first_bad_line)
        abort();
    array_each (symbol, &whole.symbols) {
        const struct perf_symbol *found =
            perf_map_find(&grown, grown.symbols.count, symbol->range.start);
        if (found ? !perf_map_name(&grown, found).size : symbol == array_last(&whole.symbols))
            abort();
    }
    perf_map_deinit(&whole);
    perf_map_deinit(&grown);
    return 0;
}
