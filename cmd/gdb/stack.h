/* Threads and frames: selecting them, and the lines that stand for them. */
#pragma once

#include "cmd/gdb/debugger.h"

/* The selected frame. Says "No stack." if there is none. */
bool debugger_frame(struct debugger *debugger, struct frame_facts *out);
/* A frame of the selected thread; false, silently, past the outermost. */
bool debugger_frame_at(struct debugger *debugger, size_t level, struct frame_facts *out);
/* Whether `name` is the function's, with or without the scopes around it. */
bool function_is_named(const char *function, const char *name);

/* The selected thread in a report, which lasts until the next. NULL if it was cancelled. */
const struct report_thread *debugger_stack(struct debugger *debugger,
                                           struct report_options options);
/* The same with only its innermost frame. */
const struct report_thread *debugger_top(struct debugger *debugger);
void debugger_drop_report(struct debugger *debugger);
/* One frame's variables as text. `report` holds them, and is the caller's to deinitialise. */
bool debugger_describe(struct debugger *debugger, const struct frame_facts *frame,
                       struct report_options options, struct report *report,
                       struct report_frame *out);

/* A thread by its place in the target, from 1. It has no frames, and the number that gdb gives. */
struct report_thread debugger_thread_at(struct debugger *debugger, uint64_t place);
uint32_t debugger_thread_number(const struct debugger *debugger, uint64_t place);
/* 0 if no thread has that number. */
uint32_t debugger_thread_place(const struct debugger *debugger, int64_t number);
/* Appends the places of all threads, from 1, in the order of their numbers. */
void debugger_list_threads(const struct debugger *debugger, u64_array *out);
void debugger_sort_threads(const struct debugger *debugger, u64_array *places);

struct text_writer debugger_writer(struct debugger *debugger);
/* A frame of the selected thread in a report, with gdb's name for its function and in the user's
 * style. */
struct report_frame debugger_restyle(struct debugger *debugger, struct report_frame shown,
                                     struct arena *arena);
void print_report_frame(struct debugger *debugger, const struct text_writer *writer,
                        const struct report_frame *frame);
/* `usual` is what these two show unless `set print frame-info` says otherwise. */
void print_frame(struct debugger *debugger, const struct frame_facts *frame, enum frame_info usual);
void print_unnumbered_frame(struct debugger *debugger, const struct report_frame *frame,
                            enum frame_info usual);
/* The innermost frame as after a stop, without its number, and its line of source. */
bool print_stop_place(struct debugger *debugger);
/* The selected frame and its line of source. */
void print_current_frame(struct debugger *debugger);
/* The same, but the innermost frame too is named and described in full. */
void print_selected_frame(struct debugger *debugger);
void print_current_thread(struct debugger *debugger, const char *opening);

bool backtrace_command(struct debugger *debugger, const char *arguments);
bool thread_command(struct debugger *debugger, const char *arguments);
bool info_threads_command(struct debugger *debugger, const char *arguments);

bool frame_command(struct debugger *debugger, const char *arguments);
bool select_frame_command(struct debugger *debugger, const char *arguments);
bool up_command(struct debugger *debugger, const char *arguments);
bool down_command(struct debugger *debugger, const char *arguments);
bool up_silently_command(struct debugger *debugger, const char *arguments);
bool down_silently_command(struct debugger *debugger, const char *arguments);
bool faas_command(struct debugger *debugger, const char *arguments);
bool taas_command(struct debugger *debugger, const char *arguments);
bool tfaas_command(struct debugger *debugger, const char *arguments);

bool info_args_command(struct debugger *debugger, const char *arguments);
bool info_modules_command(struct debugger *debugger, const char *arguments);
bool info_module_command(struct debugger *debugger, const char *arguments);
bool info_common_command(struct debugger *debugger, const char *arguments);
bool info_locals_command(struct debugger *debugger, const char *arguments);
bool info_frame_command(struct debugger *debugger, const char *arguments);
