/* Expressions, as commands take them: in the selected frame, and in its language. */
#include <dwarf.h>

#include "cmd/engine/type.h"
#include "cmd/gdb/context.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

/* Like gdb, a frame without a language leaves the last one in force. */
static void take_frame_language(struct debugger *debugger, const struct frame_facts *selected)
{
    struct frame_facts frame;
    if (!debugger->language && selected->language && selected->language != debugger->frame_language)
        debugger->has_warned_of_language = false;
    if (selected->language)
        debugger->frame_language = selected->language;
    for (size_t level = 0; !debugger->frame_language && debugger_frame_at(debugger, level, &frame);
         level++)
        debugger->frame_language = frame.language;
}

void debugger_set_number(struct debugger *debugger, const char *name, int32_t number)
{
    AUTO_VALUE *value = value_of_int(number);
    convenience_set(debugger->kept, name, value);
}

struct expression_scope debugger_scope(struct debugger *debugger)
{
    struct expression_scope scope = {debugger_program(debugger), .kept = debugger->kept};
    struct frame_facts frame;
    if (debugger->program && debugger_frame(debugger, &frame)) {
        scope.frame = frame.id;
        take_frame_language(debugger, &frame);
    }
    /* The engine numbers threads by their places. */
    if (debugger->inferior && debugger->program)
        debugger_set_number(debugger, "_thread",
                            (int32_t)debugger_thread_number(debugger, debugger->thread));
    scope.language = debugger->language ?: debugger->frame_language ?: DW_LANG_C;
    scope.options = (struct expression_options){
        .refusal = language_refusal(debugger, scope.language)
                       ?: settings_refusal(debugger, SPOILS_EXPRESSIONS),
        .charset = debugger->print.charset,
        .radix = debugger->input_radix,
        .finds_dynamic_members = debugger->print.dynamic_types,
        .ignores_case = debugger->case_sensitivity == CASE_IGNORED,
        .read_setting = describe_setting,
        .context = debugger,
        .user_macros = &debugger->user_macros,
    };
    const struct listing *listing = &debugger->listing;
    if (listing->place.file)
        scope.options.listed =
            (struct source_line){listing->place.full_path,
                                 (uint32_t)listing->next ?: listing->place.line, listing->address};
    return scope;
}

static struct held_value *evaluate_in(struct debugger *debugger,
                                      const struct expression_scope *scope, const char *text)
{
    if (!*text) {
        debugger_error(debugger, "Argument required (expression to compute).");
        return NULL;
    }
    AUTO_ERROR error = {0};
    struct held_value *value = debugger_evaluate_in(debugger, scope, text, &error);
    if (!value && error.code == ERROR_REFUSED)
        debugger_notify(debugger, EVENT_REFUSED_CALL, 0);
    if (!value)
        debugger_fail(debugger, &error);
    return value;
}

struct held_value *debugger_evaluate(struct debugger *debugger, const char *text)
{
    const struct expression_scope scope = debugger_scope(debugger);
    return evaluate_in(debugger, &scope, text);
}

struct held_value *debugger_read(struct debugger *debugger, const char *text)
{
    AUTO_VALUE *unread = debugger_evaluate(debugger, text);
    if (!unread)
        return NULL;
    const struct value_facts facts = value_describe(unread);
    if (type_kind_of(facts.type) == TYPE_UNKNOWN && facts.in_memory) {
        debugger_error(debugger, "'%s' has unknown type; cast it to its declared type", text);
        return NULL;
    }
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    struct held_value *value = value_read(&scope, unread, &error);
    if (!value)
        debugger_fail(debugger, &error);
    return value;
}

/* A lone number or `$name` is the same in every language. */
static bool is_universal(const char *text)
{
    text += *text == '-';
    return *text && strchr("$0123456789", *text) &&
           !text[1 + strspn(text + 1, "0123456789abcdefghijklmnopqrstuvwxyzABCDEF_")];
}

bool debugger_evaluate_integer(struct debugger *debugger, const char *text, int64_t *out)
{
    struct expression_scope scope = debugger_scope(debugger);
    if (is_universal(text))
        scope.options.refusal = NULL;
    AUTO_VALUE *value = evaluate_in(debugger, &scope, text);
    if (!value)
        return false;
    AUTO_ERROR error = {0};
    scope.frame = debugger_scope(debugger).frame; /* a register may have changed */
    return value_to_integer(&scope, value, out, &error) || debugger_fail(debugger, &error);
}

bool debugger_evaluate_condition(struct debugger *debugger, const char *text, bool *out)
{
    AUTO_VALUE *value = debugger_evaluate(debugger, text);
    if (!value)
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    const struct value_facts facts = value_describe(value);
    AUTO_ERROR error = {0};
    int64_t number = 0;
    if (facts.kind == TYPE_STRUCTURE && facts.is_known) {
        for (size_t i = 0; i < facts.bytes.size; i++)
            number |= facts.bytes.data[i];
    } else if (facts.kind != TYPE_VOID && !value_to_integer(&scope, value, &number, &error)) {
        return debugger_fail(debugger, &error);
    }
    *out = number != 0;
    return true;
}

bool debugger_evaluate_address(struct debugger *debugger, const char *text, uint64_t *out)
{
    int64_t number;
    if (!debugger_evaluate_integer(debugger, text, &number))
        return false;
    *out = truncate_to((uint64_t)number, debugger_word_size(debugger));
    return true;
}

bool assignment_command(struct debugger *debugger, const char *text)
{
    AUTO_VALUE *value = debugger_evaluate(debugger, text);
    return value != NULL;
}

bool init_if_undefined_command(struct debugger *debugger, const char *text)
{
    const char *equals = strchr(text, '=');
    if (*text != '$' || !equals)
        return debugger_error(debugger, "Init-if-undefined requires an assignment expression.");
    AUTO_FREE char *name = string_trimmed(text + 1, (size_t)(equals - text - 1));
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_VALUE *value = convenience_read(&scope, name, NULL);
    return !value || value_describe(value).kind != TYPE_VOID || assignment_command(debugger, text);
}
