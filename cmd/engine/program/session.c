#include "cmd/engine/program/session.h"

#include <stdio.h>

#include "index/cache/points.h"

void session_init(struct session *session, const struct search_paths *paths,
                  struct cache_folder cache, const struct runtimes *runtimes,
                  const struct stack_source *fallback_source)
{
    *session = (struct session){.finder = {.paths = paths, .diag = &session->diag},
                                .cache = cache,
                                .runtimes = runtimes,
                                .fallback_source = fallback_source};
    diag_init(&session->diag);
}

void session_deinit(struct session *session)
{
    array_each (index, &session->in_use)
        index_destroy(*index);
    array_each (index, &session->dropped)
        index_destroy(*index);
    array_deinit(&session->in_use);
    array_deinit(&session->dropped);
    map_deinit(&session->indexes);
    cfi_cache_deinit(&session->cfi);
    finder_deinit(&session->finder);
    diag_deinit(&session->diag);
}

static struct index *new_index(struct session *session, struct binary *binary,
                               enum record_detail detail)
{
    struct index *index = index_create(binary, detail);
    index->may_be_narrow = detail != RECORD_LINES;
    index->points_folder = &session->cache;
    if (detail == RECORD_LOCALS)
        index->lender = map_get(&session->indexes, (uintptr_t)binary + RECORD_ARGUMENTS).pointer;
    map_put_pointer(&session->indexes, (uintptr_t)binary + detail, index);
    return index;
}

static struct index *loaded_index(struct session *session, struct binary *binary,
                                  enum record_detail detail)
{
    struct index *index = new_index(session, binary, detail);
    if (detail != RECORD_LINES)
        index_load(index, &session->cache);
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
    return map_get(&session->indexes, (uintptr_t)binary + RECORD_ARGUMENTS).pointer;
}

bool session_has_damaged_cache(const struct session *session)
{
    array_each (index, &session->in_use)
        if ((*index)->cache.is_damaged)
            return true;
    return false;
}

bool session_drop_damaged_caches(struct session *session)
{
    const size_t dropped_before = session->dropped.count;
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
        /* Types that the user has kept may point into it. */
        array_push(&session->dropped, *index);
        *index = new_index(session, binary, (*index)->detail);
    }
    return session->dropped.count > dropped_before;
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

void session_store(struct session *session)
{
    array_each (binary, &session->finder.binaries)
        points_store(*binary, &session->cache);
    array_each (index, &session->in_use)
        if ((*index)->detail != RECORD_LINES)
            index_store(*index, &session->cache, NULL);
}
