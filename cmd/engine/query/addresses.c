#include "cmd/engine/heap/address.h"
#include "cmd/engine/program/soundness.h"
#include "cmd/engine/query/question.h"

bool program_describe_address(struct program *program, uint64_t address, struct arena *arena,
                              struct address_facts *out, struct error *error)
{
    if (!program_can_give(program, GIVES_MEMORY, error))
        return false;
    until_sound (program) {
        AUTO_HEAP heap = heap_of(program, HEAP_THOROUGH);
        heap_describe(&heap, address, arena, out);
    }
    return question_succeeded(program, NULL, error);
}
