/* fastbt addr2line */
#include <errno.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/print/output.h"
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

struct translator {
    const char *path;
    bool flags[128]; /* by letter */
    struct session *session;
    struct binary *binary;
    struct index *index;
    scope_array scopes;
    struct buffer out;
};

static void append_function(struct translator *translator, const char *name)
{
    AUTO_BUFFER readable = {0};
    if (!translator->flags['f'])
        return;
    if (name && translator->flags['C'])
        demangle(name, NAME_IN_FULL, &readable);
    append_printable(readable.size ? buffer_span(&readable) : span_of_string(name ?: "??"),
                     &translator->out);
    buffer_string(&translator->out, !translator->flags['p'] ? "\n" : name ? " at " : " ");
}

static void append_place(struct translator *translator, struct place place, uint32_t discriminator)
{
    const char *path = source_file_get(&translator->index->pool, place.file).full ?: "??";
    append_printable(span_of_string(translator->flags['s'] ? path_basename(path) : path),
                     &translator->out);
    buffer_string(&translator->out, place.line ? ":" : ":?");
    if (place.line)
        buffer_decimal(&translator->out, place.line);
    if (place.line && discriminator)
        buffer_format(&translator->out, " (discriminator %u)", discriminator);
    buffer_byte(&translator->out, '\n');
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
    const char *symbol = translator->flags['f'] ? symbol_at(translator, address) : NULL;
    return !name || (symbol && strchr(symbol, '.') && !strchr(symbol, '@')) ? symbol : name;
}

static void append_frames(struct translator *translator, const struct record *record,
                          uint64_t address)
{
    struct row row;
    if (!record_row_at(record, address, &row))
        row = (struct row){0};
    record_scopes_at(record, address, &translator->scopes);
    for (size_t left = translator->scopes.count; left--;) {
        const struct scope *scope = &translator->scopes.items[left];
        const char *name = origin_get(record->pool, scope->origin).symbol;
        if (!left && translator->flags['f'])
            name = symbol_for_bare_name(translator->binary, record, NULL) ?: name;
        append_function(translator, left ? name : outermost_name(translator, name, address));
        append_place(translator, row.covering, row.discriminator);
        if (!translator->flags['i'])
            break;
        if (left && translator->flags['p'])
            buffer_string(&translator->out, " (inlined by) ");
        row = (struct row){.covering = {scope->call_file, scope->call_line}};
    }
}

static void append_answer(struct translator *translator, uint64_t address)
{
    struct record record;
    if (translator->flags['a'])
        buffer_format(&translator->out, "0x%0*jx%s", 2 * translator->binary->elf->header.word_size,
                      address, translator->flags['p'] ? ": " : "\n");
    if (index_find(translator->index, address, &record)) {
        append_frames(translator, &record, address);
        return;
    }
    const char *name = symbol_at(translator, address);
    append_function(translator, name);
    buffer_string(&translator->out, name ? "??:?\n" : "??:0\n");
}

/* A complete index in the cache answers at once. Otherwise lines alone are far quicker to read. */
static void choose_index(struct translator *translator)
{
    struct session *session = translator->session;
    translator->index = session_index(session, translator->binary, RECORD_ARGUMENTS);
    if (!translator->index->cache.is_complete)
        translator->index = session_index(session, translator->binary, RECORD_LINES);
}

static void answer_all(struct translator *translator, const u64_array *addresses)
{
    index_request_array requests = {0};
    array_each (address, addresses)
        array_push(&requests, (struct index_request){*address, translator->index});
    index_prefetch(&requests);
    array_deinit(&requests);
    array_each (address, addresses) {
        const size_t start = translator->out.size;
        append_answer(translator, *address);
        if (translator->index->cache.is_damaged &&
            session_drop_damaged_caches(translator->session)) {
            translator->out.size = start;
            choose_index(translator);
            append_answer(translator, *address);
        }
        output_drain(&translator->out);
    }
    output_flush(&translator->out);
}

/* Like binutils, answers for address 0 where there is no number: perf relies on that. */
static void add_address(const char *text, u64_array *out)
{
    text += strspn(text, "\xef\xbb\xbf \t");
    if (*text)
        array_push(out, strtoull(text, NULL, 16));
}

/* Answers together all the lines that have arrived. */
static bool answer_input(struct translator *translator)
{
    enum { READ_SIZE = 1 << 20 };
    AUTO_BUFFER input = {0};
    u64_array addresses = {0};
    ssize_t size;
    do {
        size = read(STDIN_FILENO, buffer_room(&input, READ_SIZE), READ_SIZE);
        input.size += (size_t)MAX(size, 0);
        if (size <= 0)
            buffer_byte(&input, '\n');
        size_t start = 0;
        for (size_t at = 0; at < input.size; at++) {
            if (input.data[at] != '\n' && input.data[at] != '\r')
                continue;
            input.data[at] = 0;
            add_address((const char *)input.data + start, &addresses);
            start = at + 1;
        }
        memmove(input.data, input.data + start, input.size -= start);
        answer_all(translator, &addresses);
        addresses.count = 0;
    } while (size > 0);
    array_deinit(&addresses);
    return !size;
}

static enum status translate(struct translator *translator, const string_array *operands)
{
    const char *failure;
    translator->binary =
        finder_open_native(&translator->session->finder, translator->path, &failure);
    if (!translator->binary) {
        say("%s: %s", translator->path, failure);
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
    return translator->flags[letter] = true;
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
    translator.session = start_last_session(&settings);
    status = translate(&translator, &settings.operands);
    say_diagnostics(&translator.session->diag);
    array_deinit(&translator.scopes);
    buffer_deinit(&translator.out);
    finish_last_session(translator.session);
    return status;
}
