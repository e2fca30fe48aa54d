/* An executable's DWARF: every unit's records, and then the values that they describe in a core. */
#include "cmd/engine/site.h"
#include "tests/fuzz/fuzz.h"

/* What `info scope` says of the file alone, which may be an object file. */
static void describe_scopes(struct session *session, struct span file)
{
    enum { PLACES = 32 };
    struct program *program = program_open_unstarted(session, fuzz_file(file), NULL);
    if (!program)
        return;
    struct arena arena = {0};
    const struct region *largest = NULL;
    array_each (region, &program_target(program)->regions)
        if ((region->flags & PF_X) && (!largest || region->size > largest->size))
            largest = region;
    for (uint64_t i = 0; largest && i < PLACES; i++) {
        scoped_name_array names = {0};
        code_list_scope(program, largest->address + largest->size / PLACES * i, &arena, &names,
                        NULL);
        array_deinit(&names);
    }
    arena_deinit(&arena);
    program_close(program);
}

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
    describe_scopes(session, (struct span){data, size});
    session_release(session);
    return 0;
}
