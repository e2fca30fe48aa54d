/* What Linux logs on x86 when a signal that it sends will end a process:
 *
 *     app[88]: segfault at 0 ip 55d0c1 sp 7ffd10 error 6 in app[10c1,55d000+1000] likely on CPU 1
 *     traps: app[88] trap divide error ip:55d0c1 sp:7ffd10 error:0 in app[55d000+1000]
 *     Code: 1f 00 <c7> 07 01
 *
 * The brackets hold the mapping's start and size, and in newer kernels first the pc's offset in the
 * file (print_vma_addr). The name and number in front are the thread's, not the process's. */
#include <signal.h>

#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

/* The bits of a page fault's error code (Intel's manual, volume 3A, "Page-Fault Exceptions"). */
enum { PAGE_PRESENT = 1, PAGE_WRITE = 2, PAGE_FETCH = 16 };

/* As in the kernel's arch/x86/kernel/traps.c. */
static const struct logged_trap {
    const char *name;
    int32_t signal, code;
} traps[] = {
    {"general protection fault", SIGSEGV, SI_KERNEL},
    {"general protection", SIGSEGV, SI_KERNEL},
    {"trap divide error", SIGFPE, FPE_INTDIV},
    {"trap invalid opcode", SIGILL, ILL_ILLOPN},
    {"trap int3", SIGTRAP, SI_KERNEL},
    {"trap stack segment", SIGBUS, SI_KERNEL},
    {"trap segment not present", SIGBUS, SI_KERNEL},
    {"trap alignment check", SIGBUS, BUS_ADRALN},
    {"trap overflow", SIGSEGV, SI_KERNEL},
    {"trap bounds", SIGSEGV, SI_KERNEL},
};

static bool scan_segfault(struct cursor *in, struct trace_failure *failure, uint64_t *pc)
{
    uint64_t error;
    *failure = (struct trace_failure){SIGSEGV, .has_address = true};
    if (!scan_past(in, "]: segfault at ", NULL) || !scan_hex(in, &failure->address) ||
        !scan_text(in, " ip ") || !scan_hex(in, pc) || !scan_text(in, " sp ") ||
        !scan_hex(in, &failure->sp) || !scan_text(in, " error ") || !scan_hex(in, &error))
        return false;
    if (error & PAGE_FETCH)
        failure->access = FAULT_EXECUTE;
    else
        failure->access = error & PAGE_WRITE ? FAULT_WRITE : FAULT_READ;
    /* For an address of its own the kernel always sets the bit, to hide what it has mapped. */
    failure->page_was_present = error & PAGE_PRESENT && failure->address <= INT64_MAX;
    return true;
}

static bool scan_trap(struct cursor *in, struct trace_failure *failure, uint64_t *pc)
{
    struct span before;
    uint64_t error;
    if (!scan_past(in, " ip:", &before))
        return false;
    struct cursor name = cursor_at(before, last_offset_of(before, ']'));
    if (!scan_text(&name, "] "))
        return false;
    for (const struct logged_trap *trap = traps; trap < traps + COUNT_OF(traps); trap++) {
        if (!span_equal(cursor_rest(&name), span_of_string(trap->name)))
            continue;
        *failure = (struct trace_failure){trap->signal, trap->code, .has_code = true};
        if (!scan_hex(in, pc) || !scan_text(in, " sp:") || !scan_hex(in, &failure->sp) ||
            !scan_text(in, " error:") || !scan_hex(in, &error))
            return false;
        /* For these, si_addr is the instruction's. */
        failure->has_address = trap->signal == SIGFPE || trap->signal == SIGILL;
        failure->address = failure->has_address ? *pc : 0;
        return true;
    }
    return false;
}

/* After the bracket. Older kernels name the next mapping when none holds the pc. */
static bool read_mapping(struct cursor in, struct trace_frame *frame)
{
    uint64_t first, size;
    if (!scan_hex(&in, &first))
        return false;
    uint64_t start = first;
    const bool has_file_offset = scan_text(&in, ",");
    if ((has_file_offset && !scan_hex(&in, &start)) || !scan_text(&in, "+") ||
        !scan_hex(&in, &size) || !scan_text(&in, "]") || frame->pc - start >= size)
        return false;
    frame->base = has_file_offset ? ADDRESS_IN_FILE : ADDRESS_IN_MAPPING;
    frame->offset = has_file_offset ? first : frame->pc - start;
    frame->mapping_size = size;
    return true;
}

/* A file's name may have brackets too. */
static void read_file(struct cursor in, struct arena *arena, struct trace_frame *frame)
{
    if (!scan_text(&in, " in "))
        return;
    const struct span rest = cursor_rest(&in);
    while (scan_past(&in, "[", NULL)) {
        if (read_mapping(in, frame)) {
            frame->module =
                arena_text(arena, span_slice(rest, 0, rest.size - cursor_left(&in) - 1));
            return;
        }
    }
}

/* The bytes around the pc, the one at which is in angle brackets (show_opcodes). */
static bool read_code(struct log_line *line)
{
    enum { MOST_BYTES = 64 };
    struct cursor in = cursor_over(line->text);
    if (!line->open || !line->open->frames.count || !scan_past(&in, "Code:", NULL))
        return false;
    uint8_t bytes[MOST_BYTES];
    size_t count = 0, before = SIZE_MAX;
    for (uint64_t byte; count < MOST_BYTES && scan_text(&in, " "); scan_text(&in, ">")) {
        if (scan_text(&in, "<"))
            before = count;
        const size_t left = cursor_left(&in);
        if (!scan_hex(&in, &byte) || left - cursor_left(&in) != 2)
            break;
        bytes[count++] = (uint8_t)byte;
    }
    if (before >= count)
        return false;
    struct trace_frame *frame = line->open->frames.items;
    frame->code = (struct span){arena_copy(line->arena, bytes, count), count};
    frame->code_before = (uint8_t)before;
    return true;
}

/* For the line up to its file, whose last brackets are the thread's. 0 if there is none. */
static uint64_t thread_id_in(struct span text)
{
    struct cursor in = cursor_at(text, last_offset_of(text, '['));
    uint64_t id;
    return scan_text(&in, "[") && scan_decimal(&in, &id) ? id : 0;
}

static enum line_kind read_line(struct log_line *line)
{
    if (read_code(line)) {
        line->ends_trace = true;
        return LINE_OF_TRACE;
    }
    struct trace_frame frame = {.base = ADDRESS_IN_PROCESS, .role = PC_INTERRUPTED};
    struct cursor in = cursor_over(line->text);
    if (!scan_segfault(&in, &line->found.failure, &frame.pc) &&
        !scan_trap(&in, &line->found.failure, &frame.pc))
        return LINE_OTHER;
    line->found.failure.thread_id =
        thread_id_in(span_slice(line->text, 0, line->text.size - cursor_left(&in)));
    read_file(in, line->arena, &frame);
    array_push(&line->found.frames, frame);
    line->begins_trace = true;
    line->ends_trace = line->found.failure.has_code; /* no code follows a trap */
    return LINE_OF_TRACE;
}

const struct trace_form kernel_form = {
    "kernel", {"segfault at ", " sp:" CLUE_HEX}, .read = read_line};
