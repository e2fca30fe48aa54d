/* fastbt addr2line */
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/input_lines.h"
#include "cmd/cli/places.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

static const char help[] =
    "Usage: fastbt addr2line [-e FILE] [OPTIONS] [ADDRESS...]\n"
    "binutils' addr2line. Without addresses, answers each line of standard input.\n"
    "\n"
    "  -e FILE            the executable or library (a.out)\n"
    "  -a, -f, -i         also show the address; the function; inlined callers\n"
    "  -C, -p, -s         demangle; one line for each place; no folders\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "\n"
    "Example: fastbt addr2line -afiC -e ./server 0x11a7\n";

enum { SLICE_SIZE = 1024 };

struct translator {
    const char *path;
    bool flags[128];       /* by letter */
    struct places *places; /* NULL if the file cannot be read */
    uint8_t word_size;
    bool serves_perf;
};

/* A line without a number asks about an address where nothing lies. */
struct questions {
    u64_array addresses;
    ARRAY(bool) has_number;
};

/* Threads make the text of a slice of answers each, and write them in turn. */
struct writing {
    const struct translator *translator;
    const struct answer *answers;
    const bool *has_number;
    size_t count;
    _Atomic size_t taken_count;
    pthread_mutex_t lock;
    pthread_cond_t was_written;
    size_t written_count;
};

static const struct source_place nowhere = {.file = {(const uint8_t *)"??", 2}, .is_unknown = true};

static void append_place(const bool *flags, const struct source_place *place, struct buffer *out)
{
    if (flags['f']) {
        buffer_append(out, place->function.data ? place->function : span_of_string("??"));
        buffer_string(out, !flags['p'] ? "\n" : place->function.data ? " at " : " ");
    }
    buffer_append(out, place->file);
    buffer_byte(out, ':');
    if (place->line || place->is_unknown)
        buffer_decimal(out, place->line);
    else
        buffer_byte(out, '?');
    if (place->line && place->discriminator) {
        buffer_string(out, " (discriminator ");
        buffer_decimal(out, place->discriminator);
        buffer_byte(out, ')');
    }
    buffer_byte(out, '\n');
}

static void append_answer(const struct translator *translator, const struct answer *answer,
                          bool has_number, struct buffer *out)
{
    const bool *flags = translator->flags;
    if (flags['a']) {
        char text[ADDRESS_TEXT_SIZE];
        address_text(has_number ? answer->address : 0, translator->word_size, text);
        buffer_string(out, text);
        buffer_string(out, flags['p'] ? ": " : "\n");
    }
    /* perf takes binutils' ??:? for a file's name, and after ??:0 shows the module and offset. */
    if (translator->serves_perf && answer->count == 1 && !answer->places->line &&
        span_equal(answer->places->file, nowhere.file)) {
        append_place(flags, &nowhere, out);
        return;
    }
    for (size_t i = 0; i < answer->count; i++) {
        if (i && flags['p'])
            buffer_string(out, " (inlined by) ");
        append_place(flags, &answer->places[i], out);
    }
}

/* Answers were found in another order, so their parts lie all over memory. */
static void fetch_ahead(const struct answer *answers, size_t count)
{
    enum { TEXTS_AHEAD = 2, PLACES_AHEAD = 6 };
    if (count <= PLACES_AHEAD)
        return;
    __builtin_prefetch(answers[PLACES_AHEAD].places);
    for (size_t i = 0; i < answers[TEXTS_AHEAD].count; i++)
        __builtin_prefetch(answers[TEXTS_AHEAD].places[i].function.data);
}

static void write_slices(void *context, size_t worker)
{
    (void)worker;
    struct writing *writing = context;
    AUTO_BUFFER out = {0};
    for (size_t first;
         (first = atomic_fetch_add(&writing->taken_count, SLICE_SIZE)) < writing->count;) {
        const size_t end = MIN(first + SLICE_SIZE, writing->count);
        for (size_t i = first; i < end; i++) {
            fetch_ahead(&writing->answers[i], end - i);
            append_answer(writing->translator, &writing->answers[i], writing->has_number[i], &out);
        }
        pthread_mutex_lock(&writing->lock);
        while (writing->written_count != first)
            pthread_cond_wait(&writing->was_written, &writing->lock);
        sink_flush(console(), &out);
        writing->written_count = end;
        pthread_cond_broadcast(&writing->was_written);
        pthread_mutex_unlock(&writing->lock);
    }
}

static void write_answers(const struct translator *translator, const struct answer *answers,
                          const bool *has_number, size_t count)
{
    struct writing writing = {translator,
                              answers,
                              has_number,
                              count,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .was_written = PTHREAD_COND_INITIALIZER};
    parallel_for(MIN(howmany(count, SLICE_SIZE), processor_count()), write_slices, &writing);
}

static void answer_none(const struct translator *translator, const struct questions *questions)
{
    AUTO_BUFFER out = {0};
    for (size_t i = 0; i < questions->addresses.count; i++) {
        const struct answer answer = {questions->addresses.items[i], &nowhere, 1};
        append_answer(translator, &answer, questions->has_number.items[i], &out);
    }
    sink_flush(console(), &out);
}

static void answer_from_file(const struct translator *translator, const struct questions *questions)
{
    const u64_array *addresses = &questions->addresses;
    places_prefetch(translator->places, addresses);
    for (size_t done = 0, count; done < addresses->count; done += count) {
        count = MIN(addresses->count - done, MOST_ADDRESSES_AT_ONCE);
        write_answers(translator, places_find(translator->places, addresses->items + done, count),
                      questions->has_number.items + done, count);
    }
}

static void answer_and_release(const struct translator *translator, struct questions *questions)
{
    (translator->places ? answer_from_file : answer_none)(translator, questions);
    array_deinit(&questions->addresses);
    array_deinit(&questions->has_number);
    *questions = (struct questions){0};
}

/* perf ends each question with a comma, and reads up to the answer that address 0 is unknown.
 * binutils really looks there, so that perf loses its place in a file with code at 0. */
static void add_question(struct translator *translator, const char *text, struct questions *out)
{
    text += strspn(text, " \t");
    if (!*text)
        return;
    char *end;
    const uint64_t address = strtoull(text, &end, 16);
    const bool has_number = end != text;
    array_push(&out->addresses, has_number ? address : UINT64_MAX);
    array_push(&out->has_number, has_number);
    translator->serves_perf |= strcmp(text, ",") == 0;
}

static void answer_lines(void *translator, const string_array *lines)
{
    struct questions questions = {0};
    array_each (line, lines)
        add_question(translator, *line, &questions);
    answer_and_release(translator, &questions);
}

static enum status translate(struct translator *translator, const string_array *operands)
{
    answer_lines(translator, operands);
    if (operands->count || read_input_lines(answer_lines, translator))
        return STATUS_CLEAN;
    say("standard input: %s", strerror(errno));
    return STATUS_NO_ANSWER;
}

static bool input_is_pipe(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

static enum status translate_file(struct translator *translator, struct session *session,
                                  const string_array *operands)
{
    AUTO_ERROR error = {0};
    struct binary *binary = finder_open_native(session_finder(session), translator->path, &error);
    if (!binary) {
        say("%s: %s", translator->path, error.message);
        /* perf also asks about kernel modules, and dies of SIGPIPE if nobody listens. */
        if (!operands->count && !error.system_code && input_is_pipe())
            read_input_lines(answer_lines, translator);
        return STATUS_NO_ANSWER;
    }
    const bool *flags = translator->flags;
    const struct place_options options = {.has_functions = flags['f'],
                                          .has_callers = flags['i'],
                                          .demangles = flags['C'],
                                          .omits_folders = flags['s']};
    translator->places = places_create(session, binary, options);
    translator->word_size = binary->elf->header.word_size;
    const enum status status = translate(translator, operands);
    places_destroy(translator->places);
    return status;
}

static bool take_option(void *context, int letter, const char *value)
{
    struct translator *translator = context;
    if (letter == 'e')
        translator->path = value;
    translator->flags[letter] = true;
    return true;
}

enum status addr2line_main(int count, char **words)
{
    static const struct option options[] = {
        {"exe", required_argument, NULL, 'e'},      {"addresses", no_argument, NULL, 'a'},
        {"functions", no_argument, NULL, 'f'},      {"inlines", no_argument, NULL, 'i'},
        {"demangle", optional_argument, NULL, 'C'}, {"pretty-print", no_argument, NULL, 'p'},
        {"basenames", no_argument, NULL, 's'},      {0}};
    struct translator translator = {.path = "a.out", .word_size = sizeof(uint64_t)};
    const struct command_line line = {
        "addr2line",           help, FILE_OPTIONS, "e:afiCps", options, .take = take_option,
        .context = &translator};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    struct session *session = settings_start_session(&settings);
    status = translate_file(&translator, session, &settings.operands);
    sink_say_diagnostics(console(), session_diag(session));
    finish_last_session(session);
    return status;
}
