/* A core as an ELF file: its notes, and the memory that its segments hold. */
#pragma once

#include "core/arch/arch.h"
#include "core/base/buffer.h"
#include "core/dump/store.h"
#include "core/elf/elf.h"

struct core_file {
    const char *path;
    struct diag *diag;
    struct store store;
    struct elf_header header;
    const struct arch *arch;
    segment_array segments;   /* the loadable ones, by address */
    struct buffer notes;      /* without the extended register sets */
    uint64_t promised_size;   /* of the file, going by its segments */
    range_array *ranges_read; /* if set, gathers the pages that are read */
    size_t last_found;
};

/* NULL, or why it is no core that we can read. Close it either way. */
const char *core_file_open(struct core_file *core, const char *path, struct diag *diag);
void core_file_close(struct core_file *core);
void core_file_damage(const struct core_file *core, const char *part, uint64_t offset,
                      const char *problem, const char *action);

/* The mapping that holds an address, whether or not its contents were dumped. */
const struct segment *core_segment_at(struct core_file *core, uint64_t address);
/* Reads only what the core itself holds. */
enum read_status core_read(struct core_file *core, uint64_t address, void *into, size_t size);
/* Appends as much of the range as can be read. */
void core_read_prefix(struct core_file *core, uint64_t address, uint64_t size, struct buffer *out);
