/* A failure inside an allocator. It keeps its lists in and between the program's blocks, so it
 * fails long after a stray write, in whichever call next comes upon the damage. */
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/recognisers.h"

/* Such a library may be stripped of all but its exported names. */
static bool is_allocator_library(const struct module *module)
{
    const char *soname = module_soname(module);
    struct symbol symbol;
    return soname && strstr(soname, "alloc") &&
           symbol_find_exported(&module->binary->exported, "malloc", &symbol);
}

static bool is_allocator_function(const struct crash_facts *facts, const struct frame *frame)
{
    static const char *const names[] = {"malloc",
                                        "calloc",
                                        "realloc",
                                        "free",
                                        "cfree",
                                        "memalign",
                                        "posix_memalign",
                                        "aligned_alloc",
                                        "__libc_malloc",
                                        "__libc_calloc",
                                        "__libc_realloc",
                                        "__libc_free",
                                        "_int_malloc",
                                        "_int_free",
                                        "_int_realloc",
                                        "_int_memalign",
                                        "tcmalloc::",
                                        "tc_malloc",
                                        "tc_free",
                                        "tc_new",
                                        "tc_delete",
                                        "je_",
                                        "_rjem_",
                                        "_mi_",
                                        "mi_malloc",
                                        "mi_free",
                                        NULL};
    struct thread_frames one = facts->crashed;
    one.first = frame->level;
    one.frames.count = frame->level + 1;
    return find_frame(&one, names);
}

static bool is_in_allocator(const struct crash_facts *facts)
{
    enum { DEEPEST = 12 };
    const struct thread_frames *stack = &facts->crashed;
    const struct frame *own = next_own_frame(facts, stack, NULL);
    for (size_t i = stack->first; i < stack->frames.count; i++) {
        const struct frame *frame = &stack->frames.items[i];
        if (frame->kind == FRAME_SIGNAL || frame->machine->found_by == FOUND_BY_SCAN ||
            frame->machine - facts->interrupted > DEEPEST)
            return false;
        /* The insides of one that is linked in pass for the program's own. A hook does not lie in
         * the allocator's module. */
        if (own && own < frame && own->info->module != frame->info->module)
            return false;
        if (is_allocator_library(frame->info->module) || is_allocator_function(facts, frame))
            return true;
    }
    return false;
}

/* Whether the allocator says that this very call is wrong. */
static bool blames_this_call(const struct finding *finding)
{
    const char *message = cause_message(&finding->cause, finding->arena);
    return strstr(message, "double free detected") || strstr(message, "(fasttop)") ||
           strstr(message, "Attempt to free invalid pointer");
}

void note_allocator(const struct crash_facts *facts, struct finding *out)
{
    switch (out->cause.kind) {
    case CAUSE_HEAP_CORRUPTION:
        if ((!facts->is_stored || facts->told) && !blames_this_call(out))
            out->gap = GAP_IN_ALLOCATOR;
        return;
    case CAUSE_ABORT:
    case CAUSE_BAD_ADDRESS:
    case CAUSE_NULL_POINTER:
    case CAUSE_READ_ONLY:
    case CAUSE_TRAP:
        if (!is_in_allocator(facts))
            return;
        add_constant(out, ", inside the heap's allocator");
        out->gap = GAP_IN_ALLOCATOR;
        return;
    default:
        return;
    }
}
