/* A logging library that ends the process after a fatal message: GLib, glog or Abseil. Also
 * tcmalloc, which has a log of its own. */
#include <fnmatch.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/message.h"

enum { LONGEST_LINE = 4096 };

static const char *text_at(struct crash_analysis *analysis, uint64_t address, size_t limit,
                           struct buffer *out)
{
    return process_read_string(analysis->process, address, limit, out) ? buffer_text(out) : "";
}

static void quote(struct crash_analysis *analysis, uint64_t address, uint64_t size)
{
    append_program_text(analysis, address, size);
    analysis->has_message |= address && analysis->hides_strings;
}

/* Whether the frame ends the process itself, or through a few functions of its own module. */
static bool is_ending(struct crash_analysis *analysis, const struct frame *frame, size_t helpers)
{
    const struct frame *at = frame ? ending_frame(analysis) : NULL;
    for (; at && at->info->module == frame->info->module; at = physical_caller(analysis, at))
        if (at->machine == frame->machine || !helpers--)
            return at->machine == frame->machine;
    return false;
}

/* GLib stores the message just before it aborts. Another thread's may have replaced it, and then
 * lacks this call's condition. */
void append_glib_assertion(struct crash_analysis *analysis, const struct frame *assertion)
{
    if (!is_ending(analysis, assertion, 1) || !physical_caller(analysis, assertion))
        return;
    const uint64_t variable = variable_address(assertion->info->module, "__glib_assert_msg");
    const uint64_t message = variable ? word_at(analysis, variable, 0) : 0;
    const char *condition = call_text_of(analysis, assertion).message ?: "";
    AUTO_BUFFER text = {0};
    static const char lead[] = "assertion failed";
    const char *whole = text_at(analysis, message, LONGEST_LINE, &text),
               *rest = strstr(whole, lead);
    if (!strstr(whole, condition))
        return;
    /* The place gives the file and the line already. */
    rest = rest ? rest + strlen(lead) + strspn(rest + strlen(lead), ": ") : whole;
    quote(analysis, message + (uint64_t)(rest - whole), UINT64_MAX);
}

/* A GLogField is a key, a value and a length, which is -1 for a string. */
static uint64_t find_glib_field(struct crash_analysis *analysis, uint64_t slot)
{
    AUTO_BUFFER key = {0};
    const bool is_message =
        sign_extend(word_at(analysis, slot, 2), analysis->process->arch->word_size) == -1 &&
        strcmp(text_at(analysis, word_at(analysis, slot, 0), sizeof "MESSAGE", &key), "MESSAGE") ==
            0;
    return is_message ? word_at(analysis, slot, 1) : 0;
}

/* GLib's callers of g_log_structured_array keep the fields on their stack. */
static bool explain_glib(struct crash_analysis *analysis)
{
    const struct frame *log =
        trail_find(&analysis->crashed, (const char *[]){"g_log_structured_array",
                                                        "g_log_writer_default", "g_logv", NULL});
    if (!is_ending(analysis, log, 1))
        return false;
    conclude(analysis, CAUSE_ABORT, "fatal GLib message");
    const struct frame *holder = physical_caller(
        analysis, trail_find(&analysis->crashed, (const char *[]){"g_log_structured_array", NULL}));
    const bool is_outer_message = strcmp(log->location->function, "g_logv") == 0;
    if (holder && !is_outer_message && holder->info->module == log->info->module)
        quote(analysis, only_text_in_frame(analysis, holder, find_glib_field), UINT64_MAX);
    return true;
}

/* The address after `separator`, in a text that matches `pattern`; or 0. */
static uint64_t after_prefix(struct crash_analysis *analysis, uint64_t address, const char *pattern,
                             const char *separator)
{
    uint64_t first;
    if (!process_read_uint(analysis->process, address, 1, &first) ||
        first != (uint8_t)pattern[*pattern == '\\'])
        return 0;
    AUTO_BUFFER line = {0};
    const char *text = text_at(analysis, address, LONGEST_LINE, &line);
    return fnmatch(pattern, text, 0) == 0
               ? address + (uint64_t)(strstr(text, separator) - text) + strlen(separator)
               : 0;
}

/* A LogMessage points at its LogMessageData, where the text follows an int. */
static uint64_t find_glog_text(struct crash_analysis *analysis, uint64_t slot)
{
    return after_prefix(analysis, word_at(analysis, slot, 0) + sizeof(int32_t), "F[0-9]*:[0-9]*] *",
                        "] ");
}

/* The LogMessage is a temporary of the code that logs. Its buffer may go on with an older text. */
static bool explain_glog(struct crash_analysis *analysis)
{
    const struct frame *destructor =
        trail_find(&analysis->crashed, (const char *[]){"google::LogMessageFatal::~LogMessageFatal",
                                                        "google::LogMessage::~LogMessage", NULL});
    const struct frame *fail =
        trail_find(&analysis->crashed, (const char *[]){"google::LogMessage::Fail", NULL});
    if (!destructor || !fail || fail > destructor || !is_ending(analysis, fail, 1))
        return false;
    const uint64_t message =
        only_text_in_frame(analysis, physical_caller(analysis, destructor), find_glog_text);
    AUTO_BUFFER text = {0};
    conclude(analysis, CAUSE_ABORT, "fatal glog message");
    quote(analysis, message, strcspn(text_at(analysis, message, LONGEST_LINE, &text), "\n"));
    return true;
}

static uint64_t find_raw_log_text(struct crash_analysis *analysis, uint64_t slot)
{
    return after_prefix(analysis, slot, "\\[* : [0-9]*] RAW: *", "] RAW: ");
}

/* Whether the frame is in a library, or else in a function of it that was linked in. */
static bool belongs_to(const struct frame *frame, const char *library, const char *functions)
{
    const struct module *module = frame ? frame->info->module : NULL;
    const char *soname = module && module->binary ? elf_soname(module->binary->elf) : NULL;
    return frame && (strstr(soname ?: "", library) ||
                     fnmatch(functions, frame->location->function ?: "", 0) == 0);
}

/* Abseil's raw log formats into an array of the function that aborts. */
static bool explain_abseil(struct crash_analysis *analysis)
{
    const struct frame *ending = ending_frame(analysis);
    if (!belongs_to(ending, "libabsl_raw_log", "absl::*raw_log*"))
        return false;
    conclude(analysis, CAUSE_ABORT, "fatal Abseil message");
    quote(analysis, only_text_in_frame(analysis, ending, find_raw_log_text), UINT64_MAX);
    return true;
}

/* A LogMessage points at its LogMessageData, which begins with a LogEntry (absl/log/log_entry.h).
 * One of the words after its two file names points at the text, in a buffer of the same object. */
static uint64_t find_abseil_text(struct crash_analysis *analysis, uint64_t slot)
{
    enum { FIRST_WORD = 4, LAST_WORD = 16, LARGEST_DATA = 64 << 10 };
    const uint64_t data = word_at(analysis, slot, 0);
    uint64_t text = 0;
    for (int64_t i = FIRST_WORD; data && !text && i <= LAST_WORD; i++) {
        const uint64_t pointer = word_at(analysis, data, i);
        if (pointer - data < LARGEST_DATA)
            text = after_prefix(analysis, pointer, "F[0-9]*:[0-9]*] *", "] ");
    }
    return text;
}

/* As in glog, the LogMessage is a temporary of the code that logs. */
static bool explain_abseil_log(struct crash_analysis *analysis)
{
    const struct frame *ending = ending_frame(analysis), *holder = ending;
    while (holder &&
           fnmatch("absl::*log_internal::LogMessage*::*", holder->location->function ?: "", 0) == 0)
        holder = physical_caller(analysis, holder);
    if (holder == ending)
        return false;
    conclude(analysis, CAUSE_ABORT, "fatal Abseil message");
    quote(analysis, only_text_in_frame(analysis, holder, find_abseil_text), UINT64_MAX);
    return true;
}

/* The text starts with its source file, and any slot within that name leads to the same place. */
static uint64_t find_tcmalloc_text(struct crash_analysis *analysis, uint64_t slot)
{
    AUTO_BUFFER line = {0};
    const char *text = text_at(analysis, slot, LONGEST_LINE, &line);
    return fnmatch("*.[ch]*:[0-9]*] *", text, 0) == 0
               ? slot + (uint64_t)(strstr(text, "] ") - text) + strlen("] ")
               : 0;
}

/* tcmalloc::Log also formats into an array of its own, and ends the line with " \n". Stored reports
 * have every such failure as an abort. */
static bool explain_tcmalloc(struct crash_analysis *analysis)
{
    const struct frame *ending = ending_frame(analysis);
    if (!belongs_to(ending, "libtcmalloc", "tcmalloc::Log*"))
        return false;
    const uint64_t message = only_text_in_frame(analysis, ending, find_tcmalloc_text);
    AUTO_BUFFER line = {0};
    const char *text = text_at(analysis, message, LONGEST_LINE, &line);
    if (!*text)
        return false;
    if (strstr(text, " invalid pointer")) {
        analysis->signed_kind = CAUSE_ABORT;
        conclude(analysis, CAUSE_HEAP_CORRUPTION, TCMALLOC_CORRUPTION);
    } else {
        conclude(analysis, CAUSE_ABORT, "fatal tcmalloc message");
    }
    size_t size = strcspn(text, "\n");
    while (size && text[size - 1] == ' ')
        size--;
    quote(analysis, message, size);
    return true;
}

bool explain_fatal_log(struct crash_analysis *analysis)
{
    return explain_glib(analysis) || explain_glog(analysis) || explain_abseil_log(analysis) ||
           explain_abseil(analysis) || explain_tcmalloc(analysis);
}
