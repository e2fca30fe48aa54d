/* The names that JSON and the journal have for what a cause records. They never change. */
#include "cmd/engine/cause.h"

const char *const cause_kind_names[CAUSE_KIND_COUNT] = {
    [CAUSE_NONE] = "none",
    [CAUSE_SIGNAL] = "signal",
    [CAUSE_NULL_POINTER] = "null-pointer",
    [CAUSE_BAD_ADDRESS] = "bad-address",
    [CAUSE_STACK_OVERFLOW] = "stack-overflow",
    [CAUSE_BAD_JUMP] = "bad-jump",
    [CAUSE_READ_ONLY] = "read-only",
    [CAUSE_DIVISION_BY_ZERO] = "division-by-zero",
    [CAUSE_DIVISION_OVERFLOW] = "division-overflow",
    [CAUSE_FILE_CUT_SHORT] = "file-cut-short",
    [CAUSE_TRAP] = "trap",
    [CAUSE_ABORT] = "abort",
    [CAUSE_ASSERTION] = "assertion",
    [CAUSE_HEAP_CORRUPTION] = "heap-corruption",
    [CAUSE_STACK_SMASHING] = "stack-smashing",
    [CAUSE_BUFFER_OVERFLOW] = "buffer-overflow",
    [CAUSE_EXCEPTION] = "exception",
    [CAUSE_TERMINATE] = "terminate",
    [CAUSE_PANIC] = "panic",
    [CAUSE_SANITIZER] = "sanitizer",
    [CAUSE_SECCOMP] = "seccomp",
    [CAUSE_DEADLOCK] = "deadlock",
    [CAUSE_LOCK_WAIT] = "lock-wait",
};

const char *const part_type_names[PART_TYPE_COUNT] = {
    [PART_CONSTANT] = "constant",
    [PART_NUMBER] = "number",
    [PART_TEXT] = "text",
};

const char *const signal_sender_names[SENDER_COUNT] = {
    [SENDER_UNKNOWN] = "unknown",
    [SENDER_ITSELF] = "itself",
    [SENDER_OTHER_PROCESS] = "other-process",
    [SENDER_OTHER_NAMESPACE] = "other-namespace",
};

const char *const signal_handling_names[HANDLING_COUNT] = {
    [HANDLING_NONE] = "none",
    [HANDLING_RUNNING] = "running",
    [HANDLING_ENDED] = "ended",
    [HANDLING_INTERRUPTED] = "interrupted",
};

const char *const pass_reason_names[PASS_REASON_COUNT] = {
    [PASSED_AFTERMATH] = "aftermath",
    [PASSED_RUNTIME] = "runtime",
    [PASSED_RULE] = "rule",
    [PASSED_NAMES_CALLER] = "names-caller",
    [PASSED_ARTIFICIAL] = "artificial",
    [PASSED_NEVER_RETURNS] = "never-returns",
    [PASSED_GIVEN_MESSAGE] = "given-message",
    [PASSED_FOR_REPORTER] = "for-reporter",
    [PASSED_NOT_RECURRING] = "not-recurring",
};
