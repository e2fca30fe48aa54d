#include "core/dump/writer.h"

#include <errno.h>

#include "core/dump/notes.h"
#include "core/elf/translate.h"

/* `size` bytes that lie in one page. */
static void add_page(struct target *target, const struct region *whole, uint64_t address,
                     uint64_t size, segment_array *out)
{
    uint8_t page[ELF_PAGE_SIZE];
    if (target_read(target, address, page, size) != READ_OK)
        return;
    struct segment *last = array_last(out);
    if (address > whole->address && last->type == PT_LOAD &&
        last->address + last->file_size == address)
        last->memory_size = last->file_size += size;
    else
        array_push(out,
                   (struct segment){address, size, 0, size, ELF_PAGE_SIZE, PT_LOAD, whole->flags});
}

static void add_parts(struct target *target, const struct region *whole, const range_array *kept,
                      segment_array *out)
{
    const uint64_t end = whole->address + whole->held_size;
    for (size_t i = MAX(array_count_up_to(kept, whole->address), 1) - 1;
         i < kept->count && kept->items[i].start < end; i++) {
        const uint64_t last = MIN(kept->items[i].end, end);
        for (uint64_t at = MAX(kept->items[i].start, whole->address), size; at < last; at += size) {
            size = MIN(last - at, ELF_PAGE_SIZE - at % ELF_PAGE_SIZE);
            add_page(target, whole, at, size, out);
        }
    }
    /* What was never dumped is read from files, and its flags tell code from data. */
    if (whole->held_size < whole->size && !(whole->flags & PF_W) && whole->flags)
        array_push(out, (struct segment){end, whole->size - whole->held_size, 0, 0, ELF_PAGE_SIZE,
                                         PT_LOAD, whole->flags});
}

/* From PN_XNUM segments on, libelf keeps their count in section 0, which exists only once another
 * section does. */
static size_t section_count(const segment_array *segments)
{
    return segments->count < PN_XNUM ? 0 : 2;
}

static uint64_t end_of_program_headers(uint8_t word, const segment_array *segments)
{
    return ELF_SIZEOF(word, Ehdr) + segments->count * ELF_SIZEOF(word, Phdr);
}

/* The file is the ELF header, the program headers, any section headers, and then the notes. Each
 * later segment lies as far into a page of the file as into one of memory. */
static void assign_offsets(uint8_t word, segment_array *segments)
{
    uint64_t offset =
        end_of_program_headers(word, segments) + section_count(segments) * ELF_SIZEOF(word, Shdr);
    array_each (segment, segments) {
        if (segment->type == PT_LOAD)
            offset += (segment->address - offset) % ELF_PAGE_SIZE;
        segment->offset = offset;
        offset += segment->file_size;
    }
}

/* libelf fills the file with zeros from the last section's end up to the section table, so the
 * empty section must lie at that table. */
static bool add_empty_section(Elf *elf, uint64_t section_table)
{
    GElf_Shdr shdr = {.sh_type = SHT_NULL, .sh_offset = section_table};
    return gelf_update_shdr(elf_newscn(elf), &shdr);
}

static bool write_headers(Elf *elf, const struct arch *arch, const segment_array *segments)
{
    const uint8_t word = arch->word_size;
    GElf_Ehdr ehdr;
    const uint64_t section_table =
        section_count(segments) ? end_of_program_headers(word, segments) : 0;
    if (!gelf_newehdr(elf, word == 8 ? ELFCLASS64 : ELFCLASS32) ||
        (section_table && !add_empty_section(elf, section_table)) ||
        !gelf_newphdr(elf, segments->count) || !gelf_getehdr(elf, &ehdr))
        return false;
    ehdr.e_ident[EI_DATA] = arch->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    ehdr.e_type = ET_CORE;
    ehdr.e_machine = arch->machine;
    ehdr.e_version = EV_CURRENT;
    ehdr.e_phoff = ELF_SIZEOF(word, Ehdr);
    ehdr.e_shoff = section_table;
    if (!gelf_update_ehdr(elf, &ehdr))
        return false;
    array_each (segment, segments) {
        GElf_Phdr phdr = {.p_type = segment->type,
                          .p_flags = segment->flags,
                          .p_offset = segment->offset,
                          .p_vaddr = segment->address,
                          .p_filesz = segment->file_size,
                          .p_memsz = segment->memory_size,
                          .p_align = segment->alignment};
        if (!gelf_update_phdr(elf, (int)(segment - segments->items), &phdr))
            return false;
    }
    elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT);
    return elf_update(elf, ELF_C_WRITE) >= 0;
}

/* libelf writes the contents of sections only, and a core's memory is in none. */
static void write_contents(struct target *target, struct span notes, const segment_array *segments,
                           FILE *out)
{
    enum { CHUNK = 1 << 20 };
    AUTO_BUFFER bytes = {0};
    array_each (segment, segments) {
        uint64_t done = 0;
        for (; segment->type != PT_NOTE && segment->file_size - done > CHUNK; done += CHUNK) {
            bytes.size = 0;
            target_read_prefix(target, segment->address + done, CHUNK, &bytes);
            buffer_zeros(&bytes, CHUNK - bytes.size);
            fwrite(bytes.data, 1, bytes.size, out);
        }
        bytes.size = 0;
        if (segment->type == PT_NOTE)
            buffer_append(&bytes, notes);
        else
            target_read_prefix(target, segment->address + done, segment->file_size - done, &bytes);
        const uint64_t end = segment->offset + done + bytes.size;
        const uint64_t next =
            segment < array_last(segments) ? segment[1].offset : roundup(end, ELF_PAGE_SIZE);
        buffer_zeros(&bytes, next - end);
        fwrite(bytes.data, 1, bytes.size, out);
    }
}

void append_padded(struct buffer *out, struct span bytes, size_t size)
{
    buffer_append(out, span_slice(bytes, 0, size));
    buffer_zeros(out, size - MIN(size, bytes.size));
}

void append_note(struct buffer *out, const char *owner, uint32_t type, struct span data)
{
    const size_t owner_size = strlen(owner) + 1;
    buffer_uint(out, owner_size, 4);
    buffer_uint(out, data.size, 4);
    buffer_uint(out, type, 4);
    append_padded(out, span_of_string(owner), roundup(owner_size, 4));
    append_padded(out, data, roundup(data.size, 4));
}

/* pr_psargs ends struct elf_prpsinfo. */
static void replace_command(struct buffer *notes, bool is_big_endian, const char *command)
{
    struct cursor in = cursor_over(buffer_span(notes));
    for (struct note note; elf_next_note(&in, 4, is_big_endian, &note);) {
        if (note.type != NT_PRPSINFO || !span_starts_with(note.owner, "CORE") ||
            note.data.size < PR_PSARGS_SIZE)
            continue;
        const size_t end = (size_t)(note.data.data - notes->data) + note.data.size;
        char *field = (char *)notes->data + end - PR_PSARGS_SIZE;
        memset(field, 0, PR_PSARGS_SIZE);
        snprintf(field, PR_PSARGS_SIZE, "%s", command);
    }
}

/* The target's own come last, since they may end in one that is cut. Earlier excerpts are dropped.
 */
static void append_notes(const struct target *target, const struct buffer *excerpts,
                         struct buffer *out)
{
    for (uint32_t kind = 0; excerpts && kind < EXCERPT_KIND_COUNT && !target->arch->foreign; kind++)
        append_note(out, EXCERPT_NOTE_OWNER, NT_FIRST_EXCERPTS + kind,
                    buffer_span(&excerpts[kind]));
    AUTO_BUFFER own = {0};
    target->operations->append_notes(target, &own);
    struct cursor in = cursor_over(buffer_span(&own));
    struct span rest = cursor_rest(&in);
    for (struct note note; elf_next_note(&in, 4, target->arch->is_big_endian, &note) &&
                           span_starts_with(note.owner, EXCERPT_NOTE_OWNER);)
        rest = cursor_rest(&in);
    buffer_append(out, rest);
}

bool write_partial_core(struct target *target, const range_array *kept,
                        const struct buffer excerpts[EXCERPT_KIND_COUNT], const char *command,
                        FILE *out, struct error *error)
{
    AUTO_BUFFER notes = {0};
    append_notes(target, excerpts, &notes);
    if (command)
        replace_command(&notes, target->arch->is_big_endian, command);
    segment_array segments = {0};
    array_push(&segments,
               (struct segment){.file_size = notes.size, .alignment = 4, .type = PT_NOTE});
    array_each (whole, &target->regions)
        add_parts(target, whole, kept, &segments);
    assign_offsets(target->arch->word_size, &segments);

    Elf *elf = elf_begin(fileno(out), ELF_C_WRITE, NULL);
    errno = 0;
    const bool has_headers = elf && write_headers(elf, target->arch, &segments) &&
                             fseeko(out, (off_t)segments.items[0].offset, SEEK_SET) == 0;
    if (has_headers)
        write_contents(target, buffer_span(&notes), &segments, out);
    else if (errno)
        error_from_errno(error, errno);
    else
        error_set(error, ERROR_SYSTEM, elf_errmsg(-1));
    elf_end(elf);
    array_deinit(&segments);
    return has_headers;
}
