#include "core/locate/binary.h"

#include <dirent.h>

#include "core/elf/mini_debug.h"
#include "core/locate/debug_files.h"
#include "core/locate/download.h"
#include "core/locate/root.h"

void finder_deinit(struct finder *finder)
{
    array_each (each, &finder->binaries) {
        struct binary *binary = *each;
        symbols_deinit(&binary->symbols);
        elf_close(binary->mini);
        elf_close(binary->alt);
        elf_close(binary->debug);
        elf_close(binary->elf);
        free(binary->folder);
        buffer_deinit(&binary->proofs);
        free(binary);
    }
    array_deinit(&finder->binaries);
    map_deinit(&finder->by_identity);
    map_deinit(&finder->downloaded);
    free(finder->inferred_root);
    downloader_destroy(finder->downloader);
}

struct binary *finder_adopt(struct finder *finder, struct elf_file *elf)
{
    const uint64_t identity =
        elf->mapping.bytes.size ? file_identity(&elf->mapping.status) : hash_bytes(elf->bytes);
    struct binary *binary = map_get(&finder->by_identity, identity).pointer;
    if (binary) {
        elf_close(elf);
        return binary;
    }
    binary = allocate_zeroed(1, sizeof *binary);
    *binary =
        (struct binary){.elf = elf, .finder = finder, .exported = symbol_table_of(elf, SHT_DYNSYM)};
    array_push(&finder->binaries, binary);
    map_put_pointer(&finder->by_identity, identity, binary);
    return binary;
}

struct binary *finder_open(struct finder *finder, const char *path, struct error *error)
{
    struct stat status;
    struct binary *known = file_status(finder_resolver(finder), path, &status)
                               ? NULL
                               : map_get(&finder->by_identity, file_identity(&status)).pointer;
    if (known)
        return known;
    struct elf_file *elf = elf_open(finder_resolver(finder), path, finder->diag, error);
    if (elf && (elf->header.type == ET_EXEC || elf->header.type == ET_DYN))
        return finder_adopt(finder, elf);
    if (elf)
        error_set(error, ERROR_FORMAT, "not an executable or shared library");
    elf_close(elf);
    return NULL;
}

const char *finder_root(const struct finder *finder)
{
    return finder->paths->sysroot ?: finder->inferred_root;
}

char *finder_path_in(const struct finder *finder, const char *root, const char *path,
                     enum proof proof)
{
    const struct mounts *mounts = finder->paths->mounts;
    return mounts && root && strcmp(root, "/") == 0
               ? path_in_mounts(mounts, path, proof)
               : path_in_root(finder_resolver(finder), root, path);
}

/* Damage in a file that is only passed over is not worth a warning. */
static bool is_loadable_with_id(const struct finder *finder, const char *path, struct span build_id)
{
    struct diag unheard;
    diag_init(&unheard);
    struct elf_file *elf = elf_open(finder_resolver(finder), path, &unheard, NULL);
    const bool matches = elf && !elf->is_debug_only && span_equal(elf->build_id, build_id);
    elf_close(elf);
    diag_deinit(&unheard);
    return matches;
}

struct binary *finder_open_native(struct finder *finder, const char *path, struct error *error)
{
    struct binary *binary = finder_open(finder, path, error);
    if (!binary || !binary->elf->header.is_big_endian)
        return binary;
    error_set(error, ERROR_UNSUPPORTED, "unsupported architecture (big-endian)");
    return NULL;
}

struct binary *finder_in_folder(struct finder *finder, const char *folder, struct span build_id)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return NULL;
    struct binary *found = NULL;
    for (const struct dirent *entry; !found && (entry = readdir(listing));) {
        AUTO_FREE char *path = string_format("%s/%s", folder, entry->d_name);
        if (is_loadable_with_id(finder, path, build_id))
            found = finder_open(finder, path, NULL);
    }
    closedir(listing);
    return found;
}

struct binary *finder_by_build_id(struct finder *finder, struct span build_id)
{
    struct binary *known = map_get(&finder->downloaded, hash_bytes(build_id)).pointer;
    struct elf_file *elf = known ? NULL : find_by_build_id(finder, build_id);
    return elf ? finder_adopt(finder, elf) : known;
}

bool finder_download(struct finder *finder, struct span build_id)
{
    if (map_get(&finder->downloaded, hash_bytes(build_id)).pointer)
        return false;
    struct elf_file *elf = download(finder, DOWNLOAD_EXECUTABLE, build_id)
                               ?: download(finder, DOWNLOAD_DEBUG_FILE, build_id);
    if (elf)
        map_put_pointer(&finder->downloaded, hash_bytes(build_id), finder_adopt(finder, elf));
    return elf;
}

static bool has_dwarf(const struct elf_file *elf)
{
    return elf_section(elf, ".debug_info");
}

static void choose_symbols(struct binary *binary)
{
    symbols_deinit(&binary->symbols);
    binary->symbols = (struct symbols){0};
    struct symbol_table *tables = binary->symbols.tables;
    tables[0] = symbol_table_of(binary->elf, SHT_SYMTAB);
    if (!tables[0].count)
        tables[0] = symbol_table_of(binary->debug, SHT_SYMTAB);
    if (tables[0].count)
        return;
    binary->mini = binary->mini ?: mini_debug_open(binary->elf);
    tables[0] = binary->exported;
    tables[1] = symbol_table_of(binary->mini, SHT_SYMTAB);
}

static void search_debug_files(struct binary *binary)
{
    if (binary->debug_searched)
        return;
    binary->debug_searched = true;
    if (!has_dwarf(binary->elf))
        binary->debug = find_debug_file(binary->finder, binary->elf);
    if (has_dwarf(binary->debug ?: binary->elf))
        binary->alt = find_alt_file(binary->finder, binary->debug ?: binary->elf);
    choose_symbols(binary);
}

static void use_debug_file(struct binary *binary, struct elf_file *debug)
{
    elf_close(binary->debug);
    binary->debug = debug;
    binary->alt = find_alt_file(binary->finder, debug);
    choose_symbols(binary);
}

bool binary_download_debug_file(struct binary *binary)
{
    const struct span build_id = binary->elf->build_id;
    if (binary_dwarf_file(binary))
        return false;
    struct elf_file *debug = download(binary->finder, DOWNLOAD_DEBUG_FILE, build_id);
    if (!debug)
        return false;
    use_debug_file(binary, debug);
    return true;
}

void binary_borrow_debug_file(struct binary *binary, const struct binary *debug_only)
{
    const struct span build_id = binary->elf->build_id;
    if (binary_dwarf_file(binary))
        return;
    struct elf_file *debug = elf_open_candidate(finder_resolver(binary->finder),
                                                debug_only->elf->path, binary->finder->diag);
    if (debug && span_equal(debug->build_id, build_id))
        use_debug_file(binary, debug);
    else
        elf_close(debug);
}

struct elf_file *binary_dwarf_file(struct binary *binary)
{
    search_debug_files(binary);
    struct elf_file *elf = binary->debug ?: binary->elf;
    return has_dwarf(elf) ? elf : NULL;
}

bool binary_verify(struct binary *binary)
{
    search_debug_files(binary);
    struct elf_file *const files[] = {binary->elf, binary->debug, binary->alt};
    bool is_sound = true;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        is_sound &= elf_verify(files[i]);
    return is_sound;
}

struct symbols *binary_symbols(struct binary *binary)
{
    search_debug_files(binary);
    return &binary->symbols;
}

enum linker binary_linker(const struct binary *binary)
{
    const enum linker linker = elf_linker(binary->elf);
    return linker != LINKER_BFD ? linker : elf_linker(binary->debug);
}
