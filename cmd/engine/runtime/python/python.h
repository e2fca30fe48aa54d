/* CPython: the interpreter in a process, and the Python frames of each native thread. */
#pragma once

#include "cmd/engine/runtime/python/heap.h"

extern const struct interpreter python_runtime;

struct python_interpreter {
    struct module *module; /* NULL if none was found */
    uint64_t runtime;      /* _PyRuntime */
    struct range loop;     /* _PyEval_EvalFrameDefault, without its cold part */
    bool is_known;         /* then it has a layout */
    struct python_layout layout;
};

/* interpreter.c. Looks in the files that are open, and warns of one whose frames cannot be read. */
void python_find_interpreter(struct process *process, struct python_interpreter *out);
bool python_implements(const struct source_location *location);

/* placing.c. The result lasts as long as the heap. */
struct script_stack python_stack_of(const struct python_interpreter *interpreter,
                                    struct python_heap *heap, struct call_stack *stack);

/* locks.c. As `find_wait` of struct interpreter. */
struct script_wait python_find_wait(struct python_heap *heap, struct call_stack *stack,
                                    struct script_frames frames, uint64_t word);
