/* -data-list-register-*. A register's number is its place in the list of names. */
#include <dwarf.h>

#include "cmd/gdb/values.h"
#include "cmd/mi/clients.h"

struct register_choice {
    struct expression_scope scope;
    string_array names; /* of all */
    u64_array numbers;
};

static void choice_deinit(struct register_choice *choice)
{
    array_deinit(&choice->names);
    array_deinit(&choice->numbers);
}
#define AUTO_CHOICE CLEANUP(choice_deinit) struct register_choice

/* gdb numbers x86's mxcsr after the vector registers, though it prints it before them. */
static void list_by_number(const struct expression_scope *scope, struct arena *arena,
                           string_array *out)
{
    registers_list(scope, REGISTERS_ALL, arena, out);
    for (size_t i = 0; i + 1 < out->count; i++)
        if (strcmp(out->items[i], "mxcsr") == 0) {
            out->items[i] = out->items[i + 1];
            out->items[i + 1] = "mxcsr";
        }
}

/* Those that the remaining words number; all, if there are none. */
static bool take_choice(struct mi_server *server, struct register_choice *out)
{
    struct mi_request *request = &server->request;
    out->scope = debugger_scope(server->debugger);
    out->scope.language = DW_LANG_C;
    list_by_number(&out->scope, &request->arena, &out->names);
    for (size_t i = 0; !mi_words_left(request) && i < out->names.count; i++)
        array_push(&out->numbers, i);
    for (int64_t number; mi_words_left(request);) {
        if (!mi_take_integer(request, &number) || (uint64_t)number >= out->names.count)
            return debugger_error(server->debugger, "bad register number");
        array_push(&out->numbers, (uint64_t)number);
    }
    return true;
}

static bool take_saved_choice(struct mi_server *server, struct register_choice *out)
{
    return server->debugger->program ? take_choice(server, out)
                                     : debugger_error(server->debugger, "No registers.");
}

static bool list_names(struct mi_server *server)
{
    AUTO_CHOICE choice = {0};
    if (!take_choice(server, &choice))
        return false;
    mi_open_list(&server->reply, "register-names");
    array_each (number, &choice.numbers)
        mi_string(&server->reply, NULL, choice.names.items[*number]);
    mi_close_list(&server->reply);
    return true;
}

/* `letter` is one of print's, or 0. False if the frame does not have the register's value. */
static bool append_register(const struct debugger *debugger, const struct register_choice *choice,
                            uint64_t number, char letter, struct buffer *out)
{
    AUTO_VALUE *value = register_read(&choice->scope, choice->names.items[number], NULL);
    if (!value || !value_describe(value).is_known) {
        buffer_string(out, "<not saved>");
        return false;
    }
    struct format_options options = debugger->print;
    options.letter = letter;
    if (letter || !register_append_flags(value, out))
        value_append(&choice->scope, value, &options, STYLE_BARE, out, NULL);
    return true;
}

static bool list_values(struct mi_server *server)
{
    struct mi_request *request = &server->request;
    const bool skips = mi_take_option(request, "--skip-unavailable");
    const char *format = mi_take_word(request);
    if (!format || strlen(format) != 1 || !strchr("xotdurzN", *format))
        return mi_usage(server, "[--skip-unavailable] FORMAT [NUMBER...]");
    const char letter = (char)(*format == 'N' ? '\0' : *format == 'r' ? 'z' : *format);
    AUTO_CHOICE choice = {0};
    if (!take_saved_choice(server, &choice))
        return false;
    mi_open_list(&server->reply, "register-values");
    array_each (number, &choice.numbers) {
        AUTO_BUFFER text = {0};
        if (!append_register(server->debugger, &choice, *number, letter, &text) && skips)
            continue;
        mi_open_tuple(&server->reply, NULL);
        mi_number(&server->reply, "number", *number);
        mi_bytes(&server->reply, "value", buffer_span(&text));
        mi_close_tuple(&server->reply);
    }
    mi_close_list(&server->reply);
    return true;
}

/* Since the last such request, which may have been about another frame. */
static bool list_changed(struct mi_server *server)
{
    struct map *hashes = &server->clients->register_hashes;
    AUTO_CHOICE choice = {0};
    if (!take_saved_choice(server, &choice))
        return false;
    mi_open_list(&server->reply, "changed-registers");
    array_each (number, &choice.numbers) {
        AUTO_BUFFER text = {0};
        append_register(server->debugger, &choice, *number, 'z', &text);
        const uint64_t hash = hash_bytes(buffer_span(&text));
        if (map_get(hashes, *number + 1).number != hash)
            mi_number(&server->reply, NULL, *number);
        map_put_number(hashes, *number + 1, hash);
    }
    mi_close_list(&server->reply);
    return true;
}

const struct mi_command mi_register_commands[] = {
    {"data-list-changed-registers", list_changed, .needs = GIVES_REGISTERS},
    {"data-list-register-names", list_names, .needs = GIVES_REGISTERS},
    {"data-list-register-values", list_values, .needs = GIVES_REGISTERS},
    {0},
};
