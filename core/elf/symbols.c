/* Symbols by address. */
#include "core/elf/symbols.h"

/* Most runs ask about a few addresses, and sorting costs about this many scans. */
enum { SCANS_PER_SORT = 16 };

void symbols_deinit(struct symbols *symbols)
{
    buffer_deinit(&symbols->made_by_address);
    buffer_deinit(&symbols->made_by_name);
}

uint64_t symbols_entry(const struct symbols *symbols, struct span array, size_t position)
{
    const struct span bytes = span_slice(array, position * SYMBOL_NUMBER_SIZE, SYMBOL_NUMBER_SIZE);
    const bool is_own =
        array.data == symbols->made_by_address.data || array.data == symbols->made_by_name.data;
    return is_own || symbols->is_sound(symbols->cache_file, bytes)
               ? span_element(bytes, 0, SYMBOL_NUMBER_SIZE)
               : 0;
}

static bool has_address(const struct symbol *symbol)
{
    return symbol->type != STT_TLS && symbol_is_definition(symbol);
}

struct span symbols_address_order(struct symbols *symbols)
{
    if (symbols->by_address.data)
        return symbols->by_address;
    struct placed {
        uint64_t address, number;
    };
    ARRAY(struct placed) all = {0};
    for (uint32_t number = 0; number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        if (has_address(&symbol))
            array_push(&all, (struct placed){symbol.address, number});
    }
    array_sort_by_key(&all);
    buffer_room(&symbols->made_by_address, all.count * SYMBOL_NUMBER_SIZE);
    array_each (placed, &all)
        buffer_uint(&symbols->made_by_address, placed->number, SYMBOL_NUMBER_SIZE);
    array_deinit(&all);
    symbols->by_address = buffer_span(&symbols->made_by_address);
    return symbols->by_address;
}

static struct symbol nth_by_address(const struct symbols *symbols, size_t position)
{
    return symbols_get(symbols, symbols_entry(symbols, symbols->by_address, position));
}

static size_t count_at_or_below(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->by_address.size / SYMBOL_NUMBER_SIZE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (nth_by_address(symbols, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void search_highest(const struct symbols *symbols, uint64_t low, uint64_t high,
                           symbol_array *out)
{
    for (size_t left = count_at_or_below(symbols, high); left; left--) {
        const struct symbol symbol = nth_by_address(symbols, left - 1);
        if (symbol.address < low || symbol.address > high)
            break;
        low = symbol.address;
        array_push(out, symbol);
    }
}

static void scan_highest(const struct symbols *symbols, uint64_t low, uint64_t high,
                         symbol_array *out)
{
    for (size_t i = COUNT_OF(symbols->tables); i--;) {
        const struct symbol_table *table = &symbols->tables[i];
        for (uint32_t number = table->count; symbol_table_previous(table, low, high, &number);) {
            const struct symbol symbol = symbol_table_get(table, number);
            if (!has_address(&symbol))
                continue;
            if (symbol.address > low)
                out->count = 0;
            low = symbol.address;
            array_push(out, symbol);
        }
    }
}

/* Replaces `out` with the symbols at the highest address from `low` to `high` that has any. */
static void list_highest(struct symbols *symbols, uint64_t low, uint64_t high, symbol_array *out)
{
    pthread_mutex_lock(&symbols->order_lock);
    const bool scans = !symbols->by_address.data && symbols->address_scans++ < SCANS_PER_SORT;
    if (!scans)
        symbols_address_order(symbols);
    pthread_mutex_unlock(&symbols->order_lock);
    out->count = 0;
    if (scans)
        scan_highest(symbols, low, high, out);
    else
        search_highest(symbols, low, high, out);
}

void symbols_starting_at(struct symbols *symbols, uint64_t address, symbol_array *out)
{
    list_highest(symbols, address, address, out);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

/* Of the aliases that cover the address, gdb takes the last by name, or a global just before it.
 * With `sized` false, it chooses among those without a size. */
static bool choose_alias(const symbol_array *aliases, uint64_t address, bool sized,
                         struct symbol *out)
{
    for (size_t i = aliases->count; i--;) {
        const struct symbol *symbol = &aliases->items[i];
        if (sized ? address - symbol->address >= symbol->size : symbol->size != 0)
            continue;
        const struct symbol *previous = i ? &aliases->items[i - 1] : NULL;
        if (previous && symbol->binding == STB_LOCAL && previous->binding != STB_LOCAL &&
            previous->size == symbol->size)
            *out = *previous;
        else
            *out = *symbol;
        return true;
    }
    return false;
}

static bool has_sized(const symbol_array *aliases)
{
    array_each (alias, aliases)
        if (alias->size)
            return true;
    return false;
}

static bool in_same_section(const struct symbols *symbols, uint64_t a, uint64_t b)
{
    const struct elf_file *elf = symbols->tables[0].elf ?: symbols->tables[1].elf;
    const struct section *section = elf_section_at(elf, a);
    return section && section == elf_section_at(elf, b);
}

bool symbols_at(struct symbols *symbols, uint64_t address, struct symbol *out)
{
    symbol_array aliases = {0};
    struct symbol unsized = {0};
    bool found = false;
    for (list_highest(symbols, 0, address, &aliases); aliases.count;
         list_highest(symbols, 0, aliases.items[0].address - 1, &aliases)) {
        array_sort(&aliases, compare_names);
        found = choose_alias(&aliases, address, true, out);
        if (!unsized.name)
            choose_alias(&aliases, address, false, &unsized);
        if (has_sized(&aliases) || !aliases.items[0].address)
            break;
    }
    array_deinit(&aliases);
    if (found || !unsized.name || !in_same_section(symbols, unsized.address, address))
        return found;
    *out = unsized;
    return true;
}

char symbols_mapping_at(const struct symbols *symbols, uint64_t low, uint64_t address)
{
    const struct symbol_table *table = &symbols->tables[0];
    char letter = 0;
    for (uint32_t number = table->count; symbol_table_previous(table, low, address, &number);) {
        const struct symbol symbol = symbol_table_get(table, number);
        const char *name = symbol.name;
        if (is_mapping_symbol(name) && name[1] != 'x') {
            letter = name[1];
            low = symbol.address;
        }
    }
    return letter;
}
