/* The facts of a crash: which thread failed, with which signal, and who waits for whom.
 *
 * They are gathered once, and recognisers only read them. A stored report gives fewer facts to the
 * same code. What few crashes need, such as an instruction, is read when it is asked for. */
#pragma once

#include "cmd/engine/cause.h"
#include "cmd/engine/cause/frames.h"
#include "cmd/engine/cause/wait_graph.h"
#include "cmd/engine/signals.h"

struct trace_failure;

/* The calls that a slim core or a stored report has kept, in place of the code. */
struct call_replay {
    struct recorded_calls calls;
    bool lacks_evidence; /* something was asked that they do not tell */
};

struct crash_facts {
    struct program *program;
    struct process *process;
    bool has_memory;                  /* the process's memory and code can be interpreted */
    bool is_stored;                   /* they come from a report, or from a trace */
    const struct trace_failure *told; /* the text around that trace; else NULL */
    struct call_replay *replay;

    size_t failed_thread; /* from 0 */
    struct thread_frames crashed;
    /* Where a language's runtime began to end the process, or NULL. */
    const struct frame *runtime_failure;
    bool has_unknown_layout; /* that runtime could not be read in full, so no signature is final */

    /* What began the crash, which a handler may have ended with another signal. */
    struct signal_info signal;
    const struct machine_frame *interrupted;
    bool waits_in_handler; /* the failed thread does, and the process is still running */
    bool was_handled;
    bool was_trapped, was_raised; /* as in struct delivery */
    bool is_signal_unknown;       /* the signal's number is only that of the handler's abort */

    struct wait_graph waits; /* empty until crash_facts_add_waits */
    /* By thread number. NULL unless the process may have been stopped because it hung. */
    struct activity *activities;
    const char *watchdog;   /* the function that ended it for that reason, or NULL */
    size_t watchdog_thread; /* the number of that one's thread, or 0 */
};

/* Of the thread that took the last signal, unless a language's runtime knows better. */
struct crash_facts crash_facts_gather(struct program *program);
/* This costs a look at every thread, so it is left until no failure explains the end. */
void crash_facts_add_waits(struct crash_facts *facts);
/* Those waits, and what every thread does. It unwinds them all. */
void crash_facts_add_activities(struct crash_facts *facts);
/* Makes `crashed` another thread's frames. It counts from 0. */
void crash_facts_take_frames(struct crash_facts *facts, size_t thread);
void crash_facts_deinit(struct crash_facts *facts);

/* The number, from 1, of the thread that `crashed` is of. */
size_t crashed_thread_number(const struct crash_facts *facts);
bool signal_is_from_outside(const struct crash_facts *facts);

/* Linux maps nothing below this, by default. */
enum { NULL_REGION = 64 << 10 };
/* How far below the stack pointer a function, or the kernel, may touch the stack. */
enum { FARTHEST_PROBE = 32 << 10, LARGEST_SIGNAL_FRAME = 16 << 10 };

/* 0 if it cannot be read. */
uint64_t word_at(const struct crash_facts *facts, uint64_t address, int64_t index);
/* The instruction that a running frame is at, with its operand read. */
struct suspect instruction_at(const struct crash_facts *facts, const struct machine_frame *frame);
/* Appends "name" or "0x..." for an address of data. */
void append_data_name(const struct crash_facts *facts, uint64_t address, struct buffer *out);
