/* A cache file: as it is, and then with its parts under checksums that are right. */
#include "tests/fuzz/fuzz.h"

static void report_with(const char *path)
{
    struct session session;
    const char *failure;
    fuzz_start_session(&session, NULL);
    struct binary *binary = finder_open(&session.finder, "prog", &failure);
    struct index *index = session_index(&session, binary, RECORD_ARGUMENTS);
    if (!cache_file_open(path, &index->cache)) {
        struct symbols *symbols = binary_symbols(binary);
        pool_extend(&index->pool, &index->cache);
        symbols->by_address =
            cache_file_bytes(&index->cache, PART_SYMBOLS_BY_ADDRESS, 0, UINT64_MAX);
        symbols->by_name = cache_file_bytes(&index->cache, PART_SYMBOLS_BY_NAME, 0, UINT64_MAX);
        session.cache.path = "no-cache-here";
        fuzz_report(&session, "core", binary, false);
    }
    session_deinit(&session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct cache_file sound;
    if (!sound.body.size && cache_file_open("index", &sound))
        abort();
    report_with(fuzz_file((struct span){data, size}));

    span_array parts[PART_COUNT] = {0};
    for (size_t i = 0; i < PART_COUNT; i++)
        array_push(&parts[i], span_slice((struct span){data, size},
                                         (uint64_t)(sound.parts[i].data - sound.mapping.bytes.data),
                                         sound.parts[i].size));
    if (cache_file_write("resealed", sound.stamp, true, parts))
        abort();
    report_with("resealed");
    for (size_t i = 0; i < PART_COUNT; i++)
        array_deinit(&parts[i]);
    return 0;
}
