#include "core/dump/core_file.h"

#include "core/dump/wanted.h"

/* A compressed core can inflate to any size, so the bytes that are there are no limit. */
enum { MAX_TABLE_SIZE = 256 << 20 };

void core_file_damage(const struct core_file *core, const char *part, uint64_t offset,
                      const char *problem, const char *action)
{
    diag_damage(core->diag, (struct damage){core->path, part, offset, problem, action, 0});
}

/* Memory grows with the bytes that are there, not with the size that a header claims. */
static void append_stored(struct store *store, uint64_t offset, uint64_t size, struct buffer *out)
{
    while (size) {
        size_t step = MIN(size, STORE_PAGE_SIZE - offset % STORE_PAGE_SIZE);
        uint8_t *room = buffer_room(out, step);
        if (store_read(store, offset, room, step) != READ_OK) {
            step = offset < store_size(store) ? MIN(step, store_size(store) - offset) : 0;
            out->size += store_read(store, offset, room, step) == READ_OK ? step : 0;
            return;
        }
        out->size += step;
        offset += step;
        size -= step;
    }
}

static void report_too_large(const struct core_file *core, const char *part, uint64_t offset)
{
    core_file_damage(core, part, offset, "the size passes the limit of 256 MB",
                     "used what came before");
}

static void read_segment_table(struct core_file *core, uint32_t count, segment_array *out)
{
    AUTO_BUFFER table = {0};
    core->header.segment_count = count;
    const uint64_t size = count * elf_segment_entry_size(&core->header);
    if (size > MAX_TABLE_SIZE)
        report_too_large(core, "segment table", 0);
    append_stored(&core->store, core->header.segment_table, MIN(size, MAX_TABLE_SIZE), &table);
    elf_parse_segments(buffer_span(&table), &core->header, out);
}

/* The real count is in a section header at the very end of the file, which a cut core lacks. But
 * the kernel's notes directly follow the table. */
static uint32_t extended_segment_count(struct core_file *core)
{
    const struct elf_header *header = &core->header;
    segment_array first = {0};
    read_segment_table(core, 1, &first);
    const uint64_t notes =
        first.count && first.items[0].type == PT_NOTE ? first.items[0].offset : 0;
    array_deinit(&first);
    const uint64_t gap = notes > header->segment_table ? notes - header->segment_table : 0;
    const uint64_t count = gap / elf_segment_entry_size(header);
    const bool sections_first = header->section_table && header->section_table < notes;
    if (count >= PN_XNUM && gap % elf_segment_entry_size(header) == 0 && !sections_first)
        return (uint32_t)count;

    AUTO_BUFFER info = {0};
    append_stored(&core->store, header->section_table + 12 + 4 * header->word_size, 4, &info);
    return (uint32_t)span_element(buffer_span(&info), 0, 4);
}

/* Most of a thread's notes are register sets that we never read, up to 11 KB of them. */
static bool is_bulky(uint64_t type)
{
    return type == NT_X86_XSTATE || type == NT_ARM_SVE;
}

static void read_notes(struct core_file *core, uint64_t offset, uint64_t end)
{
    while (offset < end) {
        uint8_t header[12] = {0};
        const bool has_header = store_read(&core->store, offset, header, sizeof header) == READ_OK;
        const struct span fields = {header, sizeof header};
        const uint64_t size = sizeof header + roundup(span_element(fields, 0, 4), 4) +
                              roundup(span_element(fields, 1, 4), 4);
        if (size == sizeof header && has_header)
            return;
        if (core->notes.size + MIN(size, end - offset) > MAX_TABLE_SIZE) {
            report_too_large(core, "notes", core->notes.size);
            return;
        }
        if (!is_bulky(span_element(fields, 2, 4)) || size > end - offset)
            append_stored(&core->store, offset, MIN(size, end - offset), &core->notes);
        offset = has_header ? offset + size : end;
    }
}

static void read_segments(struct core_file *core)
{
    segment_array all = {0};
    const uint32_t count = core->header.segment_count;
    read_segment_table(core, count == PN_XNUM ? extended_segment_count(core) : count, &all);
    array_each (segment, &all) {
        if (segment->file_size)
            core->promised_size = MAX(core->promised_size, segment->offset + segment->file_size);
        segment->file_size = segment->type == PT_LOAD
                                 ? MIN(segment->file_size, segment->memory_size)
                                 : segment->file_size;
        if (segment->type == PT_LOAD && segment->memory_size)
            array_push(&core->segments, *segment);
    }
    array_sort_by_key(&core->segments);
    const struct segment *notes = segments_find(&all, PT_NOTE);
    if (core->store.stream && notes) {
        stream_want(core->store.stream,
                    (struct range){notes->offset, notes->offset + notes->file_size});
        want_small_segments(core, notes->offset + notes->file_size == core->promised_size);
    }

    /* Only forward, so that many headers cannot multiply the same bytes. */
    uint64_t read_up_to = 0;
    array_each (segment, &all) {
        if (segment->type != PT_NOTE || segment->offset < read_up_to)
            continue;
        read_up_to = segment->offset + segment->file_size;
        read_notes(core, segment->offset, read_up_to);
    }
    array_deinit(&all);
}

const char *core_file_open(struct core_file *core, const char *path, struct diag *diag)
{
    *core = (struct core_file){.path = path, .diag = diag};
    const char *failure = store_open(&core->store, path, diag);
    if (failure)
        return failure;
    AUTO_BUFFER start = {0};
    append_stored(&core->store, 0, ELF_HEADER_SIZE, &start);
    if (!start.size)
        return core->store.stream ? "the stream is empty or corrupt, or needs a window of over 1 GB"
                                  : "the file is empty";
    if (!span_starts_with(buffer_span(&start), ELFMAG))
        return "not a core dump, nor any ELF file";
    failure = elf_parse_header(buffer_span(&start), &core->header);
    if (failure)
        return failure;
    if (core->header.type != ET_CORE)
        return "not a core dump";
    core->arch = arch_find(core->header.machine, core->header.word_size);
    if (!core->arch)
        return "unsupported architecture";
    read_segments(core);
    return NULL;
}

void core_file_close(struct core_file *core)
{
    store_close(&core->store);
    array_deinit(&core->segments);
    buffer_deinit(&core->notes);
}

static bool holds(const struct core_file *core, size_t number, uint64_t address)
{
    return number < core->segments.count && address - core->segments.items[number].address <
                                                core->segments.items[number].memory_size;
}

const struct segment *core_segment_at(struct core_file *core, uint64_t address)
{
    if (!holds(core, core->last_found, address))
        core->last_found = array_count_up_to(&core->segments, address) - 1;
    return holds(core, core->last_found, address) ? &core->segments.items[core->last_found] : NULL;
}

static void note_read(range_array *ranges, uint64_t address, size_t size)
{
    const struct range pages = {address / ELF_PAGE_SIZE * ELF_PAGE_SIZE,
                                roundup(address + size, ELF_PAGE_SIZE)};
    if (!ranges->count || memcmp(array_last(ranges), &pages, sizeof pages) != 0)
        array_push(ranges, pages);
}

enum read_status core_read(struct core_file *core, uint64_t address, void *into, size_t size)
{
    if (core->ranges_read)
        note_read(core->ranges_read, address, size);
    for (size_t done = 0; done < size;) {
        const struct segment *segment = core_segment_at(core, address + done);
        const uint64_t inside = segment ? address + done - segment->address : 0;
        if (!segment || inside >= segment->file_size)
            return READ_ABSENT;
        const size_t step = MIN(size - done, segment->file_size - inside);
        const enum read_status status =
            store_read(&core->store, segment->offset + inside, (uint8_t *)into + done, step);
        if (status != READ_OK)
            return status;
        done += step;
    }
    return READ_OK;
}

void core_read_prefix(struct core_file *core, uint64_t address, uint64_t size, struct buffer *out)
{
    while (size) {
        const size_t step = MIN(size, ELF_PAGE_SIZE - address % ELF_PAGE_SIZE);
        if (core_read(core, address, buffer_room(out, step), step) != READ_OK)
            return;
        out->size += step;
        address += step;
        size -= step;
    }
}
