#include "cmd/cli/samples.h"

#include <inttypes.h>
#include <signal.h>
#include <time.h>

#include "cmd/cli/console.h"
#include "cmd/print/profile.h"

/* False if one of the signals came first. */
static bool sleep_until(double due, const sigset_t *endings)
{
    const uint64_t microseconds = (uint64_t)(MAX(due - clock_milliseconds(), 0) * 1000);
    const struct timespec wait = {(time_t)(microseconds / 1000000),
                                  (long)(microseconds % 1000000 * 1000)};
    return sigtimedwait(endings, NULL, &wait) < 0;
}

/* False if they ended early. Ctrl-C does that, and still gives the profile. */
static bool take_samples(struct profile *profile, const struct sampling *sampling)
{
    sigset_t endings, before;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, &before);
    AUTO_ERROR error = {0};
    profile_count(profile);
    double due = clock_milliseconds() + (double)sampling->interval_ms;
    while (!error.code && profile->sample_count < sampling->count && sleep_until(due, &endings)) {
        const double start = clock_milliseconds();
        profile_sample(profile, &error);
        /* However short the interval, the process runs for at least half of the time. */
        const double end = clock_milliseconds();
        due = MAX(due + (double)sampling->interval_ms, end + (end - start));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (profile->sample_count < sampling->count)
        say("warning: took %" PRIu64 " of %" PRIu64 " samples: %s", profile->sample_count,
            sampling->count, error.message ?: "interrupted");
    return !error.code;
}

enum status print_samples(const struct settings *settings, struct program *program,
                          const struct sampling *sampling)
{
    const uint32_t thread = settings->report.only_thread;
    CLEANUP(profile_deinit)
    struct profile profile = {
        program,
        .only_lwp = thread ? program_target(program)->threads.items[thread - 1].outer_lwp : 0};
    const bool is_whole = take_samples(&profile, sampling);
    profile_finish(&profile);
    AUTO_BUFFER text = {0};
    if (settings->is_json)
        json_print_profile(console(), &profile);
    else if (sampling->is_folded)
        text_folded_profile(console(), &profile, &text);
    else
        text_profile(&profile, &text);
    sink_flush(console(), &text);
    sink_say_program(console(), program);
    verdict_doubt_if(&profile.verdict, !is_whole, DOUBT_ENDED_EARLY);
    return status_of(profile.verdict);
}
