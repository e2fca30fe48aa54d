/* A logging library that ends the process after a fatal message: GLib, glog or Abseil. Also
 * tcmalloc, which has a log of its own. */
#include <fnmatch.h>
#include <signal.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/check_record.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/told.h"

enum { LONGEST_LINE = 4096 };

static const char *text_at(const struct crash_facts *facts, uint64_t address, size_t limit,
                           struct buffer *out)
{
    return process_read_string(facts->process, address, limit, out) ? buffer_text(out) : "";
}

/* Whether the frame ends the process itself, or through a few functions of its own module. */
static bool is_ending(const struct crash_facts *facts, const struct frame *frame, size_t helpers)
{
    const struct frame *at = frame ? ending_frame(facts) : NULL;
    for (; at && at->info->module == frame->info->module; at = physical_caller(facts, at))
        if (at->machine == frame->machine || !helpers--)
            return at->machine == frame->machine;
    return false;
}

/* GLib stores the message just before it aborts. Another thread's may have replaced it, and then
 * lacks this call's condition. */
void quote_glib_assertion(const struct crash_facts *facts, const struct frame *assertion,
                          struct finding *out)
{
    if (!is_ending(facts, assertion, 1) || !physical_caller(facts, assertion))
        return;
    const uint64_t variable = variable_address(assertion->info->module, "__glib_assert_msg");
    const uint64_t message = variable ? word_at(facts, variable, 0) : 0;
    const char *condition = call_text_of(facts, assertion).message ?: "";
    AUTO_BUFFER text = {0};
    static const char lead[] = "assertion failed";
    const char *whole = text_at(facts, message, LONGEST_LINE, &text), *rest = strstr(whole, lead);
    if (!strstr(whole, condition))
        return;
    record_from_message(facts, whole, ":", out);
    /* The place gives the file and the line already. */
    rest = rest ? rest + strlen(lead) + strspn(rest + strlen(lead), ": ") : whole;
    quote_memory(facts, out, message + (uint64_t)(rest - whole), UINT64_MAX);
}

/* A GLogField is a key, a value and a length, which is -1 for a string. */
static uint64_t find_glib_field(const struct crash_facts *facts, uint64_t slot)
{
    AUTO_BUFFER key = {0};
    const bool is_message =
        sign_extend(word_at(facts, slot, 2), facts->process->arch->word_size) == -1 &&
        strcmp(text_at(facts, word_at(facts, slot, 0), sizeof "MESSAGE", &key), "MESSAGE") == 0;
    return is_message ? word_at(facts, slot, 1) : 0;
}

/* GLib's callers of g_log_structured_array keep the fields on their stack. That function may
 * end in a tail call, and leave no frame. */
bool recognise_glib_log(const struct crash_facts *facts, struct finding *out)
{
    const struct frame *log =
        FRAME_NAMED(&facts->crashed, "g_log_structured_array", "g_log_writer_default",
                    "g_log_default_handler", "g_logv");
    if (!is_ending(facts, log, 1))
        return false;
    conclude(out, CAUSE_ABORT, "fatal GLib message");
    const struct frame *holder =
        physical_caller(facts, FRAME_NAMED(&facts->crashed, "g_log_structured_array"))
            ?: FRAME_NAMED(&facts->crashed, "g_log_default_handler");
    const bool is_outer_message = strcmp(log->location->function, "g_logv") == 0;
    if (holder && !is_outer_message && holder->info->module == log->info->module)
        quote_memory(facts, out, only_text_in_frame(facts, holder, find_glib_field), UINT64_MAX);
    return true;
}

/* The address after `separator`, in a text that matches `pattern`; or 0. */
static uint64_t after_prefix(const struct crash_facts *facts, uint64_t address, const char *pattern,
                             const char *separator)
{
    uint64_t first;
    if (!process_read_uint(facts->process, address, 1, &first) ||
        first != (uint8_t)pattern[*pattern == '\\'])
        return 0;
    AUTO_BUFFER line = {0};
    const char *text = text_at(facts, address, LONGEST_LINE, &line);
    return fnmatch(pattern, text, 0) == 0
               ? address + (uint64_t)(strstr(text, separator) - text) + strlen(separator)
               : 0;
}

/* A line of a log has its file and line just before the message, in a prefix that may not be shown.
 */
static void record_from_prefix(const struct crash_facts *facts, uint64_t message,
                               const char *separator, struct finding *out)
{
    enum { LONGEST_PREFIX = 256 };
    char prefix[LONGEST_PREFIX + 1] = "", *start = prefix + LONGEST_PREFIX;
    for (uint64_t byte; message && start > prefix &&
                        process_read_uint(facts->process, --message, 1, &byte) && byte >= ' ';)
        *--start = (char)byte;
    record_from_message(facts, start, separator, out);
}

/* A LogMessage points at its LogMessageData, where the text follows an int. */
static uint64_t find_glog_text(const struct crash_facts *facts, uint64_t slot)
{
    return after_prefix(facts, word_at(facts, slot, 0) + sizeof(int32_t), "F[0-9]*:[0-9]*] *",
                        "] ");
}

/* The LogMessage is a temporary of the code that logs. Its buffer may go on with an older text. */
bool recognise_glog(const struct crash_facts *facts, struct finding *out)
{
    if (told_by(facts, SPEAKER_GLOG) && facts->signal.number == SIGABRT)
        return conclude(out, CAUSE_ABORT, "fatal log message");
    const struct frame *destructor =
        FRAME_NAMED(&facts->crashed, "google::LogMessageFatal::~LogMessageFatal",
                    "google::LogMessage::~LogMessage");
    const struct frame *fail = FRAME_NAMED(&facts->crashed, "google::LogMessage::Fail");
    if (!destructor || !fail || fail > destructor || !is_ending(facts, fail, 1))
        return false;
    const uint64_t message =
        only_text_in_frame(facts, physical_caller(facts, destructor), find_glog_text);
    AUTO_BUFFER text = {0};
    conclude(out, CAUSE_ABORT, "fatal glog message");
    record_from_prefix(facts, message, ":", out);
    quote_memory(facts, out, message, strcspn(text_at(facts, message, LONGEST_LINE, &text), "\n"));
    return true;
}

static uint64_t find_raw_log_text(const struct crash_facts *facts, uint64_t slot)
{
    return after_prefix(facts, slot, "\\[* : [0-9]*] RAW: *", "] RAW: ");
}

/* Whether the frame is in a library, or else in a function of it that was linked in. */
static bool belongs_to(const struct frame *frame, const char *library, const char *functions)
{
    return frame && (strstr(module_soname(frame->info->module) ?: "", library) ||
                     fnmatch(functions, frame->location->function ?: "", 0) == 0);
}

/* Abseil's raw log formats into an array of the function that aborts. */
bool recognise_abseil_raw_log(const struct crash_facts *facts, struct finding *out)
{
    const struct frame *ending = ending_frame(facts);
    if (!belongs_to(ending, "libabsl_raw_log", "absl::*raw_log*"))
        return false;
    conclude(out, CAUSE_ABORT, "fatal Abseil message");
    const uint64_t message = only_text_in_frame(facts, ending, find_raw_log_text);
    record_from_prefix(facts, message, " : ", out);
    quote_memory(facts, out, message, UINT64_MAX);
    return true;
}

/* The text starts with its source file, and any slot within that name leads to the same place. */
static uint64_t find_tcmalloc_text(const struct crash_facts *facts, uint64_t slot)
{
    AUTO_BUFFER line = {0};
    const char *text = text_at(facts, slot, LONGEST_LINE, &line);
    return fnmatch("*.[ch]*:[0-9]*] *", text, 0) == 0
               ? slot + (uint64_t)(strstr(text, "] ") - text) + strlen("] ")
               : 0;
}

/* tcmalloc::Log also formats into an array of its own, and ends the line with " \n". */
bool recognise_tcmalloc(const struct crash_facts *facts, struct finding *out)
{
    const struct frame *ending = ending_frame(facts);
    if (!belongs_to(ending, "libtcmalloc", "tcmalloc::Log*"))
        return false;
    if (facts->is_stored) {
        /* Only the message tells the kind. */
        out->cause.detail = (struct span){0};
        return conclude(out, CAUSE_ABORT, "fatal tcmalloc message");
    }
    const uint64_t message = only_text_in_frame(facts, ending, find_tcmalloc_text);
    AUTO_BUFFER line = {0};
    const char *text = text_at(facts, message, LONGEST_LINE, &line);
    if (!*text)
        return false;
    if (strstr(text, " invalid pointer"))
        conclude(out, CAUSE_HEAP_CORRUPTION, "heap corruption, found by tcmalloc");
    else
        conclude(out, CAUSE_ABORT, "fatal tcmalloc message");
    size_t size = strcspn(text, "\n");
    while (size && text[size - 1] == ' ')
        size--;
    quote_memory(facts, out, message, size);
    return true;
}
