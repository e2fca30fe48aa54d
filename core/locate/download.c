#include "core/locate/download.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/library.h"

#define LIBDEBUGINFOD_FUNCTIONS(each)                                                              \
    each(debuginfod_begin) each(debuginfod_end) each(debuginfod_set_progressfn)                    \
        each(debuginfod_set_verbose_fd) each(debuginfod_find_executable)                           \
            each(debuginfod_find_debuginfo) each(debuginfod_set_user_data)                         \
                each(debuginfod_get_user_data)

struct libdebuginfod {
    LIBDEBUGINFOD_FUNCTIONS(LIBRARY_MEMBER)
};

struct downloader {
    bool is_started;
    const struct libdebuginfod *library;
    debuginfod_client *client; /* NULL once the servers have failed */
    struct diag *diag;
    const struct cancel *cancel; /* of the download under way; may be NULL */
    struct map asked;
};

static const struct libdebuginfod *load_library(void)
{
    static const char *const names[] = {LIBDEBUGINFOD_FUNCTIONS(LIBRARY_NAME) NULL};
    static struct library library = {SONAME_debuginfod, .names = names};
    return library_functions(&library);
}

/* Any result but 0 ends the download (debuginfod_find_debuginfo(3), "Progress callback"). */
static int show_progress(debuginfod_client *client, long done, long total)
{
    const struct downloader *downloader = load_library()->debuginfod_get_user_data(client);
    diag_progress(downloader->diag, "downloading from debuginfod", (uint64_t)MAX(done, 0),
                  (uint64_t)MAX(total, 0));
    return is_cancelled(downloader->cancel);
}

static void start_client(struct downloader *downloader)
{
    downloader->is_started = true;
    downloader->library = load_library();
    downloader->client = downloader->library ? downloader->library->debuginfod_begin() : NULL;
    if (downloader->client)
        downloader->library->debuginfod_set_progressfn(downloader->client, show_progress);
    else
        diag_warn(downloader->diag,
                  "DEBUGINFOD_URLS is set, but " SONAME_debuginfod " cannot be used");
}

static void hang_up(struct downloader *downloader)
{
    if (downloader->client)
        downloader->library->debuginfod_end(downloader->client);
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

/* Where the library keeps a file, by debuginfod-client-config(7). It cannot be asked to look there
 * without also asking the servers. */
static char *cached_path(enum download_kind kind, struct span build_id)
{
    const char *home = getenv("HOME") ?: "/", *xdg = getenv("XDG_CACHE_HOME") ?: "";
    const char *chosen = getenv("DEBUGINFOD_CACHE_PATH") ?: "";
    AUTO_FREE char *old = string_format("%s/.debuginfod_client_cache", home);
    AUTO_FREE char *usual =
        string_format("%s%s/debuginfod_client", *xdg ? xdg : home, *xdg ? "" : "/.cache");
    AUTO_BUFFER hex = {0};
    buffer_hex(&hex, build_id);
    const char *folder = *chosen ? chosen : access(old, F_OK) == 0 ? old : usual;
    return string_format("%s/%s/%s", folder, buffer_text(&hex),
                         kind == DOWNLOAD_EXECUTABLE ? "executable" : "debuginfo");
}

/* An empty file is the library's note that the servers lack it. */
static bool has_contents(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size;
}

/* With neither, the log was not understood. */
struct answers {
    const char *failure; /* curl's words, within the log */
    bool some_server_lacks_it;
};

/* What follows `prefix`, or NULL if the line starts otherwise. */
static const char *after(const char *prefix, const char *line)
{
    return starts_with(line, prefix) ? line + strlen(prefix) : NULL;
}

/* The library gives ENOENT for an HTTP error or a broken transfer as for an absent file. Only its
 * log tells them apart (debuginfod-client.c): "server response KIND", then "url NUMBER DETAIL" if
 * curl has one. Where its cache has a recent note of absence, it ends right after looking there. */
static struct answers read_answers(char *log)
{
    struct answers answers = {0};
    const char *previous = "";
    for (const char *line; (line = strsep(&log, "\n")); previous = line) {
        if (after("checking cache dir ", previous) && after("not found ", line))
            answers.some_server_lacks_it = true;
        const char *kind = after("server response ", previous), *url = after("url ", line);
        if (!kind)
            continue;
        if (strstr(kind, "file://") || (url && strstr(url, "error: 404")))
            answers.some_server_lacks_it = true;
        else
            answers.failure = url ? url + strspn(url, "0123456789 ") : kind;
    }
    return answers;
}

/* The library would have written its log to standard error, had we not taken it. */
static void relay_log(const struct observer *observer, const char *log)
{
    if (!observer->relay || !getenv("DEBUGINFOD_VERBOSE"))
        return;
    AUTO_FREE char *lines = string_format("%s", log);
    for (char *rest = lines, *line; (line = strsep(&rest, "\r\n"));)
        if (*line)
            observer->relay(observer->listener, line);
}

static int ask(struct downloader *downloader, enum download_kind kind, struct span build_id,
               char **path, struct buffer *log)
{
    const int log_file = memfd_create("debuginfod", MFD_CLOEXEC);
    downloader->library->debuginfod_set_verbose_fd(downloader->client, log_file);
    downloader->library->debuginfod_set_user_data(downloader->client, downloader);
    const int result =
        (kind == DOWNLOAD_EXECUTABLE ? downloader->library->debuginfod_find_executable
                                     : downloader->library->debuginfod_find_debuginfo)(
            downloader->client, build_id.data, (int)build_id.size, path);
    diag_progress(downloader->diag, NULL, 0, 0);
    downloader->library->debuginfod_set_verbose_fd(downloader->client, -1);
    const size_t size = (size_t)MAX(lseek(log_file, 0, SEEK_END), 0);
    log->size += file_read_at(log_file, buffer_room(log, size + 1), size, 0);
    close(log_file);
    return result;
}

static char *fetch(struct downloader *downloader, enum download_kind kind, struct span build_id)
{
    char *path = NULL;
    AUTO_BUFFER log = {0};
    const int result = ask(downloader, kind, build_id, &path, &log);
    relay_log(&downloader->diag->observer, buffer_text(&log));
    diag_trace(downloader->diag, "asked debuginfod: %s", path ?: "nothing");
    if (result >= 0) {
        close(result);
        return path;
    }
    AUTO_FREE char *lines = string_format("%s", buffer_text(&log));
    const struct answers answers = read_answers(lines);
    const bool was_cancelled = is_cancelled(downloader->cancel);
    const bool names_no_failure = result == -ENOENT && !answers.failure;
    if (!was_cancelled && (result == -EFBIG || (names_no_failure && answers.some_server_lacks_it)))
        return NULL;
    /* The library's note of absence would silence the next runs, and keep them from trying. */
    AUTO_FREE char *note = cached_path(kind, build_id);
    if (!has_contents(note))
        unlink(note);
    if (was_cancelled)
        return NULL;
    if (names_no_failure) {
        diag_warn(downloader->diag, "debuginfod gave no file, and may have failed; set "
                                    "DEBUGINFOD_VERBOSE=1 to see why");
        return NULL;
    }
    /* One wait for a server that is down or slow is enough. */
    const bool gives_up = result != -ENOENT || !answers.some_server_lacks_it;
    diag_warn(downloader->diag, "debuginfod failed%s: %s",
              gives_up ? ", and was not asked again" : " on one server",
              result == -ENOENT ? answers.failure : strerror(-result));
    if (gives_up)
        hang_up(downloader);
    return NULL;
}

static char *find(struct downloader *downloader, enum download_kind kind, struct span build_id)
{
    char *path = cached_path(kind, build_id);
    if (has_contents(path))
        return path;
    free(path);
    if (!downloader->is_started)
        start_client(downloader);
    return downloader->client ? fetch(downloader, kind, build_id) : NULL;
}

struct elf_file *download(struct finder *finder, enum download_kind kind, struct span build_id)
{
    enum { LONGEST_BUILD_ID = 64 };
    if (!download_is_possible(finder) || !build_id.size || build_id.size > LONGEST_BUILD_ID)
        return NULL;
    struct downloader *downloader = finder->downloader =
        finder->downloader ?: allocate_zeroed(1, sizeof *downloader);
    downloader->diag = finder->diag;
    const uint64_t key = hash_mix(hash_bytes(build_id), kind);
    /* A dwz file is sought only once, when its debug file is opened, which cannot be left half
     * done. */
    downloader->cancel = kind == DOWNLOAD_DWZ_FILE ? NULL : finder->diag->observer.cancel;
    if (map_get(&downloader->asked, key).number || is_cancelled(downloader->cancel))
        return NULL;
    AUTO_FREE char *path = find(downloader, kind, build_id);
    if (path || !is_cancelled(downloader->cancel))
        map_put_number(&downloader->asked, key, 1);
    struct elf_file *elf =
        path ? elf_open_candidate(finder_resolver(finder), path, finder->diag) : NULL;
    if (elf && span_equal(elf->build_id, build_id))
        return elf;
    if (elf)
        diag_warn(finder->diag, "%s, from debuginfod, is not the file that was asked for", path);
    elf_close(elf);
    return NULL;
}
