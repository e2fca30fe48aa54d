/* C++20 coroutines, as gcc and clang lay them out.
 *
 * A handle is the address of a coroutine's frame. That starts with pointers to its resume and
 * destroy functions, and the promise follows. Somewhere it has the index of the suspension point.
 * The link to the awaiter is the library's own, so only the promise's type can show it. */
#pragma once

#include "cmd/engine/awaiter.h"
#include "cmd/engine/context.h"
#include "cmd/engine/stack/frame.h"
#include "dwarf/expr/operations.h"

struct type;

struct suspension {
    uint64_t index;
    uint64_t pc; /* 0 if the code does not show one place for the index */
    uint32_t line;
};

/* From an address on, a bit for each register that holds the handle. */
struct handle_holders {
    uint64_t address, registers;
};

/* What the coroutines of one function have in common. Offsets are from the handle. */
struct coroutine_function {
    const struct pc_info *resume; /* at its entry */
    struct span stem;             /* its symbol, without the compiler's suffix */
    bool is_gcc;
    uint64_t promise_offset;
    uint64_t index_offset, index_size; /* 0 if unknown */
    uint64_t link_offset;              /* 0 if the promise does not show exactly one link */
    bool links_to_promise;             /* and not to the frame */
    struct {
        const struct handle_holders *items;
        size_t count;
    } holders;
    struct operation slot; /* as in struct suspended_frame */
    struct {
        const struct suspension *items;
        size_t count;
    } suspensions;
};

struct coroutine {
    uint64_t handle;
    const struct coroutine_function *function;
};
typedef ARRAY(struct coroutine) coroutine_array;

/* layout.c. NULL unless a resume function with debug information starts there. */
const struct coroutine_function *coroutine_function_at(struct program *program, uint64_t entry);
bool type_is_coroutine_handle(const struct type *type);
/* False unless an unfinished coroutine's frame is there. */
bool coroutine_open(struct program *program, uint64_t handle, struct coroutine *out);

/* suspensions.c. Fills in what the resume function's instructions show. */
void read_resume_code(struct program *program, struct coroutine_function *function);

/* chain.c. Adds the coroutine, and then each that awaits the one before. */
void coroutine_chain(struct program *program, struct coroutine first, coroutine_array *out);
/* NULL if it is not known. */
const struct suspension *coroutine_suspension(struct program *program, struct coroutine coroutine);
/* The one that runs in a native frame, if its handle is known. */
bool frame_coroutine(const struct frame *frame, struct coroutine *out);
/* Those of that coroutine. NULL if there are none. */
const struct awaiters *frame_awaiters(const struct frame *frame, bool hides_values,
                                      struct arena *arena);

/* context.c. The context lasts as long as the program. */
bool coroutine_context(struct program *program, uint64_t handle, struct saved_context *out,
                       struct error *error);

static inline uint64_t handle_registers_at(const struct coroutine_function *function, uint64_t pc)
{
    const size_t below = array_count_up_to(&function->holders, pc);
    return below ? function->holders.items[below - 1].registers : 0;
}
