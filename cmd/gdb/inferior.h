/* The inferior is gdb's word for the process that `run` started. Between commands it stands at a
 * signal, and is the loaded program. */
#pragma once

#include "cmd/gdb/debugger.h"
#include "core/live/follow.h"

struct inferior {
    struct follower *follower;
    uint32_t pid;
    uint32_t number;           /* grows when a child is followed in its parent's place */
    struct halt halt;          /* where it last stood */
    struct map thread_numbers; /* by id; as in gdb, they count from 1 in the order of creation */
    uint32_t last_thread_number;
};

/* Runs it as far as the program's first instruction. False after an error. */
bool inferior_start(struct debugger *debugger);
/* Lets it go on, and tells what happens, until it stands at a signal or has ended. The program must
 * have been closed. */
bool inferior_resume(struct debugger *debugger);
/* These two end the inferior. */
void inferior_kill(struct debugger *debugger);
void inferior_detach(struct debugger *debugger);
/* A thread that has none yet gets the next. */
uint32_t inferior_thread_number(struct inferior *inferior, uint32_t tid);
/* "SIGSEGV, Segmentation fault", which lasts for the run. */
const char *signal_in_words(struct debugger *debugger, int32_t number);

/* Refuses, and keeps the program from being run as if the breakpoint were set. */
bool break_command(struct debugger *debugger, const char *arguments);
bool continue_command(struct debugger *debugger, const char *arguments);
bool delete_command(struct debugger *debugger, const char *arguments);
bool gcore_command(struct debugger *debugger, const char *arguments);
bool kill_command(struct debugger *debugger, const char *arguments);
bool run_program_command(struct debugger *debugger, const char *arguments);
bool start_command(struct debugger *debugger, const char *arguments);
