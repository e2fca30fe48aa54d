/* handles PROGRAM CORE CORE: what is held outlasts its program and its session; frames do not. */
#include "cmd/engine/type.h"
#include "tests/client/client.h"

static void check_stale(const struct expression_scope *scope)
{
    AUTO_ERROR error = {0};
    struct frame_layout layout;
    CHECK(!value_evaluate(scope, "account", &error) && error.code == ERROR_STALE);
    error_clear(&error);
    CHECK(!frame_find_layout(scope->program, scope->frame, &layout, &error) &&
          error.code == ERROR_STALE);
}

static void check_errors(const struct expression_scope *scope)
{
    AUTO_ERROR error = {0};
    CHECK(!value_evaluate(scope, "nowhere", &error) && error.code == ERROR_NOT_FOUND);
    CHECK(!value_evaluate(scope, "1 +", &error) && error.code == ERROR_EXPRESSION);
    CHECK(!value_evaluate(scope, "*(int *)24 + 1", &error) && error.code == ERROR_FAULT &&
          error.address == 24);
}

void check_handles(char *const *words)
{
    struct kept_values *kept = kept_values_create();
    struct session *session = start_session(NULL, NULL);
    struct program *program = open_core(session, words[1], words[0]);
    session_release(session);
    struct expression_scope scope = scope_in(program, "settle", kept);
    check_errors(&scope);
    AUTO_VALUE *unread = value_evaluate(&scope, "*account", NULL);
    struct held_value *entry = value_evaluate(&scope, "account->entries[0]", NULL);
    CHECK(unread && entry);
    AUTO_FREE char *before = text_of(&scope, unread);
    const struct type *type = value_describe(entry).type;
    type_hold(type);
    value_release(entry);
    struct report report;
    CHECK(report_build(program, &(struct report_options){.summary = true}, &report, NULL));

    program_set_options(program, (struct stack_options){.past_main = true});
    check_stale(&scope);
    scope = scope_in(program, "settle", kept);
    session = start_session(NULL, NULL);
    scope.program = program = program_reopen(program, session, words[0]);
    check_stale(&scope);
    scope = scope_in(program, "settle", kept);
    program_close(program);
    scope.program = program = open_core(session, words[2], words[0]);
    session_release(session);
    check_stale(&scope);

    scope = scope_in(program, "settle", kept);
    check_prints(&scope, "account->number", "2");
    AUTO_FREE char *after = text_of(&scope, unread);
    CHECK(strstr(before, "number = 1,") && strcmp(before, after) == 0);
    AUTO_BUFFER body = {0};
    CHECK(type_append_body(program, type, &(struct type_options){.language = scope.language}, &body,
                           NULL));
    CHECK(strstr(buffer_text(&body), "enum currency currency;"));
    CHECK(strcmp(report.threads.items[0].frames.items[0].location->function, "settle") == 0);

    report_deinit(&report);
    type_release(type);
    program_close(program);
    kept_values_destroy(kept);
    fprintf(findings, "%s\n", after);
}
