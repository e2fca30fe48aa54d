/* Types, as their holders see them. A type keeps its typedefs and qualifiers, and is never NULL.
 * One that belongs to a value lasts as long as the value; type_hold makes it last longer. */
#pragma once

#include "cmd/engine/program.h"
#include "index/records/type_kind.h"

struct type;
struct user_printers;

void type_hold(const struct type *type);
void type_release(const struct type *type);

enum type_kind type_kind_of(const struct type *type);
/* What a pointer points at, an array holds, a function returns, or a typedef or qualifier is of. */
const struct type *type_target(const struct type *type);
/* Without typedefs and qualifiers. */
const struct type *type_strip(const struct type *type);
const struct type *type_unqualified(const struct type *type);

/* The signed integer of 1, 2, 4 or 8 bytes. It lasts until the program is closed. */
const struct type *type_of_integer(struct program *program, uint8_t size);

struct type_options {
    uint16_t language; /* DWARF's number */
    bool is_raw;       /* a class's typedefs and template parameters do not stand for their types */
    bool shortens_names;                  /* as libstdc++'s type printers do */
    const struct user_printers *printers; /* or NULL */
    bool hides_methods, hides_typedefs;
    bool shows_offsets, in_hex;
    uint64_t nested_limit; /* how deep the types that a class defines are shown */
};

/* Both append text that is safe to print: its name as `whatis` shows it, and its members as `ptype`
 * does. A body of more than 16 MiB is cut short, with ERROR_LIMIT. */
bool type_append_name(struct program *program, const struct type *type,
                      const struct type_options *options, struct buffer *out, struct error *error);
bool type_append_body(struct program *program, const struct type *type,
                      const struct type_options *options, struct buffer *out, struct error *error);
