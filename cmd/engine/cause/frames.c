#include "cmd/engine/cause/frames.h"

#include <ctype.h>

#include "cmd/engine/cause/facts.h"
#include "cmd/engine/cause/linked.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/names.h"

_Static_assert((int)SUMMARY_DEPTH < (int)FIRST_PART_FRAMES,
               "a summary's frames stay where they are");

static bool starts_with_name(const char *function, const char *name)
{
    const size_t length = strlen(name);
    if (strncmp(function, name, length) != 0)
        return false;
    const char next = function[length];
    return strchr("_:", name[length - 1]) ||
           !(isalnum((unsigned char)next) || next == '_' || next == ':');
}

/* Without glibc's prefix for its inner calls, or a template's return type. */
static const char *bare_name(const char *function)
{
    if (strncmp(function, "__GI_", 5) == 0)
        return function + 5;
    const size_t word = strcspn(function, " <(");
    const bool has_return_type =
        function[word] == ' ' && strpbrk(function, "<(") && !strstr(function, "operator");
    return has_return_type ? function + word + 1 : function;
}

static bool is_named(const struct source_location *location, const char *const *names)
{
    const char *function = bare_name(location->function ?: "");
    while (*names && !starts_with_name(function, *names))
        names++;
    return *names;
}

/* A file that is missing is known only by what it was called. */
static const char *soname_of(const struct process *process, const struct module *module)
{
    const char *soname = module_soname(module);
    if (soname || module == process->executable)
        return soname;
    return path_basename(module->link_name && *module->link_name ? module->link_name
                                                                 : module->path);
}

static unsigned apply_rules(const struct session *session, struct frame_names names)
{
    AUTO_BUFFER plain = {0};
    if (names.function) {
        names.function = bare_name(names.function);
        append_plain_function(names.function, &plain);
        names.plain_function = buffer_text(&plain);
    }
    return rules_apply(session->rules, &names);
}

static uint64_t hash_name(uint64_t hash, const char *name)
{
    return hash_mix(hash, name ? hash_bytes(span_of_string(name)) : 1);
}

/* The crashes of one program pass through the same few functions. */
unsigned roles_of(const struct crash_facts *facts, struct frame_names names)
{
    struct session *session = facts->program->session;
    const uint64_t key =
        hash_name(hash_name(hash_name(0, names.function), names.soname), names.source);
    if (!map_get(&session->roles, key).number)
        map_put_number(&session->roles, key, apply_rules(session, names) + 1);
    return (unsigned)map_get(&session->roles, key).number - 1;
}

unsigned module_roles(const struct crash_facts *facts, const struct module *module)
{
    return roles_of(facts, (struct frame_names){.soname = soname_of(facts->process, module)});
}

/* A frame's roles, and above them the evidence if it is the runtime's. */
enum { EVIDENCE_SHIFT = 8 };

static unsigned as_runtime(unsigned roles, enum owner_evidence evidence)
{
    return roles | ROLE_RUNTIME | evidence << EVIDENCE_SHIFT;
}

static unsigned find_roles(const struct crash_facts *facts, const struct frame *frame)
{
    const struct module *module = frame->info->module;
    const struct source_location *location = frame->location;
    /* Generated code has other addresses in each run, so only a name can stand for it. */
    if (!module || module->is_vdso || (module->is_generated && !location->function) ||
        !process_is_code(facts->process, frame_lookup_address(frame->machine)))
        return as_runtime(0, EVIDENCE_NO_CODE);
    const unsigned roles = roles_of(
        facts, (struct frame_names){location->function, .soname = soname_of(facts->process, module),
                                    .source = location->full_path ?: location->file});
    if (roles & ROLE_OWN)
        return roles;
    if (roles & ROLE_RUNTIME)
        return as_runtime(roles, EVIDENCE_RULE);
    if (is_rust_library_symbol(location) ||
        facts->program->runtimes.language->is_runtime_frame(frame))
        return as_runtime(roles, EVIDENCE_LANGUAGE);
    return is_linked_runtime(frame) ? as_runtime(roles, EVIDENCE_LINKED_RUNTIME) : roles;
}

static unsigned known_roles(const struct crash_facts *facts, const struct frame *frame)
{
    struct map *known = &facts->program->frame_roles;
    if (!map_get(known, (uintptr_t)frame->location).number)
        map_put_number(known, (uintptr_t)frame->location, find_roles(facts, frame) + 1);
    return (unsigned)map_get(known, (uintptr_t)frame->location).number - 1;
}

unsigned frame_roles(const struct crash_facts *facts, const struct frame *frame)
{
    return known_roles(facts, frame) & ((1U << EVIDENCE_SHIFT) - 1);
}

enum owner_evidence runtime_evidence(const struct crash_facts *facts, const struct frame *frame)
{
    return known_roles(facts, frame) >> EVIDENCE_SHIFT;
}

bool frame_is_own(const struct crash_facts *facts, const struct frame *frame)
{
    return !(frame_roles(facts, frame) & ROLE_RUNTIME);
}

const struct frame *next_own_frame(const struct crash_facts *facts,
                                   const struct thread_frames *stack, const struct frame *frame)
{
    for (size_t i = frame ? (size_t)(frame - stack->frames.items) + 1 : stack->first;
         i < stack->frames.count; i++)
        if (frame_is_own(facts, &stack->frames.items[i]))
            return &stack->frames.items[i];
    return NULL;
}

const struct frame *next_own(const struct crash_facts *facts, const struct frame *frame)
{
    return next_own_frame(facts, &facts->crashed, frame);
}

bool locks_for_caller(const struct crash_facts *facts, const struct thread_frames *stack,
                      const struct frame *frame)
{
    return frame && !(frame_roles(facts, frame) & ROLE_OWN) && frame_wraps_lock(frame) &&
           next_own_frame(facts, stack, frame);
}

const struct frame *find_frame(const struct thread_frames *stack, const char *const *names)
{
    for (size_t i = stack->first; i < stack->frames.count; i++) {
        const struct frame *frame = &stack->frames.items[i];
        if (frame->machine->found_by != FOUND_BY_SCAN && is_named(frame->location, names))
            return frame;
    }
    return NULL;
}

void thread_frames_refresh(struct thread_frames *stack)
{
    array_each (frame, &stack->frames)
        frame->machine = &stack->stack->physical.frames.items[frame->physical];
}

struct thread_frames thread_frames_of(struct program *program, size_t thread)
{
    struct thread_frames stack = {.stack = program_stack(program, thread)};
    for (struct frame frame;
         stack_frame(stack.stack, stack.frames.count, &frame) && frame.physical < SUMMARY_DEPTH;)
        array_push(&stack.frames, frame);
    thread_frames_refresh(&stack);
    return stack;
}
