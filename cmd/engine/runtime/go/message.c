/* What a failing goroutine has to say: its panic's value, a fatal error's text, or a fault. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/runtime/go/go.h"

/* From internal/abi/type.go. */
enum {
    KIND_BOOL = 1,
    KIND_INT,
    KIND_UINT = 7,
    KIND_UINTPTR = 12,
    KIND_POINTER = 22,
    KIND_STRING = 24,
    KIND_LAST = 26,
    KIND_MASK = 31
};
enum { NAME_HAS_EXTRA_STAR = 2 };

static uint64_t type_field(struct process *process, uint64_t type, uint64_t words, uint64_t bytes,
                           size_t size)
{
    uint64_t value;
    return process_read_uint(process, type + words * process->arch->word_size + bytes, size, &value)
               ? value
               : 0;
}

static uint64_t kind_of(struct process *process, uint64_t type)
{
    return type_field(process, type, 2, 7, 1) & KIND_MASK;
}

/* What holds for every abi.Type: its size, how much of that has pointers, and its alignment. */
static bool is_type(struct process *process, uint64_t type)
{
    const uint64_t word = process->arch->word_size, kind = kind_of(process, type);
    const uint64_t size = go_word(process, type, 0), pointers = go_word(process, type, 1);
    const uint64_t alignment = type_field(process, type, 2, 5, 1);
    if (!kind || kind > KIND_LAST || !alignment || word % alignment || size % alignment)
        return false;
    if (kind == KIND_STRING)
        return size == 2 * word && pointers == word;
    return kind <= KIND_UINTPTR ? !pointers && alignment == MIN(size, word) : pointers <= size;
}

/* Before a fatal panic is printed, the runtime replaces an error or a Stringer by its text. */
bool go_first_panic(struct process *process, uint64_t g, struct go_panic *out)
{
    *out = (struct go_panic){0};
    /* Each lies in the frame that began it, so a sound chain rises. */
    for (uint64_t at = go_word(process, g, G_PANIC), last = 0;
         at > last && go_stack_holds(process, g, at);) {
        /* Until Go 1.22, null or a pointer into the stack came before the value. */
        const uint64_t first = go_word(process, at, 0);
        const int64_t value = first ? go_stack_holds(process, g, first) : !!go_word(process, at, 1);
        const uint64_t type = go_word(process, at, value);
        if (type && !is_type(process, type))
            return false;
        if (type) /* runtime.Goexit has none */
            *out = (struct go_panic){
                .type = type, go_word(process, at, value + 1), out->count + 1, at};
        last = at;
        at = go_word(process, at, value + 2);
    }
    if (out->type && kind_of(process, out->type) == KIND_STRING)
        out->text =
            (struct go_string){go_word(process, out->data, 0), go_word(process, out->data, 1)};
    return out->type;
}

/* The compiler starts every name with a star, which is part of it only for a pointer. */
bool go_append_type_name(struct program *program, uint64_t type, struct buffer *out)
{
    struct process *process = &program->process;
    struct module *module = process_module_at(process, type);
    const struct go_module *go = go_module_of(program, module);
    if (!go || !go->types)
        return false;
    const uint64_t name = go->types + type_field(process, type, 4, 8, 4);
    struct cursor in = cursor_over(elf_bytes_at(module->binary->elf, name - module->bias));
    cursor_skip(&in, 1); /* flags */
    const bool has_star = type_field(process, type, 2, 4, 1) & NAME_HAS_EXTRA_STAR;
    const struct span text = cursor_block(&in);
    if (!span_starts_with(text, "*") || (!has_star && kind_of(process, type) != KIND_POINTER))
        return false;
    buffer_append(out, span_slice(text, has_star, UINT64_MAX));
    return true;
}

bool go_append_scalar(struct process *process, const struct go_panic *panic, struct buffer *out)
{
    const uint64_t kind = kind_of(process, panic->type), size = go_word(process, panic->type, 0);
    uint64_t value;
    if (kind < KIND_BOOL || kind > KIND_UINTPTR || !size || size > sizeof value ||
        !process_read_uint(process, panic->data, size, &value))
        return false;
    const unsigned unused = 64 - 8 * (unsigned)size;
    if (kind == KIND_BOOL)
        buffer_string(out, value ? "true" : "false");
    else if (kind < KIND_UINT)
        buffer_format(out, "%" PRId64, (int64_t)(value << unused) >> unused);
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
        if (!is_printing_closure(program, go_word(process, at, 0)))
            continue;
        for (int64_t i = 1; i <= 2; i++) {
            const struct go_string text = {go_word(process, at, i), go_word(process, at, i + 1)};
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
        if (go_word(process, g, i) != pc || go_word(process, g, i + 1) == pc)
            continue;
        const uint64_t slice = g + (uint64_t)(i - 5) * process->arch->word_size;
        const uint64_t code = go_word(process, g, i - 2);
        const int32_t number =
            fault_number_at(process, slice - 4) ?: fault_number_at(process, slice - 8);
        *out = (struct signal_info){number, true, (int32_t)code,
                                    .address = go_word(process, g, i - 1)};
        return number && !go_word(process, slice, 0) && code && code <= SI_KERNEL;
    }
    return false;
}
