/* A type's descriptor: the abi.Type by which Go's runtime knows it (internal/abi/type.go). */
#pragma once

#include "cmd/engine/runtime/go/go.h"

enum {
    KIND_BOOL = 1,
    KIND_INT,
    KIND_UINT = 7,
    KIND_UINTPTR = 12,
    KIND_POINTER = 22,
    KIND_STRING = 24,
    KIND_LAST = 26,
    KIND_MASK = 31
};

uint64_t go_kind_of(struct process *process, uint64_t type);
bool go_is_type(struct process *process, uint64_t type);
/* As in struct language. */
bool go_find_dynamic_type(struct frame_context *context, const struct type *near,
                          uint64_t descriptor, struct dynamic_type *out);
