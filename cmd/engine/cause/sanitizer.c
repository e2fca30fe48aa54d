/* An error that a sanitizer found: the tool, and its name for the error. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/check_record.h"
#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/told.h"

enum { REPORT_BUFFER_SIZE = 1 << 16 };

static const char ubsan[] = "UndefinedBehaviorSanitizer";

static bool conclude_error(struct finding *out, const char *tool, const char *type, size_t length)
{
    AUTO_BUFFER name = {0};
    for (size_t i = 0; i < length; i++)
        buffer_byte(&name, type[i] == '_' ? '-' : (uint8_t)type[i]);
    set_detail(out, length ? buffer_span(&name) : span_of_string(tool));
    conclude(out, CAUSE_SANITIZER, "%s", tool);
    quote_constant(out, length ? buffer_text(&name) : "an error of unknown type");
    return true;
}

bool conclude_told_error(const struct crash_facts *facts, struct finding *out)
{
    const struct trace_failure *told = told_by(facts, SPEAKER_SANITIZER);
    if (!told || !told->tool)
        return false;
    conclude_error(out, told->tool, told->type ?: "", strlen(told->type ?: ""));
    quote_told_check(facts, out);
    return true;
}

/* clang puts the number of the check in the trap instruction. */
bool recognise_trapped_check(const struct crash_facts *facts, struct finding *out)
{
    /* In the order of clang's SanitizerHandler, which -fsanitize-trap has encoded since clang 12.
     */
    static const char *const checks[] = {"add-overflow",
                                         "builtin-unreachable",
                                         "cfi-check-fail",
                                         "divrem-overflow",
                                         "dynamic-type-cache-miss",
                                         "float-cast-overflow",
                                         "function-type-mismatch",
                                         "implicit-conversion",
                                         "invalid-builtin",
                                         "invalid-objc-cast",
                                         "load-invalid-value",
                                         "missing-return",
                                         "mul-overflow",
                                         "negate-overflow",
                                         "nullability-arg",
                                         "nullability-return",
                                         "nonnull-arg",
                                         "nonnull-return",
                                         "out-of-bounds",
                                         "pointer-overflow",
                                         "shift-out-of-bounds",
                                         "sub-overflow",
                                         "type-mismatch",
                                         "alignment-assumption",
                                         "vla-bound-not-positive"};
    const struct suspect trap = marked_trap(facts);
    if (trap.kind != SUSPECT_CHECK)
        return false;
    const uint64_t number = trap.operand;
    const char *check = number < COUNT_OF(checks)
                            ? checks[number]
                            : arena_format(&facts->program->arena, "check %" PRIu64, number);
    conclude_error(out, ubsan, check, strlen(check));
    add_constant(out, ", by a trap instruction");
    return true;
}

/* A check's data begins with a SourceLocation: a file, and 32 bits each for the line and the
 * column. To report it, the runtime sets all bits of the column (ubsan_value.h, `acquire`). */
static bool read_reported_location(const struct crash_facts *facts, uint64_t data,
                                   struct finding *out)
{
    struct process *process = facts->process;
    const uint64_t numbers = data + process->arch->word_size, name = word_at(facts, data, 0);
    uint64_t line, column;
    if (!process_module_at(process, data) || !process_module_at(process, name) ||
        !process_read_uint(process, numbers, 4, &line) ||
        !process_read_uint(process, numbers + 4, 4, &column) || column != UINT32_MAX)
        return false;
    set_record(out, span_of_string(read_message(facts, name, UINT64_MAX)), line);
    return true;
}

/* The data is a constant argument of the handler's call. */
static void record_handled_check(const struct crash_facts *facts, const struct frame *handler,
                                 struct finding *out)
{
    const struct frame *caller = physical_caller(facts, handler);
    if (!caller)
        return;
    AUTO_FUNCTION_CODE code = function_code_of(facts, caller);
    u64_array loaded = {0};
    if (code.call)
        list_loaded(facts->process->arch, &code, code.call, &loaded);
    array_each (data, &loaded)
        if (read_reported_location(facts, *data, out))
            break;
    array_deinit(&loaded);
}

/* Each check has a function __ubsan_handle_CHECK[_v1][_abort]. */
static bool explain_handled_check(const struct crash_facts *facts, struct finding *out)
{
    const struct frame *handler =
        FRAME_NAMED(&facts->crashed, "__ubsan_handle_", "__ubsan::__ubsan_handle_");
    if (!handler)
        return false;
    record_handled_check(facts, handler, out);
    const char *check = strstr(handler->location->function, "_handle_") + strlen("_handle_");
    const char *end = strstr(check, "_v1") ?: strstr(check, "_abort") ?: strchrnul(check, '(');
    return conclude_error(out, ubsan, check, (size_t)(end - check));
}

static const char last_line[] = "\nSUMMARY: AddressSanitizer: ";

/* The address, if a report is there; else 0. A report has pages of its own. */
static uint64_t report_at(const struct crash_facts *facts, uint64_t address)
{
    AUTO_BUFFER report = {0};
    if (!address || address % ELF_PAGE_SIZE ||
        !process_read_string(facts->process, address, REPORT_BUFFER_SIZE, &report))
        return 0;
    return strstr(buffer_text(&report), last_line) ? address : 0;
}

static uint64_t find_report(const struct crash_facts *facts, uint64_t slot)
{
    return report_at(facts, word_at(facts, slot, 0));
}

/* ~ScopedInErrorReport copies the report for a callback, and calls Die while it holds the copy. So
 * no symbol is needed, and an error that was recovered from is not found. */
static void read_report(const struct crash_facts *facts, const struct frame *reporter,
                        struct buffer *out)
{
    const struct arch *arch = facts->process->arch;
    uint64_t address = only_text_in_frame(facts, reporter, find_report);
    for (uint8_t regno = 0; !address && regno < arch->register_count; regno++)
        if (arch->callee_saved & register_bit(regno))
            address = report_at(facts, reporter->machine->registers[regno]);
    if (address)
        process_read_string(facts->process, address, REPORT_BUFFER_SIZE, out);
}

static bool explain_address_error(const struct crash_facts *facts, const struct frame *reporter,
                                  struct finding *out)
{
    enum { LONGEST_TYPE = 64 };
    AUTO_BUFFER report = {0};
    read_report(facts, reporter, &report);
    const char *type = strstr(buffer_text(&report), last_line);
    if (!type)
        return false;
    type += strlen(last_line);
    return conclude_error(out, "AddressSanitizer", type, MIN(strcspn(type, " :\n"), LONGEST_TYPE));
}

static bool is_nameless_sanitizer(const struct frame *frame)
{
    const char *soname =
        frame && !frame->location->function ? module_soname(frame->info->module) : NULL;
    return soname && (strstr(soname, "san.so") || strstr(soname, "libclang_rt."));
}

/* The frame that called Die, which calls Abort, which calls abort. */
static const struct frame *dying_frame(const struct crash_facts *facts)
{
    const struct frame *die = FRAME_NAMED(&facts->crashed, "__sanitizer::Die");
    const struct frame *ending = ending_frame(facts);
    if (die && ending && die >= ending && die < (next_own(facts, NULL) ?: die + 1))
        return physical_caller(facts, die);
    die = physical_caller(facts, ending);
    return is_nameless_sanitizer(ending) && is_nameless_sanitizer(die) ? physical_caller(facts, die)
                                                                       : NULL;
}

void read_asan_report(const struct crash_facts *facts, struct buffer *out)
{
    const struct frame *dying = dying_frame(facts);
    if (dying)
        read_report(facts, dying, out);
}

bool recognise_sanitizer(const struct crash_facts *facts, struct finding *out)
{
    static const struct {
        const char *function, *tool, *type;
    } reporters[] = {
        {"__asan::ScopedInErrorReport::", "AddressSanitizer", ""},
        {"__tsan::ReportRace", "ThreadSanitizer", "race"},
        {"__tsan::ReportDeadlock", "ThreadSanitizer", "lock-order-inversion"},
        {"__tsan::OutputReport", "ThreadSanitizer", ""},
    };
    const struct frame *dying = facts->signal.number == SIGABRT ? dying_frame(facts) : NULL;
    if (!dying)
        return false;
    if (explain_handled_check(facts, out) || explain_address_error(facts, dying, out))
        return true;
    for (size_t i = 0; i < COUNT_OF(reporters); i++)
        if (FRAME_NAMED(&facts->crashed, reporters[i].function))
            return conclude_error(out, reporters[i].tool, reporters[i].type,
                                  strlen(reporters[i].type));
    return false;
}
