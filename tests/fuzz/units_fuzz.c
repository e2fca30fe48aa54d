/* An executable's DWARF: every unit's records, and then the values that they describe in a core. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const cores[] = {"core", "core-c++", "core-clang"};
    struct session *session = fuzz_start_session(NULL);
    struct binary *binary = fuzz_binary(session, (struct span){data, size});
    if (binary) {
        struct index *index = index_create(binary, RECORD_ARGUMENTS);
        struct index *detailed = index_create(binary, RECORD_LOCALS);
        detailed->dwarf_owner = index;
        index_complete_both(index, detailed);
        index_destroy(detailed);
        index_destroy(index);
        /* The seeds' build ids start with the number of their core. */
        fuzz_report(session, cores[span_element(binary->elf->build_id, 0, 1) % COUNT_OF(cores)],
                    binary, true);
    }
    session_release(session);
    return 0;
}
