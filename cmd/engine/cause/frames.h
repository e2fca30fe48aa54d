/* A thread's innermost frames, and which of them only carry out a failure. */
#pragma once

#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/rules.h"
#include "cmd/engine/owner.h"
#include "cmd/engine/stack/frame.h"

struct crash_facts;

struct thread_frames {
    struct call_stack *stack;
    frame_array frames;
    size_t first; /* the frames before it are a handler's, or carry out a throw or a panic */
};

/* `thread` counts from 0. The caller frees the frames. */
struct thread_frames thread_frames_of(struct program *program, size_t thread);
/* Call it after asking for more frames, which may have unwound the stack again. */
void thread_frames_refresh(struct thread_frames *stack);
/* The first frame from `first` on whose function starts with one of the names, or NULL. Names that
 * do not end in '_' or ':' must end where a word of the function's does. */
const struct frame *find_frame(const struct thread_frames *stack, const char *const *names);
#define FRAME_NAMED(stack, ...) find_frame(stack, NAMES(__VA_ARGS__))

/* Sets of `enum role`. */
unsigned roles_of(const struct crash_facts *facts, struct frame_names names);
unsigned frame_roles(const struct crash_facts *facts, const struct frame *frame);
unsigned module_roles(const struct crash_facts *facts, const struct module *module);
/* Why the frame has ROLE_RUNTIME. */
enum owner_evidence runtime_evidence(const struct crash_facts *facts, const struct frame *frame);
/* Whether it is not the runtime's. owner.h tells the program's from a dependency's. */
bool frame_is_own(const struct crash_facts *facts, const struct frame *frame);
/* The first such frame after `frame`, or from `first` on for NULL. */
const struct frame *next_own_frame(const struct crash_facts *facts,
                                   const struct thread_frames *stack, const struct frame *frame);

/* The same in the failed thread. */
const struct frame *next_own(const struct crash_facts *facts, const struct frame *frame);
/* Whether it only takes a lock for an own frame further out. False for NULL. */
bool locks_for_caller(const struct crash_facts *facts, const struct thread_frames *stack,
                      const struct frame *frame);
