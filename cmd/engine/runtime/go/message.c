/* What a failing goroutine has to say: its panic's value, a fatal error's text, or a fault. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/runtime/go/descriptor.h"

/* Before a fatal panic is printed, the runtime replaces an error or a Stringer by its text. */
bool go_first_panic(struct process *process, uint64_t g, struct go_panic *out)
{
    *out = (struct go_panic){0};
    /* Each lies in the frame that began it, so a sound chain rises. */
    for (uint64_t at = process_word_at(process, g, G_PANIC), last = 0;
         at > last && go_stack_holds(process, g, at);) {
        /* Until Go 1.22, null or a pointer into the stack came before the value. */
        const uint64_t first = process_word_at(process, at, 0);
        const int64_t value =
            first ? go_stack_holds(process, g, first) : !!process_word_at(process, at, 1);
        const uint64_t type = process_word_at(process, at, value);
        if (type && !go_is_type(process, type))
            return false;
        if (type) /* runtime.Goexit has none */
            *out = (struct go_panic){
                .type = type, process_word_at(process, at, value + 1), out->count + 1, at};
        last = at;
        at = process_word_at(process, at, value + 2);
    }
    if (out->type && go_kind_of(process, out->type) == KIND_STRING)
        out->text = (struct go_string){process_word_at(process, out->data, 0),
                                       process_word_at(process, out->data, 1)};
    return out->type;
}

bool go_append_scalar(struct process *process, const struct go_panic *panic, struct buffer *out)
{
    const uint64_t kind = go_kind_of(process, panic->type),
                   size = process_word_at(process, panic->type, 0);
    uint64_t value;
    if (kind < KIND_BOOL || kind > KIND_UINTPTR || !size || size > sizeof value ||
        !process_read_uint(process, panic->data, size, &value))
        return false;

    if (kind == KIND_BOOL)
        buffer_string(out, value ? "true" : "false");
    else if (kind < KIND_UINT)
        buffer_format(out, "%" PRId64, sign_extend(value, size));
    else
        buffer_decimal(out, value);
    return true;
}

static bool is_printing_closure(struct program *program, uint64_t address)
{
    const struct go_code *code = go_code_at(program, address);
    return (go_code_is(code, "runtime.throw.func1") || go_code_is(code, "runtime.fatal.func1")) &&
           code->entry == address;
}

/* The frame holds the closure that printed the text: its code, perhaps a panic, and the string. */
struct go_string go_thrown_text(struct program *program, const struct machine_frame *frame)
{
    enum { LARGEST_FRAME = 256, LONGEST_TEXT = 4096 };
    struct process *process = &program->process;
    const uint64_t sp = frame->registers[process->arch->sp];
    for (uint64_t at = sp; at < MIN(frame->cfa, sp + LARGEST_FRAME);
         at += process->arch->word_size) {
        if (!is_printing_closure(program, process_word_at(process, at, 0)))
            continue;
        for (int64_t i = 1; i <= 2; i++) {
            const struct go_string text = {process_word_at(process, at, i),
                                           process_word_at(process, at, i + 1)};
            if (text.address && text.size <= LONGEST_TEXT)
                return text;
        }
    }
    return (struct go_string){0};
}

/* The 32 bits at that address, if they are a signal that Go turns into a panic; else 0. */
static int32_t fault_number_at(struct process *process, uint64_t address)
{
    uint64_t number;
    return process_read_uint(process, address, 4, &number) &&
                   (number == SIGSEGV || number == SIGBUS || number == SIGFPE)
               ? (int32_t)number
               : 0;
}

/* Somewhere in g are `sig`, a slice that is nil, `sigcode0`, `sigcode1` and `sigpc`. Some versions
 * have 32 more bits after the first. */
bool go_noted_fault(struct process *process, uint64_t g, uint64_t pc, struct signal_info *out)
{
    enum { FIRST_SEARCHED = 20, LAST_SEARCHED = 64 };
    for (int64_t i = FIRST_SEARCHED; g && pc && i <= LAST_SEARCHED; i++) {
        /* The fault's address may be the pc too. */
        if (process_word_at(process, g, i) != pc || process_word_at(process, g, i + 1) == pc)
            continue;
        const uint64_t slice = g + (uint64_t)(i - 5) * process->arch->word_size;
        const uint64_t code = process_word_at(process, g, i - 2);
        const int32_t number =
            fault_number_at(process, slice - 4) ?: fault_number_at(process, slice - 8);
        *out = (struct signal_info){number, true, (int32_t)code,
                                    .address = process_word_at(process, g, i - 1)};
        return number && !process_word_at(process, slice, 0) && code && code <= SI_KERNEL;
    }
    return false;
}
