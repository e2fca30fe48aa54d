#include "cmd/cli/llvm/requests.h"

#include <ctype.h>
#include <errno.h>

#include "cmd/cli/console.h"
#include "core/base/hex.h"

struct named_file {
    struct object *object;
    const char *problem;
};

static void destroy_object(void *object)
{
    object_destroy(object);
}

void symbolizer_deinit(struct symbolizer *symbolizer)
{
    map_deinit(&symbolizer->files);
    map_destroy_values(&symbolizer->objects, destroy_object);
    arena_deinit(&symbolizer->arena);
    llvm_names_deinit(&symbolizer->writer.names);
    buffer_deinit(&symbolizer->writer.out);
}

static struct binary *open_binary(struct symbolizer *symbolizer, const char *path,
                                  struct error *error)
{
    struct finder *finder = session_finder(symbolizer->session);
    if (!starts_with(path, "BUILDID:"))
        return finder_open_native(finder, path, error);
    const struct span id = bytes_of_hex(path + strlen("BUILDID:"), &symbolizer->arena);
    struct binary *binary = id.size ? finder_by_build_id(finder, id) : NULL;
    if (!binary && id.size && finder_download(finder, id))
        binary = finder_by_build_id(finder, id);
    if (binary)
        return finder_open_native(finder, binary->elf->path, error);
    error_set(error, ERROR_NOT_FOUND, "no file has this build id");
    return NULL;
}

static const struct named_file *file_named(struct symbolizer *symbolizer, const char *path)
{
    const uint64_t key = hash_bytes(span_of_string(path));
    struct named_file *file = map_get(&symbolizer->files, key).pointer;
    if (file)
        return file;
    file = arena_new(&symbolizer->arena, struct named_file);
    map_put_pointer(&symbolizer->files, key, file);
    AUTO_ERROR error = {0};
    struct binary *binary = open_binary(symbolizer, path, &error);
    if (!binary) {
        file->problem = arena_string(&symbolizer->arena, error.message);
        if (symbolizer->writer.style != STYLE_JSON)
            say("%s: %s", path, file->problem);
        return file;
    }
    file->object = map_get(&symbolizer->objects, (uintptr_t)binary).pointer
                       ?: object_create(symbolizer->session, binary);
    map_put_pointer(&symbolizer->objects, (uintptr_t)binary, file->object);
    return file;
}

const char *symbolizer_open(struct symbolizer *symbolizer, const char *path)
{
    return file_named(symbolizer, path)->problem;
}

static bool skip_prefix(const char **text, const char *prefix)
{
    const bool has_it = starts_with(*text, prefix);
    *text += has_it ? strlen(prefix) : 0;
    return has_it;
}

/* A word ends at a space, unless it is in quotes. */
static char *next_word(const char **text, struct arena *arena)
{
    const char *start = *text + strspn(*text, " \t");
    const bool is_quoted = *start == '"' || *start == '\'';
    const size_t size =
        strcspn(start + is_quoted, is_quoted ? (const char[]){*start, '\0'} : " \t");
    start += is_quoted;
    *text = start + size + (start[size] != '\0');
    return arena_text(arena, (struct span){(const uint8_t *)start, size});
}

static bool parse_number(const char *text, int base, uint64_t *out)
{
    char *end;
    errno = 0;
    const uint64_t number = strtoull(text, &end, base);
    if (!isxdigit((unsigned char)*text) || *end || errno)
        return false;
    *out = number;
    return true;
}

static struct request parse_request(struct symbolizer *symbolizer, const char *line,
                                    struct arena *arena)
{
    struct request request = {.path = symbolizer->path};
    if (skip_prefix(&line, "DATA "))
        request.kind = REQUEST_DATA;
    else if (skip_prefix(&line, "FRAME "))
        request.kind = REQUEST_FRAME;
    else
        skip_prefix(&line, "CODE ");
    if (!request.path) {
        skip_prefix(&line, "FILE:");
        request.path = next_word(&line, arena);
    }
    char *word = next_word(&line, arena);
    if (!parse_number(word, symbolizer->is_addr2line ? 16 : 0, &request.address)) {
        char *plus = strrchr(word, '+');
        if (plus && parse_number(plus + 1, 0, &request.address))
            *plus = '\0';
        request.symbol = word;
    }
    if (!*word) {
        request.problem = "no address is given";
        return request;
    }
    const struct named_file *file = file_named(symbolizer, request.path);
    request.object = file->object;
    request.problem = file->problem;
    return request;
}

/* False if the request names none. */
static bool file_address(const struct symbolizer *symbolizer, const struct request *request,
                         uint64_t *out)
{
    if (!request->object)
        return false;
    struct symbol symbol;
    if (request->symbol) {
        if (!object_symbol_named(request->object, request->symbol, &symbol))
            return false;
        *out = symbol.address + request->address;
        return true;
    }
    *out = request->address - symbolizer->adjustment;
    return true;
}

/* Without inlined calls, LLVM's style joins the innermost place to the outermost function. */
static void keep_one_frame(const struct answer_writer *writer, code_frame_array *frames)
{
    const struct code_frame outermost = *array_last(frames);
    frames->count = 1;
    if (writer->style == STYLE_GNU || writer->functions != FUNCTIONS_LINKAGE)
        return;
    frames->items[0].function = outermost.function;
    frames->items[0].start_address = outermost.start_address;
}

static void answer_code(struct answer_writer *writer, const struct request *request,
                        const uint64_t *address)
{
    code_frame_array frames = {0};
    if (address)
        object_code_at(request->object, *address, &frames);
    if (address && (!writer->has_inlines || request->symbol))
        keep_one_frame(writer, &frames);
    write_code(writer, request, &frames);
    array_deinit(&frames);
}

static void answer(struct symbolizer *symbolizer, const struct request *request)
{
    struct answer_writer *writer = &symbolizer->writer;
    uint64_t address = 0;
    const bool has_address = file_address(symbolizer, request, &address);
    if (request->problem && writer->style == STYLE_JSON) {
        write_json_problem(writer, request);
    } else if (request->kind == REQUEST_CODE) {
        answer_code(writer, request, has_address ? &address : NULL);
    } else if (request->kind == REQUEST_DATA) {
        struct data_answer data =
            has_address ? object_data_at(request->object, address) : (struct data_answer){0};
        data.start += data.name ? symbolizer->adjustment : 0;
        write_data(writer, request, &data);
    } else {
        local_array locals = {0};
        if (has_address)
            object_locals_at(request->object, address, &locals);
        write_locals(writer, request, &locals);
        array_deinit(&locals);
    }
}

typedef ARRAY(struct request) request_array;

/* Takes together the neighbours that ask about one file's code. */
static void prefetch(const struct symbolizer *symbolizer, const request_array *requests)
{
    u64_array addresses = {0};
    uint64_t address;
    array_each (request, requests) {
        if (request->kind == REQUEST_CODE && file_address(symbolizer, request, &address))
            array_push(&addresses, address);
        if (request != array_last(requests) && request[1].object == request->object)
            continue;
        if (addresses.count > 1)
            object_prefetch(request->object, &addresses);
        addresses.count = 0;
    }
    array_deinit(&addresses);
}

void symbolizer_answer(struct symbolizer *symbolizer, const string_array *lines, bool is_json_list)
{
    struct arena arena = {0};
    request_array requests = {0};
    array_each (line, lines)
        array_push(&requests, parse_request(symbolizer, *line, &arena));
    prefetch(symbolizer, &requests);
    struct buffer *out = &symbolizer->writer.out;
    if (is_json_list)
        buffer_byte(out, '[');
    array_each (request, &requests) {
        answer(symbolizer, request);
        if (!is_json_list)
            continue;
        out->size -= strlen("\n");
        buffer_string(out, request == array_last(&requests) ? "]\n" : ",");
    }
    array_deinit(&requests);
    arena_deinit(&arena);
}
