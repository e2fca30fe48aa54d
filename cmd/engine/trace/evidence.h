/* What a file's code and symbols show at an address, to hold against what a trace says of it. */
#pragma once

#include "cmd/engine/trace/resolver.h"

/* A set of these describes an address. Code that cannot be decoded gets the benefit of the doubt.
 */
enum code_site {
    SITE_IN_CODE = 1 << 0,
    SITE_STARTS_INSTRUCTION = 1 << 1,
    SITE_FOLLOWS_CALL = 1 << 2,
    SITE_STARTS_STACK = 1 << 3, /* a coroutine's first function returns here */
    SITE_IS_TRAMPOLINE = 1 << 4,
};

/* NULL for a processor whose code we cannot read. */
const struct arch *arch_of_binary(const struct binary *binary);
/* A file with only debug information shows no more than where the code was. */
unsigned code_site_at(struct trace_resolver *resolver, struct binary *binary, uint64_t address);
/* Quick, and may be fooled by the end of another instruction. */
bool seems_to_follow_call(const struct binary *binary, uint64_t address);
/* Whether a signal's handler returns to a function of that name, which may be NULL; or to there. */
bool names_trampoline(const char *name);
bool has_trampoline_at(struct binary *binary, uint64_t given);
/* Of the call that returns there. 0 unless it is direct, and on ARM. */
uint64_t target_of_call(const struct binary *binary, uint64_t address);
/* False if it is unknown, or a trampoline. */
bool function_around(struct trace_resolver *resolver, struct binary *binary, uint64_t address,
                     struct range *out);
enum { LONGEST_DECODED = 1 << 20 };
/* How far the producer has moved the frame's address back from a return address. */
uint8_t step_to_return(const struct binary *binary, const struct trace_frame *frame,
                       uint64_t address);

enum name_evidence { NAME_SAYS_NOTHING, NAME_AGREES, NAME_DIFFERS };

/* Holds the frame's symbol, or else its function, against the file's symbols at an address. */
enum name_evidence compare_names(struct binary *binary, const struct trace_frame *frame,
                                 uint64_t address);
