/* A crash as plain data, for the renderers. Every string in it is already safe to print. */
#pragma once

#include "cmd/engine/cause/summary.h"
#include "cmd/engine/program/program.h"

enum argument_detail { ARGUMENTS_NONE, ARGUMENTS_NAMES, ARGUMENTS_SCALARS, ARGUMENTS_ALL };

enum { DEFAULT_ELEMENTS = 200 };

struct report_options {
    enum unwind_mode unwind;
    bool past_main;
    enum argument_detail arguments;
    bool locals;
    bool hide_strings;
    bool summary;
    uint64_t elements;    /* of a string or an array; 0 for all */
    uint64_t frame_limit; /* 0 for all */
    uint32_t only_thread; /* 0 for all */
};

enum frame_kind { FRAME_NORMAL, FRAME_INLINE, FRAME_TAIL_CALL, FRAME_SIGNAL };

/* A place in the program. Frames at the same place share one. */
struct spot {
    const char *function; /* NULL if unknown, like the others */
    const char *file;
    const char *full_path; /* for opening, not for printing */
    uint32_t line;
    const char *module;  /* its path */
    const char *library; /* its name in the link map; NULL for the executable and the vdso */
    bool has_debug_information;
    bool is_one_of_several; /* the linker folded functions here, and nothing tells which it was */
    bool hides_address;     /* gdb leaves the pc out */
};

struct shown_variable {
    const char *name, *value;
    const char *entry_value; /* NULL if unknown; the same pointer as `value` if equal to it */
};

struct frame {
    uint64_t pc;
    const struct spot *spot;
    const struct shown_variable *variables; /* the arguments, then the locals */
    uint32_t argument_count, local_count;
    enum frame_kind kind : 8;
    enum found_by found_by : 8;
    bool pc_was_signed;
};

struct report_thread {
    uint32_t number, lwp;
    uint64_t pthread; /* 0 if unknown */
    ARRAY(struct frame) frames;
    enum stack_end end;
    uint64_t unreadable_address;
};

struct report_module {
    const char *path, *build_id, *file, *debug_file;
    struct range range;
    enum module_state state;
};

struct report {
    uint32_t pid;
    const char *name, *command, *executable;
    const struct arch *arch;
    struct signal_info signal;
    struct summary summary;
    const char *core_path; /* NULL for a pipe */
    int64_t core_time;     /* when it was written, in seconds since 1970; 0 if unknown */
    ARRAY(struct report_module) modules;
    ARRAY(struct report_thread) threads; /* by number */
    bool has_arguments, has_locals;
    string_array warnings;
    ARRAY(struct damage) damage;
    bool is_clean; /* the crashing thread's stack is whole, and its files are the right ones */
    struct arena arena;
};

void report_build(struct crash *crash, const struct report_options *options, struct report *out);
void report_deinit(struct report *report);
/* Appends " <symbol+offset>" if the address has one. */
void crash_name_address(struct crash *crash, uint64_t address, struct buffer *out);

static inline bool stack_is_complete(enum stack_end end)
{
    return end == STACK_END_MAIN || end == STACK_END_OUTERMOST;
}

/* "SIGSEGV" and "Segmentation fault", as gdb has them. */
void append_signal_name(int32_t number, struct buffer *out);
void append_signal_description(int32_t number, struct buffer *out);
/* Whether the signal's address is that of a fault. */
bool signal_has_address(const struct signal_info *signal);
/* Whether a process sent it, rather than the kernel. */
bool signal_was_sent(const struct signal_info *signal);
/* "SEGV_MAPERR"; NULL if the code is unknown or says nothing more. */
const char *signal_code_name(const struct signal_info *signal);
/* Appends one line about damage that was met. */
void append_damage(const struct damage *damage, struct buffer *out);
