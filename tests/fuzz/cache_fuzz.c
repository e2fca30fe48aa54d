/* A cache file: as it is, and then with its parts under checksums that are right. */
#include <dwarf.h>

#include "cmd/engine/name.h"
#include "tests/fuzz/fuzz.h"

static void take_declaration(void *context, const struct declaration *declaration)
{
    *(size_t *)context += strlen(declaration->text) + strlen(declaration->file ?: "");
}

static void list_definitions(const struct expression_scope *scope)
{
    AUTO_PATTERN *pattern = pattern_compile("a", PATTERN_BASIC, NULL);
    size_t size = 0;
    for (enum definition_kind kind = DEFINED_FUNCTIONS; kind <= DEFINED_TYPES; kind++)
        name_list_definitions(scope, kind, pattern, NULL, take_declaration, &size, NULL);
}

static void look_up_names(struct session *session)
{
    static const char *const names[] = {"main", "int", "size_t", "stdout", "main::argc", "nowhere"};
    AUTO_PROGRAM *program =
        program_open(session, &(struct program_request){"core", .executable = "prog"}, NULL);
    struct kept_values *kept = kept_values_create();
    struct frame_facts frame;
    for (size_t level = 0; program && level < 3 && program_frame(program, 0, level, &frame, NULL);
         level++) {
        const struct expression_scope scope = {program, frame.id, kept,
                                               .language = DW_LANG_C_plus_plus};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            AUTO_VALUE *value = value_evaluate(&scope, names[i], NULL);
            if (value)
                value_release(value_read(&scope, value, NULL));
        }
        if (!level)
            list_definitions(&scope);
    }
    kept_values_destroy(kept);
}

static void report_with(const char *path, enum record_detail detail)
{
    struct session *session = fuzz_start_session(NULL);
    struct binary *binary = finder_open(&session->finder, "prog", NULL);
    struct index *index = session_index(session, binary, detail);
    if (cache_file_open(path, &index->cache, NULL)) {
        pool_extend(&index->pool, &index->cache);
        index_lend_symbols(index);
        session->cache.path = "no-cache-here";
        fuzz_report(session, "core", binary, detail == RECORD_LOCALS);
        if (detail == RECORD_LOCALS)
            look_up_names(session);
    }
    session_release(session);
}

static void try_as(enum record_detail detail, const uint8_t *data, size_t size)
{
    struct cache_file sound;
    if (!cache_file_open(detail == RECORD_LOCALS ? "types" : "index", &sound, NULL))
        abort();
    report_with(fuzz_file((struct span){data, size}), detail);

    span_array parts[PART_COUNT] = {0};
    for (size_t i = 0; i < PART_COUNT; i++)
        array_push(&parts[i], span_slice((struct span){data, size},
                                         (uint64_t)(sound.parts[i].data - sound.mapping.bytes.data),
                                         sound.parts[i].size));
    if (!cache_file_write((struct cache_target){.path = "resealed"}, sound.stamps, true, parts,
                          NULL))
        abort();
    report_with("resealed", detail);
    for (size_t i = 0; i < PART_COUNT; i++)
        array_deinit(&parts[i]);
    cache_file_close(&sound);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_as(RECORD_ARGUMENTS, data, size);
    try_as(RECORD_LOCALS, data, size);
    return 0;
}
