#include "cmd/systemd/crash_entry.h"

#include <pwd.h>

#include "cmd/systemd/journal.h"
#include "core/base/file.h"
#include "core/base/proc_file.h"

static char *field_text(sd_journal *journal, const char *name)
{
    const struct span value = journal_field(journal, name);
    return string_format("%.*s", (int)value.size, value.size ? (const char *)value.data : "");
}

static uint32_t field_id(sd_journal *journal, const char *name)
{
    AUTO_FREE char *text = field_text(journal, name);
    return *text ? (uint32_t)strtoul(text, NULL, 10) : NOBODY;
}

/* Its own units only: another with a like name may run as anyone. Since systemd 262, the second
 * takes cores from the kernel's socket. */
static bool is_coredump_unit(struct span unit)
{
    return span_starts_with(unit, "systemd-coredump@") ||
           span_equal(unit, span_of_string("systemd-coredumpd.service"));
}

/* journald sets the fields that begin with an underscore, and nobody else can. systemd-coredump
 * writes as the crashed process's user, or for a system user as itself. */
static bool is_vouched(sd_journal *journal)
{
    const uint32_t sender = field_id(journal, "_UID");
    if (!sender || is_coredump_unit(journal_field(journal, "_SYSTEMD_UNIT")))
        return true;
    const struct passwd *account = getpwnam("systemd-coredump");
    return account && account->pw_uid == sender;
}

static void read_rights(struct crash_entry *entry, sd_journal *journal)
{
    AUTO_FREE char *status = field_text(journal, "COREDUMP_PROC_STATUS");
    entry->is_vouched = is_vouched(journal);
    if (entry->is_vouched && rights_parse(&entry->owner.rights, status))
        return;
    entry->owner.rights =
        (struct rights){field_id(journal, entry->is_vouched ? "COREDUMP_UID" : "_UID"),
                        .group = field_id(journal, entry->is_vouched ? "COREDUMP_GID" : "_GID")};
}

static void read_our_mounts(struct mounts *ours)
{
    AUTO_FREE char *text = proc_file_read("/proc/self/mountinfo");
    mounts_parse(ours, span_of_string(text));
}

static void read_mounts(struct crash_entry *entry, sd_journal *journal)
{
    CLEANUP(mounts_deinit) struct mounts ours = {0};
    AUTO_FREE char *root = field_text(journal, "COREDUMP_ROOT");
    AUTO_FREE char *theirs = field_text(journal, "COREDUMP_PROC_MOUNTINFO");
    read_our_mounts(&ours);
    mounts_parse(&entry->mounts, span_of_string(theirs));
    entry->has_other_mounts = ours.list.count && mounts_locate(&entry->mounts, &ours, root);
}

void crash_entry_read(struct crash_entry *entry, const struct stored_crash *crash)
{
    *entry = (struct crash_entry){0};
    sd_journal *journal = crash->cursor ? journal_open_at(crash->cursor) : NULL;
    entry->is_found = journal;
    if (journal) {
        read_rights(entry, journal);
        read_mounts(entry, journal);
        libsystemd()->close(journal);
    } else {
        entry->owner.rights.user = (uint32_t)strtoul(crash->fields[CRASH_UID] ?: "-1", NULL, 10);
    }
    entry->owner.has_own_root = mounts_have_own_root(&entry->mounts);
    entry->owner.root = mounts_root_digest(&entry->mounts);
    entry->owner.service = hash_bytes(span_of_string(crash->fields[CRASH_UNIT] ?: ""));
}

void crash_entry_apply(struct crash_entry *entry, struct settings *settings)
{
    if (entry->has_other_mounts && !settings->paths.sysroot) {
        settings->paths.sysroot = "/";
        settings->paths.mounts = &entry->mounts;
    }
    owner_use_cache(&entry->owner, settings);
}

bool crash_entry_assume(struct crash_entry *entry, const struct stored_crash *crash,
                        struct settings *settings, struct stored_core *core, struct error *error)
{
    crash_entry_read(entry, crash);
    if (!entry->is_found)
        return error_set(error, ERROR_NOT_FOUND, "the crash's entry has left the journal");
    /* A system user or a setuid program's user cannot open the core of their own process. */
    if (!stored_core_open(crash, core, error) ||
        !file_hold(&settings->paths.resolver, core->path, error))
        return false;
    crash_entry_apply(entry, settings);
    const bool changes_rights = rights_can_change();
    if (changes_rights && entry->is_vouched && settings->paths.mounts)
        mounts_pin(&entry->mounts);
    if (!owner_confine_reader(&entry->owner, settings, true, error))
        return false;
    if (changes_rights && !entry->is_vouched && stored_core_state(crash) == CORE_FORBIDDEN)
        return error_set(
            error, ERROR_REFUSED,
            "the entry is not known to be systemd-coredump's, and its writer may not read the "
            "core; check its _UID and _EXE in journalctl -o verbose");
    return true;
}
