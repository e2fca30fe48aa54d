/* Judging whose code a frame is. docs/internals/causes.md lists the evidence. */
#pragma once

#include "cmd/engine/cause/frames.h"
#include "cmd/engine/owner.h"

/* The frame may be of any thread. It is the runtime's just if it has ROLE_RUNTIME. */
struct ownership frame_ownership(const struct crash_facts *facts, const struct frame *frame);
