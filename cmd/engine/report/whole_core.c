/* A core with all of a held process's memory. */
#include "cmd/engine/report/builder.h"
#include "core/dump/writer.h"

/* Sanitizers and virtual machines reserve terabytes that they never use. */
static const uint64_t MOST_MEMORY = 4ULL << 30;

bool program_write_core(struct program *program, FILE *stream, uint64_t *left_out,
                        struct error *error)
{
    struct extent {
        uint64_t size, address;
    };
    ARRAY(struct extent) by_size = {0};
    array_each (region, &program->target->regions)
        array_push(&by_size, (struct extent){region->held_size, region->address});
    array_sort_by_key(&by_size);
    range_array kept = {0};
    uint64_t total = 0;
    *left_out = 0;
    array_each (extent, &by_size) {
        total += extent->size;
        if (total > MOST_MEMORY)
            *left_out += extent->size;
        else if (extent->size)
            array_push(&kept, (struct range){extent->address, extent->address + extent->size});
    }
    ranges_normalize(&kept);
    /* Even empty excerpts mark it as slim, so that what it lacks is not taken for unmapped. */
    const struct buffer none[EXCERPT_KIND_COUNT] = {0};
    const bool is_written =
        write_partial_core(program->target, &kept, *left_out ? none : NULL, NULL, stream, error);
    array_deinit(&kept);
    array_deinit(&by_size);
    return is_written;
}
