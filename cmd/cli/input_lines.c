#include "cmd/cli/input_lines.h"

#include <unistd.h>

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/lines.h"

enum { READ_SIZE = 1 << 20 };

bool read_input_lines(void (*take)(void *context, const string_array *lines), void *context)
{
    AUTO_BUFFER input = {0};
    struct line_reader reader = {0};
    ssize_t size;
    while ((size = read(STDIN_FILENO, buffer_room(&input, READ_SIZE), READ_SIZE)) >= 0) {
        struct arena arena = {0};
        string_array lines = {0};
        input.size += (size_t)size;
        for (struct span line; line_next(&reader, buffer_span(&input), !size, &line);)
            array_push(&lines, arena_text(&arena, line));
        input.size -= reader.offset;
        memmove(input.data, input.data + reader.offset, input.size);
        reader.offset = 0;
        take(context, &lines);
        array_deinit(&lines);
        arena_deinit(&arena);
        if (!size)
            return true;
    }
    return false;
}
