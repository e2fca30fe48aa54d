/* x: memory as numbers, strings or instructions. */
#include <dwarf.h>

#include "cmd/engine/type.h"
#include "cmd/gdb/code.h"
#include "cmd/gdb/values.h"

struct examiner {
    struct debugger *debugger;
    struct examination *state;
    struct expression_scope scope;
    struct format_options options;
    struct instruction_options code;
    uint8_t unit_size;
};

static uint8_t default_size(const struct debugger *debugger, char letter)
{
    const uint8_t last = debugger->examination.size ?: 4;
    switch (letter) {
    case 'a':
        return debugger_word_size(debugger);
    case 'f':
        return last >= 4 ? last : 8;
    case 'c':
    case 's':
        return 1;
    default:
        return last;
    }
}

static bool take_format(struct debugger *debugger, const char **text, struct examination *out)
{
    static const char sizes[] = "bhwg";
    char *at = (char *)*text;
    uint8_t size = 0;
    if (*at == '/') {
        const bool is_negative = *++at == '-';
        at += is_negative;
        const uint64_t count = *at >= '0' && *at <= '9' ? strtoull(at, &at, 10) : 1;
        out->count = (is_negative ? -1 : 1) * (int64_t)MIN(count, INT64_MAX);
        for (; *at >= 'a' && *at <= 'z'; at++)
            if (strchr(sizes, *at))
                size = (uint8_t)(1 << (strchr(sizes, *at) - sizes));
            else if (strchr("xzotducafsi", *at))
                out->letter = *at;
            else if (*at != 'r')
                return debugger_error(debugger, "Undefined output format \"%c\".", *at);
    }
    out->letter = out->letter ?: 'x';
    out->size =
        size && !(out->letter == 's' && size == 8) ? size : default_size(debugger, out->letter);
    *text = skip_spaces(at);
    return true;
}

static bool show_number(struct examiner *examiner)
{
    struct debugger *debugger = examiner->debugger;
    AUTO_ERROR error = {0};
    AUTO_VALUE *value =
        value_in_memory(&examiner->scope, examiner->state->next, examiner->unit_size, &error);
    if (!value || !value_append(&examiner->scope, value, &examiner->options, STYLE_BARE,
                                &debugger->out, &error))
        return debugger_fail(debugger, &error);
    examiner->state->next += examiner->unit_size;
    return true;
}

static bool has_character_at(const struct examiner *examiner, uint64_t address, bool *is_nul)
{
    uint32_t unit = 0;
    const bool is_there =
        program_read(examiner->scope.program, address, &unit, examiner->unit_size, NULL);
    *is_nul = is_there && !unit;
    return is_there;
}

static bool show_string(struct examiner *examiner)
{
    uint64_t *next = &examiner->state->next;
    if (!memory_append_string(&examiner->scope, *next, examiner->unit_size, &examiner->options,
                              &examiner->debugger->out, NULL))
        return false;
    bool is_nul = false;
    for (uint64_t left = examiner->options.elements ?: UINT64_MAX;
         left && !is_nul && has_character_at(examiner, *next, &is_nul); left--)
        *next += examiner->unit_size;
    return true;
}

static bool show_item(struct examiner *examiner)
{
    struct examination *state = examiner->state;
    if (state->letter != 'i')
        return state->letter == 's' ? show_string(examiner) : show_number(examiner);
    const size_t length = print_instruction(examiner->debugger, &examiner->code, state->next);
    state->next += length;
    return length > 0;
}

static void start_line(const struct examiner *examiner)
{
    struct debugger *debugger = examiner->debugger;
    const uint64_t address = examiner->state->next;
    buffer_format(&debugger->out, "%s0x%jx",
                  examiner->state->letter == 'i' ? code_marker(debugger, address) : "", address);
    append_code_label(debugger, address, &debugger->out);
    buffer_byte(&debugger->out, ':');
}

/* To the start of the string that ends just before the address. */
static void step_back_over_string(const struct examiner *examiner, uint64_t *address)
{
    const uint64_t size = examiner->unit_size;
    bool is_nul;
    if (has_character_at(examiner, *address - size, &is_nul) && is_nul)
        *address -= size;
    for (uint64_t left = examiner->options.elements ?: UINT64_MAX;
         left && has_character_at(examiner, *address - size, &is_nul) && !is_nul; left--)
        *address -= size;
}

static bool step_back(struct examiner *examiner, uint64_t count)
{
    uint64_t *next = &examiner->state->next;
    AUTO_ERROR error = {0};
    if (examiner->state->letter == 'i')
        return code_step_back(examiner->scope.program, &examiner->code, count, next, &error) ||
               debugger_fail(examiner->debugger, &error);
    if (examiner->state->letter != 's') {
        *next -= count * examiner->unit_size;
        return true;
    }
    for (; count && debugger_goes_on(examiner->debugger); count--) {
        const uint64_t end = *next;
        step_back_over_string(examiner, next);
        if (*next == end)
            return debugger_error(examiner->debugger, "Cannot access memory at address 0x%jx",
                                  end - examiner->unit_size);
    }
    return true;
}

/* $_ is the last address that was shown, and $__ what is there. */
static void remember(const struct examiner *examiner, uint64_t address)
{
    const struct expression_scope *scope = &examiner->scope;
    AUTO_VALUE *pointer = value_of_address(
        scope->program, type_of_integer(scope->program, examiner->unit_size), address);
    convenience_set(scope->kept, "_", pointer);
    AUTO_VALUE *contents = strchr("si", examiner->state->letter)
                               ? value_of_void()
                               : value_in_memory(scope, address, examiner->unit_size, NULL);
    if (contents)
        convenience_set(scope->kept, "__", contents);
}

static bool show_items(struct examiner *examiner, uint64_t count)
{
    struct examination *state = examiner->state;
    struct debugger *debugger = examiner->debugger;
    const uint64_t per_line = strchr("si", state->letter) ? 1
                              : state->size <= 2          ? 8
                                                          : 16U / state->size;
    uint64_t last = 0;
    for (uint64_t i = 0; i < count; i++) {
        if (i % per_line == 0)
            start_line(examiner);
        buffer_byte(&debugger->out, '\t');
        last = state->next;
        if (!show_item(examiner))
            return false;
        /* A string that cannot be read would be followed by the same one again. */
        const bool is_last = i + 1 == count || last == state->next || !debugger_goes_on(debugger);
        if (is_last || (i + 1) % per_line == 0)
            buffer_byte(&debugger->out, '\n');
        if (is_last)
            break;
    }
    if (count)
        remember(examiner, last);
    return debugger_goes_on(debugger);
}

static bool examine(struct examiner *examiner)
{
    struct examination *state = examiner->state;
    if (state->count >= 0)
        return show_items(examiner, (uint64_t)state->count);
    if (!step_back(examiner, (uint64_t)-state->count))
        return false;
    const uint64_t first = state->next;
    const bool is_shown = show_items(examiner, (uint64_t)-state->count);
    state->next = first;
    return is_shown;
}

void examine_next_at(struct debugger *debugger, uint64_t address)
{
    debugger->examination.next = address;
    debugger->examination.has_address = true;
}

bool examine_command(struct debugger *debugger, const char *arguments)
{
    struct examination asked = debugger->examination;
    asked.count = *arguments || asked.count <= 0 ? 1 : asked.count;
    if (!take_format(debugger, &arguments, &asked))
        return false;
    if (!*arguments && !asked.has_address)
        return debugger_error(debugger, "Argument required (starting display address).");
    if (*arguments && !debugger_evaluate_address(debugger, arguments, &asked.next))
        return false;
    struct examiner examiner = {debugger, &asked, debugger_scope(debugger), debugger->print,
                                .unit_size = asked.letter == 'i' ? 1 : asked.size};
    examiner.scope.language = DW_LANG_C;
    examiner.options.letter = asked.letter;
    examiner.options.pads_digits = true;
    if (asked.letter == 'i' && !code_options(debugger, &examiner.code))
        return false;
    const bool is_shown = examine(&examiner);
    if (is_shown) {
        asked.size = asked.letter == 's' ? 1 : asked.size;
        asked.has_address = true;
        debugger->examination = asked;
    }
    return is_shown;
}
