/* Everything that follows from a pc alone: its module, its function, the calls inlined there, and
 * their lines. It is worked out once for each pc. */
#pragma once

#include "cmd/engine/program/program.h"
#include "cmd/engine/source.h"

/* The function at a pc, or one that was inlined into it there. */
struct inline_level {
    struct source_location location;
    const struct scope *scopes; /* the function's own, then its blocks from the outside in */
    size_t scope_count;
};

struct pc_info {
    struct module *module;
    uint64_t address; /* in the module's file; inside the call, for a return address */
    uint64_t entry;   /* of its function, in the process; 0 if unknown */
    bool has_record, has_call, is_main;
    struct index *index; /* that has the record */
    struct record record;
    struct call_site call; /* that returns here */
    size_t level_count;
    struct inline_level *levels; /* innermost first */
};

const struct pc_info *pc_info_at(struct program *program, uint64_t pc, bool is_return_address);
/* Takes what a source without records says of a pc, innermost first. */
void pc_info_supply(struct program *program, uint64_t pc, bool is_return_address,
                    const struct source_location *names, size_t count);
/* Takes what a stored report says of a pc, innermost first, unless the files here say as much. */
void pc_info_recall(struct program *program, uint64_t pc, bool is_return_address,
                    const struct source_location *stored, size_t count);
/* Where the linker folded functions: the one that `caller` says it called. */
const struct pc_info *pc_info_as_called(struct program *program, const struct pc_info *info,
                                        const struct pc_info *caller, bool is_return_address);
/* The same with blocks and locals; it has only a record and scopes. No levels if there is none. */
const struct pc_info *pc_info_in_detail(struct program *program, const struct pc_info *info);
const struct source_location *trampoline_location(struct program *program, uint64_t pc);

static inline bool is_hidden_main(const struct pc_info *info)
{
    return info->is_main && (info->record.flags & RECORD_IS_HIDDEN_MAIN);
}

/* The function that has the code, and not one that is inlined there. */
static inline const struct source_location *outermost_location(const struct pc_info *info)
{
    return &info->levels[info->level_count - 1].location;
}
