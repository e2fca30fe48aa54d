/* fastbt addr2line */
#include <errno.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/text_cache.h"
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
enum { SLICE_SIZE = 128, SLICES_PER_BLOCK = 32, MOST_CACHED_TEXT = 128 << 20 };

/* What one thread writes with. */
struct slice {
    struct translator *translator;
    struct buffer out;
    scope_array scopes;
    struct buffer readable;
    struct arena texts;
};

struct translator {
    const char *path;
    bool flags[128]; /* by letter */
    struct session *session;
    struct binary *binary;
    struct index *index;
    /* Demangling costs more than all else, and inlined functions come again and again. */
    struct text_cache texts;
    struct slice slices[SLICES_PER_BLOCK];
};

struct block {
    struct translator *translator;
    const uint64_t *addresses;
    size_t count;
    bool was_asked;
};

/* A text's key is the address of a function's name, or this with the id of a file. */
static const uint64_t FILE_KEY = UINT64_C(1) << 63;

static bool append_cached(struct slice *slice, uint64_t key)
{
    struct span text;
    const bool is_cached = text_cache_find(&slice->translator->texts, key, &text);
    if (is_cached)
        buffer_append(&slice->out, text);
    return is_cached;
}

static void append_and_cache(struct slice *slice, uint64_t key, struct span text)
{
    const size_t start = slice->out.size;
    append_printable(text, &slice->out);
    text_cache_add(&slice->translator->texts, key,
                   span_slice(buffer_span(&slice->out), start, UINT64_MAX), &slice->texts);
}

static void append_function(struct slice *slice, const char *name)
{
    const bool *flags = slice->translator->flags;
    if (!flags['f'])
        return;
    if (!name || !flags['C']) {
        append_printable(span_of_string(name ?: "??"), &slice->out);
    } else if (!append_cached(slice, (uintptr_t)name)) {
        slice->readable.size = 0;
        demangle(name, NAME_IN_FULL, &slice->readable);
        append_and_cache(slice, (uintptr_t)name, buffer_span(&slice->readable));
    }
    buffer_string(&slice->out, !flags['p'] ? "\n" : name ? " at " : " ");
}

static void append_place(struct slice *slice, struct place place, uint32_t discriminator)
{
    const struct translator *translator = slice->translator;
    struct buffer *out = &slice->out;
    if (!append_cached(slice, FILE_KEY | place.file)) {
        const char *path = source_file_get(&translator->index->pool, place.file).full ?: "??";
        append_and_cache(slice, FILE_KEY | place.file,
                         span_of_string(translator->flags['s'] ? path_basename(path) : path));
    }
    buffer_byte(out, ':');
    if (place.line)
        buffer_decimal(out, place.line);
    else
        buffer_byte(out, '?');
    if (place.line && discriminator) {
        buffer_string(out, " (discriminator ");
        buffer_decimal(out, discriminator);
        buffer_byte(out, ')');
    }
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

static void append_frames(struct slice *slice, const struct record *record, uint64_t address)
{
    const struct translator *translator = slice->translator;
    struct row row;
    if (!record_row_at(record, address, &row))
        row = (struct row){0};
    record_scopes_at(record, address, &slice->scopes);
    for (struct inline_link link = {0}; inline_chain_next(&slice->scopes, &link);) {
        const char *name = origin_get(record->pool, link.scopes->origin).symbol;
        if (link.is_outermost && translator->flags['f']) {
            name = symbol_for_bare_name(translator->binary, record, NULL) ?: name;
            name = outermost_name(translator, name, address);
        }
        if (!link.is_innermost && translator->flags['p'])
            buffer_string(&slice->out, " (inlined by) ");
        append_function(slice, name);
        if (link.is_innermost)
            append_place(slice, row.covering, row.discriminator);
        else
            append_place(slice, link.call, 0);
        if (!translator->flags['i'])
            break;
    }
}

static void append_answer(struct slice *slice, uint64_t address)
{
    const struct translator *translator = slice->translator;
    if (translator->flags['a']) {
        char text[ADDRESS_TEXT_SIZE];
        address_text(address, translator->binary->elf->header.word_size, text);
        buffer_string(&slice->out, text);
        buffer_string(&slice->out, translator->flags['p'] ? ": " : "\n");
    }
    struct record record;
    if (index_find_known(translator->index, address, &record)) {
        append_frames(slice, &record, address);
        return;
    }
    const char *name = symbol_at(translator, address);
    append_function(slice, name);
    buffer_string(&slice->out, name ? "??:?\n" : "??:0\n");
}

static void answer_slice(void *context, size_t number)
{
    const struct block *block = context;
    /* A copy, because its neighbours share a cache line with it. */
    struct slice slice = block->translator->slices[number];
    slice.translator = block->translator;
    slice.out.size = 0;
    for (size_t i = number * SLICE_SIZE; i < MIN((number + 1) * SLICE_SIZE, block->count); i++)
        append_answer(&slice, block->addresses[i]);
    block->translator->slices[number] = slice;
}

static size_t cached_text_size(const struct translator *translator)
{
    size_t size = 0;
    for (size_t i = 0; i < SLICES_PER_BLOCK; i++)
        size += translator->slices[i].texts.total;
    return size;
}

static void forget_texts(struct translator *translator)
{
    text_cache_clear(&translator->texts);
    for (size_t i = 0; i < SLICES_PER_BLOCK; i++)
        arena_deinit(&translator->slices[i].texts);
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

static void answer_block(void *context)
{
    struct block *block = context;
    struct translator *translator = block->translator;
    /* It is asked again when the index has proved damaged, and the keys were that index's. */
    if (block->was_asked || cached_text_size(translator) > MOST_CACHED_TEXT)
        forget_texts(translator);
    block->was_asked = true;
    choose_index(translator);
    /* To make a record changes the index, so only the reading is shared. */
    struct record record;
    for (size_t i = 0; !translator->index->cache.is_complete && i < block->count; i++)
        index_find(translator->index, block->addresses[i], &record);
    binary_symbols(translator->binary); /* the first call looks for them */
    parallel_for(howmany(block->count, SLICE_SIZE), answer_slice, block);
}

static void answer_all(struct translator *translator, const u64_array *addresses)
{
    if (!translator->index->cache.is_complete)
        prefetch(translator->index, addresses);
    for (size_t done = 0, count; done < addresses->count; done += count) {
        count = MIN(addresses->count - done, (size_t)SLICES_PER_BLOCK * SLICE_SIZE);
        session_ask(translator->session, answer_block,
                    &(struct block){translator, addresses->items + done, .count = count});
        for (size_t i = 0; i < howmany(count, SLICE_SIZE); i++)
            sink_flush(console(), &translator->slices[i].out);
    }
}

static void translator_deinit(struct translator *translator)
{
    text_cache_deinit(&translator->texts);
    for (size_t i = 0; i < SLICES_PER_BLOCK; i++) {
        struct slice *slice = &translator->slices[i];
        buffer_deinit(&slice->out);
        array_deinit(&slice->scopes);
        buffer_deinit(&slice->readable);
        arena_deinit(&slice->texts);
    }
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
    forget_texts(translator);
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
    translator_deinit(&translator);
    sink_say_diagnostics(console(), session_diag(translator.session));
    finish_last_session(translator.session);
    return status;
}
