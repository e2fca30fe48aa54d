#include "cmd/engine/cause/owner.h"

struct ownership frame_ownership(const struct crash_facts *facts, const struct frame *frame)
{
    if (frame_roles(facts, frame) & ROLE_RUNTIME)
        return (struct ownership){OWNER_RUNTIME, EVIDENCE_RULE};
    return (struct ownership){OWNER_PROGRAM, EVIDENCE_EXECUTABLE};
}
