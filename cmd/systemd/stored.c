#include "cmd/systemd/stored.h"

#include <unistd.h>

#include "cmd/systemd/folder.h"
#include "cmd/systemd/journal.h"
#include "core/base/file.h"

const char *const crash_field_names[CRASH_FIELD_COUNT] = {
    [CRASH_PID] = "COREDUMP_PID",
    [CRASH_UID] = "COREDUMP_UID",
    [CRASH_GID] = "COREDUMP_GID",
    [CRASH_SIGNAL] = "COREDUMP_SIGNAL",
    [CRASH_TIMESTAMP] = "COREDUMP_TIMESTAMP",
    [CRASH_COMM] = "COREDUMP_COMM",
    [CRASH_EXE] = "COREDUMP_EXE",
    [CRASH_HOSTNAME] = "COREDUMP_HOSTNAME",
    [CRASH_UNIT] = "COREDUMP_UNIT",
    [CRASH_USER_UNIT] = "COREDUMP_USER_UNIT",
    [CRASH_FILENAME] = "COREDUMP_FILENAME",
    [CRASH_TRUNCATED] = "COREDUMP_TRUNCATED",
};

static const struct {
    const char *name, *problem;
} states[] = {
    [CORE_PRESENT] = {"present", NULL},
    [CORE_IN_JOURNAL] = {"journal", NULL},
    [CORE_TRUNCATED] = {"truncated",
                        "the core was truncated when it was stored; raise ProcessSizeMax and "
                        "ExternalSizeMax in coredump.conf, and the process's core size limit"},
    [CORE_NOT_STORED] = {"none", "no core was stored; check Storage and ExternalSizeMax in "
                                 "coredump.conf, and the process's core size limit"},
    [CORE_GONE] = {"missing", "the core is gone; to keep cores longer, see MaxUse in coredump.conf "
                              "and the age of " COREDUMP_FOLDER " in tmpfiles.d"},
    [CORE_FORBIDDEN] = {"inaccessible", "the core is not yours to read; run fastbt as root"},
    [CORE_REFUSED] = {"refused",
                      "the entry names something other than a regular file in " COREDUMP_FOLDER
                      ", so it may be forged; check its _UID and _EXE in journalctl -o verbose"},
};

enum { NAME_READINGS = 3 };

/* A name may be a program's or a unit's. The likeliest reading is 0. */
static const char *name_match(const char *name, size_t reading, struct arena *arena)
{
    static const enum crash_field fields[NAME_READINGS] = {CRASH_COMM, CRASH_UNIT, CRASH_USER_UNIT};
    const char *ending = strrchr(name, '.') ?: "";
    const bool is_unit = strcmp(ending, ".service") == 0 || strcmp(ending, ".scope") == 0;
    const enum crash_field field = fields[(reading + is_unit) % NAME_READINGS];
    return arena_format(arena, "%s=%s%s", crash_field_names[field], name,
                        field == CRASH_COMM || is_unit ? "" : ".service");
}

/* NULL if it is malformed. */
static const char *as_field_match(const char *match, size_t reading, struct arena *arena)
{
    if (strchr(match, '=')) {
        const size_t length = strspn(match, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        return length && match[length] == '=' && strncmp(match, "__", 2) != 0 ? match : NULL;
    }
    if (strchr(match, '/')) {
        /* The kernel reports the executable with its links resolved. */
        AUTO_FREE char *real = path_real(NULL, match);
        return arena_format(arena, "COREDUMP_EXE=%s", real);
    }
    const bool is_number = *match && !match[strspn(match, "0123456789")];
    return is_number ? arena_format(arena, "COREDUMP_PID=%s", match)
                     : name_match(match, reading, arena);
}

static const char *find_by_reading(const string_array *matches, size_t reading,
                                   struct stored_crashes *out)
{
    string_array field_matches = {0};
    array_each (match, matches) {
        const char *field_match = as_field_match(*match, reading, &out->arena);
        if (!field_match) {
            array_deinit(&field_matches);
            return *match;
        }
        array_push(&field_matches, field_match);
    }
    journal_list(&field_matches, out);
    if (!out->list.count)
        folder_list(&field_matches, out);
    array_deinit(&field_matches);
    return NULL;
}

const char *stored_crashes_find(const string_array *matches, struct stored_crashes *out)
{
    *out = (struct stored_crashes){0};
    const char *malformed = NULL;
    for (size_t reading = 0; reading < NAME_READINGS && !malformed && !out->list.count; reading++)
        malformed = find_by_reading(matches, reading, out);
    return malformed;
}

void stored_crashes_deinit(struct stored_crashes *crashes)
{
    array_deinit(&crashes->list);
    arena_deinit(&crashes->arena);
}

enum core_state stored_core_state(const struct stored_crash *crash)
{
    const char *path = crash->fields[CRASH_FILENAME];
    const enum core_state state = path                   ? folder_file_state(path)
                                  : crash->is_in_journal ? CORE_IN_JOURNAL
                                                         : CORE_NOT_STORED;
    return core_state_is_readable(state) && stored_crash_is_truncated(crash) ? CORE_TRUNCATED
                                                                             : state;
}

const char *core_state_name(enum core_state state)
{
    return states[state].name;
}

const char *core_state_problem(enum core_state state)
{
    return states[state].problem;
}

bool stored_core_open(const struct stored_crash *crash, struct stored_core *out,
                      struct error *error)
{
    *out = (struct stored_core){.copy = -1};
    const enum core_state state = stored_core_state(crash);
    if (!core_state_is_readable(state))
        return error_set(error, ERROR_UNAVAILABLE, core_state_problem(state));
    if (crash->fields[CRASH_FILENAME]) {
        out->path = string_format("%s", crash->fields[CRASH_FILENAME]);
        return true;
    }
    out->copy = journal_copy_core(crash->cursor);
    if (out->copy < 0)
        return error_set(error, ERROR_SYSTEM,
                         "the core could not be copied out of the journal; try coredumpctl dump");
    out->path = string_format("/proc/self/fd/%d", out->copy);
    return true;
}

void stored_core_close(struct stored_core *core)
{
    free(core->path);
    if (core->copy >= 0)
        close(core->copy);
}
