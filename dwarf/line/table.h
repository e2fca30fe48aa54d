/* A unit's line table: its files, and the rows of any range of addresses.
 *
 * One quick pass cuts the program into segments and notes the registers at the start of each.
 * Rows are then decoded only for the segments that a function needs, and never sorted. */
#pragma once

#include "dwarf/info/die.h"

struct line_file {
    struct attribute name;
    uint64_t directory;
    /* 1 + the number of the first file met with the same path; 0 until known. */
    uint32_t first_alike;
};

struct line_registers {
    uint64_t address;
    uint32_t file, line, discriminator;
    uint16_t column;
    bool is_stmt, end_sequence;
};

struct line_segment {
    struct range range;
    uint64_t reach;  /* the furthest end of this and all earlier segments */
    uint32_t number; /* of its snapshot */
};

struct line_snapshot {
    struct line_registers registers;
    uint64_t offset;                      /* in the program */
    uint32_t first_of_sequence, previous; /* snapshot numbers; its own, if it starts a sequence */
};

/* A place in the program, between two segments. */
struct line_walk {
    struct cursor unread;
    struct line_registers state;
    uint32_t last_snapshot;
    bool sequence_is_live;
};

/* A sequence that can be walked without those before it. */
struct line_shortcut {
    uint64_t address, offset;
};

/* A walk that began at a shortcut. */
struct line_detour {
    uint64_t offset; /* of its shortcut */
    struct line_walk walk;
    bool is_finished;
};

struct line_table {
    struct unit *unit;
    struct unit format; /* the sizes that the table's own header gives */
    const char *unit_name, *unit_directory;
    ARRAY(struct attribute) directories;
    ARRAY(struct line_file) files;
    struct map files_by_path;

    struct span program, standard_opcode_lengths;
    uint8_t minimum_instruction_length, opcode_base;
    bool default_is_stmt;
    uint16_t address_steps[UINT8_MAX + 1]; /* of each special opcode */
    int16_t line_steps[UINT8_MAX + 1];

    struct line_walk pass;                 /* which goes only as far as has been needed */
    ARRAY(struct line_shortcut) shortcuts; /* by address */
    ARRAY(struct line_detour) detours;     /* the few shortcuts that were taken */
    uint64_t look_ups;
    ARRAY(struct line_snapshot) snapshots;
    ARRAY(struct line_segment) segments; /* of live code, by address */
};

struct line_place {
    uint32_t file, line; /* line 0 means none */
};

/* What holds from `address` up to the next row's. */
struct line_row {
    uint64_t address;
    struct line_place covering; /* the table's last row here, which addr2line gives */
    uint32_t discriminator;
    struct line_place chosen; /* the one that gdb gives; none if it is another function's */
    bool starts_statement;    /* gdb's row is a statement, and begins at this very address */
    bool is_gap;              /* no sequence covers this address */
    uint16_t column;          /* of `covering` */
};
typedef ARRAY(struct line_row) line_row_array;

/* A malformed or absent table is an empty one. */
void line_table_init(struct line_table *table, struct unit *unit);
void line_table_deinit(struct line_table *table);
/* What follows the length of the table at `offset`. Empty if that is damaged. */
struct span line_table_body(struct section *section, uint64_t offset, uint8_t *offset_size);

/* The file's name alone, or NULL. */
const char *line_file_name(const struct line_table *table, uint64_t file);
/* Appends the path that gdb prints, and the full path. False if the file has no name. */
bool line_file_paths(const struct line_table *table, uint64_t file, struct buffer *shown,
                     struct buffer *full);
/* The same as LLVM's tools print them: without the unit's folder, and with it. */
bool line_file_llvm_paths(const struct line_table *table, uint64_t file, struct buffer *relative,
                          struct buffer *full);
void line_find_first_alike(struct line_table *table, uint32_t file);

/* The same number for files with the same path. Every row asks for it. */
static inline uint32_t line_file_identity(struct line_table *table, uint32_t file)
{
    if (file >= table->files.count)
        return file;
    if (!table->files.items[file].first_alike)
        line_find_first_alike(table, file);
    return table->files.items[file].first_alike - 1;
}

/* Continues the pass until a segment covers the address. Address 0 runs it to the end. */
void line_table_segment(struct line_table *table, uint64_t address);
/* Appends the rows of a range. Where folded functions each left a sequence there, it takes the one
 * that starts nearest `declared_line`; or the first, if that is 0. */
void line_table_rows(struct line_table *table, struct range range, uint64_t declared_line,
                     line_row_array *out);
