/* From a name to its ELF symbols, and from those to units. */
#include <ctype.h>

#include "core/base/brackets.h"
#include "core/elf/demangle.h"
#include "core/elf/symbol_search.h"
#include "dwarf/info/unit_ranges.h"
#include "index/names/hints.h"

/* A hint that fails this often will not succeed. */
enum { ENOUGH_METHODS = 4 };

static bool is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/* After link-time optimisation, gcc marks each file's DWARF with one such as `list.c.1da1f578`. */
static bool marks_dwarf(const struct symbol *symbol)
{
    return symbol->type == STT_NOTYPE && !symbol->size && strchr(symbol->name, '.');
}

/* Without a version, or a suffix such as `.lto_priv.0`. Empty for a part of a function, and for
 * gcc's static locals, `name.0`. */
static const char *source_name(const char *symbol, struct buffer *text)
{
    AUTO_BUFFER bare = {0};
    const char *suffix = symbol + strcspn(symbol, "@.");
    buffer_append(&bare, (struct span){(const uint8_t *)symbol, (size_t)(suffix - symbol)});
    text->size = 0;
    if (*suffix != '.' || (!isdigit((uint8_t)suffix[1]) && !strstr(suffix, ".cold")))
        demangle(buffer_text(&bare), NAME_WITHOUT_PARAMETERS, text);
    return buffer_text(text);
}

/* An identifier as a mangled name holds it. */
static const char *mangle(struct span identifier, struct buffer *out)
{
    if (span_equal(identifier, span_of_string("operator")) || !identifier.size)
        return "";
    buffer_decimal(out, identifier.size);
    buffer_append(out, identifier);
    return buffer_text(out);
}

void symbols_ending_in(struct binary *binary, struct span last, keyed_symbol_array *out)
{
    const struct symbols *symbols = binary_symbols(binary);
    AUTO_BUFFER mangled = {0};
    AUTO_BUFFER text = {0};
    const struct span identifier =
        name_identifier(span_slice(last, span_starts_with(last, "~"), UINT64_MAX));
    const char *needle = mangle(identifier, &mangled);
    /* An operator's mangled name has no identifier to look for. */
    const bool is_operator = span_equal(identifier, span_of_string("operator"));
    u64_array numbers = {0};
    if (*needle || is_operator)
        symbols_holding(symbols, is_operator ? (struct span){0} : identifier, &numbers);
    array_each (number, &numbers) {
        const struct symbol symbol = symbols_get(symbols, *number);
        const bool may_match =
            is_mangled(symbol.name)
                ? strstr(symbol.name, needle) && (!is_operator || symbol.type == STT_FUNC)
                : strncmp(symbol.name, (const char *)identifier.data, identifier.size) == 0;
        if (may_match && symbol.section != SHN_UNDEF && !symbol.is_unloaded &&
            symbol.type != STT_FILE && symbol.type != STT_SECTION && !marks_dwarf(&symbol))
            array_push(out,
                       (struct keyed_symbol){name_key(source_name(symbol.name, &text)), *number});
    }
    array_deinit(&numbers);
}

static bool is_member_of(const char *name, uint64_t key)
{
    uint64_t scope = GLOBAL_SCOPE;
    for (struct span part = name_next_part(&name); *name; part = name_next_part(&name))
        scope = name_key_in(scope, name_part_hash(part));
    return scope == key;
}

/* The ABI abbreviates these (Itanium C++ ABI, "Compression"). */
static const char *abbreviation_of(struct span identifier)
{
    static const char *const names[][2] = {
        {"basic_istream", "Si"}, {"basic_ostream", "So"}, {"basic_iostream", "Sd"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_equal(identifier, span_of_string(names[i][0])))
            return names[i][1];
    return NULL;
}

/* Whether a constructor or a destructor may follow the class's name. */
static bool may_be_structor(const char *rest)
{
    return strstr(rest, "D2E") || strstr(rest, "D0E") || strstr(rest, "C2E");
}

bool symbols_of_class(struct binary *binary, uint64_t key, struct span last, u64_array *out)
{
    const struct symbols *symbols = binary_symbols(binary);
    AUTO_BUFFER mangled = {0};
    AUTO_BUFFER text = {0};
    const char *needle = mangle(name_identifier(last), &mangled);
    const char *abbreviation = abbreviation_of(name_identifier(last));
    size_t counts[2] = {0};
    u64_array hidden = {0};
    bool has_table = false;
    AUTO_FREE char *short_table = string_format("_ZTV%s", abbreviation ?: "");
    u64_array numbers = {0};
    if (*needle)
        symbols_holding(symbols, span_of_string(needle), &numbers);
    if (abbreviation)
        symbols_holding(symbols, span_of_string(short_table), &numbers);
    array_each (number, &numbers) {
        const struct symbol symbol = symbols_get(symbols, *number);
        if (!is_mangled(symbol.name) || symbol.section == SHN_UNDEF || symbol.is_unloaded)
            continue;
        const bool is_table = strncmp(symbol.name, "_ZTV", 4) == 0;
        const char *at = is_table || symbol.type == STT_FUNC ? strstr(symbol.name, needle) : NULL;
        if (is_table && (at || (abbreviation && strcmp(symbol.name + 4, abbreviation) == 0))) {
            const char *name = source_name(symbol.name, &text), *words = "vtable for ";
            has_table |= starts_with(name, words) && (!at || name_key(name + strlen(words)) == key);
        } else if (at && counts[may_be_structor(at)] < ENOUGH_METHODS &&
                   (symbol.binding == STB_GLOBAL || may_be_structor(at)) &&
                   is_member_of(source_name(symbol.name, &text), key)) {
            counts[may_be_structor(at)]++;
            array_push(out, *number);
        } else if (at && symbol.binding == STB_LOCAL && hidden.count < ENOUGH_METHODS &&
                   isdigit((uint8_t)at[mangled.size]) &&
                   is_member_of(source_name(symbol.name, &text), key)) {
            array_push(&hidden, *number);
        }
    }
    /* A linker makes hidden symbols local, inline or not, so they are the weaker hint. */
    for (size_t i = 0; !counts[false] && !counts[true] && i < hidden.count; i++)
        array_push(out, hidden.items[i]);
    array_deinit(&hidden);
    array_deinit(&numbers);
    return has_table;
}

/* clang writes no table of addresses. All units' ranges still cost far less than all names. */
static bool add_unit_at(struct dwarf *dwarf, uint64_t address, u64_array *out)
{
    const struct unit *unit = dwarf_unit_at(dwarf, address, SEARCH_UNTIL_CANCELLED);
    if (unit)
        array_push(out, unit->offset);
    return unit;
}

/* Adds the unit of the nearest function that way, among the local symbols of one object file. */
static bool add_unit_beside(struct dwarf *dwarf, uint64_t number, int64_t step, u64_array *out)
{
    const struct symbols *symbols = binary_symbols(dwarf->binary);
    while ((number += (uint64_t)step) && number < symbols_count(symbols)) {
        const struct symbol symbol = symbols_get(symbols, number);
        if (symbol.type == STT_FILE || symbol.binding != STB_LOCAL)
            break;
        if (symbol.type == STT_FUNC && add_unit_at(dwarf, symbol.address, out))
            return true;
    }
    return false;
}

/* An object file's local symbols stand together, after one that names its source file.
 * `strip --strip-debug` removes those names, and then either neighbour may be another file's. */
static void add_unit_of_local(struct dwarf *dwarf, uint64_t number, u64_array *out)
{
    const struct symbols *symbols = binary_symbols(dwarf->binary);
    uint64_t file = number;
    while (file && symbols_get(symbols, file).type != STT_FILE)
        file--;
    if (file && *symbols_get(symbols, file).name) {
        add_unit_beside(dwarf, file, 1, out);
    } else if (!file && number) {
        add_unit_beside(dwarf, number, -1, out);
        add_unit_beside(dwarf, number, 1, out);
    }
}

/* No table leads from data to units, but an object file's data stays together in each section. */
static void add_units_of_neighbours(struct dwarf *dwarf, const struct symbol *variable,
                                    u64_array *out)
{
    const struct symbols *symbols = binary_symbols(dwarf->binary);
    uint64_t nearest[2] = {0}, distances[2] = {UINT64_MAX, UINT64_MAX};
    for (uint32_t number = 1; number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        const bool is_after = symbol.address > variable->address;
        const uint64_t distance =
            is_after ? symbol.address - variable->address : variable->address - symbol.address;
        if (symbol.binding == STB_LOCAL && symbol.type == variable->type &&
            symbol.section == variable->section && distance < distances[is_after]) {
            distances[is_after] = distance;
            nearest[is_after] = number;
        }
    }
    for (size_t i = 0; i < COUNT_OF(nearest); i++)
        add_unit_of_local(dwarf, nearest[i], out);
}

void units_of_symbol(struct dwarf *dwarf, uint64_t number, u64_array *out)
{
    const struct symbol symbol = symbols_get(binary_symbols(dwarf->binary), number);
    if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)
        add_unit_at(dwarf, symbol.address, out);
    else if (symbol.binding == STB_LOCAL)
        add_unit_of_local(dwarf, number, out);
    else
        add_units_of_neighbours(dwarf, &symbol, out);
}

/* Whether a mangled name spells the word out, rather than abbreviating it or leaving it out. */
static bool is_spelled_out(struct span word)
{
    static const char *const others[] = {
        "std",   "allocator", "basic_string", "char_traits", "anonymous", "namespace", "const",
        "void",  "bool",      "char",         "wchar_t",     "short",     "int",       "long",
        "float", "double",    "signed",       "unsigned",    "volatile",  "true",      "false"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (span_equal(word, span_of_string(others[i])))
            return false;
    return !isdigit(word.data[0]) && !abbreviation_of(word);
}

static bool holds_all(const char *name, const string_array *parts)
{
    array_each (part, parts)
        if (!strstr(name, *part))
            return false;
    return true;
}

/* Words do not tell a template's instances apart, such as pair<string, int> from all the others. */
static bool mentions_instance(const char *symbol, struct span instance)
{
    enum { MOST_MENTIONS = 64 };
    const struct span identifier = name_identifier(instance);
    if (identifier.size == instance.size)
        return true;
    const uint64_t wanted = name_part_hash(instance);
    AUTO_FREE char *opening =
        string_format("%.*s<", (int)identifier.size, (const char *)identifier.data);
    AUTO_BUFFER text = {0};
    demangle(symbol, NAME_AS_SYMBOL, &text);
    const char *at = strstr(buffer_text(&text), opening);
    for (int i = 0; at && i < MOST_MENTIONS; i++, at = strstr(at + 1, opening)) {
        const size_t size = identifier.size + name_bracketed_length(at + identifier.size);
        if (name_part_hash((struct span){(const uint8_t *)at, size}) == wanted)
            return true;
    }
    return false;
}

void units_that_use_type(struct dwarf *dwarf, const char *name, u64_array *out)
{
    enum { MOST_WORDS = 64, MOST_FUNCTIONS = 4096 };
    CLEANUP(arena_deinit) struct arena arena = {0};
    string_array words = {0};
    for (struct cursor in = cursor_over(span_of_string(name));
         cursor_left(&in) && words.count < MOST_WORDS;) {
        const struct span word = name_identifier(cursor_rest(&in));
        AUTO_BUFFER mangled = {0};
        if (word.size && is_spelled_out(word))
            array_push(&words, arena_string(&arena, mangle(word, &mangled)));
        cursor_skip(&in, word.size ?: 1);
    }
    const struct symbols *symbols = binary_symbols(dwarf->binary);
    const size_t most = out->count + ENOUGH_METHODS;
    /* The last word is of the innermost argument, which tends to be the rarest. */
    u64_array numbers = {0};
    if (words.count)
        symbols_holding(symbols, span_of_string(*array_last(&words)), &numbers);
    const struct span last = name_last_part(name);
    size_t functions = 0;
    for (size_t i = 0; i < numbers.count && out->count < most && functions < MOST_FUNCTIONS; i++) {
        const struct symbol symbol = symbols_get(symbols, numbers.items[i]);
        if (symbol.type != STT_FUNC || symbol.section == SHN_UNDEF || !is_mangled(symbol.name) ||
            !holds_all(symbol.name, &words))
            continue;
        functions++;
        if (mentions_instance(symbol.name, last) && add_unit_at(dwarf, symbol.address, out) &&
            out->count > 1 && out->items[out->count - 1] == out->items[out->count - 2])
            out->count--;
    }
    array_deinit(&numbers);
    array_deinit(&words);
}
