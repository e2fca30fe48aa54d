#include "cmd/trace/failure.h"

#include <ctype.h>
#include <fnmatch.h>
#include <signal.h>

#include "cmd/engine/signals.h"

enum { LONGEST_LINE = 4096 };

struct reading {
    const char *line;
    const char *mark; /* where the row's mark is */
    const char *rest; /* what follows that */
    struct arena *arena;
    struct trace_failure *failure;
};

/* A name for each text that matches a shell pattern. */
struct naming {
    const char *pattern, *name;
};

static const char *name_by(const struct naming *namings, const char *text)
{
    while (namings->pattern && fnmatch(namings->pattern, text, 0) != 0)
        namings++;
    return namings->name;
}

static const char *after(const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    return found ? found + strlen(mark) : NULL;
}

static const char *copy_between(const struct reading *in, const char *start, const char *end)
{
    return arena_text(in->arena, (struct span){(const uint8_t *)start, (size_t)(end - start)});
}

static bool read_hex(const char *text, uint64_t *out)
{
    if (!text || !isxdigit((unsigned char)*text))
        return false;
    *out = strtoull(text, NULL, 16);
    return true;
}

/* A new message is of a new failure, so what earlier lines said is void. */
static bool begin(const struct reading *in, enum trace_speaker speaker, const char *message)
{
    *in->failure = (struct trace_failure){
        .speaker = speaker, .message = message ? arena_string(in->arena, message) : NULL};
    return true;
}

static const char *word_start(const char *line, const char *at)
{
    while (at > line && !strchr(": [", at[-1]))
        at--;
    return at;
}

/* Takes the last "FILE:LINE" or "FILE: LINE" before `end`, and gives its start; or NULL. */
static const char *read_source_line(const struct reading *in, const char *end)
{
    for (const char *colon = end; colon > in->line;) {
        if (*--colon != ':')
            continue;
        const char *number = colon + 1 + (colon[1] == ' '), *file = word_start(in->line, colon);
        const char *dot = memrchr(file, '.', (size_t)(colon - file));
        if (!isdigit((unsigned char)*number) || !dot || !isalpha((unsigned char)dot[1]))
            continue;
        in->failure->file = copy_between(in, file, colon);
        in->failure->line = (uint32_t)MIN(strtoull(number, NULL, 10), UINT32_MAX);
        return file;
    }
    return NULL;
}

/* Signals */

static const int32_t crash_signals[] = {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

static bool has_word(const char *line, const char *word)
{
    for (const char *at = line; (at = strstr(at, word)); at++)
        if ((at == line || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

/* As "signal 11", "signal: 11" or "got signal (11)". 0 if there is none. */
static uint64_t signal_number_in(const char *line)
{
    const char *word = strcasestr(line, "signal");
    const char *number = word ? word + strlen("signal") : "";
    number += strspn(number, " :=(#");
    return isdigit((unsigned char)*number) ? strtoull(number, NULL, 10) : 0;
}

static bool names_signal(const char *line, int32_t number)
{
    AUTO_BUFFER name = {0};
    append_signal_name(number, &name);
    /* "Aborted" alone may be said of anything. */
    const bool is_plain = number != SIGABRT || strcasestr(line, "signal");
    return signal_number_in(line) == (uint64_t)number || has_word(line, buffer_text(&name)) ||
           (is_plain && has_word(line, sigdescr_np(number)));
}

/* 0 unless the line names exactly one. */
static int32_t crash_signal_in(const char *line)
{
    int32_t only = 0;
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++) {
        if (!names_signal(line, crash_signals[i]))
            continue;
        if (only)
            return 0;
        only = crash_signals[i];
    }
    return only;
}

bool names_harmless_signal(struct span line)
{
    static const int32_t harmless[] = {SIGUSR1, SIGUSR2, SIGPROF, SIGVTALRM, SIGURG, SIGWINCH};
    AUTO_BUFFER text = {0};
    buffer_append(&text, span_slice(line, 0, LONGEST_LINE));
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (names_signal(buffer_text(&text), harmless[i]))
            return true;
    return false;
}

static void set_signal(struct trace_failure *failure, int32_t number)
{
    /* A message explains only an abort or a trap. */
    const bool keeps_message = !failure->signal && failure->speaker != SPEAKER_SANITIZER &&
                               (number == SIGABRT || number == SIGTRAP);
    if (failure->signal != number && !keeps_message)
        *failure = (struct trace_failure){0};
    failure->signal = number;
}

static void read_signal_code(const char *line, struct trace_failure *failure)
{
    const char *number = after(line, "si_code") ?: "";
    number += strspn(number, " :=");
    if (isdigit((unsigned char)number[*number == '-'])) {
        const int64_t code = strtoll(number, NULL, 10);
        failure->has_code = code >= INT8_MIN && code <= SI_KERNEL;
        failure->code = failure->has_code ? (int32_t)code : 0;
    }
    for (int32_t code = 1; code <= SI_KERNEL; code++) {
        const char *name =
            signal_code_name(&(struct signal_info){failure->signal, true, .code = code});
        if (name && has_word(line, name)) {
            failure->has_code = true;
            failure->code = code;
        }
    }
}

/* Only where the words leave no doubt that it is si_addr, and not the pc. */
static bool read_fault_address(const char *line, struct trace_failure *failure)
{
    static const char *const marks[] = {"(@", "si_addr", "fault addr ", "fault address",
                                        "Accessing address"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *text = after(line, marks[i]);
        if (!text)
            continue;
        text += strspn(text, " :=");
        failure->address = 0;
        failure->has_address =
            span_starts_with(span_of_string(text), "(nil)") || read_hex(text, &failure->address);
        return failure->has_address;
    }
    return false;
}

static bool read_signal(const struct reading *in)
{
    const int32_t number = crash_signal_in(in->line);
    if (number)
        set_signal(in->failure, number);
    if (!in->failure->signal)
        return false;
    read_signal_code(in->line, in->failure);
    return read_fault_address(in->line, in->failure) || number;
}

static bool read_seastar_abort(const struct reading *in)
{
    set_signal(in->failure, SIGABRT);
    return true;
}

/* Sanitizers */

/* By the words of its first line, the name that the report's last line gives, which a core has. */
static const struct naming sanitizer_errors[] = {
    {"attempting double-free*", "double-free"},
    {"attempting free on address*", "bad-free"},
    {"attempting to call malloc_usable_size*", "bad-malloc_usable_size"},
    {"requested allocation size*", "allocation-size-too-big"},
    {"allocator is out of memory*", "out-of-memory"},
    {"out of memory*", "out-of-memory"},
    {"calloc parameters overflow*", "calloc-overflow"},
    {"reallocarray parameters overflow*", "reallocarray-overflow"},
    {"invalid allocation alignment*", "invalid-allocation-alignment"},
    {"invalid alignment requested in aligned_alloc*", "invalid-aligned-alloc-alignment"},
    {"invalid alignment requested in posix_memalign*", "invalid-posix-memalign-alignment"},
    {"detected memory leaks*", "memory-leak"},
    {"data race*", "race"},
    {"thread leak*", "thread-leak"},
    {"destroy of a locked mutex*", "destroy-of-locked-mutex"},
    {"double lock of a mutex*", "double-lock"},
    {"unlock of an unlocked mutex*", "bad-unlock"},
    {"use of an invalid mutex*", "invalid-mutex"},
    {"read lock of a write locked mutex*", "bad-read-lock"},
    {"read unlock of a write locked mutex*", "bad-read-unlock"},
    {"signal handler spoils errno*", "handler-spoils-errno"},
    {0},
};

/* By its message, the name of the handler that UBSan's check calls, which a core has. */
static const struct naming undefined_behaviours[] = {
    {"*integer overflow: * + *", "add-overflow"},
    {"*integer overflow: * - *", "sub-overflow"},
    {"*integer overflow: * \\* *", "mul-overflow"},
    {"negation of *", "negate-overflow"},
    {"division *", "divrem-overflow"},
    {"shift exponent *", "shift-out-of-bounds"},
    {"left shift of *", "shift-out-of-bounds"},
    {"index * out of bounds*", "out-of-bounds"},
    {"assumption of * alignment*", "alignment-assumption"},
    {"* null pointer of type *", "type-mismatch"},
    {"* misaligned address *", "type-mismatch"},
    {"* with insufficient space *", "type-mismatch"},
    {"* does not point to an object of type *", "dynamic-type-cache-miss"},
    {"execution reached an unreachable*", "builtin-unreachable"},
    {"execution reached the end of*", "missing-return"},
    {"variable length array bound*", "vla-bound-not-positive"},
    {"* outside the range of representable*", "float-cast-overflow"},
    {"load of value *", "load-invalid-value"},
    {"null pointer passed as argument*", "nonnull-arg"},
    {"null pointer returned from*", "nonnull-return"},
    {"applying * offset*", "pointer-overflow"},
    {"pointer index expression*", "pointer-overflow"},
    {"* of unsigned offset *", "pointer-overflow"},
    {"passing zero to *", "invalid-builtin"},
    {"implicit conversion from*", "implicit-conversion"},
    {"call to function * incorrect function type*", "function-type-mismatch"},
    {0},
};

/* A sanitizer also reports the signals that it catches, as "SEGV on unknown address 0x8 (pc". */
static bool read_deadly_signal(const struct reading *in, const char *type)
{
    const bool is_overflow = strcmp(type, "stack-overflow") == 0;
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++) {
        const int32_t number = crash_signals[i];
        if (strcmp(is_overflow ? "SEGV" : type, sigabbrev_np(number)) != 0)
            continue;
        struct trace_failure *failure = in->failure;
        *failure = (struct trace_failure){number, .is_stack_overflow = is_overflow};
        failure->has_address = read_hex(after(in->rest, " address "), &failure->address);
        read_hex(after(in->rest, " sp "), &failure->sp);
        /* It leaves the address out where the kernel gave none. */
        failure->has_code = number == SIGSEGV && strstr(in->rest, " address (pc ");
        failure->code = failure->has_code ? SI_KERNEL : 0;
        return true;
    }
    return false;
}

static bool read_sanitizer_error(const struct reading *in)
{
    const char *tool = word_start(in->line, in->mark);
    const char *level = after(in->line, "ERROR: ") ?: after(in->line, "WARNING: ");
    if (level != tool)
        return false;
    const char *type = name_by(sanitizer_errors, in->rest)
                           ?: copy_between(in, in->rest, in->rest + strcspn(in->rest, " :"));
    if (read_deadly_signal(in, type))
        return true;
    begin(in, SPEAKER_SANITIZER, NULL);
    in->failure->tool = copy_between(in, tool, in->mark + strlen("Sanitizer"));
    in->failure->type = type;
    return true;
}

static bool read_undefined_behaviour(const struct reading *in)
{
    /* Other languages say the same, but with no file, line and column before it. */
    if (in->mark == in->line || !isdigit((unsigned char)in->mark[-1]))
        return false;
    begin(in, SPEAKER_SANITIZER, in->rest);
    in->failure->tool = "UndefinedBehaviorSanitizer";
    in->failure->type = name_by(undefined_behaviours, in->rest);
    read_source_line(in, in->mark);
    return true;
}

static bool read_access(const struct reading *in)
{
    if (span_starts_with(span_of_string(in->rest), "WRITE"))
        in->failure->access = FAULT_WRITE;
    else if (span_starts_with(span_of_string(in->rest), "READ"))
        in->failure->access = FAULT_READ;
    return true;
}

/* Checks */

/* glibc's is "PROGRAM: FILE:LINE: FUNCTION: Assertion `CONDITION' failed." */
static bool read_assertion_of(const struct reading *in, enum trace_speaker speaker)
{
    begin(in, speaker, NULL);
    const char *start = read_source_line(in, in->mark) ?: in->mark;
    in->failure->message = arena_string(in->arena, start);
    return true;
}

static bool read_libc_assertion(const struct reading *in)
{
    return strstr(in->rest, "' failed") && read_assertion_of(in, SPEAKER_LIBC);
}

static bool read_other_assertion(const struct reading *in)
{
    read_assertion_of(in, SPEAKER_CHECK);
    in->failure->message = arena_string(in->arena, in->mark + strspn(in->mark, ": "));
    return true;
}

static bool read_glib_assertion(const struct reading *in)
{
    read_assertion_of(in, SPEAKER_CHECK);
    in->failure->message = arena_string(in->arena, in->rest + strspn(in->rest, ": "));
    return true;
}

/* "==> FILE:LINE 'CONDITION' is not true" */
static bool read_redis_assertion(const struct reading *in)
{
    const char *condition = strstr(in->line, " '");
    if (!condition || condition >= in->mark)
        return false;
    begin(in, SPEAKER_CHECK, condition + 1);
    read_source_line(in, condition);
    return true;
}

static bool read_libc_message(const struct reading *in)
{
    return begin(in, SPEAKER_LIBC, in->mark);
}

/* As "free(): invalid pointer", where the mark is the end of the function's name. */
static bool read_malloc_message(const struct reading *in)
{
    return begin(in, SPEAKER_LIBC, word_start(in->line, in->mark));
}

/* "F0102 15:04:05.678901 1234 FILE:LINE] MESSAGE", where newer ones have the year too. */
static bool read_fatal_log(const struct reading *in)
{
    for (const char *at = in->line; (at = strchr(at, 'F')); at++) {
        const size_t digits = strspn(at + 1, "0123456789");
        const char *end = strstr(at, "] ");
        if (!end || (digits != 4 && digits != 8) ||
            fnmatch(" [0-9][0-9]:[0-9][0-9]:*", at + 1 + digits, 0) != 0)
            continue;
        begin(in, SPEAKER_GLOG, end + strlen("] "));
        read_source_line(in, end);
        return true;
    }
    return false;
}

/* C++ */

static bool read_terminate(const struct reading *in)
{
    return begin(in, SPEAKER_TERMINATE, NULL);
}

static bool read_thrown_type(const struct reading *in)
{
    const char *end = strrchr(in->rest, '\'');
    begin(in, SPEAKER_TERMINATE, NULL);
    in->failure->type = end ? copy_between(in, in->rest, end) : NULL;
    return true;
}

static bool read_what(const struct reading *in)
{
    if (in->failure->speaker != SPEAKER_TERMINATE)
        return false;
    in->failure->message = arena_string(in->arena, in->rest);
    return true;
}

/* libc++abi has "TYPE: WHAT" on one line. */
static bool read_type_and_what(const struct reading *in)
{
    const char *what = after(in->rest, ": ");
    begin(in, SPEAKER_TERMINATE, what);
    in->failure->type =
        copy_between(in, in->rest, what ? what - strlen(": ") : strchr(in->rest, 0));
    return true;
}

/* The first row that takes the line has it. Messages may quote anything, so their own marks come
 * before those that they may hold. */
static const struct failure_line {
    const char *mark;
    bool (*read)(const struct reading *in);
} failure_lines[] = {
    {"  what():  ", read_what},
    {"terminate called after throwing an instance of '", read_thrown_type},
    {"uncaught exception of type ", read_type_and_what},
    {"terminate called without an active exception", read_terminate},
    {"] ", read_fatal_log},
    {"Sanitizer: ", read_sanitizer_error},
    {": runtime error: ", read_undefined_behaviour},
    {"The signal is caused by a ", read_access},
    {"Fatal glibc error: ", read_libc_message},
    {"Assertion `", read_libc_assertion},
    {": Assertion '", read_other_assertion},
    {": assertion failed", read_glib_assertion},
    {": FAILED ceph_assert(", read_other_assertion},
    {"' is not true", read_redis_assertion},
    {"*** stack smashing detected", read_libc_message},
    {"*** buffer overflow detected", read_libc_message},
    {"free(): ", read_malloc_message},
    {"alloc(): ", read_malloc_message},
    {"munmap_chunk(): ", read_libc_message},
    {"mremap_chunk(): ", read_libc_message},
    {"malloc_consolidate(): ", read_libc_message},
    {"double free or corruption (", read_libc_message},
    {"corrupted size vs. prev_size", read_libc_message},
    {"corrupted double-linked list", read_libc_message},
    {"Aborting on shard ", read_seastar_abort},
    {"", read_signal},
};

bool failure_read_line(struct span line, struct arena *arena, struct trace_failure *failure)
{
    AUTO_BUFFER text = {0};
    line = span_slice(line, 0, LONGEST_LINE);
    while (line.size && isspace(line.data[line.size - 1]))
        line.size--;
    buffer_append(&text, line);
    struct reading in = {buffer_text(&text), .arena = arena, .failure = failure};
    for (size_t i = 0; i < COUNT_OF(failure_lines); i++) {
        in.mark = strstr(in.line, failure_lines[i].mark);
        if (!in.mark)
            continue;
        in.rest = in.mark + strlen(failure_lines[i].mark);
        if (failure_lines[i].read(&in))
            return true;
    }
    return false;
}
