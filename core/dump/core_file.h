/* A core as an ELF file: its notes, and the memory that its segments hold. */
#pragma once

#include "core/dump/store.h"
#include "core/elf/elf.h"
#include "core/process/target.h"

/* What is kept of a thread's extended register set. */
struct upper_vectors {
    uint64_t place; /* in `notes`, where its note would be */
    uint8_t bytes[16 * 16];
};

struct core_file {
    struct target target; /* first, so that the operations can find the rest */
    struct store store;
    struct elf_header header;
    segment_array note_segments;
    struct buffer notes; /* without the extended register sets */
    ARRAY(struct upper_vectors) upper_vectors;
    uint64_t promised_size; /* of the file, going by its segments */
};

/* Reads the ELF header and the program headers, which give the target its regions. Fails if it is
 * no core that we can read. */
bool core_file_read_headers(struct core_file *core, struct error *error);
/* Copies the notes out of their segments. */
void core_file_copy_notes(struct core_file *core);
