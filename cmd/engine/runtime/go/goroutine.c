/* A thread's goroutines. runtime.m changes with most releases, so its members are known by what
 * they point at, rather than by their offsets. */
#include "cmd/engine/runtime/go/go.h"

/* m.gsignal and then m.curg lie between these words, after m.morebuf. */
enum { M_G0, M_FIRST_SEARCHED = 8, M_LAST_SEARCHED = 32 };
/* An external linker may put C's thread-local variables between g and the thread pointer. */
enum { SEARCHED_TLS_WORDS = 64 };

bool go_is_goroutine(struct process *process, uint64_t g)
{
    const uint64_t m = g ? process_word_at(process, g, G_M) : 0;
    return m && process_word_at(process, process_word_at(process, m, M_G0), G_M) == m;
}

bool go_stack_holds(struct process *process, uint64_t g, uint64_t address)
{
    return g && address >= process_word_at(process, g, G_STACK_LOW) &&
           address < process_word_at(process, g, G_STACK_HIGH);
}

static uint64_t current_goroutine(struct process *process, uint64_t m, uint64_t g0)
{
    uint64_t signal_g = 0;
    for (int64_t i = M_FIRST_SEARCHED; i <= M_LAST_SEARCHED; i++) {
        const uint64_t g = process_word_at(process, m, i);
        if (!g || g == g0 || g == signal_g || process_word_at(process, g, G_M) != m)
            continue;
        if (signal_g && process_word_at(process, g, G_SAVED_G) == g)
            return g;
        signal_g = signal_g ?: g;
    }
    return 0;
}

static bool thread_of(struct process *process, uint64_t g, uint64_t sp, struct go_thread *out)
{
    if (!go_is_goroutine(process, g))
        return false;
    const uint64_t m = process_word_at(process, g, G_M);
    out->g0 = process_word_at(process, m, M_G0);
    out->current = current_goroutine(process, m, out->g0);
    return go_stack_holds(process, out->g0, sp) || go_stack_holds(process, out->current, sp);
}

bool go_find_thread(struct process *process, uint64_t g, uint64_t thread_pointer, uint64_t sp,
                    struct go_thread *out)
{
    bool found = thread_of(process, g, sp, out);
    for (int64_t i = 1; !found && thread_pointer && i <= SEARCHED_TLS_WORDS; i++)
        found = thread_of(process, process_word_at(process, thread_pointer, -i), sp, out);
    return found;
}
