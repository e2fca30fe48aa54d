#include "cmd/engine/program/session.h"

#include <sanitizer/lsan_interface.h>
#include <stdio.h>

#include "index/cache/points.h"
#include "index/kept_scan.h"

static string_array copy_of_folders(const string_array *folders, struct arena *arena)
{
    string_array copy = {0};
    array_each (folder, folders)
        array_push(&copy, arena_string(arena, *folder));
    return copy;
}

struct session *session_create_with(const struct session_options *options,
                                    const struct runtimes *runtimes,
                                    const struct stack_source *fallback_source)
{
    struct session *session = allocate_zeroed(1, sizeof *session);
    *session = (struct session){
        .holders = 1,
        .paths = options->paths,
        .finder = {.paths = &session->paths, .diag = options->files_diag ?: &session->diag},
        .cache = options->cache,
        .rules = options->rules,
        .runtimes = runtimes,
        .fallback_source = fallback_source,
        .prefers_fallback = options->prefers_libdw,
    };
    struct search_paths *paths = &session->paths;
    paths->debug_dirs = copy_of_folders(&paths->debug_dirs, &session->arena);
    paths->library_dirs = copy_of_folders(&paths->library_dirs, &session->arena);
    paths->sysroot = arena_string(&session->arena, paths->sysroot);
    paths->perf_map = arena_string(&session->arena, paths->perf_map);
    session_rename_cache(session, options->cache.path);
    session->cache.usage = options->cache.usage ?: session->cache.usage;
    diag_init(&session->diag);
    session->diag.observer = options->observer;
    return session;
}

void session_hold(struct session *session)
{
    session->holders++;
}

void session_release(struct session *session)
{
    if (!session || --session->holders)
        return;
    array_each (index, &session->in_use)
        index_destroy(*index);
    array_each (index, &session->dropped)
        index_destroy(*index);
    array_deinit(&session->in_use);
    array_deinit(&session->dropped);
    map_deinit(&session->indexes);
    map_deinit(&session->roles);
    cfi_cache_deinit(&session->cfi);
    finder_deinit(&session->finder);
    diag_deinit(&session->diag);
    array_deinit(&session->paths.debug_dirs);
    array_deinit(&session->paths.library_dirs);
    arena_deinit(&session->arena);
    free(session);
}

#pragma weak __lsan_ignore_object

void session_abandon(struct session *session)
{
    if (__lsan_ignore_object)
        __lsan_ignore_object(session);
}

struct diag *session_diag(struct session *session)
{
    return &session->diag;
}

struct finder *session_finder(struct session *session)
{
    return &session->finder;
}

const struct cache_folder *session_cache(const struct session *session)
{
    return &session->cache;
}

void session_rename_cache(struct session *session, const char *path)
{
    session->cache.path = arena_string(&session->arena, path);
    session->cache.usage = arena_new(&session->arena, struct cache_usage);
}

void session_forbid_downloads(struct session *session)
{
    session->paths.no_debuginfod = true;
}

static struct index *plain_index(const struct session *session, const struct binary *binary)
{
    return map_get(&session->indexes, (uintptr_t)binary + RECORD_ARGUMENTS).pointer;
}

static struct index *new_index(struct session *session, struct binary *binary,
                               enum record_detail detail)
{
    struct index *index = index_create(binary, detail);
    index->may_be_narrow = detail != RECORD_LINES;
    index->points_folder = &session->cache;
    if (detail == RECORD_LOCALS)
        index->dwarf_owner = plain_index(session, binary);
    map_put_pointer(&session->indexes, (uintptr_t)binary + detail, index);
    return index;
}

static struct index *loaded_index(struct session *session, struct binary *binary,
                                  enum record_detail detail)
{
    struct index *index = new_index(session, binary, detail);
    if (detail != RECORD_LINES)
        index_load(index, &session->cache);
    else if (plain_index(session, binary))
        index_lend_scan(plain_index(session, binary), index_dwarf(index));
    return index;
}

struct index *session_index(struct session *session, struct binary *binary,
                            enum record_detail detail)
{
    struct index *index = map_get(&session->indexes, (uintptr_t)binary + detail).pointer;
    if (!index) {
        if (detail == RECORD_LOCALS)
            session_index(session, binary, RECORD_ARGUMENTS);
        index = loaded_index(session, binary, detail);
        array_push(&session->in_use, index);
    }
    return index;
}

const struct index *session_existing_index(const struct session *session,
                                           const struct binary *binary)
{
    return plain_index(session, binary);
}

bool session_has_damaged_cache(const struct session *session)
{
    array_each (index, &session->in_use)
        if ((*index)->cache.is_damaged)
            return true;
    return false;
}

void session_drop_damaged_caches(struct session *session)
{
    array_each (index, &session->in_use) {
        if (!(*index)->cache.is_damaged)
            continue;
        struct binary *binary = (*index)->binary;
        const bool is_shared = (*index)->cache.is_shared;
        AUTO_FREE char *path = is_shared ? NULL : index_path(*index, &session->cache);
        diag_trace(&session->diag, "index of %s: damaged, and %s", binary->elf->path,
                   is_shared ? "passed over" : "removed");
        if (path)
            remove(path);
        index_take_back_symbols(*index);
        session->damage_count++;
        array_push(&session->dropped, *index);
        *index = new_index(session, binary, (*index)->detail);
    }
}

struct index *session_sound_index(struct session *session, const struct index *damaged)
{
    session_drop_damaged_caches(session);
    return session_index(session, damaged->binary, damaged->detail);
}

bool session_download(struct session *session, struct module *module)
{
    struct binary *binary = module->binary;
    if (module->state >= MODULE_MISMATCHED || (binary && binary->elf->is_debug_only))
        return finder_download(&session->finder, module->build_id);
    if (!binary || module->is_vdso || !binary_download_debug_file(binary))
        return false;
    cfi_cache_deinit(&session->cfi);
    array_each (index, &session->in_use) {
        if ((*index)->binary != binary)
            continue;
        index_take_back_symbols(*index);
        array_push(&session->dropped, *index);
        *index = loaded_index(session, binary, (*index)->detail);
    }
    return true;
}

static void trace_inflation(const struct session *session)
{
    array_each (binary, &session->finder.binaries) {
        const struct elf_file *elf = (*binary)->debug ?: (*binary)->elf;
        const uint64_t size = section_inflation_work(elf_section(elf, ".debug_info"));
        if (size)
            diag_trace(&session->diag, "inflated %ju bytes of .debug_info in %s", size, elf->path);
    }
}

void session_store(struct session *session)
{
    array_each (binary, &session->finder.binaries)
        points_store(*binary, &session->cache);
    array_each (index, &session->in_use) {
        struct index *plain = plain_index(session, (*index)->binary);
        /* A complete index is not written again. */
        if (plain && session->cache.path)
            index_keep_scan(plain->cache.is_complete ? *index : plain, (*index)->dwarf);
    }
    array_each (index, &session->in_use)
        if ((*index)->detail != RECORD_LINES)
            index_store(*index, &session->cache, NULL);
    if (session->diag.observer.trace)
        trace_inflation(session);
}
