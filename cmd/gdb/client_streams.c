#include "cmd/gdb/client_streams.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/memory.h"

struct client_descriptors client_take_standard_streams(void)
{
    struct client_descriptors taken;
    taken.input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    taken.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing > STDERR_FILENO) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
    taken.stray_output = memfd_create("output", MFD_CLOEXEC);
    if (taken.stray_output >= 0)
        fcntl(taken.stray_output, F_SETFL, O_APPEND);
    dup2(taken.stray_output >= 0 ? taken.stray_output : STDERR_FILENO, STDOUT_FILENO);
    return taken;
}

void client_descriptors_close(struct client_descriptors descriptors)
{
    close(descriptors.input);
    close(descriptors.output);
    if (descriptors.stray_output >= 0)
        close(descriptors.stray_output);
}

void client_take_stray_output(int stray_output, FILE *into)
{
    char text[BUFSIZ];
    off_t done = 0;
    for (ssize_t size;
         stray_output >= 0 && (size = pread(stray_output, text, sizeof text, done)) > 0;
         done += size)
        fwrite(text, (size_t)size, 1, into);
    if (done)
        (void)!ftruncate(stray_output, 0);
}

FILE *client_stream_open(void *context, cookie_write_function_t *write)
{
    FILE *stream = fopencookie(context, "w", (cookie_io_functions_t){.write = write});
    if (!stream)
        memory_failed();
    setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}
