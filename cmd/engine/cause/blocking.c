#include "cmd/engine/cause/blocking.h"

#include <fnmatch.h>

#include "cmd/engine/cause/names.h"
#include "core/base/text.h"

/* The first row that any name matches wins, as a future or a lock may be built on a condition
 * variable. The patterns are the shell's, and end in NULL. */
struct blocking_row {
    struct blocking blocking;
    const char *const *patterns;
};

static const struct blocking_row futex_rows[] = {
    {{ACTIVITY_LOCK, WAIT_GUARD}, NAMES("*cxa_guard_acquire")},
    {{ACTIVITY_LOCK, WAIT_ONCE}, NAMES("pthread_once*", "call_once", "*::Once::call*")},
    {{ACTIVITY_RESULT, WAIT_NONE},
     NAMES("future::*", "shared_future::*", "*future_base::*", "*atomic_futex_unsigned*",
           "assoc_sub_state::*", "pthread_barrier_wait", "latch::*", "barrier::*",
           "*Barrier::wait")},
    {{ACTIVITY_JOIN, WAIT_NONE}, NAMES("pthread_*join*", "thread::join", "thread::scope*")},
    {{ACTIVITY_CONDITION, WAIT_NONE}, NAMES("*pthread_cond_*", "*Cond[Vv]ar::*", "g_cond_*")},
    {{ACTIVITY_LOCK, WAIT_OTHER_LOCK},
     NAMES("pthread_mutex_*lock*", "pthread_rwlock_*lock*", "lll_lock_wait*", "mtx_*lock",
           "*Mutex::lock*", "*RwLock::read*", "*RwLock::write*", "*RwLock::lock*", "g_mutex_lock*",
           "g_rec_mutex_lock", "g_rw_lock_*_lock")},
};

static const struct blocking_row other_rows[] = {
    {{ACTIVITY_YIELD, WAIT_NONE}, NAMES("sched_yield")},
    {{ACTIVITY_SLEEP, WAIT_NONE}, NAMES("*nanosleep*", "usleep", "sleep")},
    {{ACTIVITY_EVENT, WAIT_NONE},
     NAMES("poll", "ppoll*", "epoll_*wait*", "select*", "pselect*", "accept", "accept4", "pause",
           "sigwait*", "sigtimedwait*", "sigsuspend", "io_getevents", "io_uring_*")},
    /* A signal makes these return what they have done so far, as if they had not been blocked. */
    {{ACTIVITY_CALL, WAIT_NONE}, NAMES("write", "writev", "send", "sendto", "sendmsg")},
};

static bool matches(const char *const *patterns, const string_array *names)
{
    for (; *patterns; patterns++)
        array_each (name, names)
            if (fnmatch(*patterns, *name, 0) == 0)
                return true;
    return false;
}

bool blocking_by_names(const string_array *names, bool is_on_futex, struct blocking *out)
{
    const struct blocking_row *rows = is_on_futex ? futex_rows : other_rows;
    const size_t count = is_on_futex ? COUNT_OF(futex_rows) : COUNT_OF(other_rows);
    for (size_t i = 0; i < count; i++) {
        if (matches(rows[i].patterns, names)) {
            *out = rows[i].blocking;
            return true;
        }
    }
    return false;
}

const char *blocking_call(const string_array *names, enum wait_kind lock)
{
    const char *call = NULL;
    array_each (name, names) {
        if (call && lock != WAIT_ONCE && strcasestr(*name, "once"))
            break;
        call = *name;
    }
    return call;
}

const char *public_call_name(const char *name, struct arena *arena)
{
    static const char *const prefixes[] = {"_", "GI_", "libc_", "std::", "1::", "cxx11::", "new_"};
    for (size_t i = 0; i < COUNT_OF(prefixes);) {
        const bool has_prefix = starts_with(name, prefixes[i]);
        name += has_prefix ? strlen(prefixes[i]) : 0;
        i = has_prefix ? 0 : i + 1;
    }
    return arena_format(arena, "%.*s", (int)strcspn(name, "@"), name);
}
