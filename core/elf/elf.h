/* An ELF file of either class: its header, segments, sections and notes. Of a big-endian one
 * only these are read, which is enough to find it and check it for libdw.
 * libelf reads them (see also translate.h), and mend.h steps in where it refuses a damaged file.
 *
 * Opening costs a few page reads. A bad table or entry is reported and costs only itself, so an
 * opened file may have no sections or no segments. Offsets and sizes are already clipped to the
 * bytes that are there. */
#pragma once

#include <elf.h>

#include "core/base/diag.h"
#include "core/base/file.h"
#include "core/elf/section.h"

enum { ELF_HEADER_SIZE = 64, ELF_PAGE_SIZE = 4096 };

struct elf_header {
    uint8_t word_size;
    bool is_big_endian;
    uint16_t type, machine;
    uint64_t entry;
    uint64_t segment_table, section_table;                /* e_phoff, e_shoff */
    uint32_t segment_count, section_count, section_names; /* e_phnum, e_shnum, e_shstrndx */
};

struct segment {
    uint64_t address;
    uint64_t memory_size;
    uint64_t offset, file_size;
    uint64_t alignment;
    uint32_t type, flags;
};
typedef ARRAY(struct segment) segment_array;

struct note {
    uint32_t type;
    struct span owner; /* without its NUL */
    struct span data;
};

struct elf_file {
    char *path;
    char *real_path; /* see elf_real_path */
    struct span bytes;
    struct mapped_file mapping; /* empty for an image in memory */
    void *owned;                /* freed with the file */
    struct elf_header header;
    segment_array segments;
    ARRAY(struct section) sections;
    struct span build_id;              /* of a supplementary file, its checksum */
    _Atomic bool is_damaged;           /* some damage to a section has been met */
    bool is_unsettled;                 /* it could still be written without a change to its times */
    bool uses_address_zero;            /* which in a linked file marks what was discarded */
    bool is_debug_only;                /* its segments describe bytes that were left out */
    struct mapped_file points_mapping; /* holds the windows of stored restart points */
    bool has_points_file;   /* the cache has a sound one, to which new points can be added */
    bool has_shared_points; /* which are complete, and not ours to change */
    struct diag *diag;
};

/* The parsers of single structures, which cores and images in a core's memory share. */
bool elf_parse_header(struct span bytes, struct elf_header *out, struct error *error);
size_t elf_segment_entry_size(const struct elf_header *header);
void elf_parse_segments(struct span table, const struct elf_header *header, segment_array *out);
/* False at the end, and with `in->failed` set on a note that does not fit. */
bool elf_next_note(struct cursor *in, uint64_t alignment, bool is_big_endian, struct note *out);
struct span elf_find_build_id(struct span notes, uint64_t alignment, bool is_big_endian);
const struct segment *segments_find(const segment_array *segments, uint32_t type);
/* The pages that the loadable segments cover. */
struct range segments_extent(const segment_array *segments);

/* Each fails if the bytes are no ELF file. */
struct elf_file *elf_open(const struct file_resolver *resolver, const char *path, struct diag *diag,
                          struct error *error);
struct elf_file *elf_open_memory(const char *name, struct span bytes, struct diag *diag,
                                 struct error *error);
/* The path without symbolic links, if it can be resolved. For one thread only. */
const char *elf_real_path(struct elf_file *elf);
/* For a file that is being searched for: traces the attempt, and warns if something is there but
 * cannot be used. */
struct elf_file *elf_open_candidate(const struct file_resolver *resolver, const char *path,
                                    struct diag *diag);
/* Reads each compressed section to its checksum. False if the file is damaged. `elf` may be NULL.
 */
bool elf_verify(struct elf_file *elf);
void elf_close(struct elf_file *elf);
/* Reports damage to a part of the file that is not a section. */
void elf_damage(const struct elf_file *elf, const char *part, uint64_t offset, const char *problem,
                const char *action);

/* .debug_sup (DWARF 5, section 7.3.6): a link to a supplementary file, or the mark of one. */
struct debug_sup {
    bool is_supplementary;
    const char *name;
    struct span checksum;
};
struct debug_sup elf_debug_sup(const struct elf_file *elf);

/* A section that has contents, or NULL. `elf` may be NULL. */
struct section *elf_section(const struct elf_file *elf, const char *name);
struct section *elf_section_of_type(const struct elf_file *elf, uint32_t type);
/* The loaded section, with or without contents, that holds an address. */
struct section *elf_section_at(const struct elf_file *elf, uint64_t address);
/* The loadable segment that holds an address, and the file's bytes from there to its end. */
const struct segment *elf_segment_at(const struct elf_file *elf, uint64_t address);
struct span elf_bytes_at(const struct elf_file *elf, uint64_t address);
/* The same for what a process cannot have written. Fewer than `size` if the file does not tell. */
struct span elf_constant_bytes_at(const struct elf_file *elf, uint64_t address, size_t size);
/* DT_SONAME, or NULL. */
const char *elf_soname(const struct elf_file *elf);
/* Where the file's code lies. */
void elf_code_ranges(const struct elf_file *elf, range_array *out);
/* The value of a dynamic tag in a dynamic section's bytes; 0 if absent. */
uint64_t elf_dynamic_value(struct span dynamic, uint8_t word_size, bool is_big_endian,
                           uint64_t tag);
