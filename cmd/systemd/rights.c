#include "cmd/systemd/rights.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/map.h"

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

/* The real user stays ours. The journal files an entry under it, so a crashed program's user can
 * neither read our entry nor write one like it; and that user cannot stop us with a signal. */
bool rights_assume(const struct rights *rights)
{
    const uint32_t kept = rights->reads_everything ? our_capabilities() & READ_SEARCH : 0;
    return setgroups(rights->groups.count, rights->groups.items) == 0 &&
           setresgid(rights->group, rights->group, rights->group) == 0 &&
           setresuid((uid_t)-1, rights->user, (uid_t)-1) == 0 && keep_capabilities(kept);
}
