/* x: memory as numbers, strings or instructions. */
#include "cmd/gdb/code.h"
#include "core/base/text.h"

struct examiner {
    struct debugger *debugger;
    struct examination *state;
    struct evaluator evaluator;
    struct format_options options;
    struct disassembler disassembler;
    const struct type *unit;
};

static uint8_t default_size(const struct debugger *debugger, char letter)
{
    const uint8_t last = debugger->examination.size ?: 4;
    switch (letter) {
    case 'a':
        return debugger->program.process.arch->word_size;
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
    *text = at + strspn(at, SPACES);
    return true;
}

static const struct type *unit_type(struct program *program, const struct examination *state)
{
    static const char *const names[] = {"int8_t", "int16_t", "int32_t", "int64_t"};
    const uint8_t size = state->letter == 'i' ? 1 : state->size;
    const bool is_text = state->letter == 's';
    return type_make(program,
                     (struct type){is_text ? TYPE_CHARACTER : TYPE_INTEGER, TYPE_IS_SIGNED, size,
                                   !is_text || size == 1 ? 0
                                   : size == 2           ? 'u'
                                                         : 'U',
                                   .name = names[__builtin_ctz(size)]});
}

static struct formatter formatter_of(const struct examiner *examiner, struct buffer *out)
{
    return (struct formatter){examiner->evaluator.scope.context, &examiner->options, out,
                              .language = DW_LANG_C};
}

static bool show_number(struct examiner *examiner, struct buffer *out)
{
    struct formatter formatter = formatter_of(examiner, out);
    const struct value value =
        value_fetch(formatter.context, value_at(examiner->unit, examiner->state->next));
    if (value.error)
        return debugger_error(examiner->debugger, "%s", value.error);
    format_value(&formatter, value);
    examiner->state->next += examiner->unit->size;
    return true;
}

static bool has_character_at(const struct examiner *examiner, uint64_t address, bool *is_nul)
{
    uint64_t unit;
    const bool is_there = process_read_uint(&examiner->debugger->program.process, address,
                                            examiner->unit->size, &unit);
    *is_nul = is_there && !unit;
    return is_there;
}

static void show_string(struct examiner *examiner, struct buffer *out)
{
    struct formatter formatter = formatter_of(examiner, out);
    uint64_t *next = &examiner->state->next;
    bool is_nul = false;
    format_string_at(&formatter, *next, UINT64_MAX, examiner->unit);
    for (uint64_t left = examiner->options.elements ?: UINT64_MAX;
         left && !is_nul && has_character_at(examiner, *next, &is_nul); left--)
        *next += examiner->unit->size;
}

static bool show_item(struct examiner *examiner)
{
    struct examination *state = examiner->state;
    AUTO_BUFFER text = {0};
    if (state->letter == 'i') {
        const size_t length =
            code_append(examiner->debugger, &examiner->disassembler, state->next, false);
        state->next += length;
        return length;
    }
    if (state->letter == 's')
        show_string(examiner, &text);
    else if (!show_number(examiner, &text))
        return false;
    append_printable(buffer_span(&text), &examiner->debugger->out);
    return true;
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
    const uint64_t size = examiner->unit->size;
    bool is_nul;
    for (uint64_t count = 0;
         count < (examiner->options.elements ?: UINT64_MAX) &&
         has_character_at(examiner, *address - size, &is_nul) && !(is_nul && count);
         count++)
        *address -= size;
}

static bool step_back(struct examiner *examiner, uint64_t count)
{
    uint64_t *next = &examiner->state->next;
    if (examiner->state->letter == 'i')
        return code_step_back(examiner->debugger, &examiner->disassembler, count, next);
    if (examiner->state->letter != 's') {
        *next -= count * examiner->unit->size;
        return true;
    }
    for (; count && debugger_goes_on(examiner->debugger); count--) {
        const uint64_t end = *next;
        step_back_over_string(examiner, next);
        if (*next == end)
            return debugger_error(examiner->debugger, "Cannot access memory at address 0x%jx",
                                  end - examiner->unit->size);
    }
    return true;
}

/* $_ is the last address that was shown, and $__ what is there. */
static void remember(const struct examiner *examiner, uint64_t address)
{
    struct frame_context *context = examiner->evaluator.scope.context;
    const struct type *type = type_make(
        context->program, (struct type){TYPE_INTEGER, TYPE_IS_SIGNED, examiner->unit->size,
                                        .name = examiner->unit->name});
    const struct value contents = value_fetch(context, value_at(type, address));
    convenience_set(examiner->evaluator.kept, "_",
                    value_of_number(context, type_pointer_to(context->program, type), address));
    if (!contents.error)
        convenience_set(examiner->evaluator.kept, "__", contents);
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

bool examine_command(struct debugger *debugger, const char *arguments)
{
    struct examination asked = debugger->examination;
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No core file is loaded.");
    asked.count = *arguments || asked.count <= 0 ? 1 : asked.count;
    if (!take_format(debugger, &arguments, &asked))
        return false;
    if (!*arguments && !debugger->examination.letter)
        return debugger_error(debugger, "Argument required (starting display address).");
    if (*arguments && !debugger_evaluate_address(debugger, arguments, &asked.next))
        return false;
    struct examiner examiner = {debugger, &asked, debugger_evaluator(debugger), debugger->print,
                                .unit = unit_type(&debugger->program, &asked)};
    examiner.options.letter = asked.letter;
    examiner.options.pads_digits = true;
    if (asked.letter == 'i' && !code_open(debugger, &examiner.disassembler))
        return false;
    const bool is_shown = examine(&examiner);
    disassembler_close(&examiner.disassembler);
    if (is_shown) {
        asked.size = asked.letter == 's' ? 1 : asked.size;
        debugger->examination = asked;
    }
    return is_shown;
}
