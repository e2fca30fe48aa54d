#include "cmd/report/session.h"

void session_init(struct session *session, const struct search_paths *paths)
{
    *session = (struct session){.finder = {.paths = paths, .diag = &session->diag}};
    diag_init(&session->diag);
}

static void destroy_index(void *index)
{
    index_destroy(index);
}

void session_deinit(struct session *session)
{
    map_destroy_values(&session->indexes[0], destroy_index);
    map_destroy_values(&session->indexes[1], destroy_index);
    cfi_cache_deinit(&session->cfi);
    finder_deinit(&session->finder);
    diag_deinit(&session->diag);
}

struct index *session_index(struct session *session, struct binary *binary, bool is_detailed)
{
    struct index *index = map_get(&session->indexes[is_detailed], (uintptr_t)binary).pointer;
    if (!index) {
        index = index_create(binary, is_detailed);
        map_put_pointer(&session->indexes[is_detailed], (uintptr_t)binary, index);
    }
    return index;
}
