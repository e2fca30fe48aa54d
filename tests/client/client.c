/* client FINDINGS CHECK WORD... */
#include "tests/client/client.h"

#include <dwarf.h>
#include <locale.h>
#include <unistd.h>

FILE *findings;

void check_failed(const char *file, int line, const char *condition)
{
    fprintf(findings, "%s:%d: failed: %s\n", file, line, condition);
    fflush(findings);
    _exit(1);
}

struct session *start_session(const char *debug_folder, struct cancel *cancel)
{
    struct session_options options = {.paths = {.no_system_debug_dir = true, .no_debuginfod = true},
                                      .observer.cancel = cancel};
    if (debug_folder)
        array_push(&options.paths.debug_dirs, debug_folder);
    struct session *session = session_create(&options);
    array_deinit(&options.paths.debug_dirs);
    return session;
}

struct program *open_core(struct session *session, const char *core, const char *executable)
{
    const struct program_request request = {core, .executable = executable};
    struct program *program = program_open(session, &request, NULL);
    CHECK(program);
    return program;
}

struct expression_scope scope_in(struct program *program, const char *function,
                                 struct kept_values *kept)
{
    struct frame_facts frame;
    size_t level = 0;
    do
        CHECK(program_frame(program, 0, level++, &frame, NULL));
    while (strcmp(frame.location->function ?: "", function) != 0);
    return (struct expression_scope){program, frame.id, kept, .language = DW_LANG_C};
}

char *text_of(const struct expression_scope *scope, struct held_value *value)
{
    const struct format_options options = FORMAT_DEFAULTS;
    AUTO_BUFFER text = {0};
    AUTO_VALUE *read = value_read(scope, value, NULL);
    CHECK(read && value_append(scope, read, &options, STYLE_PRINT, &text, NULL));
    return string_format("%s", buffer_text(&text));
}

void check_prints(const struct expression_scope *scope, const char *expression, const char *text)
{
    AUTO_ERROR error = {0};
    AUTO_VALUE *value = value_evaluate(scope, expression, &error);
    AUTO_FREE char *shown = value ? text_of(scope, value) : NULL;
    if (!shown || strcmp(shown, text) != 0)
        fprintf(findings, "%s gives %s, not %s\n", expression, shown ?: error.message, text);
    CHECK(shown && strcmp(shown, text) == 0);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        int word_count;
        void (*run)(char *const *words);
    } checks[] = {{"threads", 3, check_threads},  {"groups", 2, check_groups},
                  {"handles", 3, check_handles},  {"owners", 1, list_owners},
                  {"flat", 4, check_flat_memory}, {"cancel", 4, check_cancelling}};
    setlocale(LC_CTYPE, "C.UTF-8");
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (count != 3 + checks[i].word_count || strcmp(words[2], checks[i].name) != 0)
            continue;
        findings = fopen(words[1], "we");
        if (!findings)
            break;
        checks[i].run(words + 3);
        return fclose(findings) != 0;
    }
    return 2;
}
