#include "cmd/engine/runtime/jit/object.h"

#include "core/elf/relocate.h"
#include "core/elf/translate.h"
#include "core/process/process.h"

static const char passed_over[] = "went on without it";

void jit_damage(const struct target *target, uint64_t address, const char *problem,
                const char *action)
{
    target_damage(target, "registered JIT code", address, problem, action);
}

bool jit_read(struct target *target, uint64_t address, uint64_t size, struct buffer *out)
{
    const size_t before = out->size;
    target_read_prefix(target, address, size, out);
    const uint64_t got = out->size - before;
    uint8_t next;
    if (got < size && target_read(target, address + got, &next, 1) != READ_NOT_KEPT)
        /* The address may be an overrun's data, so it is not told. */
        jit_damage(target, 0, "an entry or its object cannot be read", passed_over);
    return got == size;
}

static bool read_part(struct target *target, const struct jit_object *object, uint64_t offset,
                      uint64_t size, struct buffer *out)
{
    if (saturating_add(offset, size) <= object->size)
        return jit_read(target, object->address + offset, size, out);
    jit_damage(target, object->address, "an object's headers lie outside it", passed_over);
    return false;
}

static bool read_header(struct target *target, const struct jit_object *object,
                        struct elf_header *out)
{
    AUTO_BUFFER bytes = {0};
    if (!read_part(target, object, 0, ELF_SIZEOF(target->arch->word_size, Ehdr), &bytes))
        return false;
    if (elf_parse_header(buffer_span(&bytes), out, NULL) &&
        arch_find(out->machine, out->word_size) == target->arch)
        return true;
    jit_damage(target, object->address, "an object is no ELF file for this processor", passed_over);
    return false;
}

static void add_code(uint64_t address, uint64_t size, range_array *out)
{
    if (address && address + size > address)
        array_push(out, (struct range){address, address + size});
}

static void add_code_sections(struct span table, uint8_t word, range_array *out)
{
    for (struct cursor in = cursor_over(table); cursor_left(&in);) {
        struct cursor header = cursor_over(cursor_bytes(&in, ELF_SIZEOF(word, Shdr)));
        cursor_skip(&header, ELF_OFFSETOF(word, Shdr, sh_flags));
        const uint64_t flags = cursor_uint(&header, word), address = cursor_uint(&header, word);
        cursor_skip(&header, word); /* sh_offset */
        if (flags & SHF_EXECINSTR)
            add_code(address, cursor_uint(&header, word), out);
    }
}

static void add_code_segments(struct span table, const struct elf_header *header, range_array *out)
{
    segment_array segments = {0};
    elf_parse_segments(table, header, &segments);
    array_each (segment, &segments)
        if (segment->type == PT_LOAD && (segment->flags & PF_X))
            add_code(segment->address, segment->memory_size, out);
    array_deinit(&segments);
}

uint64_t jit_object_code(struct target *target, const struct jit_object *object, range_array *out)
{
    struct elf_header header;
    AUTO_BUFFER table = {0};
    if (!read_header(target, object, &header))
        return 0;
    if (header.section_count) {
        if (read_part(target, object, header.section_table,
                      header.section_count * ELF_SIZEOF(header.word_size, Shdr), &table))
            add_code_sections(buffer_span(&table), header.word_size, out);
    } else if (read_part(target, object, header.segment_table,
                         header.segment_count * elf_segment_entry_size(&header), &table)) {
        add_code_segments(buffer_span(&table), &header, out);
    }
    return table.size;
}

/* The object's own copy of the code is not relocated, if it has one at all. */
static void append_code(struct target *target, const struct jit_object *object,
                        struct buffer *image, segment_array *out)
{
    range_array code = {0};
    jit_object_code(target, object, &code);
    ranges_normalize(&code);
    array_each (range, &code) {
        const uint64_t offset = image->size, size = range->end - range->start;
        target_read_prefix(target, range->start, size, image);
        array_push(out, (struct segment){range->start, size, offset, image->size - offset,
                                         .type = PT_LOAD, .flags = PF_R | PF_X});
    }
    array_deinit(&code);
}

/* Data gets no bytes, so it is only ever read from the process. */
static void set_segments(struct elf_file *elf, segment_array code)
{
    array_each (section, &elf->sections)
        if ((section->flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS)) == SHF_ALLOC &&
            section->address)
            array_push(&code, (struct segment){section->address, section->declared_size,
                                               .type = PT_LOAD, .flags = PF_R | PF_W});
    array_deinit(&elf->segments);
    elf->segments = code;
}

static void keep_only_symbols(struct elf_file *elf)
{
    array_each (section, &elf->sections)
        if (section->type != SHT_SYMTAB && section->type != SHT_STRTAB)
            section->name = "";
}

/* Takes over the bytes. */
static struct elf_file *open_image(struct target *target, struct buffer image)
{
    struct elf_file *elf = elf_open_memory(GENERATED_PATH, buffer_span(&image), target->diag, NULL);
    if (elf)
        elf->owned = image.data;
    else
        buffer_deinit(&image);
    return elf;
}

/* Relocations go into a copy, because a damaged one could change what the others are read from. */
static struct elf_file *relocated(struct target *target, const struct jit_object *object,
                                  struct elf_file *original)
{
    struct buffer copy = {0};
    buffer_append(&copy, original->bytes);
    const char *problem = relocate_object(original, target->arch, RELOCATE_LOADED, copy.data);
    elf_close(original);
    struct elf_file *elf = open_image(target, copy);
    if (elf && problem) {
        jit_damage(target, object->address, problem, "used only the object's symbols");
        keep_only_symbols(elf);
    }
    struct section *eh_frame = elf_section(elf, ".eh_frame");
    if (eh_frame && !eh_frame->address) {
        eh_frame->address = eh_frame_address(elf);
        eh_frame->flags = 0;
    }
    return elf;
}

struct elf_file *jit_object_open(struct target *target, const struct jit_object *object)
{
    struct buffer image = {0};
    segment_array code = {0};
    if (!jit_read(target, object->address, object->size, &image)) {
        buffer_deinit(&image);
        return NULL;
    }
    append_code(target, object, &image, &code);
    struct elf_file *elf = open_image(target, image);
    if (elf && elf->header.type == ET_REL && elf->header.word_size == target->arch->word_size)
        elf = relocated(target, object, elf);
    if (!elf) {
        array_deinit(&code);
        return NULL;
    }
    set_segments(elf, code);
    /* A file with its build id would have other addresses. */
    elf->build_id = (struct span){0};
    elf->is_debug_only = false;
    return elf;
}

uint64_t jit_object_digest(struct target *target, const struct jit_object *object)
{
    AUTO_BUFFER bytes = {0};
    target_read_prefix(target, object->address, object->size, &bytes);
    return hash_bytes(buffer_span(&bytes));
}
