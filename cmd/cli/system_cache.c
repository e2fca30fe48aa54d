#include "cmd/cli/system_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/cli/console.h"
#include "core/locate/debug_files.h"
#include "index/cache/points.h"
#include "index/cache/shared.h"

bool system_cache_claim(void)
{
    const mode_t mask = umask(022);
    const bool exists = mkdir(SYSTEM_CACHE_DIR, 0755) == 0 || errno == EEXIST;
    umask(mask);
    if (exists && !system_cache_is_trusted()) {
        say(SYSTEM_CACHE_DIR " must be a folder that only root can write");
        return false;
    }
    /* Not the folder itself, which any user could lock for ever. */
    const int lock =
        exists ? open(SYSTEM_CACHE_DIR "/lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)
               : -1;
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (lock >= 0)
        say("waiting for another fastbt index --system");
    if (lock >= 0 && flock(lock, LOCK_EX) == 0)
        return true;
    say(SYSTEM_CACHE_DIR ": %s%s", strerror(errno), errno == EACCES ? "; --system needs root" : "");
    return false;
}

/* The path that a cache file was made from, for the caller to free; empty if it is unusable. */
static char *source_of(const struct cached_file *entry)
{
    struct cache_file file = {0};
    struct span source = {0};
    if (entry->kind == CACHE_POINTS && cache_map(entry->path, &file.mapping, NULL))
        source = points_source(file.mapping.bytes);
    else if (entry->kind != CACHE_POINTS && cache_file_open(entry->path, &file, NULL))
        source = cache_file_bytes(&file, PART_PATH, 0, UINT64_MAX);
    AUTO_BUFFER path = {0};
    buffer_append(&path, source);
    cache_file_close(&file);
    return string_format("%s", buffer_text(&path));
}

static bool has_public_source(const struct cached_file *entry)
{
    AUTO_FREE char *source = source_of(entry);
    struct diag unheard;
    diag_init(&unheard);
    struct elf_file *elf = elf_open(NULL, source, &unheard, NULL);
    AUTO_FREE char *path =
        elf && elf_is_public(elf) ? cache_path_in(SYSTEM_CACHE_DIR, elf, entry->kind) : NULL;
    elf_close(elf);
    diag_deinit(&unheard);
    return path && strcmp(path, entry->path) == 0;
}

static void drop_orphans(void)
{
    struct arena arena = {0};
    cached_file_array files = {0};
    cache_folder_list(&(struct cache_folder){.path = SYSTEM_CACHE_DIR}, &arena, &files);
    array_each (file, &files)
        if (file->is_unfinished || !has_public_source(file))
            unlink(file->path);
    array_deinit(&files);
    arena_deinit(&arena);
}

static enum status index_if_worthwhile(const struct settings *settings, const char *path,
                                       const struct indexing *indexing)
{
    struct session *session = settings_start_session(settings);
    struct binary *binary = finder_open_native(session_finder(session), path, NULL);
    const struct section *info = binary ? elf_section(binary->elf, ".debug_info") : NULL;
    enum status status = STATUS_CLEAN;
    if (info && info->size >= SMALLEST_WORTH_STORING && elf_is_public(binary->elf)) {
        status = index_binary(session, binary, indexing);
        sink_say_diagnostics(console(), session_diag(session));
    }
    session_release(session);
    return status;
}

static bool index_folder(const struct settings *settings, const char *folder,
                         const struct indexing *indexing)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return false;
    bool is_clean = true;
    /* Purging the package takes the cache away, and so ends a run in the background. */
    for (const FTSENT *entry; system_cache_is_trusted() && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F && index_if_worthwhile(settings, entry->fts_path, indexing))
            is_clean = false;
    fts_close(walk);
    return is_clean;
}

enum status system_cache_refresh(const struct settings *settings, struct indexing indexing)
{
    indexing.trusts_existing = true;
    drop_orphans();
    bool is_clean = true;
    array_each (folder, &settings->paths.debug_dirs)
        is_clean &= index_folder(settings, *folder, &indexing);
    is_clean &= index_folder(settings, SYSTEM_DEBUG_DIR, &indexing);
    return is_clean ? STATUS_CLEAN : STATUS_NOT_CLEAN;
}
