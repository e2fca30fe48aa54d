/* A Rust panic. Its payload is all that the frame of the panic handler's closure holds: a &str, or
 * a String beside a pointer to the format's arguments. Rust does not fix the order of fields. */
#include <signal.h>

#include "cmd/engine/cause/recognisers.h"

enum { PAYLOAD_STARTS = 3 }; /* padding may precede it */

struct rust_string {
    uint64_t address, size;
};

static bool is_text(const struct crash_facts *facts, struct rust_string string, bool is_constant)
{
    enum { ENOUGH = 4096 };
    const struct region *region = target_region_at(facts->process->target, string.address);
    AUTO_BUFFER text = {0};
    return string.size && string.size <= UINT32_MAX &&
           is_constant != (region && (region->flags & PF_W)) &&
           process_read_string(facts->process, string.address, MIN(string.size, ENOUGH), &text) &&
           text.size == MIN(string.size, ENOUGH) &&
           mbstowcs(NULL, buffer_text(&text), 0) != (size_t)-1;
}

static bool read_formatted(const struct crash_facts *facts, uint64_t sp, int64_t at,
                           struct rust_string *out)
{
    const uint64_t first = word_at(facts, sp, at), second = word_at(facts, sp, at + 1);
    const uint64_t capacity = MIN(first, second);
    *out = (struct rust_string){MAX(first, second), word_at(facts, sp, at + 2)};
    const bool has_arguments = word_at(facts, sp, at + 3) - sp < ELF_PAGE_SIZE ||
                               word_at(facts, sp, at - 1) - sp < ELF_PAGE_SIZE;
    return has_arguments && out->size <= capacity && capacity <= UINT32_MAX &&
           is_text(facts, *out, false);
}

static struct rust_string find_message(const struct crash_facts *facts,
                                       const struct machine_frame *closure)
{
    const uint64_t sp = closure->registers[facts->process->arch->sp];
    struct rust_string string;
    for (int64_t at = 0; at < PAYLOAD_STARTS; at++)
        if (read_formatted(facts, sp, at, &string))
            return string;
    for (int64_t at = PAYLOAD_STARTS - 1; at--;) {
        string = (struct rust_string){word_at(facts, sp, at), word_at(facts, sp, at + 1)};
        if (is_text(facts, string, true))
            return string;
    }
    return (struct rust_string){0};
}

/* Where a panic may not unwind further, Rust raises one of its own. The first one's frames are gone
 * by then, and nothing is kept that points at its message. */
static const char *barrier_to_unwinding(const struct thread_frames *stack)
{
    if (find_frame(stack, (const char *[]){"core::panicking::panic_cannot_unwind", NULL}))
        return "a function that cannot unwind";
    if (find_frame(stack, (const char *[]){"core::panicking::panic_in_cleanup", NULL}))
        return "a destructor that another panic was running";
    return NULL;
}

bool recognise_rust_panic(const struct crash_facts *facts, struct finding *out)
{
    static const char *const checks[] = {"core::panicking::panic_bounds_check",
                                         "core::panicking::assert_",
                                         "core::option::", "core::result::"};
    struct thread_frames stack = facts->crashed;
    const struct frame *closure = find_frame(
        &stack,
        (const char *[]){"std::panicking::panic_handler::", "std::panicking::begin_panic_handler::",
                         "std::panicking::begin_panic::", NULL});
    if (!closure || (facts->signal.number != SIGABRT && facts->signal.number != SIGILL &&
                     facts->signal.number != SIGTRAP))
        return false;
    stack.first = closure->level;
    out->first_frame = closure->level;
    conclude(out, CAUSE_PANIC, "Rust panic");
    const char *barrier = barrier_to_unwinding(&stack);
    if (barrier) {
        add_constant(out, ", whose message is lost, unwound to %s", barrier);
    } else {
        const struct rust_string message = find_message(facts, closure->machine);
        quote_memory(facts, out, message.address, message.size);
    }

    /* The message has values in it, so the check that failed stands for it. */
    const struct frame *own = next_own_frame(facts, &stack, NULL);
    AUTO_BUFFER failed = {0};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        const struct frame *check = find_frame(&stack, (const char *[]){checks[i], NULL});
        if (check && own && check < own)
            buffer_string(&failed, checks[i]);
    }
    set_detail(out, buffer_span(&failed));
    return true;
}
