#include "cmd/systemd/journal.h"

#include <sys/mman.h>
#include <unistd.h>

const char *journal_open(sd_journal **out)
{
    if (!libsystemd())
        return SONAME_systemd " is not installed";
    const int result = libsystemd()->open(out, SD_JOURNAL_LOCAL_ONLY);
    return result < 0 ? strerror(-result) : NULL;
}

static void add_match(sd_journal *journal, const char *match)
{
    /* Matches are well formed by now, which leaves one way to fail. */
    if (libsystemd()->add_match(journal, match, 0) < 0)
        memory_failed();
}

void journal_select_crashes(sd_journal *journal)
{
    add_match(journal, "MESSAGE_ID=fc2e22bc6ee647b6b90729ab34a250b1");
}

struct span journal_field(sd_journal *journal, const char *name)
{
    const void *data;
    size_t size;
    if (libsystemd()->get_data(journal, name, &data, &size) < 0)
        return (struct span){0};
    return span_slice((struct span){data, size}, strlen(name) + 1, UINT64_MAX);
}

struct stored_crash journal_read_crash(sd_journal *journal, struct arena *arena)
{
    struct stored_crash crash = {0};
    for (size_t field = 0; field < CRASH_FIELD_COUNT; field++) {
        const struct span value = journal_field(journal, crash_field_names[field]);
        crash.fields[field] = value.size ? arena_text(arena, value) : NULL;
    }
    crash.is_in_journal = !crash.fields[CRASH_FILENAME] && journal_field(journal, "COREDUMP").size;
    AUTO_FREE char *cursor = NULL;
    libsystemd()->get_cursor(journal, &cursor);
    crash.cursor = arena_string(arena, cursor ?: "");
    libsystemd()->get_realtime_usec(journal, &crash.time);
    return crash;
}

void journal_list(const string_array *matches, struct stored_crashes *out)
{
    sd_journal *journal = NULL;
    if (journal_open(&journal))
        return;
    journal_select_crashes(journal);
    array_each (match, matches)
        add_match(journal, *match);
    while (libsystemd()->next(journal) > 0)
        array_push(&out->list, journal_read_crash(journal, &out->arena));
    libsystemd()->close(journal);
}

static int file_in_memory(struct span bytes)
{
    const int file = bytes.size ? memfd_create("core", MFD_CLOEXEC) : -1;
    while (file >= 0 && bytes.size) {
        const ssize_t written = write(file, bytes.data, bytes.size);
        if (written <= 0) {
            close(file);
            return -1;
        }
        bytes = span_slice(bytes, (size_t)written, UINT64_MAX);
    }
    return file;
}

sd_journal *journal_open_at(const char *cursor)
{
    sd_journal *journal = NULL;
    if (journal_open(&journal))
        return NULL;
    const struct libsystemd *sd = libsystemd();
    sd->set_data_threshold(journal, 0);
    if (sd->seek_cursor(journal, cursor) >= 0 && sd->next(journal) > 0 &&
        sd->test_cursor(journal, cursor) > 0)
        return journal;
    sd->close(journal);
    return NULL;
}

int journal_copy_core(const char *cursor)
{
    sd_journal *journal = journal_open_at(cursor);
    if (!journal)
        return -1;
    const int file = file_in_memory(journal_field(journal, "COREDUMP"));
    libsystemd()->close(journal);
    return file;
}
