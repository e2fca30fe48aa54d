/* The names in .gdb_index (gdb's manual, "Index Section Format") and in .debug_names (DWARF 5,
 * section 6.1.1). */
#include <ctype.h>

#include "index/names/hints.h"

static uint32_t gdb_index_hash(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++)
        hash = hash * 67 + (uint32_t)tolower((uint8_t)*name) - 113;
    return hash;
}

static void read_unit_vector(struct cursor in, struct span units, u64_array *out)
{
    enum { CU_ENTRY_WORDS = 2, UNIT_NUMBER_MASK = 0xffffff };
    for (uint32_t left = cursor_u32(&in); left && cursor_left(&in); left--) {
        const uint64_t word = (uint64_t)(cursor_u32(&in) & UNIT_NUMBER_MASK) * CU_ENTRY_WORDS;
        if (word < units.size / 8)
            array_push(out, span_element(units, word, 8));
    }
}

void units_in_gdb_index(struct span section, const char *name, u64_array *out)
{
    enum { VERSION, UNITS, TYPE_UNITS, ADDRESSES, SYMBOLS, AFTER_SYMBOLS, FIELD_COUNT };
    uint64_t header[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        header[i] = span_element(section, i, 4);
    if (header[VERSION] < 7 || header[VERSION] > 9)
        return;
    /* Version 9 has a table of shortcuts before the constant pool. */
    const struct span pool = span_slice(
        section, span_element(section, AFTER_SYMBOLS + (header[VERSION] == 9), 4), UINT64_MAX);
    const struct span units =
        span_slice(section, header[UNITS], header[TYPE_UNITS] - header[UNITS]);
    const struct span table =
        span_slice(section, header[SYMBOLS], header[AFTER_SYMBOLS] - header[SYMBOLS]);
    const uint32_t hash = gdb_index_hash(name), slots = (uint32_t)(table.size / 8);
    const uint32_t mask = slots - 1, step = (hash * 17 & mask) | 1;
    for (uint32_t tried = 0, slot = hash & mask; tried < slots;
         tried++, slot = (slot + step) & mask) {
        const uint64_t entry = span_element(table, slot, 8);
        if (!entry)
            return;
        if (strcmp(span_string(pool, (uint32_t)entry) ?: "", name) == 0) {
            read_unit_vector(cursor_at(pool, entry >> 32), units, out);
            return;
        }
    }
}

/* One of the indexes that .debug_names holds. */
struct name_index {
    uint8_t offset_size;
    struct span units, buckets, hashes, strings, entry_offsets, abbreviations, entries;
};

static bool read_name_index(struct cursor *section, struct name_index *out)
{
    const uint64_t length = cursor_initial_length(section, &out->offset_size);
    struct cursor in = cursor_over(cursor_bytes(section, length));
    const uint64_t version = cursor_u16(&in), size = out->offset_size;
    cursor_skip(&in, 2); /* padding */
    const uint64_t units = cursor_u32(&in), type_units = cursor_u32(&in);
    const uint64_t foreign_units = cursor_u32(&in), buckets = cursor_u32(&in);
    const uint64_t names = cursor_u32(&in), abbreviations_size = cursor_u32(&in);
    cursor_skip(&in, cursor_u32(&in)); /* the augmentation */
    out->units = cursor_bytes(&in, units * size);
    cursor_skip(&in, type_units * size + foreign_units * 8);
    out->buckets = cursor_bytes(&in, buckets * 4);
    out->hashes = cursor_bytes(&in, buckets ? names * 4 : 0);
    out->strings = cursor_bytes(&in, names * size);
    out->entry_offsets = cursor_bytes(&in, names * size);
    out->abbreviations = cursor_bytes(&in, abbreviations_size);
    out->entries = cursor_rest(&in);
    return version == 5 && buckets && !in.failed;
}

/* The abbreviation's pairs of an index and a form; a failed cursor if there is none. */
static struct cursor find_abbreviation(struct span table, uint64_t code)
{
    struct cursor in = cursor_over(table);
    while (!in.failed) {
        const uint64_t own = cursor_uleb(&in);
        cursor_uleb(&in); /* the tag */
        if (own == code)
            break;
        while (cursor_uleb(&in))
            cursor_uleb(&in);
        cursor_uleb(&in);
    }
    return in;
}

static void read_entries(const struct name_index *index, struct cursor in, u64_array *out)
{
    enum { IDX_COMPILE_UNIT = 1, IDX_TYPE_UNIT = 2 };
    const struct unit format = {.version = 5, .address_size = 8, .offset_size = index->offset_size};
    for (uint64_t code; (code = cursor_uleb(&in));) {
        struct cursor pairs = find_abbreviation(index->abbreviations, code);
        uint64_t number = 0; /* an index of one CU need not name it */
        bool is_in_type_unit = false;
        for (uint64_t attribute; (attribute = cursor_uleb(&pairs));) {
            const uint64_t value = attribute_read(&in, &format, cursor_uleb(&pairs)).number;
            number = attribute == IDX_COMPILE_UNIT ? value : number;
            is_in_type_unit |= attribute == IDX_TYPE_UNIT;
        }
        if (pairs.failed)
            return;
        if (!is_in_type_unit && number < index->units.size / index->offset_size)
            array_push(out, span_element(index->units, number, index->offset_size));
    }
}

void units_in_debug_names(struct span section, struct section *strings, struct span name,
                          u64_array *out)
{
    uint32_t hash = 5381;
    for (size_t i = 0; i < name.size; i++)
        hash = hash * 33 + (uint32_t)tolower(name.data[i]);
    struct name_index index;
    for (struct cursor in = cursor_over(section); cursor_left(&in);) {
        if (!read_name_index(&in, &index))
            continue;
        const uint64_t buckets = index.buckets.size / 4, size = index.offset_size;
        for (uint64_t i = span_element(index.buckets, hash % buckets, 4) - 1;
             i < index.hashes.size / 4 &&
             span_element(index.hashes, i, 4) % buckets == hash % buckets;
             i++)
            if (span_element(index.hashes, i, 4) == hash &&
                span_equal(section_bytes(strings, span_element(index.strings, i, size), name.size),
                           name))
                read_entries(&index,
                             cursor_at(index.entries, span_element(index.entry_offsets, i, size)),
                             out);
    }
}
