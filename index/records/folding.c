#include "index/records/folding.h"

#include "core/elf/demangle.h"
#include "core/elf/linker.h"
#include "dwarf/line/search.h"

void folding_init(struct folding *folding, struct dwarf *dwarf)
{
    const enum linker linker = dwarf ? binary_linker(dwarf->binary) : LINKER_BFD;
    *folding = (struct folding){linker != LINKER_BFD ? dwarf : NULL,
                                .may_lack_symbols = linker == LINKER_MOLD,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
}

void folding_deinit(struct folding *folding)
{
    array_deinit(&folding->sequence_starts);
}

/* Gives one hash to a constructor's variants, and to a name with and without a suffix such as
 * .localalias. */
static uint64_t readable_name_hash(const struct symbol *symbol)
{
    AUTO_FREE char *bare = string_format("%.*s", (int)strcspn(symbol->name, ".@"), symbol->name);
    AUTO_BUFFER name = {0};
    demangle(bare, NAME_WITH_PARAMETERS, &name);
    return hash_bytes(buffer_span(&name));
}

/* How many functions have a symbol there. The symbols must have been sorted. */
static size_t count_names_at(struct binary *binary, uint64_t address)
{
    symbol_array symbols = {0};
    struct map names = {0};
    symbols_starting_at(&binary->symbols, address, &symbols);
    for (size_t i = 0; symbols.count > 1 && i < symbols.count; i++)
        map_put_number(&names, readable_name_hash(&symbols.items[i]), 1);
    const size_t count = names.count ?: symbols.count;
    map_deinit(&names);
    array_deinit(&symbols);
    return count;
}

bool symbols_look_folded(struct binary *binary, uint64_t address)
{
    symbol_array symbols = {0};
    size_t count = 0;
    symbols_starting_at(binary_symbols(binary), address, &symbols);
    /* C libraries make their aliases weak, or start them with an underscore. */
    array_each (symbol, &symbols)
        count +=
            symbol->type == STT_FUNC && (is_mangled_cxx(symbol->name) ||
                                         (symbol->name[0] != '_' && symbol->binding != STB_WEAK));
    array_deinit(&symbols);
    return count > 1 && count_names_at(binary, address) > 1 && binary_linker(binary) != LINKER_BFD;
}

/* A search for DW_LNE_set_address is many times faster than running every line program. */
static void list_sequence_starts(struct folding *folding)
{
    const struct dwarf_file *file = &folding->dwarf->main;
    const uint8_t word = file->elf->header.word_size;
    struct cursor in = cursor_over(section_all(file->line));
    while (line_skip_past(&in, DW_LNE_set_address, word))
        array_push(&folding->sequence_starts, cursor_uint(&in, word));
    array_sort_by_key(&folding->sequence_starts);
    folding->starts_listed = true;
}

static size_t count_sequences_at(struct folding *folding, uint64_t address)
{
    pthread_mutex_lock(&folding->lock);
    if (!folding->starts_listed)
        list_sequence_starts(folding);
    pthread_mutex_unlock(&folding->lock);
    if (!address) /* where discarded functions are */
        return 0;
    return array_count_up_to(&folding->sequence_starts, address) -
           array_count_up_to(&folding->sequence_starts, address - 1);
}

size_t folding_count_at(struct folding *folding, uint64_t address)
{
    if (!folding->dwarf)
        return 0;
    const size_t names = count_names_at(folding->dwarf->binary, address);
    if (names < 2 && !folding->may_lack_symbols)
        return 0;
    const size_t sequences = count_sequences_at(folding, address);
    if (sequences < 2)
        return 0;
    return names < 2 ? sequences : names;
}
