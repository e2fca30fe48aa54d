/* A list of macros, in place of the sound program's own; and the expansion of each. */
#include "cmd/engine/macro/in_scope.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_EXPANDED = 50 };

static void expand_bodies(const struct macro_table *table)
{
    struct arena arena = {0};
    AUTO_MACRO_SCOPE scope = {
        .table = table, .line = {array_last(&table->inclusions)->path, 1000, 0}, .arena = &arena};
    macro_table_locate(table, scope.line.path, scope.line.number, &scope.positions);
    for (size_t i = 0; i < MIN(table->directives.count, MOST_EXPANDED); i++) {
        AUTO_BUFFER text = {0};
        macro_scope_expand(&scope, table->directives.items[i].text ?: "", &text, NULL);
    }
    arena_deinit(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session *session = fuzz_start_session(NULL);
    struct dwarf *dwarf = dwarf_create(finder_open(&session->finder, "prog-macros", NULL));
    dwarf->main.macro->stored = (struct span){data, size};
    dwarf->main.macro->size = size;
    struct macro_table table;
    macro_table_init(&table, unit_from(&dwarf->main.info, 0));
    if (table.inclusions.count)
        expand_bodies(&table);
    macro_table_deinit(&table);
    dwarf_destroy(dwarf);
    session_release(session);
    return 0;
}
