#include "cmd/gdb/typed_lines.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/lines.h"
#include "core/base/text.h"

/* In bytes. A file that would pass the most is cut to half of it. */
enum { MOST_KEPT = 128 << 10, LONGEST_LINE = 4096 };

/* Closing it unlocks it. -1 unless it is a regular file of our own. */
static int open_locked(bool writes)
{
    AUTO_FREE char *path = path_in_xdg("XDG_STATE_HOME", ".local/state", "fastbt/history");
    if (!path)
        return -1;
    if (writes)
        path_make_folders(path);
    const int flags = O_CLOEXEC | O_NOFOLLOW | O_NOCTTY | O_NONBLOCK;
    const int descriptor =
        open(path, flags | (writes ? O_RDWR | O_APPEND | O_CREAT : O_RDONLY), S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return -1;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
        fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 &&
        flock(descriptor, writes ? LOCK_EX : LOCK_SH) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

static uint64_t size_of(int descriptor)
{
    const off_t size = lseek(descriptor, 0, SEEK_END);
    return size < 0 ? 0 : (uint64_t)size;
}

/* Appends the whole lines among the last `most` bytes, each with a newline. */
static void append_last_lines(int descriptor, size_t most, struct buffer *out)
{
    const uint64_t size = size_of(descriptor), start = size - MIN(size, most);
    AUTO_FREE uint8_t *bytes = reallocate(NULL, most, 1);
    const struct span text = {bytes, file_read_at(descriptor, bytes, most, start)};
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, text, true, &line);)
        if (line.size && (!start || reader.number > 1)) {
            buffer_append(out, line);
            buffer_byte(out, '\n');
        }
}

void typed_lines_read(void (*take)(const char *line))
{
    const int descriptor = open_locked(false);
    if (descriptor < 0)
        return;
    AUTO_BUFFER text = {0};
    append_last_lines(descriptor, MOST_KEPT, &text);
    close(descriptor);
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, buffer_span(&text), true, &line);) {
        AUTO_BUFFER printable = {0};
        append_printable(line, &printable);
        take(buffer_text(&printable));
    }
}

void typed_lines_add(const char *line)
{
    const int descriptor = strlen(line) <= LONGEST_LINE ? open_locked(true) : -1;
    if (descriptor < 0)
        return;
    AUTO_BUFFER text = {0};
    if (size_of(descriptor) + strlen(line) >= MOST_KEPT) {
        append_last_lines(descriptor, MOST_KEPT / 2, &text);
        if (ftruncate(descriptor, 0))
            text.size = 0;
    }
    buffer_format(&text, "%s\n", line);
    (void)!write(descriptor, text.data, text.size);
    close(descriptor);
}
