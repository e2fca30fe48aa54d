/* A plain file's store gives the file's bytes, whatever it has read ahead. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/dump/store.h"
#include "tests/unit/unit_test.h"

enum { FILE_SIZE = 5 * STORE_CACHED_PAGES * STORE_PAGE_SIZE + 123, LONGEST_READ = 5000 };

static void runs_and_jumps_give_the_files_bytes(void **state UNUSED)
{
    static uint8_t contents[FILE_SIZE];
    unsigned seed = 1;
    for (size_t i = 0; i < FILE_SIZE; i++)
        contents[i] = (uint8_t)rand_r(&seed);
    const int descriptor = memfd_create("core", MFD_CLOEXEC);
    assert_int_equal(write(descriptor, contents, FILE_SIZE), FILE_SIZE);
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", descriptor);
    struct diag diag;
    diag_init(&diag);
    struct store store;
    assert_true(store_open(&store, NULL, path, &diag, NULL));

    size_t offset = 0, ends_reached = 0;
    for (int round = 0; round < 5000; round++) {
        uint8_t bytes[LONGEST_READ];
        const size_t wanted = (size_t)rand_r(&seed) % LONGEST_READ;
        const size_t size = MIN(wanted, FILE_SIZE - offset);
        assert_int_equal(store_read(&store, offset, bytes, size), READ_OK);
        assert_memory_equal(bytes, contents + offset, size);
        offset += size;
        ends_reached += offset == FILE_SIZE;
        if (offset == FILE_SIZE || rand_r(&seed) % 50 == 0)
            offset = (size_t)rand_r(&seed) % FILE_SIZE;
    }
    assert_true(ends_reached > 0);
    assert_int_equal(store_read(&store, FILE_SIZE, contents, 1), READ_ABSENT);
    assert_int_equal(diag.warnings.count, 0);
    store_close(&store);
    diag_deinit(&diag);
    close(descriptor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_and_jumps_give_the_files_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
