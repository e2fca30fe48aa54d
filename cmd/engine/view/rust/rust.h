/* Printers for Rust's standard library, in rust-gdb's text. */
#pragma once

#include "cmd/engine/view/printer.h"

/* fields.c */
/* The number or pointer inside wrappers such as NonNull and Cell, which differ between versions. */
struct value rust_unwrap(struct view *view, struct value wrapper);
uint64_t rust_number(struct view *view, struct value object, const char *path);
/* The same for a number that serves only as a check: that it is optimized out is no failure. */
uint64_t rust_number_or(struct view *view, struct value object, const char *path,
                        uint64_t otherwise);
/* `unknown_type` if there is no such field or variant. */
const struct type *rust_field_type(const struct type *type, const char *name);
/* Sets the length, and a heading such as "Vec(size=3)". */
void rust_heading(struct view *view, const char *name, uint64_t length);
/* A `&[T]` or a `&str`, as its name says, from its first element. The name is copied. */
struct value rust_make_slice(struct frame_context *context, const char *name, struct value first,
                             uint64_t length);

/* sequence.c */
printer_function rust_str, rust_string, rust_os_string, rust_borrowed_slice, rust_boxed_slice,
    rust_raw_slice, rust_vec, rust_vec_deque;
/* hash.c and btree.c */
printer_function rust_hash_map, rust_hash_set, rust_btree_map, rust_btree_set;
/* cell.c */
printer_function rust_rc, rust_arc, rust_cell, rust_ref_cell, rust_guard, rust_nonzero;
