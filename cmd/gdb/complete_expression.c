/* Completion of the last name in an expression. */
#include <ctype.h>

#include "cmd/gdb/commands.h"

/* Only damaged DWARF has a class with more. */
enum { MAX_BASES = 1000 };

static void offer_members(const struct type *type, int *budget, struct completions *out)
{
    array_each (member, type_members(type)) {
        if (member->name && (member->kind == MEMBER_FIELD || member->kind == MEMBER_STATIC))
            completions_offer(out, member->name);
        else if ((member_is_base(member) || member->kind == MEMBER_FIELD) && --*budget > 0)
            offer_members(member->type, budget, out);
    }
}

static void offer_dollar_names(struct debugger *debugger, struct completions *out)
{
    const struct arch *arch = debugger_evaluator(debugger).scope.context->program->process.arch;
    array_each (variable, &debugger->kept.variables)
        completions_offer(out, arena_format(&out->arena, "$%s", variable->name));
    for (size_t i = 0; i < arch->slot_count; i++)
        completions_offer(out, arena_format(&out->arena, "$%s", arch->slots[i].name));
}

void complete_expression(struct debugger *debugger, const char *text, struct completions *out)
{
    text += *text == '/' ? strcspn(text, SPACES) : 0;
    const char *word = text + strlen(text);
    while (word > text &&
           (isalnum((unsigned char)word[-1]) || strchr("_$:", word[-1]) || (word[-1] & 0x80)))
        word--;
    out->word = word;
    const struct evaluator evaluator = debugger_evaluator(debugger);
    if (*word == '$') {
        offer_dollar_names(debugger, out);
    } else if (word > text &&
               (word[-1] == '.' || (word - text > 1 && !strncmp(word - 2, "->", 2)))) {
        int budget = MAX_BASES;
        offer_members(expression_completed_class(&evaluator, text) ?: &unknown_type, &budget, out);
    } else if (debugger->is_loaded) {
        lookup_completions(&evaluator.scope, word, &out->arena, &out->matches);
    }
}
