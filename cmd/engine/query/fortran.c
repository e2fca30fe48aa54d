/* Questions about Fortran's common blocks and modules. */
#include "cmd/engine/fortran.h"

#include "cmd/engine/format/type_name.h"
#include "cmd/engine/lookup/definitions.h"
#include "cmd/engine/query/question.h"

void names_in_common_blocks(const struct expression_scope *scope, struct arena *arena,
                            common_name_array *out)
{
    if (!scope_is_current(scope, NULL))
        return;
    AUTO_QUESTION question = {0};
    const size_t start = out->count;
    until_sound (scope->program) {
        out->count = start;
        lookup_common_blocks(&question_start(&question, scope)->scope, arena, out);
    }
}

/* False unless it is of that module, and its type matches. */
static bool describe_member(const struct definition *member, const char *module,
                            struct pattern *types, struct buffer *out)
{
    const size_t length = strlen(module);
    if (!member->type || !language_is_fortran(member->language) ||
        strncmp(member->name, module, length) != 0 || member->name[length] != ':')
        return false;
    out->size = 0;
    append_fortran_type(member->type, false, out);
    if (!pattern_matches(types, buffer_text(out)))
        return false;
    out->size = 0;
    append_fortran_declaration(member->type, member->name, out);
    return true;
}

bool modules_list(const struct expression_scope *scope, const struct module_query *query,
                  void (*take)(void *context, const struct module_entry *entry), void *context,
                  struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    definition_array modules = {0}, members = {0};
    until_sound (scope->program) {
        struct frame_context *frame = question_start(&question, scope)->scope.context;
        modules.count = members.count = 0;
        lookup_definitions(frame, 1 << NAME_NAMESPACE, query->modules, &modules);
        if (modules.count && query->subject != OF_MODULES)
            lookup_definitions(frame,
                               query->subject == OF_MODULE_VARIABLES ? 1 << NAME_VARIABLE
                                                                     : 1 << NAME_FUNCTION,
                               query->names, &members);
    }
    AUTO_BUFFER text = {0};
    array_each (module, &modules) {
        if (query->subject == OF_MODULES)
            take(context, &(struct module_entry){module->name, module->file, module->line,
                                                 module->name, module->name, module});
        array_each (member, &members)
            if (describe_member(member, module->name, query->types, &text))
                take(context, &(struct module_entry){module->name, member->file, member->line,
                                                     buffer_text(&text), member->name, member});
    }
    array_deinit(&modules);
    array_deinit(&members);
    return pattern_check(query->modules, error) && pattern_check(query->names, error) &&
           pattern_check(query->types, error) && question_succeeded(scope->program, NULL, error);
}
