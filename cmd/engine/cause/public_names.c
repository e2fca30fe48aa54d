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
    [CAUSE_HANG] = "hang",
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

const struct description pass_reasons[PASS_REASON_COUNT] = {
    [PASSED_AFTERMATH] = {"aftermath", "a handler, or the machinery of a throw or a panic"},
    [PASSED_RUNTIME] = {"runtime", "the runtime's"},
    [PASSED_RULE] = {"rule", "a reporter, by a rule"},
    [PASSED_NAMES_CALLER] = {"names-caller", "given its caller's file or name"},
    [PASSED_ARTIFICIAL] = {"artificial", "made by the compiler or a macro"},
    [PASSED_NEVER_RETURNS] = {"never-returns", "taken for a helper, as it never returns"},
    [PASSED_GIVEN_MESSAGE] = {"given-message", "taken for a helper, as it was given a message"},
    [PASSED_FOR_REPORTER] = {"for-reporter", "called by a helper"},
    [PASSED_NOT_RECURRING] = {"not-recurring", "no part of the recursion"},
    [PASSED_DEPENDENCY] = {"dependency", "a dependency's"},
    [PASSED_NAME] = {"name", "taken for a helper, by its name"},
    [PASSED_ERROR_HANDLER] = {"error-handler", "taken for a dependency's error handler"},
    [PASSED_FAULTS_ON_PURPOSE] = {"faults-on-purpose", "taken for a helper that faults on purpose"},
    [PASSED_BY_RECORD] = {"check-record", "called by the line that the check names"},
};

const struct description place_reasons[PLACE_REASON_COUNT] = {
    [PROOF_INSTRUCTION] = {"instruction", "its instruction faulted"},
    [PROOF_RECORD] = {"check-record", "the check's own record names it"},
    [PROOF_RULE] = {"rule", "it called a reporter that a rule names"},
    [PROOF_LAST_CALL] = {"last-call", "it is the program's last call before the failure"},
    [UNSURE_GUESSED_FRAME] = {"guessed-frame", "a frame was found by scanning the stack"},
    [UNSURE_FOLDED] = {"folded", "the linker folded several functions into this code"},
    [UNSURE_NO_LINE] = {"no-line",
                        "the compiler gave this code no line, as when it merges that of several"},
    [UNSURE_PASSED_HELPER] =
        {"passed-helper",
         "the function that it called was taken for a helper, but may be the place"},
    [UNSURE_MAY_BE_HELPER] = {"may-be-helper", "it may only be a helper of its caller"},
    [UNSURE_OWNER] = {"owner",
                      "the evidence of whose code this is, or of whose it called, is weak"},
    [UNSURE_BYSTANDER] = {"bystander",
                          "nothing failed in this thread; it may only have happened to be here"},
    [UNSURE_IN_SCRIPT] = {"script", "it is not the program's own code; the script's line is"},
    [UNSURE_GAP] = {"unknown", "the core or trace lacks what would show the true place"},
};

const struct description place_gaps[PLACE_GAP_COUNT] = {
    [GAP_RETHROWN] = {"rethrown",
                      "where it was first thrown; it was rethrown, and those frames are gone"},
    [GAP_UNWOUND] = {"unwound", "where it began; the stack was unwound, and those frames are gone"},
    [GAP_IN_ALLOCATOR] = {"in-allocator",
                          "what damaged the heap; the allocator only met the damage"},
    [GAP_TAIL_CALL] =
        {"tail-call",
         "which function failed; it seems to have ended in a tail call, which leaves no frame"},
    [GAP_SHARED_CALL] = {"shared-call",
                         "which line failed; the compiler let several share one call"},
    [GAP_NO_OWN_FRAME] = {"no-own-frame",
                          "which of the program's code led here; no frame is seen to be its own"},
    [GAP_IDLE] = {"idle", "which thread is to blame; none stands out"},
};
