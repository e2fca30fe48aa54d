#include "cmd/systemd/folder.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/base/file.h"

/* The time is taken from the file's name, where it is always in microseconds. systemd 239 writes
 * user.coredump.timestamp in seconds (fix_xattr and make_filename in its coredump.c). */
static const char *const attribute_names[CRASH_FIELD_COUNT] = {
    [CRASH_PID] = "user.coredump.pid",           [CRASH_UID] = "user.coredump.uid",
    [CRASH_GID] = "user.coredump.gid",           [CRASH_SIGNAL] = "user.coredump.signal",
    [CRASH_COMM] = "user.coredump.comm",         [CRASH_EXE] = "user.coredump.exe",
    [CRASH_HOSTNAME] = "user.coredump.hostname",
};

static bool is_inside(const char *path)
{
    static const char prefix[] = COREDUMP_FOLDER "/";
    return starts_with(path, prefix) && !strchr(path + strlen(prefix), '/');
}

enum core_state folder_file_state(const char *path)
{
    struct stat status;
    if (!is_inside(path))
        return CORE_REFUSED;
    if (lstat(path, &status))
        return errno == EACCES ? CORE_FORBIDDEN : CORE_GONE;
    if (!S_ISREG(status.st_mode))
        return CORE_REFUSED;
    return faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) ? CORE_FORBIDDEN : CORE_PRESENT;
}

/* Undoes escapes such as \x2e, in place. */
static void unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (from[0] == '\\' && from[1] == 'x' && isxdigit((unsigned char)from[2]) &&
            isxdigit((unsigned char)from[3])) {
            *to++ = (char)strtoul((const char[]){from[2], from[3], 0}, NULL, 16);
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = 0;
}

static bool read_name(struct stored_crash *crash, struct arena *arena)
{
    enum { PREFIX, COMM, UID, BOOT, PID, TIME, PART_COUNT };
    char *rest = arena_string(arena, path_basename(crash->fields[CRASH_FILENAME]));
    char *parts[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++) {
        parts[i] = strsep(&rest, ".");
        if (!parts[i])
            return false;
    }
    if (strcmp(parts[PREFIX], "core") != 0)
        return false;
    unescape(parts[COMM]);
    crash->fields[CRASH_COMM] = parts[COMM];
    crash->fields[CRASH_UID] = parts[UID];
    crash->fields[CRASH_PID] = parts[PID];
    crash->fields[CRASH_TIMESTAMP] = parts[TIME];
    return true;
}

bool folder_describe(struct stored_crash *crash, struct arena *arena)
{
    const char *path = crash->fields[CRASH_FILENAME];
    if (!path || !is_inside(path) || !read_name(crash, arena))
        return false;
    for (size_t field = 0; field < CRASH_FIELD_COUNT; field++) {
        uint8_t value[PATH_MAX];
        const ssize_t size = attribute_names[field]
                                 ? lgetxattr(path, attribute_names[field], value, sizeof value)
                                 : 0;
        if (size > 0)
            crash->fields[field] = arena_text(arena, (struct span){value, (size_t)size});
    }
    return true;
}

/* CRASH_FIELD_COUNT if it is of a field that only the journal has. */
static size_t field_of(const char *match)
{
    for (size_t field = 0; field < CRASH_FIELD_COUNT; field++) {
        const size_t length = strlen(crash_field_names[field]);
        if (strncmp(match, crash_field_names[field], length) == 0 && match[length] == '=')
            return field;
    }
    return CRASH_FIELD_COUNT;
}

/* Matches of one field are alternatives, and every field must have one that fits. */
static bool fits(const struct stored_crash *crash, const string_array *matches)
{
    uint32_t asked = 0, met = 0;
    array_each (match, matches) {
        const size_t field = field_of(*match);
        if (field == CRASH_FIELD_COUNT || !crash->fields[field])
            return false;
        asked |= 1U << field;
        if (strcmp(crash->fields[field], strchr(*match, '=') + 1) == 0)
            met |= 1U << field;
    }
    return met == asked;
}

void folder_list(const string_array *matches, struct stored_crashes *out)
{
    glob_t found = {0};
    glob(COREDUMP_FOLDER "/core.*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stored_crash crash = {.fields[CRASH_FILENAME] =
                                         arena_string(&out->arena, found.gl_pathv[i])};
        if (!folder_describe(&crash, &out->arena) || !fits(&crash, matches))
            continue;
        crash.time = strtoull(crash.fields[CRASH_TIMESTAMP], NULL, 10);
        array_push(&out->list, crash);
    }
    globfree(&found);
    array_sort_by_key(&out->list);
}
