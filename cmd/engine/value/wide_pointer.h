/* Rust's pointers to what has no fixed size: a slice, a trait object, or a structure that ends in
 * either. rustc describes one as a structure of `data_ptr` and `length`, or of `pointer` and
 * `vtable`. */
#pragma once

#include "cmd/engine/value/value.h"

enum wide_kind { NOT_WIDE, WIDE_SLICE, WIDE_ENDING_IN_SLICE, WIDE_TRAIT_OBJECT };

enum wide_kind wide_kind_of(const struct type *type);
/* What it points at, with the length or the type that this object has. */
struct value wide_pointer_target(struct frame_context *context, struct value pointer);
