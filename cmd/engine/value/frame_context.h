/* What a DWARF expression sees of one call: its registers, its frame, and what its caller passed.
 * That of a global variable sees only its module and a thread. */
#pragma once

#include "cmd/engine/stack/frame.h"
#include "dwarf/expr/evaluate.h"

/* Memory that has been read is counted in blocks of this size. */
enum { READ_BLOCK_SIZE = 256 };

struct frame_context {
    struct program *program;
    struct call_stack *stack;
    size_t logical;                /* the number of the logical frame */
    struct arena *arena;           /* for the values that are made */
    const struct pc_info *outside; /* if there is no call: the module alone */
    struct entry_search *search;   /* if callees are waiting for a value on entry */
    /* The descriptor that a shape is read from: its address, and its bytes if memory has none. */
    uint64_t object_address;
    struct span object_bytes;
    bool has_object;
    bool in_frame_base;
    uint8_t open_structures;     /* of variable size, that are being settled */
    uint16_t settled_structures; /* since the outermost of those was opened */
    bool lacks_register;         /* the variable in hand is in one that the core does not have */
    enum read_status failure;    /* of the last read of memory */
    uint64_t failed_address;
    struct map *blocks_read; /* if set, gathers their numbers */
};

static inline struct frame_context context_of(const struct frame *frame, struct arena *arena)
{
    return (struct frame_context){frame->stack->program, frame->stack, frame->logical,
                                  .arena = arena};
}

static inline const struct logical_frame *context_logical(const struct frame_context *context)
{
    return stack_logical_frame(context->stack, context->logical);
}

static inline const struct pc_info *context_pc_info(const struct frame_context *context)
{
    return context->outside ?: context_logical(context)->info;
}

/* The same thread, outside any call. `context->stack` may be NULL, and so may `module`. */
struct frame_context context_in_module(const struct frame_context *context, struct module *module);

/* The address, in the file, by which a variable's location is chosen from its list. */
uint64_t context_location_address(const struct frame_context *context);
/* The expression that `location`, which may be a list, has for that address. */
struct span context_choose_location(struct frame_context *context, const struct record *record,
                                    struct span location);
bool context_read(struct frame_context *context, uint64_t address, void *into, size_t size);
bool context_register(struct frame_context *context, uint64_t number, unsigned __int128 *out);
bool context_frame_base(struct frame_context *context, uint64_t *out);
bool context_locate(struct frame_context *context, struct span expression, piece_array *out);
bool context_compute(struct frame_context *context, struct span expression, const uint64_t *initial,
                     unsigned __int128 *out);
/* What the caller passed for a parameter with this location, or what that pointed at. */
bool context_value_on_entry(struct frame_context *context, struct span location, bool wants_pointee,
                            unsigned __int128 *out);
