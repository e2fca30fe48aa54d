/* A file of restart points: as it is, and then with a right checksum on its first table. Whatever
 * it says, the section must not be taken for damaged. */
#include <isa-l/crc.h>

#include "index/cache/points.h"
#include "tests/fuzz/fuzz.h"

static void read_with(struct span points)
{
    struct diag diag;
    diag_init(&diag);
    struct elf_file *elf = elf_open(NULL, "large", &diag, NULL);
    struct section *section = elf_section(elf, ".debug_macro");
    static const struct search_paths paths;
    struct finder finder = {.paths = &paths, .diag = &diag};
    points_read(&(struct points_owner){finder_adopt(&finder, elf), elf, NULL}, points, NULL);
    if (section_bytes(section, section->size / 2, 1).size != 1 ||
        section_all(section).size != section->size || elf->is_damaged)
        abort();
    finder_deinit(&finder);
    diag_deinit(&diag);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span bytes = {data, size};
    read_with(bytes);

    struct cursor in = cursor_at(bytes, 8); /* the magic */
    cursor_block(&in);                      /* the path */
    const struct span table = cursor_block(&in);
    if (in.failed)
        return 0;
    AUTO_BUFFER resealed = {0};
    buffer_append(&resealed, span_slice(bytes, 0, size - cursor_left(&in)));
    buffer_uint(&resealed, crc32_gzip_refl(0, table.data, table.size), 4);
    cursor_skip(&in, 4);
    buffer_append(&resealed, cursor_rest(&in));
    read_with(buffer_span(&resealed));
    return 0;
}
