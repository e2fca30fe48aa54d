#include "core/dump/core_file.h"

#include "core/arch/foreign.h"
#include "core/dump/container.h"
#include "core/elf/translate.h"

/* A compressed core can inflate to any size, so the bytes that are there are no limit. */
enum { MAX_TABLE_SIZE = 256 << 20 };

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
    target_damage(&core->target, part, offset, "the size passes the limit of 256 MB",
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

/* With PN_XNUM, the real count is sh_info of the first section header. The kernel writes that at
 * the very end, where a cut core lacks it. But its notes directly follow the program headers, so
 * their offset gives the count too. */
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
    append_stored(&core->store,
                  header->section_table + ELF_OFFSETOF(header->word_size, Shdr, sh_info),
                  sizeof(GElf_Word), &info);
    return (uint32_t)in_byte_order(span_element(buffer_span(&info), 0, sizeof(GElf_Word)),
                                   sizeof(GElf_Word), header->is_big_endian);
}

/* Most of a thread's notes are register sets that we never read, up to 11 KB of them. */
static bool is_bulky(const struct core_file *core, uint64_t type)
{
    return type == core->target.arch->extended_state_note;
}

/* The XSAVE area (Intel's manual, volume 1, 13.4), in whose spare bytes Linux says which parts it
 * has (asm/user.h). A part that is not in use holds zeros, whatever its bytes are. */
static void read_upper_vectors(struct core_file *core, uint64_t offset, uint64_t size)
{
    enum { PRESENT = 464, IN_USE = 512, UPPER_HALVES = 576, AVX = 1 << 2 };
    struct upper_vectors kept = {.place = core->notes.size};
    uint8_t area[UPPER_HALVES + sizeof kept.bytes];
    if (size < sizeof area || store_read(&core->store, offset, area, sizeof area) != READ_OK ||
        !(area[PRESENT] & AVX))
        return;
    if (area[IN_USE] & AVX)
        memcpy(kept.bytes, area + UPPER_HALVES, sizeof kept.bytes);
    array_push(&core->upper_vectors, kept);
}

static void read_notes(struct core_file *core, uint64_t offset, uint64_t end)
{
    while (offset < end) {
        uint8_t header[sizeof(GElf_Nhdr)] = {0};
        const bool has_header = store_read(&core->store, offset, header, sizeof header) == READ_OK;
        struct cursor in = cursor_over((struct span){header, sizeof header});
        const GElf_Nhdr nhdr = translate_nhdr(&in, core->header.is_big_endian);
        const uint64_t size = sizeof header + roundup((uint64_t)nhdr.n_namesz, 4) +
                              roundup((uint64_t)nhdr.n_descsz, 4);
        if (size == sizeof header && has_header)
            return;
        if (core->notes.size + MIN(size, end - offset) > MAX_TABLE_SIZE) {
            report_too_large(core, "notes", core->notes.size);
            return;
        }
        if (!is_bulky(core, nhdr.n_type) || size > end - offset)
            append_stored(&core->store, offset, MIN(size, end - offset), &core->notes);
        else if (core->upper_vectors.count < MAX_TABLE_SIZE / sizeof(struct upper_vectors))
            read_upper_vectors(core, offset + sizeof header + roundup((uint64_t)nhdr.n_namesz, 4),
                               nhdr.n_descsz);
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
        if (segment->type == PT_NOTE)
            array_push(&core->note_segments, *segment);
        if (segment->type == PT_LOAD && segment->memory_size)
            array_push(&core->target.regions,
                       (struct region){segment->address, segment->memory_size,
                                       MIN(segment->file_size, segment->memory_size),
                                       segment->offset, segment->flags});
    }
    array_sort_by_key(&core->target.regions);
    array_deinit(&all);
}

void core_file_copy_notes(struct core_file *core)
{
    /* Only forward, so that many headers cannot multiply the same bytes. */
    uint64_t read_up_to = 0;
    array_each (segment, &core->note_segments) {
        if (segment->offset < read_up_to)
            continue;
        read_up_to = segment->offset + segment->file_size;
        read_notes(core, segment->offset, read_up_to);
    }
}

bool core_file_read_headers(struct core_file *core, struct error *error)
{
    AUTO_BUFFER start = {0};
    append_stored(&core->store, 0, FORMAT_HEAD_SIZE, &start);
    if (!container_check(buffer_span(&start), stream_decoder(core->store.stream), error))
        return false;
    if (!start.size)
        return error_set(error, ERROR_FORMAT,
                         core->store.stream
                             ? "the stream is empty or corrupt, or needs a window of over 1 GB"
                             : "the file is empty");
    if (!span_starts_with(buffer_span(&start), ELFMAG))
        return error_set(error, ERROR_FORMAT, "not a core dump, nor any ELF file");
    if (!elf_parse_header(buffer_span(&start), &core->header, error))
        return false;
    if (core->header.type != ET_CORE)
        return error_set(error, ERROR_FORMAT, "not a core dump");
    const struct elf_header *header = &core->header;
    core->target.arch =
        header->is_big_endian ? NULL : arch_find(header->machine, header->word_size);
    if (!core->target.arch)
        core->target.arch =
            foreign_arch_find(header->machine, header->word_size, header->is_big_endian);
    if (!core->target.arch)
        return error_set(error, ERROR_UNSUPPORTED, "unsupported architecture");
    read_segments(core);
    return true;
}
