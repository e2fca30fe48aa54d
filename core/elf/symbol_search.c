#include "core/elf/symbol_search.h"

#include "core/elf/translate.h"

/* Sets the bit of each offset in the strings that hold the part, since a linker may let a name
 * start within a longer one. NULL if there is none. */
static uint8_t *mark_strings(struct span names, struct span part)
{
    uint8_t *marks = NULL;
    for (size_t at = 0; at < names.size;) {
        const uint8_t *hit = memmem(names.data + at, names.size - at, part.data, part.size);
        if (!hit)
            break;
        marks = marks ?: allocate_zeroed(names.size / 8 + 1, 1);
        const uint8_t *before = memrchr(names.data + at, 0, (size_t)(hit - names.data) - at);
        const size_t end = (size_t)(hit - names.data) + strlen((const char *)hit) + 1;
        for (at = before ? (size_t)(before - names.data) + 1 : at; at < end; at++)
            marks[at / 8] |= (uint8_t)(1 << at % 8);
    }
    return marks;
}

static void search_table(const struct symbol_table *table, uint64_t first_number, struct span part,
                         u64_array *out)
{
    AUTO_FREE uint8_t *marks = table->count && part.size ? mark_strings(table->names, part) : NULL;
    for (uint64_t i = 1; (marks || !part.size) && i < table->count; i++) {
        /* st_name is the first field in both classes. */
        struct cursor in =
            cursor_at(table->entries, i * ELF_SIZEOF(table->elf->header.word_size, Sym));
        const uint32_t name = cursor_u32(&in);
        if (!marks || (name < table->names.size && (marks[name / 8] >> name % 8 & 1)))
            array_push(out, first_number + i);
    }
}

void symbols_holding(const struct symbols *symbols, struct span part, u64_array *out)
{
    search_table(&symbols->tables[0], 0, part, out);
    search_table(&symbols->tables[1], symbols->tables[0].count, part, out);
}
