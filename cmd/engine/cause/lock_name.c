#include "cmd/engine/cause/lock_name.h"

#include <ctype.h>
#include <inttypes.h>

#include "cmd/engine/cause/activity.h"
#include "cmd/engine/cause/global_at.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/value/locals.h"
#include "cmd/engine/view/view.h"
#include "core/base/text.h"

enum { MOST_FRAMES = 4, MOST_POINTERS = 3, MOST_ELEMENTS = 64, MOST_STEPS = 24, BUDGET = 4000 };

/* One step of a path: a member, an element or a pointer. */
struct step_taken {
    enum { STEP_MEMBER, STEP_ELEMENT, STEP_POINTER } kind;
    const char *name; /* of a member; NULL where the source would not write it */
    uint64_t index;
    struct value pointer;
};

struct path_search {
    struct frame_context *context;
    uint64_t lock;
    int budget;
    struct step_taken steps[MOST_STEPS];
    size_t step_count;
};

static bool search_value(struct path_search *search, struct value value, unsigned pointers);

static bool search_after(struct path_search *search, struct step_taken step, struct value value,
                         unsigned pointers)
{
    if (search->step_count == MOST_STEPS)
        return false;
    search->steps[search->step_count++] = step;
    if (search_value(search, value, pointers))
        return true;
    search->step_count--;
    return false;
}

static bool contains_lock(const struct path_search *search, struct value value)
{
    return value.in_memory && search->lock - value.address < type_size(value.type);
}

/* The fields of a lock, and of a library's wrapper, are not what the program calls it. */
static bool is_written(const struct type *owner, const struct member *member)
{
    const char *name = member->name;
    return name && !member_is_base(member) && !type_is_of_standard_library(owner) &&
           !(name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1])));
}

static bool search_members(struct path_search *search, struct value object, unsigned pointers)
{
    const struct type *type = type_resolve(object.type);
    const bool is_inside = contains_lock(search, object);
    array_each (member, type_members(type)) {
        if ((member->kind != MEMBER_FIELD && member->kind != MEMBER_BASE) || member->bit_size)
            continue;
        const struct step_taken step = {STEP_MEMBER,
                                        .name = is_written(type, member) ? member->name : NULL};
        if (search_after(search, step, value_member(search->context, object, member),
                         is_inside ? 0 : pointers))
            return true;
    }
    return is_inside;
}

static bool search_elements(struct path_search *search, struct value first, uint64_t count,
                            unsigned pointers)
{
    const uint64_t size = type_size(first.type);
    if (!first.in_memory || !size)
        return false;
    const uint64_t index = (search->lock - first.address) / size;
    const struct range tried = index < count ? (struct range){index, index + 1}
                               : pointers    ? (struct range){0, MIN(count, MOST_ELEMENTS)}
                                             : (struct range){0};
    for (uint64_t i = tried.start; i < tried.end; i++)
        if (search_after(search, (struct step_taken){STEP_ELEMENT, .index = i},
                         value_at(first.type, first.address + i * size), pointers))
            return true;
    return false;
}

static bool search_pointer(struct path_search *search, struct value pointer, unsigned pointers)
{
    const struct type *type = type_strip(pointer.type);
    const enum type_kind target = type_strip(type->target)->kind;
    if (!pointers || !(type_kind_is_aggregate(target) || target == TYPE_POINTER))
        return false;
    /* The source writes no operator for a reference, nor for any pointer in Rust. */
    const bool is_plain = type->kind == TYPE_POINTER && !type->name;
    const struct step_taken step = {is_plain ? STEP_POINTER : STEP_MEMBER, .pointer = pointer};
    const struct value referent = value_dereference(search->context, pointer);
    return (!referent.in_memory || referent.address >= NULL_REGION) &&
           search_after(search, step, referent, pointers - 1);
}

static bool search_library_object(struct path_search *search, struct value value, unsigned pointers)
{
    struct view view;
    if (pointers && view_of(search->context, value, &view) && view.inner.type) {
        const struct step_taken step = {STEP_MEMBER, .pointer = value};
        if (view.role == ROLE_ELEMENTS)
            return search_after(search, step, value, 0) ||
                   search_elements(search, view.inner, view.length, pointers - 1);
        if (view.role == ROLE_POINTER || view.role == ROLE_HOLDER)
            return search_after(search, step, view.inner, pointers);
    }
    /* Rust's Arc and Box stand for what they point at. A lock's guard does not. */
    const struct type *type = type_resolve(value.type);
    const bool is_pointer =
        !strstr(type->prefix ?: "", "std::") && !strstr(type->name ?: "", "Guard<");
    return search_members(search, value, is_pointer ? pointers : 0);
}

/* `pointers` is how many more may be followed. */
static bool search_value(struct path_search *search, struct value value, unsigned pointers)
{
    if (value.error || !value.type || search->budget-- <= 0)
        return false;
    const struct type *type = type_strip(value.type);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        return search_pointer(search, value, pointers);
    if (!type_kind_is_aggregate(type->kind) || (!pointers && !contains_lock(search, value)))
        return false;
    if (type->kind == TYPE_ARRAY)
        return type_is_aggregate(type->target) || type_strip(type->target)->kind == TYPE_POINTER
                   ? search_elements(search, value_part(value, type->target, 0), type->number,
                                     pointers)
                   : false;
    if (type_is_of_standard_library(type_resolve(type)))
        return search_library_object(search, value, pointers);
    return search_members(search, value, pointers);
}

static const char *path_text(const struct path_search *search, const char *variable,
                             bool has_indexes)
{
    AUTO_BUFFER text = {0};
    bool is_after_pointer = false;
    buffer_string(&text, variable);
    for (const struct step_taken *step = search->steps; step < search->steps + search->step_count;
         step++) {
        if (step->kind == STEP_ELEMENT && has_indexes)
            buffer_format(&text, "[%" PRIu64 "]", step->index);
        else if (step->kind == STEP_ELEMENT)
            buffer_string(&text, "[]");
        else if (step->name)
            buffer_format(&text, "%s%s", is_after_pointer ? "->" : ".", step->name);
        if (step->kind != STEP_MEMBER || step->name)
            is_after_pointer = step->kind == STEP_POINTER;
    }
    return arena_printable(&search->context->program->arena, buffer_span(&text));
}

/* Only the pointers on the path are evidence, which a slim core keeps and a snapshot must have. */
static bool search_variable(struct frame_context *context, const char *name, struct value value,
                            uint64_t lock, unsigned pointers, struct lock_path *out)
{
    struct path_search search = {context, lock, .budget = BUDGET};
    const struct probe probe = target_start_probe(context->program->target);
    const bool is_found = search_value(&search, value, pointers);
    target_end_probe(context->program->target, probe);
    if (!is_found)
        return false;
    for (size_t i = 0; i < search.step_count; i++)
        if (search.steps[i].pointer.type)
            value_fetch(context, search.steps[i].pointer);
    *out = (struct lock_path){path_text(&search, name, true), path_text(&search, name, false)};
    return true;
}

static bool search_frame(const struct frame *frame, uint64_t lock, unsigned pointers,
                         struct lock_path *out)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct frame_context context = context_of(frame, &arena);
    local_array locals = {0};
    bool is_found = false;
    frame_locals(frame, &locals);
    array_each (local, &locals)
        is_found =
            is_found || (local->name && strncmp(local->name, "__", 2) != 0 &&
                         search_variable(&context, local->name,
                                         value_located(&context, local->location, local->type),
                                         lock, pointers, out));
    array_deinit(&locals);
    return is_found;
}

static bool search_global_at(const struct frame *frame, uint64_t address, uint64_t lock,
                             struct lock_path *out)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct frame_context context = context_of(frame, &arena);
    struct global_variable global;
    return find_global_at(&context, frame, address, &arena, &global) &&
           search_variable(&context, global.name, global.value, lock, 2, out);
}

/* The globals that are worth a look are those that point a little before the lock. */
static bool search_globals(const struct frame *frame, uint64_t lock, struct lock_path *out)
{
    enum { LARGEST_DATA = 256 << 10, LARGEST_OBJECT = 64 << 10, MOST_GLOBALS = 4 };
    struct target *target = frame->stack->program->target;
    const struct module *module = frame->info->module;
    const uint8_t word_size = target->arch->word_size;
    struct near_pointer {
        uint64_t distance, address;
    };
    ARRAY(struct near_pointer) near = {0};
    const struct probe probe = target_start_probe(target);
    array_each (segment, &module->segments) {
        const uint64_t start = (segment->address + module->bias) / word_size * word_size;
        AUTO_BUFFER data = {0};
        if (segment->flags & PF_W)
            target_read_prefix(target, start, MIN(segment->memory_size, LARGEST_DATA), &data);
        for (size_t i = 0; i < data.size / word_size; i++) {
            const uint64_t distance = lock - span_element(buffer_span(&data), i, word_size);
            if (distance < LARGEST_OBJECT)
                array_push(&near, (struct near_pointer){distance, start + i * word_size});
        }
    }
    target_end_probe(target, probe);
    array_sort_by_key(&near);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < MIN(near.count, MOST_GLOBALS); i++)
        is_found = search_global_at(frame, near.items[i].address, lock, out);
    array_deinit(&near);
    return is_found;
}

/* A wrapper's `this` or `mutex` says less than its caller's `account->mutex`. */
static bool says_enough(struct lock_path path)
{
    return path.whole && strpbrk(path.whole, ".>[") && strncmp(path.whole, "this->", 6) != 0;
}

static bool is_longer(struct lock_path path, struct lock_path other)
{
    return strpbrk(path.whole, ".>[") && strlen(path.whole) > strlen(other.whole);
}

struct lock_path find_lock_path(const struct crash_facts *facts, size_t thread, uint64_t lock)
{
    struct lock_path best = {0};
    if (!program_gives(facts->program, GIVES_VALUES))
        return best;
    struct thread_frames stack = frames_at_work(facts, thread);
    const struct frame *own[MOST_FRAMES];
    size_t count = 0;
    for (size_t i = stack.first; i < stack.frames.count && count < MOST_FRAMES; i++) {
        const struct frame *frame = &stack.frames.items[i];
        if (frame->location->has_debug_information && frame->machine->found_by != FOUND_BY_SCAN &&
            frame_ownership(facts, frame).owner == OWNER_PROGRAM)
            own[count++] = frame;
    }
    for (size_t i = 0; i < count && !says_enough(best); i++) {
        struct lock_path path = {0};
        for (unsigned pointers = 1; pointers <= MOST_POINTERS && !path.whole; pointers++)
            search_frame(own[i], lock, pointers, &path);
        if (path.whole && (!best.whole || says_enough(path) || is_longer(path, best)))
            best = path;
    }
    struct lock_path global;
    if (count && !strpbrk(best.whole ?: "", ".>[") && search_globals(own[0], lock, &global))
        best = global;
    array_deinit(&stack.frames);
    return best;
}
