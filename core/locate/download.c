#include "core/locate/download.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

struct downloader {
    void *library;
    debuginfod_client *client; /* NULL once the servers have failed */
    struct diag *diag;
    struct map asked;
};

#define CALL(downloader, function) ((__typeof__(function) *)dlsym((downloader)->library, #function))

/* The library's callback has no argument that can be read without the library. */
static _Thread_local const struct diag *progress_diag;

static int show_progress(debuginfod_client *client, long done, long total)
{
    (void)client;
    diag_progress(progress_diag, "downloading from debuginfod", (uint64_t)MAX(done, 0),
                  (uint64_t)MAX(total, 0));
    return 0;
}

static struct downloader *downloader_create(struct diag *diag)
{
    struct downloader *downloader = allocate_zeroed(1, sizeof *downloader);
    downloader->diag = diag;
    downloader->library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
    if (downloader->library)
        downloader->client = CALL(downloader, debuginfod_begin)();
    if (downloader->client)
        CALL(downloader, debuginfod_set_progressfn)(downloader->client, show_progress);
    else
        diag_warn(diag, "DEBUGINFOD_URLS is set, but libdebuginfod.so.1 cannot be used");
    return downloader;
}

static void hang_up(struct downloader *downloader)
{
    if (downloader->client)
        CALL(downloader, debuginfod_end)(downloader->client);
    downloader->client = NULL;
}

void downloader_destroy(struct downloader *downloader)
{
    if (!downloader)
        return;
    hang_up(downloader);
    map_deinit(&downloader->asked);
    free(downloader);
}

bool download_is_possible(const struct finder *finder)
{
    return !finder->paths->no_debuginfod && *(getenv("DEBUGINFOD_URLS") ?: "");
}

static char *fetch(struct downloader *downloader, enum download_kind kind, struct span build_id)
{
    char *path = NULL;
    progress_diag = downloader->diag;
    const int result = (kind == DOWNLOAD_EXECUTABLE ? CALL(downloader, debuginfod_find_executable)
                                                    : CALL(downloader, debuginfod_find_debuginfo))(
        downloader->client, build_id.data, (int)build_id.size, &path);
    diag_progress(downloader->diag, NULL, 0, 0);
    if (result >= 0) {
        close(result);
    } else if (result != -ENOENT && result != -EFBIG) {
        /* One wait for a server that is down or slow is enough. */
        diag_warn(downloader->diag, "debuginfod failed, and was not asked again: %s",
                  strerror(-result));
        hang_up(downloader);
    }
    return path;
}

struct elf_file *download(struct finder *finder, enum download_kind kind, struct span build_id)
{
    enum { LONGEST_BUILD_ID = 64 };
    if (!download_is_possible(finder) || !build_id.size || build_id.size > LONGEST_BUILD_ID)
        return NULL;
    struct downloader *downloader = finder->downloader =
        finder->downloader ?: downloader_create(finder->diag);
    const uint64_t key = hash_mix(hash_bytes(build_id), kind);
    if (!downloader->client || map_get(&downloader->asked, key).number)
        return NULL;
    map_put_number(&downloader->asked, key, 1);
    AUTO_FREE char *path = fetch(downloader, kind, build_id);
    const char *failure;
    struct elf_file *elf = path ? elf_open(path, finder->diag, &failure) : NULL;
    diag_trace(finder->diag, "asked debuginfod: %s", path ?: "nothing");
    if (elf && span_equal(elf->build_id, build_id))
        return elf;
    if (path)
        diag_warn(finder->diag, "%s, from debuginfod, is not the file that was asked for", path);
    elf_close(elf);
    return NULL;
}
