/* fastbt inspect */
#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/inspect/facts.h"

static const char help[] =
    "Usage: fastbt inspect [OPTIONS] FILE\n"
    "Reports what the compilers and the linker left in an executable or library:\n"
    "debug sections, indexes, discarded and folded code, CFI and frame pointers,\n"
    "and how much of it libdw resolves. Ends with findings, each with its remedy.\n"
    "\n"
    "  --json             the report as JSON\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "\n"
    "Example: fastbt inspect ./server\n";

static void print_survey(const struct survey *survey, bool is_json)
{
    struct facts facts;
    struct findings findings = {0};
    facts_of(survey, &facts);
    findings_add_survey(&findings, survey);
    if (is_json) {
        json_t *report = json_pack("{si}", "schema", JSON_SCHEMA);
        json_object_update(report, facts.json);
        json_object_set_new(report, "findings", findings_json(&findings));
        json_print(console(), report);
    } else {
        AUTO_BUFFER text = {0};
        facts_append(&facts, &text);
        findings_append(&findings, false, &text);
        sink_flush(console(), &text);
    }
    findings_deinit(&findings);
    facts_deinit(&facts);
}

enum status inspect_main(int count, char **words)
{
    const struct command_line line = {"inspect", help, .groups = FILE_OPTIONS | JSON_OPTION};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (settings.operands.count != 1)
        return wrong_usage(&line, "give one executable or library");
    struct survey survey = {0};
    survey.session = settings_start_session(&settings);
    AUTO_ERROR error = {0};
    if (!survey_file(&survey, settings.operands.items[0], &error))
        say("%s: %s", survey.path, error.message);
    else
        print_survey(&survey, settings.is_json);
    sink_say_warnings(console(), session_diag(survey.session));
    survey_deinit(&survey);
    return error.code ? STATUS_NO_ANSWER : STATUS_CLEAN;
}
