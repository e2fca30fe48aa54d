/* fastbt addr2line */
#include <errno.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/engine/files.h"
#include "core/base/lines.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"
#include "index/records/naming.h"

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

/* Answers are written a block at a time, so that few are held, and a slice by each thread. */
enum { SLICE_SIZE = 128, SLICES_PER_BLOCK = 32 };

struct translator {
    const char *path;
    bool flags[128]; /* by letter */
    struct session *session;
    struct binary *binary;
    struct index *index;
};

struct question {
    uint64_t address;
    bool has_record;
    struct record record;
};

struct block {
    struct translator *translator;
    ARRAY(struct question) questions;
    struct buffer answers[SLICES_PER_BLOCK];
};

static void append_function(const struct translator *translator, const char *name,
                            struct buffer *out)
{
    AUTO_BUFFER readable = {0};
    if (!translator->flags['f'])
        return;
    if (name && translator->flags['C'])
        demangle(name, NAME_IN_FULL, &readable);
    append_printable(readable.size ? buffer_span(&readable) : span_of_string(name ?: "??"), out);
    buffer_string(out, !translator->flags['p'] ? "\n" : name ? " at " : " ");
}

static void append_place(const struct translator *translator, struct place place,
                         uint32_t discriminator, struct buffer *out)
{
    const char *path = source_file_get(&translator->index->pool, place.file).full ?: "??";
    append_printable(span_of_string(translator->flags['s'] ? path_basename(path) : path), out);
    buffer_string(out, place.line ? ":" : ":?");
    if (place.line)
        buffer_decimal(out, place.line);
    if (place.line && discriminator)
        buffer_format(out, " (discriminator %u)", discriminator);
    buffer_byte(out, '\n');
}

static const char *symbol_at(const struct translator *translator, uint64_t address)
{
    struct symbol symbol;
    return symbols_at(binary_symbols(translator->binary), address, &symbol) ? symbol.name : NULL;
}

/* Like llvm-addr2line, names a compiler's copy, such as f.cold or f.lto_priv.0, by its symbol,
 * but only if that is in the file itself rather than in its debug file. */
static const char *outermost_name(const struct translator *translator, const char *name,
                                  uint64_t address)
{
    if (name && binary_symbols(translator->binary)->tables[0].elf != translator->binary->elf)
        return name;
    const char *symbol = symbol_at(translator, address);
    return !name || (symbol && strchr(symbol, '.') && !strchr(symbol, '@')) ? symbol : name;
}

static void append_frames(const struct translator *translator, const struct record *record,
                          uint64_t address, scope_array *scopes, struct buffer *out)
{
    struct row row;
    if (!record_row_at(record, address, &row))
        row = (struct row){0};
    record_scopes_at(record, address, scopes);
    for (struct inline_link link = {0}; inline_chain_next(scopes, &link);) {
        const char *name = origin_get(record->pool, link.scopes->origin).symbol;
        if (link.is_outermost && translator->flags['f']) {
            name = symbol_for_bare_name(translator->binary, record, NULL) ?: name;
            name = outermost_name(translator, name, address);
        }
        if (!link.is_innermost && translator->flags['p'])
            buffer_string(out, " (inlined by) ");
        append_function(translator, name, out);
        if (link.is_innermost)
            append_place(translator, row.covering, row.discriminator, out);
        else
            append_place(translator, link.call, 0, out);
        if (!translator->flags['i'])
            break;
    }
}

static void append_answer(const struct translator *translator, const struct question *question,
                          scope_array *scopes, struct buffer *out)
{
    if (translator->flags['a']) {
        char text[ADDRESS_TEXT_SIZE];
        address_text(question->address, translator->binary->elf->header.word_size, text);
        buffer_string(out, text);
        buffer_string(out, translator->flags['p'] ? ": " : "\n");
    }
    if (question->has_record) {
        append_frames(translator, &question->record, question->address, scopes, out);
        return;
    }
    const char *name = symbol_at(translator, question->address);
    append_function(translator, name, out);
    buffer_string(out, name ? "??:?\n" : "??:0\n");
}

static void answer_slice(void *context, size_t number)
{
    struct block *block = context;
    /* A copy, because its neighbours share a cache line with it. */
    struct buffer out = block->answers[number];
    scope_array scopes = {0};
    const size_t end = MIN((number + 1) * SLICE_SIZE, block->questions.count);
    out.size = 0;
    for (size_t i = number * SLICE_SIZE; i < end; i++)
        append_answer(block->translator, &block->questions.items[i], &scopes, &out);
    array_deinit(&scopes);
    block->answers[number] = out;
}

/* To find a record may change the index, so only the writing is shared. */
static void answer_block(struct block *block, const uint64_t *addresses, size_t count)
{
    block->questions.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct question question = {.address = addresses[i]};
        question.has_record = index_find(block->translator->index, addresses[i], &question.record);
        array_push(&block->questions, question);
    }
    binary_symbols(block->translator->binary); /* the first call looks for them */
    parallel_for(howmany(count, SLICE_SIZE), answer_slice, block);
}

/* A complete index in the cache answers at once. Otherwise lines alone are far quicker to read. */
static void choose_index(struct translator *translator)
{
    struct session *session = translator->session;
    translator->index = session_index(session, translator->binary, RECORD_ARGUMENTS);
    if (translator->index->cache.is_complete)
        return;
    translator->index = session_index(session, translator->binary, RECORD_LINES);
    translator->index->may_be_narrow = true;
}

static void prefetch(struct index *index, const u64_array *addresses)
{
    index_request_array requests = {0};
    array_each (address, addresses)
        array_push(&requests, (struct index_request){*address, index});
    index_prefetch(&requests);
    array_deinit(&requests);
}

struct block_request {
    struct block *block;
    const uint64_t *addresses;
    size_t count;
};

static void ask_block(void *context)
{
    const struct block_request *request = context;
    choose_index(request->block->translator);
    answer_block(request->block, request->addresses, request->count);
}

static void answer_all(struct translator *translator, const u64_array *addresses)
{
    struct block block = {.translator = translator};
    prefetch(translator->index, addresses);
    for (size_t done = 0, count; done < addresses->count; done += count) {
        count = MIN(addresses->count - done, (size_t)SLICES_PER_BLOCK * SLICE_SIZE);
        session_ask(translator->session, ask_block,
                    &(struct block_request){&block, addresses->items + done, count});
        for (size_t i = 0; i < howmany(count, SLICE_SIZE); i++)
            sink_flush(console(), &block.answers[i]);
    }
    for (size_t i = 0; i < SLICES_PER_BLOCK; i++)
        buffer_deinit(&block.answers[i]);
    array_deinit(&block.questions);
}

/* Like binutils, answers for address 0 where there is no number: perf relies on that. */
static void add_address(const char *text, u64_array *out)
{
    text += strspn(text, " \t");
    if (*text)
        array_push(out, strtoull(text, NULL, 16));
}

/* Answers together all the lines that have arrived. */
static bool answer_input(struct translator *translator)
{
    enum { READ_SIZE = 1 << 20 };
    AUTO_BUFFER input = {0};
    AUTO_BUFFER text = {0};
    struct line_reader reader = {0};
    u64_array addresses = {0};
    ssize_t size;
    do {
        size = read(STDIN_FILENO, buffer_room(&input, READ_SIZE), READ_SIZE);
        input.size += (size_t)MAX(size, 0);
        for (struct span line; line_next(&reader, buffer_span(&input), size <= 0, &line);) {
            text.size = 0;
            buffer_append(&text, line);
            add_address(buffer_text(&text), &addresses);
        }
        input.size -= reader.offset;
        memmove(input.data, input.data + reader.offset, input.size);
        reader.offset = 0;
        answer_all(translator, &addresses);
        addresses.count = 0;
    } while (size > 0);
    array_deinit(&addresses);
    return !size;
}

static enum status translate(struct translator *translator, const string_array *operands)
{
    AUTO_ERROR error = {0};
    translator->binary =
        finder_open_native(session_finder(translator->session), translator->path, &error);
    if (!translator->binary) {
        say("%s: %s", translator->path, error.message);
        return STATUS_NO_ANSWER;
    }
    choose_index(translator);
    u64_array addresses = {0};
    array_each (operand, operands)
        add_address(*operand, &addresses);
    answer_all(translator, &addresses);
    array_deinit(&addresses);
    if (operands->count || answer_input(translator))
        return STATUS_CLEAN;
    say("standard input: %s", strerror(errno));
    return STATUS_NO_ANSWER;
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
    struct translator translator = {.path = "a.out"};
    const struct command_line line = {
        "addr2line",           help, FILE_OPTIONS, "e:afiCps", options, .take = take_option,
        .context = &translator};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    translator.session = settings_start_session(&settings);
    status = translate(&translator, &settings.operands);
    sink_say_diagnostics(console(), session_diag(translator.session));
    finish_last_session(translator.session);
    return status;
}
