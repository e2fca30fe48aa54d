/* The `Why:` lines of a summary: which value was bad, where it came from, and what the memory
 * around it shows.
 *
 * Each line is a record, and its sentence is made from it last. All of it is the process's data, so
 * a report that hides values has no lines. No signature rests on them. */
#pragma once

#include "cmd/engine/cause.h"
#include "cmd/engine/heap.h"

enum why_kind {
    /* What the bad value is. */
    WHY_NULL,
    WHY_ZERO,
    WHY_NUMBER, /* an index or a divisor */
    WHY_TEXT,
    WHY_POISON,
    WHY_POINTER, /* any other address */
    /* Where a pointer that led to it points. */
    WHY_FREED,
    WHY_UNALLOCATED,
    /* What is wrong with a block of the heap. */
    WHY_BAD_HEADER,
    WHY_BAD_LINK,
    WHY_FREED_TWICE,
    WHY_ALLOCATOR, /* it is not glibc's */
    /* A stack that AddressSanitizer recorded. */
    WHY_ALLOCATED_BY,
    WHY_FREED_BY,
    WHY_KIND_COUNT
};

enum why_role {
    WHY_AS_NOTHING,
    WHY_AS_POINTER,
    WHY_AS_REFERENCE, /* the value is the address of what the expression names */
    WHY_AS_INDEX,
    WHY_AS_CALLEE,
    WHY_AS_VTABLE, /* the value is the vtable pointer of what the expression points to */
    WHY_AS_DIVISOR,
    WHY_ROLE_COUNT
};

enum why_region {
    WHY_IN_UNKNOWN,
    WHY_IN_UNMAPPED,
    WHY_IN_STACK,
    WHY_IN_THREAD_LOCAL,
    WHY_IN_CODE,
    WHY_IN_GLOBAL,
    WHY_IN_HEAP,
    WHY_IN_MAPPED,
    WHY_REGION_COUNT
};

/* As JSON has them. */
extern const char *const why_kind_names[WHY_KIND_COUNT];
extern const char *const why_role_names[WHY_ROLE_COUNT];
extern const char *const why_region_names[WHY_REGION_COUNT];

/* The strings of these records are safe to print, and NULL where they are unknown. */
struct why_block {
    uint64_t start; /* 0 if there is none */
    uint64_t size;  /* 0 if unknown */
    bool is_freed;
    bool is_merged; /* it is free, and may be more or less than one block that was freed */
    const char *class_name;
};

/* A call that passed a value on, or a frame of a recorded stack. */
struct why_call {
    const char *function, *file;
    uint32_t line;
    const char *expression, *parameter; /* the caller's name for the value, and the callee's */
};

struct why_calls {
    const struct why_call *items;
    size_t count;
};

struct why_line {
    enum why_kind kind;
    enum why_role role;
    const char *expression;
    const char *function;  /* in whose terms that is */
    bool is_outside_place; /* that function is not the place's */
    const char *origin;    /* the member, the global or the call that a variable has it from */
    const char *callee;    /* a library's function that was given the value, and faulted */
    bool has_value;
    uint64_t value;
    enum why_region region; /* that the value points to */
    /* A symbol or a file there; who writes the poison; the allocator; a recorded stack's thread. */
    const char *name;
    struct why_block block;     /* that the value points to, or that is damaged */
    struct why_block home;      /* that the value lies in, if that is freed */
    struct why_block neighbour; /* the one before the damage */
    const char *value_text;     /* the value's own bytes, escaped as in C */
    const char *nearby_text;    /* the start of the text that it is part of, or of the neighbour */
    struct why_calls passed;    /* from the nearest caller outwards */
    struct why_calls stack;
    const char *sentence;
};

/* One line, safe to print. */
const char *why_sentence(const struct why_line *line, struct arena *arena);
