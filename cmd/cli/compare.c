/* fastbt compare */
#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/inspect/crashes.h"
#include "cmd/inspect/facts.h"
#include "cmd/inspect/resolution.h"

static const char help[] =
    "Usage: fastbt compare [OPTIONS] A B\n"
    "       fastbt compare [OPTIONS] CORE_A EXE_A CORE_B EXE_B\n"
    "Puts two links of a program side by side, and checks that every function in\n"
    "both resolves to the same files, lines and inlined calls. With cores, compares\n"
    "two crashes thread by thread. Exits with 0 if they are alike, and 3 if not.\n"
    "\n"
    "  --verbose          show every disagreement\n"
    "  --json             the report as JSON\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "\n"
    "Example: fastbt compare server.gold server.lld\n";

enum { DISAGREEMENTS_SHOWN = 10 };

static void append_resolution(const struct resolution *resolution, bool shows_all,
                              struct buffer *out)
{
    const size_t count = resolution->disagreements.count,
                 shown = shows_all ? count : MIN(count, DISAGREEMENTS_SHOWN);
    buffer_format(out,
                  "\nFunctions: %ju resolve alike, %zu do not, %ju differ in size, %ju only in A, "
                  "%ju only in B\n",
                  resolution->alike, count, resolution->resized, resolution->only_in[0],
                  resolution->only_in[1]);
    for (size_t i = 0; i < shown; i++) {
        const struct disagreement *each = &resolution->disagreements.items[i];
        buffer_format(out, "  %s+0x%jx\n    A: %s\n    B: %s\n", each->function, each->offset,
                      each->answers[0], each->answers[1]);
    }
    if (shown < count)
        buffer_format(out, "  and %zu more, which --verbose shows\n", count - shown);
}

static json_t *resolution_json(const struct resolution *resolution)
{
    json_t *list = json_array();
    array_each (each, &resolution->disagreements)
        json_array_append_new(list, json_pack("{ss so ss ss}", "function", each->function, "offset",
                                              json_address(each->offset), "a", each->answers[0],
                                              "b", each->answers[1]));
    return json_pack("{sI sI sI sI so}", "alike", (json_int_t)resolution->alike, "different_size",
                     (json_int_t)resolution->resized, "only_in_a",
                     (json_int_t)resolution->only_in[0], "only_in_b",
                     (json_int_t)resolution->only_in[1], "disagreements", list);
}

static enum status judge(const struct survey surveys[2], const struct resolution *resolution,
                         struct findings *out)
{
    static const char relink[] = "Link the same object files both ways, and compare those.";
    if (!surveys[0].dwarf || !surveys[1].dwarf)
        return STATUS_NO_ANSWER;
    if (resolution->is_unrelated)
        findings_add(
            out, (struct finding){0, "unrelated", .remedy = relink},
            "These look like unrelated programs: they share no source file, or no function.");
    else if (resolution->disagreements.count)
        findings_add(out, (struct finding){0, "disagreement", .remedy = relink},
                     "Functions of the same size (%zu) give different files, lines or inlined "
                     "calls, starting with %s.",
                     resolution->disagreements.count, resolution->disagreements.items[0].function);
    else if (!resolution->alike)
        findings_add(out, (struct finding){0, "different-code", .remedy = relink},
                     "Every function that they share differs in size, so none could be checked.");
    return out->list.count ? STATUS_NOT_CLEAN : STATUS_CLEAN;
}

static enum status print_comparison(const struct settings *settings, const struct survey surveys[2])
{
    static const char *const verdicts[] = {
        [STATUS_CLEAN] = "They resolve alike.",
        [STATUS_NO_ANSWER] = "Without debug information for both, they cannot be checked.",
        [STATUS_NOT_CLEAN] = "They do not resolve alike."};
    struct resolution resolution;
    struct findings findings = {0};
    struct facts facts[2];
    resolution_compare(surveys, &resolution);
    const enum status status = judge(surveys, &resolution, &findings);
    for (size_t side = 0; side < 2; side++) {
        facts_of(&surveys[side], &facts[side]);
        findings_add_survey(&findings, &surveys[side]);
    }
    if (settings->is_json) {
        json_print(console(),
                   json_pack("{si so sO sO so so}", "schema", JSON_SCHEMA, "resolve_alike",
                             verdict_json(status), "a", facts[0].json, "b", facts[1].json,
                             "functions", resolution_json(&resolution), "findings",
                             findings_json(&findings)));
    } else {
        AUTO_BUFFER text = {0};
        facts_append_side_by_side(&facts[0], &facts[1], &text);
        append_resolution(&resolution, settings->is_verbose, &text);
        buffer_format(&text, "%s\n", verdicts[status]);
        findings_append(&findings, true, &text);
        sink_flush(console(), &text);
    }
    facts_deinit(&facts[0]);
    facts_deinit(&facts[1]);
    findings_deinit(&findings);
    resolution_deinit(&resolution);
    return status;
}

static bool survey_operand(const struct settings *settings, size_t number, struct survey *survey)
{
    AUTO_ERROR error = {0};
    if (!survey_file(survey, settings->operands.items[number], &error))
        say("%s: %s", survey->path, error.message);
    else if (!survey->dwarf)
        say("%s has no debug information", survey->path);
    sink_say_warnings(console(), session_diag(survey->session));
    return !error.code;
}

static enum status compare_files(const struct settings *settings)
{
    struct survey surveys[2] = {0};
    surveys[0].session = settings_start_session(settings);
    surveys[1].session = settings_start_session(settings);
    const enum status status =
        survey_operand(settings, 0, &surveys[0]) && survey_operand(settings, 1, &surveys[1])
            ? print_comparison(settings, surveys)
            : STATUS_NO_ANSWER;
    survey_deinit(&surveys[0]);
    survey_deinit(&surveys[1]);
    return status;
}

enum status compare_main(int count, char **words)
{
    const struct command_line line = {"compare", help, .groups = FILE_OPTIONS | JSON_OPTION};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (settings.operands.count == 2)
        return compare_files(&settings);
    if (settings.operands.count != 4)
        return wrong_usage(&line, "give two programs, or two cores each with its executable");
    struct crash_files files[2] = {0};
    sort_operands(settings.operands.items, 2, &files[0]);
    sort_operands(settings.operands.items + 2, 2, &files[1]);
    return compare_crashes(&settings, files);
}
