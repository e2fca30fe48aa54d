#include "cmd/systemd/follower.h"

#include <errno.h>

#include "cmd/print/output.h"
#include "core/base/replacement.h"

enum { LONGEST_CURSOR = 1024 };

bool follower_save(const struct follower *follower, const char *cursor)
{
    struct replacement file;
    AUTO_ERROR error = {0};
    if (replacement_begin(&file, follower->cursor_path, &error)) {
        fprintf(file.stream, "%s\n", cursor);
        if (replacement_finish(&file, true, &error))
            return true;
    }
    sink_say(follower->sink, "cannot keep the cursor in %s: %s", follower->cursor_path,
             error.message);
    return false;
}

/* NULL if there is no file. A line with nothing on it stands for an empty journal. */
static char *read_cursor(const char *path)
{
    char line[LONGEST_CURSOR] = "";
    FILE *file = fopen(path, "re");
    if (!file && errno == ENOENT)
        return NULL;
    const bool has_line = file && fgets(line, sizeof line, file) && *line;
    if (file)
        fclose(file);
    line[strcspn(line, "\r\n")] = 0;
    return string_format("%s", has_line ? line : "unreadable");
}

static char *last_cursor(sd_journal *journal)
{
    char *cursor = NULL;
    if (libsystemd()->seek_tail(journal) >= 0 && libsystemd()->previous(journal) > 0)
        libsystemd()->get_cursor(journal, &cursor);
    return cursor ?: string_format("%s", "");
}

static bool seek(sd_journal *journal, const char *cursor)
{
    const struct libsystemd *sd = libsystemd();
    return (*cursor ? sd->seek_cursor(journal, cursor) : sd->seek_head(journal)) >= 0;
}

/* A cursor of another journal is placed by its time. If that lies ahead, as after the clock was set
 * back, every new crash would be skipped. */
static bool is_usable(sd_journal *journal, const char *cursor)
{
    return seek(journal, cursor) && (!*cursor || libsystemd()->next(journal) > 0);
}

bool follower_init(struct follower *follower, struct sink *sink, const char *cursor_path)
{
    *follower = (struct follower){.sink = sink, .cursor_path = cursor_path};
    const char *failure = journal_open(&follower->journal);
    if (failure) {
        sink_say(follower->sink, "cannot open the journal: %s", failure);
        return false;
    }
    const struct libsystemd *sd = libsystemd();
    sd_journal *journal = follower->journal;
    /* Starts the watch for changes before anything is read, so that none is missed. */
    sd->get_fd(journal);
    follower->start = read_cursor(cursor_path);
    if (follower->start && !is_usable(journal, follower->start)) {
        sink_say(follower->sink,
                 "warning: %s holds no journal cursor that fits, so earlier crashes get no entry; "
                 "see 'fastbt coredump --list'",
                 cursor_path);
        free(follower->start);
        follower->start = NULL;
    }
    follower->start = follower->start ?: last_cursor(journal);
    journal_select_crashes(journal);
    seek(journal, follower->start);
    return true;
}

void follower_deinit(struct follower *follower)
{
    if (follower->journal)
        libsystemd()->close(follower->journal);
    free(follower->start);
}

bool follower_next(struct follower *follower, bool waits, struct arena *arena,
                   struct stored_crash *out)
{
    const struct libsystemd *sd = libsystemd();
    for (;;) {
        int result = sd->next(follower->journal);
        if (result > 0 &&
            (!*follower->start || sd->test_cursor(follower->journal, follower->start) <= 0)) {
            *out = journal_read_crash(follower->journal, arena);
            return true;
        }
        if (result == 0 && !waits)
            return false;
        if (result == 0)
            result = sd->wait(follower->journal, UINT64_MAX);
        if (result < 0 && result != -EINTR) {
            sink_say(follower->sink, "cannot follow the journal: %s", strerror(-result));
            follower->has_failed = true;
            return false;
        }
    }
}
