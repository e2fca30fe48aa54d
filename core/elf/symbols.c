#include "core/elf/symbols.h"

enum { NUMBER_SIZE = 4 };

void symbols_deinit(struct symbols *symbols)
{
    buffer_deinit(&symbols->made_by_address);
    buffer_deinit(&symbols->made_by_name);
}

static uint32_t total_count(const struct symbols *symbols)
{
    return symbols->tables[0].count + symbols->tables[1].count;
}

/* Numbers run through the first table and on into the second. */
static struct symbol get(const struct symbols *symbols, uint64_t number)
{
    const uint32_t first = symbols->tables[0].count;
    return number < first ? symbol_table_get(&symbols->tables[0], (uint32_t)number)
                          : symbol_table_get(&symbols->tables[1], (uint32_t)number - first);
}

static bool is_definition(const struct symbol *symbol)
{
    /* $x and $d only mark code and data on AArch64. */
    const bool is_marker = symbol->name[0] == '$' || strncmp(symbol->name, ".L", 2) == 0;
    return symbol->section != SHN_UNDEF && symbol->section != SHN_ABS && symbol->name[0] &&
           symbol->type != STT_SECTION && symbol->type != STT_FILE && !is_marker;
}

struct span symbols_address_order(struct symbols *symbols)
{
    if (symbols->by_address.data)
        return symbols->by_address;
    struct placed {
        uint64_t address, number;
    };
    ARRAY(struct placed) all = {0};
    for (uint32_t number = 0; number < total_count(symbols); number++) {
        const struct symbol symbol = get(symbols, number);
        if (is_definition(&symbol) && symbol.type != STT_TLS)
            array_push(&all, (struct placed){symbol.address, number});
    }
    array_sort_by_key(&all);
    buffer_room(&symbols->made_by_address, all.count * NUMBER_SIZE);
    array_each (placed, &all)
        buffer_uint(&symbols->made_by_address, placed->number, NUMBER_SIZE);
    array_deinit(&all);
    return symbols->by_address = buffer_span(&symbols->made_by_address);
}

static struct symbol nth_by_address(const struct symbols *symbols, size_t position)
{
    return get(symbols, span_element(symbols->by_address, position, NUMBER_SIZE));
}

static size_t count_at_or_below(struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols_address_order(symbols).size / NUMBER_SIZE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (nth_by_address(symbols, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void symbols_starting_at(struct symbols *symbols, uint64_t address, symbol_array *out)
{
    for (size_t left = count_at_or_below(symbols, address); left; left--) {
        const struct symbol symbol = nth_by_address(symbols, left - 1);
        if (symbol.address != address)
            break;
        array_push(out, symbol);
    }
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
        const bool yields = i && symbol->binding == STB_LOCAL && symbol[-1].binding != STB_LOCAL &&
                            symbol[-1].size == symbol->size;
        *out = symbol[-yields];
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
    bool found = false, met_sized = false;
    for (size_t left = count_at_or_below(symbols, address); left && !met_sized;) {
        aliases.count = 0;
        symbols_starting_at(symbols, nth_by_address(symbols, left - 1).address, &aliases);
        array_sort(&aliases, compare_names);
        found = choose_alias(&aliases, address, true, out);
        met_sized = has_sized(&aliases);
        if (!unsized.name)
            choose_alias(&aliases, address, false, &unsized);
        left -= MIN(left, MAX(aliases.count, 1));
    }
    array_deinit(&aliases);
    if (found || !unsized.name || !in_same_section(symbols, unsized.address, address))
        return found;
    *out = unsized;
    return true;
}

static struct span without_version(const char *name)
{
    return (struct span){(const uint8_t *)name, (size_t)(strchrnul(name, '@') - name)};
}

/* The slot that holds `name`, or the empty one where it belongs. Symbol 0 is never a definition. */
static size_t find_slot(const struct symbols *symbols, struct span name)
{
    const size_t slots = symbols->by_name.size / NUMBER_SIZE;
    size_t slot = slots ? hash_bytes(name) % slots : 0;
    for (size_t tried = 0; tried < slots; tried++, slot = slot + 1 < slots ? slot + 1 : 0) {
        const uint64_t number = span_element(symbols->by_name, slot, NUMBER_SIZE);
        if (!number || span_equal(without_version(get(symbols, number).name), name))
            return slot;
    }
    return slots;
}

static int precedence(const struct symbol *symbol)
{
    const char *version = strchr(symbol->name, '@');
    const bool is_old_version = version && version[1] != '@';
    return (symbol->binding != STB_LOCAL) + 2 * !is_old_version;
}

struct span symbols_name_table(struct symbols *symbols)
{
    if (symbols->by_name.data)
        return symbols->by_name;
    buffer_zeros(&symbols->made_by_name, ((size_t)total_count(symbols) * 2 + 1) * NUMBER_SIZE);
    symbols->by_name = buffer_span(&symbols->made_by_name);
    uint32_t *slots = (uint32_t *)symbols->made_by_name.data;
    for (uint32_t number = 1; number < total_count(symbols); number++) {
        const struct symbol symbol = get(symbols, number);
        if (!is_definition(&symbol))
            continue;
        uint32_t *slot = &slots[find_slot(symbols, without_version(symbol.name))];
        const struct symbol rival = get(symbols, le32toh(*slot));
        if (!*slot || precedence(&symbol) > precedence(&rival))
            *slot = htole32(number);
    }
    return symbols->by_name;
}

/* For the few names that most runs need, this is cheaper than making the table. */
static bool search_linearly(const struct symbols *symbols, struct span name, struct symbol *out)
{
    int best = -1;
    for (uint32_t number = 1; number < total_count(symbols); number++) {
        const struct symbol symbol = get(symbols, number);
        if ((uint8_t)symbol.name[0] == name.data[0] && is_definition(&symbol) &&
            span_equal(without_version(symbol.name), name) && precedence(&symbol) > best) {
            best = precedence(&symbol);
            *out = symbol;
        }
    }
    return best >= 0;
}

bool symbols_named(struct symbols *symbols, const char *name, struct symbol *out)
{
    if (!symbols->by_name.data && symbols->linear_searches++ < 2)
        return search_linearly(symbols, span_of_string(name), out);
    const struct span table = symbols_name_table(symbols);
    const uint64_t number =
        span_element(table, find_slot(symbols, span_of_string(name)), NUMBER_SIZE);
    if (number)
        *out = get(symbols, number);
    return number;
}
