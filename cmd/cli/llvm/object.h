/* One file that llvm-symbolizer is asked about, and its answers as data: the functions at an
 * address, the variable there, or the variables of the frame. Texts are the file's own, NULL where
 * it has none, and valid until the next question. */
#pragma once

#include "cmd/engine/files.h"

struct code_frame {
    const char *function, *plain_name;
    struct source_file file, start_file;
    uint32_t line, column, discriminator, start_line;
    uint64_t start_address; /* 0 if unknown */
};
typedef ARRAY(struct code_frame) code_frame_array;

struct declaration_place {
    struct source_file file;
    uint32_t line;
};

struct data_answer {
    const char *name;
    uint64_t start, size;
    struct declaration_place declared;
};

struct local {
    const char *function, *name;
    struct declaration_place declared;
    bool has_offset, has_size, has_tag_offset;
    int64_t offset;
    uint64_t size, tag_offset;
};
typedef ARRAY(struct local) local_array;

struct object *object_create(struct session *session, struct binary *binary);
void object_destroy(struct object *object);

/* Reads what these addresses of code will need, on all processors. */
void object_prefetch(struct object *object, const u64_array *addresses);
/* Appends at least one frame, the innermost first. */
void object_code_at(struct object *object, uint64_t address, code_frame_array *out);
struct data_answer object_data_at(struct object *object, uint64_t address);
void object_locals_at(struct object *object, uint64_t address, local_array *out);
bool object_symbol_named(struct object *object, const char *name, struct symbol *out);
