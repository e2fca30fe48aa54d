/* A Rust panic. Its payload is all that the frame of the panic handler's closure holds: a &str, or
 * a String beside a pointer to the format's arguments. Rust does not fix the order of fields. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/check_record.h"
#include "cmd/engine/cause/message.h"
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

/* A core::panic::Location is a constant: its file as a &str, and 32 bits each for the line and the
 * column. Some releases count a NUL in the file's length. Appends the file; 0 if this is none. */
static uint64_t read_location(const struct crash_facts *facts, uint64_t address,
                              struct buffer *file)
{
    enum { LONGEST_PATH = 4096, LARGEST_NUMBER = 1 << 24 };
    struct process *process = facts->process;
    const uint64_t numbers = address + 2 * (uint64_t)process->arch->word_size;
    uint64_t line, column;
    if (!process_module_at(process, address) || !process_read_uint(process, numbers, 4, &line) ||
        !process_read_uint(process, numbers + 4, 4, &column) || line >= LARGEST_NUMBER || !column ||
        column >= LARGEST_NUMBER)
        return 0;
    const uint64_t text = word_at(facts, address, 0), size = word_at(facts, address, 1);
    return process_module_at(process, text) && size && size <= LONGEST_PATH &&
                   process_read_string(process, text, size, file) && file->size + 1 >= size
               ? line
               : 0;
}

static bool is_location(const struct crash_facts *facts, uint64_t address)
{
    AUTO_BUFFER file = {0};
    return read_location(facts, address, &file);
}

/* The stack that a frame has taken; empty if that is more than those of a panic take. */
static struct range bytes_of(const struct crash_facts *facts, const struct machine_frame *frame)
{
    enum { LARGEST_FRAME = 1024 };
    const uint64_t start = frame->registers[facts->process->arch->sp];
    return (struct range){start, frame->cfa - start <= LARGEST_FRAME ? frame->cfa : start};
}

static bool has_word(const struct crash_facts *facts, struct range bytes, uint64_t word)
{
    for (uint64_t at = bytes.start; at < bytes.end; at += facts->process->arch->word_size)
        if (word_at(facts, at, 0) == word)
            return true;
    return false;
}

/* The only Location that both have, or 0. One frame alone may have saved its caller's. */
static uint64_t common_location(const struct crash_facts *facts, struct range one,
                                struct range other)
{
    uint64_t only = 0;
    for (uint64_t at = one.start; at < one.end; at += facts->process->arch->word_size) {
        const uint64_t word = word_at(facts, at, 0);
        if (word == only || !is_location(facts, word) || !has_word(facts, other, word))
            continue;
        if (only)
            return 0;
        only = word;
    }
    return only;
}

/* The handler's closure also captures the address of a PanicInfo, in the frame of panic_fmt, which
 * has the same Location. */
static uint64_t location_in_info(const struct crash_facts *facts, const struct frame *handler)
{
    enum { INFO_WORDS = 5 };
    const uint64_t word_size = facts->process->arch->word_size;
    const struct frame *caller = physical_caller(facts, handler);
    if (!caller)
        return 0;
    const struct range own = bytes_of(facts, handler->machine),
                       outer = bytes_of(facts, caller->machine);
    uint64_t location = 0;
    for (uint64_t at = own.start; !location && at < own.end; at += word_size) {
        const uint64_t info = word_at(facts, at, 0);
        if (range_holds(outer, info))
            location = common_location(
                facts, (struct range){info, MIN(info + INFO_WORDS * word_size, outer.end)}, own);
    }
    return location;
}

/* The closure has captured the Location, so that lies in the frame of the panic handler, which made
 * the closure (library/std/src/panicking.rs). */
static const struct frame *handler_of(const struct crash_facts *facts, const struct frame *closure)
{
    const struct frame *caller = physical_caller(facts, closure);
    const struct frame *next = physical_caller(facts, caller);
    return next && strstr(next[-1].location->function ?: "", "__rust_end_short_backtrace") ? next
                                                                                           : caller;
}

static void read_panic(const struct crash_facts *facts, const struct frame *closure,
                       const struct frame *handler, struct finding *out)
{
    uint64_t location = location_in_info(facts, handler);
    /* begin_panic has no PanicInfo, but the closure's callee gives the Location to the hook. */
    if (!location && handler && closure->physical)
        location = common_location(facts, bytes_of(facts, handler->machine),
                                   bytes_of(facts, closure->machine - 1));
    AUTO_BUFFER file = {0};
    const uint64_t line = read_location(facts, location, &file);
    set_record(out, buffer_span(&file), line);
    const struct rust_string message = find_message(facts, closure->machine);
    quote_memory(facts, out, message.address, message.size);
}

/* The handler's frame is little more than what the closure captures. */
static bool is_nameless_handler(const struct crash_facts *facts, const struct frame *frame)
{
    enum { MOST_WORDS = 12 };
    const struct range own = bytes_of(facts, frame->machine);
    return (own.end - own.start) / facts->process->arch->word_size <= MOST_WORDS &&
           location_in_info(facts, frame);
}

/* In a stripped program. The closure lies two frames above the handler, and panic_fmt one below. */
static bool explain_nameless_panic(const struct crash_facts *facts, struct finding *out)
{
    enum { NEAREST = 3, FARTHEST = 10 };
    const struct thread_frames *stack = &facts->crashed;
    const struct frame *frame = ending_frame(facts);
    if (facts->signal.number == SIGILL && stack->first < stack->frames.count)
        frame = &stack->frames.items[stack->first];
    const struct frame *handler = NULL;
    for (size_t i = 0; frame && !handler && i <= FARTHEST; i++) {
        if (frame->level + i >= stack->frames.count || frame[i].location->function)
            return false;
        if (i >= NEAREST && is_nameless_handler(facts, frame + i))
            handler = frame + i;
    }
    if (!handler)
        return false;
    conclude(out, CAUSE_PANIC, "Rust panic");
    read_panic(facts, handler - 2, handler, out);
    out->first_frame = (physical_caller(facts, physical_caller(facts, handler)) ?: handler)->level;
    /* No name tells the library's frames from the program's, so the line must tell bugs apart. */
    set_detail(out, span_of_string(arena_format(out->arena, "%s:%" PRIu32, out->record.file ?: "",
                                                out->record.line)));
    return true;
}

/* resume_unwind runs no hook, and its payload has no Location. */
static bool explain_resumed_panic(const struct crash_facts *facts, struct finding *out)
{
    const struct frame *resume = FRAME_NAMED(&facts->crashed, "std::panicking::resume_unwind",
                                             "std::panicking::rust_panic_without_hook");
    if (!resume)
        return false;
    out->first_frame = resume->level;
    out->gap = GAP_RETHROWN;
    return conclude(out, CAUSE_PANIC, "Rust panic, resumed by resume_unwind");
}

/* Where a panic may not unwind further, Rust raises one of its own. The first one's frames are gone
 * by then, and nothing is kept that points at its message. */
static const char *barrier_to_unwinding(const struct thread_frames *stack)
{
    if (FRAME_NAMED(stack, "core::panicking::panic_cannot_unwind"))
        return "a function that cannot unwind";
    if (FRAME_NAMED(stack, "core::panicking::panic_in_cleanup"))
        return "a destructor that another panic was running";
    return NULL;
}

bool recognise_rust_panic(const struct crash_facts *facts, struct finding *out)
{
    static const char *const checks[] = {"core::panicking::panic_bounds_check",
                                         "core::panicking::assert_",
                                         "core::option::", "core::result::"};
    struct thread_frames stack = facts->crashed;
    const struct frame *closure =
        FRAME_NAMED(&stack, "std::panicking::panic_handler::",
                    "std::panicking::begin_panic_handler::", "std::panicking::begin_panic::");
    if (facts->signal.number != SIGABRT && facts->signal.number != SIGILL &&
        facts->signal.number != SIGTRAP)
        return false;
    if (!closure)
        return explain_resumed_panic(facts, out) ||
               (facts->has_memory && explain_nameless_panic(facts, out));
    stack.first = closure->level;
    out->first_frame = closure->level;
    conclude(out, CAUSE_PANIC, "Rust panic");
    const char *barrier = barrier_to_unwinding(&stack);
    if (barrier) {
        add_constant(out, ", whose message is lost, unwound to %s", barrier);
        out->gap = GAP_UNWOUND;
    } else {
        read_panic(facts, closure, handler_of(facts, closure), out);
    }

    /* The message has values in it, so the check that failed stands for it. */
    const struct frame *own = next_own_frame(facts, &stack, NULL);
    AUTO_BUFFER failed = {0};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        const struct frame *check = FRAME_NAMED(&stack, checks[i]);
        if (check && own && check < own)
            buffer_string(&failed, checks[i]);
    }
    set_detail(out, buffer_span(&failed));
    return true;
}
