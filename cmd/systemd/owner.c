#include "cmd/systemd/owner.h"

#include <unistd.h>

#include "cmd/systemd/owner_cache.h"
#include "core/base/child.h"
#include "core/base/file.h"
#include "core/base/proc_file.h"

/* From systemd's UIDS-GIDS.md. */
enum { FIRST_DYNAMIC_USER = 61184, LAST_DYNAMIC_USER = 65519 };

static char *process_file(uint32_t pid, const char *name)
{
    AUTO_FREE char *path = string_format("/proc/%u/%s", pid, name);
    return proc_file_read(path);
}

void owner_of_process(struct crash_owner *owner, uint32_t pid, int root)
{
    AUTO_FREE char *status = process_file(pid, "status");
    AUTO_FREE char *group = process_file(pid, "cgroup");
    AUTO_FREE char *namespace = string_format("/proc/%u/ns/user", pid);
    *owner = (struct crash_owner){.service = hash_bytes(span_of_string(group))};
    if (!rights_parse(&owner->rights, status))
        owner->rights = rights_of_nobody();
    /* Capabilities in another user namespace do not reach our files. */
    if (access(namespace, F_OK) == 0 && !is_same_file(namespace, "/proc/self/ns/user"))
        owner->rights.reads_everything = false;
    struct stat theirs, ours;
    if (root < 0 || fstat(root, &theirs) || stat("/", &ours))
        return;
    owner->has_own_root = theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino;
    owner->root = hash_mix(hash_mix(0, theirs.st_dev), theirs.st_ino);
}

static bool is_us(const struct crash_owner *owner)
{
    return owner->rights.user == geteuid() && !owner->has_own_root;
}

static char *open_cache(const struct crash_owner *owner, const struct cache_folder *cache)
{
    const uint32_t user = owner->rights.user;
    const uint64_t digest = hash_mix(rights_digest(&owner->rights), owner->root);
    /* Such a user's number passes from one service to another. */
    const bool is_dynamic = user >= FIRST_DYNAMIC_USER && user <= LAST_DYNAMIC_USER;
    return owner_cache_open(cache, user, is_dynamic ? hash_mix(digest, owner->service) : digest);
}

void owner_use_cache(struct crash_owner *owner, struct settings *settings)
{
    if (settings->cache.path && !is_us(owner))
        settings->cache.path = owner->cache_path = open_cache(owner, &settings->cache);
}

/* The process's user cannot write to our own folder of downloads. */
static void redirect_downloads(const struct crash_owner *owner, const struct settings *settings)
{
    const struct cache_folder usual = {.path = settings->default_cache_path};
    AUTO_FREE char *spare = !owner->cache_path && usual.path ? open_cache(owner, &usual) : NULL;
    const char *folder = owner->cache_path ?: spare;
    AUTO_FREE char *path = folder ? string_format("%s/debuginfod", folder) : NULL;
    if (path)
        setenv("DEBUGINFOD_CACHE_PATH", path, true);
}

bool owner_confine_reader(const struct crash_owner *owner, const struct settings *settings,
                          bool writes_entry, struct error *error)
{
    const bool downloads = !settings->paths.no_debuginfod && *(getenv("DEBUGINFOD_URLS") ?: "");
    if (rights_can_change()) {
        if (downloads && !is_us(owner))
            redirect_downloads(owner, settings);
        if (!rights_assume(&owner->rights, writes_entry))
            return error_set(error, ERROR_REFUSED,
                             "fastbt cannot take the crashed process's user and groups; it needs "
                             "CAP_SETUID and CAP_SETGID");
        child_tether();
    }
    const enum reach reach = writes_entry ? REACH_JOURNAL : REACH_FILES;
    AUTO_ERROR failure = {0};
    if (!call_filter_install(downloads ? REACH_NETWORK : reach, &failure))
        sink_say(settings->sink, "warning: the core is read without a system-call filter: %s",
                 failure.message);
    return true;
}
