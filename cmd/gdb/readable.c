#include "cmd/gdb/readable.h"

/* The steps shrink at a fault, since a slim core keeps parts of pages. */
void append_readable(struct program *program, uint64_t address, uint64_t count, struct buffer *out)
{
    const uint64_t end = saturating_add(address, count);
    for (uint64_t step = SMALLEST_PAGE; address < end && step;) {
        const uint64_t size = rest_of_page(address, MIN(step, end - address));
        if (program_read(program, address, buffer_room(out, size), size, NULL)) {
            out->size += size;
            address += size;
        } else {
            step = size / 2;
        }
    }
}

void append_spaced_bytes(struct program *program, uint64_t address, uint64_t count,
                         struct buffer *out)
{
    AUTO_BUFFER bytes = {0};
    append_readable(program, address, count, &bytes);
    for (size_t i = 0; i < bytes.size; i++)
        buffer_format(out, "%s%02x", i ? " " : "", bytes.data[i]);
}
