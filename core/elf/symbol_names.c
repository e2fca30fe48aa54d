/* Symbols by name. */
#include "core/elf/symbols.h"

static struct span without_version(const char *name)
{
    return (struct span){(const uint8_t *)name, (size_t)(strchrnul(name, '@') - name)};
}

/* The slot that holds `name`, or the empty one where it belongs. Symbol 0 is never a definition. */
static size_t find_slot(const struct symbols *symbols, struct span name)
{
    const size_t slots = symbols->by_name.size / SYMBOL_NUMBER_SIZE;
    size_t slot = slots ? hash_bytes(name) % slots : 0;
    for (size_t tried = 0; tried < slots; tried++, slot = slot + 1 < slots ? slot + 1 : 0) {
        const uint64_t number = symbols_entry(symbols, symbols->by_name, slot);
        if (!number || span_equal(without_version(symbols_get(symbols, number).name), name))
            return slot;
    }
    return slots;
}

enum { BEST_PRECEDENCE = 5 };

/* A default version beats an old one; then a global beats a weak symbol, and that a local one. */
static int precedence(const struct symbol *symbol)
{
    const char *version = strchr(symbol->name, '@');
    const bool is_old_version = version && version[1] != '@';
    return (symbol->binding != STB_LOCAL) + (symbol->binding == STB_GLOBAL) + 3 * !is_old_version;
}

struct span symbols_name_table(struct symbols *symbols)
{
    if (symbols->by_name.data)
        return symbols->by_name;
    buffer_zeros(&symbols->made_by_name,
                 ((size_t)symbols_count(symbols) * 2 + 1) * SYMBOL_NUMBER_SIZE);
    symbols->by_name = buffer_span(&symbols->made_by_name);
    uint32_t *slots = (uint32_t *)symbols->made_by_name.data;
    for (uint32_t number = 1; number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        if (!symbol_is_definition(&symbol))
            continue;
        uint32_t *slot = &slots[find_slot(symbols, without_version(symbol.name))];
        if (*slot) {
            const struct symbol rival = symbols_get(symbols, le32toh(*slot));
            if (precedence(&symbol) <= precedence(&rival))
                continue;
        }
        *slot = htole32(number);
    }
    return symbols->by_name;
}

/* For the few names that most runs need, this is cheaper than making the table. Reading a name
 * costs most, so the strong definitions, which are few in C++ and win anyway, are tried first. */
static uint32_t search_linearly(const struct symbols *symbols, struct span name)
{
    int best = -1;
    uint32_t found = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < COUNT_OF(symbols->tables); i++) {
            const struct symbol_table *table = &symbols->tables[i];
            for (uint32_t number = 0;
                 best < BEST_PRECEDENCE && symbol_table_next(table, pass == 0, name, &number);) {
                const struct symbol symbol = symbol_table_get(table, number);
                if (symbol_is_definition(&symbol) &&
                    span_equal(without_version(symbol.name), name) && precedence(&symbol) > best) {
                    best = precedence(&symbol);
                    found = i ? symbols->tables[0].count + number : number;
                }
            }
        }
    }
    return found;
}

/* Making the table costs about as much as this many scans. */
enum { SCANS_PER_TABLE = 16 };

static uint64_t number_of(struct symbols *symbols, struct span name)
{
    const uint64_t hash = hash_bytes(name);
    for (size_t i = 0; !symbols->by_name.data && i < symbols->sought_count; i++)
        if (symbols->sought[i].hash == hash)
            return symbols->sought[i].number;
    if (symbols->by_name.data || symbols->name_scans++ >= SCANS_PER_TABLE) {
        const struct span table = symbols_name_table(symbols);
        return symbols_entry(symbols, table, find_slot(symbols, name));
    }
    const uint32_t number = search_linearly(symbols, name);
    if (symbols->sought_count < MOST_SOUGHT_NAMES)
        symbols->sought[symbols->sought_count++] = (struct sought_name){hash, number};
    return number;
}

bool symbols_named(struct symbols *symbols, const char *name, struct symbol *out)
{
    const uint64_t number = number_of(symbols, span_of_string(name));
    if (number)
        *out = symbols_get(symbols, number);
    return number;
}
