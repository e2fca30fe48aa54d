/* handle and info signals: what a signal does to the program that `run` started. */
#include "cmd/engine/signals.h"
#include "cmd/gdb/debugger.h"

enum { LARGEST_NUMERIC_SIGNAL = 15 }; /* the others' numbers differ between systems */

static uint64_t bit_of(int32_t number)
{
    return 1ULL << (number - 1);
}

/* gdb keeps these two for itself, so they are neither passed on nor part of `all`. */
static uint64_t own_signals(void)
{
    return bit_of(SIGINT) | bit_of(SIGTRAP);
}

struct signal_table default_signal_table(void)
{
    /* glibc's threads signal each other with the first two real-time signals (nptl(7)). */
    static const int32_t routine[] = {SIGALRM, SIGURG,   SIGCHLD, SIGIO, SIGVTALRM,
                                      SIGPROF, SIGWINCH, 32,      33};
    uint64_t notable = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(routine); i++)
        notable &= ~bit_of(routine[i]);
    return (struct signal_table){.stops = notable, .prints = notable, .passes = ~own_signals()};
}

bool signal_set_has(uint64_t set, int32_t number)
{
    return number >= 1 && number <= LAST_SIGNAL && (set & bit_of(number));
}

static bool take_signal_name(const char **text, uint64_t *set)
{
    /* Scripts for several systems name signals that Linux lacks. */
    if (take_spellings(text, "SIGEMT SIGLOST SIGINFO SIGCANCEL SIGWAITING SIGLWP SIGPRIO SIGPOLL"))
        return true;
    for (int32_t number = 1; number <= LAST_SIGNAL; number++) {
        AUTO_BUFFER name = {0};
        append_signal_name(number, &name);
        if (take_keyword(text, buffer_text(&name))) {
            *set |= bit_of(number);
            return true;
        }
    }
    return false;
}

/* A name, a number, or a range such as 14-15. */
static bool take_signals(struct debugger *debugger, const char **text, uint64_t *set)
{
    int64_t first;
    if (take_signal_name(text, set))
        return true;
    if (**text == '-' || !take_number(text, &first))
        return debugger_error(debugger, "Unrecognized or ambiguous flag word: \"%.*s\".",
                              (int)strcspn(*text, SPACES), *text);
    const int64_t last = take_range_end(text, first);
    if (MIN(first, last) < 1 || MAX(first, last) > LARGEST_NUMERIC_SIGNAL) {
        debugger_error(debugger, "Only signals 1-15 are valid as numeric signals.");
        return debugger_error(debugger, "Use \"info signals\" for a list of symbolic signals.");
    }
    for (int64_t number = MIN(first, last); number <= MAX(first, last); number++)
        *set |= bit_of((int32_t)number);
    return true;
}

/* A signal that stops is always printed. */
static bool take_action(const char **text, uint64_t set, struct signal_table *table)
{
    if (take_keyword(text, "s|top")) {
        table->stops |= set;
        table->prints |= set;
    } else if (take_keyword(text, "nos|top")) {
        table->stops &= ~set;
    } else if (take_keyword(text, "pr|int")) {
        table->prints |= set;
    } else if (take_keyword(text, "nopr|int")) {
        table->prints &= ~set;
        table->stops &= ~set;
    } else if (take_spellings(text, "pa|ss noi|gnore")) {
        table->passes |= set;
    } else if (take_spellings(text, "nopa|ss i|gnore")) {
        table->passes &= ~set;
    } else {
        return false;
    }
    return true;
}

static void print_rows(struct debugger *debugger, uint64_t set)
{
    const struct signal_table *table = &debugger->startup.signals;
    buffer_string(&debugger->out, "Signal        Stop\tPrint\tPass to program\tDescription\n");
    buffer_string(&debugger->out, set == UINT64_MAX ? "\n" : "");
    for (int32_t number = 1; number <= LAST_SIGNAL; number++) {
        if (!signal_set_has(set, number))
            continue;
        AUTO_BUFFER name = {0};
        append_signal_name(number, &name);
        buffer_format(&debugger->out, "%-13s %s\t%s\t%s\t\t", buffer_text(&name),
                      signal_set_has(table->stops, number) ? "Yes" : "No",
                      signal_set_has(table->prints, number) ? "Yes" : "No",
                      signal_set_has(table->passes, number) ? "Yes" : "No");
        append_signal_description(number, &debugger->out);
        buffer_byte(&debugger->out, '\n');
    }
}

bool handle_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments)
        return debugger_error(debugger, "Argument required (signal to handle).");
    struct signal_table table = debugger->startup.signals;
    uint64_t set = 0;
    while (*arguments) {
        if (take_keyword(&arguments, "a|ll"))
            set |= ~own_signals();
        else if (!take_action(&arguments, set, &table) && !take_signals(debugger, &arguments, &set))
            return false;
    }
    debugger->startup.signals = table;
    if (set && debugger->control.is_typed)
        print_rows(debugger, set);
    return true;
}

bool info_signals_command(struct debugger *debugger, const char *arguments)
{
    uint64_t set = *arguments ? 0 : UINT64_MAX;
    if (*arguments && !take_signals(debugger, &arguments, &set))
        return false;
    print_rows(debugger, set);
    if (set == UINT64_MAX)
        buffer_string(&debugger->out, "\nUse the \"handle\" command to change these tables.\n");
    return true;
}
