/* What CPython's heap says at one moment: its thread states, and the frames of each. */
#pragma once

#include "cmd/engine/runtime/python/layout.h"
#include "cmd/engine/stack/script.h"

/* Since 3.14 a frame's slots and its code are _PyStackRefs, whose low bits say how they count. */
enum { REFERENCE_TAGS = 3 };

struct python_frame {
    /* An address in the native frame of the evaluation loop that runs it; 0 if unknown. */
    uint64_t anchor;
    struct script_frame shown;
};

struct python_thread {
    uint64_t pthread; /* of the thread that made it, which for a subinterpreter may not run it */
    bool is_of_subinterpreter, holds_gil;
    ARRAY(struct python_frame) frames; /* innermost first */
};

struct python_gil {
    uint64_t address;
    uint64_t holder_pthread; /* 0 if it is free, or if that is not known */
};

/* An address by which a thread state may be found: its pthread_t, or an anchor. */
struct python_thread_key {
    uint64_t address;
    size_t thread;
};

struct python_heap {
    struct process *process;
    const struct python_layout *layout;
    ARRAY(struct python_thread) threads;
    ARRAY(struct python_thread_key) thread_keys; /* sorted */
    ARRAY(struct python_gil) gils;
    bool lacks_threads;      /* their list is damaged, or the version is unknown */
    bool contradicts_layout; /* a type says that its objects are laid out otherwise */

    struct map visited;             /* the nodes of every list, so that cycles end */
    struct map type_names, strings; /* by address, like the next */
    struct map classes, c_names;
    struct map line_tables;
    struct map lines;    /* by code object and offset */
    uint64_t slots_left; /* that may yet be read for the question at hand */
    struct arena arena;
};

/* threads.c. `runtime` is the address of _PyRuntime. */
void python_read_threads(struct python_heap *heap, uint64_t runtime);
void python_heap_deinit(struct python_heap *heap);

/* types.c. Whether it is of a type such as "code" or "str", laid out as expected. */
bool python_has_type(struct python_heap *heap, uint64_t object, const char *wanted);

/* objects.c. These read a field of a structure; the first two are false if it cannot be read. */
bool python_uint(struct python_heap *heap, uint64_t base, enum python_field field, size_t size,
                 uint64_t *out);
bool python_word(struct python_heap *heap, uint64_t base, enum python_field field, uint64_t *out);
/* False for a frame that Python's tracebacks leave out, because it has not begun. One that cannot
 * be read has no function. */
bool python_describe_frame(struct python_heap *heap, uint64_t frame, struct script_frame *out);

/* Where the characters of a string or of bytes are. */
struct python_text {
    uint64_t data, length, width;
};

bool python_find_text(struct python_heap *heap, uint64_t string, struct python_text *out);
/* Fills an empty buffer. */
bool python_read_bytes(struct python_heap *heap, uint64_t address, uint64_t size,
                       struct buffer *out);
/* A short string's text, safe to print; NULL for any other object. */
const char *python_name(struct python_heap *heap, uint64_t string);
