#include "cmd/engine/value/held.h"

static const uint8_t *copy_plane(uint8_t **next, const uint8_t *plane, size_t size)
{
    if (!plane)
        return NULL;
    uint8_t *copy = memcpy(*next, plane, size);
    *next += size;
    return copy;
}

struct held_value *held_create(struct program *program, struct frame_id frame, struct value value)
{
    const size_t size = value.bytes.size;
    const size_t plane_count = 1 + (value.known != NULL) + (value.synthetic != NULL);
    struct held_value *held = reallocate(NULL, 1, sizeof *held + plane_count * size);
    uint8_t *next = held->planes;
    value.bytes.data = copy_plane(&next, value.bytes.data, size);
    value.known = copy_plane(&next, value.known, size);
    value.synthetic = copy_plane(&next, value.synthetic, size);
    /* A plain number, such as a script's counter, should not keep a core open. */
    const bool needs_program = value.type->details || value.is_lazy || value.referent.size;
    value.origin = needs_program ? value.origin ?: program : NULL;
    if (value.origin)
        program_hold(value.origin);
    type_hold(value.type);
    held->holders = 1;
    held->value = value;
    held->frame = frame;
    return held;
}

struct value held_in_frame(const struct held_value *held, struct frame_id frame)
{
    struct value value = held->value;
    if (!frame.epoch || frame.epoch != held->frame.epoch || frame.thread != held->frame.thread ||
        frame.level != held->frame.level)
        value.referent = (struct span){0};
    return value;
}

struct held_value *value_hold(struct held_value *value)
{
    if (value)
        value->holders++;
    return value;
}

void value_release(struct held_value *value)
{
    if (!value || --value->holders)
        return;
    type_release(value->value.type);
    if (value->value.origin)
        program_release(value->value.origin);
    free(value);
}

struct value_facts value_describe(const struct held_value *held)
{
    const struct value *value = &held->value;
    return (struct value_facts){.type = value->type,
                                .kind = type_strip(value->type)->kind,
                                .bytes = value->bytes,
                                .is_known = value_is_known(value),
                                .in_memory = value->in_memory,
                                .address = value->address};
}
