#include "cmd/systemd/rights.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/map.h"
#include "core/base/memory.h"
#include "core/base/proc_file.h"

enum { READ_SEARCH = 1 << CAP_DAC_READ_SEARCH, OVERRIDE = 1 << CAP_DAC_OVERRIDE };

static const char *after(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : "";
}

/* False at the end of the line. To the kernel, an id of -1 means "no change". */
static bool take_id(const char **text, uint32_t *id)
{
    char *end;
    *text += strspn(*text, " \t");
    if (**text < '0' || **text > '9')
        return false;
    const uint64_t number = strtoull(*text, &end, 10);
    *text = end;
    *id = (uint32_t)number;
    return number < UINT32_MAX;
}

/* By proc_pid_status(5), it follows the real, effective and saved ids. */
static bool take_file_system_id(const char *text, uint32_t *id)
{
    for (size_t i = 0; i < 4; i++)
        if (!take_id(&text, id))
            return false;
    return true;
}

bool rights_parse(struct rights *rights, const char *status)
{
    *rights = (struct rights){0};
    if (!take_file_system_id(after(status, "\nUid:"), &rights->user) ||
        !take_file_system_id(after(status, "\nGid:"), &rights->group))
        return false;
    const char *groups = after(status, "\nGroups:");
    for (uint32_t group; take_id(&groups, &group);)
        array_push(&rights->groups, group);
    /* Anyone has every capability in a user namespace of their own, and the status does not tell
     * which namespace it speaks of. */
    rights->reads_everything = !rights->user && (strtoull(after(status, "\nCapEff:"), NULL, 16) &
                                                 (READ_SEARCH | OVERRIDE));
    return true;
}

/* Each line of such a map is an id, the same outside, and a count (user_namespaces(7)). */
static bool is_mapped(const char *path, uint32_t id)
{
    AUTO_FREE char *map = proc_file_read(path);
    for (char *at = map; *at;) {
        const uint64_t first = strtoull(at, &at, 10);
        (void)strtoull(at, &at, 10);
        if (id - first < strtoull(at, &at, 10))
            return true;
        at += *at != 0;
    }
    return !*map; /* a kernel without user namespaces has none */
}

struct rights rights_of_nobody(void)
{
    const bool exists =
        is_mapped("/proc/self/uid_map", NOBODY) && is_mapped("/proc/self/gid_map", NOBODY);
    return exists ? (struct rights){NOBODY, .group = NOBODY}
                  : (struct rights){geteuid(), .group = getegid()};
}

uint64_t rights_digest(const struct rights *rights)
{
    uint64_t hash = hash_mix(hash_mix(rights->reads_everything, rights->user), rights->group);
    array_each (group, &rights->groups)
        hash = hash_mix(hash, *group);
    return hash;
}

/* The lower 32, which hold all that matter here. */
static uint32_t our_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    syscall(SYS_capget, &header, sets);
    return sets[0].permitted;
}

static bool keep_capabilities(uint32_t kept)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    const struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{kept, kept, 0}};
    return syscall(SYS_capset, &header, sets) == 0;
}

bool rights_can_change(void)
{
    return our_capabilities() & (1 << CAP_SETUID);
}

/* A user namespace may forbid that. Its processes then keep the groups that they came with. */
static bool take_groups(const struct rights *rights)
{
    if (setgroups(rights->groups.count, rights->groups.items) == 0)
        return true;
    AUTO_FREE char *policy = proc_file_read("/proc/self/setgroups");
    return strcmp(policy, "deny\n") == 0;
}

/* The journal files an entry under the real user. If that stays ours, a crashed program's user can
 * neither read our entry nor write one like it. Otherwise it becomes an id that no account has
 * (systemd's UIDS-GIDS.md), so that there is no way back to root. */
bool rights_assume(const struct rights *rights, bool keeps_real_user)
{
    enum { UNUSED_USER = 65535 };
    const uint32_t kept = rights->reads_everything ? our_capabilities() & READ_SEARCH : 0;
    const uid_t spare = is_mapped("/proc/self/uid_map", UNUSED_USER) ? UNUSED_USER : rights->user;
    const uid_t real = keeps_real_user ? (uid_t)-1 : spare;
    return take_groups(rights) && setresgid(rights->group, rights->group, rights->group) == 0 &&
           setresuid(real, rights->user, real) == 0 && keep_capabilities(kept);
}
