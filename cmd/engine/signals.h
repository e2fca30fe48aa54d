/* Linux's signals and their codes, in words. */
#pragma once

#include "core/process/target.h"

/* SEGV_MTEAERR, SEGV_MTESERR and SEGV_CPERR of asm-generic/siginfo.h, which older headers lack. */
enum { SEGV_TAG_ASYNC = 8, SEGV_TAG_SYNC, SEGV_CONTROL_PROTECTION };

/* "SIGSEGV" and "Segmentation fault", as gdb has them. */
void append_signal_name(int32_t number, struct buffer *out);
void append_signal_description(int32_t number, struct buffer *out);
/* Whether the kernel sent it for something that the thread did. */
bool signal_is_fault(const struct signal_info *signal);
/* Whether the signal's address is that of a fault. */
bool signal_has_address(const struct signal_info *signal);
/* Whether a process sent it, rather than the kernel. */
bool signal_was_sent(const struct signal_info *signal);
/* "SEGV_MAPERR"; NULL if the code is unknown or says nothing more. */
const char *signal_code_name(const struct signal_info *signal);

struct program;
/* Appends where each signal came that the thread with that index is still handling, the first
 * signal last. It reads no debug information. */
void program_interrupted_pcs(struct program *program, size_t thread, u64_array *out);
