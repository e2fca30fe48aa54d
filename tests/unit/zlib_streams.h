/* Compressed sections that zlib made from known contents. */
#pragma once

#include "core/base/buffer.h"
#include "core/elf/elf.h"
#include "core/elf/inflater.h"

struct buffer deflated(struct span contents, int level, int memory_level, int strategy);

/* One run's view of a section. */
struct run {
    struct span contents;
    struct diag diag;
    struct elf_file elf;
    struct section section;
    restart_point_array points;
};

/* `stored` may be NULL. */
struct run *run_open(const char *section_name, struct span contents, struct span stream,
                     const restart_point_array *stored);
void run_end(struct run *run);
bool reads_right(struct run *run, uint64_t offset, uint64_t size);
/* At random places on all processors, and then whole. */
void assert_reads_right(struct run *run);
