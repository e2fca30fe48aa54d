#include "cmd/report/session.h"

#include <stdio.h>

void session_init(struct session *session, const struct search_paths *paths,
                  struct cache_folder cache)
{
    *session = (struct session){.finder = {.paths = paths, .diag = &session->diag}, .cache = cache};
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
    map_put_pointer(&session->indexes, (uintptr_t)binary + detail, index);
    return index;
}

struct index *session_index(struct session *session, struct binary *binary,
                            enum record_detail detail)
{
    struct index *index = map_get(&session->indexes, (uintptr_t)binary + detail).pointer;
    if (!index) {
        index = new_index(session, binary, detail);
        array_push(&session->in_use, index);
        if (detail == RECORD_ARGUMENTS)
            index_load(index, &session->cache);
    }
    return index;
}

bool session_drop_damaged_caches(struct session *session)
{
    const size_t dropped_before = session->dropped.count;
    array_each (index, &session->in_use) {
        if (!(*index)->cache.is_damaged)
            continue;
        struct binary *binary = (*index)->binary;
        AUTO_FREE char *path = cache_path(&session->cache, binary);
        diag_trace(&session->diag, "index of %s: damaged, and removed", binary->elf->path);
        remove(path);
        /* It stays mapped: the binary's symbols may point at a part that is sound. */
        array_push(&session->dropped, *index);
        *index = new_index(session, binary, RECORD_ARGUMENTS);
    }
    return session->dropped.count > dropped_before;
}

void session_store(struct session *session)
{
    array_each (index, &session->in_use)
        if ((*index)->detail == RECORD_ARGUMENTS)
            index_store(*index, &session->cache);
}
