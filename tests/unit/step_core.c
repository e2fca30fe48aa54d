/* Writes a tracee's state in the layout of a kernel's core. */
#include "tests/unit/step_core.h"

#include <sys/mman.h>
#include <sys/procfs.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { RED_ZONE = 128, WORD = 8 };

#define BYTES_OF(object) ((struct span){(const uint8_t *)&(object), sizeof(object)})

/* A line of /proc/PID/maps: START-END rwxp OFFSET DEVICE INODE PATH. */
static struct step_mapping parse_mapping(char *line)
{
    struct step_mapping mapping = {.path = strchr(line, '/')};
    mapping.range.start = strtoull(line, &line, 16);
    mapping.range.end = strtoull(line + 1, &line, 16);
    mapping.flags =
        (line[1] == 'r' ? PF_R : 0) | (line[2] == 'w' ? PF_W : 0) | (line[3] == 'x' ? PF_X : 0);
    mapping.offset = strtoull(line + 5, NULL, 16);
    return mapping;
}

void step_core_init(struct step_core *core, const struct tracee *tracee)
{
    *core = (struct step_core){.file = memfd_create("core", MFD_CLOEXEC)};
    assert_true(core->file >= 0);
    buffer_format(&core->path, "/proc/self/fd/%d", core->file);
    tracee_read_proc(tracee, "maps", &core->maps);
    char *rest = (char *)buffer_text(&core->maps);
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        array_push(&core->mappings, parse_mapping(line));
}

static void add_note(struct buffer *out, uint32_t type, struct span data)
{
    const Elf64_Nhdr header = {sizeof "CORE", (uint32_t)data.size, type};
    const char padded_owner[8] = "CORE";
    buffer_append(out, BYTES_OF(header));
    buffer_append(out, BYTES_OF(padded_owner));
    buffer_append(out, data);
    buffer_zeros(out, -data.size % 4);
}

static void add_file_note(struct buffer *out, const struct step_core *core)
{
    AUTO_BUFFER ranges = {0}, names = {0}, note = {0};
    array_each (mapping, &core->mappings) {
        if (!mapping->path)
            continue;
        buffer_append(&ranges, BYTES_OF(mapping->range));
        buffer_uint(&ranges, mapping->offset / PAGE_SIZE, WORD);
        buffer_string(&names, mapping->path);
        buffer_byte(&names, 0);
    }
    buffer_uint(&note, ranges.size / WORD / 3, WORD);
    buffer_uint(&note, PAGE_SIZE, WORD);
    buffer_append(&note, buffer_span(&ranges));
    buffer_append(&note, buffer_span(&names));
    add_note(out, NT_FILE, buffer_span(&note));
}

static Elf64_Phdr add_notes(struct buffer *out, const struct step_core *core,
                            const struct tracee *tracee)
{
    const size_t start = out->size;
    struct elf_prstatus status = {.pr_pid = tracee->pid};
    memcpy(status.pr_reg, &tracee->registers, sizeof status.pr_reg);
    add_note(out, NT_PRSTATUS, BYTES_OF(status));
    add_note(out, NT_AUXV, buffer_span(&tracee->auxiliary_vector));
    add_file_note(out, core);
    return (Elf64_Phdr){.p_type = PT_NOTE, .p_offset = start, .p_filesz = out->size - start};
}

static Elf64_Phdr add_memory(struct buffer *out, const struct step_mapping *mapping,
                             const struct tracee *tracee)
{
    const size_t start = out->size;
    struct range range = mapping->range;
    if (range_holds(range, tracee->registers.rsp)) {
        /* In an epilogue, CFI still points at registers that have been popped. */
        range.start = MAX(range.start, tracee->registers.rsp - RED_ZONE);
        tracee_read(tracee, range, out);
    } else if (mapping->path && !mapping->offset) {
        tracee_read(tracee, (struct range){range.start, range.start + PAGE_SIZE}, out);
    }
    return (Elf64_Phdr){.p_type = PT_LOAD,
                        .p_flags = mapping->flags,
                        .p_offset = start,
                        .p_vaddr = range.start,
                        .p_filesz = out->size - start,
                        .p_memsz = range.end - range.start};
}

static Elf64_Ehdr core_header(uint16_t segment_count)
{
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_CORE,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof(Elf64_Ehdr),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = segment_count};
}

const char *step_core_write(struct step_core *core, const struct tracee *tracee)
{
    const Elf64_Ehdr header = core_header((uint16_t)(core->mappings.count + 1));
    AUTO_BUFFER image = {0};
    buffer_append(&image, BYTES_OF(header));
    buffer_zeros(&image, header.e_phnum * sizeof(Elf64_Phdr));
    for (size_t i = 0; i < header.e_phnum; i++) {
        const Elf64_Phdr segment = i ? add_memory(&image, &core->mappings.items[i - 1], tracee)
                                     : add_notes(&image, core, tracee);
        memcpy(image.data + header.e_phoff + i * sizeof segment, &segment, sizeof segment);
    }
    assert_int_equal(pwrite(core->file, image.data, image.size, 0), image.size);
    return buffer_text(&core->path);
}

void step_core_deinit(struct step_core *core)
{
    if (core->file > 0)
        close(core->file);
    buffer_deinit(&core->path);
    buffer_deinit(&core->maps);
    array_deinit(&core->mappings);
    *core = (struct step_core){0};
}
