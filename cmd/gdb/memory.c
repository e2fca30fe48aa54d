/* find, dump and append: ranges of memory as plain bytes. */
#include <errno.h>

#include "cmd/gdb/files.h"
#include "cmd/gdb/readable.h"
#include "cmd/gdb/values.h"

/* Appends up to the end of the page. False if that cannot be read. */
static bool read_step(struct debugger *debugger, uint64_t address, uint64_t most,
                      struct buffer *out)
{
    const size_t size = rest_of_page(address, most);
    const bool is_read =
        program_read(debugger_program(debugger), address, buffer_room(out, size), size, NULL);
    out->size += is_read ? size : 0;
    return is_read;
}

static bool evaluate_bytes(struct debugger *debugger, const char *text, struct buffer *out)
{
    AUTO_VALUE *value = debugger_read(debugger, text);
    if (!value)
        return false;
    const struct value_facts facts = value_describe(value);
    if (!facts.is_known)
        return debugger_error(debugger, "value has been optimized out");
    if (facts.kind == TYPE_FUNCTION || facts.kind == TYPE_VOID)
        return debugger_error(debugger, "A function or a void value has no bytes.");
    buffer_append(out, facts.bytes);
    return true;
}

struct search {
    uint64_t start, length, most;
    uint8_t size; /* of each value; 0 for its own */
    struct buffer pattern;
};

static bool take_search_options(struct debugger *debugger, const char **text, struct search *search)
{
    static const char sizes[] = "bhwg";
    while (**text == '/') {
        for (++*text; **text && !strchr(SPACES "/", **text);) {
            char *end = (char *)*text + 1;
            if (strchr(sizes, **text))
                search->size = (uint8_t)(1 << (strchr(sizes, **text) - sizes));
            else if (strchr("0123456789", **text))
                search->most = strtoull(*text, &end, 10);
            else
                return debugger_error(debugger, "Invalid size granularity.");
            *text = end;
        }
        *text = skip_spaces(*text);
    }
    return true;
}

static char *take_listed(const char **text)
{
    char *argument = take_argument(text);
    *text = skip_spaces(*text + (**text == ','));
    return argument;
}

/* The end is inclusive. */
static bool take_search_range(struct debugger *debugger, const char **text, struct search *search)
{
    AUTO_FREE char *start = take_listed(text);
    AUTO_FREE char *end = take_listed(text);
    const bool is_length = *end == '+';
    uint64_t number;
    if (!debugger_evaluate_address(debugger, start, &search->start) ||
        !debugger_evaluate_address(debugger, end + is_length, &number))
        return false;
    if (!is_length && number < search->start)
        return debugger_error(debugger, "Invalid search space, end precedes start.");
    search->length = is_length ? number : number - search->start + 1;
    if (is_length ? number && search->start + (number - 1) < search->start : !search->length)
        return debugger_error(debugger, "Overflow in search space, range too large.");
    return true;
}

static bool take_pattern(struct debugger *debugger, const char *text, struct search *search)
{
    while (*text) {
        AUTO_FREE char *argument = take_listed(&text);
        int64_t number = 0;
        if (search->size ? !debugger_evaluate_integer(debugger, argument, &number)
                         : !evaluate_bytes(debugger, argument, &search->pattern))
            return false;
        if (search->size)
            buffer_uint(&search->pattern, (uint64_t)number, search->size);
    }
    if (search->length < search->pattern.size)
        return debugger_error(debugger, "Search space too small to contain pattern.");
    return search->pattern.size || debugger_error(debugger, "Missing search pattern.");
}

static void print_match(struct debugger *debugger, uint64_t address)
{
    AUTO_VALUE *pointer = value_of_address(debugger_program(debugger), NULL, address);
    struct format_options options = debugger->print;
    options.letter = 'a';
    debugger_show_value(debugger, &options, pointer);
    buffer_byte(&debugger->out, '\n');
    convenience_set(debugger->kept, "_", pointer);
}

/* The window keeps the bytes in which a match may still begin. */
static uint64_t print_matches(struct debugger *debugger, const struct search *search)
{
    const struct buffer *pattern = &search->pattern;
    AUTO_BUFFER window = {0};
    uint64_t count = 0;
    for (uint64_t done = 0;
         done < search->length && count < search->most && debugger_goes_on(debugger);) {
        const uint64_t base = search->start + done - window.size;
        if (!read_step(debugger, search->start + done, search->length - done, &window)) {
            debugger_warn(debugger, "Unable to access target memory at %#jx, halting search.",
                          search->start + done);
            break;
        }
        done = base + window.size - search->start;
        const uint8_t *at = window.data, *end = at + window.size;
        for (; count < search->most &&
               (at = memmem(at, (size_t)(end - at), pattern->data, pattern->size));
             count++)
            print_match(debugger, base + (uint64_t)(at++ - window.data));
        window.size = MIN(window.size, pattern->size - 1);
        memmove(window.data, end - window.size, window.size);
    }
    return count;
}

bool find_command(struct debugger *debugger, const char *arguments)
{
    struct search search = {.most = UINT64_MAX};
    if (!*arguments)
        return debugger_error(debugger, "Missing search parameters.");
    const bool is_valid = take_search_options(debugger, &arguments, &search) &&
                          take_search_range(debugger, &arguments, &search) &&
                          take_pattern(debugger, arguments, &search);
    const uint64_t count = is_valid && search.pattern.data ? print_matches(debugger, &search) : 0;
    buffer_deinit(&search.pattern);
    if (!is_valid || !debugger_goes_on(debugger))
        return false;
    AUTO_VALUE *found = value_of_int((int32_t)count);
    convenience_set(debugger->kept, "numfound", found);
    if (count)
        debugger_print(debugger, "%ju pattern%s found.", count, count > 1 ? "s" : "");
    else
        debugger_print(debugger, "Pattern not found.");
    return true;
}

/* The first expression ends at a space, unless it is in parentheses. The end is exclusive. */
static bool parse_range(struct debugger *debugger, const char *text, struct range *out)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(SPACES, text[length])); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    AUTO_FREE char *first = string_trimmed(text, length);
    if (!text[length])
        return debugger_error(debugger, "Missing %s address.", length ? "stop" : "start");
    if (!debugger_evaluate_address(debugger, first, &out->start) ||
        !debugger_evaluate_address(debugger, text + length, &out->end))
        return false;
    return out->start < out->end ||
           debugger_error(debugger, "Invalid memory address range (start >= end).");
}

/* A page at a time, since a range may be larger than our memory. Without a file, it only reads. */
static bool copy_range(struct debugger *debugger, struct range range, FILE *file)
{
    AUTO_BUFFER page = {0};
    for (uint64_t at = range.start; at < range.end && debugger_goes_on(debugger); at += page.size) {
        page.size = 0;
        if (!read_step(debugger, at, range.end - at, &page))
            return debugger_error(debugger, "Cannot access memory at address 0x%jx", at);
        if (file && !fwrite(page.data, page.size, 1, file))
            break;
    }
    return debugger_goes_on(debugger);
}

/* The file is left as it was unless all can be read. */
static bool save(struct debugger *debugger, const char *arguments, const char *mode)
{
    take_keyword(&arguments, "b|inary");
    const bool is_value = take_keyword(&arguments, "va|lue");
    if (!is_value && !take_keyword(&arguments, "m|emory"))
        return debugger_error(
            debugger,
            "fastbt saves \"memory FILE START END\" or \"value FILE EXPRESSION\", in binary.");
    if (!*arguments)
        return debugger_error(debugger, "Missing filename.");
    const char *path = take_path(debugger, &arguments);
    AUTO_BUFFER bytes = {0};
    struct range range = {0};
    if (is_value ? !evaluate_bytes(debugger, arguments, &bytes)
                 : !parse_range(debugger, arguments, &range) || !copy_range(debugger, range, NULL))
        return false;
    AUTO_ERROR error = {0};
    FILE *file = debugger_open_output(debugger, path, mode, &error);
    if (!file)
        return debugger_error(debugger, "%s: %s.", path, error.message);
    const bool is_copied = (!bytes.size || fwrite(bytes.data, bytes.size, 1, file)) &&
                           copy_range(debugger, range, file);
    const bool has_failed = ferror(file);
    return fclose(file) || has_failed ? debugger_error(debugger, "%s: %s.", path, strerror(errno))
                                      : is_copied;
}

bool dump_command(struct debugger *debugger, const char *arguments)
{
    return save(debugger, arguments, "we");
}

bool append_command(struct debugger *debugger, const char *arguments)
{
    return save(debugger, arguments, "ae");
}
