#include "index/cache/sources.h"

#include "core/base/version.h"

void sources_deinit(struct sources *sources)
{
    array_each (source, &sources->split)
        free(source->path);
    array_deinit(&sources->split);
    buffer_deinit(&sources->dwo_searches);
    *sources = (struct sources){.binary = sources->binary, .folder = sources->folder};
}

static void add_split(struct sources *sources, const char *path, const struct stat *status)
{
    array_push(&sources->split, (struct split_source){string_format("%s", path), *status});
}

static bool add_if_present(struct sources *sources, const char *path)
{
    struct stat status;
    const bool is_present = !file_status(finder_resolver(sources->binary->finder), path, &status) &&
                            S_ISREG(status.st_mode);
    if (is_present)
        add_split(sources, path, &status);
    return is_present;
}

static void add_package(struct sources *sources)
{
    AUTO_FREE char *path = binary_package_path(sources->binary);
    if (path)
        add_if_present(sources, path);
}

static struct dwo_search read_search(struct cursor *in)
{
    struct dwo_search search = {.built_in = cursor_string(in)};
    search.name = cursor_string(in);
    search.file_count = cursor_uleb(in);
    return search;
}

struct repetition {
    struct sources *sources;
    size_t files_left;
};

static bool take_candidate(void *context, const char *path)
{
    struct repetition *repetition = context;
    repetition->files_left -= add_if_present(repetition->sources, path);
    return !repetition->files_left;
}

/* Each search is repeated until it has met as many files as it did then. */
static void add_dwo_files(struct sources *sources, struct span searches)
{
    buffer_append(&sources->dwo_searches, searches);
    for (struct cursor in = cursor_over(searches); cursor_left(&in);) {
        const struct dwo_search search = read_search(&in);
        if (search.file_count)
            dwo_visit_candidates(sources->binary, search.built_in, search.name, take_candidate,
                                 &(struct repetition){sources, search.file_count});
    }
}

static uint64_t key_of(const struct dwo_search *search)
{
    return hash_mix(hash_mix(hash_bytes(span_of_string(search->built_in)),
                             hash_bytes(span_of_string(search->name))),
                    search->file_count);
}

static void add_new_searches(struct sources *sources, const struct dwarf *dwarf)
{
    struct map known = {0};
    for (struct cursor in = cursor_over(buffer_span(&sources->dwo_searches)); cursor_left(&in);) {
        const struct dwo_search search = read_search(&in);
        map_put_number(&known, key_of(&search), 1);
    }
    array_each (search, &dwarf->dwo_searches) {
        if (map_get(&known, key_of(search)).number)
            continue;
        buffer_format(&sources->dwo_searches, "%s%c%s%c", search->built_in, 0, search->name, 0);
        buffer_uleb(&sources->dwo_searches, search->file_count);
        for (size_t i = 0; i < search->file_count; i++) {
            const struct elf_file *elf = dwarf->split_files.items[search->first_file + i]->elf;
            add_split(sources, elf->path, &elf->mapping.status);
        }
    }
    map_deinit(&known);
}

/* Symbols bear on records only where the linker may have folded functions. */
static bool records_use_symbols(const struct binary *binary)
{
    return binary_linker(binary) != LINKER_BFD;
}

/* What stays the same when objcopy moves or compresses the DWARF. Nothing needs the executable, so
 * an index of the debug file alone serves it too. */
static uint64_t outline_of(struct binary *binary)
{
    const struct elf_file *const files[] = {binary_dwarf_file(binary), binary->alt};
    uint64_t outline =
        hash_mix(hash_bytes(span_of_string(FASTBT_VERSION)), records_use_symbols(binary));
    for (size_t i = 0; i < COUNT_OF(files) && files[i]; i++) {
        outline = hash_mix(outline, hash_bytes(files[i]->build_id));
        array_each (section, &files[i]->sections)
            if (strstr(section->name, "debug_"))
                outline += hash_mix(0, section->size);
    }
    return outline;
}

static struct digest split_identity(const struct sources *sources)
{
    AUTO_BUFFER identity = {0};
    buffer_string(&identity, "split " FASTBT_VERSION);
    array_each (source, &sources->split)
        append_identity(&source->status, &identity);
    return digest_of(buffer_span(&identity));
}

/* A file that is no longer the one that was listed stands for nothing but that. */
static void read_split(void *context, struct buffer *out)
{
    const struct sources *sources = context;
    array_each (source, &sources->split) {
        struct mapped_file file = {0};
        if (file_map(finder_resolver(sources->binary->finder), source->path, &file, NULL) &&
            file_identity(&file.status) == file_identity(&source->status))
            append_dwarf_contents(file.bytes, AS_STORED, out);
        else
            append_identity(&source->status, out);
        file_unmap(&file);
    }
}

static struct digest records_identity(const struct sources *sources)
{
    AUTO_BUFFER identity = {0};
    const struct digest split = split_identity(sources);
    buffer_append(&identity, digest_span(&split));
    append_identity(&binary_dwarf_file(sources->binary)->mapping.status, &identity);
    if (sources->binary->alt)
        append_identity(&sources->binary->alt->mapping.status, &identity);
    return digest_of(buffer_span(&identity));
}

static struct digest records_contents(struct sources *sources, enum section_form form)
{
    struct binary *binary = sources->binary;
    struct digest parts[3] = {
        proof_of_dwarf(binary, sources->folder, binary_dwarf_file(binary), form)};
    if (binary->alt)
        parts[1] = proof_of_dwarf(binary, sources->folder, binary->alt, form);
    if (sources->split.count)
        parts[2] =
            proof_digest(binary, sources->folder, split_identity(sources), read_split, sources);
    return digest_of((struct span){(const uint8_t *)parts, sizeof parts});
}

/* MiniDebugInfo and the dynamic symbols are in the binary's own file. */
static const struct elf_file *symbols_file(struct binary *binary)
{
    return binary_symbols(binary)->tables[0].elf ?: binary->elf;
}

static struct digest symbols_identity(struct binary *binary)
{
    AUTO_BUFFER identity = {0};
    buffer_format(&identity, "%u symbols " FASTBT_VERSION, symbols_count(binary_symbols(binary)));
    append_identity(&symbols_file(binary)->mapping.status, &identity);
    return digest_of(buffer_span(&identity));
}

/* By their meaning, since objcopy lays their names and sections out anew. */
static void read_symbols(void *context, struct buffer *out)
{
    enum { BATCH_SIZE = 64 << 10 };
    const struct symbols *symbols = context;
    AUTO_BUFFER batch = {0};
    for (uint32_t number = 0; number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        buffer_byte(&batch, symbol_is_definition(&symbol));
        if (symbol_is_definition(&symbol)) {
            buffer_block(&batch, span_of_string(symbol.name));
            buffer_uleb(&batch, symbol.address);
            buffer_uleb(&batch, symbol.size);
            buffer_byte(&batch, ELF64_ST_INFO(symbol.binding, symbol.type));
        }
        if (batch.size >= BATCH_SIZE || number + 1 == symbols_count(symbols)) {
            const struct digest digest = digest_of(buffer_span(&batch));
            buffer_append(out, digest_span(&digest));
            batch.size = 0;
        }
    }
}

static struct digest symbols_contents(const struct sources *sources)
{
    struct binary *binary = sources->binary;
    return proof_digest(binary, sources->folder, symbols_identity(binary), read_symbols,
                        binary_symbols(binary));
}

bool sources_match_symbols(const struct sources *sources, const struct cache_file *file)
{
    const struct stamp *stamp = &file->stamps.symbols;
    return digest_equal(stamp->identity, symbols_identity(sources->binary)) ||
           (file->is_complete && digest_equal(stamp->contents, symbols_contents(sources)));
}

static bool is_compressed(struct binary *binary)
{
    const struct elf_file *const files[] = {binary_dwarf_file(binary), binary->alt};
    for (size_t i = 0; i < COUNT_OF(files) && files[i]; i++)
        array_each (section, &files[i]->sections)
            if (section->compression)
                return true;
    return false;
}

static bool match_records(struct sources *sources, const struct cache_file *file)
{
    const struct stamp *stamp = &file->stamps.records;
    const bool was_compressed_since = !file->stamps.is_compressed && is_compressed(sources->binary);
    return digest_equal(stamp->identity, records_identity(sources)) ||
           (file->is_complete &&
            digest_equal(stamp->contents,
                         records_contents(sources, was_compressed_since ? INFLATED : AS_STORED)));
}

bool sources_match(struct sources *sources, struct cache_file *file)
{
    if (file->stamps.outline != outline_of(sources->binary))
        return false;
    add_package(sources);
    add_dwo_files(sources, cache_file_bytes(file, PART_DWO_SEARCHES, 0, UINT64_MAX));
    sources->is_listed =
        !file->is_damaged && match_records(sources, file) &&
        (!records_use_symbols(sources->binary) || sources_match_symbols(sources, file));
    if (!sources->is_listed)
        sources_deinit(sources);
    return sources->is_listed;
}

bool sources_stamp(struct sources *sources, const struct dwarf *dwarf, bool is_complete,
                   struct cache_stamps *out)
{
    struct binary *binary = sources->binary;
    if (!sources->is_listed && dwarf->package)
        add_split(sources, dwarf->package->elf->path, &dwarf->package->elf->mapping.status);
    else if (!sources->is_listed && !dwarf->package_sought)
        add_package(sources);
    sources->is_listed = true;
    add_new_searches(sources, dwarf);
    *out = (struct cache_stamps){outline_of(binary), is_compressed(binary),
                                 .records.identity = records_identity(sources),
                                 .symbols.identity = symbols_identity(binary)};
    if (is_complete) {
        out->records.contents = records_contents(sources, AS_STORED);
        out->symbols.contents = symbols_contents(sources);
    }
    array_each (file, &dwarf->split_files)
        if (elf_may_have_changed(binary, (*file)->elf))
            return false;
    return !elf_may_have_changed(binary, binary_dwarf_file(binary)) &&
           !elf_may_have_changed(binary, binary->alt) &&
           !elf_may_have_changed(binary, symbols_file(binary));
}
