#include "cmd/engine/script_values.h"

#include "cmd/engine/query/question.h"
#include "cmd/engine/stack/script.h"

struct script_variables script_frame_variables(struct program *program,
                                               const struct script_frame *frame,
                                               const struct script_request *request,
                                               struct arena *arena)
{
    struct script_variables variables;
    until_sound (program)
        variables = script_variables_of(program, frame, request, arena);
    return variables;
}
