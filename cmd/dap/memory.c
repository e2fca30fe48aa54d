/* The process beneath its source: bytes, instructions and modules. */
#include <ctype.h>
#include <errno.h>
#include <nettle/base64.h>

#include "cmd/dap/server.h"
#include "cmd/gdb/code.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/readable.h"
#include "cmd/print/json.h"
#include "core/base/file.h"

enum { MOST_BYTES_AT_ONCE = 16 << 20, MOST_INSTRUCTIONS = 10000 };

static bool take_address(struct dap_server *server, uint64_t *out)
{
    const char *text = "";
    int64_t offset = 0;
    if (!dap_require(server, "memoryReference") || !dap_string(server, "memoryReference", &text) ||
        !dap_integer(server, "offset", INT64_MIN, INT64_MAX, &offset))
        return false;
    char *end;
    errno = 0;
    *out = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10) + (uint64_t)offset;
    return (isdigit((unsigned char)*text) && !*end && !errno) ||
           debugger_error(server->debugger, "\"%s\" is no address.", text);
}

/* A client goes on after so many, so none of them may be readable. */
static size_t count_unreadable(struct program *program, uint64_t address, size_t most)
{
    size_t count = 0;
    for (uint8_t byte; count < rest_of_page(address, most) &&
                       !program_read(program, address + count, &byte, 1, NULL);)
        count++;
    return count;
}

bool dap_read_memory(struct dap_server *server)
{
    struct program *program = debugger_program(server->debugger);
    uint64_t address;
    int64_t count = 0;
    if (!take_address(server, &address) || !dap_require(server, "count") ||
        !dap_integer(server, "count", 0, MOST_BYTES_AT_ONCE, &count))
        return false;
    AUTO_BUFFER bytes = {0};
    append_readable(program, address, (size_t)count, &bytes);
    AUTO_FREE char *text = allocate_zeroed(BASE64_ENCODE_RAW_LENGTH(bytes.size) + 1, 1);
    if (bytes.size)
        base64_encode_raw(text, bytes.size, bytes.data);
    dap_set(server->body, "address", json_address(address));
    dap_set(server->body, "data", json_string(text));
    const size_t unreadable =
        count_unreadable(program, address + bytes.size, (size_t)count - bytes.size);
    if (unreadable)
        dap_set(server->body, "unreadableBytes", json_integer((json_int_t)unreadable));
    return true;
}

/* Keeps a listing at the length that was asked for, where there is no instruction to show. */
static json_t *filler_at(uint64_t address)
{
    return json_pack("{so ss ss}", "address", json_address(address), "instruction", "??",
                     "presentationHint", "invalid");
}

static json_t *spaced_bytes(struct program *program, uint64_t address, size_t length)
{
    AUTO_BUFFER text = {0};
    append_spaced_bytes(program, address, length, &text);
    return json_string(buffer_text(&text));
}

/* Adds the instruction to `list`, unless that is NULL, and returns the address of the next. */
static uint64_t pass_instruction(struct dap_server *server,
                                 const struct instruction_options *options, uint64_t address,
                                 json_t *list)
{
    struct program *program = debugger_program(server->debugger);
    AUTO_BUFFER text = {0};
    const size_t length = code_append_instruction(program, options, address, &text, NULL);
    if (list && !length)
        json_array_append_new(list, filler_at(address));
    if (!list || !length)
        return address + MAX(length, 1);
    json_t *object = json_pack("{so so so}", "address", json_address(address), "instruction",
                               dap_text(buffer_span(&text)), "instructionBytes",
                               spaced_bytes(program, address, length));
    struct code_facts code;
    if (code_describe(program, address, &code, NULL)) {
        if (code.entry == address)
            dap_set(object, "symbol", json_printable(function_name_at(server->debugger, address)));
        dap_set_source(server, object, "location", &code.location, false);
    }
    json_array_append_new(list, object);
    return address + length;
}

/* Appends the addresses of at most so many instructions before `end`. There are fewer where no
 * function tells their starts. */
static void find_earlier(struct dap_server *server, const struct instruction_options *options,
                         uint64_t end, uint64_t count, u64_array *out)
{
    uint64_t at = end;
    code_step_back(debugger_program(server->debugger), options, count, &at, NULL);
    for (; at < end && out->count < count; at = pass_instruction(server, options, at, NULL))
        array_push(out, at);
}

bool dap_disassemble(struct dap_server *server)
{
    struct instruction_options options;
    uint64_t address;
    int64_t index = 0, count = 0;
    if (!take_address(server, &address) || !dap_require(server, "instructionCount") ||
        !dap_integer(server, "instructionCount", 0, MOST_INSTRUCTIONS, &count) ||
        !dap_integer(server, "instructionOffset", -MOST_INSTRUCTIONS, MOST_INSTRUCTIONS, &index) ||
        !code_options(server->debugger, &options))
        return false;
    json_t *list = dap_list(server, "instructions");
    const int64_t end = index + count;
    u64_array earlier = {0};
    if (index < 0)
        find_earlier(server, &options, address, (uint64_t)-index, &earlier);
    const uint64_t lowest = earlier.count ? earlier.items[0] : address;
    for (int64_t i = index; i < MIN(end, 0); i++) {
        const uint64_t back = (uint64_t)-i;
        if (earlier.count && back <= earlier.count)
            pass_instruction(server, &options, earlier.items[earlier.count - back], list);
        else
            json_array_append_new(list, filler_at(lowest - MIN(lowest, back - earlier.count)));
    }
    array_deinit(&earlier);
    for (int64_t i = 0; i < end && debugger_goes_on(server->debugger); i++)
        address = pass_instruction(server, &options, address, i >= index ? list : NULL);
    return true;
}

static json_t *module_object(struct debugger *debugger, const struct module_facts *module)
{
    const char *status = module->has_dwarf ? "Has debug information" : "No debug information";
    json_t *object = json_pack("{so so so ss}", "id", json_printable(module->path), "name",
                               json_printable(path_basename(module->name)), "addressRange",
                               json_address(module->start), "symbolStatus",
                               module->file ? status : "File not found");
    if (module->file && !module->is_vdso)
        dap_set(object, "path", json_printable(debugger_absolute_path(debugger, module->file)));
    return object;
}

bool dap_modules(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    int64_t start = 0, count = 0;
    if (!dap_integer(server, "startModule", 0, INT32_MAX, &start) ||
        !dap_integer(server, "moduleCount", 0, INT32_MAX, &count))
        return false;
    struct program *program = debugger_program(debugger);
    struct module_facts executable;
    const size_t before = program_executable(program, &debugger->scratch, &executable);
    const struct module_list libraries = program_libraries(program, "", &debugger->scratch);
    const size_t total = before + libraries.count;
    json_t *list = dap_list(server, "modules");
    for (size_t i = (size_t)start; i < total && (!count || i < (size_t)(start + count)); i++)
        json_array_append_new(
            list, module_object(debugger, i < before ? &executable : &libraries.items[i - before]));
    dap_set(server->body, "totalModules", json_integer((json_int_t)total));
    return true;
}
