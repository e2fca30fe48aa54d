/* Completion of the last name in an expression. */
#include <ctype.h>

#include "cmd/engine/name.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/values.h"

static void offer_dollar_names(const struct expression_scope *scope, struct completions *out)
{
    const struct kept_list variables = convenience_list(scope->kept);
    array_each (variable, &variables)
        completions_offer(out, arena_format(&out->arena, "$%s", variable->name));
    const struct arch *arch = program_target(scope->program)->arch;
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
    const struct expression_scope scope = debugger_scope(debugger);
    if (*word == '$')
        offer_dollar_names(&scope, out);
    else
        name_complete(&scope, text, word, &out->arena, &out->matches);
}
