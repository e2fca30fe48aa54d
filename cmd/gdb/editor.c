#include "cmd/gdb/editor.h"

#include <histedit.h>
#include <poll.h>
#include <unistd.h>
#include <wchar.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/typed_lines.h"
#include "core/base/library.h"
#include "core/base/text.h"

enum { HISTORY_LINES = 1000, SCREEN_WIDTH = 80 };

#define LIBEDIT_FUNCTIONS(each)                                                                    \
    each(el_init) each(el_reset) each(el_set) each(el_source) each(el_gets) each(el_line)          \
        each(el_insertstr) each(history_init) each(history)

static const struct {
    LIBEDIT_FUNCTIONS(LIBRARY_MEMBER)
} * libedit;

static struct {
    struct debugger *debugger;
    EditLine *state;
    History *history;
    const char *prompt;
    struct buffer line;
} editor;

static bool load_library(void)
{
    static const char *const names[] = {LIBEDIT_FUNCTIONS(LIBRARY_NAME) NULL};
    static struct library library = {SONAME_edit, .names = names};
    libedit = library_functions(&library);
    return libedit;
}

static const char *current_prompt(EditLine *state)
{
    (void)state;
    return editor.prompt;
}

/* Ctrl-C is held back except while waiting, so that none falls between the test and the wait. */
static bool wait_for_key(EditLine *state)
{
    sigset_t held, before;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    int ready = -1;
    while (ready < 0 && debugger_goes_on(editor.debugger)) {
        ready = ppoll(&(struct pollfd){STDIN_FILENO, .events = POLLIN}, 1, NULL, &before);
        /* The line is drawn again after Ctrl-Z, or in a window of a new size. */
        if (ready < 0 && debugger_goes_on(editor.debugger)) {
            libedit->el_set(state, EL_REFRESH);
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ready > 0;
}

static int read_key(EditLine *state, wchar_t *key)
{
    mbstate_t partial = {0};
    for (char byte; wait_for_key(state) && read(STDIN_FILENO, &byte, 1) == 1;) {
        const size_t size = mbrtowc(key, &byte, 1, &partial);
        if (size <= 1)
            return 1;
        if (size == (size_t)-1)
            partial = (mbstate_t){0};
    }
    return -1;
}

static void list_matches(const string_array *matches)
{
    AUTO_BUFFER text = {0};
    size_t column = SCREEN_WIDTH;
    array_each (match, matches) {
        const size_t size = strlen(*match) + strlen("  ");
        const bool wraps = column + size > SCREEN_WIDTH;
        column = wraps ? size : column + size;
        buffer_string(&text, wraps ? "\n" : "  ");
        append_printable(span_of_string(*match), &text);
    }
    fprintf(editor.debugger->settings->sink->out, "%s\n", buffer_text(&text));
}

/* Inserts what all matches share; if that is nothing, lists them. */
static unsigned char on_tab(EditLine *state, int key)
{
    (void)key;
    const LineInfo *info = libedit->el_line(state);
    AUTO_FREE char *line = string_format("%.*s", (int)(info->cursor - info->buffer), info->buffer);
    CLEANUP(completions_deinit) struct completions found = {0};
    complete_line(editor.debugger, line, &found);
    if (!found.matches.count)
        return CC_ERROR;
    const char *first = found.matches.items[0];
    const size_t typed = strlen(found.word);
    const size_t shared = MAX(completions_shared_length(&found), typed);
    const bool is_whole = found.matches.count == 1 && shared && first[shared - 1] != '/';
    AUTO_FREE char *more =
        string_format("%.*s%s", (int)(shared - typed), first + typed, is_whole ? " " : "");
    if (*more)
        return libedit->el_insertstr(state, more) ? CC_ERROR : CC_REFRESH;
    list_matches(&found.matches);
    return CC_REDISPLAY;
}

/* False if it only repeats the last line. */
static bool enter_line(const char *line)
{
    HistEvent event;
    return libedit->history(editor.history, &event, H_ENTER, line) > 0;
}

static void enter_earlier_line(const char *line)
{
    enter_line(line);
}

bool editor_open(struct debugger *debugger)
{
    const struct sink *sink = debugger->settings->sink;
    editor.state =
        load_library() ? libedit->el_init("fastbt", stdin, sink->out, sink->errors) : NULL;
    if (!editor.state)
        return false;
    HistEvent event;
    editor.debugger = debugger;
    editor.history = libedit->history_init();
    libedit->history(editor.history, &event, H_SETSIZE, HISTORY_LINES);
    libedit->history(editor.history, &event, H_SETUNIQUE, 1);
    typed_lines_read(enter_earlier_line);
    libedit->el_set(editor.state, EL_HIST, libedit->history, editor.history);
    libedit->el_set(editor.state, EL_EDITOR, "emacs");
    libedit->el_set(editor.state, EL_SIGNAL, 1);
    libedit->el_set(editor.state, EL_GETCFN, read_key);
    libedit->el_set(editor.state, EL_PROMPT, current_prompt);
    libedit->el_set(editor.state, EL_ADDFN, "complete", "Complete a word", on_tab);
    libedit->el_set(editor.state, EL_BIND, "^I", "complete", NULL);
    libedit->el_set(editor.state, EL_BIND, "^R", "em-inc-search-prev", NULL);
    libedit->el_set(editor.state, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    libedit->el_source(editor.state, NULL);
    return true;
}

/* The run is at its end. el_end would lose the copies that EL_ADDFN made, so nothing is freed. */
void editor_close(void)
{
    libedit->el_reset(editor.state);
    buffer_deinit(&editor.line);
}

const char *editor_read(const char *prompt)
{
    int count;
    editor.prompt = prompt;
    /* libedit would show the prompt first, and the terminal would swallow a quick Ctrl-D. */
    libedit->el_set(editor.state, EL_PREP_TERM, 1);
    const char *line = libedit->el_gets(editor.state, &count);
    if (!line)
        return NULL;
    editor.line.size = 0;
    buffer_format(&editor.line, "%.*s", (int)strcspn(line, "\r\n"), line);
    if (editor.line.size && enter_line(buffer_text(&editor.line)) &&
        !editor.debugger->control.saves_no_history)
        typed_lines_add(buffer_text(&editor.line));
    return buffer_text(&editor.line);
}
