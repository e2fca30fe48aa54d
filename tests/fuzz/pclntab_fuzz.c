/* Go's table of functions. The same bytes serve as the trees of inlined calls, and as the list of
 * modules. */
#include "cmd/engine/runtime/go/packages.h"
#include "cmd/engine/runtime/go/pclntab.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { FUNCTIONS = 64 };
    struct pclntab table;
    go_origin_of(go_package_of("a.b/c%2ed.(*T).f"), (struct span){data, size});
    go_origin_of((struct span){data, size}, span_of_string("mod\ta.b/c\tv1\n"));
    if (!pclntab_parse((struct span){data, size}, &table))
        return 0;
    table.function_data = (struct span){data, size};
    pclntab_fits_function_data(&table);
    go_level_array levels = {0};
    for (uint64_t i = 0; i < MIN(table.function_count, FUNCTIONS); i++) {
        const uint64_t start = span_element(table.functions, 2 * i, 4);
        const uint64_t end = span_element(table.functions, 2 * i + 2, 4);
        struct go_function function;
        if (!pclntab_function_at(&table, (start + end) / 2, &function))
            continue;
        pclntab_levels(&table, &function, (start + end) / 2, &levels);
        pclntab_pointer_at(&table, &function, (start + end) / 2, 8 * ((int64_t)i % 4 - 2),
                           i % 3 == 0);
    }
    array_deinit(&levels);
    return 0;
}
